"""A finished classifier, labels-only or trained: tables that score, and a decision."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass
from functools import cached_property
from itertools import pairwise, starmap
from operator import length_hint
from typing import Any

import numpy as np

from spacy_dataless.errors import DatalessError, refuse_data_frame
from spacy_dataless.features.vectorizer import CHARACTERS_AT_ONCE
from spacy_dataless.features.words import encoded
from spacy_dataless.grouping import grouped
from spacy_dataless.labels import LabelSet
from spacy_dataless.models.decision import Decision, Mode, Predictions
from spacy_dataless.models.encoder_head import EncoderHead
from spacy_dataless.models.example_hashes import NO_EXAMPLES, ExampleHashes
from spacy_dataless.models.factored_table import FactoredTable
from spacy_dataless.models.table import Table
from spacy_dataless.parallel.threads import run_on_threads
from spacy_dataless.storage.bundle import Bundle, Part

TEXT = "text"  # The field that is the document itself.
MAX_TEXT_LENGTH = 20_000_000

_FEWEST_TEXTS, _MOST_TEXTS = 32, 4000
_PARTS_AT_ONCE = 16
_SAMPLED_TEXTS, _MOST_CHARACTERS = 200, 5 * CHARACTERS_AT_ONCE
_TEXT_CHARACTERS = 20  # A text takes about as long as so many characters, and each score as one.
# But the product of a factored table is only fast for dozens of texts at once, or hundreds.
_FACTORED_CHARACTERS, _FACTORED_LABELS_A_CHARACTER = 1000, 20
_SCORES_AT_ONCE = 500_000

Fields = Mapping[str, Sequence[str]]


@dataclass(frozen=True, eq=False)
class Classifier:
    decision: Decision
    tables: Mapping[str, Table]  # By the field that each one reads.
    head: EncoderHead | None = None
    examples: ExampleHashes = NO_EXAMPLES  # So that it is never scored on them.

    @property
    def labels(self) -> LabelSet:
        return self.decision.labels

    @cached_property
    def text_table(self) -> Table | None:
        """The table, if scoring takes nothing else than it and the text."""
        is_plain = len(self.tables) == 1 and self.head is None and not self.tells_languages
        return self.tables.get(TEXT) if is_plain else None

    @cached_property
    def tells_languages(self) -> bool:
        return any(table.vocabulary.policy.is_mixed for table in self.tables.values())

    def raw_scores(self, fields: Fields) -> tuple[np.ndarray, np.ndarray]:
        """Texts x classes, and whether each text holds evidence. A missing field adds nothing."""
        return _stacked(self._raw_part(fields, part) for part in self._parts(fields))

    def predict(self, fields: Fields, top_k: int | None = None) -> Predictions:
        parts = self._parts(fields)
        predictions = self.decision.empty(parts[-1].stop, top_k)

        languages: list[str | None] = [None] * (parts[-1].stop * self.tells_languages)

        def predict_part(part: slice) -> None:
            if languages:
                name = min(self.tables.keys() & fields.keys(), key=lambda own: (own != TEXT, own))
                policy = self.tables[name].vocabulary.policy
                languages[part] = policy.languages(encoded(fields[name][part]))
            self.decision(*self._raw_part(fields, part), predictions.part(part))

        # An encoder uses all cores by itself.
        run_on_threads(predict_part, parts, most=None if self.head is None else 1)
        return predictions._replace(languages=languages) if self.tells_languages else predictions

    def predict_stream(
        self, texts: Iterable[str], top_k: int | None = None
    ) -> Iterator[Predictions]:
        """Predictions for one batch after another. A list is one batch, being in memory already."""
        if isinstance(texts, str | bytes):
            raise DatalessError("Give a list of texts, not one text: predict_texts([text]).")
        refuse_data_frame(texts)
        most, done = _PARTS_AT_ONCE * most_at_once(top_k or len(self.labels.names)), 0
        stream = grouped(texts, length_hint, _PARTS_AT_ONCE * CHARACTERS_AT_ONCE, most)
        for batch in [texts] if isinstance(texts, list) else stream:
            try:
                yield self.predict({TEXT: batch}, top_k)
            except TypeError:
                _require_strings(batch, done)
                raise
            done += len(batch)

    def _parts(self, fields: Fields) -> list[slice]:
        """Runs of texts of about one size, each small enough for the processor's cache.

        The size is taken from a sample, since no other thread can work meanwhile.
        """
        given = [fields[name] for name in self.tables if name in fields]
        if not given:
            raise DatalessError(
                f"The model reads the fields {', '.join(self.tables)}, and none of them is given."
            )
        texts, labels = len(given[0]), len(self.labels.names)
        each = min(labels, max(_FACTORED_CHARACTERS, labels // _FACTORED_LABELS_A_CHARACTER))
        step = 1 + texts // _SAMPLED_TEXTS
        size = step * sum(sum(map(len, own[::step])) for own in given)
        size += texts * (_TEXT_CHARACTERS + each)
        count = -(-size // CHARACTERS_AT_ONCE)
        if count < 2 or (self.head is not None and size < MAX_TEXT_LENGTH):
            return [slice(0, texts)]
        count = min(count + count % 2, texts)
        return list(starmap(slice, pairwise(n * texts // count for n in range(count + 1))))

    def _raw_part(self, fields: Fields, part: slice) -> tuple[np.ndarray, np.ndarray]:
        found = [
            _score(table, fields[name][part])
            for name, table in self.tables.items()
            if name in fields
        ]
        if self.head is not None and len(fields.get(TEXT, ())):
            own_words = next(iter(self.tables.values())).vocabulary.without_boilerplate
            found.append(self.head.score(own_words(fields[TEXT][part])))
        scores, evidence = found[0]
        for more_scores, more_evidence in found[1:]:
            scores, evidence = scores + more_scores, evidence | more_evidence
        return scores, evidence

    def saved(self) -> tuple[dict[str, Any], dict[str, Part]]:
        settings: dict[str, Any] = {
            "labels": list(self.labels.to_mapping().items()),
            "literal": self.labels.literal,
            "mode": asdict(self.decision.mode),
            "rivalry": self.decision.rivalry,
            "pooled": self.decision.pooled,
            "tables": [],
            "encoder": None,
        }
        parts = self.examples.saved(self.labels)
        for number, (field, table) in enumerate(self.tables.items()):
            table_settings, table_parts = table.saved(f"table{number}-")
            settings["tables"].append({"field": field, **table_settings})
            parts |= table_parts
        if self.head is not None:
            settings["encoder"], head_parts = self.head.saved()
            parts |= head_parts
        return settings, parts

    @classmethod
    def restore(cls, settings: dict[str, Any], bundle: Bundle) -> "Classifier":
        mode = Mode(**settings["mode"])
        labels = LabelSet(dict(settings["labels"]), mode.fallback, settings.get("literal", True))
        tables = {
            table["field"]: FactoredTable.restore(table, bundle, f"table{number}-")
            for number, table in enumerate(settings["tables"])
        }
        head = EncoderHead.restore(settings["encoder"], bundle) if settings["encoder"] else None
        decision = Decision(labels, mode, settings["rivalry"], settings.get("pooled", False))
        return cls(decision, tables, head, ExampleHashes.restore(bundle, labels))


def _score(table: Table, texts: Sequence[str]) -> tuple[np.ndarray, np.ndarray]:
    """Texts that are far longer than their sample foretold are scored a few at a time."""
    if sum(map(len, texts)) <= _MOST_CHARACTERS:
        return table.score_encoded(encoded(texts), len(texts))
    check_length(max(map(len, texts)))
    groups = grouped(texts, len, CHARACTERS_AT_ONCE)
    return _stacked(table.score_encoded(encoded(own), len(own)) for own in groups)


def _stacked(scored: Iterable[tuple[np.ndarray, np.ndarray]]) -> tuple[np.ndarray, np.ndarray]:
    raw, evidence = zip(*scored, strict=True)
    return np.concatenate(raw), np.concatenate(evidence)


def most_at_once(label_count: int) -> int:
    """The size of a batch whose scores take a few megabytes."""
    return min(max(_SCORES_AT_ONCE // (label_count or 1), _FEWEST_TEXTS), _MOST_TEXTS)


def _require_strings(texts: Iterable[object], first: int) -> None:
    for position, text in enumerate(texts, first):
        if not isinstance(text, str):
            raise DatalessError(
                f"Text number {position} is a {type(text).__name__}, not a string. "
                'Use "" for a missing text, and nlp.pipe for Docs.'
            )


def check_length(longest: int) -> None:
    if longest > MAX_TEXT_LENGTH:
        raise DatalessError(
            f"A text has {longest:,} characters, and the limit is {MAX_TEXT_LENGTH:,}. "
            "Split it into chapters or pages, and classify those."
        )
