"""The one reader behind every command that takes texts."""

import logging
import os
import stat
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from copy import copy
from functools import partial
from io import BytesIO, StringIO
from itertools import chain, islice
from pathlib import Path
from typing import Any

from spacy_dataless.errors import DatalessError
from spacy_dataless.io.batch import Batch
from spacy_dataless.io.columns import (
    SAMPLE_ROWS,
    NoTextColumn,
    listed,
    no_such_column,
    repeats,
    same_name,
)
from spacy_dataless.io.folders import data_files, holds_rows, read_file_in, read_text_files
from spacy_dataless.io.formats import read_file
from spacy_dataless.io.tables import is_table, read_table

_MOST_NOTES = 8
_PEEKED_CHARACTERS, _ROW_CHARACTERS = 8_000_000, 100  # A row takes memory beyond its text.
_log = logging.getLogger(__name__)

Names = str | Sequence[str] | None
Reader = Callable[[str | None], Iterator[Batch]]  # Takes the name of the text column.


class Corpus:
    """The rows of a file, a folder, or standard input ("-"); or of several, one after another.

    A data frame, a list of rows or a file in memory can stand in their place. After the first full
    pass, what was read is logged in one sentence.
    """

    def __init__(
        self,
        source: Any,
        *,
        text_column: Names = None,
        label_column: Names = None,
        quiet: bool = False,
    ) -> None:
        if is_table(source):
            self._sources: list[_Source] = [
                _InMemory("the table", partial(read_table, source, "The table"))
            ]
        elif isinstance(source, StringIO | BytesIO):
            content, name = source.getvalue(), getattr(source, "name", "the buffer")
            data = content.encode() if isinstance(content, str) else content
            self._sources = [_InMemory(name, partial(read_file, Path(name), content=data))]
        else:
            sources = [source] if isinstance(source, str | os.PathLike) else source
            self._sources = list(map(_Source, sources))
        self.name = ", ".join(each.name for each in self._sources)
        self.paths = [each.path for each in self._sources if each.path is not None]
        self.text_columns, self.label_columns = _as_list(text_column), _as_list(label_column)
        self._spent, self._quiet, self._are_examples = False, quiet, False
        self._begun: Iterator[Batch] | None = None

    @classmethod
    def of_examples(
        cls, source: Any, text_column: Names = None, label_column: Names = None
    ) -> "Corpus":
        """Examples often come from another tool than the corpus, and may lack its text columns."""
        examples = cls(source, text_column=text_column, label_column=label_column)
        examples._are_examples = True
        return examples

    @property
    def repeatable(self) -> bool:
        """Whether it can be read again, which standard input and other pipes cannot."""
        return all(each.repeatable for each in self._sources)

    def peek(self) -> list[str]:
        """The first texts, which the next pass will not read again.

        Of a pipe it takes only the first batch, since the next may be long in coming.
        """
        rest, batches, size = self.batches(), [], 0
        for batch in rest:
            batches.append(batch)
            size += sum(map(len, batch.texts)) + _ROW_CHARACTERS * len(batch)
            if size > _PEEKED_CHARACTERS or not self.repeatable:
                break
        self._begun = chain(batches, rest)
        return [text for batch in batches for text in batch.texts]

    def batches(self) -> Iterator[Batch]:
        begun, self._begun = self._begun, None
        return begun or self._read()

    def _read(self) -> Iterator[Batch]:
        if self._spent:
            raise DatalessError(f"{self.name} can be read only once. Save it to a file first.")
        self._spent = not self.repeatable
        tally = _Tally()
        for source in self._sources:
            for name, read in source.tables():
                yield from map(tally.add, self._opened(read, name, source.repeatable))
        if not self._quiet:
            self._quiet = True
            _log.info(tally.sentence(self.name))

    def _opened(self, read: Reader, name: str, may_retry: bool) -> Iterator[Batch]:
        """By the named text columns; or, for examples, by their own; never by a label's column."""
        tries = [self.text_columns, *[[]] * bool(self._are_examples and self.text_columns)]
        errors = []
        for wanted in tries:
            batches = self._with_columns(read, name, wanted)
            try:
                return chain(list(islice(batches, 1)), batches)
            except NoTextColumn as error:
                errors.append(error)
            if not may_retry:
                break
            worded = errors[-1].candidates
            rest = [own for own in worded if not any(same_name(own, n) for n in self.label_columns)]
            if len(rest) == 1 < len(worded):
                tries.append(rest)
        raise errors[0]

    def _with_columns(self, read: Reader, name: str, wanted: list[str]) -> Iterator[Batch]:
        paths: dict[str, str] = {}
        for batch in read(wanted[0] if wanted else None):
            if not paths:
                wanted = _as_list([n for own in wanted for n in (own, *repeats(own, batch.fields))])
            for column in (*wanted[1:], *self.label_columns):
                if column not in paths:
                    paths[column] = self._path(batch, column, name)
            if wanted:
                batch.join_columns(wanted[0], {column: paths[column] for column in wanted[1:]})
            batch.label_columns = [paths[column] for column in self.label_columns]
            yield batch

    def _path(self, batch: Batch, column: str, name: str) -> str:
        if (path := batch.locate(column)) is not None:
            return path
        if column not in self.label_columns:
            raise no_such_column(column, batch.fields, name, batch.rows[:SAMPLE_ROWS])
        # A question of Label Studio's; or a file of corrections, given beside other examples.
        if "annotations" in batch.fields or (
            len(self._sources) > 1 and any(map(batch.has_column, ("label", "labels")))
        ):
            return column
        raise DatalessError(
            f"{name} has no column named {column!r} to take labels from. "
            f"Its columns are {listed(batch.fields)}."
        )

    def for_fields(self, fields: Sequence[str]) -> "Corpus":
        """The corpus for a model that reads these columns, and so may need no "text"."""
        if self.text_columns or "text" in fields:
            return self
        named = copy(self)
        named.text_columns = [fields[0]]
        return named

    def texts(self) -> Iterator[str]:
        for batch in self.batches():
            yield from batch.texts

    def includes(self, path: Path) -> bool:
        """Whether writing `path` would change this corpus, under any of its names."""
        return any(source.includes(path) for source in self._sources)


class _Source:
    def __init__(self, source: Any) -> None:
        self.path = None if str(source) == "-" else Path(source).expanduser()
        self.name = "standard input" if self.path is None else str(source)
        if self.path is not None and not (source and self.path.exists()):
            raise DatalessError(f"There is no file or folder named {self.name!r}. Check the path.")
        self.files = data_files(self.path) if self.path and self.path.is_dir() else []

    @property
    def repeatable(self) -> bool:
        return bool(self.path and (self.files or self.path.is_file()))

    def tables(self) -> Iterator[tuple[str, Reader]]:
        """The name and the reader of each part that has columns of its own."""
        if self.path is None or not self.files:
            yield self.name, partial(read_file, self.path)
        elif holds_rows(self.files[0]):
            for file in self.files:
                yield str(file), partial(read_file_in, self.path, file)
        else:
            yield self.name, partial(read_text_files, self.path, self.files)

    def includes(self, path: Path) -> bool:
        if self.path and self.files and path.resolve().is_relative_to(self.path.resolve()):
            return True
        with suppress(OSError, ValueError):  # No such file yet, or no real standard input.
            target = path.stat()
            if self.path is None:
                sources = [os.fstat(sys.stdin.fileno())]
            else:
                sources = [file.stat() for file in self.files or [self.path]]
            return stat.S_ISREG(target.st_mode) and any(
                os.path.samestat(target, source) for source in sources
            )
        return False


class _InMemory(_Source):
    def __init__(self, name: str, read: Reader) -> None:
        self.path, self.name, self._read = None, name, read

    @property
    def repeatable(self) -> bool:
        return True

    def tables(self) -> Iterator[tuple[str, Reader]]:
        yield self.name, self._read

    def includes(self, path: Path) -> bool:
        return False


class _Tally:
    def __init__(self) -> None:
        self._rows = self._empty = 0
        self._notes: dict[str, None] = {}

    def add(self, batch: Batch) -> Batch:
        self._rows += len(batch)
        self._empty += batch.texts.count("")
        columns = list(batch.text_parts) if batch.text_column is None else [batch.text_column]
        self._notes |= dict.fromkeys(batch.notes)
        if columns != ["text"]:
            self._notes[f"text in {' and '.join(map(repr, columns))}"] = None
        return batch

    def sentence(self, name: str) -> str:
        notes = [*self._notes][:_MOST_NOTES] + [f"{self._empty:,} empty"] * bool(self._empty)
        how = f" ({', '.join(notes)})" if notes else ""
        return f"Read {self._rows:,} text{'s' * (self._rows != 1)} from {name}{how}."


def _as_list(names: Names) -> list[str]:
    """A frame's columns can be named by numbers."""
    given = () if names is None else [names] if isinstance(names, str | int) else names
    return list(dict.fromkeys(map(str, given)))
