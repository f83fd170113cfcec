"""The terms x concepts matrix, stored so that it compresses well and any row can be read alone.

A row holds the gaps between its concept ids, and each weight as a number of steps below the
row's strongest. Rows decode to unit length.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise, starmap

import numpy as np
from scipy.sparse import csr_array

from spacy_dataless.features.weighting import row_sums, unit_vectors
from spacy_dataless.parallel.threads import run_on_threads, thread_count

_STEPS_PER_E = 6
_WEIGHT_OF_STEP = np.exp(-np.arange(256) / _STEPS_PER_E).astype(np.float32)
_BLOCK_WEIGHTS = 1 << 18
_MOST_THREADS = 4
_TEXTS_AT_ONCE = 50


@dataclass(frozen=True)
class Postings:
    offsets: np.ndarray  # terms + 1
    gaps: np.ndarray
    steps: np.ndarray
    peaks: np.ndarray  # For each term, its strongest weight.
    concept_count: int

    @classmethod
    def encode(cls, matrix: csr_array) -> "Postings":
        """Every row must have a weight, and its concepts in order."""
        starts, concept_count = matrix.indptr[:-1], matrix.shape[1]
        gaps = np.diff(matrix.indices, prepend=0)
        gaps[starts] = matrix.indices[starts]
        strongest = np.repeat(np.maximum.reduceat(matrix.data, starts), np.diff(matrix.indptr))
        below = np.log(strongest / matrix.data, dtype=np.float64)
        steps = np.rint(below * _STEPS_PER_E).clip(max=255).astype(np.uint8)
        peaks = row_sums(matrix, _WEIGHT_OF_STEP[steps].astype(np.float64) ** 2) ** -0.5
        return cls(
            matrix.indptr.astype(np.int64),
            gaps.astype(np.uint16 if concept_count <= 2**16 else np.uint32),
            steps,
            peaks.astype(np.float32),
            concept_count,
        )

    def rows(self, terms: np.ndarray) -> csr_array:
        """The given terms x concepts."""
        starts = self.offsets[terms]
        lengths = self.offsets[terms + 1] - starts
        offsets = np.concatenate([[0], np.cumsum(lengths)])
        positions = np.repeat(starts - offsets[:-1], lengths) + np.arange(offsets[-1])
        matrix = self._decode(self.gaps.take(positions), self.steps.take(positions), offsets)
        matrix.data *= np.repeat(self.peaks[terms], lengths)
        return matrix

    @property
    def stored(self) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
        """As the kernel reads them."""
        return self.offsets, self.gaps, self.steps, self.peaks, _WEIGHT_OF_STEP

    def strongest_sums(self, texts: csr_array, count: int) -> list[tuple[np.ndarray, np.ndarray]]:
        """For each row of texts x terms, its strongest concepts, with weights of unit length."""
        # Imported here, since classifying has no need of it.
        from spacy_dataless.kernel.concepts import empty_sums, top_concepts

        size, rows = self.concept_count, texts.shape[0]
        top, sizes = np.zeros((rows, 2, min(count, size)), np.int32), np.empty(rows, np.int64)
        starts, terms = texts.indptr.astype(np.int64), texts.indices.astype(np.int64)
        values, weights = texts.data.astype(np.float32), top[:, 1].view(np.float32)

        def find(first: int) -> None:
            span, own = slice(first, first + _TEXTS_AT_ONCE), (starts[first:], terms, values)
            top_concepts(own, self.stored, empty_sums(size), top[span], sizes[span])
            weights[span] = unit_vectors(weights[span])

        run_on_threads(find, range(0, rows, _TEXTS_AT_ONCE))
        # Copies, so that a Doc does not keep its whole batch's vectors alive.
        return [
            (top[row, 0, :n].copy(), weights[row, :n].copy())
            for row, n in enumerate(sizes.tolist())
        ]

    def times(self, concept_weights: np.ndarray) -> np.ndarray:
        """Terms x columns: this matrix times a concepts x columns one."""
        concept_weights = np.ascontiguousarray(concept_weights, np.float32)
        product = np.empty((len(self.peaks), concept_weights.shape[1]), np.float32)

        def multiply(terms: slice) -> None:
            np.multiply(
                self._block(terms) @ concept_weights, self.peaks[terms, None], product[terms]
            )

        run_on_threads(multiply, list(self._spans()), min(thread_count(), _MOST_THREADS))
        return product

    def _spans(self) -> Iterator[slice]:
        return starmap(slice, even_blocks(self.offsets, _BLOCK_WEIGHTS))

    def _block(self, terms: slice) -> csr_array:
        """Its rows are not yet scaled by their peaks."""
        offsets = self.offsets[terms.start : terms.stop + 1]
        span = slice(offsets[0], offsets[-1])
        return self._decode(self.gaps[span], self.steps[span], offsets - offsets[0])

    def _decode(self, gaps: np.ndarray, steps: np.ndarray, offsets: np.ndarray) -> csr_array:
        ids = gaps.astype(np.int32)
        if len(ids):
            # One running sum serves all rows, if each row first undoes the one before it.
            ids[offsets[1:-1]] -= np.add.reduceat(ids, offsets[:-1], dtype=np.int32)[:-1]
            np.cumsum(ids, out=ids)
        content = (_WEIGHT_OF_STEP.take(steps), ids, offsets.astype(np.int32))
        return csr_array(content, shape=(len(offsets) - 1, self.concept_count))


def even_blocks(offsets: np.ndarray, size: int) -> Iterator[tuple[int, int]]:
    """Cut rows into runs of about `size` values each, as (first row, row after the last)."""
    cuts = np.searchsorted(offsets, np.arange(size, offsets[-1], size))
    return pairwise(np.unique([0, *cuts, len(offsets) - 1]).tolist())
