"""The loops that read other languages: telling which, finding its words, counting their terms.

A table of letters folds case and Unicode form. By code point, an entry has up to seven bytes of
UTF-8 below a byte with their number and the flags.
"""

import math

import numpy as np
from numba import boolean, float32, int32, int64, uint8, uint32, uint64

from spacy_dataless.kernel.compiling import compiled, filled, given, helper
from spacy_dataless.kernel.counts import add_count, take_counts
from spacy_dataless.kernel.hashing import ABSENT, PADDED, value_seldom_there, word_key
from spacy_dataless.kernel.terms import TERM_SHIFT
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

# Two more columns of an array of words: its entry in its language's bridge, and that language.
ENTRY, LANGUAGE, COLUMN_COUNT = 5, 6, 7
LETTER_BYTES, UNSPACED, ACCENT = 7, 8, 16
GRAM_BYTES = 4  # Four Latin letters, two Cyrillic ones, or one Chinese character.
# What the key of a spelling stands for, from the surest down. Its value is 4 x its entry + this.
FORM, UNACCENTED, STEM, BEGINNING = range(4)
KEYS_A_FORM = 8
# A link has the number of an English term above its weight, which is out of FULL_WEIGHT.
LINK_SHIFT, LINK_WEIGHT, FULL_WEIGHT = 8, 255, 15
# The places in the array of costs.
PIECE, RARITY, CUT_ENDING, LATER_PIECE, UNSPACED_LETTER = range(5)

_NO_LOAN = 255
_MOST_FEATURES = 150  # Of a text, to tell its language by.
_SHORTEST_STEM, _LONGEST_PIECE, _BEGINNING_LETTERS = 4, 24, 4
_LONGEST_SPACED = 48  # A longer word is not cut.
_OFFSET, _ORIGIN, _FLAGS, _BACK, _FOUND = range(5)
LETTER_COLUMNS = 5


@helper
def _fold(
    text: np.ndarray, at: int, end: int, table: np.ndarray, folded: np.ndarray, letters: np.ndarray
) -> int:
    """Write a word's folded bytes, and where each letter lies in both. Return the letters' number.

    An accent, and a character that folds to nothing, go with the letter before.
    """
    count, size = int64(0), int64(0)
    while at < end:
        point, width = character(text, at)
        entry = int64(table[uint64(min(point, len(table) - 1))])
        length, flags = entry >> 56 & LETTER_BYTES, entry >> 56 & ~LETTER_BYTES
        if (length and not flags & ACCENT) or not count:
            letters[count, _OFFSET], letters[count, _ORIGIN] = size, at
            letters[count, _FLAGS] = flags
            count += 1
        for place in range(length):
            folded[size + place] = entry >> 8 * place & 255
        size, at = size + length, at + width
    letters[count, _OFFSET], letters[count, _ORIGIN] = size, end
    return count


@helper
def _value(
    folded: np.ndarray, letters: np.ndarray, first: int, last: int, table: np.ndarray
) -> int:
    start, end = int64(letters[first, _OFFSET]), int64(letters[last, _OFFSET])
    return value_seldom_there(table, word_key(folded, start, end, int64(0)))


@helper
def _add_gains(gains: np.ndarray, feature: int, loan: int, scores: np.ndarray, text: int) -> None:
    """Any language may borrow a word from the first, at the cost of `loan`."""
    borrowed = int32(gains[uint64(feature), 0]) - int32(loan)
    for language in range(gains.shape[1]):
        scores[text, language] += max(int32(gains[uint64(feature), language]), borrowed)


@compiled(
    given(uint8),
    given(int32, 2),
    given(uint64),
    given(uint64),
    given(uint8, 2),
    int64,
    filled(uint8),
    filled(int32, 2),
    filled(int32, 2),
)
def score_languages(
    text: np.ndarray,
    words: np.ndarray,
    table: np.ndarray,
    features: np.ndarray,
    gains: np.ndarray,
    loan: int,
    folded: np.ndarray,
    letters: np.ndarray,
    scores: np.ndarray,
) -> None:
    """Add up texts x languages, by naive Bayes on common words and on the n-grams of the others.

    `features` has a word under its key, and an n-gram under the complement of its key.
    """
    number, seen = int64(0), 0
    for row in range(len(words)):
        kind = words[row, KIND]
        if kind == TEXT_END:
            number, seen = number + 1, 0
        if kind & (TEXT_END | PART | HAS_DIGIT) or seen >= _MOST_FEATURES:
            continue
        count = _fold(
            text, int64(words[row, START]), int64(words[row, END]), table, folded, letters
        )
        feature, size = _value(folded, letters, int64(0), count, features), letters[count, _OFFSET]
        seen += 1
        if feature != ABSENT:
            _add_gains(gains, feature, loan, scores, number)
            continue
        for letter in range(min(count, _MOST_FEATURES - seen)):
            start = int64(letters[letter, _OFFSET])
            end = int64(min(start + GRAM_BYTES, size))
            while end < size and folded[end] & 0xC0 == 0x80:
                end -= 1
            feature = value_seldom_there(features, ~word_key(folded, start, end, int64(0)))
            if feature != ABSENT:
                _add_gains(gains, feature, int64(_NO_LOAN), scores, number)
            seen += letters[letter, _FLAGS] & UNSPACED != 0


@compiled(
    given(uint8), given(uint64), filled(uint8), filled(int32, 2), filled(uint64), filled(int64)
)
def spelling_keys(
    forms: np.ndarray,
    table: np.ndarray,
    folded: np.ndarray,
    letters: np.ndarray,
    keys: np.ndarray,
    values: np.ndarray,
) -> int:
    """Fill in the keys and values of the forms, and return their number.

    `forms` has a line for each entry, on which a space follows each form.
    """
    count, start, entry = 0, int64(0), 0
    for end in range(len(forms) - PADDED):
        if forms[end] > 32:
            continue
        size = _fold(forms, start, end, table, folded, letters)
        is_spaced = not letters[0, _FLAGS] & UNSPACED
        for length in range(1, size + 1):
            is_stem = is_spaced and length >= max(size - 2, _SHORTEST_STEM)
            if length == size or is_stem or length <= _BEGINNING_LETTERS:
                keys[count] = word_key(folded, int64(0), int64(letters[length, _OFFSET]), int64(0))
                values[count] = 4 * entry + (FORM if length == size else BEGINNING - is_stem)
                count += 1
        kept = at = int64(0)
        while at < letters[size, _OFFSET]:
            point, width = character(folded, at)
            if not table[uint64(min(point, len(table) - 1))] >> uint64(56) & uint64(ACCENT):
                for place in range(width):
                    folded[kept + place] = folded[at + place]
                kept += width
            at += width
        if kept < at:
            keys[count] = word_key(folded, int64(0), kept, int64(0))
            values[count], count = 4 * entry + UNACCENTED, count + 1
        start, entry = end + 1, entry + (forms[end] == 10)
    return count


@helper
def _cut(
    folded: np.ndarray,
    letters: np.ndarray,
    first: int,
    last: int,
    spellings: np.ndarray,
    costs: np.ndarray,
    totals: np.ndarray,
) -> None:
    """The cheapest way to cut a run of letters into known pieces and letters that are passed over.

    It is Viterbi's search, from the end, so `_BACK` leads from each piece's start to its end.
    """
    is_spaced = not letters[first, _FLAGS] & UNSPACED
    totals[last] = 0
    for start in range(last - 1, first - 1, -1):
        best = totals[start + 1] + (1.0 if is_spaced else costs[UNSPACED_LETTER])
        letters[start, _BACK], letters[start, _FOUND] = start + 1, ABSENT
        base = costs[PIECE] + costs[LATER_PIECE] * (is_spaced and start > first)
        for end in range(start + 1 + 2 * is_spaced, min(last, start + _LONGEST_PIECE) + 1):
            value = _value(folded, letters, start, end, spellings)
            if value == ABSENT:
                if end - start <= _BEGINNING_LETTERS or (not is_spaced and end - start > 8):
                    break
            elif value & 3 != BEGINNING:
                cost = base + costs[RARITY] * math.log(value // 4 + 10) + totals[end]
                cost += costs[CUT_ENDING] * (value & 3 != FORM)
                if cost < best:
                    best, letters[start, _BACK], letters[start, _FOUND] = cost, end, value // 4
        totals[start] = best


@helper
def _add(
    out: np.ndarray, count: int, start: int, end: int, kind: int, entry: int, lang: int
) -> int:
    row = uint64(count)
    out[row, START], out[row, END], out[row, KIND] = start, end, kind
    out[row, ENTRY], out[row, LANGUAGE] = entry, lang
    return count + 1


@helper
def _kind_of(text: np.ndarray, start: int, end: int) -> int:
    kind = int64(PLAIN)
    for at in range(start, end):
        if 48 <= text[at] <= 57:
            kind |= HAS_DIGIT
        elif not 97 <= text[at] | 32 <= 122:
            return int64(0)
    return kind


@compiled(
    given(uint8),
    given(int32, 2),
    int64,
    given(uint64),
    given(uint64),
    given(float32),
    filled(uint8),
    filled(int32, 2),
    filled(float32),
    filled(int32, 2),
)
def find_entries(
    text: np.ndarray,
    words: np.ndarray,
    language: int,
    table: np.ndarray,
    spellings: np.ndarray,
    costs: np.ndarray,
    folded: np.ndarray,
    letters: np.ndarray,
    totals: np.ndarray,
    out: np.ndarray,
) -> int:
    """Copy the words to `out`, those of the language with their entries. Return the rows' number.

    A word that has none is cut into pieces that have. If it is plain it may be an English name,
    so it stays, with the pieces as its parts.
    """
    count, keeps_parts = int64(0), True
    for row in range(len(words)):
        start, end, kind = int64(words[row, START]), int64(words[row, END]), int64(words[row, KIND])
        own, entry = int64(words[row, LANGUAGE]), int64(words[row, ENTRY])
        if own != language or kind & (TEXT_END | HAS_DIGIT):
            count, keeps_parts = _add(out, count, start, end, kind, entry, own), True
            continue
        size = _fold(text, start, end, table, folded, letters)
        if kind & PART:
            value = _value(folded, letters, int64(0), size, spellings)
            entry = value // 4 if value & 3 == FORM else ABSENT
            count = _add(out, count, start, end, kind, entry, own) if keeps_parts else count
            continue
        last, has_parts = int64(0), words[row + 1, KIND] & PART
        while last < size:  # By runs of one kind of script, of which most words have one.
            first, unspaced = last, letters[last, _FLAGS] & UNSPACED
            while last < size and letters[last, _FLAGS] & UNSPACED == unspaced:
                last += 1
            start, end = int64(letters[first, _ORIGIN]), int64(letters[last, _ORIGIN])
            if last - first < size:
                kind = _kind_of(text, start, end)
            value = _value(folded, letters, first, last, spellings)
            keeps_parts = value & 3 > UNACCENTED  # So is that of ABSENT.
            if not keeps_parts:
                count = _add(out, count, start, end, kind, value // 4, own)
                continue
            whole, count = count, _add(out, count, start, end, kind, int64(ABSENT), own)
            if has_parts or (not unspaced and last - first > _LONGEST_SPACED):
                continue
            _cut(folded, letters, first, last, spellings, costs, totals)
            is_name = kind & PLAIN and not unspaced
            while first < last:
                following, entry = int64(letters[first, _BACK]), int64(letters[first, _FOUND])
                if entry != ABSENT or unspaced:
                    if not is_name and whole >= 0:
                        count, whole = whole, int64(-1)
                    if unspaced:
                        start = int64(letters[first, _ORIGIN])
                        end = int64(letters[following, _ORIGIN])
                    count = _add(out, count, start, end, int64(PART * is_name), entry, own)
                first = following
    return count


@compiled(
    given(int32, 2),
    given(uint32, 2),
    given(int32, 2),
    given(boolean),
    filled(float32),
    filled(int32),
    filled(int32),
    filled(float32),
)
def count_links(
    words: np.ndarray,
    links: np.ndarray,
    targets: np.ndarray,
    foreign: np.ndarray,
    tally: np.ndarray,
    offsets: np.ndarray,
    ids: np.ndarray,
    counts: np.ndarray,
) -> int:
    """As `count_terms`, and after it, but a word counts as all its links.

    `links` is by row, and `targets` has the ids of each link's term and of its negation. A word
    whose term is not its first link's has become part of a pair, and counts as that. A negated word
    has all its links negated. Another second term counts as much as its word's links together.
    """
    size = row = int64(0)
    offsets[0] = 0
    for text in range(len(foreign)):
        begin = size
        while words[row, KIND] != TEXT_END:
            own, second = int64(words[row, CODE] >> TERM_SHIFT) - 1, int64(words[row, SECOND])
            first, total = links[row, 0] >> LINK_SHIFT, 0.0
            is_linked = links[row, 0] != 0 and own == targets[first, 0]
            is_negated = is_linked and second >= 0 and second == targets[first, 1]
            for at in range(links.shape[1] if is_linked else 0):
                link = int64(links[row, at])
                if not link:
                    break
                count = (link & LINK_WEIGHT) / FULL_WEIGHT
                for column in range(1 + is_negated):
                    term = int64(targets[link >> LINK_SHIFT, column])
                    size = add_count(tally, term, count, row, ids, size)
                total += count
            if not is_linked:
                total = 1.0
                size = add_count(tally, own, total, row, ids, size)
            if not is_negated:
                size = add_count(tally, second, total, row, ids, size)
            row += 1
        take_counts(tally, ids, counts, begin, size)
        size, row = begin if foreign[text] else size, row + 1
        offsets[text + 1] = size
    return size
