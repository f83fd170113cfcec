"""`spacy dataless discover`"""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from spacy_dataless.cli import options
from spacy_dataless.cli.choice import ClassifierChoice
from spacy_dataless.cli.terminal import command, show, tell
from spacy_dataless.errors import DatalessError

if TYPE_CHECKING:
    from spacy_dataless.insight.discovery import Discovery


@command
def discover(
    corpus: options.Texts,
    *,
    choice: ClassifierChoice,
    groups: Annotated[int, typer.Option(help="The most groups to show.")] = 10,
    output: Annotated[
        Path | None,
        typer.Option(help="Write the labels with the missing ones: .yml, .json or .toml."),
    ] = None,
    add: Annotated[
        list[str] | None,
        typer.Option(help="A group to write: its number, or NUMBER=NAME. Repeat for each."),
    ] = None,
    json: Annotated[bool, typer.Option("--json", help="Print the groups as JSON.")] = False,
    text_column: options.TextColumn = None,
    force: options.Force = False,
) -> None:
    """Find groups of texts that fit no label, or propose a first list of labels."""
    from spacy_dataless.insight import discovery
    from spacy_dataless.io.corpus import Corpus
    from spacy_dataless.io.label_files import write_label_file

    texts, wanted = Corpus(corpus, text_column=text_column), _wanted(add or [])
    choice.check_labels_output(output, texts, force)
    if wanted and output is None:
        raise DatalessError("--add needs a file to write the labels to: --output labels-new.yml.")
    component = choice.for_texts(texts).open(needs_labels=False)[1]
    found = discovery.discover(texts, component, groups=groups)
    labels = _with_groups(found, wanted) if wanted else found.suggested
    if output is not None and wanted:  # First, since the reader of a pipe may stop early.
        write_label_file(output, labels, force)
    elif output is not None:
        found.write(output, force=force)
    show(found.to_json() if json else str(found))
    if output is not None:
        added = ", ".join(repr(name) for name in labels if name not in found.given)
        tell(f"Wrote {output}, with {added or 'no new label: choose one with --add NUMBER'}.")
    elif found and not json:
        tell("\nTo make a group a label, run this again with: --add NUMBER --output labels-new.yml")


def _wanted(given: list[str]) -> dict[int, str | None]:
    """Each group's number, with its new name if it has one."""
    wanted = {}
    for each in given:
        number, _, name = (part.strip() for part in each.partition("="))
        if not number.isdecimal() or int(number) in wanted:
            raise DatalessError(
                f"Cannot add {each!r}. Give each group's number once, as in --add 1, or with a "
                'name, as in --add "2=billing".'
            )
        wanted[int(number)] = name or None
    return wanted


def _with_groups(found: "Discovery", wanted: dict[int, str | None]) -> dict[str, list[str]]:
    labels = found.given
    for number, name in wanted.items():
        if not 1 <= number <= len(found):
            raise DatalessError(
                f"There is no group {number}: {len(found)} were found. Leave --add out to see them."
            )
        labels = found[number - 1].add_to(labels, name)
    return labels
