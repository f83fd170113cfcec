"""CSV and TSV. A cell is read as the string that it was, and written safe for a spreadsheet."""

import csv
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from functools import cached_property
from itertools import chain, islice
from tempfile import TemporaryFile
from typing import IO, Any, NamedTuple

from spacy_dataless.errors import DatalessError
from spacy_dataless.io.batch import Batch, Row, even_slices
from spacy_dataless.io.columns import (
    SAMPLE_ROWS,
    fit,
    likely_header,
    name_columns,
    named_header,
)
from spacy_dataless.io.json_rows import ADDED_FIELDS, cats_objects
from spacy_dataless.io.streams import MAX_ROW_BYTES, check_row_size
from spacy_dataless.io.values import escape_formulas, to_json, unescape_formulas
from spacy_dataless.models.predictions import Predictions

_SEPARATORS = ",;\t|"
_FENCE = "```"
_ONE_COLUMN = "\udfff"  # A separator that decoded text cannot hold.

Records = tuple[list[int], list[list[str]]]  # Rows, after the lines on which they start.


class _Layout(NamedTuple):
    separator: str
    padded: bool  # Typed with a space after each separator.
    header_line: int
    columns: list[str]
    text_column: str
    closing: list[str] | None  # The end of the Markdown fence that the table was copied in.


class CsvBatch(Batch):
    def __init__(
        self, columns: dict[str, Sequence[str]], name: str, numbers: Sequence[int], column: str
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
    first_blocks = list(islice(blocks, 2))
    head = list(chain.from_iterable(first_blocks))
    if all(line.isspace() for line in head):
        return
    layout = _layout(head, name, wanted)
    for numbers, rows in _records(chain(first_blocks, blocks), layout, name):
        regular = set(map(len, rows)) == {len(layout.columns)} and numbers[0] > layout.header_line
        if layout.closing or not (regular and all(row[0].strip() for row in rows)):
            numbers, rows = _tidied(numbers, rows, layout, name)
        for part in even_slices(len(rows)):
            cells = zip(layout.columns, zip(*rows[part], strict=True), strict=True)
            yield CsvBatch(dict(cells), name, numbers[part], layout.text_column)


def _tidied(numbers: list[int], rows: list[list[str]], layout: _Layout, name: str) -> Records:
    """The rows below the header that hold something, each with one cell a column."""
    width = len(layout.columns)
    kept_numbers, kept = [], []
    for number, row in zip(numbers, rows, strict=True):
        # In a single column, "" is a row with an empty text.
        holds_something = any(map(str.strip, row)) or (width == 1 and row == [""])
        if number > layout.header_line and holds_something and row != layout.closing:
            kept_numbers.append(number)
            kept.append(row if len(row) == width else fit(row, width, f"{name}, line {number}"))
    return kept_numbers, kept


def _layout(head: list[bytes], name: str, wanted: str | None) -> _Layout:
    """The header decides the separator: a sniffer is misled by the texts' punctuation."""
    samples = {mark: _sample(head, mark) for mark in _SEPARATORS + _ONE_COLUMN}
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
        return len(samples[mark][1][candidates[mark]]), mark == _ONE_COLUMN

    separator = max(candidates, key=merit)
    (numbers, rows), position = samples[separator], candidates[separator]
    columns, text_column = name_columns(rows[position], rows[position + 1 :], wanted, name)
    padded = (
        separator != "\t"
        and len(columns) > 1
        and all(cell.startswith(" ") for cell in rows[position][1:])
    )
    fenced = any(row and row[0].startswith(_FENCE) for row in rows[:position])
    closing = [_FENCE] if fenced else None
    return _Layout(separator, padded, numbers[position], columns, text_column, closing)


def _sample(lines: list[bytes], separator: str) -> Records:
    """The first rows and their line numbers, read without complaint."""
    reader = csv_reader(map(bytes.decode, lines), separator, strict=False)
    numbers, rows, number = [], [], 1
    with suppress(csv.Error):
        for row in islice(reader, SAMPLE_ROWS):
            numbers.append(number)
            rows.append(row)
            number = reader.line_num + 1
    return numbers, rows


def _records(blocks: Iterable[list[bytes]], layout: _Layout, name: str) -> Iterator[Records]:
    """Each block's rows."""
    lines: list[str] = []
    first = 1  # The number of lines[0].
    unfinished = 0  # Lines of a row that was still open at the end of the last block.
    for block in chain(blocks, [None]):
        lines += map(bytes.decode, block or [])
        if block is not None and unfinished:
            check_row_size(sum(map(len, lines)), f"{name}, line {first}")
            if len(lines) < min(2 * unfinished, unfinished + 100_000):
                continue  # Trying again after every block would take quadratic time.
        (numbers, rows), done = _parse(lines, first, layout, name, final=block is None)
        lines, first = lines[done:], first + done
        unfinished = len(lines)
        if rows:
            yield numbers, rows


def _parse(
    lines: list[str], first: int, layout: _Layout, name: str, *, final: bool
) -> tuple[Records, int]:
    """The finished rows, and how many lines they take."""
    numbers, rows, done = [], [], 0
    tabs = len(layout.columns) - 1 if layout.separator == "\t" else 0
    while done < len(lines):
        start = done
        rest = map(lines.__getitem__, range(start, len(lines)))
        reader = csv_reader(rest, layout.separator, strict=True, skipinitialspace=layout.padded)
        try:
            for row in reader:
                end = start + reader.line_num
                if tabs and end > done + 1 and all(n.count("\t") == tabs for n in lines[done:end]):
                    raise csv.Error("whole rows between two stray quotes")
                numbers.append(first + done)
                rows.append(row)
                done = end
        except csv.Error as error:
            if not final and "end of data" in str(error):
                break
            if layout.separator not in ("\t", _ONE_COLUMN):
                raise DatalessError(
                    f"{name}, line {first + done}: not a valid CSV row ({error}). Close each "
                    'quoted cell, and double the quotes inside it: "a ""quoted"" word".'
                ) from error
            # The quotes are part of the text, as in most TSV files and typed lists.
            numbers.append(first + done)
            rows.append(lines[done].rstrip("\r\n").split(layout.separator))
            done += 1
    return (numbers, rows), done


def csv_reader(lines: Iterable[str], separator: str, **options: bool) -> Any:
    csv.field_size_limit(max(csv.field_size_limit(), MAX_ROW_BYTES))
    return csv.reader(lines, delimiter=separator, **options)  # type: ignore[arg-type]


class CsvPart(NamedTuple):
    columns: tuple[str, ...]
    lines: bytes


def format_csv(batch: Batch, predictions: Predictions, separator: str) -> CsvPart:
    columns = {
        name: _quoted(cells) for name, cells in batch.cells().items() if name not in ADDED_FIELDS
    }
    choices = [*_quoted(predictions.labels), ""]
    columns["prediction"] = [choices[best] for best in predictions.best.tolist()]
    cats = cats_objects(predictions, lambda label: to_json(label).replace(b'"', b'""'))
    columns["cats"] = [f'"{scores.decode()}"' for scores in cats]
    return CsvPart(tuple(columns), _lines(columns.values(), separator))


def format_table(columns: Mapping[str, Sequence[str]], separator: str) -> bytes:
    """A whole file: the header and the rows."""
    quoted = [_quoted([name, *cells]) for name, cells in columns.items()]
    if len(quoted) == 1:  # An empty line would be no row at all.
        quoted = [[cell or '""' for cell in quoted[0]]]
    return _lines(quoted, separator)


@contextmanager
def csv_parts(stream: IO[bytes], separator: str) -> Iterator[Callable[[CsvPart], None]]:
    """Collect parts on disk, since the last row may bring a column that the header must name."""
    sizes: list[tuple[tuple[str, ...], int]] = []
    with TemporaryFile() as spool:
        yield lambda part: sizes.append((part.columns, spool.write(part.lines)))
        names = dict.fromkeys(chain.from_iterable(columns for columns, _ in sizes))
        header = (*(name for name in names if name not in ADDED_FIELDS), *ADDED_FIELDS)
        stream.write(format_table(dict.fromkeys(header, ()), separator))
        spool.seek(0)
        for columns, size in sizes:
            part = CsvPart(columns, spool.read(size))
            stream.write(part.lines if columns == header else _widened(part, header, separator))


def _widened(part: CsvPart, header: Sequence[str], separator: str) -> bytes:
    lines = map(bytes.decode, part.lines.splitlines(keepends=True))
    rows = [dict(zip(part.columns, row, strict=True)) for row in csv_reader(lines, separator)]
    return _lines([_quoted(row.get(name, "") for row in rows) for name in header], separator)


def _quoted(cells: Iterable[str]) -> list[str]:
    # Every usual separator is quoted: which one a spreadsheet splits at depends on its locale.
    # csv.writer cannot do that, and is slower on prose.
    return [
        '"' + cell.replace('"', '""') + '"'
        if "," in cell or '"' in cell or "\n" in cell or ";" in cell or "\t" in cell or "\r" in cell
        else cell
        for cell in escape_formulas(cells)
    ]


def _lines(columns: Iterable[Sequence[str]], separator: str) -> bytes:
    rows = map(separator.join, zip(*columns, strict=True))
    return b"\r\n".join([*(row.encode("utf-8", "backslashreplace") for row in rows), b""])
