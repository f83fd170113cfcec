"""Finding near-copies by MinHash (Broder 1997) on the sets of their words."""

from dataclasses import dataclass

import numpy as np

from spacy_dataless.features.words import Words
from spacy_dataless.kernel.phrases import HASHES, min_hash


@dataclass(frozen=True)
class CopyRule:
    """Two texts are near-copies from a Jaccard similarity of `long` + `allowance` / words.

    Unrelated long texts never share half their words. Short ones differ by a word, and mean it.
    """

    long: float = 0.5
    allowance: float = 2.5


RULE = CopyRule()
_ROWS_AT_ONCE = 100_000


def signatures(words: Words, text_count: int) -> np.ndarray:
    """Texts x hashes, with all numbers alike. A text's signature is the least of its fields'."""
    found = np.empty((text_count, HASHES), np.uint32)
    min_hash(*words, found)
    return found


def shortened(signatures: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The low bits, which are enough to compare, and how many of them a copy must share."""
    words = 2.0**32 / signatures.mean(axis=1) - 1  # The more words, the smaller their least hash.
    needed = HASHES * (RULE.long + RULE.allowance / words.clip(min=1)).clip(max=1)
    return signatures.astype(np.uint16), np.ceil(needed).astype(np.uint8)


def are_copies(short: np.ndarray, needed: np.ndarray) -> np.ndarray:
    """For each text, whether it is a near-copy of an earlier one."""
    copies = np.zeros(len(short), bool)
    for band in short.view(np.uint64).T:
        # Asked for the first places too, `unique` would sort stably, and far more slowly.
        buckets, firsts = np.unique(band, return_inverse=True)[1], np.full(len(band), len(band))
        np.minimum.at(firsts, buckets, np.arange(len(band)))
        earlier = firsts[buckets]
        candidates = np.flatnonzero((earlier < np.arange(len(short))) & ~copies)
        for rows in np.array_split(candidates, 1 + len(candidates) // _ROWS_AT_ONCE):
            copies[rows] = (short[rows] == short[earlier[rows]]).sum(axis=1) >= needed[rows]
    return copies
