"""The term policy: which words a text holds, and the term that each one counts as."""

import unicodedata
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import regex
import Stemmer

from spacy_dataless.errors import DatalessError
from spacy_dataless.terms import languages
from spacy_dataless.terms.english import inflection_stemmer

STOP_MARK = "_"
LONGEST_WORD = 64

# Within ASCII, only these marks can be part of a word; pieces.py relies on it.
JOINING_MARKS = ".-+#&"
_WORD = regex.compile(
    r"""
      \p{Latin}\p{M}* (?: \.\p{Latin}\p{M}*+ (?![\p{L}\p{N}]) )+                  # U.S.
    | (?: \.NET | (?i: (?<= (?<![\p{L}\p{M}\p{N}.]) (?:asp|vb|ado)? ) \.net ) ) (?![\p{L}\p{N}])
    | [A-Za-z] (?: \+\+ | \#(?!\p{L}) )                                           # C++, C#
    | [A-Za-z]{1,2} & [A-Za-z] (?![\p{L}\p{M}\p{N}])                              # R&D
    | (?: [euvxEUVX]-(?=[a-zA-Z]{3}) )?                                           # e-mail
      [\p{L}\p{N}] [\p{L}\p{M}\p{N}\u00ad\u200c\u200d]*
    """,
    regex.VERBOSE,
)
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

    @classmethod
    def for_language(cls, lang: str, segmenter: str | None = None) -> "TermPolicy":
        lang, stop_words = languages.code_and_stop_words(lang)
        return cls(
            lang=lang,
            stemmer=languages.STEMMERS.get(lang),
            stop_words=frozenset(fold(word, lang) for word in stop_words),
            acronyms=languages.ACRONYMS.get(lang, frozenset()),
            segmenter=languages.choose_segmenter(lang, segmenter),
        )

    def to_json(self) -> dict[str, Any]:
        return {
            "lang": self.lang,
            "stemmer": self.stemmer,
            "stop_words": sorted(self.stop_words),
            "acronyms": sorted(self.acronyms),
            "segmenter": self.segmenter,
        }

    @classmethod
    def from_json(cls, saved: dict[str, Any]) -> "TermPolicy":
        sets = {key: frozenset(saved[key]) for key in ("stop_words", "acronyms")}
        return cls(**{**saved, **sets})

    def __reduce__(self) -> tuple[Any, ...]:
        return TermPolicy.from_json, (self.to_json(),)

    def words(self, text: str) -> Iterator[tuple[int, str]]:
        """Each word with its offset. No word depends on anything beyond the nearest spaces."""
        for match in _WORD.finditer(text):
            if self.segmenter is None or match[0].isascii():
                yield match.start(), match[0]
            else:
                for offset, word in languages.segment(match[0], self.lang, self.segmenter):
                    yield match.start() + offset, word

    @cached_property
    def term(self) -> Callable[[str], str]:
        """A word's stem; a stop word itself, marked; a word with a digit or a symbol, unstemmed."""
        # A closure spares attribute look-ups, and every new word comes through here.
        lang, stop_words, acronyms = self.lang, self.stop_words, self.acronyms
        stem, folds_plainly = _stemmer(self.stemmer), lang not in languages.TURKIC

        def term(word: str) -> str:
            if word.isascii() and word.isalpha() and folds_plainly:
                folded = word.lower()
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
        return [self.term(word) for _, word in self.words(text)]


def _stemmer(name: str | None) -> Callable[[str], str]:
    if name is None:
        return str
    try:
        snowball = Stemmer.Stemmer(name, 0).stemWord
    except KeyError:
        raise DatalessError(
            f"The installed PyStemmer has no {name} stemmer. Run: pip install --upgrade pystemmer"
        ) from None
    if name == "english":
        return inflection_stemmer(snowball)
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


def is_topical(term: str) -> bool:
    """Whether an index can say anything about the term."""
    return not is_stop_word(term) and not term.isdigit()
