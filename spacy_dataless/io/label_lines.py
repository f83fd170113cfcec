"""Labels from a text file, which is a table or has a name on each line."""

import re
from collections.abc import Iterator, Sequence

from spacy_dataless.io.columns import same_name
from spacy_dataless.io.csv_input import ONE_COLUMN, csv_reader
from spacy_dataless.io.headers import MOST_TITLE_ROWS, is_rule
from spacy_dataless.io.label_columns import LabelColumns, role_of
from spacy_dataless.io.label_headers import is_plain_heading
from spacy_dataless.io.label_tables import COMMENT, is_comment_row, listed_labels, table_labels
from spacy_dataless.io.label_titles import BULLET, NUMBERED, listed_names
from spacy_dataless.io.label_tree import LEVELS, Labels
from spacy_dataless.io.values import unescape_formulas

_QUOTED = re.compile(r'\s*"[^"]*",?\s*')


def text_labels(text: str, is_table: bool, columns: LabelColumns) -> Labels:
    """A table if the file's name, its tabs or its header say so; or else a label a line."""
    every = [line for line in text.split("\n") if not is_rule(line)]
    lines = [line for line in every if line.strip() and not COMMENT.match(line)]
    if not lines:
        return []
    rows = max((_rows(every, mark) for mark in "\t;,|"), key=_split_rows)
    are_split = 2 * _split_rows(rows)[0] >= len(lines)
    if not are_split and (is_plain_heading(lines[0]) or same_name(lines[0], columns.name or "")):
        rows = _rows(every, ONE_COLUMN)  # The header says that a comma is part of its name.
    has_tabs = 2 * sum("\t" in line.strip() for line in lines) > len(lines)
    first = next((row for row in rows[: MOST_TITLE_ROWS if are_split else 1] if len(row) > 1), [])
    has_header = bool(first) and all(role_of(cell)[0] and cell[0] != " " for cell in first)
    is_marked = all(line.startswith("|") for line in lines) or all(map(_QUOTED.fullmatch, lines))
    is_one_row = len(lines) == 1 and are_split and not NUMBERED.fullmatch(lines[0])
    has_columns = bool(columns.given) and (are_split or columns.given != [columns.name])
    if is_table or has_tabs or has_header or is_marked or is_one_row or has_columns:
        return table_labels(rows, columns)
    spaced = [line for line in text.split("\n") if not COMMENT.match(line)]
    lines = listed_names(spaced, columns.name, is_table=False)
    if all(map(BULLET.match, lines)):
        lines = [BULLET.sub(r"\1", line, count=1) for line in lines]
    else:  # Among plain lines, a bullet marks a child.
        lines = [re.sub(r"^(\s*)[-*•] +(?=\S)", r"\1  ", line) for line in lines]
    return listed_labels(list(_outlined(lines)), columns)


def _rows(lines: Sequence[str], separator: str) -> list[list[str]]:
    rows = csv_reader((f"{line}\n" for line in lines), separator)
    return [unescape_formulas(row) for row in rows if not is_comment_row(row)]


def _split_rows(table: list[list[str]]) -> tuple[int, int]:
    """How well a separator fits. Where two do, the one before a space is punctuation."""
    seconds = [row[1] for row in table if len(row) > 1]
    return len(seconds), sum(not cell.startswith(" ") for cell in seconds)


def _outlined(lines: Sequence[str]) -> Iterator[str]:
    """An indented line is a child of the line above it. One space is only a slip."""
    above: list[tuple[int, str]] = []
    for line in (line.expandtabs(4).rstrip().removesuffix(",") for line in lines):
        indent = len(line) - len(line.lstrip())
        above = [own for own in above if own[0] < indent - 1] + [
            (indent, line.strip().removesuffix(":"))
        ]
        yield line.strip() if LEVELS in line else LEVELS.join(name for _, name in above)
