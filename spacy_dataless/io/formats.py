"""Which reader a file gets."""

import codecs
import re
from collections.abc import Iterator
from itertools import chain
from pathlib import Path

from spacy_dataless.errors import DatalessError
from spacy_dataless.io.batch import Batch, Row, numbered_batches
from spacy_dataless.io.columns import NoTextColumn, choose_text_column, same_name
from spacy_dataless.io.csv_input import read_csv
from spacy_dataless.io.json_input import read_json_lines, read_json_values
from spacy_dataless.io.lines import fasttext_row, is_fasttext, looks_like_table, read_text_lines
from spacy_dataless.io.mail import MAIL_COLUMNS, mail_kind, mail_rows
from spacy_dataless.io.parquet import read_parquet
from spacy_dataless.io.streams import as_text, as_utf8, ending, peek, read_blocks, read_lines
from spacy_dataless.io.workbooks import read_workbook

_JSON_ENDINGS = (".jsonl", ".ndjson", ".json")
_CSV_ENDINGS = (".csv", ".tsv", ".tab")
WORKBOOK_ENDINGS = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods")
CORPUS_ENDINGS = (".spacy", ".parquet", *_JSON_ENDINGS, *_CSV_ENDINGS, *WORKBOOK_ENDINGS)

_EXPORT = "Export its texts as CSV or JSON Lines"
_AS_LINES = "If each whole line is a text, give --text-column text."
_UNREAD = {
    kind: advice
    for kinds, advice in {
        ".zip .tar .tgz .7z .rar": "an archive. Unpack it",
        ".pdf .doc .docx .odt .rtf .pptx": "a formatted document. Save it as plain text",
        ".msg .pst .ost .emlx": "mail in a program's own format. Export it as .eml or mbox",
        ".db .sqlite .sqlite3 .pkl .pickle .feather .arrow .sav .dta": f"binary data. {_EXPORT}",
    }.items()
    for kind in kinds.split()
}
# Their lines are markup or code, and no texts.
_MARKUP = re.compile(rb"\s*<(\?xml|!doctype|html|rss|feed)\b", re.IGNORECASE)
_MARKDOWN_TABLE = re.compile(rb"\s*\|[^\n]*\n *\| *:?--")
_CODE_ENDINGS = (".xml", ".html", ".htm", ".js", ".yml", ".yaml", ".toml", ".sql", ".arff")

_SIGNATURES = {b"x\x9c": ".spacy", b"PAR1\x15": ".parquet", b"PK\3\4": ".xlsx"}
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
    if wanted is None and (_MARKUP.match(start) or named in _CODE_ENDINGS):
        form = named[1:].upper() if named in _CODE_ENDINGS else "XML or HTML"
        raise DatalessError(f"{name} is {form}, which is not read. {_EXPORT}. {_AS_LINES}")
    if wanted is None and _MARKDOWN_TABLE.match(start):
        raise DatalessError(
            f"{name} is a Markdown table, which is not read. {_EXPORT}. {_AS_LINES}"
        )
    if kind == ".csv":
        return "table", read_csv(read_lines(blocks, name), name, wanted)
    if wanted is None and looks_like_table(start):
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
        raise NoTextColumn(f"{error.args[0]} {_AS_LINES}") from None


def document_rows(path: Path) -> Iterator[Row]:
    """The rows of a file in a folder of texts: one, unless it is an mbox or fastText's lines."""
    name = str(path)
    start, blocks = _opened(path, name)
    if mail := mail_kind(start, ending(path)):
        return mail_rows(mail, blocks, name)
    text = as_text(blocks, name)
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
    if kind in _UNREAD:
        raise DatalessError(f"{name} is {_UNREAD[kind]}.")
    kind = next((found for mark, found in _SIGNATURES.items() if start.startswith(mark)), kind)
    if kind in (".spacy", ".parquet", *WORKBOOK_ENDINGS):
        return ".xlsx" if kind in WORKBOOK_ENDINGS else kind, blocks
    start, blocks = peek(as_utf8(blocks, name))
    if (script := _SCRIPT.match(start)) and _JSON_START.match(start[script.end() :][:4096]):
        return ".json", chain([next(blocks)[script.end() :]], blocks)
    if kind in _JSON_ENDINGS or (kind not in _CSV_ENDINGS and _JSON_START.match(start[:4096])):
        return ".json" if _SPANS_LINES.match(start) else ".jsonl", blocks
    names_a_column = wanted is not None and not same_name(wanted, "text")
    if kind in _CSV_ENDINGS or names_a_column or _starts_with_header(start, kind):
        return ".csv", blocks
    return ".txt", blocks


def _starts_with_header(start: bytes, kind: str) -> bool:
    line = re.split(rb"[\r\n]", start[:4096].lstrip())[0].lower()
    # Excel's "Unicode Text" is a tab-separated .txt. In a sentence, a space follows a comma.
    cells = re.split(rb"\t" if kind == ".txt" else rb"[,;\t|](?! )", line)
    return (len(cells) > 1 or kind != ".txt") and b"text" in [cell.strip(b'"') for cell in cells]
