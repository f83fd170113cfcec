"""What spaCy imports whenever any pipeline is made, so all else is imported on use.

No `from __future__ import annotations` here: spaCy reads these annotations.
"""

import importlib
from collections.abc import Callable
from pathlib import Path
from typing import Any

from spacy.language import Language
from spacy.util import registry

from spacy_dataless.collector import collector_paused

_ANSWER_DEFAULTS = {
    "exclusive_classes": True,
    "abstain": False,
    "fallback": None,
    "threshold": 0.5,
    "spans": None,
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
def make_esa(nlp: Language, name: str, index: str | None, top_k: int, attribute: str) -> Any:
    return _component("esa", "ConceptEmbedder", **locals())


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
    scorer: Callable[..., Any] | None,
) -> Any:
    return _component("textcat", "NearestLabelCategorizer", **locals())


@Language.factory("dataless_nb", default_config=_ANSWER_DEFAULTS, **_CLASSIFIER)
def make_nb(
    nlp: Language,
    name: str,
    exclusive_classes: bool,
    abstain: bool,
    fallback: str | None,
    threshold: float,
    spans: str | None,
    scorer: Callable[..., Any] | None,
) -> Any:
    return _component("nb", "TrainedCategorizer", **locals())


@registry.scorers("spacy_dataless.Scorer.v1")
def make_scorer() -> Callable[..., Any]:
    from spacy_dataless.pipeline.scoring import score_cats

    return score_cats


@registry.readers("spacy_dataless.Labels.v1")
def read_labels(path: Path) -> Any:
    from spacy_dataless.io.label_files import read_label_file

    return read_label_file(path)


@registry.readers("spacy_dataless.Corpus.v1")
def read_corpus(
    path: str | Path | None, text_column: str | list[str] | None = None
) -> Callable[..., Any]:
    from spacy_dataless.pipeline.corpus_reader import CorpusReader

    return CorpusReader(path, text_column)


def _component(module: str, kind: str, nlp: Language, name: str, **settings: Any) -> Any:
    # Importing scipy would set off a full collection, which takes as long as the import.
    with collector_paused():
        imported = importlib.import_module(f"spacy_dataless.pipeline.{module}")
    return getattr(imported, kind)(nlp, name, settings)
