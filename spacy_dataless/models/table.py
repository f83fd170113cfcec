"""The compiled terms x classes table: classifying is a look-up and a sum."""

import math
from array import array
from copy import copy
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from scipy.sparse import csr_array

from spacy_dataless.storage.bundle import Bundle, Part
from spacy_dataless.terms.counting import Vocabulary
from spacy_dataless.terms.key_cache import KnownForms
from spacy_dataless.terms.policy import TermPolicy
from spacy_dataless.terms.weighting import row_sums, term_weights

_SPREAD_FLOOR = 0.3


@dataclass(frozen=True, eq=False)
class Table:
    """A text's scores are `bias` plus the rows of its terms, each times the term's share."""

    vocabulary: Vocabulary
    weights: np.ndarray  # terms
    rows: np.ndarray  # terms x classes, float32
    bias: np.ndarray  # classes
    evidence_terms: int  # Later terms, such as stop words, never decide a text alone.
    # Terms x dimensions. With it, shares are divided by the length of the text's dense vector,
    # which makes scores comparable between short and long texts.
    sketch: np.ndarray | None = None

    def shares(self, counts: csr_array) -> tuple[csr_array, np.ndarray]:
        """Texts x terms, and for each text the length by which to divide its row."""
        return weights_and_lengths(counts, self.weights, self.sketch)

    def score(self, counts: csr_array) -> tuple[np.ndarray, np.ndarray]:
        """Texts x classes, and whether each text holds any evidence. Without it, scores are 0."""
        weighted, lengths = self.shares(counts)
        scores = (weighted @ self.rows).astype(np.float64)
        scores /= lengths[:, None]
        scores += self.bias
        evidence = row_sums(counts, counts.indices < self.evidence_terms)
        scores[~evidence] = 0
        return scores, evidence

    def score_text(self, text: str) -> np.ndarray | None:
        """The same for one text, at a fraction of the overhead; None without evidence."""
        if len(self.bias) == 1:  # numpy would sum a single column in another order.
            scores, evidence = self.score(self.vocabulary.count([text]))
            return scores[0] if evidence[0] else None
        ids = array("i", self.vocabulary.pack_text(text))
        distinct = sorted(set(ids))
        if not distinct or distinct[0] >= self.evidence_terms:
            return None
        terms = np.array(distinct)
        values = self.weights[terms]
        if len(ids) > len(distinct):
            counts = np.bincount(terms.searchsorted(ids))
            values = term_weights(counts.astype(np.float32), values)
        # Added row by row, as the sparse product does, so that both round alike.
        factors, length = values[:, None], math.hypot(*values.tolist())
        rows = self.rows.take(terms, 0)
        scores = np.add.reduce(np.multiply(rows, factors, rows)).astype(np.float64)
        if self.sketch is not None:
            dense = np.add.reduce(self.sketch.take(terms, 0) * factors).astype(np.float64)
            length = math.sqrt(_SPREAD_FLOOR * length**2 + dense.dot(dense))
        scores /= length
        return scores + self.bias if self._is_biased else scores

    @cached_property
    def _is_biased(self) -> bool:
        return bool(self.bias.any())

    def saved(self, prefix: str) -> tuple[dict[str, Any], dict[str, Part]]:
        settings = {
            "policy": self.vocabulary.policy.to_json(),
            "core_terms": self.vocabulary.core,
            "evidence_terms": self.evidence_terms,
        }
        parts: dict[str, Part] = {"terms": list(self.vocabulary.ids), "weights": self.weights}
        parts |= {"rows": self.rows, "bias": self.bias}
        if self.sketch is not None:
            parts["sketch"] = self.sketch
        if self.vocabulary.forms is not None:
            parts |= self.vocabulary.forms.parts()
        return settings, {prefix + name: part for name, part in parts.items()}

    @classmethod
    def restore(cls, settings: dict[str, Any], bundle: Bundle, prefix: str) -> "Table":
        policy = TermPolicy.from_json(settings["policy"])
        terms, forms = bundle.strings(prefix + "terms"), KnownForms.among(bundle, prefix)
        return cls(
            Vocabulary(policy, terms, core=settings["core_terms"], forms=forms),
            bundle.array(prefix + "weights"),
            bundle.array(prefix + "rows"),
            bundle.array(prefix + "bias"),
            settings["evidence_terms"],
            bundle.array(prefix + "sketch") if prefix + "sketch" in bundle.parts else None,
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
        squares = _SPREAD_FLOOR * squares + dense
    return weighted, np.sqrt(np.where(squares > 0, squares, 1))
