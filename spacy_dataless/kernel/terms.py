"""From words to terms, and from terms to counts.

A word's code is its term's id plus one (0 for none), above two bits that say whose language the
word is common in. Only stemming is left to Python, once for each spelling that could matter.
"""

import numpy as np
from numba import boolean, float32, int32, int64, uint8, uint16, uint64

from spacy_dataless.kernel.compiling import compiled, filled, given, helper
from spacy_dataless.kernel.hashing import (
    ABSENT,
    CACHE_PROBES,
    EXACT_PROBES,
    LOWER_CASE,
    VALUE_BITS,
    put,
    value_of,
    word_key,
)
from spacy_dataless.kernel.words import (
    CODE,
    END,
    HAS_DIGIT,
    KIND,
    PART,
    PLAIN,
    START,
    TEXT_END,
    character,
)

OWN_WORD, FOREIGN_WORD, TERM_SHIFT = 1, 2, 2
ASK = OWN_WORD | FOREIGN_WORD  # In place of a code: only Python can tell.
MOST_TERMS = 2 ** (VALUE_BITS - TERM_SHIFT) - 2
LONGEST_WORD = 64
# The places in the array of rules.
CHANGED_ENDINGS, GROWS, STEM_REACH = range(3)
NO_SHORTCUT = -1
UNSURE_LETTER = 0xFFFF
_FEWEST_FOREIGN_WORDS, _WORDS_FOR_EACH_FOREIGN = 2, 12


@helper
def _may_hold_a_stem(
    text: np.ndarray, at: int, end: int, letters: np.ndarray, stems: np.ndarray, reach: int
) -> bool:
    """Whether the word's first `reach` letters hold the first few of any term."""
    recent = 0
    while at < end and reach:
        point, size = character(text, at)
        letter = letters[point] if point < len(letters) else UNSURE_LETTER
        if letter == UNSURE_LETTER:
            return True
        if letter:
            recent = recent << 16 | letter
            for mask in (0xFFFF, 0xFFFFFFFF, 0xFFFFFFFFFFFF):
                if stems[(recent & mask) % len(stems)]:
                    return True
            reach -= 1
        at += size
    return False


@compiled(
    given(uint8),
    filled(int32, 2),
    filled(uint64),
    given(uint64),
    given(int64),
    given(uint16),
    given(uint8),
)
def look_up(
    text: np.ndarray,
    words: np.ndarray,
    forms: np.ndarray,
    terms: np.ndarray,
    rules: np.ndarray,
    letters: np.ndarray,
    stems: np.ndarray,
) -> int:
    """Fill in the codes, and return how many are ABSENT.

    `forms` caches the codes of spellings, and `terms` holds those of the terms themselves.
    """
    # A loop of its own lets the processor wait for many slots at once.
    for row in range(len(words)):
        key = word_key(text, int64(words[row, START]), int64(words[row, END]), int64(0))
        words[row, CODE] = value_of(forms, key, int64(CACHE_PROBES))
    absent = 0
    for row in range(len(words)):
        code = int64(words[row, CODE])
        if code == ABSENT:
            start, end, kind = int64(words[row, START]), int64(words[row, END]), words[row, KIND]
            code = 0 if kind == TEXT_END else ASK
            endings = rules[CHANGED_ENDINGS]
            if kind & PLAIN and endings != NO_SHORTCUT and end - start <= LONGEST_WORD:
                folded = word_key(text, start, end, int64(LOWER_CASE))
                if kind & HAS_DIGIT or not endings >> (text[end - 1] & 31) & 1:
                    code = value_of(terms, folded, int64(EXACT_PROBES))
                    if code == ABSENT:
                        code = ASK if rules[GROWS] else 0
            reach = rules[STEM_REACH]
            if code == ASK and reach:
                code *= _may_hold_a_stem(text, start, end, letters, stems, reach)
            put(forms, word_key(text, start, end, int64(0)), code, int64(CACHE_PROBES))
        words[row, CODE] = ABSENT if code == ASK else code
        absent += code == ASK
    return absent


@compiled(
    given(uint8), filled(int32, 2), filled(uint64), filled(uint64), filled(int64), filled(uint8)
)
def gather_absent(
    text: np.ndarray,
    words: np.ndarray,
    seen: np.ndarray,
    keys: np.ndarray,
    are_parts: np.ndarray,
    lines: np.ndarray,
) -> tuple[int, int]:
    """Write each distinct word without a code as a line, and its code as -1 less its number.

    Return the number of lines and of their bytes.
    """
    count = size = 0
    for row in range(len(words)):
        if words[row, CODE] == ABSENT:
            start, end = int64(words[row, START]), int64(words[row, END])
            key, is_part = word_key(text, start, end, int64(0)), words[row, KIND] & PART
            own_key = ~key if is_part else key
            number = value_of(seen, own_key, int64(EXACT_PROBES))
            if number == ABSENT:
                number, count = count, count + 1
                put(seen, own_key, number, int64(EXACT_PROBES))
                keys[number], are_parts[number] = key, is_part
                for at in range(start, end):
                    lines[size + at - start] = text[at]
                size += end - start + 1
                lines[size - 1] = 10
            words[row, CODE] = -1 - number
    return count, size


@compiled(filled(int32, 2), given(int64))
def fill_absent(words: np.ndarray, codes: np.ndarray) -> None:
    for row in range(len(words)):
        if words[row, CODE] < 0:
            words[row, CODE] = codes[-1 - words[row, CODE]]


@compiled(
    filled(int32, 2),
    int64,
    int64,
    filled(int32),
    filled(int32),
    filled(int32),
    filled(float32),
    filled(boolean),
)
def count_terms(
    words: np.ndarray,
    core: int,
    foreign_kinds: int,
    slots: np.ndarray,
    offsets: np.ndarray,
    ids: np.ndarray,
    counts: np.ndarray,
    foreign: np.ndarray,
) -> int:
    """Fill a sparse matrix of texts x terms, and return its size. `slots` start at zero.

    A name's parts count if they are among the first `core` terms and the name is not; the codes
    of other parts are cleared. A text in another language gets an empty row.
    """
    size = first_row = 0
    offsets[0] = 0
    for text in range(len(foreign)):
        last_row = first_row
        own = strange = total = 0
        while words[last_row, KIND] != TEXT_END:
            code, kind = words[last_row, CODE], words[last_row, KIND]
            is_word = kind & PART == 0
            own += code & OWN_WORD & is_word
            strange += is_word & ((code & FOREIGN_WORD | kind & foreign_kinds) != 0)
            total += is_word
            last_row += 1
        foreign[text] = (
            (strange >= _FEWEST_FOREIGN_WORDS)
            & (strange > own)
            & (strange * _WORDS_FOR_EACH_FOREIGN >= total)
        )
        mask = 15
        while mask < 4 * (last_row - first_row) and 2 * mask < len(slots):
            mask = 2 * mask + 1
        begin, has_parts = size, False
        for row in range(last_row if foreign[text] else first_row, last_row):
            term = (words[uint64(row), CODE] >> TERM_SHIFT) - 1
            if not words[uint64(row), KIND] & PART:
                has_parts = (term < 0) | (term >= core)
            elif not has_parts or term >= core:
                words[row, CODE], term = 0, -1
            if term >= 0:
                # A slot holds a place in the matrix, plus one. Earlier texts' places are free.
                slot = uint64(term * 0x9E3779B1 >> 12 & mask)
                while slots[slot] > begin and ids[uint64(slots[slot] - 1)] != term:
                    slot = (slot + uint64(1)) & uint64(mask)
                if slots[slot] > begin:
                    counts[uint64(slots[slot] - 1)] += float32(1)
                else:
                    ids[uint64(size)], counts[uint64(size)] = term, 1
                    size += 1
                    slots[slot] = size
        offsets[text + 1], first_row = size, last_row + 1
    return size
