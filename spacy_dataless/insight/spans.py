"""Showing the shares of words and of the pairs that cover them, on spans that do not overlap."""

from bisect import bisect_left

Spans = dict[tuple[int, int], float]  # By start and end.

_TELLING_PAIR = 0.35  # A pair is marked as one if its share is this much of its words' own.


def without_overlaps(shares: Spans) -> Spans:
    """A pair that matters takes in its words. Any other divides its share among them."""
    words: list[tuple[int, int]] = []
    for span in sorted(shares, key=lambda span: (span[1], -span[0])):
        if not words or span[0] >= words[-1][1]:
            words.append(span)
    own, starts = [shares[word] for word in words], [start for start, _ in words]
    covered = {
        span: range(bisect_left(starts, span[0]), bisect_left(starts, span[1]))
        for span in sorted(shares.keys() - words, key=lambda span: (-abs(shares[span]), span))
    }
    shown, is_taken = list(words), [False] * len(words)
    for span, inside in covered.items():
        matters = abs(shares[span]) > _TELLING_PAIR * abs(sum(own[at] for at in inside))
        if matters and not any(is_taken[at] for at in inside):
            for at in inside:
                shown[at], is_taken[at] = span, True
    totals: Spans = dict.fromkeys(shown, 0.0)
    for span, share in zip(shown, own, strict=True):
        totals[span] += share
    for span, inside in covered.items():
        for at in inside:
            totals[shown[at]] += shares[span] / len(inside)
    return totals
