"""How often each phrase stands in each context pattern."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from scipy import sparse

from spacy_dataless.lexicon.runs import Runs, extend_keys
from spacy_dataless.lexicon.tokens import BREAK
from spacy_dataless.lexicon.words import OTHER, Words
from spacy_dataless.progress import track

SLOT = "?x"
# Tokens before and after the phrase.
_WINDOWS = ((1, 0), (2, 0), (3, 0), (0, 1), (0, 2), (0, 3), (1, 1))


@dataclass(frozen=True)
class PhraseGraph:
    """Phrases and patterns, each kept as one place in the corpus where it occurs."""

    words: Words
    counts: sparse.csr_array  # (phrases, patterns)
    phrases: Runs
    phrase_keys: np.ndarray  # (phrases,), ascending
    mentions: np.ndarray  # (phrases,)
    slots: Runs  # (patterns,)
    windows: np.ndarray  # (patterns, 2): tokens before and after the slot
    breadths: np.ndarray  # (patterns,): distinct phrases in each
    specific: np.ndarray  # (patterns,): whether there is more than stop words and marks

    @property
    def kinds(self) -> np.ndarray:
        """(phrases,): NAME or COMMON."""
        return self.words.kinds[self.phrases.starts]

    def spell_phrase(self, phrase: int) -> str:
        return self.words.spell(self.phrases.starts[phrase], self.phrases.ends[phrase])

    def spell_pattern(self, pattern: int) -> str:
        before, after = self.windows[pattern].tolist()
        start, end = self.slots.starts[pattern], self.slots.ends[pattern]
        left, right = self.words.spell(start - before, start), self.words.spell(end, end + after)
        return f"{left} {SLOT} {right}".strip()


def build_graph(words: Words, mentions: Runs) -> PhraseGraph:
    """Group the mentions into phrases, and keep the patterns that hold two phrases or more."""
    phrase_keys, phrase_of, examples = _group(mentions.keys(words.ids))
    blocks, slots, specific = [], [], []
    for before, after in track(_WINDOWS, "Finding patterns", unit="shapes", total=len(_WINDOWS)):
        keys = np.zeros(len(mentions), dtype=np.uint64)
        whole = np.ones(len(mentions), dtype=bool)
        for positions in _around(mentions, before, after):
            ids = words.lower[words.ids[positions]]
            keys = extend_keys(keys, ids)
            whole &= ids != BREAK
        usable = np.flatnonzero(whole).astype(phrase_of.dtype)
        _, pattern_of, first = _group(keys[usable])
        block = sparse.csc_array(
            (np.ones(len(usable), dtype=np.float32), (phrase_of[usable], pattern_of)),
            shape=(len(phrase_keys), len(first)),
        )
        shared = np.flatnonzero(np.diff(block.indptr) > 1)
        blocks.append(block[:, shared])
        slots.append(usable[first[shared]])
        around = _around(mentions[slots[-1]], before, after)
        specific.append(np.any([words.kinds[at] != OTHER for at in around], axis=0))
    counts = sparse.hstack(blocks, format="csc")
    blocks.clear()
    return PhraseGraph(
        words,
        counts=counts.tocsr(),
        breadths=np.diff(counts.indptr),
        phrases=mentions[examples],
        phrase_keys=phrase_keys,
        mentions=np.bincount(phrase_of),
        slots=mentions[np.concatenate(slots)],
        windows=np.repeat(np.array(_WINDOWS, np.int8), [len(found) for found in slots], axis=0),
        specific=np.concatenate(specific),
    )


def _around(runs: Runs, before: int, after: int) -> Iterator[np.ndarray]:
    for offset in range(-before, after):
        yield (runs.starts if offset < 0 else runs.ends) + offset


def _group(keys: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Like np.unique with its inverse and index, but without the slow stable sort."""
    order = np.argsort(keys).astype(np.int32)
    keys = keys[order]
    opens = np.ones(len(keys), dtype=bool)
    opens[1:] = keys[1:] != keys[:-1]
    groups = np.empty(len(keys), dtype=np.int32)
    groups[order] = np.cumsum(opens, dtype=np.int32) - 1
    return keys[opens], groups, np.minimum.reduceat(order, np.flatnonzero(opens))
