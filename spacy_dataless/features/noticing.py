"""The language of a whole corpus, from a sample of its texts."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from spacy_dataless.errors import DatalessError
from spacy_dataless.features.analyzer import TermPolicy
from spacy_dataless.features.foreign import noticing_other_languages
from spacy_dataless.features.languages import MIXED, bridged_languages, no_bridge
from spacy_dataless.features.vectorizer import Vocabulary
from spacy_dataless.features.words import Words, encoded
from spacy_dataless.kernel.terms import OWN_WORD
from spacy_dataless.kernel.words import CODE


@dataclass(frozen=True)
class NoticingRule:
    texts: int = 400
    characters: int = 300  # Of each.
    mixed: float = 0.03  # From this share of texts in other languages, a corpus is mixed.
    # Prose with this share of English stop words is English, and no identifier need be loaded.
    stop_words: float = 0.2


RULE = NoticingRule()


class Noticed(NamedTuple):
    lang: str
    shares: dict[str, float]  # Of the sampled texts, largest first.

    def __str__(self) -> str:
        if self.lang != MIXED:
            return f"The texts are in the language {self.lang!r}."
        listed = ", ".join(
            f"{lang} {share:.0%}" for lang, share in self.shares.items() if share >= 0.01
        )
        return f"The texts are in several languages ({listed}), and each is read in its own."


def notice_language(texts: Sequence[str]) -> Noticed:
    """English, where nothing speaks against it."""
    chosen = np.random.default_rng(0).permutation(len(texts))[: RULE.texts]
    sample = [text for at in chosen if (text := texts[at][: RULE.characters].strip())]
    english = Vocabulary(noticing_other_languages(TermPolicy.for_language("en")))
    words = english.read(encoded(sample))
    stop_words = np.count_nonzero(words.rows[:, CODE] & OWN_WORD) / max(len(words.rows), 1)
    foreign = english.count_words(words, len(sample)).foreign
    if not sample or (foreign.mean() < RULE.mixed and stop_words > RULE.stop_words):
        return Noticed("en", {"en": 1.0})
    return _identified(words, foreign)


def _identified(words: Words, foreign: np.ndarray) -> Noticed:
    from spacy_dataless.features import identifier
    from spacy_dataless.features.bridges import IDENTIFIER, bundled_part

    known = identifier.Identifier(bundled_part(IDENTIFIER))
    scores, codes = known.scores(words), np.array(known.languages)
    if np.mean(foreign & (scores.max(axis=1) < identifier.RULE.own_prior)) > 0.5:
        raise DatalessError(no_bridge("CODE", "the texts' language"))
    usual = identifier.likeliest(scores.sum(axis=0, keepdims=True))[0]
    found = codes[identifier.own_unless_clear(scores, np.array([usual]))]
    lang, are_read = str(codes[usual]), np.isin(found, ["en", *bridged_languages()])
    if np.mean(are_read & (found != lang)) >= RULE.mixed:
        lang, found = MIXED, codes[identifier.likeliest(scores)]
    elif lang not in ("en", *bridged_languages()):
        raise DatalessError(no_bridge(lang, f"the texts' language, {lang!r}"))
    counts = Counter(found.tolist()).most_common()
    return Noticed(lang, {code: count / len(found) for code, count in counts})
