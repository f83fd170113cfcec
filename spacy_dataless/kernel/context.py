"""The second term that a word can count as: a pair, its negation, or the word that was meant."""

import numpy as np
from numba import int32, int64, uint8, uint32, uint64

from spacy_dataless.kernel.compiling import compiled, filled, given, helper
from spacy_dataless.kernel.hashing import (
    FIRST_BYTES,
    LOWER_CASE,
    TEXT_BREAK,
    pair_key,
    prefetch_slot,
    value_seldom_there,
    word_key,
)
from spacy_dataless.kernel.instructions import eight_bytes, either
from spacy_dataless.kernel.terms import TERM_SHIFT
from spacy_dataless.kernel.words import CODE, END, KIND, PART, PLAIN, SECOND, START

NEGATED_WORDS = 3
# The roles that a term can have. Each is the scope that it opens, and every word halves a scope.
NEGATES, ENDS_NEGATION = 1 << NEGATED_WORDS, 1
SHORTEST_SLIP, LONGEST_SLIP = 5, 20
# A slot of the table of slips has 16 bits of a key, above the number of the word that was meant.
SLIP_NUMBERS = 1 << 16

_NO_PAIR = np.uint64(2**64 - 1)
# By the byte after a word: all bits, or none if the clause ends there.
_GOES_ON = np.array([-(byte not in b",.;:\n" + TEXT_BREAK) for byte in range(256)], np.int8)


@helper
def _slip_number(slips: np.ndarray, key: np.uint64) -> int:
    """From two slots, without a branch. It is SLIP_NUMBERS or more if the key is in neither."""
    slot, check = key & uint64(len(slips) - 2), int64(key >> uint64(48) | uint64(1)) << 16
    return min(int64(slips[slot]) ^ check, int64(slips[slot + uint64(1)]) ^ check)


@helper
def _meant(text: np.ndarray, start: int, end: int, slips: np.ndarray, blocks: np.ndarray) -> int:
    """The commonest word that is this one, once each has lost at most a letter."""
    size, best, shorter = end - start, SLIP_NUMBERS, blocks.view(np.uint8)
    for lost in range(size + 1):
        for block in range(size // 8 + 1):
            kept = FIRST_BYTES[uint64(min(max(lost - 8 * block, 0), 8))]
            at = start + 8 * block
            blocks[block] = eight_bytes(text, at) & kept | eight_bytes(text, at + 1) & ~kept
        key = word_key(shorter, int64(0), size - (lost < size), int64(LOWER_CASE))
        best = min(best, _slip_number(slips, key))
    return best % SLIP_NUMBERS


@compiled(
    given(uint8),
    filled(int32, 2),
    int64,
    given(uint8),
    int64,
    given(uint64),
    given(uint32),
    filled(uint64),
    filled(uint64),
)
def add_second_terms(
    text: np.ndarray,
    words: np.ndarray,
    core: int,
    roles: np.ndarray,
    negated: int,
    pairs: np.ndarray,
    slips: np.ndarray,
    scratch: np.ndarray,
    keys: np.ndarray,
) -> None:
    """Fill in the words' second terms.

    A word beyond the first `core` terms gets the one that `slips` says was meant. Another gets its
    pair with the word before or, shortly after a negation, with the term `negated`. `roles` is by
    a term's id plus one.
    """
    # The words are listed first, so that many can wait for memory at once.
    unknown = slipped = uint64(0)
    for row in range(len(words) if len(slips) else 0):
        keys[unknown] = row
        unknown += uint64(uint64(int64(words[row, CODE] >> TERM_SHIFT) - 1) >= uint64(core))
    for at in range(unknown):
        keys[slipped] = listed = keys[at]
        size, following = words[listed, END] - words[listed, START], listed + uint64(1)
        is_whole = words[min(following, uint64(len(words) - 1)), KIND] & PART == 0
        fits = (size >= SHORTEST_SLIP) & (size <= LONGEST_SLIP)
        slipped += uint64((words[listed, KIND] == PLAIN) & fits & is_whole)
    for at in range(slipped):
        start, end = int64(words[keys[at], START]), int64(words[keys[at], END])
        words[keys[at], SECOND] = _meant(text, start, end, slips, scratch) - 1
    last, scope = int64(-1), int64(0)
    for row in range(len(words)):
        keys[row] = _NO_PAIR
        if words[row, KIND] & PART:
            continue
        term, end = int64(words[row, CODE] >> TERM_SHIFT) - 1, int64(words[row, END])
        is_known = uint64(term) < uint64(core)
        keys[row] = pair_key(either(scope, negated, last), either(is_known, term, -1))
        prefetch_slot(pairs, keys[row])
        term = either(is_known, term, int64(words[row, SECOND]))
        goes_on = _GOES_ON[text[uint64(end + (text[uint64(end)] == 32))]]
        role = int64(roles[uint64(term + 1)])
        scope = either(role, role, scope) >> 1 & goes_on
        last = term | ~goes_on
    for row in range(len(words)):
        words[row, SECOND] = max(int64(words[row, SECOND]), value_seldom_there(pairs, keys[row]))
