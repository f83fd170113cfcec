"""The text of Docs, as the kernel reads it, at a fraction of the cost of `doc.text`."""

import threading
from collections.abc import Sequence
from typing import Any

import numpy as np
from spacy.attrs import ORTH, SPACY
from spacy.tokens import Doc

from spacy_dataless.features.words import encoded
from spacy_dataless.kernel.hashing import PADDED, PADDING, empty_table

_ATTRIBUTES = [ORTH, SPACY]
_FEWEST_TOKENS = 40  # Below this, the arrays cost more than they save.
_MOST_TOKENS, _MOST_BYTES = 250_000, 8_000_000


class _Spellings(threading.local):
    """The tokens that this thread has seen. When it is full it starts again."""

    count = _MOST_TOKENS  # Full, so that the first use makes the arrays.

    def clear(self) -> None:
        self.table, self.count = empty_table(_MOST_TOKENS), 0
        self.starts, self.pool = np.zeros(_MOST_TOKENS + 1, np.int64), bytearray(PADDING)
        self.text = np.empty(0, np.uint8)

    def spell(self, docs: Sequence[Doc], lengths: list[int]) -> np.ndarray:
        # Compiled on import, which a program that reads only a few words is spared.
        from spacy_dataless.kernel.tokens import number_tokens, spell_tokens

        arrays: list[Any] = [doc.to_array(_ATTRIBUTES) for doc in docs]
        tokens = np.frombuffer(b"".join(arrays), np.uint64).reshape(-1, 2)
        if self.count + len(tokens) > _MOST_TOKENS or len(self.pool) > _MOST_BYTES:
            self.clear()
        numbers, new = np.empty(len(tokens), np.int64), np.empty(len(tokens), np.uint64)
        # Until the new tokens are spelled, the table is unfit for use.
        known, self.count = self.count, _MOST_TOKENS
        added = number_tokens(tokens, self.table, known, numbers, new)
        strings: Any = docs[0].vocab.strings
        spelled = list(map(str.encode, map(strings.__getitem__, new[:added].tolist())))
        sizes = np.fromiter(map(len, spelled), np.int64, added)
        self.starts[known + 1 : known + added + 1] = self.starts[known] + sizes.cumsum()
        self.pool[-PADDED:] = b"".join([*spelled, PADDING])
        self.count = known + added
        given = tokens, numbers, np.array(lengths), self.starts, np.frombuffer(self.pool, np.uint8)
        while (size := spell_tokens(*given, self.text)) > len(self.text):
            self.text = np.empty(2 * size, np.uint8)
        return self.text[:size].copy()


_spellings = _Spellings()


def encoded_docs(docs: Sequence[Doc]) -> np.ndarray:
    if _FEWEST_TOKENS <= sum(map(len, docs)) < _MOST_TOKENS:
        try:
            return _spellings.spell(docs, list(map(len, docs)))
        except KeyError:  # The Docs come from several pipelines, each with its own strings.
            pass
    return encoded([doc.text for doc in docs])
