"""Taking English plurals, -ed and -ing off a word, after steps 1 and 5 of Porter 1980.

His other steps would merge "animal" with "animation", which a label cannot afford.
"""

import numpy as np
from numba import int64, uint8

from spacy_dataless.kernel.compiling import compiled, filled, helper

LAST_LETTERS = "degls"  # A word that ends otherwise is its own stem.

_D, _E, _G, _I, _L, _N, _S, _U, _Y = b"degilnsuy"
_IS_VOWEL, _DOUBLES, _ENDS_LONG = (
    np.array([chr(byte) in letters for byte in range(256)])
    for letters in ("aeiou", "bdgmnprt", "aeiouwxy")
)


@helper
def _shape(word: np.ndarray, size: int) -> tuple[int, int]:
    """A bit for each vowel, the last letter's lowest; and how often a consonant follows one."""
    vowels = syllables = 0
    for at in range(size):
        after_vowel = vowels & 1
        is_vowel = _IS_VOWEL[word[at]] | (word[at] == _Y) & (at > 0) & (after_vowel == 0)
        syllables += after_vowel & (not is_vowel)
        vowels = vowels << 1 | is_vowel
    return vowels, syllables


@helper
def stem_in_place(word: np.ndarray, size: int) -> int:
    """Turn a word in lower case into its stem, and return the stem's size."""
    if size < 3:
        return size
    vowels, before = _shape(word, size)[0], word[size - 2]
    if word[size - 1] == _S and vowels >> 2 and (before != _S) & (before != _U) & (before != _I):
        size, vowels = size - 1, vowels >> 1
    ending = 0
    if size > 3 and word[size - 1] == _D and word[size - 2] == _E and word[size - 3] != _E:
        ending = 2
    elif size > 4 and word[size - 1] == _G and word[size - 2] == _N and word[size - 3] == _I:
        ending = 3
    is_verb = ending > 0 and vowels >> ending > 0
    if is_verb:
        size -= ending
        if size > 3 and word[size - 1] == word[size - 2] and _DOUBLES[word[size - 1]]:
            return size - 1
        if size == 2 and ending == 3 and word[1] == _Y:  # Dying is "die".
            word[1], word[2] = _I, _E
            return 3
        if ending == 2 and word[size - 1] == _I:
            size, is_verb = size + 1, False
    if size > 4 and word[size - 1] == _D and word[size - 2] == _E and word[size - 3] == _E:
        size -= _shape(word, size - 3)[1] > 0  # Agreed, and not speed.
    if size > 3 and word[size - 1] == _E and word[size - 2] == _I:
        word[size - 2] = _Y
        return size - 1
    has_e = word[size - 1] == _E
    vowels, syllables = _shape(word, size - has_e)
    # A silent e stays, or comes back, where it is all that parts "hope" from "hop".
    if syllables == 1 and vowels & 7 == 2 and not _ENDS_LONG[word[size - has_e - 1]]:
        word[size] = _E
        return size + (is_verb and not has_e)
    if has_e:
        return size - (syllables > 0)
    return size - (syllables > 1 and word[size - 1] == _L and word[size - 2] == _L)


@compiled(filled(uint8), int64)
def _stem(word: np.ndarray, size: int) -> int:
    return stem_in_place(word, size)


def stem(word: str) -> str:
    letters = bytearray(word.encode() + b" ")
    return letters[: _stem(np.frombuffer(letters, np.uint8), len(letters) - 1)].decode()
