"""The documents in shards on disk, since a source may be readable only once."""

from collections.abc import Iterable, Iterator
from itertools import chain, pairwise

import numpy as np

from spacy_dataless.errors import DatalessError
from spacy_dataless.features.vectorizer import CHARACTERS_AT_ONCE
from spacy_dataless.features.words import decoded, encoded
from spacy_dataless.grouping import grouped
from spacy_dataless.kernel.hashing import TEXT_BREAK
from spacy_dataless.kernel.words import joined
from spacy_dataless.models.classifier import check_length
from spacy_dataless.progress import progress_bar
from spacy_dataless.storage.spill import Spill

_SHARD_CHARACTERS = 4_000_000
_SHARD_DOCUMENTS, _SHARD_SCORES = 25_000, 4_000_000


class StoredTexts:
    def __init__(
        self, documents: Iterable[tuple[str, ...]], spill: Spill, class_count: int = 1
    ) -> None:
        """A shard is small enough for its scores in so many classes to be held in memory."""
        most = max(100, min(_SHARD_DOCUMENTS, _SHARD_SCORES // class_count))
        self._shards, self.sizes = [], []
        with progress_bar("Reading", unit="documents") as bar:
            for group in grouped(documents, _characters, _SHARD_CHARACTERS, most):
                check_length(max(map(len, chain.from_iterable(group))))
                fields = zip(*group, strict=True)
                self._shards.append([spill.array(encoded(texts)) for texts in fields])
                self.sizes.append(len(group))
                bar.update(len(group))
        if not self.sizes:
            raise DatalessError("The corpus is empty. Give one with texts in it.")

    def __len__(self) -> int:
        return sum(self.sizes)

    def __iter__(self) -> Iterator[tuple[str, ...]]:
        for shard in self.encoded_shards():
            yield from zip(*map(decoded, shard), strict=True)

    def encoded_shards(self) -> Iterator[list[np.ndarray]]:
        """For each shard, its fields."""
        return ([field.read() for field in shard] for shard in self._shards)

    def column(self, field: int, positions: np.ndarray) -> list[str]:
        """One field of the documents at these positions, in this order. No others are decoded."""
        firsts, found = np.cumsum([0, *self.sizes]), [""] * len(positions)
        numbers = firsts.searchsorted(positions, "right") - 1
        for number in np.unique(numbers):
            text, places = self._shards[number][field].read(), np.flatnonzero(numbers == number)
            bounds, content, rows = (
                _bounds(text),
                text.tobytes(),
                positions[places] - firsts[number],
            )
            for place, start, stop in np.c_[places, bounds[rows], bounds[rows + 1]].tolist():
                found[place] = content[start : stop - 1].decode()
        return found


def encoded_groups(text: np.ndarray) -> Iterator[tuple[np.ndarray, int]]:
    """Encoded texts in groups that fit the processor's cache, each with its number of texts."""
    bounds = _bounds(text)
    cuts = bounds.searchsorted(np.r_[: bounds[-1] : CHARACTERS_AT_ONCE, bounds[-1]])
    for first, last in pairwise(np.unique(cuts).tolist()):
        yield joined([text[bounds[first] : bounds[last] - 1].tobytes()]), last - first


def _bounds(text: np.ndarray) -> np.ndarray:
    """Where each of the encoded texts starts, and then where all end."""
    return np.r_[0, np.flatnonzero(text == TEXT_BREAK[0]) + 1]


def _characters(texts: tuple[str, ...]) -> int:
    return sum(map(len, texts))
