"""One language's bridge: its words, and for each the few English terms that it counts as.

An entry has one or more forms, such as "Haus" and "Häuser". The commonest entries come first.
"""

import json
from collections.abc import Mapping, Sequence
from dataclasses import astuple, dataclass

import numpy as np

from spacy_dataless.features import letters
from spacy_dataless.features.words import Words
from spacy_dataless.kernel import bridging as kernel
from spacy_dataless.kernel.hashing import EXACT_PROBES, PADDING, empty_table, put_all
from spacy_dataless.kernel.words import END, START
from spacy_dataless.storage.packed import pack, text_of, unpack

LINKS = 6  # The most that an entry has.
LONGEST_FORM = 120  # In bytes.


@dataclass(frozen=True)
class CuttingCosts:
    """For cutting a word that is not listed. Passing over a letter of an alphabet costs 1."""

    piece: float = 1.0
    rarity: float = 0.25  # Times the log of its entry's rank.
    cut_ending: float = 0.5  # For a form that lacks its last letters, or its accents.
    later_piece: float = 0.7  # For one that does not begin the word.
    unspaced_letter: float = 5.0  # Passing over a character of Chinese, Japanese or Korean.


COSTS = CuttingCosts()


def pack_bridge(
    forms: Sequence[Sequence[str]],
    targets: np.ndarray,
    weights: np.ndarray,
    respellings: Mapping[str, str],
) -> np.ndarray:
    """`targets` and `weights` are entries x links, strongest first. Weights go up to 1."""
    steps = np.rint(weights * kernel.FULL_WEIGHT).astype(np.uint8)
    steps[:, 0] = steps[:, 0].clip(min=1)
    order = np.argsort(steps == 0, axis=1, kind="stable")  # A link of no weight ends the list.
    steps, targets = (np.take_along_axis(each, order, axis=1) for each in (steps, targets))
    return pack(
        forms="".join(" ".join(own) + "\n" for own in forms),
        targets=targets[steps > 0].astype(np.uint32),
        weights=steps,
        respellings=json.dumps(dict(respellings), ensure_ascii=False),
    )


class Bridge:
    def __init__(self, packed: np.ndarray) -> None:
        parts = unpack(packed)
        weights = parts["weights"]
        # A last row without links stands for the entry -1.
        self.links = np.zeros((len(weights) + 1, LINKS), np.uint32)
        own = self.links[:-1, : weights.shape[1]]
        own[weights > 0] = parts["targets"] << kernel.LINK_SHIFT
        own |= weights
        self._letters = letters.table_with(json.loads(text_of(parts["respellings"])))
        self._spellings = self._table_of(parts["forms"])
        self._costs = np.array(astuple(COSTS), np.float32)

    def with_entries(self, words: Words, language: int) -> Words:
        """The words, with the entries of those that are in the language of this number."""
        text, rows = words
        longest = (rows[:, END] - rows[:, START]).max(initial=0)
        scratch = *letters.scratch(longest), np.empty(longest + 1, np.float32)
        out = np.empty((len(text), kernel.COLUMN_COUNT), np.int32)
        tables = self._letters, self._spellings, self._costs
        return Words(text, out[: kernel.find_entries(text, rows, language, *tables, *scratch, out)])

    def _table_of(self, forms: np.ndarray) -> np.ndarray:
        size = kernel.KEYS_A_FORM * np.count_nonzero(forms <= ord(" "))
        keys, values = np.empty(size, np.uint64), np.empty(size, np.int64)
        padded = np.frombuffer(forms.tobytes() + PADDING, np.uint8)
        scratch = letters.scratch(LONGEST_FORM)
        size = kernel.spelling_keys(padded, self._letters, *scratch, keys, values)
        # Of several with one key the last stays: the surest, and of those the commonest.
        order = np.argsort((values[:size] & 3).astype(np.uint8), kind="stable")[::-1]
        distinct = 1 + np.count_nonzero(np.diff(np.sort(keys[:size])))
        table = empty_table(int(distinct))
        put_all(table, keys[order], values[order], EXACT_PROBES)
        return table
