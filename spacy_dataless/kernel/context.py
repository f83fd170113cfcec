"""The second term that a word can count as: a pair, its negation, or the word that was meant."""

import numpy as np
from numba import int32, int64, uint8, uint32, uint64

from spacy_dataless.kernel.compiling import AHEAD, compiled, filled, given, helper, prefetch
from spacy_dataless.kernel.hashing import (
    ABSENT,
    CACHE_PROBES,
    pair_key,
    put,
    value_of,
    value_seldom_there,
    word_key,
)
from spacy_dataless.kernel.terms import TERM_SHIFT
from spacy_dataless.kernel.words import CODE, END, KIND, PART, PLAIN, SECOND, START, TEXT_END

NEGATES, ENDS_NEGATION = 1, 2  # The roles that a term can have.
NEGATED_WORDS = 3
SHORTEST_SLIP, LONGEST_SLIP = 5, 20
# A slot of the table of slips has 16 bits of a key, above the number of the word that was meant.
SLIP_NUMBERS = 1 << 16

_NO_PAIR = np.uint64(2**64 - 1)
_ENDS_CLAUSE = np.array([chr(byte) in ",.;:\n" for byte in range(256)])


@helper
def _slip_number(slips: np.ndarray, key: np.uint64) -> int:
    """From two slots, without a branch. It is SLIP_NUMBERS or more if the key is in neither."""
    slot, check = key & uint64(len(slips) - 2), int64(key >> uint64(48) | uint64(1)) << 16
    return min(int64(slips[slot]) ^ check, int64(slips[slot + uint64(1)]) ^ check)


@helper
def _meant(text: np.ndarray, start: int, end: int, slips: np.ndarray, scratch: np.ndarray) -> int:
    """The commonest word that is this one, once each has lost at most a letter."""
    size = end - start
    for at in range(size):
        scratch[at] = text[start + at] | 32
    best = SLIP_NUMBERS
    for lost in range(size, -1, -1):
        key = word_key(scratch, int64(0), size - (lost < size), int64(0))
        best = min(best, _slip_number(slips, key))
        if 0 < lost < size:
            scratch[lost - 1] = text[start + lost] | 32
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
    filled(uint8),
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
    cache: np.ndarray,
    scratch: np.ndarray,
    keys: np.ndarray,
) -> None:
    """Fill in the words' second terms.

    A word beyond the first `core` terms gets the one that `slips` says was meant. Another gets its
    pair with the word before or, shortly after a negation, with the term `negated`. `roles` is by
    a term's id plus one.
    """
    # In separate loops, those that wait for memory have no branch to guess wrong.
    unknown = uint64(0)
    for row in range(len(words)):
        size, kind = words[row, END] - words[row, START], words[row, KIND]
        is_known = uint64(int64(words[row, CODE] >> TERM_SHIFT) - 1) < uint64(core)
        has_parts = words[min(row + 1, len(words) - 1), KIND] & PART != 0
        keys[unknown] = row
        fits = (size >= SHORTEST_SLIP) & (size <= LONGEST_SLIP) & (len(slips) > 0)
        unknown += uint64((kind == PLAIN) & fits & (not is_known) & (not has_parts))
    for at in range(unknown):
        start, end = int64(words[keys[at], START]), int64(words[keys[at], END])
        key = word_key(text, start, end, int64(0))
        number = value_of(cache, key, int64(CACHE_PROBES))
        if number == ABSENT:
            number = _meant(text, start, end, slips, scratch)
            put(cache, key, number, int64(CACHE_PROBES))
        words[keys[at], SECOND] = number - 1
    last, scope = -1, 0
    for row in range(len(words)):
        kind, keys[row] = words[row, KIND], _NO_PAIR
        if kind & PART:
            continue
        term, end = int64(words[row, CODE] >> TERM_SHIFT) - 1, int64(words[row, END])
        is_known = uint64(term) < uint64(core)
        keys[row] = pair_key(negated if scope else last, term if is_known else -1)
        term = term if is_known else int64(words[row, SECOND])
        role = roles[uint64(term + 1)]
        after = text[uint64(end + (text[uint64(end)] == 32))]
        ends_clause = _ENDS_CLAUSE[after] | (kind == TEXT_END)
        scope = NEGATED_WORDS if role == NEGATES else scope - (scope > 0)
        scope = 0 if ends_clause | (role == ENDS_NEGATION) else scope
        last = -1 if ends_clause else term
    for row in range(len(words)):
        prefetch(pairs, int64(keys[min(row + AHEAD, len(words) - 1)] & uint64(len(pairs) - 1)))
        words[row, SECOND] = max(int64(words[row, SECOND]), value_seldom_there(pairs, keys[row]))
