"""Runs of tokens, and the hashes by which equal ones are found."""

from dataclasses import dataclass

import numpy as np

_MULTIPLIER = np.uint64(0x9E3779B97F4A7C15)


@dataclass(frozen=True)
class Runs:
    """Token ranges. Indexing selects some of them, as in numpy, and `+` joins two sets."""

    starts: np.ndarray
    ends: np.ndarray

    @classmethod
    def where(cls, mask: np.ndarray) -> "Runs":
        """The maximal runs of True in a mask that starts and ends with False."""
        edges = positions(mask[1:] != mask[:-1])
        return cls(edges[::2] + 1, edges[1::2] + 1)

    @property
    def lengths(self) -> np.ndarray:
        return self.ends - self.starts

    def __len__(self) -> int:
        return len(self.starts)

    def __getitem__(self, chosen: np.ndarray | slice) -> "Runs":
        return Runs(self.starts[chosen], self.ends[chosen])

    def __add__(self, other: "Runs") -> "Runs":
        return Runs(np.append(self.starts, other.starts), np.append(self.ends, other.ends))

    def keys(self, ids: np.ndarray) -> np.ndarray:
        """A 64-bit hash of each run's words."""
        keys = extend_keys(np.zeros(len(self), dtype=np.uint64), ids[self.starts])
        offset = 1
        longer = np.flatnonzero(self.lengths > offset)
        while len(longer):
            at = self.starts[longer] + offset
            keys[longer] = extend_keys(keys[longer], ids[at])
            longer = longer[self.ends[longer] > at + 1]
            offset += 1
        return keys


def positions(mask: np.ndarray) -> np.ndarray:
    """Where a mask over the tokens is True, in half the usual memory."""
    return np.flatnonzero(mask).astype(np.int32)


def extend_keys(keys: np.ndarray, ids: np.ndarray) -> np.ndarray:
    """The keys of word sequences, each with one more word."""
    mixed = ids.astype(np.uint64)
    mixed += keys
    mixed += np.uint64(1)
    mixed *= _MULTIPLIER
    mixed ^= mixed >> np.uint64(29)
    return mixed


def count_each(keys: np.ndarray) -> np.ndarray:
    """For each key, how many of the keys are equal to it."""
    _, groups, counts = np.unique(keys, return_inverse=True, return_counts=True)
    return counts[groups]
