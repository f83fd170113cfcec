"""Which reader a file gets."""

import codecs
import re
from collections.abc import Iterator
from itertools import chain
from pathlib import Path

from spacy_dataless.io.batch import Batch, Row, numbered_batches
from spacy_dataless.io.columns import NoTextColumn, choose_text_column, same_name
from spacy_dataless.io.csv_input import SEPARATORS, read_csv, sample_rows
from spacy_dataless.io.headers import heads_table, named_header
from spacy_dataless.io.json_input import read_json_lines, read_json_values
from spacy_dataless.io.lines import fasttext_row, is_fasttext, read_text_lines
from spacy_dataless.io.mail import MAIL_COLUMNS, mail_kind, mail_rows
from spacy_dataless.io.other_formats import AS_LINES, refuse_binary, refuse_markup
from spacy_dataless.io.parquet import read_parquet
from spacy_dataless.io.streams import (
    as_text,
    as_utf8,
    ending,
    peek,
    read_blocks,
    read_lines,
    short_utf8,
    with_plain_line_ends,
)
from spacy_dataless.io.text_headings import is_text_heading
from spacy_dataless.io.workbooks import read_workbook

JSON_LINES_ENDINGS = (".jsonl", ".ndjson")
_JSON_ENDINGS = (*JSON_LINES_ENDINGS, ".json")
CSV_ENDINGS = (".csv", ".tsv", ".tab")
WORKBOOK_ENDINGS = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods")
CORPUS_ENDINGS = (".spacy", ".parquet", *_JSON_ENDINGS, *CSV_ENDINGS, *WORKBOOK_ENDINGS)

_SIGNATURES = {b"x\x9c": ".spacy", b"PAR1\x15": ".parquet", b"PK\3\4": ".xlsx"}
_TELLING_ROWS = 20
_OLD_WORKBOOK = b"\xd0\xcf\x11\xe0"
_COLUMN_NAME = re.compile(r"([^\W\d]\S*( \S+){0,2})?")
_JSON_START = re.compile(rb'\s*(\{\s*("[^\n]*"\s*:|\})|\[\s*(\{\s*["}]|"[^\n]*"\s*[,\]]|\]\s*$))')
_SPANS_LINES = re.compile(rb"\s*(\[|\{[ \t]*[\r\n])")
_SCRIPT = re.compile(rb"[ \t]*((var|let|const) +)?([\w$.]+ *[=(]|export default) *(?=[\[{])")


def read_file(
    path: Path | None, wanted: str | None, content: bytes | None = None
) -> Iterator[Batch]:
    """The batches of one file, or of standard input for None. With `content`, no file is opened."""
    form, batches = _reader(path, wanted, content)
    for batch in batches:
        batch.notes = (form, *batch.notes)
        yield batch


def _reader(
    path: Path | None, wanted: str | None, content: bytes | None
) -> tuple[str, Iterator[Batch]]:
    """The format's name, and the batches."""
    name, named = ("standard input", "") if path is None else (str(path), ending(path))
    if path is not None and path.suffix.lower() == ".parquet" and content is None:
        return "Parquet", read_parquet(path, name, wanted)
    start, blocks = _opened(path if content is None else content, name)
    # Each message names its own encoding.
    if named not in CORPUS_ENDINGS and (mail := mail_kind(start, named)):
        column = choose_text_column(MAIL_COLUMNS, [], wanted, name)
        rows = enumerate(mail_rows(mail, blocks, name), start=1)
        return mail, numbered_batches(rows, f"{name}, message ", column)
    if (named not in CORPUS_ENDINGS and is_fasttext(start)) or start.startswith(b"__label__"):
        choose_text_column(["text"], [], wanted, name)
        return "fastText", read_text_lines(read_lines(as_utf8(blocks, name), name), name, True)
    kind, blocks = _detect(start, blocks, named, name, wanted)
    if kind == ".spacy":
        from spacy_dataless.io.docbin_input import read_docbin

        return "DocBin", read_docbin(b"".join(blocks), name, wanted)
    if kind == ".parquet":
        return "Parquet", read_parquet(b"".join(blocks), name, wanted)
    if kind == ".xlsx":
        return "workbook", read_workbook(b"".join(blocks), name, wanted)
    if kind == ".json":
        return "JSON", read_json_values(blocks, name, wanted)
    if kind == ".jsonl":
        return "JSON", read_json_lines(read_lines(blocks, name), name, wanted)
    start, blocks = peek(blocks)
    refuse_markup(start, named, name, wanted, kind == ".txt")
    if kind == ".csv":
        return "table", read_csv(read_lines(blocks, name), name, wanted)
    if wanted is None and _looks_like_table(start):
        return "table", _unnamed_table(read_lines(blocks, name), name)
    return "a text a line", read_text_lines(read_lines(blocks, name), name, False)


def _opened(source: Path | bytes | None, name: str) -> tuple[bytes, Iterator[bytes]]:
    start, blocks = peek(read_blocks(source, name))
    is_wide = start.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    return peek(as_utf8(blocks, name)) if is_wide else (start, blocks)


def _unnamed_table(lines: Iterator[list[bytes]], name: str) -> Iterator[Batch]:
    try:
        yield from read_csv(lines, name, None)
    except NoTextColumn as error:
        raise NoTextColumn(error.args[0], AS_LINES, *error.args[1:]) from None


def document_rows(path: Path) -> Iterator[Row]:
    """The rows of a file in a folder of texts: one, unless it is an mbox or fastText's lines."""
    name, short = str(path), short_utf8(path)
    start, blocks = _opened(path, name) if short is None else (short, iter([short]))
    if mail := mail_kind(start, ending(path)):
        return mail_rows(mail, blocks, name)
    text = as_text(blocks, name) if short is None else with_plain_line_ends(short.decode())
    if is_fasttext(start):
        return (fasttext_row(line) for line in text.split("\n") if line.strip())
    return iter([{"text": text}])


def detect_format(
    path: Path | None, wanted: str | None = None, content: bytes | None = None
) -> tuple[str, Iterator[bytes]]:
    """The format's usual ending, and the file's bytes: decompressed, and UTF-8 if they are text."""
    name = "standard input" if path is None else str(path)
    kind = "" if path is None else ending(path)
    start, blocks = peek(read_blocks(path if content is None else content, name))
    return _detect(start, blocks, kind, name, wanted)


def _detect(
    start: bytes, blocks: Iterator[bytes], kind: str, name: str, wanted: str | None
) -> tuple[str, Iterator[bytes]]:
    refuse_binary(start, kind, name)
    if kind == ".xls" and start and not start.startswith(_OLD_WORKBOOK):
        kind = ".csv"  # Web applications give their tables this name, so that Excel opens them.
    kind = next((found for mark, found in _SIGNATURES.items() if start.startswith(mark)), kind)
    if kind in (".spacy", ".parquet", *WORKBOOK_ENDINGS):
        return ".xlsx" if kind in WORKBOOK_ENDINGS else kind, blocks
    start, blocks = peek(as_utf8(blocks, name))
    if (script := _SCRIPT.match(start)) and _JSON_START.match(start[script.end() :][:4096]):
        return ".json", chain([next(blocks)[script.end() :]], blocks)
    if kind in _JSON_ENDINGS or (kind not in CSV_ENDINGS and _JSON_START.match(start[:4096])):
        return ".json" if _SPANS_LINES.match(start) else ".jsonl", blocks
    names_a_column = wanted is not None and not same_name(wanted, "text")
    if kind in CSV_ENDINGS or names_a_column or _has_text_header(start, kind):
        return ".csv", blocks
    return ".txt", blocks


def _tables(start: bytes) -> dict[str, list[list[str]]]:
    """The first rows, as each separator cuts them."""
    lines = start[: 1 << 16].decode(errors="replace").splitlines(keepends=True)
    return {mark: sample_rows(lines, mark)[1][:_TELLING_ROWS] for mark in SEPARATORS}


def _has_text_header(start: bytes, kind: str) -> bool:
    if b"text" not in start[:4096].lower():
        return False
    for separator, rows in _tables(start).items():
        if (at := named_header(rows, None)) is None:
            continue
        if len(rows[at]) == 1:
            if kind != ".txt" and not any(rows[:at]):
                return True
        elif heads_table(rows[at:]) or (separator == "\t" and not at):
            return True
    return False


def _looks_like_table(start: bytes) -> bool:
    """Whether the first lines are a header and rows, in a file whose name does not say so."""
    for separator, sample in _tables(start).items():
        rows = list(filter(None, sample))
        if rows and len(rows[0]) == 1 and is_text_heading(rows[0][0]):
            are_longer = len(rows) > 1 and all(" " in separator.join(row) for row in rows[1:])
            if same_name(rows[0][0], "text") or (are_longer and " " not in rows[0][0]):
                return True
        widths = set(map(len, rows[:-1] if len(rows) > 2 else rows))  # The last may be cut.
        if len(rows) > 1 and len(widths) == 1 and sum(map(bool, rows[0])) > 1:
            is_prose = all(row[-1].startswith(" ") for row in rows[1:])
            return separator == "\t" or (all(map(_COLUMN_NAME.fullmatch, rows[0])) and not is_prose)
    return False
