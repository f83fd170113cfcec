"""Telling a text's language, by naive Bayes on its words and their n-grams."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from spacy_dataless.features import letters
from spacy_dataless.features.words import Words
from spacy_dataless.kernel.bridging import score_languages
from spacy_dataless.kernel.hashing import exact_table, keys_of_lines
from spacy_dataless.kernel.words import END, KIND, START, TEXT_END
from spacy_dataless.storage.packed import pack, text_of, unpack

ENGLISH = 0  # Its place among the languages.
STEPS_A_NAT = 4  # The unit of gains and scores.


@dataclass(frozen=True)
class IdentifierRule:
    """A score is the log of how much likelier a language makes a text than rare words would."""

    loan: int = 6  # What an English word loses in another language, in steps.
    english_prior: int = 10  # For mixed languages: a name or two do not outweigh it.
    # A text is in a pipeline's language until another leads it by the prior, and until its score
    # falls under this share of that of English, which is then read, or of any other.
    own_prior: int = 18
    share_of_english: float = 0.88
    share_of_another: float = 0.55
    other_labels: float = 2.0  # What a label's fellows say of its language, in labels of its own.


RULE = IdentifierRule()


def pack_identifier(
    languages: Sequence[str], words: Sequence[str], grams: Sequence[str], gains: np.ndarray
) -> np.ndarray:
    """`gains` is the words, and then the n-grams, x the languages."""
    lines = {"languages": languages, "words": words, "grams": grams}
    return pack(gains=gains, **{name: "\n".join(own) for name, own in lines.items()})


class Identifier:
    def __init__(self, packed: np.ndarray) -> None:
        parts = unpack(packed)
        self.languages = text_of(parts["languages"]).split()
        self._gains = np.ascontiguousarray(parts["gains"])
        words, grams = (keys_of_lines(text_of(parts[name])) for name in ("words", "grams"))
        self._features = exact_table(np.r_[words, ~grams], np.arange(len(self._gains)))

    def scores(self, words: Words) -> np.ndarray:
        """Texts x languages."""
        rows = words.rows
        scores = np.zeros((np.count_nonzero(rows[:, KIND] == TEXT_END), len(self.languages)), "i4")
        scratch = letters.scratch((rows[:, END] - rows[:, START]).max(initial=0))
        tables = letters.common_table(), self._features, self._gains
        score_languages(*words, *tables, RULE.loan, *scratch, scores)
        return scores


def likeliest(scores: np.ndarray) -> np.ndarray:
    best = scores.argmax(axis=1)
    return best * (scores.max(axis=1) > scores[:, ENGLISH] + RULE.english_prior)


def likeliest_together(scores: np.ndarray, are_read: np.ndarray) -> np.ndarray:
    """Among English and the languages that are read. A text without words has no say."""
    usual = scores.sum(axis=0) / max(np.count_nonzero(scores.any(axis=1)), 1)
    candidates = np.r_[ENGLISH, np.flatnonzero(are_read)]
    return candidates[(scores + RULE.other_labels * usual)[:, candidates].argmax(axis=1)]


def own_unless_clear(scores: np.ndarray, own: np.ndarray) -> np.ndarray:
    """`own` has the places of the pipeline's language: several, if it has several standards."""
    home, english = scores[:, own].max(axis=1) + RULE.own_prior, scores[:, ENGLISH]
    found = np.where(home < RULE.share_of_english * english, ENGLISH, own[0])
    is_another = np.maximum(home, english) < RULE.share_of_another * scores.max(axis=1)
    return np.where(is_another, scores.argmax(axis=1), found)
