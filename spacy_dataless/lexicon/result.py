"""A learned lexicon, and the files that it writes."""

from dataclasses import dataclass
from itertools import zip_longest
from pathlib import Path
from typing import Any

from spacy_dataless.io.output import write_json_lines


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
