"""Plain text: one text a line, or one text a file."""

import os
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from spacy_dataless.io.batch import Batch, even_slices, in_batches, row_size
from spacy_dataless.io.streams import read_text


def filled_lines(blocks: Iterable[list[bytes]]) -> Iterator[tuple[Sequence[int], list[bytes]]]:
    """Batches of line numbers and lines, leaving out blank lines."""
    first = 1
    for lines in blocks:
        numbers: Sequence[int] = range(first, first + len(lines))
        first += len(lines)
        if any(map(bytes.isspace, lines)):
            numbers = [n for n, line in zip(numbers, lines, strict=True) if not line.isspace()]
            lines = [line for line in lines if not line.isspace()]
        for part in even_slices(len(lines)):
            yield numbers[part], lines[part]


def read_text_lines(blocks: Iterable[list[bytes]], name: str) -> Iterator[Batch]:
    for numbers, lines in filled_lines(blocks):
        rows = [{"text": line.rstrip(b"\r\n").decode()} for line in lines]
        yield Batch.of_rows(rows, f"{name}, line ", numbers)


def read_text_files(folder: Path, files: Iterable[Path], column: str) -> Iterator[Batch]:
    depth = len(folder.parts)
    rows = ({"file": "/".join(file.parts[depth:]), "text": read_text(file)} for file in files)
    for group in in_batches(rows, row_size):
        yield Batch.of_rows(group, f"{folder}{os.sep}", [row["file"] for row in group], column)
