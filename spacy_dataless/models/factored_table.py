"""A table with too many classes to be built: a product of two thin arrays, plus sparse cells."""

from copy import copy
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from scipy.sparse import csr_array

from spacy_dataless.features.vectorizer import Counts
from spacy_dataless.features.weighting import term_weights
from spacy_dataless.models.table import ALL, Table
from spacy_dataless.storage.bundle import Bundle, Part

_TERMS_AT_ONCE = 8192
_CELL_PARTS = ("cells", "cell-classes", "cell-offsets")


@dataclass(frozen=True, eq=False, kw_only=True)
class FactoredTable(Table):
    """A term's row is `unit` x its vector @ `directions`, plus its `cells`.

    `_rows` holds the directions. Shares are divided by the length of the text's dense vector.
    """

    vectors: np.ndarray  # int8, the first terms x dimensions; the others' are zero
    unit: float
    cells: csr_array  # terms x classes

    def __post_init__(self) -> None:
        super().__post_init__()
        cells = self.cells.tocsr()
        indices, offsets = (own.astype("i4", copy=False) for own in (cells.indices, cells.indptr))
        content = cells.data.astype("f4", copy=False), indices, offsets
        object.__setattr__(self, "cells", csr_array(content, shape=cells.shape))

    @property
    def directions(self) -> np.ndarray:
        """Dimensions x classes."""
        return self._rows

    def with_factors(
        self, directions: np.ndarray, cells: csr_array, bias: np.ndarray
    ) -> "FactoredTable":
        return replace(self, _rows=directions, cells=cells, bias=bias)

    def rows(self, terms: slice | np.ndarray, classes: slice | np.ndarray = ALL) -> np.ndarray:
        ids = np.arange(len(self.weights))[terms] if isinstance(terms, slice) else terms
        directions = np.float32(self.unit) * self.directions[:, classes]
        rows = self.cells[ids][:, classes].toarray()
        with_vectors = np.flatnonzero(ids < len(self.vectors))
        for some in np.array_split(with_vectors, 1 + len(with_vectors) // _TERMS_AT_ONCE):
            rows[some] += self.vectors[ids[some]].astype(np.float32) @ directions
        return rows

    def scale(self, factor: float) -> None:
        super().scale(factor)
        self.cells.data *= factor

    def row_means(self, terms: np.ndarray) -> np.ndarray:
        means = self.directions.mean(axis=1, keepdims=True)
        cells = csr_array(self.cells.mean(axis=1)[:, None])
        return self.with_factors(means, cells, np.zeros(1)).rows(terms)[:, 0]

    def embed(self, weighted: Counts | csr_array) -> tuple[np.ndarray, np.ndarray]:
        """For rows of weighted terms: their dense vectors, and the lengths to divide them by."""
        from spacy_dataless.kernel.factors import sum_vectors  # Few models need it compiled.

        count = len(weighted.indptr) - 1
        dense, lengths = np.empty((count, self.vectors.shape[1]), np.float32), np.empty(count)
        offsets, ids = (own.astype("i4", copy=False) for own in (weighted.indptr, weighted.indices))
        values = weighted.data.astype("f4", copy=False)
        sum_vectors(offsets, ids, values, self.vectors, self.unit, dense, lengths)
        return dense, lengths

    def shares(self, counts: csr_array) -> tuple[csr_array, np.ndarray]:
        weighted = copy(counts)
        weighted.data = term_weights(counts.data, self.weights[counts.indices])
        return weighted, self.embed(weighted)[1]

    def score(self, counts: Counts | csr_array) -> tuple[np.ndarray, np.ndarray]:
        from spacy_dataless.kernel.factors import add_cells

        values, cells = term_weights(counts.data, self.weights[counts.indices]), self.cells
        dense, lengths = self.embed(Counts(counts.indptr, counts.indices, values, values[:0]))
        raw, evidence = np.empty((len(dense), self.class_count)), np.empty(len(dense), bool)
        add_cells(
            *(counts.indptr, counts.indices, values, lengths, self.is_evidence),
            *(cells.indptr, cells.indices, cells.data),
            *(self.bias, dense @ self.directions, raw, evidence),
        )
        return raw, evidence

    def saved(self, prefix: str) -> tuple[dict[str, Any], dict[str, Part]]:
        settings, parts = super().saved(prefix)
        cells = self.cells.data, self.cells.indices, self.cells.indptr
        own = {"vectors": self.vectors, **dict(zip(_CELL_PARTS, cells, strict=True))}
        return settings | {"unit": self.unit}, parts | {prefix + n: own[n] for n in own}

    @classmethod
    def restore(cls, settings: dict[str, Any], bundle: Bundle, prefix: str) -> Table:
        """A plain table, if that is what was saved."""
        plain = Table.restore(settings, bundle, prefix)
        if (vectors := bundle.optional(prefix + "vectors")) is None:
            return plain
        content = tuple(bundle.array(prefix + name) for name in _CELL_PARTS)
        cells = csr_array(content, shape=(len(plain.weights), plain.class_count))
        return cls(**vars(plain), vectors=vectors, unit=settings["unit"], cells=cells)
