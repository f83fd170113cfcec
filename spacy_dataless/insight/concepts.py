"""From the shares of terms to the concepts that they stand for."""

from typing import NamedTuple

import numpy as np

from spacy_dataless.features.words import encoded
from spacy_dataless.index.concepts import ConceptIndex
from spacy_dataless.ranking import ranked, strongest

_TERMS_A_SIDE = 30
_CONTEXT_POWER = 4
_TOPIC_WEIGHT = 1.0


class Concept(NamedTuple):
    title: str
    share: float


def concepts_behind(
    index: ConceptIndex | None, terms: np.ndarray, shares: np.ndarray, topic: str, count: int
) -> list[Concept]:
    """Each of the weightiest terms divides its share among its concepts; the largest sums.

    It favours the concepts that the other terms of its side, and the words of `topic`, point to
    as well, which picks the sense in which it is used. A table's first terms are its index's.
    """
    if index is None:
        return []
    shares = np.where(terms < len(index.idf), shares, 0)
    named = index.postings.rows(index.vocabulary.count_encoded(encoded([topic]), 1).indices)
    on_topic = np.bincount(named.indices, named.data, index.postings.concept_count)
    peak = on_topic[named.indices].max(initial=0) or 1
    ids, parts = [np.empty(0, int)], [np.empty(0)]
    for sign in (1, -1):
        side = strongest(sign * shares, _TERMS_A_SIDE)
        if len(side):
            rows = index.postings.rows(terms[side])
            lengths = np.diff(rows.indptr)
            own = np.repeat(shares[side].astype(np.float64), lengths)
            context = np.bincount(rows.indices, own / own[0] * rows.data)[rows.indices]
            context *= 1 + _TOPIC_WEIGHT * on_topic[rows.indices] / peak
            pull = rows.data * context**_CONTEXT_POWER
            ids.append(rows.indices)
            parts.append(own * pull / np.repeat(np.add.reduceat(pull, rows.indptr[:-1]), lengths))
    found = np.concatenate(ids)
    sums = np.bincount(found, np.concatenate(parts))
    ahead = np.flatnonzero(sums > 0)
    titles = index.titles
    return [Concept(titles[ahead[at]], float(sums[ahead[at]])) for at in ranked(sums[ahead], count)]
