"""Dividing terms' shares of a decision among their concepts, and choosing those to show."""

import math

import numpy as np
from numba import boolean, float32, float64, int8, int32, int64, uint64

from spacy_dataless.kernel.compiling import compiled, compiled_on_use, filled, given, helper
from spacy_dataless.kernel.concepts import Stored, Sums, add_row, clear, keep_largest, prefetch_row

Rows = tuple[np.ndarray, np.ndarray, np.ndarray]  # A sparse matrix's offsets, columns and values.

# The weightiest share counts as this much, so that a slight one's fourth power fits a float32.
_SCALE, _LEAST_TOTAL = 1e6, 1e-25


@helper
def _weightiest(texts: Rows, text: int, term_count: int) -> float:
    starts, terms, shares = texts
    most = 0.0
    for place in range(starts[text], starts[text + 1]):
        most = max(most, abs(shares[place]) * (terms[place] < term_count))
    return most


@helper
def _choose_side(
    texts: Rows,
    text: int,
    sign: int,
    term_count: int,
    floor: float,
    terms: np.ndarray,
    shares: np.ndarray,
) -> int:
    """List the weightiest of the first `term_count` terms on one side, weightiest first."""
    starts, all_terms, all_shares = texts
    size = 0
    for place in range(starts[text], starts[text + 1]):
        share = sign * all_shares[place]
        if share > floor and all_terms[place] < term_count:
            size = min(size + 1, len(terms))
            at = size - 1
            while at and shares[at - 1] < share:
                terms[at], shares[at] = terms[at - 1], shares[at - 1]
                at -= 1
            terms[at], shares[at] = all_terms[place], share
            floor = shares[size - 1] if size == len(terms) else floor
    return size


@helper
def _list_favoured(
    postings: Stored, terms: np.ndarray, zeros: np.ndarray, ids: np.ndarray, weights: np.ndarray
) -> int:
    """List the terms' concepts, with their weights in all the terms as shares of the largest."""
    offsets, gaps = postings[0], postings[1]
    for term in terms:
        add_row(postings, term, 1.0, zeros)
    size, peak = uint64(0), float32(0)
    for term in terms:
        concept = uint64(0)
        for at in range(uint64(offsets[term]), uint64(offsets[term + 1])):
            concept += uint64(gaps[at])
            weight, zeros[concept] = zeros[concept], 0
            ids[size], weights[size] = concept, weight
            size, peak = size + uint64(weight > 0), max(peak, weight)
    for at in range(size):
        weights[at] /= peak
    return size


@helper
def _divide(
    postings: Stored,
    term: int,
    share: float,
    context: np.ndarray,
    parts: np.ndarray,
    sums: np.ndarray,
) -> None:
    """Add the share to the sums of the term's concepts."""
    offsets, gaps, steps, _, weight_of_step = postings
    start, size = uint64(offsets[term]), uint64(offsets[term + 1] - offsets[term])
    concept, total = uint64(0), 0.0
    for at in range(size):
        concept += uint64(gaps[start + at])
        square = context[concept] * context[concept]
        parts[at] = part = weight_of_step[steps[start + at]] * square * square
        total += part
    if total > _LEAST_TOTAL:
        concept, factor = uint64(0), float32(share / total)
        for at in range(size):
            concept += uint64(gaps[start + at])
            sums[concept] += factor * parts[at]


@compiled_on_use
def divide_shares(
    texts: Rows,
    topics: tuple[np.ndarray, np.ndarray],
    topic_weight: float,
    least_share: float,
    postings: Stored,
    scratch: Sums,
    room: np.ndarray,
    side_terms: np.ndarray,
    side_shares: np.ndarray,
    top: np.ndarray,
) -> None:
    """Fill `top`, texts x (ids, bits of sums) x k, with the concepts that get the most.

    Each side's weightiest terms are traced, and those that speak for the label are left in the
    text's row of `side_terms` and `side_shares`. A concept's part of a term's share grows with its
    weight in the term, and with the fourth power of its weight in all the side's terms, which picks
    the sense in which a word is used. The terms of the text's topic raise that weight.
    """
    sums, context, parts = scratch[0], room[0], room[1]
    favoured, favours, (topic_starts, topic_terms) = scratch[3][0], room[2], topics
    clear(context)
    for text in range(len(top)):
        topic = topic_terms[topic_starts[text] : topic_starts[text + 1]]
        favoured_count = _list_favoured(postings, topic, context, favoured, favours)
        terms, shares = side_terms[text], side_shares[text]
        floor = least_share * _weightiest(texts, text, len(postings[3]))
        clear(sums)
        for sign in (-1, 1):
            for place in range(len(shares)):
                shares[place] = 0
            size = _choose_side(texts, text, sign, len(postings[3]), floor, terms, shares)
            for place in range(size):
                prefetch_row(postings, terms[min(place + 1, size - 1)])
                add_row(postings, terms[place], _SCALE * shares[place] / shares[0], context)
            for at in range(favoured_count):
                context[uint64(favoured[at])] *= 1 + topic_weight * favours[at]
            for place in range(size):
                _divide(postings, terms[place], sign * shares[place], context, parts, sums)
            clear(context)
        keep_largest(scratch, top[text])


@helper
def _dot(first: np.ndarray, second: np.ndarray) -> float:
    total = float32(0)
    for column in range(len(first)):
        total += float32(first[column]) * float32(second[column])
    return total


@helper
def _add_vector(vector: np.ndarray, factor: float, total: np.ndarray) -> None:
    for column in range(len(total)):
        total[column] += float32(factor) * float32(vector[column])


@helper
def _are_near(first: np.ndarray, second: np.ndarray, least_cosine: float) -> bool:
    return _dot(first, second) > least_cosine * math.sqrt(_dot(first, first) * _dot(second, second))


@compiled(
    *(given(int32, 2), given(int64, 2), given(float64, 2)),
    *(given(int32), given(int32), given(float32), given(int8, 2)),
    *(float64, int64, filled(float32, 2), filled(boolean, 2)),
    fastmath={"contract", "reassoc"},
)
def keep_near_titles(
    concepts: np.ndarray,
    terms: np.ndarray,
    shares: np.ndarray,
    title_starts: np.ndarray,
    title_terms: np.ndarray,
    title_counts: np.ndarray,
    vectors: np.ndarray,
    least_cosine: float,
    most: int,
    room: np.ndarray,
    is_kept: np.ndarray,
) -> None:
    """Of each text's concepts that `is_kept` marks, leave the first `most` with a near title.

    A title is near the text's terms together, or near one with half the first one's share.
    """
    together, title = room[0], room[1]
    for text in range(len(concepts)):
        clear(together)
        for place in range(terms.shape[1]):
            vector = vectors[terms[text, place]]
            square = _dot(vector, vector) if shares[text, place] > 0 else 0.0
            if square > 0:
                _add_vector(vector, shares[text, place] / math.sqrt(square), together)
        kept = 0
        for rank in range(concepts.shape[1]):
            is_near = False
            if is_kept[text, rank] and kept < most:
                concept = concepts[text, rank]
                clear(title)
                for at in range(title_starts[concept], title_starts[concept + 1]):
                    _add_vector(vectors[title_terms[at]], title_counts[at], title)
                is_near = _are_near(title, together, least_cosine)
                for place in range(terms.shape[1]):
                    if is_near or shares[text, place] < shares[text, 0] / 2:
                        break
                    is_near = _are_near(title, vectors[terms[text, place]], least_cosine)
            is_kept[text, rank] = is_near
            kept += is_near
