"""Excel and OpenDocument workbooks."""

import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing, suppress
from datetime import datetime, time
from functools import partial
from io import BytesIO
from itertools import count
from typing import Any, NamedTuple
from zipfile import BadZipFile, ZipFile

from spacy_dataless.errors import DatalessError, import_extra
from spacy_dataless.io.batch import Batch, numbered_batches
from spacy_dataless.io.columns import SAMPLE_ROWS, TEXT_OPTION, NoTextColumn, is_prose
from spacy_dataless.io.footers import FOOTER_NOTE, LAST_ROWS, footer_rows
from spacy_dataless.io.headers import likely_header, named_header, read_header
from spacy_dataless.io.streams import damaged

_DIMENSION = re.compile(rb'<(?:\w+:)?dimension ref="(?:\w+:)?([A-Z]+)(\d+)"')
_COVER = re.compile(r"read.?me|notes?|about|cover.*|info.*|instructions|legend", re.IGNORECASE)
_SMALL = 1_000_000  # Cells, or bytes of XML.


class Sheet(NamedTuple):
    """Without its empty columns, and with one empty row for each run of them."""

    numbers: list[int]
    rows: list[list[Any]]


def read_sheets(data: bytes, name: str) -> dict[str, Sheet]:
    """The visible sheets, by their titles."""
    sparse = _is_sparse(data)
    module = "openpyxl" if sparse else "python_calamine"
    library = import_extra(module, extra="excel", purpose=f"Reading {name}")
    try:
        if not sparse:
            book = library.CalamineWorkbook.from_filelike(BytesIO(data))
            # Only releases for Python 3.11 and later have this option, and they warn without it.
            options = (
                {"load_merged_cells": False} if hasattr(library, "MergedCellsNotLoaded") else {}
            )
            sheet = partial(book.get_sheet_by_name, **options)
            return {
                own.name: _sheet(sheet(own.name).to_python(skip_empty_area=False))
                for own in book.sheets_metadata
                if own.visible == library.SheetVisibleEnum.Visible
            }
        with closing(library.load_workbook(BytesIO(data), read_only=True, data_only=True)) as book:
            visible = [own for own in book.worksheets if own.sheet_state == "visible"]
            for own in visible:
                own.reset_dimensions()
            return {own.title: _sheet(own.iter_rows(values_only=True)) for own in visible}
    except Exception as error:  # openpyxl has no exception of its own.
        raise damaged(name, "workbook", error) from error


def without_covers(sheets: dict[str, Sheet]) -> dict[str, Sheet]:
    """The filled sheets, but for short ones of a single column with a title such as "Read me"."""
    most = max((len(own.rows) for own in sheets.values()), default=0)
    return {
        title: own
        for title, own in sheets.items()
        if own.rows
        and not (len(own.rows[0]) == 1 and len(own.rows) < most and _COVER.fullmatch(title))
    }


def _is_sparse(data: bytes) -> bool:
    """Calamine is ten times as fast as openpyxl, but allocates every cell up to the farthest."""
    with suppress(BadZipFile), ZipFile(BytesIO(data)) as archive:
        for entry in archive.infolist():
            if re.fullmatch(r"xl/worksheets/[^/]+\.xml", entry.filename):
                with archive.open(entry) as xml:
                    extent = _DIMENSION.search(xml.read(4096))
                if extent is None:
                    if entry.file_size < _SMALL:
                        return True
                    continue
                width = sum((letter - 64) * 26**at for at, letter in enumerate(extent[1][::-1]))
                if width * int(extent[2]) > max(_SMALL, entry.file_size):
                    return True
    return False


def _sheet(rows: Iterable[Sequence[Any]]) -> Sheet:
    kept: dict[int, dict[int, Any]] = {}
    for number, row in enumerate(rows, start=1):
        cells = {
            at: cell if isinstance(cell, str) else _as_shown(cell)
            for at, cell in enumerate(row)
            if (cell.strip() if isinstance(cell, str) else cell is not None)
        }
        if cells or kept.get(number - 1):
            kept[number] = cells
    used = sorted({at for cells in kept.values() for at in cells})
    return Sheet(list(kept), [[cells.get(at, "") for at in used] for cells in kept.values()])


def _as_shown(cell: Any) -> Any:
    """A workbook stores every number as a float, and a date as its midnight."""
    if isinstance(cell, datetime) and cell.time() == time():
        return cell.date()
    return int(cell) if isinstance(cell, float) and cell.is_integer() else cell


def read_workbook(data: bytes, name: str, wanted: str | None) -> Iterator[Batch]:
    """Every visible sheet that has the text column."""
    sheets = {title: own for title, own in read_sheets(data, name).items() if own.rows}
    headed = _headed(sheets, wanted)
    if not headed and sheets:
        wanted, title, at = _guess(without_covers(sheets), wanted, name)
        headed = _headed(sheets, wanted) | {title: at}
    skipped = ", ".join(repr(title) for title in sheets if title not in headed)
    for title in filter(headed.__contains__, sheets):
        for batch in _batches(sheets[title], headed[title], f"{name}, sheet {title}", wanted):
            batch.notes += (f"sheet {title!r}",)
            batch.notes += (f"not {skipped}, which lacks the column",) if skipped else ()
            yield batch


def _headed(sheets: dict[str, Sheet], wanted: str | None) -> dict[str, int]:
    """The sheets that name the text column, each with the position of its header."""
    found = {title: named_header(own.rows[:SAMPLE_ROWS], wanted) for title, own in sheets.items()}
    return {title: at for title, at in found.items() if at is not None}


def _guess(sheets: dict[str, Sheet], wanted: str | None, name: str) -> tuple[str, str, int]:
    """The first table's text column, sheet and header, unless another sheet has other texts."""
    guesses: list[tuple[str, str, int]] = []
    for title in sorted(sheets, key=lambda title: sum(map(any, sheets[title].rows)) < 2):
        rows = sheets[title].rows[:SAMPLE_ROWS]
        at = likely_header(rows) or 0
        try:
            end, columns, column, _ = read_header(rows, at, wanted, name)
        except NoTextColumn:
            if not guesses:
                raise
            continue
        texts = (row[columns.index(column)] for row in rows[end:])
        if guesses and named_header(rows, guesses[0][0]) is None and any(map(is_prose, texts)):
            raise DatalessError(
                f"{name} has texts under {guesses[0][0]!r} in the sheet {guesses[0][1]!r}, and "
                f"under {column!r} in {title!r}. Name one with {TEXT_OPTION}, or give both the "
                "same heading."
            )
        guesses.append((column, title, at))
    return guesses[0]


def _batches(sheet: Sheet, at: int, name: str, wanted: str | None) -> Iterator[Batch]:
    table = sheet.rows[max(at, 0) :]
    first = next(column for column in count() if any(row[column] != "" for row in table))
    rows = [row[first:] for row in sheet.rows] if first else sheet.rows
    end, columns, text_column, notes = read_header(rows, at, wanted, name)
    repeated = rows[at] if end and len(columns) > 1 else None
    numbered = [
        (number, row)
        for number, row in zip(sheet.numbers[end:], rows[end:], strict=True)
        if row.count("") < len(row) and row != repeated
    ]
    footer = footer_rows(rows[end:][-LAST_ROWS:], columns.index(text_column), name)
    del numbered[len(numbered) - footer :]
    named = ((number, dict(zip(columns, row, strict=False))) for number, row in numbered)
    for batch in numbered_batches(named, f"{name}, row ", text_column):
        batch.notes = notes + (FOOTER_NOTE,) * bool(footer)
        yield batch
