"""Classify text from label names alone.

spaCy imports this package on every start, and so do worker processes: names load on first use.
"""

import importlib
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from spacy_dataless.answers.chat import ChatOracle
    from spacy_dataless.answers.zero_shot import ZeroShotOracle
    from spacy_dataless.api import classify, train
    from spacy_dataless.building.bridge import build_bridge
    from spacy_dataless.building.build import build_index
    from spacy_dataless.errors import DatalessError, DatalessWarning
    from spacy_dataless.estimator import DatalessClassifier as DatalessClassifier
    from spacy_dataless.frames import classify_frame
    from spacy_dataless.insight.api import audit, make_report, review_labels, write_audit_sheet
    from spacy_dataless.insight.discovery import discover
    from spacy_dataless.io.corpus import Corpus
    from spacy_dataless.io.label_files import read_label_file
    from spacy_dataless.lexicon import bootstrap_lexicon

# Without DatalessClassifier, or `import *` would need scikit-learn.
__all__ = [
    "ChatOracle",
    "Corpus",
    "DatalessError",
    "DatalessWarning",
    "ZeroShotOracle",
    "audit",
    "bootstrap_lexicon",
    "build_bridge",
    "build_index",
    "classify",
    "classify_frame",
    "discover",
    "make_report",
    "read_label_file",
    "review_labels",
    "train",
    "write_audit_sheet",
]

_HOMES = {
    "ChatOracle": "answers.chat",
    "Corpus": "io.corpus",
    "DatalessClassifier": "estimator",
    "DatalessError": "errors",
    "DatalessWarning": "errors",
    "ZeroShotOracle": "answers.zero_shot",
    "audit": "insight.api",
    "bootstrap_lexicon": "lexicon",
    "build_bridge": "building.bridge",
    "build_index": "building.build",
    "classify": "api",
    "classify_frame": "frames",
    "discover": "insight.discovery",
    "make_report": "insight.api",
    "read_label_file": "io.label_files",
    "review_labels": "insight.api",
    "train": "api",
    "write_audit_sheet": "insight.api",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(importlib.import_module(f"{__name__}.{_HOMES[name]}"), name)
