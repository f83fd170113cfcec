"""Excel workbooks and Parquet files, each through its extra."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from io import BytesIO
from pathlib import Path
from typing import Any

from spacy_dataless.errors import import_extra
from spacy_dataless.io import headers
from spacy_dataless.io.batch import MAX_ROWS, Batch, Row, in_batches, row_size
from spacy_dataless.io.columns import choose_text_column
from spacy_dataless.io.streams import BLOCK_BYTES, damaged


def read_workbook(data: bytes, name: str, wanted: str | None) -> Iterator[Batch]:
    """Every visible sheet that names the text column, or else the first that has cells."""
    calamine = import_extra("python_calamine", extra="excel", purpose=f"Reading {name}")
    try:
        book = calamine.CalamineWorkbook.from_filelike(BytesIO(data))
        sheets = {
            sheet.name: book.get_sheet_by_name(sheet.name, load_merged_cells=False).to_python(
                skip_empty_area=False
            )
            for sheet in book.sheets_metadata
            if sheet.visible == calamine.SheetVisibleEnum.Visible
        }
    except calamine.CalamineError as error:
        raise damaged(name, "workbook", error) from error
    samples = {title: cells[: headers.SAMPLE_ROWS] for title, cells in sheets.items()}
    named = [(title, headers.named_header(cells, wanted)) for title, cells in samples.items()]
    likely = [(title, headers.likely_header(cells)) for title, cells in samples.items()]
    tables = [(title, at) for title, at in named if at is not None]
    for title, position in tables or [(title, at) for title, at in likely if at is not None][:1]:
        yield from _sheet(sheets[title], position, f"{name}, sheet {title}", wanted)


def _sheet(cells: list[list[Any]], header: int, name: str, wanted: str | None) -> Iterator[Batch]:
    cells = [list(map(_as_shown, row)) for row in cells]
    width = len(cells[header])
    first_used = next(at for at in range(width) if any(row[at] != "" for row in cells[header:]))
    cells = [row[first_used:] for row in cells[header:]]
    columns, text_column = headers.name_columns(cells[0], cells[1:], wanted, name)
    numbered = (
        (number, dict(zip(columns, row, strict=False)))
        for number, row in enumerate(cells[1:], start=header + 2)
        if headers.filled(row)
    )
    return _batches(numbered, name, text_column)


def _as_shown(cell: Any) -> Any:
    # A workbook stores every number as a float.
    return int(cell) if isinstance(cell, float) and cell.is_integer() else cell


@contextmanager
def open_parquet(source: Path | bytes, name: str) -> Iterator[Any]:
    """A ParquetFile that streams, and whose faults in the block are reported by name."""
    arrow = import_extra("pyarrow", extra="parquet", purpose=f"Reading {name}")
    parquet = import_extra("pyarrow.parquet", extra="parquet", purpose=f"Reading {name}")
    readable = source if isinstance(source, Path) else BytesIO(source)
    try:
        with parquet.ParquetFile(
            readable, buffer_size=BLOCK_BYTES, pre_buffer=False, page_checksum_verification=True
        ) as file:
            yield file
    except (arrow.ArrowException, OSError, UnicodeDecodeError) as error:
        raise damaged(name, "Parquet file", error) from error


def read_parquet(source: Path | bytes, name: str, wanted: str | None) -> Iterator[Batch]:
    with open_parquet(source, name) as file:
        first, text_column = 1, None
        for part in file.iter_batches(MAX_ROWS, use_threads=False):
            rows = part.to_pylist()
            if text_column is None:
                text_column = choose_text_column(part.schema.names, rows, wanted, name)
            yield from _batches(enumerate(rows, start=first), name, text_column)
            first += len(rows)


def _batches(rows: Iterable[tuple[int, Row]], name: str, text_column: str) -> Iterator[Batch]:
    for group in in_batches(rows, lambda numbered: row_size(numbered[1])):
        numbers = [number for number, _ in group]
        yield Batch.of_rows([row for _, row in group], f"{name}, row ", numbers, text_column)
