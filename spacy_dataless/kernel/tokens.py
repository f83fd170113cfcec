"""Spelling out spaCy's tokens, whose hashes are all that a Doc gives quickly."""

import numpy as np
from numba import int64, uint8, uint64

from spacy_dataless.kernel.compiling import compiled, filled, given, helper
from spacy_dataless.kernel.hashing import (
    ABSENT,
    EXACT_PROBES,
    PADDED,
    TEXT_BREAK,
    mixed,
    prefetch_slot,
    put,
    value_of,
)
from spacy_dataless.kernel.instructions import BLOCK, copy_block

(_BREAK,) = TEXT_BREAK
_AHEAD = 16  # A token's slot is asked for so many steps before it is needed.


@helper
def _key(tokens: np.ndarray, at: int) -> np.uint64:
    return mixed(~tokens[uint64(at), 0])  # spaCy's symbols have small numbers, and not hashes.


@compiled(given(uint64, 2), filled(uint64), int64, filled(int64), filled(uint64))
def number_tokens(
    tokens: np.ndarray, table: np.ndarray, known: int, numbers: np.ndarray, new: np.ndarray
) -> int:
    """Number the tokens' hashes, list those that the table lacked, and return how many."""
    count = 0
    for at in range(len(tokens)):
        prefetch_slot(table, _key(tokens, min(at + _AHEAD, len(tokens) - 1)))
        key = _key(tokens, at)
        numbers[at] = value_of(table, key, int64(EXACT_PROBES))
        if numbers[at] == ABSENT:
            put(table, key, known + count, int64(EXACT_PROBES))
            numbers[at], new[count] = known + count, tokens[at, 0]
            count += 1
    return count


@compiled(given(uint64, 2), given(int64), given(int64), given(int64), given(uint8), filled(uint8))
def spell_tokens(
    tokens: np.ndarray,
    numbers: np.ndarray,
    lengths: np.ndarray,
    starts: np.ndarray,
    spellings: np.ndarray,
    text: np.ndarray,
) -> int:
    """Write Docs of these `lengths` as texts, if there is room. Return the bytes that they need.

    `spellings` has room for a BLOCK after the last.
    """
    size = len(lengths) + PADDED
    for at in range(len(tokens)):
        size += starts[numbers[at] + 1] - starts[numbers[at]] + int64(tokens[at, 1])
    if size > len(text):
        return size
    first = written = int64(0)
    for length in lengths:
        for at in range(first, first + length):
            number = uint64(numbers[uint64(at)])
            start, end = starts[number], starts[number + uint64(1)]
            while start + BLOCK < end:
                copy_block(text, written, spellings, start)
                start, written = start + BLOCK, written + BLOCK
            copy_block(text, written, spellings, start)  # What is too much is overwritten.
            written += end - start
            text[uint64(written)] = 32
            written += int64(tokens[uint64(at), 1])
        text[written] = _BREAK
        first, written = first + length, written + 1
    for at in range(size - PADDED, size):
        text[at] = 32
    return size
