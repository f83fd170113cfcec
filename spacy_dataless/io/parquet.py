"""Parquet, a few thousand rows at a time."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from io import BytesIO
from pathlib import Path
from typing import Any

import numpy as np

from spacy_dataless.errors import import_extra
from spacy_dataless.io.batch import MAX_ROWS, Batch, numbered_batches
from spacy_dataless.io.columns import choose_text_column, distinct_names
from spacy_dataless.io.streams import BLOCK_BYTES, damaged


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


def read_parquet(source: Path | bytes, name: str, wanted: str | None) -> Iterator[Batch]:
    with _open_parquet(source, name) as file:
        first, text_column = 1, None
        for part in file.iter_batches(MAX_ROWS, use_threads=False):
            columns = map(_python_values, part.columns)
            names = distinct_names(part.schema.names)
            rows = [dict(zip(names, row)) for row in zip(*columns)]  # noqa: B905 (it is slow)
            if text_column is None:
                text_column = choose_text_column(names, rows, wanted, name)
            yield from numbered_batches(enumerate(rows, start=first), f"{name}, row ", text_column)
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
