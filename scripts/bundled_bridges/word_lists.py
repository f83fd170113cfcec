"""The word lists of wordfreq, and the other spellings of the languages that have two."""

from functools import cache
from itertools import islice

import regex
import wordfreq
from wordfreq.chinese import simplify_chinese
from wordfreq.preprocess import preprocess_text

from spacy_dataless.building.entries import WORD
from spacy_dataless.features import letters

MOST_FORMS = 200_000
_COMMON, _TIMES_COMMONER = 1e-4, 30
_RESPELLED = [*range(0x132, 0x460), *range(0x3400, 0xA000)]


def frequencies(lang: str) -> dict[str, float]:
    """Of the commonest words, commonest first."""
    listed = wordfreq.get_frequency_dict(lang).items()
    found = dict(islice((pair for pair in listed if WORD.fullmatch(pair[0])), MOST_FORMS))
    wordfreq.get_frequency_dict.cache_clear()  # All lists together take gigabytes.
    wordfreq.get_frequency_list.cache_clear()
    return found


def english(most: int) -> dict[str, float]:
    """Without the other languages' common words, such as "nicht", which attract their like."""
    words = dict(islice(frequencies("en").items(), most))
    for lang in wordfreq.available_languages("small"):
        for word, frequency in wordfreq.get_frequency_dict(lang, "small").items():
            if frequency > max(_COMMON, _TIMES_COMMONER * words.get(word, 1)):
                del words[word]
    return words


@cache
def respellings(lang: str) -> dict[str, str]:
    """The letters that a list spells otherwise: traditional Chinese, and Serbian Cyrillic."""
    source = "sr" if lang == "sh" else lang
    listed = {
        letter: simplify_chinese(letter) if lang == "zh" else preprocess_text(letter, source)
        for letter in filter(str.isalpha, map(chr, _RESPELLED))
    }
    return {
        letter: spelling
        for letter, spelling in listed.items()
        if letters.folded(spelling) != letters.folded(letter)
    }


def respelled(words: dict[str, float], lang: str) -> dict[str, float]:
    """The words in the language's other script, in each of whose letters they may be met."""
    others: dict[str, list[str]] = {}
    for letter, spelling in respellings(lang).items():
        if letter == letter.lower() and spelling:
            others.setdefault(spelling, []).append(letter)
    pattern = regex.compile(r"\L<spellings>", spellings=list(others))
    return {
        pattern.sub(lambda found, n=n: others[found[0]][n], word): frequency
        for word, frequency in words.items()
        for n in (0, -1)
    }
