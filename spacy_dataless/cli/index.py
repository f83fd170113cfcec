"""`spacy dataless index`"""

from pathlib import Path
from typing import Annotated

import typer

from spacy_dataless.cli import options
from spacy_dataless.cli.terminal import command, tell
from spacy_dataless.errors import DatalessError, import_extra


@command
def index(
    paths: Annotated[
        list[Path],
        typer.Argument(
            metavar="[SOURCE]... OUTPUT_DIR",
            help="Articles (JSON Lines, dumps, Parquet or folders), then the folder to write.",
        ),
    ],
    lang: Annotated[
        str | None, typer.Option(help="The language code.  [default: the dump's, or else en]")
    ] = None,
    wikipedia: Annotated[
        str | None, typer.Option(help="Download and index this Wikipedia, such as simple or de.")
    ] = None,
    mirror: Annotated[str | None, typer.Option(help="Another site to download it from.")] = None,
    max_concepts: Annotated[
        int | None, typer.Option(help="Keep this many of the most useful.  [default: 200000]")
    ] = None,
    encoder: Annotated[
        str | None, typer.Option(help="A sentence-transformers model to distil term vectors from.")
    ] = None,
    segmenter: Annotated[str | None, typer.Option(help="For Chinese: char or jieba.")] = None,
    processes: options.Processes = None,
    scheduler: options.Scheduler = None,
    force: options.Force = False,
) -> None:
    """Build a concept index from Wikipedia, your own articles, or both."""
    from spacy_dataless.building.build import build_index, checked_output

    *sources, output = paths
    if not sources and wikipedia is None:
        raise DatalessError("Give the articles and then the output folder, or --wikipedia CODE.")
    if wikipedia is not None:
        checked_output(output, sources, force)
        for module in ("filelock", "requests", "mwparserfromhell"):
            import_extra(module, extra="wikipedia", purpose="Indexing a Wikipedia")
        from spacy_dataless.building.wikipedia.download import PUBLISHER, download_wikipedia
        from spacy_dataless.building.wikipedia.editions import wikipedia_language

        sources += download_wikipedia(wikipedia, mirror=mirror or PUBLISHER)
        lang = lang or wikipedia_language(wikipedia)
    built = build_index(
        sources,
        output,
        lang=lang,
        max_concepts=max_concepts,
        encoder=encoder,
        segmenter=segmenter,
        processes=processes,
        scheduler=scheduler,
        force=force,
    )
    tell(
        f"Wrote {output}: {len(built.titles):,} concepts and {len(built.terms):,} terms "
        f"in the language {built.policy.lang!r}, fingerprint {built.fingerprint}"
    )
