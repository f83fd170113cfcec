"""An explanation's words, which stay in arrays until someone asks for them."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, NamedTuple

import msgspec
import numpy as np

from spacy_dataless.models.classifier import TEXT


class Word(NamedTuple):
    text: str
    start: int
    end: int
    share: float
    field: str = TEXT


@dataclass(frozen=True, eq=False)
class WordList:
    texts: dict[str, str]  # By field.
    starts: np.ndarray
    ends: np.ndarray
    shares: np.ndarray
    fields: np.ndarray  # By their places among the `texts`.

    def __iter__(self) -> Iterator[Word]:
        names = map(list(self.texts).__getitem__, self.fields.tolist())
        columns = (own.tolist() for own in (self.starts, self.ends, self.shares))
        return map(Word, self.spellings(), *columns, names)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, WordList) and list(self) == list(other)

    def spellings(self) -> list[str]:
        texts = list(self.texts.values())
        spans = zip(self.fields.tolist(), self.starts.tolist(), self.ends.tolist(), strict=True)
        return [texts[field][start:end] for field, start, end in spans]

    def in_text_order(self, floor: float) -> "WordList":
        """Only those whose share, for or against, is above the floor."""
        order = self.starts.argsort(kind="stable")
        order = order[np.abs(self.shares[order]) > floor]
        columns = self.starts, self.ends, self.shares, self.fields
        return WordList(self.texts, *(column[order] for column in columns))

    def to_json(self) -> list[dict[str, Any]]:
        return [
            {"text": text, "start": start, "end": end, "share": share, "field": field}
            for text, start, end, share, field in self  # Far quicker than `_asdict`.
        ]

    def to_encodable(self) -> msgspec.Raw | list[dict[str, Any]]:
        """The same for msgspec to write: in the usual case, written already."""
        if len(self.texts) == 1 and len(self.shares):
            with suppress(UnicodeEncodeError):  # Half of a surrogate pair.
                return self._written()
        return self.to_json()

    def _written(self) -> msgspec.Raw:
        import spacy_dataless.kernel.word_json as kernel  # Only the command needs it.

        ((field, text),) = self.texts.items()
        ending = b',"field":%b}' % msgspec.json.encode(field)
        spelled, closing = np.frombuffer(text.encode(), np.uint8), np.frombuffer(ending, np.uint8)
        room = len(self.shares) * (kernel.KEYS_AND_NUMBERS + len(ending) + 1) + 1
        room += kernel.LONGEST_SPELLING * int((self.ends - self.starts).sum())
        json, offsets = np.empty(room, np.uint8), np.empty(len(text) + 1, np.int64)
        words = self.starts, self.ends, self.shares
        size = kernel.write_words(spelled, *words, closing, offsets, json)
        return msgspec.Raw(json[:size].data)
