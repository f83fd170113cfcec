"""`spacy dataless labels`"""

from pathlib import Path
from typing import Annotated

import typer

from spacy_dataless.cli import options
from spacy_dataless.cli.choice import ClassifierChoice
from spacy_dataless.cli.terminal import command, show, tell


@command
def labels(
    corpus: Annotated[
        str | None, typer.Argument(help="Texts to try the labels on: a file, a folder, or -.")
    ] = None,
    *,
    choice: ClassifierChoice,
    output: Annotated[
        Path | None,
        typer.Option(help="Write the labels with the corpus's keywords: .yml, .json or .toml."),
    ] = None,
    json: Annotated[bool, typer.Option("--json", help="Print the review as JSON.")] = False,
    text_column: options.TextColumn = None,
    force: options.Force = False,
) -> None:
    """Show what each label means, find weak ones, and suggest keywords."""
    from spacy_dataless.insight.label_review import review
    from spacy_dataless.io.corpus import Corpus

    texts = None if corpus is None else Corpus(corpus, text_column=text_column)
    choice.check_labels_output(output, texts, force)
    found = review(choice.for_texts(texts).open()[1], texts)
    if output is not None:  # First, since the reader of a pipe may stop early.
        found.write(output, force=force)
    show(found.to_json() if json else str(found))
    if output is not None:
        added = "the keywords from the corpus" if texts else "no new keywords: those need a corpus"
        tell(f"Wrote {output}, with {added}.")
