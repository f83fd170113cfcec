"""The concepts behind a decision: a second view of the terms' shares."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import islice
from typing import NamedTuple
from weakref import WeakKeyDictionary

import numpy as np
from scipy.sparse import csr_array

from spacy_dataless.index.concepts import ConceptIndex
from spacy_dataless.kernel.concept_shares import divide_shares, keep_near_titles
from spacy_dataless.kernel.concepts import empty_sums
from spacy_dataless.parallel.threads import run_on_threads


@dataclass(frozen=True)
class ConceptRule:
    terms_a_side: int = 30  # The weightiest for the label, and against it, that are traced,
    least_share: float = 0.02  # if they have this much of the very weightiest one's share.
    topic_weight: float = 1.0  # The most that the label's own words add to a concept's context.
    shown: int = 6
    # Of so many times as many, those are shown whose titles have this cosine with the words.
    candidates_each: int = 4
    least_nearness: float = 0.3


RULE = ConceptRule()
_TEXTS_AT_ONCE = 48
_title_counts: WeakKeyDictionary[ConceptIndex, csr_array] = WeakKeyDictionary()


class Concept(NamedTuple):
    title: str
    share: float


class Traced(NamedTuple):
    """Each is texts x a fixed number, largest first. Places that are left over have the share 0."""

    concepts: np.ndarray
    concept_shares: np.ndarray
    terms: np.ndarray  # Those that speak most for the label.
    term_shares: np.ndarray


def largest_concepts(
    index: ConceptIndex | None, shares: csr_array, topics: Sequence[str], count: int = RULE.shown
) -> list[list[Concept]]:
    """For each row of texts x terms, the concepts that are really about its words.

    A table's first terms are its index's. A text's topic is the wording of its label.
    """
    found: list[list[Concept]] = [[] for _ in topics]
    if index is None:
        return found
    titles, named = index.titles, index.vocabulary.count(topics)

    def find(first: int) -> None:
        rows = slice(first, min(first + _TEXTS_AT_ONCE, len(topics)))
        traced = trace(index, shares, named, rows, RULE.candidates_each * count)
        is_shown = _are_shown(index, traced, count)
        names = map(titles.__getitem__, traced.concepts[is_shown].tolist())
        shown = map(Concept, names, traced.concept_shares[is_shown].tolist())
        found[rows] = [list(islice(shown, size)) for size in is_shown.sum(axis=1).tolist()]

    run_on_threads(find, range(0, len(topics), _TEXTS_AT_ONCE))
    return found


def trace(
    index: ConceptIndex, shares: csr_array, topics: csr_array, rows: slice, count: int
) -> Traced:
    """For some rows of both matrices, the concepts with the largest parts of the terms' shares."""
    starts, size = shares.indptr[rows.start : rows.stop + 1], index.postings.concept_count
    span, sides = slice(starts[0], starts[-1]), (len(starts) - 1, RULE.terms_a_side)
    terms, values = shares.indices[span].astype(np.int64), shares.data[span].astype(np.float64)
    side_terms, side_shares = np.zeros(sides, np.int64), np.zeros(sides)
    top = np.zeros((len(side_terms), 2, count), np.int32)
    divide_shares(
        ((starts - starts[0]).astype(np.int64), terms, values),
        (topics.indptr[rows.start :], topics.indices),
        *(RULE.topic_weight, RULE.least_share, index.postings.stored),
        *(empty_sums(size), np.empty((3, size + 1), np.float32)),
        *(side_terms, side_shares, top),
    )
    top = np.take_along_axis(top, np.argsort(-top[:, 1:], kind="stable"), 2)
    return Traced(top[:, 0], top[:, 1].view(np.float32), side_terms, side_shares)


def _are_shown(index: ConceptIndex, traced: Traced, count: int) -> np.ndarray:
    is_shown = traced.concept_shares > 0
    if index.vectors is None:
        is_shown[:, count:] = False
        return is_shown
    if (titles := _title_counts.get(index)) is None:
        titles = _title_counts[index] = index.vocabulary.count(index.titles)
    vectors = index.vectors.matrix
    keep_near_titles(
        *(np.ascontiguousarray(traced.concepts), traced.terms, traced.term_shares),
        *(titles.indptr, titles.indices, titles.data, vectors),
        *(RULE.least_nearness, count, np.empty((2, vectors.shape[1]), np.float32), is_shown),
    )
    return is_shown
