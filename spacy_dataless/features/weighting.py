"""From term counts to the unit-length TF-IDF vectors that every score is linear in."""

import numpy as np
from scipy.sparse import csr_array

TEXT_IDF_POWER = 0.5  # For the labels-only table, and the term vectors that it is made from.


def term_weights(counts: np.ndarray, idf: np.ndarray) -> np.ndarray:
    """Repeats count for less and less. A count under 1 is a share of a translated word."""
    return np.minimum(counts, 1 + np.log(np.maximum(counts, 1))) * idf


def weigh(counts: csr_array, idf: np.ndarray) -> csr_array:
    weights = term_weights(counts.data, idf[counts.indices])
    return unit_rows(csr_array((weights, counts.indices, counts.indptr), shape=counts.shape))


def unit_rows(matrix: csr_array) -> csr_array:
    lengths = np.sqrt(row_sums(matrix, np.square(matrix.data)))
    lengths[lengths == 0] = 1
    scaled = matrix.data / np.repeat(lengths, np.diff(matrix.indptr))
    return csr_array((scaled, matrix.indices, matrix.indptr), shape=matrix.shape)


def unit_vectors(vectors: np.ndarray) -> np.ndarray:
    lengths = np.sqrt(np.einsum("...i,...i", vectors, vectors))[..., None]
    return vectors / np.where(lengths > 0, lengths, 1)


def row_sums(matrix: csr_array, values: np.ndarray) -> np.ndarray:
    """Sum, for each row, `values` that lie as the matrix's own do."""
    filled = np.flatnonzero(np.diff(matrix.indptr))
    sums = np.zeros(matrix.shape[0], values.dtype)
    sums[filled] = np.add.reduceat(values, matrix.indptr[filled])
    return sums
