"""The term policy: which words a text holds, and the term that each one counts as."""

import re
import string
import unicodedata
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np
import Stemmer

from spacy_dataless.errors import DatalessError
from spacy_dataless.features import english, languages
from spacy_dataless.features.words import Translated, Words, encoded, find_words, listed
from spacy_dataless.kernel import inflections
from spacy_dataless.kernel.terms import LONGEST_WORD
from spacy_dataless.kernel.words import READS_SIGNS, SIGNS, SKIPS_ADDRESSES, SKIPS_MARKUP

if TYPE_CHECKING:
    from spacy_dataless.features.bridges import Bridges

STOP_MARK = "_"

_IDENTIFIER = re.compile(
    r"""
      (\D*\d){4}.*                  # four digits
    | (?=.{12}) \D*(\d+\D+){2}\d.*  # digits and letters by turns
    | (?=.*\d) [!-~]{20,} | [!-~]{32,}
    """,
    re.VERBOSE,
)
_SPACED_SETS = ("foreign_words", "negating_terms", "contrasting_terms")
_SILENT = dict.fromkeys(map(ord, "-\u00ad\u200c\u200d"))
_TURKIC_CAPITALS = {ord("I"): "ı", ord("İ"): "i"}


@dataclass(frozen=True)
class TermPolicy:
    """Saved whole with every index and model, so that a later spaCy cannot change it."""

    lang: str
    stemmer: str | None
    stop_words: frozenset[str]
    acronyms: frozenset[str]  # Kept when in capitals, though they spell a stop word.
    segmenter: str | None  # For languages written without spaces.
    # The rest is off in format 1. An index with term vectors has the first three.
    reads_signs: bool = False  # Emoji, and signs such as ? and $, are words.
    negating_terms: frozenset[str] = frozenset()  # The next few words are negated,
    contrasting_terms: frozenset[str] = frozenset()  # up to one of these.
    skips_addresses: bool = False  # Addresses, @names and keys hold no words, unless alone.
    skips_markup: bool = False  # Nor do HTML's tags, entities, comments and styles.
    foreign_words: frozenset[str] = frozenset()  # These show that a text is in another language.
    latin_only: bool = False  # So does any word in another script.
    bridges: "Bridges | None" = None  # Words of other languages then count as English terms.

    @classmethod
    def for_language(cls, lang: str, segmenter: str | None = None) -> "TermPolicy":
        lang, stop_words = languages.code_and_stop_words(lang)
        return cls(
            lang=lang,
            stemmer=languages.STEMMERS.get(lang),
            stop_words=frozenset(fold(word, lang) for word in stop_words),
            acronyms=languages.ACRONYMS.get(lang, frozenset()),
            segmenter=languages.choose_segmenter(lang, segmenter),
            skips_addresses=True,
            skips_markup=True,
        )

    def with_context(self) -> "TermPolicy":
        """For an index that learns what signs and negations mean."""
        if self.lang != "en":
            return replace(self, reads_signs=True)
        return replace(
            self,
            reads_signs=True,
            negating_terms=frozenset(map(self.term, english.NEGATING_WORDS.split())),
            contrasting_terms=frozenset(map(self.term, english.CONTRASTING_WORDS.split())),
        )

    def to_json(self) -> dict[str, Any]:
        optional = {
            "skips_addresses": self.skips_addresses,
            "skips_markup": self.skips_markup,
            "latin_only": self.latin_only,
            "reads_signs": self.reads_signs,
            "bridges": self.bridges and self.bridges.to_json(),
        } | {name: " ".join(sorted(getattr(self, name))) for name in _SPACED_SETS}
        return {
            "lang": self.lang,
            "stemmer": self.stemmer,
            "stop_words": sorted(self.stop_words),
            "acronyms": sorted(self.acronyms),
            "segmenter": self.segmenter,
        } | {name: value for name, value in optional.items() if value}

    @classmethod
    def from_json(cls, saved: dict[str, Any], bridges: "Bridges | None" = None) -> "TermPolicy":
        if bridges is None and "bridges" in saved:
            from spacy_dataless.features.bridges import Bridges  # English alone never needs it.

            bridges = Bridges.from_json(saved["bridges"])
        sets = {key: frozenset(saved[key]) for key in ("stop_words", "acronyms")}
        sets |= {name: frozenset(saved.get(name, "").split()) for name in _SPACED_SETS}
        return cls(**{**saved, **sets, "bridges": bridges})

    def __reduce__(self) -> tuple[Any, ...]:
        return TermPolicy.from_json, (self.to_json(), self.bridges)

    @property
    def text_lang(self) -> str:
        """The language of the texts. `lang` is that of the terms."""
        return self.lang if self.bridges is None else self.bridges.lang

    @cached_property
    def unbridged(self) -> "TermPolicy":
        return self if self.bridges is None else replace(self, bridges=None)

    @cached_property
    def _options(self) -> int:
        options = SKIPS_ADDRESSES * self.skips_addresses | READS_SIGNS * self.reads_signs
        return options | SKIPS_MARKUP * self.skips_markup

    def find_words(self, text: np.ndarray) -> Words:
        words = find_words(text, self.lang, self.segmenter, self._options)
        return words if self.bridges is None else self.bridges.read(words)

    @property
    def is_mixed(self) -> bool:
        return self.text_lang == languages.MIXED and self.bridges is not None

    def languages(self, text: np.ndarray) -> list[str | None]:
        """The language of each encoded text, if there are bridges and it has any to tell."""
        assert self.bridges is not None
        return self.bridges.names(self.unbridged.find_words(text))

    def words(self, text: str) -> list[tuple[int, str]]:
        """Each word with its offset."""
        return list(dict.fromkeys(listed(text, self.find_words(encoded([text])), parts=False)))

    def name_parts(self, word: str) -> list[str]:
        """The words in a name such as NHibernate or linq2sql; none for a plain word."""
        return [part for _, part in listed(word, self.find_words(encoded([word])), parts=True)]

    @property
    def changed_endings(self) -> str | None:
        """An ASCII word that ends in no such letter is its own term in lower case, or irregular."""
        if self.lang in languages.TURKIC:
            return None
        by_stemmer = {
            None: "",
            "english": english.SNOWBALL_LAST_LETTERS,
            english.STEMMER: inflections.LAST_LETTERS,
        }
        return by_stemmer.get(self.stemmer, string.ascii_lowercase)

    @property
    def irregular_words(self) -> frozenset[str]:
        return self.stop_words.union(english.IRREGULAR)

    @property
    def stem(self) -> Callable[[str], str] | None:
        return _stemmer(self.stemmer) if self.stemmer else None

    @cached_property
    def term(self) -> Callable[[str], str]:
        """A word's stem; a stop word itself, marked; a word with a digit or a symbol, unstemmed."""
        if self.bridges is not None:
            return lambda word: next(iter(self.terms(word)), word)
        # A closure spares attribute look-ups, and every new word comes through here.
        lang, stop_words, acronyms = self.lang, self.stop_words, self.acronyms
        stem, folds_plainly = _stemmer(self.stemmer), lang not in languages.TURKIC

        def term(word: str) -> str:
            if word.isascii() and word.isalpha() and folds_plainly:
                folded = word.lower()
            elif word in SIGNS:
                return STOP_MARK + word
            else:
                if not word.isalnum():
                    word = word[:1] + word[1:].replace(".", "").translate(_SILENT)
                folded = fold(word, lang)
                if folded.isascii() and not folded.isalpha():
                    return folded[:LONGEST_WORD]
            if folded in stop_words or len(folded) > LONGEST_WORD:
                return word if word in acronyms else STOP_MARK + folded[:LONGEST_WORD]
            return stem(folded)

        return term

    def terms(self, text: str) -> list[str]:
        """A word of another language stands as its strongest link, or as those of its pieces."""
        (words,), term = self.translate([text]), self.unbridged.term
        return [each for word in words for each in word.strongest_links() or [term(word.text)]]

    def translate(self, texts: Sequence[str]) -> list[list[Translated]]:
        """The words of a few short texts, such as labels, which mostly share a language."""
        if self.bridges is None:
            return [[Translated(word, [], True) for _, word in self.words(text)] for text in texts]
        return self.bridges.translate(self.unbridged.find_words(encoded(texts)))


def _stemmer(name: str | None) -> Callable[[str], str]:
    if name is None:
        return str
    if name == english.STEMMER:
        return english.stem
    try:
        snowball = Stemmer.Stemmer(name, 0).stemWord
    except KeyError:
        raise DatalessError(
            f"The installed PyStemmer has no {name} stemmer. Run: pip install --upgrade pystemmer"
        ) from None
    if name == "english":
        return english.restrained_snowball(snowball)
    return lambda word: snowball(word) or word


def fold(word: str, lang: str) -> str:
    """The word in one case and one Unicode form."""
    if lang in languages.TURKIC:
        word = unicodedata.normalize("NFKC", word).translate(_TURKIC_CAPITALS)
    if word.isascii():
        return word.lower()
    folded = unicodedata.normalize("NFKC", word).casefold().replace("i\u0307", "i")
    return unicodedata.normalize("NFC", folded)


def is_stop_word(term: str) -> bool:
    return term.startswith(STOP_MARK)


def is_identifier(term: str) -> bool:
    """Whether it looks like a long number, a part of one, a code or a key."""
    return _IDENTIFIER.fullmatch(term) is not None


def is_topical(term: str) -> bool:
    """Whether an index can say anything about the term."""
    return not is_stop_word(term) and not term.isdigit()
