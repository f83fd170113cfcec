"""Picking the largest values, with ties always broken the same way."""

from itertools import pairwise

import numpy as np
from scipy.sparse import csr_array

_STRIDE = 16


def strongest(values: np.ndarray, count: int) -> np.ndarray:
    """The positions, in rising order, of the `count` largest values above zero."""
    if len(values) > _STRIDE * count > _STRIDE * 100:
        # A sample gives a floor that leaves few to choose among.
        rank = count * 3 // (2 * _STRIDE)
        guess = np.partition(values[::_STRIDE], -rank)[-rank] if rank * _STRIDE < len(values) else 0
        candidates = (values > max(guess, 0)).nonzero()[0]
        if len(candidates) >= count or guess <= 0:
            return candidates[_strongest(values[candidates], count)]
    return _strongest(values, count)


def _strongest(values: np.ndarray, count: int) -> np.ndarray:
    floor = np.partition(values, -count)[-count] if 0 < count < len(values) else 0
    positions = (values >= floor if floor > 0 else values > 0).nonzero()[0]
    if len(positions) > count:
        ties = np.flatnonzero(values[positions] == floor) if count else np.arange(len(positions))
        positions = np.delete(positions, ties[count - len(positions) :])
    return positions


def strongest_in_rows(matrix: csr_array, count: int) -> csr_array:
    """The matrix with only the `count` largest values above zero of each row."""
    bounds = pairwise(matrix.indptr.tolist())
    kept = [start + strongest(matrix.data[start:end], count) for start, end in bounds]
    places, offsets = np.concatenate(kept), np.cumsum([0, *map(len, kept)])
    return csr_array((matrix.data[places], matrix.indices[places], offsets), shape=matrix.shape)


def ranked(values: np.ndarray, count: int) -> list[int]:
    """The same positions, largest value first."""
    positions = strongest(values, count)
    return positions[np.argsort(-values[positions], kind="stable")].tolist()
