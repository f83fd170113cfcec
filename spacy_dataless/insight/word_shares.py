"""Each word's share of a lead, on spans that do not overlap."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from spacy_dataless.features.vectorizer import Mentions
from spacy_dataless.kernel.word_shares import PAIR_COLUMNS, find_cells, gather_spans, settle_pairs

_TELLING_PAIR = 0.35  # A pair is marked as one if its share is this much of its words' own.


class WordShares(NamedTuple):
    """Each has a place for each word of a batch."""

    rows: np.ndarray  # The number of its text.
    starts: np.ndarray
    ends: np.ndarray
    shares: np.ndarray


def word_shares(texts: Sequence[str], found: Mentions, shares: csr_array) -> WordShares:
    """In the order of the texts. `shares` is texts x terms, with every counted term."""
    origins = np.cumsum([0, *(len(text) + 1 for text in texts)])
    order = found.ends.argsort(kind="stable")
    stops, cells = found.ends[order].searchsorted(origins[1:]), np.empty_like(order)
    layout = (own.astype(np.int32) for own in (found.terms, shares.indptr, shares.indices))
    find_cells(order, stops, *layout, np.empty(shares.shape[1], np.int64), cells)
    parts = shares.data[cells] * found.counts / np.bincount(cells, found.counts)[cells]
    starts, ends, parts = without_overlaps(found.starts, found.ends, parts)
    rows = np.arange(len(texts)).repeat(np.diff(starts.searchsorted(origins)))
    return WordShares(rows, starts - origins[rows], ends - origins[rows], parts)


def without_overlaps(
    starts: np.ndarray, ends: np.ndarray, shares: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """A pair that matters takes in its words. Any other divides its share among them."""
    starts, ends, size = starts.astype(np.int64), ends.astype(np.int64), len(shares)
    order = ((ends << 32) - starts).argsort(kind="stable")
    words, pairs = np.empty((size, 2), np.int64), np.empty((size, len(PAIR_COLUMNS)), np.int64)
    of_words, of_pairs = np.empty((2, size))
    spans = words, of_words, pairs, of_pairs
    word_count, pair_count = gather_spans(order, starts, ends, shares, *spans)
    weightiest = np.argsort(-np.abs(of_pairs[:pair_count]), kind="stable")
    size = settle_pairs(weightiest, _TELLING_PAIR, *spans, np.empty(word_count, np.int64))
    return words[:size, 0], words[:size, 1], of_words[:size]
