"""The concepts behind a decision: a second view of the terms' shares."""

from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from spacy_dataless.features.weighting import unit_vectors
from spacy_dataless.index.concepts import ConceptIndex
from spacy_dataless.kernel.concepts import divide_shares
from spacy_dataless.ranking import ranked, strongest


@dataclass(frozen=True)
class ConceptRule:
    terms_a_side: int = 30  # The weightiest for the label, and against it, that are traced.
    topic_weight: float = 1.0  # The most that the label's own words add to a concept's context.
    shown: int = 6
    # Of so many times as many, those are shown whose titles have this cosine with the words.
    candidates_each: int = 4
    least_nearness: float = 0.3


RULE = ConceptRule()
_KEPT_TOPICS = 64


class Concept(NamedTuple):
    title: str
    share: float


class ConceptShares:
    """For one thread. It keeps what it has found out about topics and titles."""

    def __init__(self, index: ConceptIndex) -> None:
        self._index, self._context = index, np.empty(index.postings.concept_count)
        self._favour = lru_cache(_KEPT_TOPICS)(self._favour_of)
        self._titles: dict[int, np.ndarray] = {}

    def largest(
        self, terms: np.ndarray, shares: np.ndarray, topic: str, count: int = RULE.shown
    ) -> list[Concept]:
        """Those that are really about the words. A table's first terms are its index's."""
        shares = np.where(terms < len(self._index.idf), shares, 0)
        sums = self.sums(terms, shares, topic)
        ahead = np.flatnonzero(sums > 0)
        best = ahead[ranked(sums[ahead], RULE.candidates_each * count)]
        side = strongest(shares, RULE.terms_a_side)
        best = best[self._are_about(best.tolist(), terms[side], shares[side])][:count]
        titles = self._index.titles
        return [Concept(titles[concept], float(sums[concept])) for concept in best.tolist()]

    def sums(self, terms: np.ndarray, shares: np.ndarray, topic: str) -> np.ndarray:
        """For each concept, its part of the shares of the weightiest terms on either side."""
        sums, postings = np.zeros_like(self._context), self._index.postings.stored
        for sign in (1, -1):
            if len(side := strongest(sign * shares, RULE.terms_a_side)):
                own = terms[side].astype(np.int64), shares[side].astype(np.float64)
                divide_shares(*own, postings, self._favour(topic), self._context, sums)
        return sums

    def _favour_of(self, topic: str) -> np.ndarray:
        """From 1 up, for the concepts that a label's own words point to."""
        named = self._index.postings.rows(self._index.vocabulary.count([topic]).indices)
        weights = np.bincount(named.indices, named.data, len(self._context))
        return 1 + RULE.topic_weight * weights / (weights.max() or 1)

    def _are_about(self, concepts: list[int], terms: np.ndarray, shares: np.ndarray) -> np.ndarray:
        """Whether each title is near the terms together, or near one of the weightiest."""
        index, titles = self._index, self._titles
        if index.vectors is None or not concepts:
            return np.ones(len(concepts), bool)
        if new := [concept for concept in concepts if concept not in titles]:
            counts = index.vocabulary.count([index.titles[concept] for concept in new])
            titles |= zip(new, unit_vectors(index.vectors.sums(counts)), strict=True)
        own = unit_vectors(index.vectors.matrix[terms].astype(np.float32))
        words = np.vstack([unit_vectors(shares @ own), own[shares >= shares.max() / 2]])
        cosines = np.array([titles[concept] for concept in concepts]) @ words.T
        return cosines.max(axis=1) >= RULE.least_nearness
