"""`spacy dataless train`"""

from pathlib import Path
from typing import Annotated

import typer

from spacy_dataless.cli import options
from spacy_dataless.cli.choice import LabelOptions, apply_top_k
from spacy_dataless.cli.oracle import OracleOptions
from spacy_dataless.cli.terminal import command, tell
from spacy_dataless.errors import DatalessError


@command
def train(
    corpus: Annotated[str, typer.Argument(help="Unlabelled texts: a file, a folder, or -.")],
    output_dir: Annotated[Path, typer.Argument(help="Where to write the pipeline.")],
    *,
    choice: LabelOptions,
    examples: Annotated[
        list[Path] | None,
        typer.Option(
            help="Labelled examples. Repeatable. To use them alone, give one as CORPUS too."
        ),
    ] = None,
    asking: OracleOptions,
    share: Annotated[
        list[str] | None, typer.Option(help="A known class share, as NAME=0.2. Repeat for each.")
    ] = None,
    strategy: Annotated[
        str,
        typer.Option(
            help="correction, co-training, bootstrap-words, bootstrap-concepts, blum-mitchell, "
            "gradient or rote."
        ),
    ] = "correction",
    view: Annotated[
        list[str] | None,
        typer.Option(help="A column, span group or extension to co-train on. Repeat for each."),
    ] = None,
    top_k: options.TopK = None,
    text_column: options.TextColumn = None,
    label_column: options.LabelColumn = None,
    processes: options.Processes = None,
    scheduler: options.Scheduler = None,
    force: options.Force = False,
) -> None:
    """Train a classifier on unlabelled texts, and write it as a spaCy pipeline."""
    from spacy_dataless import api
    from spacy_dataless.insight.subject import record_of
    from spacy_dataless.io.corpus import Corpus
    from spacy_dataless.pipeline.unedited import TrainedPipeline
    from spacy_dataless.storage.outputs import OutputFolder, file_version
    from spacy_dataless.training.record import summary

    texts = Corpus(corpus, text_column=text_column)
    labelled = {path.expanduser().resolve(): path for path in examples or ()}  # Each file once.
    if label_column and not labelled:
        raise DatalessError("--label-column is a column of --examples. Give both, or neither.")
    given = Corpus.of_examples(list(labelled.values()), text_column, label_column)
    folder = OutputFolder(output_dir, "a pipeline", TrainedPipeline(output_dir).has_unedited, force)
    folder.check(filter(None, (*texts.paths, *labelled, choice.labels, choice.index)))
    answers = _answers_file(asking, output_dir)
    earlier = answers and file_version(answers.expanduser())
    # An oracle is asked about the rows of a half-labelled file that have no label.
    is_examples = any(path.resolve() in labelled for path in texts.paths)
    is_alone = is_examples and asking.oracle is None
    if view:
        texts, given = texts.for_fields(view), given.for_fields(view)
    choice = choice.for_texts(given if is_alone else texts)
    nlp = api.train(
        None if is_alone else texts,
        choice.given_labels(),
        examples=given if labelled else None,
        oracle=asking.open(),
        budget=asking.budget,
        answers=answers,
        strategy=strategy,
        views=view or None,
        shares=_shares(share or []),
        lang=choice.lang,
        processes=processes,
        scheduler=scheduler,
        **choice.settings(),
    )
    component = api.as_categorizer(nlp)
    apply_top_k(component, top_k)
    with folder.draft() as draft:
        nlp.to_disk(draft)
    for line in summary(dict(record_of(component) or {})):
        tell(line)
    if asking.oracle is not None and answers is not None:
        tell(f"The answers are in {answers}, with their texts.")
        if earlier and earlier == file_version(answers.expanduser()):
            tell(
                "All are from earlier runs, and count toward --budget. Raise it to ask more. "
                "For other texts or labels, name a new --answers file."
            )
    tell(f"Wrote {output_dir}")


def _answers_file(asking: OracleOptions, output_dir: Path) -> Path | None:
    """Never in the pipeline's folder, which people share, and which each run replaces."""
    from spacy_dataless.answers.log import beside_pipeline

    folder = output_dir.expanduser().resolve()
    if asking.answers is not None:
        if asking.answers.expanduser().resolve().is_relative_to(folder):
            raise DatalessError(
                f"The answers hold your texts, which must not be shared with the pipeline. "
                f"Give --answers a file outside {output_dir}."
            )
        return asking.answers
    beside = beside_pipeline(output_dir, "answers.jsonl")
    if asking.oracle is not None:
        return beside
    if beside.is_file():
        tell(f"Earlier answers are not used unless you name them: --answers {beside}")
    return None


def _shares(given: list[str]) -> dict[str, float]:
    shares = {}
    for option in given:
        name, _, number = option.rpartition("=")
        if name in shares:
            raise DatalessError(f"--share is given twice for {name!r}. Keep one.")
        try:
            shares[name] = float(number)
        except ValueError:
            raise DatalessError(f"Write a share as --share sports=0.2, not {option!r}.") from None
    return shares
