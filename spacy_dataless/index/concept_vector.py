"""A text's concept vector, and finding its titles.

A vector on a Doc holds only ids and the index's fingerprint. It may have come from a file or
another process, while the index was never opened in this one.
"""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from scipy.sparse import csr_array

from spacy_dataless.errors import DatalessError
from spacy_dataless.index.concepts import BUNDLED, ConceptIndex
from spacy_dataless.ranking import ranked
from spacy_dataless.storage.bundle import Bundle

_titles: dict[str, list[str]] = {}
_folders = {BUNDLED}


def remember(index: ConceptIndex | Path) -> None:
    if isinstance(index, Path):
        _folders.add(index)
    else:
        _titles[index.concepts_fingerprint] = index.titles


def titles_of(fingerprint: str) -> list[str]:
    if fingerprint not in _titles:
        for folder in list(_folders):
            if Bundle.fingerprint_in(folder) == fingerprint:
                remember(ConceptIndex.open(folder))
                break
        else:
            raise DatalessError(
                "This vector's concepts are named by an index that is not open. "
                "Load the pipeline that made the vector first."
            )
    return _titles[fingerprint]


@dataclass(frozen=True, eq=False)
class ConceptVector:
    """The top concepts' `ids`, in rising order, and their `weights`, of unit length."""

    ids: np.ndarray
    weights: np.ndarray
    size: int  # The number of concepts in the index.
    fingerprint: str  # The index's.

    def __len__(self) -> int:
        return len(self.ids)

    def __eq__(self, other: object) -> bool:
        return (
            isinstance(other, ConceptVector)
            and self.fingerprint == other.fingerprint
            and np.array_equal(self.ids, other.ids)
            and np.array_equal(self.weights, other.weights)
        )

    def top(self, n: int = 10) -> list[tuple[str, float]]:
        """The strongest concepts as (title, weight)."""
        titles = titles_of(self.fingerprint)
        return [
            (titles[self.ids[i]], float(self.weights[i])) for i in ranked(self.weights, max(n, 0))
        ]

    def similarity(self, other: "ConceptVector") -> float:
        """The cosine; 0 if either text has no known word."""
        if not isinstance(other, ConceptVector):
            raise DatalessError(
                f"Cannot compare a concept vector with a {type(other).__name__}. "
                "Give another vector, such as other_doc._.esa."
            )
        if other.fingerprint != self.fingerprint:
            raise DatalessError(
                "These vectors come from different indexes, so their concepts do not match. "
                "Embed both texts with one pipeline."
            )
        _, mine, theirs = np.intersect1d(self.ids, other.ids, True, return_indices=True)
        return min(1.0, float(self.weights[mine].astype(np.float64) @ other.weights[theirs]))

    def to_scipy(self) -> csr_array:
        """1 x concepts."""
        return csr_array((self.weights, self.ids, [0, len(self)]), (1, self.size), copy=True)

    def to_json(self) -> dict[str, Any]:
        return {**vars(self), "ids": self.ids.tolist(), "weights": self.weights.tolist()}
