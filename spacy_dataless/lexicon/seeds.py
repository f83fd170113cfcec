"""Each category's seed phrases, and where and how the corpus spells them."""

import os
import warnings
from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
from spacy.language import Language

from spacy_dataless.errors import DatalessError, DatalessWarning
from spacy_dataless.io.label_files import read_label_file
from spacy_dataless.lexicon.runs import Runs
from spacy_dataless.lexicon.words import COMMON, Words

Seeds = Mapping[str, str | Iterable[str]] | str | os.PathLike[str]

_EXAMPLE = '{"place": ["Germany", "Japan"], "disease": ["malaria", "measles"]}'


def read_seeds(seeds: Seeds) -> dict[str, list[str]]:
    """Each category's distinct phrases. One string in place of a list is split at its commas."""
    given: object = seeds
    if isinstance(seeds, str | os.PathLike):
        given = read_label_file(os.fspath(seeds), id="")
        if isinstance(given, dict):  # The reader describes a bare name by itself.
            given = {name: [] if value == name else value for name, value in given.items()}
    if not isinstance(given, Mapping) or not given:
        raise DatalessError(
            f"The seeds must map each category to its phrases, as JSON, YAML or TOML: {_EXAMPLE}"
        )
    checked = {category: _phrases(category, value) for category, value in given.items()}
    owners: dict[str, str] = {}
    for category, phrases in checked.items():
        for phrase in phrases:
            _claim(owners, phrase, category)
    return checked


def _claim(owners: dict[str, str], phrase: str, category: str) -> None:
    """Note the category of a seed, and refuse a second one."""
    if owners.setdefault(phrase, category) != category:
        raise DatalessError(
            f"{phrase!r} is a seed of both {owners[phrase]!r} and {category!r}. "
            "Categories compete for phrases, so keep it in one."
        )


def _phrases(category: object, value: object) -> list[str]:
    if isinstance(value, str):
        value = value.replace(";", ",").split(",")
    texts: list[Any] = list(value) if isinstance(value, Iterable) else [value]
    if not category or not all(isinstance(text, str) for text in (category, *texts)):
        raise DatalessError(
            f"The category {category!r} needs a name and phrases that are text: {_EXAMPLE}"
        )
    phrases = [" ".join(text.split()) for text in texts if text.strip()]
    if not phrases:
        raise DatalessError(f"The category {category!r} has no seeds. Give it a few phrases.")
    return list(dict.fromkeys(phrases))


@dataclass(frozen=True)
class Seed:
    """One spelling of a seed in the corpus."""

    typed: str
    spelling: str
    kind: int
    mentions: Runs


def locate_seeds(seeds: dict[str, list[str]], words: Words, nlp: Language) -> dict[str, list[Seed]]:
    """The seeds that the corpus mentions. A category needs one; the others are warned of."""
    spellings = _find_spellings([text for texts in seeds.values() for text in texts], words, nlp)
    located = {
        category: _choose_spellings([spellings[text] for text in texts if spellings[text]])
        for category, texts in seeds.items()
    }
    missing, owners = [], dict[str, str]()
    for category, texts in seeds.items():
        for seed in located[category]:
            _claim(owners, seed.spelling, category)
        found = {seed.typed for seed in located[category]}
        if absent := [text for text in texts if text not in found]:
            missing.append(f"{', '.join(map(repr, absent))} ({category})")
    never = f"The corpus never mentions these seeds: {'; '.join(missing)}."
    if empty := [category for category in seeds if not located[category]]:
        raise DatalessError(
            f"{never} That leaves nothing to learn {', '.join(map(repr, empty))} from. "
            "Check their spelling, or choose phrases that are common in the corpus."
        )
    if missing:
        warnings.warn(f"{never} Learning from the others.", DatalessWarning, stacklevel=4)
    return located


def _find_spellings(texts: list[str], words: Words, nlp: Language) -> dict[str, list[Seed]]:
    """Each text's mentions in any letter case, by spelling, the commonest first."""
    # A Doc may hold a whole phrase as one merged token.
    splits = {
        text: sorted({tuple(token.lower_ for token in nlp.tokenizer(text)), (text.lower(),)})
        for text in texts
    }
    wanted = {word for ways in splits.values() for way in ways for word in way}
    numbers = {words.texts[number]: number for number in np.flatnonzero(words.among(wanted))}
    openers = words.among({way[0] for ways in splits.values() for way in ways})[words.lower]
    positions = np.flatnonzero(openers[words.ids])
    opening_words = words.lower[words.ids[positions]]

    spellings: dict[str, list[Seed]] = {text: [] for text in texts}
    for text, ways in splits.items():
        for way in ways:
            starts = positions[opening_words == numbers.get(way[0], -1)]
            for offset, word in enumerate(way[1:], start=1):
                starts = starts[words.lower[words.ids[starts + offset]] == numbers.get(word, -1)]
            found = Runs(starts, starts + len(way))
            keys = found.keys(words.ids)
            for key in Counter(keys.tolist()):
                mentions = found[keys == np.uint64(key)]
                start, end = mentions.starts[0], mentions.ends[0]
                kind = max(COMMON, int(words.kinds[start:end].max()))
                spellings[text].append(Seed(text, words.spell(start, end), kind, mentions))
        spellings[text].sort(key=lambda seed: -len(seed.mentions))
    return spellings


def _choose_spellings(seeds: list[list[Seed]]) -> list[Seed]:
    """Keep the case as typed ("Turkey"), unless the list was typed without regard to case."""
    as_typed = [next((way for way in ways if way.spelling == way.typed), None) for ways in seeds]
    unusual = [
        typed is None or 10 * len(typed.mentions) < len(ways[0].mentions)
        for typed, ways in zip(as_typed, seeds, strict=True)
    ]
    careless = 2 * sum(unusual) > len(seeds)
    kinds = {typed.kind for typed in as_typed if typed}
    chosen = []
    for ways, typed, is_unusual in zip(seeds, as_typed, unusual, strict=True):
        if typed and not (careless and is_unusual):
            chosen.append(typed)
        elif careless or ways[0].kind in kinds:
            chosen.append(ways[0])
    return chosen
