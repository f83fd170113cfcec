"""`spacy dataless report`"""

from pathlib import Path
from typing import Annotated

import typer

from spacy_dataless.cli import options
from spacy_dataless.cli.choice import ClassifierChoice
from spacy_dataless.cli.terminal import command, tell
from spacy_dataless.errors import DatalessError


@command
def report(
    corpus: options.Texts,
    output: Annotated[Path, typer.Option(help="The .html file to write.")],
    *,
    choice: ClassifierChoice,
    uncertain: Annotated[
        Path | None,
        typer.Option(help="Export the least certain documents: .csv, .tsv or .jsonl."),
    ] = None,
    audit: Annotated[
        Path | None, typer.Option(help="An audit's filled sheet or answers file, to show it.")
    ] = None,
    precision: options.Precision = 0.9,
    text_column: options.TextColumn = None,
    label_column: options.LabelColumn = None,
    force: options.Force = False,
) -> None:
    """Write one HTML page on how a corpus is classified."""
    from spacy_dataless.insight import api
    from spacy_dataless.insight.report import check_export
    from spacy_dataless.io.corpus import Corpus
    from spacy_dataless.io.output import check_output
    from spacy_dataless.io.streams import ending

    texts = Corpus(corpus, text_column=text_column, label_column=label_column)
    for path in (output, uncertain):
        check_output(path, texts, (*choice.inputs, audit), force)
    if ending(output) not in (".html", ".htm"):
        raise DatalessError(f"The report is a web page. End the name {output} in .html.")
    if uncertain is not None:
        check_export(uncertain)
    if audit is not None and not texts.repeatable:
        raise DatalessError(f"With --audit, {texts.name} is read twice. Save it to a file first.")
    component = choice.for_texts(texts).open()[1]
    audited = None
    if audit is not None:
        audited = api.audit(texts, component, answers=audit, precision=precision)
    result = api.make_report(texts, component, audit=audited)
    result.write(output, force=force)
    tell(f"Wrote {output}")
    if uncertain is not None:
        result.write_uncertain(uncertain, force=force)
        tell(f"Wrote {uncertain}. Fill in its first column, and give it to train --examples.")
