"""`spacy dataless audit`"""

from pathlib import Path
from typing import Annotated

import typer

from spacy_dataless.cli import options
from spacy_dataless.cli.choice import ClassifierChoice
from spacy_dataless.cli.oracle import OracleOptions
from spacy_dataless.cli.terminal import command, show, tell
from spacy_dataless.errors import DatalessError

_LABELS_LISTED = 50
_DEFAULT_ANSWERS = Path("audit.answers.jsonl")  # They cost time or money, so none goes unkept.


@command
def audit(
    corpus: options.Texts,
    *,
    choice: ClassifierChoice,
    sheet: Annotated[
        Path | None,
        typer.Option(help="Write the sample for a person to label: .csv, .tsv or .jsonl."),
    ] = None,
    asking: OracleOptions,
    precision: options.Precision = 0.9,
    seed: Annotated[int | None, typer.Option(help="Which sample to draw.  [default: 0]")] = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print the figures as JSON.")] = False,
    text_column: options.TextColumn = None,
    force: options.Force = False,
) -> None:
    """Estimate accuracy and the labels' true shares from a random sample.

    Ask an --oracle; or write a --sheet, fill it in, and give it back as --answers.
    """
    from spacy_dataless.answers.choices import Choices
    from spacy_dataless.insight import api
    from spacy_dataless.io.corpus import Corpus
    from spacy_dataless.io.output import refuse_inputs

    if sheet is not None and asking.oracle is not None:
        raise DatalessError("A --sheet is for a person, in place of an --oracle. Leave one out.")
    texts = Corpus(corpus, text_column=text_column)
    answers = asking.answers
    if asking.oracle is not None and answers is None:
        answers = _DEFAULT_ANSWERS
        tell(f"The answers are kept in {answers}, with their texts.")
    if written := sheet or (asking.oracle and answers):
        refuse_inputs(written, texts, choice.inputs)
    oracle, component = asking.open(), choice.for_texts(texts).open()[1]
    if sheet is None:
        result = api.audit(
            texts,
            component,
            oracle=oracle,
            budget=asking.budget,
            answers=answers,
            precision=precision,
            seed=seed,
        )
        show(result.to_dict() if as_json else str(result))
        return
    count = api.write_audit_sheet(
        texts,
        component,
        sheet,
        budget=asking.budget,
        answers=answers,
        seed=seed,
        force=force,
    )
    choices = Choices(component.classifier.labels, component.classifier.decision.mode)
    names = "; ".join(choices.names[:_LABELS_LISTED])
    tell(f"Wrote {sheet}, with {count:,} texts to label. Fill in its first column from the top.")
    tell(f"The labels are: {names}{'; ...' if len(choices.names) > _LABELS_LISTED else ''}")
    if not choices.exclusive:
        tell("Separate several labels with a semicolon.")
    if choices.may_be_none:
        tell("Write [] where no label fits.")
    tell(f"Then run audit with --answers {sheet}.")
