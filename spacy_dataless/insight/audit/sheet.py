"""A sample's answers in a file: the sheet that a person fills in, or an oracle's answers file.

Each row has an audit id, which names the draw and the row's text. On reading, the sample is drawn
again, and the answers count only if they are about its first rows with none picked out.
"""

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from itertools import takewhile
from pathlib import Path
from typing import NamedTuple

from spacy_dataless.answers.choices import Choices
from spacy_dataless.errors import DatalessError
from spacy_dataless.insight.agreement import Names
from spacy_dataless.insight.audit.draw import Draw
from spacy_dataless.io.batch import Batch, Row
from spacy_dataless.io.columns import NoTextColumn
from spacy_dataless.io.corpus import Corpus
from spacy_dataless.io.gold import AUDIT, gold_labels
from spacy_dataless.io.values import to_cell, to_json
from spacy_dataless.labels import LabelSet

AUDIT_ID = "audit id"
# It starts with a letter, so that no spreadsheet takes it for a number or a date.
_ID = re.compile(r"s(\d{1,40})-n(\d{1,12})-([0-9a-f]{16})")
_REDRAW = (
    "Write a new sheet that keeps its answers, and fill in the rest: audit --answers OLD --sheet "
    "NEW (write_audit_sheet in Python). An oracle fills in the rest by itself."
)


def audit_id(seed: int, size: int, key: int) -> str:
    return f"s{seed}-n{size}-{key:016x}"


class Reply(NamedTuple):
    names: Names | None
    place: str
    asked: bool  # An oracle's pass was asked, whereas a blank cell may not have been reached.


@dataclass(frozen=True)
class Recorded:
    path: str | Path
    seed: int  # Of the latest draw in the file.
    size: int
    replies: dict[int, Reply]  # By key, from all draws in the file.
    own: frozenset[int]  # The keys that were first asked for the latest draw's seed.

    @classmethod
    def read(cls, path: str | Path, labels: LabelSet) -> "Recorded":
        replies: dict[int, Reply] = {}
        draws: list[tuple[int, int, int]] = []
        for batch in _batches(path):
            columns = batch.column(AUDIT_ID), batch.column("oracle"), batch.column("error")
            rows = zip(gold_labels(batch, labels), *columns, strict=True)
            for index, (names, cell, oracle, error) in enumerate(rows):
                if match := _ID.fullmatch(to_cell(cell).strip()):
                    key = int(match[3], 16)
                    draws.append((int(match[1]), int(match[2]), key))
                    if names is not None or key not in replies or replies[key].names is None:
                        replies[key] = Reply(names, batch.place(index), bool(oracle and not error))
        if not draws:
            raise DatalessError(
                f"{path} is not from an audit, since no row has an {AUDIT_ID!r}. Labelled rows "
                "that were not drawn at random would give wrong figures. Draw a sample with audit "
                "--sheet or --oracle."
            )
        seed = draws[-1][0]
        sizes, keys = zip(*(draw[1:] for draw in draws if draw[0] == seed), strict=True)
        return cls(path, seed, max(sizes), replies, frozenset(keys))

    def answers(self, draw: Draw, choices: Choices) -> list[Names | None]:
        """For the draw's first rows, up to the last that is answered."""
        keys, learned = list(draw.distinct()), draw.classifier.examples.labels
        given = {key for key, own in self.replies.items() if own.names is not None or own.asked}
        if not given:
            raise DatalessError(f"{self.path} has no answers yet. Fill in its first column.")
        if given.issubset(learned):
            raise DatalessError(
                f"The model learned from every answer in {self.path}, so they cannot test it. "
                "Audit it again: a new sample leaves those documents out."
            )
        present = list(takewhile(self.replies.__contains__, keys))
        if not given.intersection(present) or given & self.own & set(keys[len(present) :]):
            raise DatalessError(
                f"The answers in {self.path} are not a random sample of this corpus. Rows were "
                "deleted, or it was drawn from another corpus, or for a model with other "
                f"examples. {_REDRAW}"
            )
        while present[-1] not in given:
            present.pop()
        if 2 * len(given.intersection(present)) < len(present):
            raise DatalessError(
                f"Most rows of {self.path} are skipped, so the rest are no random sample. "
                "Answer the rows in the order in which they were written, and stop where you like."
            )
        replies = {key: self.replies[key] for key in present}
        found = {key: valid_names(own.names, choices, own.place) for key, own in replies.items()}
        return draw.answered(found)


def valid_names(names: Names | None, choices: Choices, place: str) -> Names | None:
    """An answer as the label set spells it. It may have been typed, or given for other labels."""
    answer = choices.read(names, place, for_audit=True)
    return None if answer is None else answer.labels


def sheet_rows(draw: Draw, earlier: Recorded | None) -> list[Row]:
    """Each text once, in the order drawn. A guess would sway whoever answers, so there is none."""
    exclusive = draw.classifier.decision.mode.exclusive_classes
    replies = {} if earlier is None else earlier.replies
    return [
        {
            "label" if exclusive else "labels": _cell(replies.get(key), exclusive),
            **row.cells,
            "found at": row.item.place,
            "purpose": AUDIT,  # Training passes such rows over.
            AUDIT_ID: audit_id(draw.seed, draw.size, key),
        }
        for key, row in draw.distinct().items()
    ]


def _cell(reply: Reply | None, exclusive: bool) -> str:
    if reply is None or reply.names is None:
        return ""
    return reply.names[0] if exclusive and len(reply.names) == 1 else to_json(reply.names).decode()


def _batches(path: str | Path) -> Iterator[Batch]:
    """None for a file of another kind. An answers file can begin with training's answers."""
    for column in (AUDIT_ID, "oracle"):
        with suppress(NoTextColumn):
            yield from Corpus(path, text_column=column, quiet=True).batches()
            return
