"""Reading CSV and TSV. A cell stays the string that it was."""

import csv
from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from functools import cached_property, partial
from itertools import chain, compress, islice
from typing import Any, NamedTuple

from spacy_dataless.errors import DatalessError
from spacy_dataless.grouping import grouped
from spacy_dataless.io.batch import MAX_CHARACTERS, MAX_ROWS, Batch, Row
from spacy_dataless.io.columns import SAMPLE_ROWS, has_words, same_name
from spacy_dataless.io.footers import FOOTER_NOTE, LAST_ROWS, footer_rows
from spacy_dataless.io.headers import (
    NO_HEADER,
    Header,
    fit,
    is_comment,
    is_row_count,
    likely_header,
    named_header,
    read_header,
)
from spacy_dataless.io.streams import MAX_ROW_BYTES, without_fence
from spacy_dataless.io.values import unescape_formulas

SEPARATORS = ",;\t|"
ONE_COLUMN = "\udfff"  # A separator that decoded text cannot hold.

_SAMPLE_CHARACTERS = 2_000_000


class _Layout(NamedTuple):
    separator: str
    padded: bool  # Typed with a space after each separator.
    header_line: int  # The last one, if the header has several.
    header: Header


class CsvBatch(Batch):
    def __init__(
        self, columns: dict[str, list[str]], name: str, numbers: Sequence[int], column: str
    ) -> None:
        super().__init__(f"{name}, line ", numbers, column)
        self._columns = columns
        self.fields = list(columns)
        self.texts = unescape_formulas(columns[column])

    @cached_property
    def rows(self) -> list[Row]:
        names = self.fields
        return [dict(zip(names, row)) for row in zip(*self._columns.values())]  # noqa: B905

    def field(self, name: str) -> list[Any]:
        return list(self._columns[name]) if name in self._columns else [None] * len(self)

    def column_texts(self, name: str) -> list[str]:
        return unescape_formulas(super().column_texts(name))

    def cells(self) -> dict[str, Sequence[str]]:
        return dict(self._columns)


def read_csv(blocks: Iterator[list[bytes]], name: str, wanted: str | None) -> Iterator[Batch]:
    lines = without_fence(map(bytes.decode, chain.from_iterable(blocks)))
    head = next(grouped(lines, len, _SAMPLE_CHARACTERS), [])
    if all(line.isspace() for line in head):
        return
    layout = _layout(head, name, wanted)
    _, names, text_column, notes = layout.header
    for numbers, cells, footer in _records(chain(head, lines), layout, name):
        columns = {column: cells[at :: len(names)] for at, column in enumerate(names)}
        if len(names) > 1 and layout.header_line and text_column in columns[text_column]:
            numbers, columns = _without_headers(numbers, columns)
        if numbers:
            batch = CsvBatch(columns, name, numbers, text_column)
            batch.notes = notes + (FOOTER_NOTE,) * footer
            yield batch


def _without_headers(
    numbers: list[int], columns: dict[str, list[str]]
) -> tuple[list[int], dict[str, list[str]]]:
    """Files that were joined end to end repeat their header."""
    rows = zip(*columns.values(), strict=True)
    kept = [not all(map(same_name, row, columns)) for row in rows]
    return [*compress(numbers, kept)], {name: [*compress(columns[name], kept)] for name in columns}


def _layout(head: list[str], name: str, wanted: str | None) -> _Layout:
    """The header decides the separator: a sniffer is misled by the texts' punctuation."""
    samples = {mark: sample_rows(head, mark) for mark in SEPARATORS + ONE_COLUMN}
    named = {
        mark: position
        for mark, (_, rows) in samples.items()
        if (position := named_header(rows, wanted)) is not None
    }
    candidates = (
        named
        or {
            mark: position
            for mark, (_, rows) in samples.items()
            if (position := likely_header(rows)) is not None
            # Without a known name, only a regular table shows that its first line is a title.
            and (not any(rows[:position]) or len({len(row) for row in rows[position:] if row}) == 1)
        }
    )
    if not candidates:
        raise DatalessError(f"{name} has no header row. Add one that names the column 'text'.")

    def merit(mark: str) -> tuple[int, bool]:
        rows, at = samples[mark][1], candidates[mark]
        if at != NO_HEADER:  # This wins over any count of rows.
            return SAMPLE_ROWS + len(rows[at]), mark == ONE_COLUMN
        rows = list(filter(None, rows))
        fitting = (own for own in rows if len(own) == len(rows[0]) > 1)
        # A comma before a space is punctuation. Most rows must fit, or there is one column.
        count = sum(mark == "\t" or not own[-1].startswith(" ") for own in fitting)
        return len(rows) // 2 if mark == ONE_COLUMN else count, mark == ONE_COLUMN

    separator = max(candidates, key=merit)
    (numbers, rows), at = samples[separator], candidates[separator]
    header = read_header(rows, at, wanted, name)
    is_spaced = len(rows[at]) > 1 and all(cell.startswith(" ") for cell in rows[at][1:])
    last_line = numbers[header.end - 1] if header.end else 0
    return _Layout(separator, is_spaced and separator != "\t", last_line, header)


def sample_rows(lines: list[str], separator: str) -> tuple[list[int], list[list[str]]]:
    """The first rows and their line numbers, read without complaint."""
    reader = csv_reader(lines, separator, strict=False)
    numbers, rows, number = [], [], 1
    with suppress(csv.Error):
        for row in islice(reader, SAMPLE_ROWS):
            numbers.append(number)
            rows.append(row)
            number = reader.line_num + 1
    return numbers, rows


def _records(
    lines: Iterator[str], layout: _Layout, name: str
) -> Iterator[tuple[list[int], list[str], bool]]:
    """Batches of rows of data: line numbers, all their cells, and whether a footer follows."""
    columns = layout.header.columns
    width, size, text_at = len(columns), 0, columns.index(layout.header.text_column)
    above, stray = "", 0  # The last row's first cell, and a line that may continue a text.
    numbers: list[int] = []
    cells: list[str] = []  # Flat, since a list for each row would keep the collector busy.
    last: deque[list[str]] = deque(maxlen=LAST_ROWS)
    for number, row in _rows(lines, layout, name):
        if number <= layout.header_line:
            continue
        content = "".join(row)
        last.append(row)
        # In a single column, "" is a row with an empty text.
        if content.strip() or (width, row) == (1, [""]):
            if size >= MAX_CHARACTERS or len(numbers) == MAX_ROWS:
                yield numbers, cells, False
                numbers, cells, size = [], [], 0
            if len(row) < width and text_at and above and has_words(row[0]) > has_words(above):
                stray = stray or number
            elif stray and len(row) >= width:  # So it was no footer.
                raise DatalessError(
                    f"{name}, line {stray}: the row is short, and starts with words where the one "
                    "above has none. If it goes on with a text, put quotes around that text. If it "
                    "is a note, remove it."
                )
            above = row[0]
            numbers.append(number)
            cells += row if len(row) == width else fit(row, width, f"{name}, line {number}")
            size += len(content)
    footer = footer_rows(list(last), text_at, name)
    kept = max(0, len(numbers) - footer)
    yield numbers[:kept], cells[: kept * width], bool(footer)


def _rows(lines: Iterator[str], layout: _Layout, name: str) -> Iterator[tuple[int, list[str]]]:
    """Each row but for comments, with the number of its first line."""
    width, number = len(layout.header.columns), 1
    tabs = width - 1 if layout.separator == "\t" else 0
    taken: list[str] = []  # The lines of the row that is being read.
    again: deque[str] = deque()  # Lines that a stray quote had swallowed.

    def feed() -> Iterator[str]:
        while line := again.popleft() if again else next(lines, ""):
            taken.append(line)
            yield line

    new_reader = partial(csv_reader, separator=layout.separator, skipinitialspace=layout.padded)
    reader = new_reader(feed(), strict=True)
    while True:
        try:
            if (row := next(reader, None)) is None:
                break
            if len(taken) > 1 and tabs and all(line.count("\t") == tabs for line in taken):
                raise csv.Error("whole rows between two stray quotes")
        except csv.Error as error:
            if layout.separator not in ("\t", ONE_COLUMN):
                raise DatalessError(
                    f"{name}, line {number}: not a valid CSV row ({error}). Close each "
                    'quoted cell, and double the quotes inside it: "a ""quoted"" word".'
                ) from error
            # The quotes are part of the text, as in most TSV files and typed lists.
            again.extendleft(reversed(taken[1:]))
            del taken[1:]
            row = taken[0].rstrip("\r\n").split(layout.separator)
            reader = new_reader(feed(), strict=True)
        is_bare = len(row) == 1 and taken[0][0] != '"'
        if not (is_bare and (is_row_count(row) or (width > 1 and is_comment(row)))):
            yield number, row
        number += len(taken)
        taken.clear()


def csv_reader(lines: Iterable[str], separator: str, **options: bool) -> Any:
    csv.field_size_limit(max(csv.field_size_limit(), MAX_ROW_BYTES))
    return csv.reader(lines, delimiter=separator, **options)  # type: ignore[arg-type]
