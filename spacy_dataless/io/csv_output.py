"""Rows written as CSV or TSV, with each cell safe for a spreadsheet."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from itertools import chain
from tempfile import TemporaryFile
from typing import IO, NamedTuple

from spacy_dataless.io.batch import Batch
from spacy_dataless.io.csv_input import csv_reader
from spacy_dataless.io.results import (
    ADDED_FIELDS,
    OPTIONAL_FIELDS,
    Ids,
    answer_columns,
    cats_objects,
    replaced_fields,
)
from spacy_dataless.io.values import escape_formulas, to_cell, to_json
from spacy_dataless.models.decision import Predictions

WRITTEN_SEPARATORS = {".csv": ",", ".tsv": "\t"}


class CsvPart(NamedTuple):
    columns: tuple[str, ...]
    lines: bytes


def format_csv(batch: Batch, predictions: Predictions, ids: Ids, separator: str) -> CsvPart:
    replaced = replaced_fields(batch, predictions, ids)
    columns = {name: _quoted(own) for name, own in batch.cells().items() if name not in replaced}
    for name, answers in answer_columns(predictions, ids).items():
        cells = {answer: _quoted([answer or ""])[0] for answer in set(answers)}
        columns[name] = list(map(cells.__getitem__, answers))
    cats = cats_objects(predictions, lambda label: to_json(label).replace(b'"', b'""'))
    columns["cats"] = [f'"{scores.decode()}"' for scores in cats]
    return CsvPart(tuple(columns), _lines(columns.values(), separator))


def format_table(columns: Mapping[str, Sequence[str]], separator: str) -> bytes:
    """A whole file: the header and the rows."""
    quoted = [_quoted([name, *cells]) for name, cells in columns.items()]
    if len(quoted) == 1:  # An empty line would be no row at all.
        quoted = [[cell or '""' for cell in quoted[0]]]
    return _lines(quoted, separator)


def format_rows(rows: Sequence[Mapping[str, object]], separator: str) -> bytes:
    """A whole file, with a column for each field that any row has."""
    names = dict.fromkeys(name for row in rows for name in row)
    columns = {name: [to_cell(row.get(name)) for row in rows] for name in names}
    return format_table(columns, separator)


@contextmanager
def csv_parts(stream: IO[bytes], separator: str) -> Iterator[Callable[[CsvPart], None]]:
    """Collect parts on disk, since the last row may bring a column that the header must name."""
    sizes: list[tuple[tuple[str, ...], int]] = []
    with TemporaryFile() as spool:
        yield lambda part: sizes.append((part.columns, spool.write(part.lines)))
        names = dict.fromkeys(chain.from_iterable(columns for columns, _ in sizes))
        added = (name for name in ADDED_FIELDS if name not in OPTIONAL_FIELDS or name in names)
        header = (*(name for name in names if name not in ADDED_FIELDS), *added)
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
