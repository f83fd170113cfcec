"""`spacy dataless train`"""

from pathlib import Path
from typing import Annotated

import typer

from spacy_dataless.cli import options
from spacy_dataless.cli.choice import LabelOptions
from spacy_dataless.cli.terminal import command, tell
from spacy_dataless.errors import DatalessError

_LABELS_SHOWN = 30


@command
def train(
    corpus: Annotated[str, typer.Argument(help="Unlabelled texts: a file, a folder, or -.")],
    output_dir: Annotated[Path, typer.Argument(help="Where to write the pipeline.")],
    *,
    choice: LabelOptions,
    examples: Annotated[
        Path | None,
        typer.Option(help="Labelled examples. To use them alone, give them as CORPUS too."),
    ] = None,
    share: Annotated[
        list[str] | None, typer.Option(help="A known class share, as NAME=0.2. Repeat for each.")
    ] = None,
    strategy: Annotated[
        str,
        typer.Option(
            help="co-training, bootstrap-words, bootstrap-concepts, blum-mitchell, gradient "
            "or rote."
        ),
    ] = "co-training",
    view: Annotated[
        list[str] | None,
        typer.Option(help="A column, span group or extension to co-train on. Repeat for each."),
    ] = None,
    text_column: options.TextColumn = None,
    processes: options.Processes = None,
    scheduler: options.Scheduler = None,
) -> None:
    """Train a classifier on unlabelled texts, and write it as a spaCy pipeline."""
    from spacy_dataless import api
    from spacy_dataless.io.corpus import Corpus
    from spacy_dataless.storage.atomic import atomic_folder, require_replaceable

    texts = Corpus(corpus, text_column=text_column)
    inputs = filter(None, (texts.path, choice.labels, examples, choice.index))
    require_replaceable(output_dir, kind="a pipeline", inputs=inputs, is_own=_is_pipeline_part)
    nlp = api.train(
        None if examples and texts.path and examples.resolve() == texts.path.resolve() else texts,
        choice.given_labels(),
        examples=None if examples is None else Corpus(examples, text_column=text_column),
        strategy=strategy,
        views=view or None,
        shares=dict(map(_parse_share, share or ())),
        lang=choice.lang,
        processes=processes,
        scheduler=scheduler,
        **choice.settings(),
    )
    with atomic_folder(output_dir) as draft:
        nlp.to_disk(draft)
    record = vars(nlp.get_pipe("dataless_nb"))["record"]
    tell(f"Trained on {record['documents']:,} documents and {record['examples']:,} examples.")
    if record["rounds"]:
        tell(f"Stopped because {record['stopped']}. Documents taken in the last round:")
        taken = sorted(record["rounds"][-1]["taken"].items(), key=lambda pair: -pair[1])
        for name, count in taken[:_LABELS_SHOWN]:
            tell(f"{count:>9,}  {name}")
    if "error_bound" in record:
        tell(f"The rote learner's error bound is {record['error_bound']:.3f}.")
    tell(f"Wrote {output_dir}")


def _parse_share(option: str) -> tuple[str, float]:
    name, _, number = option.rpartition("=")
    try:
        return name, float(number)
    except ValueError:
        raise DatalessError(f"Write a share as --share sports=0.2, not {option!r}.") from None


def _is_pipeline_part(path: Path) -> bool:
    from spacy_dataless.pipeline.saving import INDEXES
    from spacy_dataless.storage.bundle import MANIFEST

    named = path.name in ("config.cfg", "meta.json", "tokenizer", "vocab", INDEXES)
    return (named or (path / MANIFEST).is_file()) and (path.parent / "meta.json").is_file()
