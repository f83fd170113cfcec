"""The table by which languages are told apart, from their word lists."""

from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from itertools import islice

import numpy as np
import wordfreq

from scripts.bundled_bridges import word_lists
from spacy_dataless.features import letters
from spacy_dataless.features.identifier import STEPS_A_NAT, pack_identifier
from spacy_dataless.kernel.bridging import GRAM_BYTES


@dataclass(frozen=True)
class FeatureRule:
    words: int = 2000  # The commonest of each language.
    rarest_word: float = 3e-7  # A word gains nothing from being commoner up to this frequency.
    grams: int = 2500
    gram_words: int = 25_000  # The n-grams are counted in so many of the commonest words.
    rarest_gram: float = 1e-5
    gram_weight: float = 0.25  # They overlap. A character of an unspaced script counts in full.


RULE = FeatureRule()


def build_identifier() -> np.ndarray:
    """It knows the languages without a bridge too, so as not to take them for others."""
    words, grams = {}, {}
    for lang, listed in _lists():
        words[lang] = {}
        for word, frequency in listed.items():
            if not letters.is_unspaced(word):
                words[lang].setdefault(letters.folded(word), frequency)
        grams[lang] = _gram_shares(listed)
    common_words = sorted({word for own in words.values() for word in islice(own, RULE.words)})
    common_grams = sorted({gram for own in grams.values() for gram in islice(own, RULE.grams)})
    weights = np.where(list(map(letters.is_unspaced, common_grams)), 1, RULE.gram_weight)
    gains = [
        np.rint(_gains(words, common_words, RULE.rarest_word)),  # Whole nats compress well.
        _gains(grams, common_grams, RULE.rarest_gram) * weights[:, None],
    ]
    steps = np.rint(STEPS_A_NAT * np.vstack(gains)).astype(np.uint8)
    return pack_identifier(list(words), common_words, common_grams, steps)


def _lists() -> Iterator[tuple[str, dict[str, float]]]:
    for lang in sorted(wordfreq.available_languages(), key=lambda lang: (lang != "en", lang)):
        listed = dict(islice(word_lists.frequencies(lang).items(), 3 * RULE.gram_words))
        if lang == "sh":  # Its script is all that the list can tell of its standards.
            yield "hr", listed
            yield "sr", word_lists.respelled(listed, lang)
        elif lang == "zh":
            both = word_lists.respelled(listed, lang) | listed
            yield lang, dict(Counter(both).most_common())
        else:
            yield lang, listed


def _gram_shares(listed: Mapping[str, float]) -> dict[str, float]:
    """Commonest first. N-grams stand in for the rarer words, so those count for more."""
    counts = Counter[str]()
    for word, frequency in islice(listed.items(), RULE.gram_words):
        spelled, weight = letters.folded(word), frequency**0.5
        if letters.is_unspaced(word):  # Its words are not found until its language is known.
            weight = frequency * 1e3
        for at in range(len(spelled)):
            counts[spelled[at:].encode()[:GRAM_BYTES].decode(errors="ignore")] += weight
    total = counts.total()
    return {gram: count / total for gram, count in counts.most_common()}


def _gains(lists: Mapping[str, Mapping[str, float]], chosen: list[str], floor: float) -> np.ndarray:
    shares = np.array([[own.get(each, 0) for each in chosen] for own in lists.values()])
    return np.log(shares.T.clip(min=floor) / floor)
