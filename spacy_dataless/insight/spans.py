"""Showing the shares of words and of the pairs that cover them, on spans that do not overlap."""

import numpy as np

_TELLING_PAIR = 0.35  # A pair is marked as one if its share is this much of its words' own.


def without_overlaps(
    starts: np.ndarray, ends: np.ndarray, shares: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """A pair that matters takes in its words. Any other divides its share among them.

    The shares of equal spans add up. Of those with one end, the shortest is the word.
    """
    keys, places = np.unique((ends.astype(np.int64) << 32) + ends - starts, return_inverse=True)
    shares, (ends, lengths) = np.bincount(places, shares, len(keys)), np.divmod(keys, 1 << 32)
    starts, is_word = ends - lengths, np.diff(ends, prepend=-1) > 0
    words, pairs = np.flatnonzero(is_word), np.flatnonzero(~is_word)
    pairs = pairs[np.argsort(-np.abs(shares[pairs]), kind="stable")]
    # Each pair covers the words from its first up to its stop.
    firsts, stops = starts[words].searchsorted(starts[pairs]), is_word.cumsum()[pairs]
    before = np.concatenate([[0], shares[words].cumsum()])
    matters = np.abs(shares[pairs]) > _TELLING_PAIR * np.abs(before[stops] - before[firsts])
    shown, is_taken = words.tolist(), [False] * len(words)
    telling = (each[matters].tolist() for each in (pairs, firsts, stops))
    for pair, first, stop in zip(*telling, strict=True):
        if not any(is_taken[first:stop]):
            shown[first:stop] = [pair] * (stop - first)
            is_taken[first:stop] = [True] * (stop - first)
    parts, size = shares[pairs] / (stops - firsts), len(words) + 1
    lent = (np.bincount(firsts, parts, size) - np.bincount(stops, parts, size)).cumsum()
    spans, places = np.unique(np.array(shown, np.intp), return_inverse=True)
    return starts[spans], ends[spans], np.bincount(places, shares[words] + lent[:-1], len(spans))
