"""The pieces of text on which term vectors learn to imitate an encoder."""

import random
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from spacy_dataless.building.pages import Article


@dataclass(frozen=True)
class PassageRule:
    leading_words: int = 1000  # Only an article's first are read.
    opening_words: int = 20
    # One passage of so many words is cut at random from each stretch.
    words: tuple[int, int] = (6, 18)
    stretch: int = 120
    # Labels are short, so a few passages are as short.
    phrase_words: tuple[int, int] = (2, 5)
    phrase_stretch: int = 200
    phrases: int = 2
    most_characters: int = 400  # For text without spaces.
    most: int = 400_000  # In all.


RULE = PassageRule()


def passages_of(article: Article) -> Iterator[str]:
    chance = random.Random(article.title)
    words = article.text.split(maxsplit=RULE.leading_words)[: RULE.leading_words]
    yield article.title
    yield " ".join(words[: RULE.opening_words])[: RULE.most_characters]
    for start in range(0, len(words), RULE.stretch):
        yield cut(words[start : start + RULE.stretch], RULE.words, chance)
    for start in range(0, len(words), RULE.phrase_stretch)[: RULE.phrases]:
        yield cut(words[start : start + RULE.phrase_stretch], RULE.phrase_words, chance)


def cut(words: Sequence[str], sizes: tuple[int, int], chance: random.Random) -> str:
    size = chance.randint(*sizes)
    start = chance.randint(0, max(len(words) - size, 0))
    return " ".join(words[start : start + size])[: RULE.most_characters]
