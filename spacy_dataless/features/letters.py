"""Folding words to the spelling in which bridges list them, and the room that the loops need."""

import unicodedata
from collections.abc import Mapping
from functools import cache

import numpy as np
import regex

from spacy_dataless.kernel import bridging as kernel

_LAST = 0xFFFF  # It stands for all beyond it, and is never part of a listed word.
_UNSPACED = regex.compile(r"[\p{Han}\p{Hiragana}\p{Katakana}\p{Hangul}\p{Line_Break=SA}ー]+")
_ACCENTS = regex.compile("[\u0300-\u036f\u093c\u3099\u309a\uff9e\uff9f]+")
# Joiners, and the vowel marks that Hebrew and Arabic mostly leave out.
_SILENT = regex.compile("[\u00ad\u200c\u200d\u0591-\u05c7\u0610-\u061a\u0640\u064b-\u065f\u0670]+")
# Letters that keyboards and writers take for one another.
_ALIKE = {"İ": "i", "ı": "i", "ي": "ی", "ى": "ی", "ك": "ک"}
_HANGUL_SYLLABLES = range(0xAC00, 0xD7A4)


@cache
def _folded_letter(letter: str) -> str:
    if ord(letter) in _HANGUL_SYLLABLES:
        return letter
    parts = unicodedata.normalize("NFKD", _ALIKE.get(letter, letter).casefold()).casefold()
    return _SILENT.sub("", "".join(_ALIKE.get(part, part) for part in parts))


def folded(word: str) -> str:
    return "".join(map(_folded_letter, word))


def is_unspaced(word: str) -> bool:
    return _UNSPACED.match(word) is not None


@cache
def common_table() -> np.ndarray:
    points = np.arange(_LAST + 1, dtype=np.uint64)
    characters = points.astype("<u4").tobytes().decode("utf-32-le", "surrogatepass")
    table = 0xE0 | points >> 12 | (0x80 | points >> 6 & 63) << 8 | (0x80 | points & 63) << 16
    table |= np.uint64(3 << 56)
    for span in (range(0x3400), range(0xA640, 0xAC00), range(0xF900, _LAST)):
        table[span] = [_entry(_folded_letter.__wrapped__(characters[point])) for point in span]
    for flag, pattern in ((kernel.UNSPACED, _UNSPACED), (kernel.ACCENT, _ACCENTS)):
        for run in pattern.finditer(characters):
            table[run.start() : run.end()] |= np.uint64(flag << 56)
    return table


def table_with(respellings: Mapping[str, str]) -> np.ndarray:
    """For a language that is written in two ways, as Chinese and Serbian are."""
    table = common_table().copy() if respellings else common_table()
    for letter, spelling in respellings.items():
        flags = table.item(ord(letter)) & kernel.UNSPACED << 56
        table[ord(letter)] = flags | _entry(folded(spelling))
    return table


def _entry(spelling: str) -> int:
    content = spelling.encode()[: kernel.LETTER_BYTES]
    return int.from_bytes(content, "little") | len(content) << 56


def scratch(longest: int) -> tuple[np.ndarray, np.ndarray]:
    """Room for the bytes and the letters of a word of so many bytes."""
    return (
        np.empty(kernel.LETTER_BYTES * longest + 16, np.uint8),
        np.empty((longest + 1, kernel.LETTER_COLUMNS), np.int32),
    )
