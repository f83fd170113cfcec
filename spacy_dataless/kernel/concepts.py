"""Sums over the rows of the postings, which are read as they are stored.

A row holds the gaps between its concepts, and each weight as a step below the row's peak.
"""

import numpy as np
from numba import int32, int64, uint64

from spacy_dataless.kernel.compiling import compiled_on_use, helper

# The arrays of `Postings`, and then the weight of each step.
Stored = tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray, np.ndarray]

SAMPLE_STRIDE = 16


@helper
def _least_of_largest(bits: np.ndarray, size: int, count: int) -> int:
    """The `count`th largest of the first `size`, or 0. Floats from 0 up sort as their bits do."""
    least = 0
    for bit in range(30, -1, -1):
        tried, reached = int32(least | 1 << bit), int32(0)
        for at in range(size):
            reached = int32(reached + int32(bits[at] >= tried))
        least = tried if reached >= count else least
    return least


@compiled_on_use
def top_concepts(
    texts: tuple[np.ndarray, np.ndarray, np.ndarray],
    postings: Stored,
    sums: np.ndarray,
    bits: np.ndarray,
    candidates: np.ndarray,
    top: np.ndarray,
    sizes: np.ndarray,
) -> None:
    """Fill `top`, texts x (ids, bits of weights) x k, and each text's number of concepts.

    `bits` is `sums` as int32. Of equal weights, the earlier concepts are kept.
    """
    starts, terms, values = texts
    offsets, gaps, steps, peaks, weight_of_step = postings
    wanted = top.shape[2]
    ids, weights = candidates[0], candidates[1]
    for text in range(len(top)):
        for concept in range(len(sums)):
            sums[concept] = 0
        for place in range(starts[text], starts[text + 1]):
            term, concept = terms[place], uint64(0)
            factor = values[place] * peaks[term]
            for at in range(uint64(offsets[term]), uint64(offsets[term + 1])):
                concept += uint64(gaps[at])
                sums[concept] += factor * weight_of_step[steps[at]]
        # A sample gives a floor that leaves few to choose among.
        size = len(sums) // SAMPLE_STRIDE
        for at in range(size):
            weights[at] = bits[at * SAMPLE_STRIDE]
        floor = _least_of_largest(weights, size, 8 + wanted * 4 // (3 * SAMPLE_STRIDE))
        while True:
            found = uint64(0)
            for at in range(len(sums)):
                ids[found] = at
                found += uint64(bits[at] > floor)
            size = int64(found)
            if size >= wanted or not floor:
                break
            floor = 0
        for at in range(size):
            weights[at] = bits[uint64(ids[at])]
        least, ties, kept = _least_of_largest(weights, size, wanted), wanted, 0
        for at in range(size):
            ties -= weights[at] > least
        for at in range(size):
            is_tie = (weights[at] == least) & (ties > 0)
            ids[uint64(kept)], weights[uint64(kept)], weight = ids[at], weights[at], weights[at]
            kept += (weight > least) | is_tie
            ties -= is_tie
        for at in range(kept):
            top[text, 0, at], top[text, 1, at] = ids[at], weights[at]
        sizes[text] = kept


@compiled_on_use
def divide_shares(
    terms: np.ndarray,
    shares: np.ndarray,
    postings: Stored,
    favour: np.ndarray,
    context: np.ndarray,
    sums: np.ndarray,
) -> None:
    """Add each term's share to the `sums` of its concepts. The shares have one sign.

    A concept's part grows with its weight in the term, and with the fourth power of its weight in
    all the terms times its `favour`. That picks the sense in which a word is used.
    """
    offsets, gaps, steps, peaks, weight_of_step = postings
    for concept in range(len(context)):
        context[concept] = 0
    for place in range(len(terms)):
        term, concept = terms[place], uint64(0)
        factor = shares[place] / shares[0] * peaks[term]
        for at in range(uint64(offsets[term]), uint64(offsets[term + 1])):
            concept += uint64(gaps[at])
            context[concept] += factor * weight_of_step[steps[at]]
    for concept in range(len(context)):
        square = (context[concept] * favour[concept]) ** 2
        context[concept] = square * square
    for place in range(len(terms)):
        term, concept, total = terms[place], uint64(0), 0.0
        for at in range(uint64(offsets[term]), uint64(offsets[term + 1])):
            concept += uint64(gaps[at])
            total += weight_of_step[steps[at]] * context[concept]
        concept, factor = uint64(0), shares[place] / total
        for at in range(uint64(offsets[term]), uint64(offsets[term + 1])):
            concept += uint64(gaps[at])
            sums[concept] += factor * weight_of_step[steps[at]] * context[concept]
