"""The short passages on which a sentence encoder teaches term vectors."""

from collections.abc import Iterable, Iterator

from spacy_dataless.building.pages import Article

_PASSAGE_WORDS = 20
_FEWEST_WORDS = 9
_STRIDE_WORDS = 160
_MOST_WORDS = 1000
_MOST_CHARACTERS = 400  # For text without spaces.


def passages_of(articles: Iterable[Article]) -> Iterator[str]:
    for article in articles:
        yield article.title
        words = article.text.split(maxsplit=_MOST_WORDS)[:_MOST_WORDS]
        for start in range(0, len(words) - _FEWEST_WORDS + 1, _STRIDE_WORDS):
            yield " ".join(words[start : start + _PASSAGE_WORDS])[:_MOST_CHARACTERS]
