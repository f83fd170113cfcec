"""Which reader a file gets, and the short ones: lines of text, workbooks and Parquet."""

import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from io import BytesIO
from itertools import chain, islice
from pathlib import Path
from typing import Any

import numpy as np

from spacy_dataless.errors import DatalessError, import_extra
from spacy_dataless.io.batch import (
    MAX_ROWS,
    Batch,
    Row,
    filled_lines,
    in_batches,
    row_size,
)
from spacy_dataless.io.columns import (
    SAMPLE_ROWS,
    choose_text_column,
    distinct_names,
    filled,
    likely_header,
    name_columns,
    named_header,
    same_name,
)
from spacy_dataless.io.csv_rows import read_csv
from spacy_dataless.io.json_rows import read_json_lines, read_json_values
from spacy_dataless.io.streams import (
    BLOCK_BYTES,
    as_utf8,
    damaged,
    ending,
    read_blocks,
    read_lines,
)

_JSON_ENDINGS = (".jsonl", ".ndjson", ".json")
_CSV_ENDINGS = (".csv", ".tsv", ".tab")
_WORKBOOK_ENDINGS = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods")
CORPUS_ENDINGS = (".spacy", ".parquet", *_JSON_ENDINGS, *_CSV_ENDINGS, *_WORKBOOK_ENDINGS)

_SIGNATURES = {b"x\x9c": ".spacy", b"PAR1\x15": ".parquet", b"PK\3\4": ".xlsx"}
_JSON_START = re.compile(rb'\s*(\{\s*("[^\n]*"\s*:|\})|\[\s*(\{\s*["}]|"[^\n]*"\s*[,\]]|\]\s*$))')
_SPANS_LINES = re.compile(rb"\s*(\[|\{[ \t]*[\r\n])")


def read_file(
    path: Path | None, wanted: str | None, content: bytes | None = None
) -> Iterator[Batch]:
    """The batches of one file, or of standard input for None. With `content`, no file is opened."""
    name = "standard input" if path is None else str(path)
    if path is not None and path.suffix.lower() == ".parquet" and content is None:
        return _read_parquet(path, name, wanted)
    kind, blocks = detect_format(path, wanted, content)
    if kind == ".spacy":
        from spacy_dataless.io.docbin import read_docbin

        return read_docbin(b"".join(blocks), name, wanted)
    if kind == ".parquet":
        return _read_parquet(b"".join(blocks), name, wanted)
    if kind == ".xlsx":
        return _read_workbook(b"".join(blocks), name, wanted)
    if kind == ".json":
        return read_json_values(blocks, name, wanted)
    if kind == ".jsonl":
        return read_json_lines(read_lines(blocks, name), name, wanted)
    if kind == ".csv":
        return read_csv(read_lines(blocks, name), name, wanted)
    return _read_text_lines(read_lines(blocks, name), name)


def detect_format(
    path: Path | None, wanted: str | None = None, content: bytes | None = None
) -> tuple[str, Iterator[bytes]]:
    """The format's usual ending, and the file's bytes: decompressed, and UTF-8 if they are text."""
    name = "standard input" if path is None else str(path)
    kind = "" if path is None else ending(path)
    if kind in (".zip", ".tar", ".tgz", ".7z", ".rar", ".pdf", ".docx", ".doc"):
        raise DatalessError(
            f"{name} is an archive or a formatted document. Unpack it, or save it as plain text."
        )
    start, blocks = _peek(read_blocks(path if content is None else content, name))
    kind = next((found for mark, found in _SIGNATURES.items() if start.startswith(mark)), kind)
    if kind in (".spacy", ".parquet", *_WORKBOOK_ENDINGS):
        return ".xlsx" if kind in _WORKBOOK_ENDINGS else kind, blocks
    start, blocks = _peek(as_utf8(blocks, name))
    if kind in _JSON_ENDINGS or (kind not in _CSV_ENDINGS and _JSON_START.match(start[:4096])):
        return ".json" if _SPANS_LINES.match(start) else ".jsonl", blocks
    names_a_column = wanted is not None and not same_name(wanted, "text")
    if kind in _CSV_ENDINGS or names_a_column or _starts_with_header(start, kind):
        return ".csv", blocks
    return ".txt", blocks


def _peek(blocks: Iterator[bytes]) -> tuple[bytes, Iterator[bytes]]:
    start = next(blocks, b"")
    return start, chain([start], blocks)


def _starts_with_header(start: bytes, kind: str) -> bool:
    line = re.split(rb"[\r\n]", start[:4096].lstrip())[0].lower()
    # Excel's "Unicode Text" is a tab-separated .txt. In a sentence, a space follows a comma.
    cells = re.split(rb"\t" if kind == ".txt" else rb"[,;\t|](?! )", line)
    return (len(cells) > 1 or kind != ".txt") and b"text" in [cell.strip(b'"') for cell in cells]


def _read_text_lines(blocks: Iterable[list[bytes]], name: str) -> Iterator[Batch]:
    for numbers, lines in filled_lines(blocks):
        rows = [{"text": line.rstrip(b"\r\n").decode()} for line in lines]
        yield Batch.of_rows(rows, f"{name}, line ", numbers)


def _read_workbook(data: bytes, name: str, wanted: str | None) -> Iterator[Batch]:
    """Every visible sheet that has the text column. Unnamed, it is the first sheet's."""
    calamine = import_extra("python_calamine", extra="excel", purpose=f"Reading {name}")
    try:
        book = calamine.CalamineWorkbook.from_filelike(BytesIO(data))
        sheets = {
            sheet.name: book.get_sheet_by_name(sheet.name).to_python(skip_empty_area=False)
            for sheet in book.sheets_metadata
            if sheet.visible == calamine.SheetVisibleEnum.Visible
        }
    except calamine.CalamineError as error:
        raise damaged(name, "workbook", error) from error
    samples = {title: cells[:SAMPLE_ROWS] for title, cells in sheets.items()}
    headed = _headed(samples, wanted)
    if not headed:
        likely = ((title, likely_header(cells)) for title, cells in samples.items())
        for title, at in islice(((title, at) for title, at in likely if at is not None), 1):
            cells = samples[title]
            _, wanted = name_columns(cells[at], cells[at + 1 :], wanted, name)
            headed = _headed(samples, wanted) | {title: at}
    for title in filter(headed.__contains__, sheets):
        yield from _sheet(sheets[title], headed[title], f"{name}, sheet {title}", wanted)


def _headed(sheets: dict[str, list[list[Any]]], wanted: str | None) -> dict[str, int]:
    """The sheets that name the text column, each with the position of its header."""
    found = {title: named_header(cells, wanted) for title, cells in sheets.items()}
    return {title: at for title, at in found.items() if at is not None}


def _sheet(cells: list[list[Any]], header: int, name: str, wanted: str | None) -> Iterator[Batch]:
    cells = [list(map(_as_shown, row)) for row in cells]
    width = len(cells[header])
    first_used = next(at for at in range(width) if any(row[at] != "" for row in cells[header:]))
    cells = [row[first_used:] for row in cells[header:]]
    columns, text_column = name_columns(cells[0], cells[1:], wanted, name)
    numbered = (
        (number, dict(zip(columns, row, strict=False)))
        for number, row in enumerate(cells[1:], start=header + 2)
        if filled(row)
    )
    return _batches(numbered, name, text_column)


def _as_shown(cell: Any) -> Any:
    # A workbook stores every number as a float.
    return int(cell) if isinstance(cell, float) and cell.is_integer() else cell


@contextmanager
def _open_parquet(source: Path | bytes, name: str) -> Iterator[Any]:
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


def _read_parquet(source: Path | bytes, name: str, wanted: str | None) -> Iterator[Batch]:
    with _open_parquet(source, name) as file:
        first, text_column = 1, None
        for part in file.iter_batches(MAX_ROWS, use_threads=False):
            columns = map(_python_values, part.columns)
            names = distinct_names(part.schema.names)
            rows = [dict(zip(names, row)) for row in zip(*columns)]  # noqa: B905 (it is slow)
            if text_column is None:
                text_column = choose_text_column(names, rows, wanted, name)
            yield from _batches(enumerate(rows, start=first), name, text_column)
            first += len(rows)


def _python_values(column: Any) -> list[Any]:
    """Times that Python's own classes cannot hold become text: nanoseconds, and far years."""
    import pyarrow as arrow

    if arrow.types.is_dictionary(column.type):
        column = column.dictionary_decode()
    kind = column.type
    if "[ns" not in str(kind):
        with suppress(OverflowError, ValueError):
            return column.to_pylist()
    if arrow.types.is_temporal(kind):
        return _time_texts(column)
    values: list[Any]
    if arrow.types.is_struct(kind):
        fields = zip(*map(_python_values, column.flatten()), strict=True)
        values = [dict(zip((field.name for field in kind), row, strict=True)) for row in fields]
    elif arrow.types.is_nested(kind):
        values = [row.is_valid and _python_values(row.values) for row in column]
    else:
        return column.to_pylist()
    valid = column.is_valid().to_pylist()
    return [value if there else None for value, there in zip(values, valid, strict=True)]


def _time_texts(column: Any) -> list[str | None]:
    import pyarrow as arrow

    if arrow.types.is_time(column.type):
        return column.cast("string").to_pylist()
    times = column.to_numpy(zero_copy_only=False)
    zone = "Z" if getattr(column.type, "tz", None) else ""
    spelled = zip(times.astype(str).tolist(), np.isnat(times).tolist(), strict=True)
    return [None if missing else text.replace(".000000000", "") + zone for text, missing in spelled]


def _batches(rows: Iterable[tuple[int, Row]], name: str, text_column: str) -> Iterator[Batch]:
    for group in in_batches(rows, lambda numbered: row_size(numbered[1])):
        numbers = [number for number, _ in group]
        yield Batch.of_rows([row for _, row in group], f"{name}, row ", numbers, text_column)
