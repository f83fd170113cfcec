"""Labels from a text file, which is a table or has a name on each line."""

import re
from collections.abc import Iterator, Sequence

from spacy_dataless.io.csv_input import ONE_COLUMN, csv_reader
from spacy_dataless.io.headers import is_rule
from spacy_dataless.io.label_columns import LabelColumns, is_plain_heading, role_of
from spacy_dataless.io.label_tables import (
    COMMENT,
    NUMBERED,
    is_comment_row,
    listed_labels,
    refuse_set_apart,
    table_labels,
)
from spacy_dataless.io.label_tree import LEVELS, Labels
from spacy_dataless.io.values import unescape_formulas

_BULLET = re.compile(r"(\s*)(?:[-*•]|\d+[.)]) +(?=\S)")
_LIST_HEADING = re.compile(r"labels?|categor(y|ies)|classes|topics|.*:", re.IGNORECASE)
_QUOTED = re.compile(r'\s*"[^"]*",?\s*')


def text_labels(text: str, is_table: bool, columns: LabelColumns) -> Labels:
    """A table if the file's name, its tabs or its header say so; or else a label a line."""
    every = [line for line in text.split("\n") if not is_rule(line)]
    lines = [line for line in every if line.strip() and not COMMENT.match(line)]
    if not lines:
        return []
    rows = max((_rows(every, mark) for mark in "\t;,|"), key=_split_rows)
    if is_plain_heading(lines[0]) and 2 * _split_rows(rows)[0] < len(lines):
        rows = _rows(every, ONE_COLUMN)  # The header says that a comma is part of its name.
    has_tabs = 2 * sum("\t" in line.strip() for line in lines) > len(lines)
    first = next(filter(any, rows), [])
    has_header = len(first) > 1 and all(role_of(cell)[0] and cell[0] != " " for cell in first)
    is_marked = all(line.startswith("|") for line in lines) or all(map(_QUOTED.fullmatch, lines))
    is_one_row = len(lines) == 1 and len(first) > 1 and not NUMBERED.fullmatch(lines[0])
    if is_table or has_tabs or has_header or is_marked or is_one_row or columns.given:
        return table_labels(rows, columns)
    bullets = list(map(bool, map(_BULLET.match, lines)))
    heads_bullets = len(lines) > 2 and all(bullets[1:]) and not bullets[0]
    if heads_bullets or (len(lines) > 1 and _LIST_HEADING.fullmatch(lines[0].strip())):
        del lines[0], bullets[0]
    else:
        refuse_set_apart([[line.strip()] for line in every if not COMMENT.match(line)], 0)
    if all(bullets):
        lines = [_BULLET.sub(r"\1", line, count=1) for line in lines]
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
    for line in (line.expandtabs(4).rstrip() for line in lines):
        indent = len(line) - len(line.lstrip())
        above = [own for own in above if own[0] < indent - 1] + [(indent, line.strip())]
        yield line.strip() if LEVELS in line else LEVELS.join(name for _, name in above)
