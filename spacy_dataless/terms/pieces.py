"""Cutting UTF-8 text into pieces at spaces and plain punctuation, and hashing them all at once."""

import numpy as np

from spacy_dataless.terms.policy import JOINING_MARKS

PUNCTUATION_TO_SPACE = bytes(
    byte if byte > 127 or chr(byte).isalnum() or chr(byte) in JOINING_MARKS else ord(" ")
    for byte in range(256)
)

_LONGEST_HASHED = 47
_MULTIPLIER, _SHIFT, _SEED = np.uint64(0xC6A4A7935BD1E995), np.uint64(47), np.uint64(1)
_FIRST_BYTES = np.array([(1 << 8 * count) - 1 for count in range(8)], np.uint64)


class Pieces:
    """The pieces of some texts, without a final full stop."""

    def __init__(self, texts: list[bytes]) -> None:
        self._buffer = b" ".join([b"", *texts, b" " * 8]).translate(PUNCTUATION_TO_SPACE)
        self._bytes = np.frombuffer(self._buffer, np.uint8)
        filled = self._bytes != ord(" ")
        edges = (filled[1:] != filled[:-1]).nonzero()[0]
        self._starts = edges[::2] + 1
        self._sizes = edges[1::2] - edges[::2]
        self._sizes -= self._bytes.take(edges[1::2]) == ord(".")
        ends = np.cumsum([0, *map(len, texts)]) + np.arange(len(texts) + 1)
        # For each text, its first piece; then the number of pieces.
        self.bounds = self._starts.searchsorted(ends)

    def at(self, positions: np.ndarray) -> list[bytes]:
        starts = self._starts[positions]
        spans = map(slice, starts.tolist(), (starts + self._sizes[positions]).tolist())
        return list(map(self._buffer.__getitem__, spans))

    def keys(self) -> np.ndarray:
        """MurmurHash64A, as spaCy hashes a token, so that one cache serves strings and Docs."""
        blocks = np.ndarray(len(self._bytes) - 7, "<u8", self._buffer, strides=(1,))
        keys = self._sizes.view(np.uint64) * _MULTIPLIER
        keys ^= _SEED
        longer = (self._sizes >= 8).nonzero()[0]
        for offset in range(0, _LONGEST_HASHED - 7, 8):
            block = blocks[self._starts[longer] + offset] * _MULTIPLIER
            block ^= block >> _SHIFT
            keys[longer] = (keys[longer] ^ block * _MULTIPLIER) * _MULTIPLIER
            longer = longer[self._sizes[longer] >= offset + 16]
            if not len(longer):
                break
        rest = self._sizes & 7
        keys ^= blocks[self._starts + self._sizes - rest] & _FIRST_BYTES.take(rest)
        keys *= np.where(rest > 0, _MULTIPLIER, np.uint64(1))
        keys ^= keys >> _SHIFT
        keys *= _MULTIPLIER
        keys ^= keys >> _SHIFT
        keys[longer] = np.array(list(map(hash, self.at(longer))), np.int64).view(np.uint64)
        return keys
