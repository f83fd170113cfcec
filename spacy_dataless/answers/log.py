"""The answers file: JSON Lines that grow by a row an answer, and that training reads."""

import os
import warnings
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import msgspec

from spacy_dataless.answers.choices import Answer
from spacy_dataless.errors import DatalessError, DatalessWarning
from spacy_dataless.io.batch import Batch, Row
from spacy_dataless.io.corpus import Corpus
from spacy_dataless.io.documents import source_batches
from spacy_dataless.io.gold import gold_labels, oracle_scores
from spacy_dataless.io.values import from_json, to_json
from spacy_dataless.storage.atomic import atomic_file
from spacy_dataless.training.documents import Labelled

_ROW_START = b'{"oracle":'  # By which an answers file, and a line that a crash cut short, is known.
_ANSWER_FIELDS = ("label", "labels", "scores", "error", "reply", "replies", "recheck")


class Item(NamedTuple):
    """A document to ask about."""

    texts: tuple[str, ...]  # One for each field.
    place: str
    id: Any = None
    extra: Mapping[str, Any] = {}  # More fields for its row.


class Entry(NamedTuple):
    """A row of the answers file."""

    texts: tuple[str, ...]
    answer: Answer | None  # None for a pass, and for a reply that could not be read.
    place: str
    row: Row

    @property
    def purpose(self) -> str | None:
        return self.row.get("purpose") or None

    @property
    def failed(self) -> bool:
        """Whether the reply could not be read, and nobody has given the row a label since."""
        return self.answer is None and "error" in self.row

    @property
    def example(self) -> Labelled | None:
        if self.answer is None:
            return None
        return Labelled(self.texts, self.answer.labels, self.place, self.answer.scores)

    def with_answer(self, answer: Answer | None, **notes: Any) -> "Entry":
        """The row with another answer, and these fields in place of any about the earlier one."""
        kept = {name: value for name, value in self.row.items() if name not in _ANSWER_FIELDS}
        first = {name: kept[name] for name in ("oracle", "purpose", "id", "place") if name in kept}
        return self._replace(answer=answer, row=first | _label_fields(answer) | notes | kept)


class AnswerLog:
    """The answers so far. Without a path, they are only held in memory."""

    def __init__(self, path: str | Path | None, fields: Sequence[str] = ("text",)) -> None:
        self.path = None if path is None else Path(path).expanduser()
        self.fields = tuple(fields)
        self.entries: list[Entry] = []
        if self.path is not None and _holds_rows(self.path):
            for batch in source_batches(Corpus(self.path, quiet=True), self.fields):
                self.entries += _entries(batch, self.fields)

    def require_writable(self) -> None:
        """Fail before an answer is paid for, and not after."""
        if self.path is None:
            return
        try:
            self.path.parent.mkdir(parents=True, exist_ok=True)
            self.path.open("ab").close()
        except OSError as error:
            raise DatalessError(
                f"Cannot write the answers to {self.path}: {error.strerror}. Name another file."
            ) from error

    def append(
        self, item: Item, answer: Answer | None, oracle: str, purpose: str | None = None
    ) -> Entry:
        """Add a row, which is on the disk when this returns."""
        return self.add(self.new_entry(item, answer, oracle, purpose))

    def new_entry(
        self, item: Item, answer: Answer | None, oracle: str, purpose: str | None = None
    ) -> Entry:
        row: Row = {"oracle": oracle, **({"purpose": purpose} if purpose else {})}
        row |= {"place": item.place} if item.id is None else {"id": item.id}
        row |= _label_fields(answer) | dict(zip(self.fields, item.texts, strict=True))
        row |= {name: value for name, value in item.extra.items() if name not in row}
        return Entry(item.texts, answer, item.place, row)

    def add(self, entry: Entry) -> Entry:
        if self.path is not None:
            with self.path.open("a+b") as file:
                # An editor may have saved the last line without its line break.
                file.seek(max(0, file.tell() - 1))
                file.write(b"" if file.read(1) in (b"", b"\n") else b"\n")
                file.write(to_json(entry.row) + b"\n")
                file.flush()
                os.fsync(file.fileno())
        self.entries.append(entry)
        return entry

    def rewrite(self, entries: Sequence[Entry]) -> None:
        """Replace all rows. After a crash, the file has either the old ones or the new."""
        if self.path is not None:
            with atomic_file(self.path, durable=True) as draft:
                draft.write_bytes(b"".join(to_json(entry.row) + b"\n" for entry in entries))
        self.entries = list(entries)


def beside_pipeline(folder: Path, ending: str) -> Path:
    """For a file that holds the user's texts, and so must not be shared with the pipeline."""
    named = folder.expanduser().resolve() if folder.name in ("", "..") else folder.expanduser()
    return named.parent / f"{named.name}.{ending}"


def _label_fields(answer: Answer | None) -> Row:
    if answer is None:
        return {"label": None}
    names = answer.labels
    is_plain = len(names) == 1 and not names[0].startswith("[")  # Or it would be read as a list.
    fields: Row = {"label": names[0]} if is_plain else {"labels": list(names)}
    return fields if answer.scores is None else fields | {"scores": dict(answer.scores)}


def _entries(batch: Batch, fields: Sequence[str]) -> Iterator[Entry]:
    labels = gold_labels(batch)
    texts = zip(*batch.named_texts(fields).values(), strict=True)
    rows = zip(texts, labels, oracle_scores(batch, labels), strict=True)
    for index, (text, names, scores) in enumerate(rows):
        answer = None if names is None else Answer(names, scores)
        yield Entry(text, answer, batch.place(index), batch.rows[index])


def _holds_rows(path: Path) -> bool:
    """Refuse a file that is something else, and drop a last line that a crash cut short."""
    if path.suffix.lower() != ".jsonl" or path.is_dir():
        raise DatalessError(f"Answers are kept as JSON Lines, so {path} must be a .jsonl file.")
    content = path.read_bytes() if path.exists() else b""
    whole, line_break, last = content.rpartition(b"\n")
    torn = _is_torn(last)
    kept = whole + line_break if torn else content
    if kept.strip() and not any(map(_is_answer, kept.splitlines())):
        raise DatalessError(
            f'{path} is not an answers file, since no row names an "oracle". Name a new file for '
            "the answers. Labelled rows of your own are examples."
        )
    if torn:
        os.truncate(path, len(kept))
        warnings.warn(
            f"The last line of {path} was cut short, and is dropped. Its text may be asked again.",
            DatalessWarning,
            stacklevel=2,
        )
    return bool(kept.strip())


def _is_answer(line: bytes) -> bool:
    try:
        return isinstance(row := from_json(line), dict) and "oracle" in row
    except ValueError:
        return False


def _is_torn(last: bytes) -> bool:
    written = last.rstrip(b"\0")  # After a power cut, a file can end in zeros.
    if not last or not _ROW_START.startswith(written[: len(_ROW_START)]):
        return False
    try:
        msgspec.json.decode(written)
    except ValueError as error:
        # A row that was closed and is still invalid is the user's own edit.
        was_closed = written.rstrip().endswith(b"}") or "trailing characters" in str(error)
        return "truncated" in str(error) or not was_closed
    return written != last
