"""More keywords for each class, from the index."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import chain

import numpy as np

from spacy_dataless.index.concepts import ConceptIndex
from spacy_dataless.insight.meaning import own_terms, term_spans
from spacy_dataless.labels import LabelSet
from spacy_dataless.models.table import Table


@dataclass(frozen=True)
class KeywordRule:
    from_index: int = 3  # The index suggests up to so many for a class.
    nearness: float = 0.4  # Each is this near, as a share of the class's nearest word,
    rival_nearness: float = 0.5  # and under this share as near to any other class.


RULE = KeywordRule()
Keywords = Mapping[str, Sequence[str]]


def with_keywords(labels: LabelSet, keywords: Keywords) -> dict[str, list[str]]:
    """The labels as the user gave them, with the keywords after their own."""
    return {name: [*own, *keywords.get(name, ())] for name, own in labels.to_mapping().items()}


def index_keywords(
    labels: LabelSet, table: Table, nearest: Sequence[Sequence[int]], index: ConceptIndex | None
) -> Keywords:
    """Those of each class's `nearest` terms that are close to it, and to no other class."""
    if index is None:
        return {}
    given = set().union(*own_terms(labels, index.policy))
    sizes = list(map(len, nearest))
    terms = np.fromiter(chain.from_iterable(nearest), np.intp)
    classes = np.arange(len(sizes)).repeat(sizes)
    own, rival = _own_and_rival(table, terms, classes)
    peaks = np.zeros(len(sizes), np.float32)
    np.maximum.at(peaks, classes, own)
    apt = (own >= RULE.nearness * peaks[classes]) & (rival < RULE.rival_nearness * own)
    apt &= terms < len(index.idf)
    found: dict[str, list[str]] = {name: [] for name in labels.class_names}
    for term, place in zip(terms[apt].tolist(), classes[apt].tolist(), strict=True):
        words = found[labels.class_names[place]]
        if len(words) < RULE.from_index and index.terms[term] not in given:
            words.append(index.words[term])
    return found


def _own_and_rival(
    table: Table, terms: np.ndarray, classes: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """For each term and its class: their cell, and the term's largest for another class, or 0."""
    own, rival = np.empty((2, len(terms)), np.float32)
    distinct, places = np.unique(terms, return_inverse=True)
    for span in term_spans(len(distinct), table.class_count, "Finding keywords"):
        pairs = np.flatnonzero((places >= span.start) & (places < span.stop))
        rows, at = table.rows(distinct[span]), places[pairs] - span.start
        own[pairs], best, leaders = rows[at, classes[pairs]], rows.max(axis=1), rows.argmax(axis=1)
        rows[np.arange(len(rows)), leaders] = 0
        rival[pairs] = np.where(leaders[at] == classes[pairs], rows.max(axis=1)[at], best[at])
    return own, rival.clip(min=0)
