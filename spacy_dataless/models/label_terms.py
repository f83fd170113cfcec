"""Labels as weighted terms."""

import math
import re
import warnings
from collections import Counter
from collections.abc import Container, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np
from scipy.sparse import csr_array

from spacy_dataless.errors import DatalessWarning
from spacy_dataless.features.analyzer import STOP_MARK, TermPolicy, is_stop_word
from spacy_dataless.features.context import JOINER, NEGATED
from spacy_dataless.features.vectorizer import pair_term
from spacy_dataless.features.weighting import unit_rows
from spacy_dataless.features.words import Translated
from spacy_dataless.labels import LabelSet

_PARENT_WEIGHT = 0.4  # Of a parent's words, among its child's.
_NEGATING_TERMS = ("not", "_t", "non", "_no", "_never")  # "_t" ends "isn't".
_LINK_POWER = 0.5  # Under 1, a translated word leans less on its strongest link.
_NAMES_SHOWN = 10
_SHORTEST_HALF, _LONGEST_COMPOUND = 3, 30
_CODE = re.compile(r"([a-z]{1,3})\d+")
_NUMERALS = frozenset({"ii", "iii", "iv", "vi", "vii", "viii", "ix"})
_IDEOGRAPHS = "\u2e80"  # From here on, one character can be a word.

Bag = dict[str, float]


@dataclass(frozen=True)
class LabelTerms:
    """For each class, the terms that speak for it and against it."""

    positive: list[Bag]
    negative: list[Bag]
    # Terms that count only as part of a pair, and pairs that count for nothing.
    unweighted: frozenset[str] = frozenset()

    @classmethod
    def of(cls, labels: LabelSet, policy: TermPolicy, known: Container[str]) -> "LabelTerms":
        # A number or a letter can set apart parents and negatives as well as classes.
        given = dict.fromkeys(
            keywords
            for label in labels.classes
            for step in labels.lineage(label)
            for keywords in (() if step.name in labels.residual else step.keywords, step.negatives)
        )
        read = dict(zip(given, policy.translate(list(map(" ".join, given))), strict=True))
        wordings = {each: _terms(words, policy.unbridged, known) for each, words in read.items()}
        unweighted = {term for terms in wordings.values() for term in terms}
        paired = dict(zip(wordings, _with_designator_pairs(list(wordings.values())), strict=True))
        unweighted.difference_update(*paired.values())
        own = [
            [] if label.name in labels.residual else paired[label.keywords]
            for label in labels.classes
        ]
        for label, terms in zip(labels.classes, own, strict=True):
            if label.name in labels.complements.values():
                # "It is not urgent" is no evidence for "urgent".
                negated = [term for term in _without_stop_words(terms) if " " not in term]
                unweighted.update(pair_term(n, t, True) for n in _NEGATING_TERMS for t in negated)
                unweighted.update(_NEGATING_TERMS)
        # Without a vector, a stop word counts only where a label has nothing else to set it apart.
        contents = [frozenset(_without_stop_words(terms)) for terms in own]
        variants = Counter(
            content for content, _ in set(zip(contents, map(tuple, own), strict=True))
        )
        positive, negative = [], []
        for label, terms, content in zip(labels.classes, own, contents, strict=True):
            telling = [term for term in terms if term in known or not is_stop_word(term)]
            bag = _bag(telling if content and variants[content] == 1 else terms)
            bag |= _bag(_second_terms(terms, policy, known))
            lineage = labels.lineage(label)
            for parent in lineage[1:]:
                inherited = _bag(_without_stop_words(paired[parent.keywords]))
                bag = {term: _PARENT_WEIGHT * weight for term, weight in inherited.items()} | bag
            against = [term for ancestor in lineage for term in paired[ancestor.negatives]]
            words = [w for step in lineage for w in read.get(step.keywords, ())]
            positive.append(_with_other_links(bag, words, known))
            words = [w for step in lineage for w in read[step.negatives]]
            negative.append(_with_other_links(_bag(_without_stop_words(against)), words, known))
        return cls(positive, negative, frozenset(unweighted))

    def terms(self) -> list[str]:
        return sorted(self.unweighted.union(*self.positive, *self.negative))

    def distinctive(self) -> "LabelTerms":
        """Without what all classes share, or codes such as C1, if the rest sets them apart."""
        shared = set(self.positive[0]).intersection(*self.positive)
        codes = [list(filter(None, map(_CODE.fullmatch, bag))) for bag in self.positive]
        prefixes = set.intersection(*({code[1] for code in own} for own in codes))
        numbered = {code[0] for own in codes for code in own if code[1] in prefixes}
        for idle in (shared | numbered, shared):
            bags = [_without(bag, idle) for bag in self.positive]
            contents = {frozenset(_without_stop_words(list(bag))) for bag in bags}
            if len(contents - {frozenset()}) == len(bags):
                return replace(self, positive=bags)
        return self


def _without(bag: Bag, terms: set[str]) -> Bag:
    """Their pairs go too, but a negation of one stays."""
    parts = {term: [term] if term.startswith(NEGATED) else term.split(JOINER) for term in bag}
    return {term: weight for term, weight in bag.items() if terms.isdisjoint(parts[term])}


def as_matrix(bags: Sequence[Bag], ids: Mapping[str, int], weights: np.ndarray) -> csr_array:
    """Bags x terms, with rows of unit length."""
    columns = np.array([ids[term] for bag in bags for term in sorted(bag)], np.int32)
    values = np.array([bag[term] for bag in bags for term in sorted(bag)], np.float32)
    offsets = np.cumsum([0, *map(len, bags)], dtype=np.int32)
    return unit_rows(
        csr_array((values * weights[columns], columns, offsets), (len(bags), len(ids)))
    )


def warn_of_unknown_labels(labels: LabelSet, terms: LabelTerms, known: Container[str]) -> None:
    unknown = [
        name
        for name, bag in zip(labels.class_names, terms.positive, strict=True)
        if bag and not any(term in known for term in bag)
    ]
    if unknown:
        names = ", ".join(map(repr, unknown[:_NAMES_SHOWN]))
        more = f" and {len(unknown) - _NAMES_SHOWN} more" if len(unknown) > _NAMES_SHOWN else ""
        warnings.warn(
            f"The index knows no word of {names}{more}, so only the very words match. Add a "
            f'description, as in {{"{unknown[0]}": "what it is about"}}.',
            DatalessWarning,
            stacklevel=2,
        )


def _terms(words: Iterable[Translated], policy: TermPolicy, known: Container[str]) -> list[str]:
    """A word of another language stands as its strongest link, or as those of its pieces."""
    terms: list[str] = []
    for translated in words:
        word = translated.text
        if translated.pieces and not (translated.may_be_name and policy.term(word) in known):
            terms += translated.strongest_links()
            continue
        terms.append(policy.term(word))
        if terms[-1] in known:
            continue
        parts = [policy.term(part) for part in policy.name_parts(word)]
        # CardArrival is two words; xqztNet is a name.
        all_words = all(part in known or is_stop_word(part) for part in parts)
        if len(parts) > 1 and all_words:
            terms += parts
        else:
            terms += _halves(word, policy, known)
    return terms


def _with_other_links(bag: Bag, words: Iterable[Translated], known: Container[str]) -> Bag:
    """Each translated word's weight, shared among its links."""
    by_first = {next(iter(links)): links for word in words for links in word.pieces}
    shared: Bag = {}
    for term, weight in bag.items():
        links = by_first.get(term, {term: 1.0})
        shares = {t: own**_LINK_POWER for t, own in links.items() if t == term or t in known}
        scale = weight * sum(links.values()) / math.hypot(*shares.values())
        for other, share in shares.items():
            shared[other] = shared.get(other, 0) + scale * share
    return shared


def _halves(word: str, policy: TermPolicy, known: Container[str]) -> list[str]:
    """The two words in one such as "addcontact", if both are common enough to be negated."""
    cuts = range(_SHORTEST_HALF, len(word) - _SHORTEST_HALF + 1)
    for cut in cuts if word.isalpha() and len(word) <= _LONGEST_COMPOUND else ():
        halves = [policy.term(word[:cut]), policy.term(word[cut:])]
        if all(NEGATED + JOINER + half in known for half in halves):
            return halves
    return []


def _second_terms(terms: list[str], policy: TermPolicy, known: Container[str]) -> list[str]:
    """The index's pairs among the terms, as in "credit card" and "not working"."""
    pairs = (
        (NEGATED if first in policy.negating_terms else first) + JOINER + second
        for first, second in pairwise(terms)
    )
    return [pair for pair in pairs if pair in known]


def _with_designator_pairs(own: list[list[str]]) -> list[list[str]]:
    """Where labels differ by a number or a letter, it counts only beside its neighbour.

    A lone 2 says nothing about "type 2 diabetes", nor the word "a" about "vitamin A".
    """

    def is_designator(term: str) -> bool:
        sign = term.removeprefix(STOP_MARK)
        return sign.isdigit() or sign in _NUMERALS or (len(sign) == 1 and sign < _IDEOGRAPHS)

    # In "iOS 16.1" and "iOS 16.2", the neighbour is the number that they share.
    minors: dict[tuple[str, ...], set[str]] = {}
    for terms in own:
        for word, major, minor in zip(terms, terms[1:], [*terms[2:], ""], strict=False):
            if major.isdigit():
                minors.setdefault((word, major), set()).add(minor)
    versioned = {
        key for key, seen in minors.items() if len(seen) > 1 and all(map(str.isdigit, seen))
    }

    def beside(terms: list[str]) -> Iterator[tuple[int, str, bool]]:
        """Each designator's place, its neighbour, and whether that comes first."""
        for place, term in enumerate(terms):
            if place > 1 and term.isdigit() and tuple(terms[place - 2 : place]) in versioned:
                yield place, terms[place - 1], True
                continue
            if tuple(terms[place - 1 : place + 1]) in versioned:
                continue
            for other in (place - 1, place + 1) if is_designator(term) else ():
                neighbour = terms[other] if 0 <= other < len(terms) else None
                if neighbour and not is_designator(neighbour) and not is_stop_word(neighbour):
                    yield place, neighbour, other < place
                    break

    designators: dict[tuple[str, bool], set[str]] = {}
    for terms in own:
        for place, neighbour, is_first in beside(terms):
            designators.setdefault((neighbour, is_first), set()).add(terms[place])
    paired = [list(terms) for terms in own]
    for terms, changed in zip(own, paired, strict=True):
        for place, neighbour, is_first in beside(terms):
            if len(designators[neighbour, is_first]) > 1 or terms[place].isdigit():
                both = (neighbour, terms[place]) if is_first else (terms[place], neighbour)
                changed[place] = pair_term(*both, replaces_second=is_first)
    return paired


def _without_stop_words(terms: list[str]) -> list[str]:
    return [term for term in terms if not is_stop_word(term)]


def _bag(terms: list[str]) -> Bag:
    return {term: 1 + float(np.log(count)) for term, count in Counter(terms).items()}
