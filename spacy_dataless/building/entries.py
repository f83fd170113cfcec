"""Choosing a bridge's entries: which words are embedded, and which rarer forms go with each."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from itertools import takewhile

import regex

from spacy_dataless.features import letters
from spacy_dataless.features.bridge import LONGEST_FORM

WORD = regex.compile(r"\p{L}[\p{L}\p{M}]*")  # What a bridge lists.


@dataclass(frozen=True)
class EntryRule:
    # Each of the commonest words is an entry, since a stemmer joins some that differ in meaning.
    own_entries: int = 8000
    listed_forms: int = 60_000  # A rarer form finds its entry by its beginning.
    # Without a stemmer, words are forms of one another if only their last letters differ.
    longest_ending: int = 2
    shortest_stem: int = 5


RULE = EntryRule()


def choose_entries(
    words: Iterable[str], stem: Callable[[str], str] | None, most: int
) -> list[list[str]]:
    """Each entry's forms. Words, entries and forms all come commonest first."""
    entries: list[list[str]] = []
    by_stem: dict[str, list[list[str]]] = {}
    for rank, word in enumerate(words):
        if len(word.encode()) > LONGEST_FORM or not letters.folded(word):
            continue
        stems = [stem(word)] if stem else _beginnings(word)
        related = [entry for each in stems for entry in by_stem.get(each, ())]
        if related and rank >= RULE.own_entries:
            if rank < RULE.listed_forms:
                max(related, key=lambda entry: _shared_start(entry[0], word)).append(word)
        elif len(entries) < most:
            entries.append([word])
            for each in stems:
                by_stem.setdefault(each, []).append(entries[-1])
    return entries


def _shared_start(one: str, other: str) -> int:
    return sum(takewhile(bool, map(str.__eq__, one, other)))


def _beginnings(word: str) -> list[str]:
    if letters.is_unspaced(word):
        return [word]
    shortest = max(len(word) - RULE.longest_ending, RULE.shortest_stem)
    return [word, *(word[:length] for length in range(shortest, len(word)))]
