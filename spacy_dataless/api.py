"""Pipelines in one call."""

from collections.abc import Mapping, Sequence
from pathlib import Path

from spacy.language import Language

from spacy_dataless.answers.oracles import OracleLike
from spacy_dataless.errors import DatalessError
from spacy_dataless.io.documents import Source
from spacy_dataless.io.label_files import read_if_path
from spacy_dataless.labels import Labels
from spacy_dataless.pipeline.blank import blank_pipeline
from spacy_dataless.pipeline.nb import TrainedCategorizer
from spacy_dataless.training.strategies import Strategy, as_strategy


def train(
    corpus: Source | None,
    labels: Labels | Path | None = None,
    *,
    examples: Source | None = None,
    oracle: OracleLike | None = None,
    budget: int | None = None,
    answers: str | Path | None = None,
    strategy: Strategy | str | None = None,
    views: Sequence[str] | None = None,
    shares: Mapping[str, float] | None = None,
    index: str | Path | None = None,
    representation: str = "esa",
    dense: str | None = None,
    keep_encoder: bool = False,
    label_prompt: str | None = None,
    text_prompt: str | None = None,
    exclusive_classes: bool = True,
    abstain: bool = False,
    fallback: str | None = None,
    threshold: float = 0.5,
    lang: str | None = None,
    nlp: Language | None = None,
    name: str = "dataless_nb",
    processes: int | None = None,
    scheduler: str | None = None,
    progress: bool = True,
) -> Language:
    """Train `dataless_nb` on a corpus, and return a pipeline that ends with it.

    The pipeline is `nlp`, or else a blank one for `lang` or the index's language.
    docs/training.md and docs/oracles.md describe every argument.
    """
    if corpus is None and examples is None:
        raise DatalessError("There is nothing to train on. Give a corpus, examples, or both.")
    labels = read_if_path(labels)
    if nlp is None:
        nlp = blank_pipeline(lang, index)
    config = {
        "exclusive_classes": exclusive_classes,
        "abstain": abstain,
        "fallback": fallback,
        "threshold": threshold,
    }
    component = nlp.add_pipe("dataless_nb", name, config=config)
    assert isinstance(component, TrainedCategorizer)
    try:
        component.initialize(
            nlp=nlp,
            labels=labels,
            corpus=corpus,
            examples=examples,
            oracle=oracle,
            budget=budget,
            answers=answers,
            strategy=as_strategy(strategy, views),
            shares=shares,
            index=index,
            representation=representation,
            dense=dense,
            keep_encoder=keep_encoder,
            label_prompt=label_prompt,
            text_prompt=text_prompt,
            processes=processes,
            scheduler=scheduler,
            progress=progress,
        )
    except BaseException:
        nlp.remove_pipe(name)
        raise
    return nlp
