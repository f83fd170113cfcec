"""The concepts behind a decision: a second view of the terms' shares."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import islice
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from spacy_dataless.features.weighting import unit_vectors
from spacy_dataless.index.concepts import ConceptIndex
from spacy_dataless.kernel.concept_shares import divide_shares
from spacy_dataless.kernel.concepts import empty_sums
from spacy_dataless.parallel.threads import run_on_threads


@dataclass(frozen=True)
class ConceptRule:
    terms_a_side: int = 30  # The weightiest for the label, and against it, that are traced.
    topic_weight: float = 1.0  # The most that the label's own words add to a concept's context.
    shown: int = 6
    # Of so many times as many, those are shown whose titles have this cosine with the words.
    candidates_each: int = 4
    least_nearness: float = 0.3


RULE = ConceptRule()
_TEXTS_AT_ONCE = 64


class Concept(NamedTuple):
    title: str
    share: float


class Traced(NamedTuple):
    """Each is texts x a fixed number, largest first. Places that are left over have the share 0."""

    concepts: np.ndarray
    concept_shares: np.ndarray
    terms: np.ndarray  # Those that speak most for the label.
    term_shares: np.ndarray


class ConceptShares:
    """It keeps the vectors of the titles that it has met."""

    def __init__(self, index: ConceptIndex) -> None:
        self._index = index
        self._titles: dict[int, np.ndarray] = {}

    def largest(
        self, shares: csr_array, topics: Sequence[str], count: int = RULE.shown
    ) -> list[list[Concept]]:
        """For each row of texts x terms, the concepts that are really about its words.

        A table's first terms are its index's. A text's topic is the wording of its label.
        """
        titles, found = self._index.titles, []
        traced = self.trace(shares, topics, RULE.candidates_each * count)
        for first in range(0, len(topics), _TEXTS_AT_ONCE):
            some = Traced(*(own[first : first + _TEXTS_AT_ONCE] for own in traced))
            is_shown = (some.concept_shares > 0) & self._are_about(some)
            is_shown &= is_shown.cumsum(axis=1) <= count
            names = map(titles.__getitem__, some.concepts[is_shown].tolist())
            shown = map(Concept, names, some.concept_shares[is_shown].tolist())
            found += [list(islice(shown, size)) for size in is_shown.sum(axis=1).tolist()]
        return found

    def trace(self, shares: csr_array, topics: Sequence[str], count: int) -> Traced:
        """The concepts with the largest parts of the weightiest terms' shares, on either side."""
        postings, named = self._index.postings, self._index.vocabulary.count(topics)
        starts, terms = shares.indptr.astype(np.int64), shares.indices.astype(np.int64)
        values, size = shares.data.astype(np.float64), postings.concept_count
        top, sides = np.zeros((len(topics), 2, count), np.int32), (len(topics), RULE.terms_a_side)
        side_terms, side_shares = np.zeros(sides, np.int64), np.zeros(sides)

        def divide(first: int) -> None:
            span = slice(first, first + _TEXTS_AT_ONCE)
            divide_shares(
                *((starts[first:], terms, values), (named.indptr[first:], named.indices)),
                *(RULE.topic_weight, postings.stored),
                *(empty_sums(size), np.empty((3, size + 1), np.float32)),
                *(side_terms[span], side_shares[span], top[span]),
            )

        run_on_threads(divide, range(0, len(topics), _TEXTS_AT_ONCE))
        top = np.take_along_axis(top, np.argsort(-top[:, 1:], kind="stable"), 2)
        return Traced(top[:, 0], top[:, 1].view(np.float32), side_terms, side_shares)

    def _are_about(self, traced: Traced) -> np.ndarray:
        """Whether each title is near the terms together, or near one of the weightiest."""
        index, known, shares = self._index, self._titles, traced.term_shares.astype(np.float32)
        if index.vectors is None:
            return np.ones(traced.concepts.shape, bool)
        concepts = traced.concepts.ravel().tolist()
        if new := list(set(concepts).difference(known)):
            counts = index.vocabulary.count(list(map(index.titles.__getitem__, new)))
            known |= zip(new, unit_vectors(index.vectors.sums(counts)), strict=True)
        titles = np.concatenate(list(map(known.__getitem__, concepts)))
        own = unit_vectors(index.vectors.matrix[traced.terms].astype(np.float32))
        is_weighty = shares >= shares[:, :1] / 2
        titles = titles.reshape(*traced.concepts.shape, -1)
        together = titles @ unit_vectors(shares[:, None] @ own).swapaxes(1, 2)
        alone = np.where(is_weighty[:, None], titles @ own.swapaxes(1, 2), 0)
        return np.maximum(together[..., 0], alone.max(axis=2)) >= RULE.least_nearness
