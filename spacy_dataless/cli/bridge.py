"""`spacy dataless bridge`"""

from pathlib import Path
from typing import Annotated

import typer

from spacy_dataless.cli import options
from spacy_dataless.cli.terminal import command, tell


@command
def bridge(
    corpus: options.Texts,
    output_dir: Annotated[Path, typer.Argument(help="Where to write the index.")],
    lang: Annotated[str, typer.Option(help="The texts' language code.")],
    encoder: Annotated[
        str, typer.Option(help="A sentence-transformers model that knows it, and English.")
    ],
    text_column: options.TextColumn = None,
    force: options.Force = False,
) -> None:
    """Link a corpus's words to the English index, for a language with no bundled bridge."""
    from spacy_dataless.building.bridge import build_bridge
    from spacy_dataless.io.corpus import Corpus

    texts = Corpus(corpus, text_column=text_column)
    build_bridge(texts, output_dir, lang=lang, encoder=encoder, force=force)
    tell(f"Wrote {output_dir}. To read {lang!r} through it, give --index {output_dir}")
