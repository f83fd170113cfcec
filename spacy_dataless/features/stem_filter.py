"""A quick way to see that a word cannot stem to any term of a small vocabulary.

Most stemmers only change a word's end, so a term's first letters must be among the word's. In a
language other than English, that spares most words the stemmer.
"""

import string
import unicodedata
from collections.abc import Iterable
from functools import cache
from typing import NamedTuple

import numpy as np

from spacy_dataless.features.analyzer import STOP_MARK, TermPolicy
from spacy_dataless.features.languages import TURKIC
from spacy_dataless.kernel.terms import STEM_LETTERS, STEM_SLOTS, UNSURE_LETTER, WORD_END

_REPLACED_LETTERS = 2
# For each stemmer that keeps those letters, how far into the word they may lie.
_REACH: dict[str | None, int] = {"arabic": 64, None: STEM_LETTERS} | dict.fromkeys(
    "catalan czech danish french german hindi hungarian italian norwegian polish portuguese "  # noqa: SIM905
    "romanian russian spanish swedish".split(),
    STEM_LETTERS,
)
# Stemmers drop or exchange these anywhere: the e of German ue, and Arabic's weak letters.
_UNSTABLE = "eاويىء"
_SILENT_CATEGORIES = ("Mn", "Mc", "Lm", "Cf")
_LAST_CHARACTER = 0x1FFF
_MOST_TERMS = 5000


class StemFilter(NamedTuple):
    reach: int  # 0 lets every word through.
    letters: np.ndarray  # By code point: the letter without case or accent, or 0 to pass over it.
    stems: np.ndarray  # By the remainder of a term's first letters.


OPEN = StemFilter(0, np.zeros(1, np.uint16), np.zeros(1, np.uint8))


def stem_filter(policy: TermPolicy, terms: list[str]) -> StemFilter:
    if policy.stemmer not in _REACH or policy.lang in TURKIC or len(terms) > _MOST_TERMS:
        return OPEN
    stems = np.zeros(STEM_SLOTS, np.uint8)
    for term in terms:
        if " " in term:
            continue  # A pair is made from its terms.
        if term.startswith(STOP_MARK):  # It is not stemmed.
            letters = [*_letters(term[1:]), WORD_END][:STEM_LETTERS]
        else:
            letters = _letters(term[: max(len(term) - _REPLACED_LETTERS, 2)])[:STEM_LETTERS]
        if not letters or UNSURE_LETTER in letters:
            return OPEN
        stems[
            sum(letter << 16 * place for place, letter in enumerate(letters[::-1])) % STEM_SLOTS
        ] = 1
    return StemFilter(_REACH[policy.stemmer], _base_letters(), stems)


def _letters(text: Iterable[str]) -> list[int]:
    table = _base_letters()
    points = (table.item(ord(c)) if ord(c) < len(table) else UNSURE_LETTER for c in text)
    return [point for point in points if point]


@cache
def _base_letters() -> np.ndarray:
    table = np.full(_LAST_CHARACTER + 1, UNSURE_LETTER, np.uint16)
    for point in range(len(table)):
        base = "".join(
            part
            for part in unicodedata.normalize("NFKD", chr(point).casefold())
            if part not in _UNSTABLE and unicodedata.category(part) not in _SILENT_CATEGORIES
        )
        if not base or (len(base) == 1 and (base.isalpha() or base in string.digits)):
            table[point] = ord(base.lower()) if base else 0
    return table
