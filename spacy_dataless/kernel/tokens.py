"""Spelling out spaCy's tokens, whose hashes are all that a Doc gives quickly."""

import numpy as np
from numba import int64, uint8, uint64

from spacy_dataless.kernel.compiling import compiled, filled, given
from spacy_dataless.kernel.hashing import (
    ABSENT,
    EXACT_PROBES,
    PADDED,
    TEXT_BREAK,
    mixed,
    put,
    value_of,
)

(_BREAK,) = TEXT_BREAK


@compiled(given(uint64, 2), filled(uint64), int64, filled(int64), filled(uint64))
def number_tokens(
    tokens: np.ndarray, table: np.ndarray, known: int, numbers: np.ndarray, new: np.ndarray
) -> int:
    """Number the tokens' hashes, list those that the table lacked, and return how many."""
    count = 0
    for at in range(len(tokens)):
        key = mixed(~tokens[at, 0])  # spaCy's symbols have small numbers, and not hashes.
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
    """Write Docs of these `lengths` as texts, if there is room. Return the bytes that they need."""
    size = len(lengths) + PADDED
    for at in range(len(tokens)):
        size += starts[numbers[at] + 1] - starts[numbers[at]] + int64(tokens[at, 1])
    if size > len(text):
        return size
    first, written = 0, uint64(0)
    for length in lengths:
        for at in range(first, first + length):
            for source in range(starts[numbers[at]], starts[numbers[at] + 1]):
                text[written] = spellings[uint64(source)]
                written += uint64(1)
            text[written] = 32
            written += tokens[at, 1]
        text[written] = _BREAK
        first, written = first + length, written + uint64(1)
    for at in range(size - PADDED, size):
        text[at] = 32
    return size
