"""A run of rows from one source: the unit that is read, scored and written."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from itertools import chain
from typing import TYPE_CHECKING, Any, TypeVar

from spacy_dataless.errors import DatalessError
from spacy_dataless.grouping import grouped
from spacy_dataless.io.columns import SAMPLE_ROWS, find_column, is_id, locate, same_name
from spacy_dataless.io.nested import is_rich_text, rich_text, value_at
from spacy_dataless.io.streams import as_text
from spacy_dataless.io.values import to_cell, to_json

if TYPE_CHECKING:
    from spacy.tokens import Doc
    from spacy.vocab import Vocab

MAX_ROWS = 2000
MAX_CHARACTERS = 1_000_000

Row = dict[str, Any]
Item = TypeVar("Item")


class Batch:
    """Rows and their texts. Formats that can keep their rows in a cheaper form subclass it."""

    texts: list[str]
    notes: tuple[str, ...] = ()  # How the source was read, for the line that tells the user.
    wrapper = ""  # The path of the list in the file that these rows came from, if any.
    label_columns: Sequence[str] = ()  # Those that the user named.
    folders: Sequence[str] = ()  # For each row, the subfolder of the corpus that holds its file.

    def __init__(self, where: str, positions: Sequence[int | str], text_column: str) -> None:
        self._where = where  # With a position after it, this is a row's place.
        self._positions = positions
        self.text_column: str | None = text_column  # None for a text that joins several.
        self.text_parts: dict[str, list[str]] = {}  # The columns that the user named, if any.

    @staticmethod
    def of_rows(
        rows: list[Row], where: str, positions: Sequence[int | str], text_column: str = "text"
    ) -> "Batch":
        batch = Batch(where, positions, text_column)
        batch.rows = rows
        batch.take_texts(text_column)
        return batch

    def __len__(self) -> int:
        return len(self._positions)

    @cached_property
    def rows(self) -> list[Row]:
        """Each row's fields, in their order."""
        return []

    @cached_property
    def fields(self) -> list[str]:
        """Every field name that any row has, in order of appearance."""
        return list(dict.fromkeys(chain.from_iterable(self.rows)))

    def place(self, index: int) -> str:
        """Where a row is, for messages: "posts.csv, line 12"."""
        return f"{self._where}{self._positions[index]}"

    def places(self) -> "Batch":
        """A batch that knows where these rows are, and holds none of them."""
        return Batch(self._where, self._positions, "text")

    def column(self, name: str) -> list[Any]:
        """Each row's value for a loosely matched name, or None where the row has none."""
        spellings = [field for field in self.fields if same_name(field, name)]
        if not spellings and "." in name:
            return [value_at(row, name) for row in self.rows]
        if len(spellings) <= 1:
            return self.field(spellings[0]) if spellings else [None] * len(self)
        keys = (find_column(row, name, self.place(index)) for index, row in enumerate(self.rows))
        return [None if key is None else row[key] for row, key in zip(self.rows, keys, strict=True)]

    def locate(self, name: str) -> str | None:
        """The column, or the path into one, that a user means by `name`."""
        if self.has_column(name):
            return name
        name = name.removeprefix(f"{self.wrapper}.")
        return locate(name, self.fields, self.rows[:SAMPLE_ROWS], self.place(0))

    def ids(self) -> dict[str, list[Any]]:
        """The columns by which the owner knows the rows."""
        paths = [field for field in self.fields if isinstance(field, str) and is_id(field)]
        if not paths and "data" in self.fields and any(self.column("data.id")):
            paths = ["data.id"]
        return {path: self.column(path) for path in paths}

    def named_texts(self, names: Iterable[str]) -> dict[str, list[str]]:
        """Columns as texts. "text" stands for the text column, whatever it is called."""
        return {
            name: self.texts if name == "text" else list(map(to_cell, self.column(name)))
            for name in names
        }

    def join_columns(self, first: str, more: Mapping[str, str]) -> None:
        """Add columns to the texts, a line apart. `more` maps the user's names to their paths."""
        self.text_parts = {first: self.texts} | {n: self.column_texts(more[n]) for n in more}
        if more:
            rows = zip(*self.text_parts.values(), strict=True)
            self.texts, self.text_column = ["\n".join(filter(None, row)) for row in rows], None

    def column_texts(self, name: str) -> list[str]:
        values = self.column(name)
        for index, value in enumerate(values):
            if isinstance(value, bytes):  # Older writers of Parquet store strings so.
                values[index] = as_text([value], self.place(index))
            elif isinstance(value, list | dict):
                parts = value if isinstance(value, list) and "." in name else [value]
                parts = [rich_text(part) if is_rich_text(part) else part for part in parts]
                if any(isinstance(part, list | dict | bytes) for part in parts):
                    raise DatalessError(
                        f"{self.place(index)}: {name!r} holds a {type(value).__name__}, not a "
                        f"text. Name another text column, or a field in it, as in {name}.body."
                    )
                values[index] = "\n".join(map(to_cell, parts))
        return list(map(to_cell, values))

    def has_column(self, name: str) -> bool:
        return any(same_name(field, name) for field in self.fields)

    def field(self, name: str) -> list[Any]:
        """Like `column`, for an exact name."""
        return [row.get(name) for row in self.rows]

    def documents(self, vocab: "Vocab") -> "Iterable[str | Doc]":
        """Each text, as a Doc with its annotation where the source has one."""
        return self.texts

    def verbatim_rows(self) -> list[Row]:
        """The rows for writing out, which may hold numbers as their source spelled them."""
        return self.rows

    def json_objects(self, without: Sequence[str] = ()) -> list[bytes]:
        """Each row as a JSON object on one line."""
        rows = self.verbatim_rows()
        if any(name in self.fields for name in without):
            rows = [{key: row[key] for key in row if key not in without} for row in rows]
        return list(map(to_json, rows))

    def cells(self) -> dict[str, Sequence[str]]:
        """Each field as a column of spreadsheet cells."""
        rows = self.verbatim_rows()
        return {name: [to_cell(row.get(name)) for row in rows] for name in self.fields}

    def take_texts(self, column: str) -> None:
        self.text_column, self.texts = column, self.field(column)
        if set(map(type, self.texts)) != {str}:
            self.texts = self.column_texts(column)


def in_batches(items: Iterable[Item], size: Callable[[Item], int]) -> Iterator[list[Item]]:
    """Group the items, up to the limits on rows and characters."""
    return grouped(items, size, MAX_CHARACTERS, MAX_ROWS)


def numbered_batches(
    rows: Iterable[tuple[int | str, Row]], where: str, text_column: str
) -> Iterator[Batch]:
    for group in in_batches(rows, lambda numbered: row_size(numbered[1])):
        numbers = [number for number, _ in group]
        yield Batch.of_rows([row for _, row in group], where, numbers, text_column)


def filled_lines(blocks: Iterable[list[bytes]]) -> Iterator[tuple[Sequence[int], list[bytes]]]:
    """Batches of line numbers and lines, leaving out blank lines."""
    first = 1
    for lines in blocks:
        numbers: Sequence[int] = range(first, first + len(lines))
        first += len(lines)
        if any(map(bytes.isspace, lines)):
            numbers = [n for n, line in zip(numbers, lines, strict=True) if not line.isspace()]
            lines = [line for line in lines if not line.isspace()]
        parts = -(-len(lines) // MAX_ROWS)  # Of one size, so that none is tiny.
        for part in range(parts):
            rows = slice(len(lines) * part // parts, len(lines) * (part + 1) // parts)
            yield numbers[rows], lines[rows]


def row_size(row: Row) -> int:
    return sum(len(value) for value in row.values() if isinstance(value, str))
