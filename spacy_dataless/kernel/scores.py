"""From counts to the classes' raw scores, and from those to every label's score and a winner."""

import math

import numpy as np
from numba import boolean, float32, float64, int32, int64, uint32, uint64

from spacy_dataless.kernel.compiling import compiled, filled, given, helper
from spacy_dataless.kernel.instructions import LANES, plus_scaled, prefetch, store_lanes, zero_lanes

NO_LABEL = -1
SURE = 40.0  # A logit beyond which a probability is 0 or 1 for all purposes.
SPREAD_FLOOR = 0.3  # With a sketch, this much of a text's plain squared length still counts.
SURE_SCORE = 0.8  # A label that scores this much counts as sure.
# The places in the array of settings.
EXCLUSIVE, MAY_REJECT, CUT, RIVALRY, FALLBACK, POOLED = range(6)
# The columns of an outcome, and of a node in the tree of labels.
BEST, MARGIN, RELEVANCE, SURE_PARENT = range(4)
FIRST_CLASS, CLASS_END, PARENT, LABEL = range(4)

_GRID = 1e10
_LOG_COUNTS = 1 + np.log(np.arange(256, dtype=np.float32).clip(min=1))
_SERIES = np.array([1 / math.factorial(power) for power in range(8, -1, -1)])
_HALVINGS = 10
_LONG_RUN = 16
_AHEAD = 24  # A row is asked for so many steps before it is needed.


@helper
def _damped(count: float) -> float:
    """As `term_weights` has it. A translated word counts as fractions of several terms."""
    whole = int32(count) & 255
    if float32(whole) == count:
        return _LOG_COUNTS[whole]
    return count if count < 1 else float32(1 + math.log(count))


@helper
def sum_scaled_rows(
    rows: np.ndarray, ids: np.ndarray, values: np.ndarray, begin: int, end: int, sums: np.ndarray
) -> None:
    """`sums` has room for whole lanes, and gets numbers that mean nothing beyond a row's width."""
    width, last_start = rows.shape[1], rows.size - LANES
    for column in range(0, width, LANES):
        lanes, is_cut_short = zero_lanes(), False
        for at in range(uint64(begin), uint64(end)):
            prefetch(rows, ids[min(at + uint64(_AHEAD), uint64(len(ids) - 1))] * width + column)
            start = ids[at] * width + column
            if start <= last_start:
                lanes = plus_scaled(lanes, rows, start, values[at])
            else:
                is_cut_short = True
        store_lanes(sums, column, lanes)
        if is_cut_short:  # The array's last few numbers do not fill the lanes.
            for at in range(begin, end):
                for own in range(column, width if ids[at] * width + column > last_start else 0):
                    sums[own] += values[at] * rows[ids[at], own]


@compiled(
    given(int32),
    given(int32),
    given(float32),
    given(float32),
    given(float32, 2),
    given(float64),
    given(float32, 2),
    given(boolean),
    filled(float64),
    filled(float64, 2),
    filled(boolean),
)
def sum_rows(
    offsets: np.ndarray,
    ids: np.ndarray,
    counts: np.ndarray,
    weights: np.ndarray,
    rows: np.ndarray,
    bias: np.ndarray,
    sketch: np.ndarray,
    is_evidence: np.ndarray,
    scratch: np.ndarray,
    raw: np.ndarray,
    evidence: np.ndarray,
) -> None:
    """Fill texts x classes, and whether each text holds evidence. Without it, scores are 0.

    `scratch` has room for the counts, then for a row or a sketch, and for LANES more.
    """
    values, sums = scratch, scratch[len(ids) :]
    for at in range(len(ids)):
        values[at] = _damped(counts[at]) * weights[uint32(ids[at])]
    for text in range(len(raw)):
        begin, end = int64(offsets[text]), int64(offsets[text + 1])
        squares, has_evidence = 0.0, False
        for at in range(uint64(begin), uint64(end)):
            squares += values[at] * values[at]
            has_evidence |= is_evidence[uint32(ids[at])]
        if sketch.size:
            sum_scaled_rows(sketch, ids, values, begin, end, sums)
            squares *= SPREAD_FLOOR
            for column in range(sketch.shape[1]):
                squares += sums[column] * sums[column]
        sum_scaled_rows(rows, ids, values, begin, end, sums)
        scale = 1 / math.sqrt(squares) if squares > 0 else 1.0
        evidence[text] = has_evidence
        for column in range(len(bias)):
            raw[text, column] = sums[column] * scale + bias[column] if has_evidence else 0


@helper
def _exp(power: float) -> float:
    """To twelve digits within twice SURE. Unlike `math.exp`, it compiles to vector code."""
    power = power if power > -2 * SURE else -2 * SURE
    small, result = (power if power < 2 * SURE else 2 * SURE) / 2**_HALVINGS, 0.0
    for place in range(9):
        result = result * small + _SERIES[place]
    for _ in range(_HALVINGS):
        result *= result
    return result


@helper
def _rounded(score: float) -> float:
    """To ten decimals, which keeps saved outputs short."""
    return np.rint(score * _GRID) / _GRID


@helper
def _total(values: np.ndarray, count: int) -> float:
    """A long run is added up in four sums, so that no addition waits for the last."""
    first = second = third = fourth = 0.0
    in_fours = count - count % 4 if count > _LONG_RUN else 0
    for at in range(0, in_fours, 4):
        first, second = first + values[uint64(at)], second + values[uint64(at + 1)]
        third, fourth = third + values[uint64(at + 2)], fourth + values[uint64(at + 3)]
    for at in range(in_fours, count):
        first += values[uint64(at)]
    return first + second + third + fourth


@helper
def _score_of(source: int, places: np.ndarray, scale: float) -> float:
    score = places[uint64(source if source >= 0 else ~source)] * scale
    return score if source >= 0 else 1 - score


@helper
def _keep_best(
    winner: int,
    choices: np.ndarray,
    sources: np.ndarray,
    places: np.ndarray,
    scale: float,
    kept: np.ndarray,
    scores: np.ndarray,
) -> None:
    """The winner, and then the other `choices` from the highest score down."""
    first, last, floor = int64(winner != NO_LABEL), len(kept) - 1, -1.0
    for place in range(len(kept)):
        scores[place] = floor
    if first:
        kept[0], scores[0] = winner, _score_of(sources[winner], places, scale)
    for choice in range(len(choices) if first <= last else 0):
        score = _score_of(choices[choice, 1], places, scale)
        if score > floor and choices[choice, 0] != winner:
            place = last
            while place > first and scores[place - 1] < score:
                kept[place], scores[place] = kept[place - 1], scores[place - 1]
                place -= 1
            kept[place], scores[place] = choices[choice, 0], score
            floor = scores[last]


@helper
def _sure_parent(leaf: int, nodes: np.ndarray, places: np.ndarray, scale: float) -> int:
    node = leaf
    while node < len(nodes) and places[node] * scale < SURE_SCORE:
        node = nodes[node, PARENT]
    return nodes[node, LABEL] if leaf != node < len(nodes) else NO_LABEL


@compiled(
    given(float64, 2),
    given(boolean),
    given(float64),
    given(int64, 2),
    given(int64),
    given(int64, 2),
    filled(float64, 2),
    filled(int64, 2),
    filled(float64, 2),
    filled(float64, 2),
    fastmath={"contract"},
)
def decide(
    raw: np.ndarray,
    evidence: np.ndarray,
    settings: np.ndarray,
    nodes: np.ndarray,
    sources: np.ndarray,
    choices: np.ndarray,
    scratch: np.ndarray,
    kept: np.ndarray,
    scores: np.ndarray,
    outcomes: np.ndarray,
) -> None:
    """Fill texts x labels, and each text's outcome. If `kept` has columns, only so many labels.

    Nested labels have `nodes`, parents first. `sources` gives each label's node, or else its
    class; the place after the last is the fallback's, and `~place` asks for the complement.
    `choices` has the label and the source of each class, and then of any fallback.
    """
    exclusive, cut, fallback = settings[EXCLUSIVE], settings[CUT], settings[FALLBACK]
    classes, pooled = raw.shape[1], settings[POOLED] > 0
    places = len(nodes) if len(nodes) else classes
    own = uint64(1 if len(nodes) else 0)  # The row of `scratch` with the places' scores.
    for text in range(len(raw)):
        best, top, second, lowest = 0, raw[text, 0], -math.inf, raw[text, 0]
        for column in range(1, classes):
            score = raw[text, column]
            if pooled and lowest <= score <= second:  # Among thousands, nearly all.
                continue
            beaten = top if score > top else score
            second = beaten if beaten > second else second
            lowest = score if score < lowest else lowest
            best = column if score > top else best
            top = score if score > top else top
        strength = top if evidence[text] else -SURE
        if exclusive:
            for column in range(classes):
                scratch[0, column] = _exp(raw[text, column] - top)
            total = _total(scratch[0], classes)
            first, scale = 1.0, 1 / total
            runner_up = _exp(second - top)
        else:
            steepness = 1 + settings[RIVALRY]
            for column in range(classes):
                scratch[0, column] = 1 / (
                    1 + _exp((top - raw[text, column]) * steepness - strength)
                )
            first, scale = scratch[0, best], 1.0
            runner_up = 1 / (1 + _exp((top - second) * steepness - strength))
        margin = (first - runner_up * (classes > 1)) * scale
        leader = first * scale
        if len(nodes) and exclusive and pooled:
            for node in range(places + 1):
                scratch[1, node] = 0
            for column in range(classes):
                scratch[1, uint64(choices[column, 1])] = scratch[0, column]
            for node in range(places - 1, -1, -1):
                scratch[1, uint64(nodes[node, PARENT])] += scratch[1, node]
        elif len(nodes):
            # A node competes by its best class, so that having many children is no advantage.
            for node in range(places + 1):
                scratch[2, node] = 0
            for node in range(places):
                largest = 0.0
                for column in range(nodes[node, FIRST_CLASS], nodes[node, CLASS_END]):
                    largest = scratch[0, column] if scratch[0, column] > largest else largest
                scratch[1, node] = largest
                scratch[2, nodes[node, PARENT]] += largest
            if exclusive:
                scratch[1, places], scale, leader = 1, 1.0, 0.0
                for node in range(places):
                    parent = nodes[node, PARENT]
                    scratch[1, node] *= scratch[1, parent] / scratch[2, parent]
                    leader = scratch[1, node] if scratch[1, node] > leader else leader
        if fallback != NO_LABEL:
            # The fallback passes the leader just where relevance falls below the threshold.
            odds = leader * _exp(cut - strength)
            scratch[own, places] = odds / scale if exclusive else 1 - leader
            scale /= 1 + odds if exclusive else 1
        # Where no text is rejected, only a tie of all classes gives no label.
        decided = evidence[text] and (
            top >= cut if settings[MAY_REJECT] else classes == 1 or lowest < top
        )
        winner, parent = choices[best, 0] if decided else int64(fallback), NO_LABEL
        if kept.shape[1]:
            _keep_best(winner, choices, sources, scratch[own], scale, kept[text], scores[text])
        else:
            for label in range(len(sources)):
                scores[text, label] = _score_of(sources[label], scratch[own], scale)
        for label in range(scores.shape[1]):
            scores[text, label] = _rounded(scores[text, label])
        if decided and exclusive and len(nodes):
            parent = _sure_parent(choices[best, 1], nodes, scratch[1], scale)
        outcomes[text, BEST], outcomes[text, SURE_PARENT] = winner, parent
        outcomes[text, MARGIN] = _rounded(margin) if decided else 0
        outcomes[text, RELEVANCE] = _rounded(1 / (1 + _exp(-strength)))
