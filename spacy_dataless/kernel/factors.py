"""The steps before and after the matrix product by which a factored table scores."""

import math

import numpy as np
from numba import boolean, float32, float64, int8, int32, uint64

from spacy_dataless.kernel.compiling import compiled, filled, given
from spacy_dataless.kernel.instructions import prefetch
from spacy_dataless.kernel.scores import SPREAD_FLOOR

_AHEAD = 6  # Terms.


@compiled(
    given(int32),
    given(int32),
    given(float32),
    given(int8, 2),
    float32,
    filled(float32, 2),
    filled(float64),
    fastmath={"contract", "reassoc"},
)
def sum_vectors(
    offsets: np.ndarray,
    ids: np.ndarray,
    values: np.ndarray,
    vectors: np.ndarray,
    unit: float,
    dense: np.ndarray,
    lengths: np.ndarray,
) -> None:
    """Fill each text's dense vector and its length. The last terms may have no `vectors`."""
    for text in range(len(dense)):
        squares, own = 0.0, dense[text]
        for column in range(len(own)):
            own[column] = 0
        for at in range(offsets[text], offsets[text + 1]):
            prefetch(vectors, ids[uint64(min(at + _AHEAD, len(ids) - 1))] * vectors.shape[1])
            term, value = uint64(ids[uint64(at)]), values[uint64(at)]
            squares += value * value
            for column in range(len(own) if term < len(vectors) else 0):
                own[column] += value * unit * float32(vectors[term, column])
        squares *= SPREAD_FLOOR if len(own) else 1
        for column in range(len(own)):
            squares += own[column] * own[column]
        lengths[text] = math.sqrt(squares) if squares > 0 else 1


@compiled(
    given(int32),
    given(int32),
    given(float32),
    given(float64),
    given(boolean),
    given(int32),
    given(int32),
    given(float32),
    given(float64),
    filled(float32, 2),
    filled(float64, 2),
    filled(boolean),
    fastmath={"contract"},
)
def add_cells(
    offsets: np.ndarray,
    ids: np.ndarray,
    values: np.ndarray,
    lengths: np.ndarray,
    is_evidence: np.ndarray,
    cell_offsets: np.ndarray,
    cell_classes: np.ndarray,
    cells: np.ndarray,
    bias: np.ndarray,
    product: np.ndarray,
    raw: np.ndarray,
    evidence: np.ndarray,
) -> None:
    """Add the sparse cells to the dense `product`, and fill what `sum_rows` fills."""
    for text in range(len(raw)):
        has_evidence, sums = False, product[text]
        for at in range(offsets[text], offsets[text + 1]):
            term, value = uint64(ids[uint64(at)]), values[uint64(at)]
            has_evidence |= is_evidence[term]
            for cell in range(cell_offsets[term], cell_offsets[term + uint64(1)]):
                sums[uint64(cell_classes[uint64(cell)])] += value * cells[uint64(cell)]
        evidence[text], scale = has_evidence, 1 / lengths[text]
        for column in range(len(bias)):
            raw[text, column] = sums[column] * scale + bias[column] if has_evidence else 0
