"""Learners: ways to score documents, fitted on the pseudo-labels so far.

Every learner is linear in its field's features, so any ensemble of them compiles into one table.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Protocol

import numpy as np
from scipy.sparse import coo_array, csr_array, eye_array

from spacy_dataless.features.weighting import unit_vectors
from spacy_dataless.index.concepts import ConceptIndex
from spacy_dataless.training.dataset import Shard
from spacy_dataless.training.fields import Field


@dataclass(frozen=True)
class Smoothing:
    """What keeps a class with few documents from being fitted to chance."""

    # A class's distribution is this much its own documents', and the rest the corpus's.
    # Laplace smoothing would favour whichever class is largest.
    own_part: float = 0.2
    # Each class starts from its label's text, which counts as this many documents.
    label_documents_in_bayes: float = 6.0
    label_documents_in_means: float = 3.5
    label_length: float = 0.5  # Of a typical document's distance from the centre.
    shrinkage: float = 0.3  # Of the covariance, toward a sphere.
    noise_correction: float = 0.6  # The part of a class mean's sampling noise that is taken off.


SMOOTHING = Smoothing()


def log_ratios(sums: np.ndarray, totals: np.ndarray, background: np.ndarray) -> np.ndarray:
    """How much likelier a class makes a feature than it makes one that it never saw, in logs.

    `sums` is the feature's weight in the class, `totals` all weight in the class, and
    `background` the feature's probability in the corpus. They broadcast.
    """
    odds = np.float32(SMOOTHING.own_part / (1 - SMOOTHING.own_part))
    return np.log1p(sums * (odds / np.maximum(totals, 1e-6)) / background)


@dataclass(frozen=True)
class PseudoLabels:
    """The documents that a round learns from."""

    membership: csr_array  # documents x classes: the weight of each in each
    sizes: np.ndarray  # classes
    sums: dict[str, np.ndarray]  # By field: classes x features.


@dataclass(frozen=True, eq=False)
class LinearModel:
    field: str
    rows: np.ndarray  # features x classes
    bias: np.ndarray
    full_rows: Callable[[], np.ndarray]  # The same over the field's whole vocabulary.
    # For pairs of a document and a class that took it: its score, had it not been taken.
    # It is given the shard's features, the pairs with their weights, and their plain scores.
    held_out: Callable[[csr_array, coo_array, np.ndarray], np.ndarray] | None = None

    def score(self, shard: Shard, members: coo_array) -> np.ndarray:
        """`members` is the shard's documents x classes, as the model was fitted on them."""
        scores = shard.scores(self.field, self.rows, self.bias)
        if self.held_out is not None and members.nnz:
            at = members.row, members.col
            held_out = self.held_out(shard.features[self.field], members, scores[at])
            scores[at] = held_out * shard.evidence[self.field][members.row]
        return scores


@dataclass(frozen=True, eq=False)
class Space:
    """What a view sees of its field, for learners that choose the weights themselves."""

    field: str
    basis: np.ndarray | csr_array  # features x dimensions
    full_rows: Callable[[np.ndarray], np.ndarray]  # The whole vocabulary's, times weights.


def word_space(name: str, field: Field) -> Space:
    return Space(name, eye_array(len(field.seen), dtype=np.float32, format="csr"), field.spread)


class Learner(Protocol):
    def fit(self, taken: PseudoLabels) -> LinearModel: ...

    def space(self) -> Space: ...


class WordBayes:
    """Naive Bayes on a field's terms."""

    def __init__(self, name: str, field: Field, totals: np.ndarray, labels: csr_array) -> None:
        """`totals` sums all documents' features; `labels` is classes x seen terms."""
        self._name, self._field, self._labels = name, field, labels
        self._background = (totals / totals.sum()).astype(np.float32)

    def fit(self, taken: PseudoLabels) -> LinearModel:
        sums = taken.sums[self._name] + SMOOTHING.label_documents_in_bayes * self._labels
        totals = sums.sum(axis=1)
        rows = np.ascontiguousarray(log_ratios(sums, totals[:, None], self._background).T)

        def held_out(features: csr_array, members: coo_array, _: np.ndarray) -> np.ndarray:
            docs, classes, weights = features[members.row], members.col, members.data
            lengths, terms = np.diff(docs.indptr), docs.indices.astype(np.intp)
            ones = np.ones(docs.shape[1], np.float32)  # A product is the quickest sum of each row.
            others = sums.take((classes.astype(np.intp) * len(ones)).repeat(lengths) + terms)
            others -= weights.repeat(lengths) * docs.data
            their_totals = (totals[classes] - weights * (docs @ ones)).repeat(lengths)
            docs.data *= log_ratios(others.clip(min=0), their_totals, self._background.take(terms))
            return docs @ ones

        bias = np.zeros(len(sums), np.float32)
        return LinearModel(self._name, rows, bias, partial(self._field.spread, rows), held_out)

    def space(self) -> Space:
        return word_space(self._name, self._field)


class ConceptBayes:
    """Naive Bayes on concepts. No document's own concept vector is ever built."""

    def __init__(
        self,
        name: str,
        field: Field,
        totals: np.ndarray,
        labels: csr_array,
        index: ConceptIndex,
    ) -> None:
        self._name, self._field, self._labels, self._index = name, field, labels, index
        self._reweighting = field.reweighting[: len(index.idf), None]
        terms = field.seen[field.seen < len(index.idf)]
        self._concepts = index.postings.rows(terms)
        self._concepts.data *= np.repeat(field.reweighting[terms], np.diff(self._concepts.indptr))
        background = self._concepts.T @ totals[: len(terms)] + 1e-9
        self._background = (background / background.sum()).astype(np.float32)[:, None]

    def fit(self, taken: PseudoLabels) -> LinearModel:
        known = self._concepts.shape[0]
        term_sums = taken.sums[self._name] + SMOOTHING.label_documents_in_bayes * self._labels
        sums = self._concepts.T @ term_sums[:, :known].T
        ratios = log_ratios(sums, sums.sum(axis=0), self._background)
        rows = _padded(self._concepts @ ratios, len(self._field.seen))
        bias = np.zeros(rows.shape[1], np.float32)
        return LinearModel(self._name, rows, bias, partial(self._full_rows, ratios))

    def space(self) -> Space:
        basis = self._concepts.copy()
        basis.resize((len(self._field.seen), basis.shape[1]))
        return Space(self._name, basis, self._full_rows)

    def _full_rows(self, weights: np.ndarray) -> np.ndarray:
        full = self._index.postings.times(weights) * self._reweighting
        return _padded(full, len(self._field.vocabulary))


class Discriminant:
    """Linear discriminant analysis on dense vectors, with a shrunk covariance."""

    def __init__(
        self,
        name: str,
        sample: Shard,
        labels: np.ndarray,
        vectors: np.ndarray,
        full_rows: Callable[[np.ndarray], np.ndarray],
    ) -> None:
        """`vectors` is features x dimensions, and `labels` classes x dimensions.

        `full_rows` multiplies the vectors of the whole vocabulary by dimensions x classes.
        """
        self._name, self._vectors, self._full_rows = name, vectors, full_rows
        present = sample.evidence[name]
        self._documents = sample.documents[present]
        points = sample.features[name][present] @ vectors
        self._centre = points.sum(axis=0) / max(len(points), 1)
        self._points = points - self._centre
        spread = np.sqrt(np.square(self._points).sum() / max(len(points), 1))
        self._labels = SMOOTHING.label_length * spread * unit_vectors(labels)

    def fit(self, taken: PseudoLabels) -> LinearModel:
        sizes = taken.sizes + SMOOTHING.label_documents_in_means
        sums = (
            taken.sums[self._name] @ self._vectors
            + SMOOTHING.label_documents_in_means * self._labels
        )
        means = sums / sizes[:, None] - self._centre
        within = self._within_classes(taken.membership[self._documents])
        sphere = np.eye(len(within)) * (np.trace(within) / len(within) + 1e-9)
        precision = np.linalg.inv((1 - SMOOTHING.shrinkage) * within + SMOOTHING.shrinkage * sphere)
        directions = (precision @ means.T).astype(np.float32)
        # A small class's mean lies far out by chance alone, and nearer its own documents.
        noise = SMOOTHING.noise_correction * np.sum(precision * within) / sizes
        bias = noise / 2 - np.sum((self._centre + means / 2) * directions.T, axis=1)
        return LinearModel(
            self._name,
            self._vectors @ directions,
            bias.astype(np.float32),
            lambda: self._full_rows(directions),
            lambda _, members, scores: scores - members.data * noise[members.col],
        )

    def space(self) -> Space:
        return Space(self._name, self._vectors, self._full_rows)

    def _within_classes(self, membership: csr_array) -> np.ndarray:
        sizes, weights = membership.sum(axis=0), membership.sum(axis=1)
        if np.count_nonzero(weights) < 2 * np.count_nonzero(sizes) or not weights.any():
            return self._points.T @ self._points / max(len(self._points), 1)
        points = self._points[weights > 0] * np.sqrt(weights[weights > 0, None])
        means = (membership.T @ self._points) / np.sqrt(sizes.clip(min=1e-9))[:, None]
        return (points.T @ points - means.T @ means) / sizes.sum()


def _padded(rows: np.ndarray, length: int) -> np.ndarray:
    return np.pad(rows, ((0, length - len(rows)), (0, 0)))
