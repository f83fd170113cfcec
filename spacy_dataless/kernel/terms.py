"""From words to terms.

A word's code is its term's id plus one (0 for none), above two bits that say whose language the
word is common in. Other stemmers than the English one, and folding beyond ASCII, are left to
Python, once for each spelling that could matter.
"""

import numpy as np
from numba import int32, int64, uint8, uint16, uint64

from spacy_dataless.kernel.compiling import compiled, filled, given, helper
from spacy_dataless.kernel.hashing import (
    ABSENT,
    CACHE_PROBES,
    EXACT_PROBES,
    LOWER_CASE,
    VALUE_BITS,
    prefetch_slot,
    put,
    value_at_once,
    value_of,
    value_seldom_there,
    word_key,
)
from spacy_dataless.kernel.inflections import stem_in_place
from spacy_dataless.kernel.words import (
    CODE,
    END,
    HAS_DIGIT,
    KIND,
    PART,
    PLAIN,
    SECOND,
    START,
    TEXT_END,
    character,
)

OWN_WORD, FOREIGN_WORD, TERM_SHIFT = 1, 2, 2
ASK = OWN_WORD | FOREIGN_WORD  # In place of a code: only Python can tell.
MOST_TERMS = 2 ** (VALUE_BITS - TERM_SHIFT) - 2
LONGEST_WORD = 64
# The places in the array of rules.
CHANGED_ENDINGS, GROWS, STEM_REACH, STEMS_ITSELF = range(4)
NO_SHORTCUT = -1
UNSURE_LETTER, WORD_END = 0xFFFF, 1
STEM_LETTERS, STEM_SLOTS = 3, 65521


@helper
def _may_hold_a_stem(
    text: np.ndarray, at: int, end: int, letters: np.ndarray, stems: np.ndarray, reach: int
) -> bool:
    """Whether the first few letters of any term are the word's, or lie within `reach` in it."""
    recent, shortest = 0, 16 if reach > STEM_LETTERS else 16 * STEM_LETTERS
    while at <= end and reach:
        point, size = character(text, at)
        letter = int64(letters[point]) if point < len(letters) else UNSURE_LETTER
        letter = letter if at < end else WORD_END
        if letter == UNSURE_LETTER:
            return True
        if letter:
            recent = recent << 16 | letter
            for bits in range(shortest, 16 * STEM_LETTERS + 1, 16):
                if stems[(recent & (1 << bits) - 1) % STEM_SLOTS]:
                    return True
            reach -= 1
        at += size
    return False


@compiled(
    given(uint8),
    filled(int32, 2),
    filled(uint64),
    filled(uint64),
    given(uint64),
    given(uint64),
    given(int64),
    given(uint16),
    given(uint8),
    filled(uint8),
)
def look_up(
    text: np.ndarray,
    words: np.ndarray,
    keys: np.ndarray,
    forms: np.ndarray,
    terms: np.ndarray,
    irregular: np.ndarray,
    rules: np.ndarray,
    letters: np.ndarray,
    stems: np.ndarray,
    scratch: np.ndarray,
) -> int:
    """Fill in the words' keys and codes, and return how many codes are ABSENT.

    `forms` caches the codes of spellings, `terms` holds the terms' ids, and `irregular` the words
    in lower case that only Python can read.
    """
    for row in range(len(words)):
        keys[row] = word_key(text, int64(words[row, START]), int64(words[row, END]), int64(0))
        prefetch_slot(forms, keys[row])
    absent = 0
    for row in range(len(words)):
        code = value_at_once(forms, keys[row])
        words[row, CODE], words[row, SECOND] = code, ABSENT
        if (code != ABSENT) & (code != ASK):
            continue
        code = value_of(forms, keys[row], int64(CACHE_PROBES))
        if code == ABSENT:
            start, end, kind = int64(words[row, START]), int64(words[row, END]), words[row, KIND]
            code = 0 if kind == TEXT_END else ASK
            endings = rules[CHANGED_ENDINGS]
            if kind & PLAIN and endings != NO_SHORTCUT and end - start <= LONGEST_WORD:
                folded = word_key(text, start, end, int64(LOWER_CASE))
                may_change = not kind & HAS_DIGIT and endings >> (text[end - 1] & 31) & 1
                if value_of(irregular, folded, int64(EXACT_PROBES)) != ABSENT:
                    code = ASK
                elif may_change and not rules[STEMS_ITSELF]:
                    # It needs the stemmer, unless that has seen it in lower case.
                    code = value_of(forms, folded, int64(CACHE_PROBES))
                    code = ASK if code == ABSENT else code
                else:
                    if may_change:
                        for at in range(end - start):
                            scratch[at] = text[start + at] | 32
                        size = stem_in_place(scratch, end - start)
                        folded = word_key(scratch, int64(0), size, int64(0))
                    code = value_seldom_there(terms, folded) + 1 << TERM_SHIFT
                    code = ASK if rules[GROWS] and not code else code
            reach = rules[STEM_REACH]
            if code == ASK and reach:
                code *= _may_hold_a_stem(text, start, end, letters, stems, reach)
            put(forms, keys[row], code, int64(CACHE_PROBES))
        words[row, CODE] = ABSENT if code == ASK else code
        absent += code == ASK
    return absent


@compiled(
    given(uint8), filled(int32, 2), filled(uint64), filled(uint64), filled(int64), filled(uint8)
)
def gather_absent(
    text: np.ndarray,
    words: np.ndarray,
    keys: np.ndarray,
    seen: np.ndarray,
    are_parts: np.ndarray,
    lines: np.ndarray,
) -> tuple[int, int]:
    """Write each distinct word without a code as a line, and its code as -1 less its number.

    Their keys move to the front of `keys`. Return the number of lines and of their bytes.
    """
    count = size = 0
    for row in range(len(words)):
        if words[row, CODE] == ABSENT:
            start, end = int64(words[row, START]), int64(words[row, END])
            key, is_part = keys[row], words[row, KIND] & PART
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
