"""Counting the words of other languages as the English terms that their bridges link them to."""

import numpy as np

from spacy_dataless.features.bridges import Bridges
from spacy_dataless.features.context import JOINER, NEGATED
from spacy_dataless.features.lookup import TermLookup
from spacy_dataless.features.words import Words
from spacy_dataless.kernel.bridging import ENTRY, FULL_WEIGHT, LINK_SHIFT, LINK_WEIGHT, count_links
from spacy_dataless.kernel.terms import TERM_SHIFT
from spacy_dataless.kernel.words import CODE, SECOND

_LIGHTEST_KEYWORD = 0.3


class Linker:
    def __init__(self, bridges: Bridges, lookup: TermLookup, skips_foreign: bool) -> None:
        """A text in a language with no bridge has no terms, or else is read as English is."""
        self._skips_foreign = skips_foreign
        self._bridges, self._lookup = bridges, lookup
        negated = NEGATED + JOINER + bridges.targets.replace("\n", f"\n{NEGATED}{JOINER}")
        ids = lookup.ids_in(bridges.targets), lookup.ids_in(negated)
        self._targets = np.column_stack(ids).astype(np.int32)
        bridges.prepare()

    def __call__(self, words: Words) -> None:
        """Fill in the codes. That of a word with an entry is its strongest link's.

        So pairs and negations work as they do in English. Other words are taken for English.
        """
        text, rows = words
        unlisted = np.flatnonzero(rows[:, ENTRY] < 0)
        others = Words(text, rows.take(unlisted, axis=0))
        self._lookup(others)
        strongest = self._targets[self._bridges.links(words)[:, 0] >> LINK_SHIFT, 0]
        rows[:, CODE], rows[:, SECOND] = strongest + 1 << TERM_SHIFT, -1
        rows[unlisted, CODE] = others.rows[:, CODE]

    def links(self, words: Words) -> tuple[np.ndarray, ...]:
        """Rows x links, as they were counted: terms and second terms, or -1; and their counts."""
        links, own = self._bridges.links(words), (words.rows[:, CODE] >> TERM_SHIFT) - 1
        found = np.where(links[..., None] > 0, self._targets[links >> LINK_SHIFT], -1)
        terms, seconds = found[..., 0], found[..., 1]
        counts, second = (links & LINK_WEIGHT) / FULL_WEIGHT, words.rows[:, SECOND]
        alone = (links[:, 0] == 0) | (terms[:, 0] != own)
        terms[alone], counts[alone] = -1, 0
        terms[alone, 0], counts[alone, 0] = own[alone], 1
        plain = alone | (second < 0) | (second != seconds[:, 0])
        seconds[plain] = np.where(counts[plain] > 0, second[plain, None], -1)
        return terms, seconds, counts

    def count(
        self, words: Words, foreign: np.ndarray, tally: np.ndarray, as_keywords: bool
    ) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
        """The fields of `Counts`. `foreign` says which texts would be so to English.

        As a keyword, a word counts as its strongest link alone, and a particle as nothing.
        """
        foreign = self._bridges.foreign(words, foreign) & self._skips_foreign
        links = self._bridges.links(words)
        if as_keywords:
            weights = (links & LINK_WEIGHT).sum(axis=1) / FULL_WEIGHT
            words.rows[(weights > 0) & (weights < _LIGHTEST_KEYWORD), CODE] = 0
            links = links[:, :1].copy()
        size = 2 * links.size + 1
        offsets = np.empty(len(foreign) + 1, np.int32)
        ids, counts = np.empty(size, np.int32), np.empty(size, np.float32)
        size = count_links(words.rows, links, self._targets, foreign, tally, offsets, ids, counts)
        return offsets, ids[:size], counts[:size], foreign
