"""Joining the vocabularies of shards that were counted apart."""

from collections import Counter
from collections.abc import Sequence

import numpy as np
from scipy.sparse import csr_array


class MergedTerms:
    def __init__(self) -> None:
        self.ids: dict[str, int] = {}
        self._first_spellings: list[str] = []
        self._votes = Counter[tuple[int, str]]()  # Only for spellings other than the first.
        self._shards_with = np.zeros(0, np.int64)

    def __len__(self) -> int:
        return len(self.ids)

    def add(self, terms: Sequence[str], spellings: Sequence[str]) -> np.ndarray:
        """Take in a shard's terms, and return the id that each has here."""
        ids, first = self.ids, self._first_spellings
        found = [ids.setdefault(term, len(ids)) for term in terms]
        known = len(first)
        first += [word for id_, word in zip(found, spellings, strict=True) if id_ >= known]
        self._votes.update(
            [(id_, word) for id_, word in zip(found, spellings, strict=True) if first[id_] != word]
        )
        self._shards_with = added(self._shards_with, found)
        return np.array(found, np.int32)

    def spellings(self) -> list[str]:
        """For each term, the word in which it most often came first in a shard."""
        words, support = list(self._first_spellings), self._shards_with.tolist()
        for (id_, _), votes in self._votes.items():
            support[id_] -= votes
        for (id_, word), votes in self._votes.items():
            if (votes, word.islower()) > (support[id_], words[id_].islower()):
                words[id_], support[id_] = word, votes
        return words


def added(totals: np.ndarray, ids: Sequence[int] | np.ndarray) -> np.ndarray:
    """The totals, grown as needed, with one more for each mention of an id."""
    ids = np.asarray(ids, np.intp)
    if len(ids) and ids.max() >= len(totals):
        totals = np.concatenate([totals, np.zeros(ids.max() + 1 - len(totals), totals.dtype)])
    np.add.at(totals, ids, 1)
    return totals


def renumbered(matrix: csr_array, new_ids: np.ndarray, column_count: int) -> csr_array:
    """The matrix with column i moved to `new_ids[i]`, or dropped where that is negative."""
    columns = new_ids[matrix.indices]
    kept = columns >= 0
    offsets = np.concatenate([[0], np.cumsum(kept)])[matrix.indptr].astype(matrix.indptr.dtype)
    return csr_array(
        (matrix.data[kept], columns[kept], offsets), shape=(matrix.shape[0], column_count)
    )
