"""What part each token can play in a phrase, judged without a tagger."""

from collections.abc import Collection
from dataclasses import dataclass

import numpy as np
import regex
from spacy.language import Language

from spacy_dataless.lexicon.runs import Runs
from spacy_dataless.lexicon.tokens import BREAK, Tokens

OTHER, COMMON, NAME = 0, 1, 2
"""Kinds of token and of phrase: stop words, numbers and marks; lower case; capitalised."""

_WORD = regex.compile(r"\p{L}[\p{L}\p{M}\p{N}.&+#'’·-]*")
_SENTENCE_OPENERS = {"", ".", "!", "?", ":", '"', "“", "«", "„", "¿", "¡", "*", "•"}
HYPHENS = {"-", "‐"}
_FALLBACK_STOP_WORDS = 100


@dataclass(frozen=True)
class Words:
    """A corpus's tokens, without the capitals that only open a sentence."""

    texts: list[str]
    lower: np.ndarray  # (words,): the number of each word's lower-case form
    is_stop: np.ndarray  # (words,)
    counts: np.ndarray  # (words,)
    only_opens: np.ndarray  # (words,): never seen later in a sentence
    ids: np.ndarray  # (tokens,)
    kinds: np.ndarray  # (tokens,)
    spaces: np.ndarray  # (tokens,)

    def among(self, texts: Collection[str]) -> np.ndarray:
        """(words,): whether each word is one of the texts."""
        return _among(self.texts, texts)

    def spell(self, start: int, end: int) -> str:
        """The text of a range of tokens."""
        pieces = (self.texts[self.ids[at]] + " " * int(self.spaces[at]) for at in range(start, end))
        return "".join(pieces).strip()


def classify_words(tokens: Tokens, nlp: Language) -> Words:
    """Give each token its kind."""
    stop_words = nlp.Defaults.stop_words
    numbers = {text: number for number, text in enumerate(tokens.words)}
    lower = np.array(
        [numbers.setdefault(text.lower(), len(numbers)) for text in tokens.words], dtype=np.int32
    )
    texts = list(numbers)
    lower = np.append(lower, np.arange(len(lower), len(texts), dtype=np.int32))
    counts = np.zeros(len(texts), dtype=np.int64)
    np.add.at(counts, tokens.ids, 1)

    is_word = np.array([text.isalpha() or bool(_WORD.fullmatch(text)) for text in texts])
    is_capitalised = lower != np.arange(len(texts))
    is_stop = _among(texts, stop_words) if stop_words else _commonest(counts * ~is_capitalised)
    kind = np.select([~is_word, is_capitalised], [OTHER, NAME], COMMON)
    # Where each character is a token (Chinese by default), stop words are also parts of words.
    if getattr(nlp.tokenizer, "segmenter", None) != "char":
        is_letter = np.array([len(text) == 1 for text in texts])
        kind[is_stop | (is_stop[lower] & is_letter)] = OTHER  # also "I"

    ids = tokens.ids.copy()
    openings = np.flatnonzero(_among(texts, _SENTENCE_OPENERS)[ids[:-1]]) + 1
    within = counts - np.bincount(ids[openings], minlength=len(texts))
    is_title = np.array([not text[1:2].isupper() for text in texts])  # not "US" or "WHO"
    usually_lower = is_title & (is_stop[lower] | (counts[lower] > within))
    # "New York" may open a sentence, though "new" is usually in lower case.
    before_name = (kind[ids[np.minimum(openings + 1, len(ids) - 1)]] == NAME) & (
        ~is_stop[lower] & (within > 0)
    )[ids[openings]]
    folded = openings[usually_lower[ids[openings]] & ~before_name]
    ids[folded] = lower[ids[folded]]

    kinds = kind.astype(np.int8)[ids]
    _join_hyphenated(kinds, ids, tokens.spaces, _among(texts, HYPHENS))
    return Words(texts, lower, is_stop, counts, within == 0, ids, kinds, tokens.spaces)


def _join_hyphenated(
    kinds: np.ndarray, ids: np.ndarray, spaces: np.ndarray, is_hyphen: np.ndarray
) -> None:
    """Give all of "Guinea-Bissau", "COVID-19" or "French-speaking" the kind of its first part."""
    hyphens = np.flatnonzero(is_hyphen[ids])
    hyphens = hyphens[~spaces[hyphens - 1] & ~spaces[hyphens] & (ids[hyphens + 1] != BREAK)]
    joined = np.zeros(len(ids), dtype=bool)
    joined[hyphens] = joined[hyphens + 1] = True
    tails = Runs.where(joined)
    kinds[joined] = np.repeat(kinds[tails.starts - 1], tails.lengths)


def _among(texts: list[str], wanted: Collection[str]) -> np.ndarray:
    return np.fromiter(map(wanted.__contains__, texts), dtype=bool, count=len(texts))


def _commonest(counts: np.ndarray) -> np.ndarray:
    """Stop words for a language that has no list."""
    how_many = min(_FALLBACK_STOP_WORDS, np.count_nonzero(counts) // 10)
    chosen = np.zeros(len(counts), dtype=bool)
    chosen[np.argsort(-counts, kind="stable")[:how_many]] = True
    return chosen
