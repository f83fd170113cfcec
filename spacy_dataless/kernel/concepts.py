"""Sums over the rows of the postings, which are read as they are stored.

A row holds the gaps between its concepts, and each weight as a step below the row's peak.
"""

import numpy as np
from numba import float32, int32, int64, uint64

from spacy_dataless.kernel.compiling import compiled_on_use, helper
from spacy_dataless.kernel.instructions import WINDOW, bytes_between, prefetch, trailing_zeros

# The arrays of `Postings`, and then the weight of each step.
Stored = tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray, np.ndarray]
Sums = tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]

SAMPLE_STRIDE = 16
_GAPS_A_CACHE_LINE = 32
_LISTED_AT_ONCE = 5  # Few windows have more, so the branch after them is guessed right.


def empty_sums(concept_count: int) -> Sums:
    """A sum for each concept, the same as int32, and room to choose among them."""
    sums, flags = np.zeros(concept_count, np.float32), np.zeros(concept_count + WINDOW, np.uint8)
    return sums, sums.view(np.int32), flags, np.empty((2, concept_count + 1), np.int32)


@helper
def add_row(postings: Stored, term: int, factor: float, sums: np.ndarray) -> None:
    offsets, gaps, steps, peaks, weight_of_step = postings
    concept, scale = uint64(0), float32(factor) * peaks[term]
    for at in range(uint64(offsets[term]), uint64(offsets[term + 1])):
        concept += uint64(gaps[at])
        sums[concept] += scale * weight_of_step[steps[at]]


@helper
def prefetch_row(postings: Stored, term: int) -> None:
    offsets, gaps, steps, _, _ = postings
    for at in range(offsets[term], offsets[term + 1], _GAPS_A_CACHE_LINE):
        prefetch(gaps, at)
        prefetch(steps, at)


@helper
def clear(sums: np.ndarray) -> None:
    for concept in range(len(sums)):
        sums[concept] = 0


@helper
def _least_of_largest(bits: np.ndarray, size: int, count: int, lowest_bit: int) -> int:
    """The `count`th largest of the first `size`, or 0. Floats from 0 up sort as their bits do."""
    least = 0
    for bit in range(30, lowest_bit - 1, -1):
        tried, reached = int32(least | 1 << bit), int32(0)
        for at in range(size):
            reached = int32(reached + int32(bits[at] >= tried))
        least = tried if reached >= count else least
    return least


@helper
def _list_above(bits: np.ndarray, floor: int, flags: np.ndarray, ids: np.ndarray) -> int:
    for at in range(len(bits)):
        flags[at] = bits[at] > int32(floor)
    found = uint64(0)
    for start in range(0, len(bits), WINDOW):
        above = bytes_between(flags, start, 1, 1)
        while True:
            for _ in range(_LISTED_AT_ONCE):
                ids[found] = start + trailing_zeros(above)
                found, above = found + uint64(above != 0), above & above - uint64(1)
            if not above:
                break
    return int64(found)


@helper
def keep_largest(scratch: Sums, top: np.ndarray) -> int:
    """Fill `top`, (ids, bits of sums) x k, with sums above zero, and return their number.

    The ids rise. Of equal sums, the earlier concepts are kept.
    """
    _, bits, flags, candidates = scratch
    ids, weights, wanted = candidates[0], candidates[1], top.shape[1]
    # A sample gives a floor that leaves few to choose among. Its leading bits are enough.
    size = len(bits) // SAMPLE_STRIDE
    for at in range(size):
        weights[at] = bits[at * SAMPLE_STRIDE]
    floor = _least_of_largest(weights, size, 8 + wanted * 4 // (3 * SAMPLE_STRIDE), 18)
    while True:
        size = _list_above(bits, floor, flags, ids)
        if size >= wanted or not floor:
            break
        floor = 0
    for at in range(size):
        weights[at] = bits[uint64(ids[at])]
    least, ties, kept = _least_of_largest(weights, size, wanted, 0), wanted, 0
    for at in range(size):
        ties -= weights[at] > least
    for at in range(size):
        is_tie = (weights[at] == least) & (ties > 0)
        ids[uint64(kept)], weights[uint64(kept)], weight = ids[at], weights[at], weights[at]
        kept += (weight > least) | is_tie
        ties -= is_tie
    for at in range(kept):
        top[0, at], top[1, at] = ids[at], weights[at]
    return kept


@compiled_on_use
def top_concepts(
    texts: tuple[np.ndarray, np.ndarray, np.ndarray],
    postings: Stored,
    scratch: Sums,
    top: np.ndarray,
    sizes: np.ndarray,
) -> None:
    """Fill `top`, texts x (ids, bits of weights) x k, and each text's number of concepts."""
    starts, terms, values = texts
    for text in range(len(top)):
        clear(scratch[0])
        for place in range(starts[text], starts[text + 1]):
            prefetch_row(postings, terms[min(place + 1, len(terms) - 1)])
            add_row(postings, terms[place], values[place], scratch[0])
        sizes[text] = keep_largest(scratch, top[text])
