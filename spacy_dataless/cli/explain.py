"""`spacy dataless explain`"""

import os
import sys
from pathlib import Path
from typing import Annotated

import typer

from spacy_dataless.cli import options
from spacy_dataless.cli.choice import ClassifierChoice
from spacy_dataless.cli.terminal import command, show
from spacy_dataless.errors import DatalessError


@command
def explain(
    input: Annotated[
        str | None, typer.Argument(help="Texts: a file, a folder, or - for standard input.")
    ] = None,
    text: Annotated[list[str] | None, typer.Option(help="A text. Repeat for each.")] = None,
    *,
    choice: ClassifierChoice,
    output: Annotated[
        Path | None, typer.Option(help="An .html or .jsonl file.  [default: the screen]")
    ] = None,
    json: Annotated[bool, typer.Option("--json", help="JSON Lines on a terminal too.")] = False,
    why: Annotated[
        str | None, typer.Option(help="The label to explain.  [default: winner]")
    ] = None,
    against: Annotated[str | None, typer.Option(help="Its rival.  [default: runner-up]")] = None,
    text_column: options.TextColumn = None,
    force: options.Force = False,
) -> None:
    """Show the words and concepts that decide each text."""
    from spacy_dataless.insight.explanation import explain_batch
    from spacy_dataless.insight.rendering import render, write_page
    from spacy_dataless.insight.sampling import read_batches
    from spacy_dataless.io.corpus import Corpus
    from spacy_dataless.io.output import STANDARD_OUTPUT, check_output, write_rows
    from spacy_dataless.io.streams import ending
    from spacy_dataless.io.values import to_json
    from spacy_dataless.progress import showing_progress

    if input and " " in input and not text and not os.path.exists(input):  # noqa: PTH110
        raise DatalessError(f"There is no file named {input!r:.60}. Give a text with --text.")
    if (input and text) or not (input or text or not sys.stdin.isatty()):
        raise DatalessError("Give the texts one way: a file, - for standard input, or --text.")
    if output is not None and ending(output) not in (".html", ".htm", ".jsonl", ".ndjson"):
        raise DatalessError(f"Cannot tell what to write to {output}. End it in .html or .jsonl.")
    corpus = None if text else Corpus(input or "-", text_column=text_column)
    check_output(output or STANDARD_OUTPUT, corpus, choice.inputs if output else (), force)
    categorizer = choice.for_texts(corpus or text).open()[1]
    classifier, concepts = categorizer.classifier, categorizer.concept_index
    explained = (
        pair
        for batch in read_batches(corpus or text or (), classifier.tables, "Explaining")
        for pair in zip(
            batch.column("id"),
            explain_batch(classifier, concepts, batch.named_texts(classifier.tables), why, against),
            strict=True,
        )
    )
    ids = classifier.labels.ids
    rows = (
        ({} if id_ is None else {"id": id_})
        | each.to_encodable()
        | ({"label_id": ids.get(each.label or "")} if ids else {})
        for id_, each in explained
    )
    if output is None:
        with showing_progress(not sys.stdout.isatty()):  # A bar would break up the results.
            if json or not sys.stdout.isatty():
                sys.stdout.buffer.writelines(to_json(row) + b"\n" for row in rows)
            else:
                for _, each in explained:
                    show(f"{each}\n")
    elif ending(output) in (".html", ".htm"):
        explanations = (each for _, each in explained)
        write_page(output, render("explanations.html", explanations=explanations, page=True), force)
    else:
        write_rows(output, rows, force)
