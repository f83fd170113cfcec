"""What spaCy imports whenever any pipeline is made, so all else is imported on use.

The collector is paused meanwhile: importing scipy sets off a collection that doubles the time.
No `from __future__ import annotations` here: spaCy reads these annotations.
"""

from collections.abc import Callable
from pathlib import Path
from typing import Any

from spacy.language import Language
from spacy.pipeline import Pipe
from spacy.util import registry

from spacy_dataless.collector import collector_paused

_ANSWER_DEFAULTS = {
    "exclusive_classes": True,
    "abstain": False,
    "fallback": None,
    "threshold": 0.5,
    "spans": None,
    "top_k": None,
    "scorer": {"@scorers": "spacy_dataless.Scorer.v1"},
}
_CLASSIFIER: dict[str, Any] = {
    "assigns": ["doc.cats"],
    "default_score_weights": {"cats_score": 1.0},
}


@Language.factory(
    "dataless_esa",
    assigns=["doc._.esa"],
    default_config={"index": None, "top_k": 1000, "attribute": "esa"},
)
def make_esa(nlp: Language, name: str, index: str | None, top_k: int, attribute: str) -> Pipe:
    with collector_paused():
        from spacy_dataless.pipeline.esa import ConceptEmbedder, EsaSettings

    settings = EsaSettings(index=index, top_k=top_k, attribute=attribute)
    return ConceptEmbedder(nlp, name, settings=settings)


@Language.factory(
    "dataless_textcat",
    default_config={
        "labels": None,
        "index": None,
        "representation": "esa",
        "dense": None,
        "keep_encoder": False,
        "label_prompt": None,
        "text_prompt": None,
        **_ANSWER_DEFAULTS,
    },
    **_CLASSIFIER,
)
def make_textcat(
    nlp: Language,
    name: str,
    labels: Any,  # Checked by the component, whose errors show the forms that work.
    index: str | None,
    representation: str,
    dense: str | None,
    keep_encoder: bool,
    label_prompt: str | None,
    text_prompt: str | None,
    exclusive_classes: bool,
    abstain: bool,
    fallback: str | None,
    threshold: float,
    spans: str | None,
    top_k: int | None,
    scorer: Callable[..., Any] | None,
) -> Pipe:
    with collector_paused():
        from spacy_dataless.pipeline.textcat import NearestLabelCategorizer, TextcatSettings

    settings = TextcatSettings(
        labels=labels,
        index=index,
        representation=representation,
        dense=dense,
        keep_encoder=keep_encoder,
        label_prompt=label_prompt,
        text_prompt=text_prompt,
        exclusive_classes=exclusive_classes,
        abstain=abstain,
        fallback=fallback,
        threshold=threshold,
        spans=spans,
        top_k=top_k,
    )
    return NearestLabelCategorizer(nlp, name, settings=settings, scorer=scorer)


@Language.factory("dataless_nb", default_config=_ANSWER_DEFAULTS, **_CLASSIFIER)
def make_nb(
    nlp: Language,
    name: str,
    exclusive_classes: bool,
    abstain: bool,
    fallback: str | None,
    threshold: float,
    spans: str | None,
    top_k: int | None,
    scorer: Callable[..., Any] | None,
) -> Pipe:
    with collector_paused():
        from spacy_dataless.pipeline.base import CategorizerSettings
        from spacy_dataless.pipeline.nb import TrainedCategorizer

    settings = CategorizerSettings(
        exclusive_classes=exclusive_classes,
        abstain=abstain,
        fallback=fallback,
        threshold=threshold,
        spans=spans,
        top_k=top_k,
    )
    return TrainedCategorizer(nlp, name, settings=settings, scorer=scorer)


@registry.scorers("spacy_dataless.Scorer.v1")
def make_scorer() -> Callable[..., Any]:
    from spacy_dataless.pipeline.scoring import score_cats

    return score_cats


@registry.readers("spacy_dataless.Labels.v1")
def read_labels(
    path: Path,
    id: str | None = None,
    name: str | None = None,
    parent: str | None = None,
    description: str | None = None,
) -> Any:
    from spacy_dataless.io.label_files import read_label_file

    return read_label_file(path, id=id, name=name, parent=parent, description=description)


@registry.readers("spacy_dataless.Corpus.v1")
def read_corpus(
    path: str | Path | None,
    text_column: str | list[str] | None = None,
    label_column: str | list[str] | None = None,
) -> Callable[..., Any]:
    from spacy_dataless.pipeline.corpus_reader import CorpusReader

    return CorpusReader(path, text_column, label_column)
