"""Counting terms, for strings, Docs, training, explanations and index building alike."""

import re
from collections.abc import Iterable, Sequence
from functools import cached_property, partial
from itertools import count, islice
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from scipy.sparse import csr_array

from spacy_dataless.features.analyzer import TermPolicy
from spacy_dataless.features.context import Context
from spacy_dataless.features.lookup import KnownForms, TermLookup
from spacy_dataless.features.words import Words, encoded
from spacy_dataless.grouping import grouped
from spacy_dataless.kernel.counts import SPARE_PLACES, count_terms, empty_tally
from spacy_dataless.kernel.hashing import exact_table, keys_of, pair_keys
from spacy_dataless.kernel.terms import TERM_SHIFT
from spacy_dataless.kernel.words import CODE, OTHER_SCRIPT, SECOND, START

if TYPE_CHECKING:
    from spacy_dataless.features.linking import Linker

CHARACTERS_AT_ONCE = 200_000  # Their words stay in the processor's cache.
_PAIR = re.compile(r"(\[?)([^\s\]]+)\]? \[?([^\s\]]+)\]?")
_tallies: list[np.ndarray] = []  # Those that no thread is using.


def _spare_tally(term_count: int) -> np.ndarray:
    """A new one would cost more than counting a short text does."""
    try:
        tally = _tallies.pop()
    except IndexError:
        return empty_tally(term_count)
    return tally if len(tally) >= SPARE_PLACES + term_count else empty_tally(2 * term_count)


def pair_term(first: str, second: str, replaces_second: bool) -> str:
    """The term for two terms side by side. It counts in place of the one in brackets."""
    return f"{first} [{second}]" if replaces_second else f"[{first}] {second}"


class Counts(NamedTuple):
    """Texts x terms, named as in a sparse matrix, which is slow to make."""

    indptr: np.ndarray
    indices: np.ndarray
    data: np.ndarray
    foreign: np.ndarray  # For each text, whether it is in another language, and so has no terms.


class Mentions(NamedTuple):
    starts: np.ndarray  # In characters.
    ends: np.ndarray
    terms: np.ndarray
    counts: np.ndarray  # What each adds to its term's count.


class Vocabulary:
    """Terms in order, or with their numbers. Other terms are skipped, or added if it `grows`.

    A name that is not among the first `core` terms (by default, all those given) also counts
    as those of its parts that are. With a table of `slips`, words also count as their second
    terms. Words within a shingle of `boilerplate` are skipped. `forms` only save time.
    """

    def __init__(
        self,
        policy: TermPolicy,
        terms: Sequence[str] | dict[str, int] = (),
        *,
        core: int | None = None,
        grows: bool = False,
        forms: KnownForms | None = None,
        boilerplate: np.ndarray | None = None,
        slips: np.ndarray | None = None,
    ) -> None:
        self.policy, self.forms, self.boilerplate, self.slips = policy, forms, boilerplate, slips
        self.ids = terms if isinstance(terms, dict) else dict(zip(terms, count(), strict=False))
        self.core = len(terms) if core is None else core
        # For each term that was added by growing, the word in which it first came.
        self.spellings: list[str] = []
        self._grows = grows

    def __len__(self) -> int:
        return len(self.ids)

    def __reduce__(self) -> tuple[Any, ...]:
        options: dict[str, Any] = {"core": self.core, "grows": self._grows, "forms": self.forms}
        restore = partial(Vocabulary, boilerplate=self.boilerplate, slips=self.slips, **options)
        return restore, (self.policy, list(self.ids))

    def extended(
        self, terms: Iterable[str] = (), *, policy: TermPolicy | None = None, **changes: Any
    ) -> "Vocabulary":
        """A new vocabulary, with these terms after this one's."""
        options: dict[str, Any] = {"forms": self.forms, "slips": self.slips}
        options["boilerplate"] = self.boilerplate
        # Copying a dict is many times quicker than filling one.
        ids = self.ids | dict(zip(terms, count(len(self.ids)), strict=False))
        return Vocabulary(policy or self.policy, ids, **options | changes)

    @cached_property
    def lookup(self) -> TermLookup:
        return TermLookup(
            self.policy, self.ids, self.forms, self.spellings if self._grows else None
        )

    def places(self, terms: Sequence[str]) -> slice | np.ndarray:
        """The terms' ids, as a slice if they are the first ones, as an index's are."""
        if list(islice(self.ids, len(terms))) == terms:
            return slice(0, len(terms))
        return np.array([self.ids[term] for term in terms], np.intp)

    def read(self, text: np.ndarray) -> Words:
        """The words of encoded texts, with their codes."""
        words = self.policy.find_words(text)
        if self.boilerplate is not None:
            words = self._own_words(words)
        (self._linker or self.lookup)(words)
        if self._context is not None:
            self._context(words)
        if self._pairs is not None:
            from spacy_dataless.kernel.phrases import join_pairs

            join_pairs(words.rows, self._pairs)
        return words

    def count_words(self, words: Words, text_count: int, as_keywords: bool = False) -> Counts:
        size = 2 * len(words.rows)
        offsets, ids = np.empty(text_count + 1, np.int32), np.empty(size, np.int32)
        counts, foreign = np.empty(size, np.float32), np.empty(text_count, bool)
        tally = _spare_tally(len(self.ids))
        kinds = OTHER_SCRIPT * self.policy.latin_only
        size = count_terms(words.rows, self.core, kinds, tally, offsets, ids, counts, foreign)
        found = offsets, ids[:size], counts[:size], foreign
        if self._linker is not None:
            found = self._linker.count(words, foreign, tally, as_keywords)
        _tallies.append(tally)
        return Counts(*found)

    def count_encoded(self, text: np.ndarray, text_count: int) -> Counts:
        return self.count_words(self.read(text), text_count)

    def count(self, texts: Sequence[str], as_keywords: bool = False) -> csr_array:
        """Texts x terms. `as_keywords` matters only to words that a bridge lists."""
        groups = grouped(texts, len, CHARACTERS_AT_ONCE)
        return self.matrix(
            [self.count_words(self.read(encoded(own)), len(own), as_keywords) for own in groups]
        )

    def are_foreign(self, texts: Sequence[str]) -> np.ndarray:
        return self.count_encoded(encoded(texts), len(texts)).foreign

    def matrix(self, blocks: Sequence[Counts]) -> csr_array:
        if not blocks:
            return csr_array((0, len(self)), dtype=np.float32)
        offsets, ids, counts, _ = zip(*blocks, strict=True)
        ends = np.concatenate([[0], *map(np.diff, offsets)]).cumsum(dtype=np.int32)
        content = np.concatenate(counts), np.concatenate(ids), ends
        return csr_array(content, shape=(len(ends) - 1, len(self)))

    def mentions(self, texts: Sequence[str]) -> tuple[csr_array, Mentions]:
        """The texts' counts, and where each counted term stands.

        A name's parts have the name's place, a pair covers both its words, and a negated word
        reaches back to the negation. Offsets run on from text to text, with one between two texts.
        """
        words = self.read(encoded(texts))
        counted = self.count_words(words, len(texts))
        if self._linker is None:
            terms = (words.rows[:, CODE, None] >> TERM_SHIFT) - 1
            seconds, counts = words.rows[:, SECOND, None], np.ones(terms.shape)
        else:
            terms, seconds, counts = self._linker.links(words)
        if counted.foreign.any():
            is_foreign = counted.foreign[words.text_numbers(), None]
            terms, seconds = np.where(is_foreign, -1, terms), np.where(is_foreign, -1, seconds)
        wholes, links, places = words.wholes(), terms.shape[1], np.flatnonzero(terms >= 0)
        firsts = lasts = wholes[places // links]
        found = terms.take(places)
        if self._context is not None:
            more = np.flatnonzero(seconds >= 0)
            firsts = np.append(firsts, self._context.first_rows(words, wholes, more // links))
            lasts = np.append(lasts, wholes[more // links])
            found, places = np.append(found, seconds.take(more)), np.append(places, more)
        starts, ends = words.character_spans().T
        mentions = Mentions(starts[firsts], ends[lasts], found, counts.take(places))
        return self.matrix([counted]), mentions

    def without_boilerplate(self, texts: Sequence[str]) -> Sequence[str]:
        """The texts themselves, for an encoder or a teacher to read."""
        if self.boilerplate is None:
            return texts
        words = self.policy.find_words(encoded(texts))
        own = self._own_words(Words(words.text, words.rows.copy()))
        return words.texts_without(~np.isin(words.rows[:, START], own.rows[:, START]))

    def known_forms(self, words: Iterable[str]) -> KnownForms:
        """Those of the words whose own term is among these."""
        found = {word: self.ids.get(self.policy.term(word), -1) for word in words}
        found = {word: term for word, term in found.items() if term >= 0}
        return KnownForms(keys_of(list(found)), np.array(list(found.values()), np.int32))

    def _own_words(self, words: Words) -> Words:
        from spacy_dataless.kernel.phrases import drop_boilerplate, segment_keys

        segments = np.empty((len(words.rows), 2), np.uint64)
        segment_keys(*words, segments)
        return Words(words.text, words.rows[: drop_boilerplate(*words, segments, self._shingles)])

    @cached_property
    def _linker(self) -> "Linker | None":
        if self.policy.bridges is None:
            return None
        from spacy_dataless.features.linking import Linker

        return Linker(self.policy.bridges, self.lookup, bool(self.policy.foreign_words))

    @cached_property
    def _context(self) -> Context | None:
        if self.slips is None:
            return None
        return Context(self.policy, self.ids, self.core, self.lookup, self.slips)

    @cached_property
    def _shingles(self) -> np.ndarray:
        assert self.boilerplate is not None
        return exact_table(self.boilerplate, 0, room=16)

    @cached_property
    def _pairs(self) -> np.ndarray | None:
        # By the brackets, since folding turns a few ligatures into words with spaces.
        if not (pairs := [_PAIR.fullmatch(term) for term in self.ids if "[" in term]):
            return None
        ids, found = self.ids, list(filter(None, pairs))
        keys = pair_keys(np.array([ids[term] for pair in found for term in pair.group(2, 3)]))
        return exact_table(keys, np.array([2 * ids[pair[0]] + (not pair[1]) for pair in found]))
