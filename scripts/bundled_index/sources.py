"""The bundled index's articles and passages, from a folder of public text."""

import json
import random
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path

from xopen import xopen

from spacy_dataless.building import passages
from spacy_dataless.building.pages import Article

ARTICLES, VITAL_TITLES = "wikipedia/en*/*.jsonl*", "wikipedia/vital-titles*"
CONCEPTS = 45_000
MOST_LINES = 100_000  # Of each everyday source.
LONGEST_LINE = 30  # In words.
SHARE_WITH_PHRASE = 0.6  # Of the longer lines.
# These files hold definitions and questions, on which a sentiment model only guesses.
TONELESS = re.compile(r"wordnet|_questions")
_READ_FOR_TITLES, _LONGEST_TITLE = 300, 4  # In words.
_WORD = re.compile(r"\w+")


def read_articles(folder: Path) -> list[Article]:
    articles = []
    for path in sorted(folder.glob(ARTICLES)):
        with xopen(path, "rb") as file:
            articles += [Article(row["title"], row["text"]) for row in map(json.loads, file)]
    return articles


def vital_titles(folder: Path) -> frozenset[str]:
    with xopen(min(folder.glob(VITAL_TITLES)), encoding="utf-8") as file:
        return frozenset(file.read().splitlines())


def everyday_passages(folder: Path) -> Iterator[tuple[str, bool]]:
    """Each passage, and whether it is a whole line that may have a tone."""
    for path in sorted(folder.glob("everyday/*.txt*")):
        with xopen(path, encoding="utf-8") as file:
            lines = list(dict.fromkeys(file.read().splitlines()))
        chance = random.Random(0)
        chance.shuffle(lines)
        for words in map(str.split, lines[:MOST_LINES]):
            yield " ".join(words[:LONGEST_LINE]), not TONELESS.search(path.name)
            if len(words) > passages.RULE.words[0] and chance.random() < SHARE_WITH_PHRASE:
                yield passages.cut(words, passages.RULE.phrase_words, chance), False


def choose_concepts(
    folder: Path, articles: Sequence[Article], everyday: Sequence[str]
) -> list[Article]:
    """The vital articles, and then those whose titles other texts mention most."""
    vital = vital_titles(folder)
    texts: dict[str, str] = {}
    for title, text, _ in articles:  # A newer lead joins the older text.
        texts[title] = f"{text}\n{texts.get(title, '')}"
    # As in a link, only the first letter's case is free.
    wordings = {title: tuple(_WORD.findall(title[:1].lower() + title[1:])) for title in texts}
    wanted, mentions = set(wordings.values()), Counter[tuple[str, ...]]()
    for text in (*texts.values(), *everyday):
        words = _WORD.findall(text[: 7 * _READ_FOR_TITLES])[:_READ_FOR_TITLES]
        firsts = [word[0].lower() + word[1:] for word in words]
        shifted = [firsts, *(words[place:] for place in range(1, _LONGEST_TITLE))]
        for size in range(1, _LONGEST_TITLE + 1):
            mentions.update(wanted.intersection(zip(*shifted[:size], strict=False)))
    ranked = sorted(
        texts, key=lambda title: (title not in vital, -mentions[wordings[title]], title)
    )
    # A redirect repeats its target's text.
    by_opening = {texts[title][:200]: title for title in reversed(ranked)}
    chosen = [title for title in ranked if by_opening[texts[title][:200]] == title][:CONCEPTS]
    return [Article(title, texts[title]) for title in sorted(chosen)]
