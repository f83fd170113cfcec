"""The loops that each round of training runs over the whole corpus."""

import math

import numpy as np
from numba import boolean, float32, float64, int32, int64, uint32, uint64

from spacy_dataless.kernel.compiling import compiled, filled, given
from spacy_dataless.kernel.scores import sum_scaled_rows

_SPARSE = given(int32), given(int32), given(float32)  # A matrix's offsets, columns and values.


@compiled(
    *_SPARSE, given(float32, 2), given(float64), given(boolean), filled(float64), filled(float32, 2)
)
def score_documents(
    offsets: np.ndarray,
    ids: np.ndarray,
    values: np.ndarray,
    rows: np.ndarray,
    bias: np.ndarray,
    evidence: np.ndarray,
    sums: np.ndarray,
    scores: np.ndarray,
) -> None:
    """Fill documents x classes. Without evidence, scores are 0.

    `sums` has room for a row, and for LANES more.
    """
    for document in range(len(scores)):
        sum_scaled_rows(
            rows, ids, values, int64(offsets[document]), int64(offsets[document + 1]), sums
        )
        for column in range(len(bias)):
            scores[document, column] = sums[column] + bias[column] if evidence[document] else 0


@compiled(*_SPARSE, *_SPARSE, filled(float64, 2))
def add_to_classes(
    offsets: np.ndarray,
    ids: np.ndarray,
    values: np.ndarray,
    member_offsets: np.ndarray,
    classes: np.ndarray,
    weights: np.ndarray,
    sums: np.ndarray,
) -> None:
    """Add each document, times its weight in each class that it is in, to classes x terms."""
    for document in range(len(offsets) - 1):
        for member in range(uint64(member_offsets[document]), uint64(member_offsets[document + 1])):
            own, weight = uint32(classes[member]), weights[member]
            for at in range(uint64(offsets[document]), uint64(offsets[document + 1])):
                sums[own, uint32(ids[at])] += weight * values[at]


@compiled(given(float32, 2), given(float32), filled(float32, 2), fastmath={"reassoc"})
def add_relative(scores: np.ndarray, factors: np.ndarray, totals: np.ndarray) -> None:
    """Add each score's distance from its document's mean, times its class's factor."""
    for document in range(len(scores)):
        total = 0.0
        for column in range(len(factors)):
            total += scores[document, column]
        mean = float32(total / len(factors))
        for column in range(len(factors)):
            totals[document, column] += (scores[document, column] - mean) * factors[column]


@compiled(
    given(float32, 2),
    given(float32),
    given(float32),
    filled(int32),
    filled(float32),
    filled(float32),
    filled(float32, 2),
)
def find_winners(
    scores: np.ndarray,
    factors: np.ndarray,
    bias: np.ndarray,
    winners: np.ndarray,
    leads: np.ndarray,
    deviations: np.ndarray,
    behind: np.ndarray,
) -> None:
    """For the logits `scores * factors + bias`: each document's best class, its lead over the
    next, their standard deviation, and each one less the best. With scores of 0, the class is -1.
    """
    for document in range(len(scores)):
        first = second = float32(-np.inf)
        best, has_opinion = 0, False
        for column in range(len(bias)):
            has_opinion |= scores[document, column] != 0
            logit = behind[document, column] = (
                scores[document, column] * factors[column] + bias[column]
            )
            best = column if logit > first else best
            first, second = max(first, logit), max(second, min(first, logit))
        total = squares = 0.0
        for column in range(len(bias)):
            behind[document, column] -= first
            gap = float64(behind[document, column])
            total, squares = total + gap, squares + gap * gap
        winners[document], leads[document] = best if has_opinion else -1, first - second
        deviations[document] = math.sqrt(max(squares / len(bias) - (total / len(bias)) ** 2, 0))
