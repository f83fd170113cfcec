"""What labels mean before any document is read: their concepts, words and twins."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array, triu

from spacy_dataless.features.analyzer import TermPolicy, is_stop_word
from spacy_dataless.features.weighting import unit_rows
from spacy_dataless.index.concepts import ConceptIndex
from spacy_dataless.labels import Label, LabelSet
from spacy_dataless.models.label_table import label_concepts
from spacy_dataless.models.label_terms import LabelTerms, as_matrix
from spacy_dataless.models.table import Table
from spacy_dataless.progress import track
from spacy_dataless.ranking import ranked, strongest


@dataclass(frozen=True)
class ProfileRule:
    terms: int = 150  # A class's profile is its strongest,
    commonness_power: float = 0.15  # with common ones favoured by this power of their frequency.
    twin_similarity: float = 0.7  # The cosine from which two profiles are near twins.
    twins_a_label: int = 3  # The most that are listed.


RULE = ProfileRule()
_CLASSES_AT_ONCE = 128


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
    terms, values = [], []
    for span in _spans(table.class_count, "Reading labels"):
        for column in np.multiply(table.rows(slice(None), span).T, commonness, order="C"):
            terms.append(strongest(column, RULE.terms))
            values.append(column[terms[-1]])
    content = (np.concatenate(values), np.concatenate(terms), np.cumsum([0, *map(len, terms)]))
    return unit_rows(csr_array(content, shape=(table.class_count, len(table.vocabulary))))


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


def term_words(table: Table, index: ConceptIndex | None, labels: LabelSet) -> list[str]:
    """A word for each of the table's terms: the user's own, the index's, or else the term."""
    policy, terms = table.vocabulary.policy, list(table.vocabulary.ids)
    descriptions = (" ".join(label.description) for label in labels.by_path.values())
    own = {policy.term(word): word for text in descriptions for _, word in policy.words(text)}
    usual = [*index.words, *terms[len(index.words) :]] if index else terms
    return [own.get(term, word) for term, word in zip(terms, usual, strict=True)]


def unknown_words(lineage: Sequence[Label], index: ConceptIndex | None) -> list[str]:
    """The label's words that the index has nothing on, so that they match only themselves."""
    if index is None:
        return []
    text = " ".join(keyword for label in lineage for keyword in label.description)
    words = [word for _, word in index.policy.words(text)]
    return [
        word
        for word in dict.fromkeys(words)
        if not is_stop_word(index.policy.term(word)) and not index.vocabulary.count([word]).nnz
    ]


def own_terms(labels: LabelSet, policy: TermPolicy) -> list[set[str]]:
    """For each class, the terms that the user gave it or its parents, for or against."""
    return [
        {
            term
            for step in labels.lineage(label)
            for term in policy.terms(" ".join(step.description))
        }
        for label in labels.classes
    ]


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


def _spans(class_count: int, step: str) -> Iterator[slice]:
    starts = range(0, class_count, _CLASSES_AT_ONCE)
    for start in track(starts, step, unit="blocks", total=len(starts)):
        yield slice(start, start + _CLASSES_AT_ONCE)
