"""The tables by which the kernel turns words into terms, and Python's part: stemming."""

from collections.abc import Sequence
from itertools import repeat
from typing import NamedTuple

import numpy as np

from spacy_dataless.errors import DatalessError
from spacy_dataless.features import english, stem_filter
from spacy_dataless.features.analyzer import STOP_MARK, TermPolicy
from spacy_dataless.features.words import Words
from spacy_dataless.kernel import terms as kernel
from spacy_dataless.kernel.hashing import (
    CACHE_PROBES,
    empty_table,
    exact_table,
    keys_of,
    keys_of_lines,
    put_all,
    values_of,
)
from spacy_dataless.kernel.terms import FOREIGN_WORD, OWN_WORD, TERM_SHIFT
from spacy_dataless.kernel.words import SIGNS
from spacy_dataless.storage.bundle import Bundle

HASH_MARK = "#"
_CACHED_FORMS = 250_000


class KnownForms(NamedTuple):
    """The keys of common words, commonest first, and their terms: a cache that starts warm."""

    keys: np.ndarray
    terms: np.ndarray

    def parts(self) -> dict[str, np.ndarray]:
        return {"form-keys": self.keys, "form-terms": self.terms}

    @classmethod
    def among(cls, bundle: Bundle, prefix: str = "") -> "KnownForms | None":
        if prefix + "form-keys" not in bundle.parts:
            return None
        return cls(bundle.array(prefix + "form-keys"), bundle.array(prefix + "form-terms"))


def hashed(terms: Sequence[str]) -> list[str]:
    """Terms that match the same words, and do not spell them."""
    return [f"{HASH_MARK}{key:016x}" for key in keys_of(terms).tolist()]


class TermLookup:
    """With `spellings`, new terms join `ids`, and the word in which each came joins that list."""

    def __init__(
        self,
        policy: TermPolicy,
        ids: dict[str, int],
        forms: KnownForms | None,
        spellings: list[str] | None,
    ) -> None:
        self._policy, self._ids, self._spellings = policy.unbridged, ids, spellings
        self.stemmed: list[str] = []  # When growing: the distinct words, in order of appearance.
        terms, grows = list(ids), spellings is not None
        keys = keys_of(terms)
        places = [n for n, term in enumerate(terms) if HASH_MARK in term and term[0] == HASH_MARK]
        keys[places] = [int(terms[place][1:], 16) for place in places]
        self._terms = exact_table(keys, np.arange(len(terms)))
        irregular = keys_of([*policy.irregular_words, *policy.foreign_words])
        self._forms = empty_table(_CACHED_FORMS)
        self._forms.fill(0)  # Takes the memory now, and not word by word.
        # The commonest words come first, and so get the slots that are looked at first.
        common = sorted(policy.irregular_words.union(SIGNS))
        common += [*map(str.title, common), *map(str.upper, common), *policy.foreign_words]
        common_keys = keys_of(common)
        if not grows:  # Every text has stop words, so they are worth knowing from the start.
            self._remember(common_keys, self._codes(common, np.zeros(0)))
        if forms is not None:
            # The code of a common word also says in which language it is common.
            regular = values_of(exact_table(common_keys, 0), forms.keys) < 0
            codes = forms.terms[regular].astype(np.int64) + 1 << TERM_SHIFT
            self._remember(forms.keys[regular], codes)
        needs_every_word = grows or places or policy.foreign_words
        stems = stem_filter.OPEN if needs_every_word else stem_filter.stem_filter(policy, terms)
        stems_itself = policy.stemmer == english.STEMMER
        rules = np.array([_changed_endings(policy), grows, stems.reach, stems_itself], np.int64)
        self._tables = (
            self._forms,
            self._terms,
            exact_table(irregular, 0),
            rules,
            stems.letters,
            stems.stems,
        )

    def __call__(self, words: Words) -> None:
        """Fill in the words' codes."""
        keys = np.empty(len(words.rows), np.uint64)
        scratch = np.empty(2 * kernel.LONGEST_WORD, np.uint8)
        if absent := kernel.look_up(*words, keys, *self._tables, scratch):
            are_parts = np.empty(absent, np.int64)
            lines = np.empty(3 * len(words.text), np.uint8)
            count, size = kernel.gather_absent(*words, keys, empty_table(absent), are_parts, lines)
            distinct = str(lines[: size - 1].data, "utf-8").split("\n")
            codes = self._codes(distinct, are_parts[:count])
            kernel.fill_absent(words.rows, codes)
            # A name's part adds no term, but the same letters as a word of their own would.
            kept = (
                slice(count) if self._spellings is None else (are_parts[:count] == 0).nonzero()[0]
            )
            self._remember(keys[kept], codes[kept])

    def ids_in(self, lines: str) -> np.ndarray:
        """The id of the term on each line, among those that were given; or -1."""
        return values_of(self._terms, keys_of_lines(lines))

    def find(self, terms: list[str]) -> list[int]:
        """Each term's id, or -1."""
        return self._ids_of(terms).tolist()

    def _ids_of(self, terms: list[str]) -> np.ndarray:
        if self._spellings is None:
            return values_of(self._terms, keys_of(terms))
        return np.fromiter(map(self._ids.get, terms, repeat(-1)), np.int64, len(terms))

    def _codes(self, words: list[str], are_parts: np.ndarray) -> np.ndarray:
        terms, foreign = list(map(self._policy.term, words)), self._policy.foreign_words
        if self._spellings is not None:
            self._grow(words, terms, are_parts.tolist(), self._spellings)
        codes = self._ids_of(terms) + 1 << TERM_SHIFT
        if foreign:
            is_own = np.fromiter(map(str.startswith, terms, repeat(STOP_MARK)), bool, len(terms))
            is_own &= np.fromiter(map(str.isalnum, words), bool, len(words))  # Not a sign.
            is_foreign = np.fromiter(map(foreign.__contains__, words), bool, len(words))
            codes |= np.where(is_own, OWN_WORD, FOREIGN_WORD * is_foreign)
        return codes

    def _grow(
        self, words: list[str], terms: list[str], are_parts: list[int], spellings: list[str]
    ) -> None:
        ids = self._ids
        for word, term, is_part in zip(words, terms, are_parts, strict=True):
            if not is_part:
                self.stemmed.append(word)
                if term not in ids:
                    ids[term] = len(ids)
                    spellings.append(word)
        if len(ids) > kernel.MOST_TERMS:
            raise DatalessError(
                f"The texts hold over {kernel.MOST_TERMS:,} different words. Take out encoded "
                "attachments and other data that is not text."
            )

    def _remember(self, keys: np.ndarray, codes: np.ndarray) -> None:
        put_all(self._forms, keys, codes, CACHE_PROBES)


def _changed_endings(policy: TermPolicy) -> int:
    """A bit for each last letter after which an ASCII word's term may not be the word itself."""
    if (letters := policy.changed_endings) is None:
        return kernel.NO_SHORTCUT
    return sum(1 << (ord(letter) & 31) for letter in letters)
