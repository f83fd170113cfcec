"""The tables by which a word gets a second term: a pair, its negation, or the word meant."""

from collections.abc import Mapping, Sequence

import numpy as np

from spacy_dataless.features.analyzer import STOP_MARK, TermPolicy
from spacy_dataless.features.lookup import TermLookup
from spacy_dataless.features.words import Words
from spacy_dataless.kernel import context as kernel
from spacy_dataless.kernel.hashing import exact_table, keys_of, pair_keys, values_of
from spacy_dataless.kernel.terms import TERM_SHIFT
from spacy_dataless.kernel.words import CODE, SECOND

JOINER = "|"  # Between the terms of a pair. No word holds it.
NEGATED = STOP_MARK + "¬"  # The first term of the pair that a negated word counts as.


class Context:
    def __init__(
        self,
        policy: TermPolicy,
        ids: Mapping[str, int],
        core: int,
        lookup: TermLookup,
        slips: np.ndarray,
    ) -> None:
        pairs = "\n".join([term for term in ids if JOINER in term])
        keys = pair_keys(lookup.ids_in(pairs.replace(JOINER, "\n")))
        self._core, self._pairs = core, exact_table(keys, lookup.ids_in(pairs)[: len(keys)])
        self._slips = slips
        self._negated, self._roles = ids.get(NEGATED, len(ids)), np.zeros(len(ids) + 1, np.uint8)
        for terms, role in (
            (policy.negating_terms, kernel.NEGATES),
            (policy.contrasting_terms, kernel.ENDS_NEGATION),
        ):
            self._roles[[ids[term] + 1 for term in terms if term in ids]] = role

    def __call__(self, words: Words) -> None:
        scratch = np.empty(4, np.uint64)
        tables = self._core, self._roles, self._negated, self._pairs, self._slips
        kernel.add_second_terms(*words, *tables, scratch, np.empty(len(words.rows), np.uint64))

    def first_rows(self, words: Words, wholes: np.ndarray, rows: np.ndarray) -> np.ndarray:
        """For some `rows` that have a second term, the row at which that term's words begin."""
        terms, seconds = (words.rows[:, CODE] >> TERM_SHIFT) - 1, words.rows[:, SECOND]
        is_slip = (terms < 0) | (terms >= self._core)
        terms = np.where(is_slip, seconds, terms)
        negations = np.flatnonzero(self._roles.take(terms + 1) == kernel.NEGATES)
        negations = np.append(0, negations[wholes[negations] == negations])
        as_negated = np.column_stack([np.full(len(rows), self._negated, np.int64), terms[rows]])
        is_negated = values_of(self._pairs, pair_keys(as_negated.ravel())) == seconds[rows]
        firsts = np.where(is_negated, negations[negations.searchsorted(rows) - 1], wholes[rows - 1])
        return np.where(is_slip[rows], rows, firsts)


def slips_table(words: Sequence[str], terms: Sequence[int]) -> np.ndarray:
    """Each word, and the word less any one letter, with its term (Garbe's symmetric deletes).

    The commonest come first. One whose term is -1 only keeps its slips from being taken for others.
    """
    spellings: dict[str, int] = {}
    for word, term in zip(words, terms, strict=True):
        is_plain = word.isascii() and word.isalpha() and term + 1 < kernel.SLIP_NUMBERS
        if is_plain and len(word) >= kernel.SHORTEST_SLIP - 1:
            for lost in range(len(word) + 1):
                spellings.setdefault(word[:lost] + word[lost + 1 :], term + 1)
    keys = keys_of(list(spellings))
    entries = ((keys >> 48 | 1) << 16).astype(np.uint32) | np.array(list(spellings.values()), "u4")
    table = np.zeros(2 << len(keys).bit_length(), np.uint32)
    slots = (keys & len(table) - 2).astype(np.intp)
    for place in range(2):  # Of three or more for one pair of slots, the commonest two stay.
        taken, first = np.unique(slots, return_index=True)
        table[taken + place] = entries[first]
        slots, entries = np.delete(slots, first), np.delete(entries, first)
    return table
