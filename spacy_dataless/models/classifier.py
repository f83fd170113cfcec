"""A finished classifier, labels-only or trained: tables that score, and a decision."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass
from functools import cached_property
from operator import length_hint
from typing import Any

import numpy as np

from spacy_dataless.errors import DatalessError, refuse_data_frame
from spacy_dataless.grouping import grouped
from spacy_dataless.labels import LabelSet
from spacy_dataless.models.decision import Decision, Mode
from spacy_dataless.models.encoder_head import EncoderHead
from spacy_dataless.models.predictions import Predictions
from spacy_dataless.models.table import Table
from spacy_dataless.storage.bundle import Bundle, Part

TEXT = "text"  # The field that is the document itself.
MAX_TEXT_LENGTH = 20_000_000

_FEWEST_TEXTS, _MOST_TEXTS = 32, 4000
_CHARACTERS_AT_ONCE = 400_000
_SCORES_AT_ONCE = 500_000

Fields = Mapping[str, Sequence[str]]


@dataclass(frozen=True, eq=False)
class Classifier:
    decision: Decision
    tables: Mapping[str, Table]  # By the field that each one reads.
    head: EncoderHead | None = None

    @property
    def labels(self) -> LabelSet:
        return self.decision.labels

    @cached_property
    def text_table(self) -> Table | None:
        """The table, if scoring takes nothing else than it and the text."""
        return self.tables.get(TEXT) if len(self.tables) == 1 and self.head is None else None

    def raw_scores(self, fields: Fields) -> tuple[np.ndarray, np.ndarray]:
        """Texts x classes, and whether each text holds evidence. A missing field adds nothing."""
        for texts in fields.values():
            check_lengths(texts)
        parts = [
            table.score(table.vocabulary.count(fields[name]))
            for name, table in self.tables.items()
            if name in fields
        ]
        if not parts:
            raise DatalessError(
                f"The model reads the fields {', '.join(self.tables)}, and none of them is given."
            )
        if self.head is not None and len(fields.get(TEXT, ())):
            parts.append(self.head.score(fields[TEXT]))
        scores, evidence = parts[0]
        for more_scores, more_evidence in parts[1:]:
            scores, evidence = scores + more_scores, evidence | more_evidence
        return scores, evidence

    def predict(self, fields: Fields) -> Predictions:
        return self.decision(*self.raw_scores(fields))

    def predict_stream(self, texts: Iterable[str]) -> Iterator[Predictions]:
        """Predictions for one batch after another, in constant memory."""
        if isinstance(texts, str | bytes):
            raise DatalessError("Give a list of texts, not one text: predict_texts([text]).")
        refuse_data_frame(texts)
        most, done = most_at_once(len(self.labels.names)), 0
        for batch in grouped(texts, length_hint, _CHARACTERS_AT_ONCE, most):
            if set(map(type, batch)) != {str}:
                _require_strings(batch, done)
            yield self.predict({TEXT: batch})
            done += len(batch)

    def saved(self) -> tuple[dict[str, Any], dict[str, Part]]:
        settings: dict[str, Any] = {
            "labels": list(self.labels.to_mapping().items()),
            "mode": asdict(self.decision.mode),
            "rivalry": self.decision.rivalry,
            "tables": [],
            "encoder": None,
        }
        parts: dict[str, Part] = {}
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
        labels = LabelSet(dict(settings["labels"]), mode.fallback)
        tables = {
            table["field"]: Table.restore(table, bundle, f"table{number}-")
            for number, table in enumerate(settings["tables"])
        }
        head = EncoderHead.restore(settings["encoder"], bundle) if settings["encoder"] else None
        return cls(Decision(labels, mode, settings["rivalry"]), tables, head)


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


def check_lengths(texts: Iterable[str]) -> None:
    if (longest := max(map(len, texts), default=0)) > MAX_TEXT_LENGTH:
        raise DatalessError(
            f"A text has {longest:,} characters, and the limit is {MAX_TEXT_LENGTH:,}. "
            "Split it into chapters or pages, and classify those."
        )
