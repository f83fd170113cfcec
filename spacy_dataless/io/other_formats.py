"""Formats that are not read, and whose lines must not pass for texts."""

import re

from spacy_dataless.errors import DatalessError
from spacy_dataless.io.columns import same_name
from spacy_dataless.io.headers import is_rule

AS_LINES = "If each whole line is a text, give --text-column text."
_EXPORT = "Export its texts as CSV or JSON Lines"

_BINARY = {
    kind: advice
    for kinds, advice in {
        ".zip .tar .tgz .7z .rar": "an archive. Unpack it",
        ".pdf .doc .docx .odt .rtf .pptx": "a formatted document. Save it as plain text",
        ".msg .pst .ost .emlx": "mail in a program's own format. Export it as .eml or mbox",
        ".db .sqlite .sqlite3 .pkl .pickle .feather .arrow .sav .dta .numbers": (
            f"binary data. {_EXPORT}"
        ),
    }.items()
    for kind in kinds.split()
}
_SIGNATURES = {b"%PDF-": ".pdf", b"{\\rtf": ".rtf", b"SQLite format": ".db"}
_MARKUP_ENDINGS = (
    *(".xml", ".html", ".htm", ".js", ".yml", ".yaml", ".toml", ".sql", ".arff"),
    *(".srt", ".vtt", ".ris", ".bib", ".nbib", ".ics", ".conll", ".conllu"),
)
_MARKUP_STARTS = {
    "XML or HTML": r"(?i)\s*(<(\?xml|!doctype|html|rss|feed|table)\b|<[\w:-]+( [^<>]*)?>\s*\n\s*<)",
    "a printout of Python's lists or dicts": r"\s*(\[?\{'[^'\n]*': |\[[\[(]?'[^\n]*', )",
    "a Git LFS pointer": r"version https://git-lfs",
}


def refuse_binary(start: bytes, ending: str, name: str) -> None:
    kind = next((own for mark, own in _SIGNATURES.items() if start.startswith(mark)), ending)
    if kind in _BINARY:
        raise DatalessError(f"{name} is {_BINARY[kind]}.")


def refuse_markup(start: bytes, ending: str, name: str, wanted: str | None, is_lines: bool) -> None:
    """Unless the user has asked for whole lines, by naming their one column."""
    if is_lines and same_name(wanted, "text"):
        return
    head = start[:4096].decode(errors="replace")
    form = next((form for form, own in _MARKUP_STARTS.items() if re.match(own, head)), None)
    if ending in _MARKUP_ENDINGS and (is_lines or form):
        form = ending[1:].upper()
    elif _is_drawn_table(head):
        form = "a Markdown table, or another that is drawn with bars"
    if form:
        raise DatalessError(
            f"{name} is {form}, which is not read. {_EXPORT}.{f' {AS_LINES}' * is_lines}"
        )


def _is_drawn_table(text: str) -> bool:
    """As Markdown and the shells of databases draw one: a row with bars, and a rule beside it."""
    first, second = [*text.lstrip().splitlines(), "", ""][:2]
    return ("|" in first and is_rule(second)) or ("|" in second and is_rule(first))
