"""A text a line, with or without fastText's labels."""

import csv
import re
from collections.abc import Iterable, Iterator
from itertools import islice

from spacy_dataless.io.batch import Batch, Row, filled_lines
from spacy_dataless.io.columns import same_name
from spacy_dataless.io.csv_input import csv_reader

_LABEL = re.compile(r"(?:^|\s+)__label__(\S+)")
_FASTTEXT_START = re.compile(rb'(\xef\xbb\xbf)?\s*([^\n"{]*[ \t])?__label__\S')
_COLUMN_NAME = re.compile(r"([^\W\d]\S*( \S+){0,2})?")


def is_fasttext(start: bytes) -> bool:
    return b"__label__" in start[:8192] and bool(_FASTTEXT_START.match(start[:8192]))


def fasttext_row(line: str) -> Row:
    """Its labels can stand anywhere in the line, and many files put a comma after them."""
    names, text = _LABEL.findall(line), _LABEL.sub("", line).strip().removeprefix(", ")
    if len(names) > 1:
        return {"text": text, "labels": names}
    return {"text": text, "label": names[0] if names else None}


def read_text_lines(blocks: Iterable[list[bytes]], name: str, labelled: bool) -> Iterator[Batch]:
    for numbers, lines in filled_lines(blocks):
        texts = [line.rstrip(b"\r\n").decode() for line in lines]
        rows = list(map(fasttext_row, texts)) if labelled else [{"text": text} for text in texts]
        yield Batch.of_rows(rows, f"{name}, line ", numbers)


def looks_like_table(start: bytes) -> bool:
    """Whether the first lines are a header and rows, in a file whose name does not say so."""
    lines = [line for line in start[: 1 << 16].decode(errors="replace").splitlines() if line]
    if lines and same_name(lines[0], "text"):
        return True
    for separator in "\t,;":
        try:
            rows = list(islice(csv_reader(lines, separator), 20))
        except csv.Error:
            continue
        widths = set(map(len, rows[:-1] if len(rows) > 2 else rows))  # The last may be cut.
        if len(rows) > 1 and len(widths) == 1 and sum(map(bool, rows[0])) > 1:
            is_prose = all(row[-1].startswith(" ") for row in rows[1:])
            return separator == "\t" or (all(map(_COLUMN_NAME.fullmatch, rows[0])) and not is_prose)
    return False
