"""From seed phrases and unlabelled text to a lexicon, and the files that it writes."""

import warnings
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import zip_longest
from pathlib import Path
from typing import Any

import numpy as np
from spacy.language import Language
from spacy.tokens import Doc

from spacy_dataless.errors import DatalessError, DatalessWarning
from spacy_dataless.io.documents import Source
from spacy_dataless.io.output import write_json_lines
from spacy_dataless.lexicon.candidates import find_candidates
from spacy_dataless.lexicon.graph import PhraseGraph, build_graph
from spacy_dataless.lexicon.growth import (
    Category,
    RankedPatterns,
    grow_by_rote,
    grow_mutually,
    rank_patterns,
)
from spacy_dataless.lexicon.parsing import read_parsed
from spacy_dataless.lexicon.seeds import Seed, Seeds, locate_seeds, read_seeds
from spacy_dataless.lexicon.tokens import read_tokens
from spacy_dataless.lexicon.words import classify_words


@dataclass(frozen=True)
class Phrase:
    """A lexicon entry. Seeds have round 0."""

    text: str
    tokens: tuple[str, ...]
    round: int
    mentions: int


@dataclass(frozen=True)
class Context:
    """A pattern such as "offices in ?x"."""

    pattern: str
    score: float
    known: int  # of its phrases, those in the category
    phrases: int  # distinct phrases that stand in it


@dataclass(frozen=True)
class Lexicon:
    """Each category's phrases and context patterns, best first."""

    phrases: dict[str, list[Phrase]]
    contexts: dict[str, list[Context]]
    error_bound: float | None = None  # of the rote strategy

    def learned(self, category: str) -> list[str]:
        """A category's phrases without its seeds."""
        return [phrase.text for phrase in self.phrases[category] if phrase.round]

    def ruler_patterns(self) -> list[dict[str, Any]]:
        """Patterns for `entity_ruler` and `span_ruler`: the seeds, then the categories in turn.

        A name matches as spelled. A lower-case phrase matches in any case, so that it can open
        a sentence, unless a name has the same letters ("turkey" and "Turkey").
        """
        texts = {phrase.text for phrases in self.phrases.values() for phrase in phrases}
        names = {text.lower() for text in texts if text != text.lower()}
        in_turn = [
            (category, phrase)
            for of_rank in zip_longest(*self.phrases.values())
            for category, phrase in zip(self.phrases, of_rank, strict=True)
            if phrase
        ]
        return [
            {
                "label": category,
                "pattern": [{"LOWER": token} for token in phrase.tokens]
                if phrase.text.islower() and phrase.text not in names
                else phrase.text,
            }
            for category, phrase in sorted(in_turn, key=lambda entry: entry[1].round > 0)
        ]

    def write_patterns(self, path: str | Path, *, force: bool = False) -> None:
        """Write `ruler_patterns` as JSON Lines."""
        write_json_lines(path, self.ruler_patterns(), force)

    def write_contexts(self, path: str | Path, *, force: bool = False) -> None:
        """Write the context patterns as JSON Lines."""
        rows = [
            {"label": category, **vars(context)}
            for category, contexts in self.contexts.items()
            for context in contexts
        ]
        write_json_lines(path, rows, force)


STRATEGIES = ("mutual", "rote")
_CONTEXTS_KEPT = 100


def bootstrap_lexicon(
    corpus: Source,
    seeds: Seeds,
    *,
    size: int = 100,
    strategy: str = "mutual",
    nlp: Language | None = None,
) -> Lexicon:
    """Learn up to `size` new phrases for each category, and the contexts that they stand in.

    corpus: a path, a `Corpus` or a DocBin; or strings, Docs or rows.
    seeds: each category's phrases, or a file that holds them.
    nlp: gives the tokenizer, the stop words and, if it has a parser, noun chunks. Left out, it
        is a blank pipeline in the Docs' language, or in English.
    """
    if strategy not in STRATEGIES:
        raise DatalessError(f"There is no strategy {strategy!r}. Use {' or '.join(STRATEGIES)}.")
    if not isinstance(size, int) or size < 1:
        raise DatalessError(f"The size must be a whole number from 1 up, not {size!r}.")
    typed = read_seeds(seeds)
    items, nlp = read_parsed(corpus, nlp)
    graph, located = _index(items, typed, nlp)

    categories = [_start_category(graph, found) for found in located.values()]
    error_bound = None
    if strategy == "rote":
        error_bound = grow_by_rote(graph, categories, size)
    else:
        grow_mutually(graph, categories, size)

    phrases, contexts = {}, {}
    for name, category, ranked in zip(
        typed, categories, rank_patterns(graph, categories), strict=True
    ):
        found = {seed.typed for seed in located[name]}
        unseen = [text for text in typed[name] if text not in found]
        phrases[name] = _list_phrases(graph, category, unseen, nlp)
        contexts[name] = _list_contexts(graph, ranked)
        if not category.n_learned:
            warnings.warn(
                f"Nothing was learned for {name!r}: no other phrase stands in its seeds' "
                "contexts. Give it more seeds, or a larger corpus.",
                DatalessWarning,
                stacklevel=2,
            )
    return Lexicon(phrases, contexts, error_bound)


def _index(
    items: Iterable[str | Doc], seeds: dict[str, list[str]], nlp: Language
) -> tuple[PhraseGraph, dict[str, list[Seed]]]:
    tokens = read_tokens(items, nlp)
    if len(tokens.words) == 1:
        raise DatalessError("The corpus has no text. Give documents that mention the seeds.")
    words = classify_words(tokens, nlp)
    located = locate_seeds(seeds, words, nlp)
    every_seed = [seed for found in located.values() for seed in found]
    mentions = find_candidates(tokens, words, every_seed)
    del tokens

    # A seed that is never a candidate as a whole ("Bosnia and Herzegovina") counts as written.
    seed_keys = _keys(every_seed, words.ids)
    keys = mentions.keys(words.ids)
    covered = np.isin(seed_keys, keys[np.isin(keys, seed_keys)])
    del keys
    for seed, is_covered in zip(every_seed, covered, strict=True):
        if not is_covered:
            mentions += seed.mentions
    return build_graph(words, mentions), located


def _keys(seeds: list[Seed], ids: np.ndarray) -> np.ndarray:
    return np.concatenate([seed.mentions[:1].keys(ids) for seed in seeds])


def _start_category(graph: PhraseGraph, seeds: list[Seed]) -> Category:
    members = np.searchsorted(graph.phrase_keys, _keys(seeds, graph.words.ids))
    return Category(list(dict.fromkeys(members.tolist())), {seed.kind for seed in seeds})


def _list_phrases(
    graph: PhraseGraph, category: Category, unseen_seeds: list[str], nlp: Language
) -> list[Phrase]:
    entries = [
        (graph.spell_phrase(phrase), round_number, int(graph.mentions[phrase]))
        for phrase, round_number in zip(category.members, category.rounds, strict=True)
    ]
    entries[category.n_seeds : category.n_seeds] = [(text, 0, 0) for text in unseen_seeds]
    return [
        Phrase(text, tuple(token.text for token in nlp.tokenizer(text)), round_number, mentions)
        for text, round_number, mentions in entries
    ]


def _list_contexts(graph: PhraseGraph, ranked: RankedPatterns) -> list[Context]:
    kept = np.flatnonzero(ranked.members > ranked.rivals)[:_CONTEXTS_KEPT]
    return [
        Context(
            graph.spell_pattern(ranked.patterns[at]),
            float(ranked.scores[at]),
            int(ranked.members[at]),
            int(graph.breadths[ranked.patterns[at]]),
        )
        for at in kept
    ]
