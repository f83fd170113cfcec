"""Texts as bytes, and the words in them."""

from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from spacy_dataless.features import languages
from spacy_dataless.kernel import words as kernel
from spacy_dataless.kernel.hashing import TEXT_BREAK, WORD_BREAK
from spacy_dataless.kernel.words import END, KIND, PART, PLAIN, START, TEXT_END

_CLASSES = kernel.character_classes()


class Words(NamedTuple):
    text: np.ndarray  # UTF-8, with a break after each text.
    rows: np.ndarray  # As `kernel.words` lays them out.

    def wholes(self) -> np.ndarray:
        """For each row, itself; for a part of a name, the name's row."""
        rows = np.arange(len(self.rows))
        return np.maximum.accumulate(rows * (self.rows[:, KIND] & PART == 0))

    def texts_without(self, dropped: np.ndarray) -> list[str]:
        """The texts, less the chosen rows' words and what follows each."""
        rows = np.flatnonzero(dropped & (self.rows[:, KIND] != TEXT_END))
        edges = np.zeros(len(self.text), np.int32)
        np.add.at(edges, self.rows[rows, START], 1)
        np.add.at(edges, self.rows[rows + 1, START], -1)
        return decoded(self.text[(edges.cumsum() == 0) & (self.text != WORD_BREAK[0])])

    def character_spans(self) -> np.ndarray:
        """For each row, its start and end in characters."""
        spans = self.rows[:, START : END + 1]
        beyond_ascii = np.flatnonzero(self.text > 127)
        values = self.text[beyond_ascii]
        extra = beyond_ascii[(values & 0xC0 == 0x80) | (values == WORD_BREAK[0])]
        if not len(extra):
            return spans
        runs = np.diff(extra, prepend=-1, append=len(self.text))
        return spans - np.arange(len(runs), dtype=np.int32).repeat(runs)[spans]

    def text_numbers(self) -> np.ndarray:
        """For each row, which of the texts it is in."""
        is_end = self.rows[:, KIND] == TEXT_END
        return is_end.cumsum() - is_end


class Translated(NamedTuple):
    """A word, with the terms and weights that a bridge links it to, strongest first."""

    text: str
    pieces: list[dict[str, float]]  # Several for a compound, and none for a word that is unlisted.
    may_be_name: bool  # If the index knows the word itself, its pieces do not count.

    def strongest_links(self) -> list[str]:
        return [next(iter(links)) for links in self.pieces]


def encoded(texts: Sequence[str]) -> np.ndarray:
    try:
        return kernel.joined(map(str.encode, texts))
    except UnicodeEncodeError:  # Half of a surrogate pair.
        return kernel.joined(str.encode(text, errors="replace") for text in texts)


def decoded(text: np.ndarray) -> list[str]:
    return list(map(bytes.decode, text.tobytes().split(TEXT_BREAK)[:-1]))


def find_words(text: np.ndarray, lang: str, segmenter: str | None, options: int) -> Words:
    rows = np.empty((len(text), len(kernel.COLUMNS)), np.int32)
    rows = rows[: kernel.find_words(text, _CLASSES, options, rows)]
    if segmenter is None:
        return Words(text, rows)
    pieces: list[bytes] = []
    whole, done = text.tobytes(), 0
    for start, end in rows[rows[:, KIND] & (PLAIN | TEXT_END) == 0, : END + 1].tolist():
        pieces += whole[done:start], _segmented(whole[start:end], lang, segmenter)
        done = end
    parted = np.frombuffer(b"".join([*pieces, whole[done:]]), np.uint8)
    return find_words(parted, lang, None, options)


def listed(text: str, words: Words, parts: bool) -> list[tuple[int, str]]:
    """The words of one text with their offsets, or else the parts of its names."""
    chosen = words.rows[:, KIND] & (PART | TEXT_END) == PART * parts
    return [(start, text[start:end]) for start, end in words.character_spans()[chosen].tolist()]


@lru_cache(maxsize=10_000)
def _segmented(run: bytes, lang: str, segmenter: str) -> bytes:
    if run.isascii():
        return run
    letters = run.decode()
    starts = [start for start, _ in languages.segment(letters, lang, segmenter)][1:]
    words = map(letters.__getitem__, map(slice, [0, *starts], [*starts, None]))
    return WORD_BREAK.join([b"", *map(str.encode, words), b""])
