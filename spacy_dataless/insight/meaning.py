"""What labels mean before any document is read: their concepts, words and twins."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import compress
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array, triu, vstack

from spacy_dataless.features.analyzer import TermPolicy, is_stop_word
from spacy_dataless.features.weighting import unit_rows
from spacy_dataless.index.concepts import ConceptIndex
from spacy_dataless.labels import LabelSet
from spacy_dataless.models.label_table import label_concepts
from spacy_dataless.models.label_terms import LabelTerms, as_matrix
from spacy_dataless.models.table import Table
from spacy_dataless.progress import track
from spacy_dataless.ranking import ranked, strongest_in_rows


@dataclass(frozen=True)
class ProfileRule:
    terms: int = 150  # A class's profile is its strongest,
    commonness_power: float = 0.15  # with common ones favoured by this power of their frequency.
    twin_similarity: float = 0.7  # The cosine from which two profiles are near twins.
    twins_a_label: int = 3  # The most that are listed.


RULE = ProfileRule()
_CLASSES_AT_ONCE, _CELLS_AT_ONCE = 128, 500_000
_FEWEST_TERMS = 512  # With fewer, the product of a factored table is slow.


class Twins(NamedTuple):
    first: str
    second: str
    similarity: float


def word_profiles(table: Table, index: ConceptIndex | None) -> csr_array:
    """Classes x terms: each class's strongest terms, with common ones favoured."""
    commonness = np.ones(len(table.vocabulary), np.float32)
    if index is not None:
        commonness[: len(index.mass)] = (
            index.mass / np.median(index.mass)
        ) ** RULE.commonness_power
        commonness[len(index.mass) : len(index.all_idf)] = 0  # Pairs only repeat their words.
    size, floors = len(commonness), np.zeros(table.class_count, np.float32)
    found = [csr_array((0, table.class_count), dtype=np.float32)]
    for span in term_spans(size, table.class_count, "Reading labels"):
        found.append(_above(table, span, commonness[span], floors))
        # Once a class has enough terms, only those that beat its weakest need be looked at.
        if span.stop == size or sum(own.nnz for own in found) > 3 * RULE.terms * len(floors):
            profiles = strongest_in_rows(vstack(found, format="csr").T.tocsr(), RULE.terms)
            found, is_full = [profiles.T.tocsr()], np.diff(profiles.indptr) == RULE.terms
            weakest = np.minimum.reduceat(np.append(profiles.data, np.inf), profiles.indptr[:-1])
            floors[is_full] = weakest[is_full]
    return unit_rows(found[0].T.tocsr())


def _above(table: Table, terms: slice, scales: np.ndarray, floors: np.ndarray) -> csr_array:
    """Those terms x classes, with only the scaled values that are above their class's floor."""
    shape = len(scales), len(floors)
    if not scales.any():
        return csr_array(shape, dtype=np.float32)
    values = table.rows(terms) * scales[:, None]
    places = np.flatnonzero(values > floors)
    return csr_array((values.take(places), np.divmod(places, len(floors))), shape)


def top_columns(matrix: csr_array, count: int) -> list[list[int]]:
    """For each row, the columns of its largest values above zero, largest first."""
    spans = map(slice, matrix.indptr[:-1], matrix.indptr[1:])
    return [matrix.indices[span][ranked(matrix.data[span], count)].tolist() for span in spans]


def concept_titles(labels: LabelSet, index: ConceptIndex | None, count: int) -> list[list[str]]:
    """For each class, the articles that its keywords point to and its negatives do not."""
    if index is None:
        return [[] for _ in labels.classes]
    ids = index.vocabulary.ids
    terms = LabelTerms.of(labels, index.policy, ids)
    positive, negative = (
        as_matrix([{t: w for t, w in bag.items() if t in ids} for bag in bags], ids, index.idf)
        for bags in (terms.positive, terms.negative)
    )
    found = []
    for span in _spans(len(labels.classes), "Finding concepts"):
        concepts = label_concepts(index, positive[span]) - label_concepts(index, negative[span])
        found += top_columns(concepts, count)
    return [[index.titles[concept] for concept in concepts] for concepts in found]


def term_words(
    table: Table, index: ConceptIndex | None, labels: LabelSet, wanted: Iterable[int]
) -> dict[int, str]:
    """A word for each of those terms: the user's own, the index's, or else the term."""
    policy, terms = table.vocabulary.policy, list(table.vocabulary.ids)
    descriptions = (keyword for label in labels.by_path.values() for keyword in label.description)
    own = {policy.term(word): word for _, word in policy.words(" ".join(descriptions))}
    usual = index.words if index else []
    return {n: own.get(terms[n], usual[n] if n < len(usual) else terms[n]) for n in wanted}


def unknown_words(labels: LabelSet, index: ConceptIndex | None) -> list[list[str]]:
    """For each class, the words that the index has nothing on, which match only themselves."""
    if index is None:
        return [[] for _ in labels.classes]
    policy = index.policy
    words = [dict.fromkeys(word for _, word in policy.words(text)) for text in _wordings(labels)]
    distinct = list(set().union(*words))
    lacking = compress(distinct, np.diff(index.vocabulary.count(distinct).indptr) == 0)
    unknown = {word for word in lacking if not is_stop_word(policy.term(word))}
    return [[word for word in own if word in unknown] for own in words]


def own_terms(labels: LabelSet, policy: TermPolicy) -> list[set[str]]:
    """For each class, the terms that the user gave it or its parents, for or against."""
    return [set(policy.terms(text)) for text in _wordings(labels)]


def _wordings(labels: LabelSet) -> Iterator[str]:
    """For each class, its description and its parents'."""
    for label in labels.classes:
        yield " ".join(keyword for step in labels.lineage(label) for keyword in step.description)


def near_twins(names: Sequence[str], profiles: csr_array) -> list[Twins]:
    """Pairs of classes with much the same words, most alike first."""
    twins, others = [], profiles.T.tocsr()
    for span in _spans(len(names), "Comparing labels"):
        alike = triu(profiles[span] @ others, k=span.start + 1, format="csr")
        alike.data[alike.data < RULE.twin_similarity] = 0
        for row, nearest in enumerate(top_columns(alike, RULE.twins_a_label)):
            first = names[span.start + row]
            twins += [Twins(first, names[n], round(float(alike[row, n]), 3)) for n in nearest]
    return sorted(twins, key=lambda pair: -pair.similarity)


def term_spans(term_count: int, class_count: int, step: str) -> Iterator[slice]:
    """Runs of terms whose rows in a table take a few megabytes."""
    return _spans(term_count, step, max(_CELLS_AT_ONCE // class_count, _FEWEST_TERMS))


def _spans(count: int, step: str, size: int = _CLASSES_AT_ONCE) -> Iterator[slice]:
    starts = range(0, count, size)
    for start in track(starts, step, unit="blocks", total=len(starts)):
        yield slice(start, min(start + size, count))
