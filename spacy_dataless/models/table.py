"""The compiled terms x classes table: classifying is a look-up and a sum."""

from copy import copy
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from scipy.sparse import csr_array

from spacy_dataless.features.analyzer import TermPolicy
from spacy_dataless.features.lookup import KnownForms
from spacy_dataless.features.vectorizer import Counts, Vocabulary
from spacy_dataless.features.weighting import row_sums, term_weights
from spacy_dataless.kernel.instructions import LANES
from spacy_dataless.kernel.scores import SPREAD_FLOOR, sum_rows
from spacy_dataless.storage.bundle import Bundle, Part

ALL = slice(None)
_NO_SKETCH = np.zeros((0, 0), np.float32)


class TermSpace(NamedTuple):
    """The terms that are known before any document is read, weighted as in `Table`."""

    vocabulary: Vocabulary
    weights: np.ndarray
    is_evidence: np.ndarray
    sketch: np.ndarray | None


@dataclass(frozen=True, eq=False)
class Table:
    """A text's scores are `bias` plus the rows of its terms, each times the term's share."""

    vocabulary: Vocabulary
    weights: np.ndarray  # terms
    _rows: np.ndarray  # terms x classes
    bias: np.ndarray  # classes
    is_evidence: np.ndarray  # terms; the others, such as stop words, never decide a text alone
    # Terms x dimensions. With it, shares are divided by the length of the text's dense vector,
    # which makes scores comparable between short and long texts.
    sketch: np.ndarray | None = None

    def __post_init__(self) -> None:
        """The kernel is compiled for one type and layout of each array."""
        for name, kind in (("weights", "f4"), ("_rows", "f4"), ("bias", "f8"), ("sketch", "f4")):
            if (values := getattr(self, name)) is not None:
                object.__setattr__(self, name, np.ascontiguousarray(values, kind))

    def rows(self, terms: slice | np.ndarray, classes: slice | np.ndarray = ALL) -> np.ndarray:
        """Those terms x those classes. Nothing else may assume that the whole array exists."""
        if isinstance(terms, slice) or isinstance(classes, slice):
            return self._rows[terms, classes]
        return self._rows[terms[:, None], classes]

    def scale(self, factor: float) -> None:
        """In place, and so only for a table that is still being made."""
        self._rows[:] *= factor
        self.bias[:] *= factor

    def row_means(self, terms: np.ndarray) -> np.ndarray:
        return self._rows[terms].mean(axis=1)

    @property
    def class_count(self) -> int:
        return len(self.bias)

    def shares(self, counts: csr_array) -> tuple[csr_array, np.ndarray]:
        """Texts x terms, and for each text the length by which to divide its row."""
        return weights_and_lengths(counts, self.weights, self.sketch)

    def score(self, counts: Counts | csr_array) -> tuple[np.ndarray, np.ndarray]:
        """Texts x classes, and whether each text holds any evidence. Without it, scores are 0."""
        texts, sketch = len(counts.indptr) - 1, _NO_SKETCH if self.sketch is None else self.sketch
        raw, evidence = np.empty((texts, len(self.bias))), np.empty(texts, bool)
        sum_rows(
            counts.indptr,
            counts.indices,
            counts.data,
            self.weights,
            self._rows,
            self.bias,
            sketch,
            self.is_evidence,
            np.empty(len(counts.indices) + len(self.bias) + sketch.shape[1] + LANES),
            raw,
            evidence,
        )
        return raw, evidence

    def score_encoded(self, text: np.ndarray, text_count: int) -> tuple[np.ndarray, np.ndarray]:
        return self.score(self.vocabulary.count_encoded(text, text_count))

    def saved(self, prefix: str) -> tuple[dict[str, Any], dict[str, Part]]:
        settings = {"policy": self.vocabulary.policy.to_json(), "core_terms": self.vocabulary.core}
        parts: dict[str, Part] = {"terms": list(self.vocabulary.ids), "weights": self.weights}
        parts |= {"rows": self._rows, "bias": self.bias, "evidence": self.is_evidence}
        if self.sketch is not None:
            parts["sketch"] = self.sketch
        if self.vocabulary.boilerplate is not None:
            parts["boilerplate"] = self.vocabulary.boilerplate
        if self.vocabulary.slips is not None:
            parts["slips"] = self.vocabulary.slips
        if self.vocabulary.forms is not None:
            parts |= self.vocabulary.forms.parts()
        return settings, {prefix + name: part for name, part in parts.items()}

    @classmethod
    def restore(cls, settings: dict[str, Any], bundle: Bundle, prefix: str) -> "Table":
        policy = TermPolicy.from_json(settings["policy"])
        terms, forms = bundle.strings(prefix + "terms"), KnownForms.among(bundle, prefix)
        sketch, boilerplate, slips, is_evidence = (
            bundle.optional(prefix + name)
            for name in ("sketch", "boilerplate", "slips", "evidence")
        )
        if is_evidence is None:  # Before format 3, such terms came first.
            is_evidence = np.arange(len(terms)) < settings["evidence_terms"]
        core = settings["core_terms"]
        return cls(
            Vocabulary(policy, terms, core=core, forms=forms, boilerplate=boilerplate, slips=slips),
            bundle.array(prefix + "weights"),
            bundle.array(prefix + "rows"),
            bundle.array(prefix + "bias"),
            is_evidence,
            sketch,
        )


def weights_and_lengths(
    counts: csr_array, weights: np.ndarray, sketch: np.ndarray | None
) -> tuple[csr_array, np.ndarray]:
    values = term_weights(counts.data, weights[counts.indices])
    weighted = copy(counts)  # A new csr_array would check the indices again.
    weighted.data = values
    squares = row_sums(weighted, np.square(values, dtype=np.float64))
    if sketch is not None:
        dense = np.square(weighted @ sketch, dtype=np.float64).sum(axis=1)
        squares = SPREAD_FLOOR * squares + dense
    return weighted, np.sqrt(np.where(squares > 0, squares, 1))
