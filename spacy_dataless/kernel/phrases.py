"""The loops that only training and some models need: pairs, boilerplate, copies."""

import numpy as np
from numba import int32, int64, uint8, uint32, uint64

from spacy_dataless.kernel.compiling import compiled, filled, given, helper
from spacy_dataless.kernel.hashing import (
    ABSENT,
    EXACT_PROBES,
    LOWER_CASE,
    keys_of,
    mixed,
    pair_key,
    value_of,
    word_key,
)
from spacy_dataless.kernel.terms import ASK, TERM_SHIFT
from spacy_dataless.kernel.words import CODE, END, HAS_DIGIT, KIND, PART, START, TEXT_END

SHINGLE_WORDS, HASHES = 4, 64
LONGEST_SEGMENT = 8  # With its numbers, as in a date. Without them, it is shorter than a shingle.
_SALTS = (
    (keys_of([str(n) for n in range(2 * HASHES)]) | np.uint64(1)).astype(np.uint32).reshape(2, -1)
)
_PARTS_SEGMENTS = np.array([byte in b'\n\r\t:|"[]{}<>' for byte in range(256)])
_PRIME = np.uint64(0x9E3779B97F4A7C15)


@compiled(filled(int32, 2), given(uint64))
def join_pairs(words: np.ndarray, pairs: np.ndarray) -> None:
    """Give one word of each known pair the pair's term in place of its own.

    A pair's value is twice its term's id, plus one if that word is the second.
    """
    last_row, last = 0, -1
    for row in range(len(words)):
        if not words[row, KIND] & PART:
            term = (words[row, CODE] >> TERM_SHIFT) - 1
            if term >= 0 and last >= 0:
                value = value_of(pairs, pair_key(last, term), int64(EXACT_PROBES))
                if value != ABSENT:
                    chosen = row if value & 1 else last_row
                    words[chosen, CODE] = words[chosen, CODE] & ASK | (value >> 1) + 1 << TERM_SHIFT
                    term = -1 if value & 1 else term
            last_row, last = row, term


@helper
def _shingle_word(text: np.ndarray, words: np.ndarray, row: int) -> np.uint64:
    """All numbers are alike, since a template changes them. A text's end is a word too."""
    start, end = int64(words[row, START]), int64(words[row, END])
    if words[row, KIND] & HAS_DIGIT:
        digits = 0
        for at in range(start, end):
            digits += text[at] <= 57
        if digits >= 4 or text[start] <= 57:  # Not a name such as mp3.
            return _PRIME
    return word_key(text, start, end, int64(LOWER_CASE))


@compiled(given(uint8), given(int32, 2), filled(uint64))
def word_keys(text: np.ndarray, words: np.ndarray, keys: np.ndarray) -> None:
    for row in range(len(words)):
        keys[row] = _shingle_word(text, words, row)


@helper
def _shingle(first: np.uint64, second: np.uint64, third: np.uint64, last: np.uint64) -> np.uint64:
    return mixed(((first * _PRIME + second) * _PRIME + third) * _PRIME + last)


@compiled(given(uint64), filled(uint64))
def shingle_keys(keys: np.ndarray, shingles: np.ndarray) -> None:
    """The key of each run of four words, from the words' keys."""
    for at in range(len(shingles)):
        shingles[at] = _shingle(keys[at], keys[at + 1], keys[at + 2], keys[at + 3])


@compiled(given(uint8), given(int32, 2), filled(uint64, 2))
def segment_keys(text: np.ndarray, words: np.ndarray, keys: np.ndarray) -> None:
    """For each row in a short segment, two keys; for any other, zeros.

    A segment is a line, or a field's name or value, but never a whole text. One key stands for its
    words, and the other for anything that follows the short segment before, as a name does "From".
    """
    row, before, opens_text = 0, uint64(0), True
    while row < len(words):
        first, size, spelled, end, key = row, 0, 0, 0, uint64(0)
        goes_on = words[row, KIND] != TEXT_END
        while goes_on:
            if not words[row, KIND] & PART:
                size, end = size + 1, int64(words[row, END])
                if spelled < SHINGLE_WORDS:
                    word = _shingle_word(text, words, row)
                    key, spelled = mixed(key * _PRIME + word), spelled + (word != _PRIME)
            row += 1
            goes_on = words[row, KIND] != TEXT_END
            for at in range(end, words[row, START]):
                goes_on &= not _PARTS_SEGMENTS[text[uint64(at)]]
        is_whole = opens_text and words[row, KIND] == TEXT_END
        is_short = spelled < SHINGLE_WORDS and size <= LONGEST_SEGMENT
        key = key if is_short and not is_whole else uint64(0)
        opens_text, row = not size, max(row, first + 1)
        for at in range(first, row):
            keys[at, 0], keys[at, 1] = key, ~before if key and before else uint64(0)
        before = key


@compiled(given(uint8), filled(int32, 2), given(uint64, 2), given(uint64))
def drop_boilerplate(
    text: np.ndarray, words: np.ndarray, segments: np.ndarray, shingles: np.ndarray
) -> int:
    """Take out the words that a known shingle or segment covers, and return the rows left.

    The end of the text before is a text's first word, so that a short greeting makes a shingle.
    """
    first = second = third = word_key(text, int64(0), int64(0), int64(LOWER_CASE))
    kept, run = 0, 1
    # Where the last three words were written, or would have been.
    first_row = second_row = third_row = 0
    is_covered = False
    for row in range(len(words)):
        kind = words[row, KIND]
        if not kind & PART:
            last, run = _shingle_word(text, words, row), run + 1
            key = _shingle(first, second, third, last)
            is_covered = run >= SHINGLE_WORDS and value_of(shingles, key, int64(EXACT_PROBES)) >= 0
            if is_covered:
                kept = second_row = third_row = first_row
            first, second, third = second, third, last
            first_row, second_row, third_row = second_row, third_row, kept
            if kind == TEXT_END:
                run, is_covered, third_row = 1, False, kept + 1
        is_kept = not is_covered
        for column in range(2 if segments[row, 0] else 0):
            key = segments[row, column]
            is_kept &= not key or value_of(shingles, key, int64(EXACT_PROBES)) < 0
        if is_kept:
            for column in range(words.shape[1] if kept < row else 0):
                words[uint64(kept), column] = words[uint64(row), column]
            kept += 1
    return kept


@compiled(given(uint8), given(int32, 2), filled(uint32, 2))
def min_hash(text: np.ndarray, words: np.ndarray, least: np.ndarray) -> None:
    """Fill texts x HASHES with the least value that each hash function gives any word."""
    row = 0
    for number in range(len(least)):
        for column in range(HASHES):
            least[number, column] = 0xFFFFFFFF
        while words[row, KIND] != TEXT_END:
            key = uint32(_shingle_word(text, words, row))
            for column in range(0 if words[row, KIND] & PART else HASHES):
                value = uint32(uint32(key ^ _SALTS[0, column]) * _SALTS[1, column])
                least[number, column] = min(least[number, column], value)
            row += 1
        row += 1
