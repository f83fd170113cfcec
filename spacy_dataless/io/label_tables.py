"""Labels from rows: tables, records and lines, with their ids and their tree."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import groupby
from typing import Any

from spacy_dataless.io.csv_input import ONE_COLUMN, csv_reader
from spacy_dataless.io.headers import filled, has_index, is_rule
from spacy_dataless.io.label_cells import MISSING
from spacy_dataless.io.label_columns import (
    LabelColumns,
    Roles,
    Table,
    assign_roles,
    find_header,
    is_plain_heading,
    role_of,
)
from spacy_dataless.io.label_syntax import MAX_DEPTH, LabelSyntaxError, too_deep
from spacy_dataless.io.values import to_cell, unescape_formulas
from spacy_dataless.labels import ID_MARK

Description = str | list[str]
Labels = list[str] | dict[str, Description]

LEVELS = " > "
_COMMENT = re.compile(r"\s*(#+|//)(\s|$)")
_NUMBERED = re.compile(r"(\S*\d\S*) +[-–] +(.+)")
_BULLET = re.compile(r"(\s*)(?:[-*•]|\d+[.)]) +(?=\S)")
_LIST_HEADING = re.compile(r"labels?|categor(y|ies)|classes|topics|.*:", re.IGNORECASE)
_QUOTED = re.compile(r'\s*"[^"]*",?\s*')
_TOTAL = re.compile(r"(grand )?total:? [\d.,% ]+", re.IGNORECASE)
_NO_PARENT = ("", "0", "0.0", "-1", "-1.0", "-", "none", "root", *MISSING)


@dataclass
class _Entry:
    name: str
    id: str
    parent: str
    words: list[str]


def text_labels(text: str, is_table: bool, columns: LabelColumns) -> Labels:
    """A table if the file's name, its tabs or its header say so; or else a label a line."""
    every = [line for line in text.split("\n") if not is_rule(line)]
    lines = [line for line in every if line.strip() and not _COMMENT.match(line)]
    if not lines:
        return []
    rows = max((_rows(every, mark) for mark in "\t;,|"), key=_split_rows)
    if is_plain_heading(lines[0]) and 2 * _split_rows(rows)[0] < len(lines):
        rows = _rows(every, ONE_COLUMN)  # The header says that a comma is part of its name.
    has_tabs = 2 * sum("\t" in line.strip() for line in lines) > len(lines)
    first = next(filter(any, rows), [])
    has_header = len(first) > 1 and all(role_of(cell)[0] and cell[0] != " " for cell in first)
    is_marked = all(line.startswith("|") for line in lines) or all(map(_QUOTED.fullmatch, lines))
    is_one_row = len(lines) == 1 and len(first) > 1 and not _NUMBERED.fullmatch(lines[0])
    if is_table or has_tabs or has_header or is_marked or is_one_row or columns.given:
        return table_labels(rows, columns)
    bullets = list(map(bool, map(_BULLET.match, lines)))
    if len(lines) > 1 and (
        _LIST_HEADING.fullmatch(lines[0].strip()) or (all(bullets[1:]) and not bullets[0])
    ):
        del lines[0], bullets[0]
    else:
        _refuse_set_apart([[line.strip()] for line in every if not _COMMENT.match(line)], 0)
    if all(bullets):
        lines = [_BULLET.sub(r"\1", line, count=1) for line in lines]
    else:  # Among plain lines, a bullet marks a child.
        lines = [re.sub(r"^(\s*)[-*•] +(?=\S)", r"\1  ", line) for line in lines]
    return _listed_labels(list(_outlined(lines)), columns)


def _rows(lines: Sequence[str], separator: str) -> list[list[str]]:
    rows = csv_reader((f"{line}\n" for line in lines), separator)
    return [unescape_formulas(row) for row in rows if not _is_comment(row)]


def _is_comment(row: Sequence[str]) -> bool:
    """A lone "#" heads a column of numbers. Excel's "sep=;" names the separator."""
    if not row:
        return False
    is_heading = row[0].strip() == "#" and any(row[1:])
    return row[0].startswith("sep=") or (bool(_COMMENT.match(row[0])) and not is_heading)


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


def _listed_labels(names: list[str], columns: LabelColumns) -> Labels:
    """Names, or lines such as "12 - Pets > Dog Food". A range such as "18 - 25 years" is a name."""
    found = list(filter(None, map(_NUMBERED.fullmatch, names)))
    numbers = sum(own[2][0].isdigit() for own in found)
    if len(found) < len(names) or 2 * numbers >= len(names) or columns.id == "":
        return names
    return _labels([_Entry(own[2].strip(), own[1], "", []) for own in found])


def table_labels(
    cells: Sequence[Sequence[Any]], columns: LabelColumns, headed: bool = False
) -> Labels:
    spaced = [[to_cell(cell).strip() for cell in row] for row in cells]
    if not headed:
        spaced = _below_title([row for row in spaced if not _is_comment(row)])
    rows = list(filter(any, spaced))
    if len(rows) > 2 and _is_total(rows[-1]):
        rows.pop()
    if rows and has_index(rows) and not any(map(str.isdecimal, rows[0])) and not columns.given:
        rows = [row[1:] for row in rows]
    used = sorted({at for row in rows for at, cell in enumerate(row) if cell})
    rows = [[row[at] if at < len(row) else "" for at in used] for row in rows]
    at = 0 if headed else find_header(rows, columns) if rows else None
    header = None if at is None else rows[at]
    rows = rows if at is None else [row for row in rows[at + 1 :] if row != header]
    if not rows:
        return []
    if header is None and not columns.given and _is_tree_by_levels(rows):
        roles = Roles(0, list(range(1, len(used))), None, [])
    else:
        roles = assign_roles(header, rows, columns)
    if len(used) == 1:
        if header is None and not columns.given:
            _refuse_set_apart(spaced, 0)
        return _listed_labels([row[0] for row in rows], columns)
    while len(rows) > 1 and filled(rows[-1]) == 1 and len(max(rows[-1]).split()) > 3:
        if roles.id is None:
            _refuse_set_apart(spaced, -1)
            break
        rows.pop()  # Publishers put their notes under the table.
    return _labels(list(_entries(rows, roles)), roles.row_a_word)


def _is_total(row: Sequence[str]) -> bool:
    """As under a pivot table, which is how many people list the labels that they have used."""
    return bool(_TOTAL.fullmatch(" ".join(filter(None, row))))


def _refuse_set_apart(rows: Table, end: int) -> None:
    """The first (0) or last (-1) row, if only it has an empty row between it and the others."""
    groups = [list(group) for is_filled, group in groupby(rows, any) if is_filled]
    if len(groups) == 2 and len(groups[end]) == 1 and len(groups[~end]) > 2:
        raise LabelSyntaxError(
            f"the row {max(groups[end][0])!r:.80} could be a {'note' if end else 'title'} or a "
            "label. Remove that row, or else the empty one beside it"
        )


def _below_title(rows: list[list[str]]) -> list[list[str]]:
    """A title is a lone cell that an empty row sets apart from rows that all have several."""
    widths = list(map(filled, rows))
    start = next((at for at, width in enumerate(widths) if width > 1), 0)
    return rows[start:] if start and not widths[start - 1] and 1 not in widths[start:] else rows


def _is_tree_by_levels(rows: Table) -> bool:
    """A number and then a column for each level, in which every parent has a row of its own."""
    paths = {tuple(filter(None, row[1:])) for row in rows}
    is_closed = all(len(path) == 1 or path[:-1] in paths for path in paths)
    return is_closed and max(map(len, paths)) > 1 and all(row[0].isdecimal() for row in rows)


def _entries(rows: Table, roles: Roles) -> Iterator[_Entry]:
    path: list[str] = []
    for row in rows:
        steps = [row[at] for at in roles.names]
        if not any(steps):
            raise LabelSyntaxError(
                f"the row {', '.join(filter(None, row))!r:.80} has no name. Name it, or remove it"
            )
        # In an outline, or under merged cells, the upper levels are those of the row above.
        first = next(at for at, step in enumerate(steps) if step)
        path = path[:first] + steps[first:]
        yield _Entry(
            LEVELS.join(filter(None, path)),
            "" if roles.id is None else row[roles.id],
            "" if roles.parent is None else row[roles.parent],
            [row[at] for at in roles.descriptions if row[at]],
        )


def _labels(entries: list[_Entry], row_a_word: bool = False) -> Labels:
    paths = _paths(entries)
    if not any(entry.id or entry.words for entry in entries):
        return paths
    ids: dict[str, set[str]] = {}
    for path, entry in zip(paths, entries, strict=True):
        ids.setdefault(path, set()).add(entry.id)
    found: dict[str, list[str]] = {}
    marks = {}
    for path, entry in zip(paths, entries, strict=True):
        own, is_shared = path.rpartition(LEVELS)[2], len(ids[path] - {""}) > 1
        if entry.id and not row_a_word:
            path = f"{path} ({entry.id})" if is_shared else path
            marks[path] = [ID_MARK + entry.id]
            # Beside an id, the name is words too, and not a key that the description stands for.
            found.setdefault(path, [own] if entry.words or is_shared else [])
        found.setdefault(path, []).extend(entry.words)
    words = {path: [*dict.fromkeys(own), *marks.get(path, ())] for path, own in found.items()}
    return {
        path: own if len(own) > 1 or path in marks else (own or [path.rpartition(LEVELS)[2]])[0]
        for path, own in words.items()
    }


def _paths(entries: list[_Entry]) -> list[str]:
    """Each entry's name under those of its parents, which are given by id or by name."""
    by_id = {entry.id: entry for entry in entries if entry.id}
    # A column of whole numbers with a gap in it is saved as floats.
    by_key = {key.removesuffix(".0"): entry for key, entry in by_id.items()}
    by_key |= {f"{key}.0": entry for key, entry in by_id.items()}
    by_key |= {entry.name: entry for entry in entries} | by_id
    repeated = Counter(name for name, _ in {(entry.name, entry.parent) for entry in entries})
    parents_are_ids = any(entry.parent in by_id for entry in entries)

    def path(entry: _Entry, depth: int) -> str:
        parent = by_key.get(entry.parent)
        if parent is entry or LEVELS in entry.name:
            return entry.name
        if depth > MAX_DEPTH:
            raise LabelSyntaxError(f"{entry.name!r} is among its own parents. Correct its parent")
        if entry.parent not in by_id and repeated[entry.parent] > 1:
            raise LabelSyntaxError(f"several labels are named {entry.parent!r}. Give parents by id")
        if parent is not None:
            return path(parent, depth + 1) + LEVELS + entry.name
        if entry.parent.casefold() in _NO_PARENT:
            return entry.name
        if by_id and (parents_are_ids or re.search(r"\d", entry.parent)):
            raise LabelSyntaxError(
                f"the parent of {entry.name!r} is {entry.parent!r}, which is no label's id. Add "
                'its row, or read the labels without their tree: --labels-parent ""'
            )
        return entry.parent + LEVELS + entry.name

    return [path(entry, 0) for entry in entries]


def as_records(tree: Any, columns: LabelColumns) -> list[dict[str, Any]] | None:
    """A list of records, or a mapping from codes to them, as a list; None for any other tree."""
    items = list(tree.values()) if isinstance(tree, dict) else tree
    if not isinstance(items, list) or not items or not all(isinstance(own, dict) for own in items):
        return None
    shared = [key for key in items[0] if all(isinstance(own.get(key), str) for own in items)]
    roles = {role_of(key)[0] for key in shared}
    is_named = bool(columns.name) or not roles.isdisjoint(("name", "id"))
    if isinstance(tree, list):
        return items if is_named and len(items) + len(items[0]) > 2 else None
    # {"person": {"name": ..., "address": ...}} nests two labels.
    is_lone = len(items) == 1 and not re.search(r"\d", next(iter(tree)))
    if is_lone and not all(role_of(key)[0] for key in items[0]):
        return None
    if columns.name or "name" in roles:
        has_id = columns.id or "id" in roles
        return [own if has_id else {"id": key, **own} for key, own in tree.items()]
    has_more = any(role_of(key)[0] != "description" for own in items for key in own)
    if has_more and not roles.isdisjoint(("description", "id")):
        return [{"name": key, **own} for key, own in tree.items()]
    return None


def record_labels(records: Sequence[Mapping[str, Any]], columns: LabelColumns) -> Labels:
    """Records may hold their children, and lists of keywords."""
    flat = list(_flattened(records, 0))
    header = list(dict.fromkeys(key for record, _ in flat for key in record))
    rows = [[_field(record.get(key)) for key in header] for record, _ in flat]
    roles = assign_roles(header, rows, columns, ask=False)
    entries = list(_entries(rows, roles))
    above: list[str] = []
    for entry, (record, depth) in zip(entries, flat, strict=True):
        above[depth:] = [entry.name]
        entry.name = LEVELS.join(above)
        # Unlike a table's next column, a record's other fields do not describe it.
        keys = [header[at] for at in roles.descriptions]
        values = (record.get(key) for key in keys if columns.description or role_of(key)[0])
        words = (word for own in values for word in (own if isinstance(own, list) else [own]))
        entry.words = list(filter(None, map(_field, words)))
    return _labels(entries, roles.row_a_word)


def _flattened(
    records: Sequence[Mapping[str, Any]], depth: int
) -> Iterator[tuple[Mapping[str, Any], int]]:
    if depth > MAX_DEPTH:
        raise too_deep()
    for record in records:
        yield record, depth
        name = next((key for key in record if role_of(key)[0] == "name"), "name")
        for key, value in record.items():
            if re.match(r"child|sub|categories|items|nodes", key) and isinstance(value, list):
                children = [own if isinstance(own, dict) else {name: own} for own in value]
                yield from _flattened(children, depth + 1)


def _field(value: Any) -> str:
    if isinstance(value, list):
        return ", ".join(to_cell(own) for own in value if not isinstance(own, dict))
    return "" if isinstance(value, dict) else to_cell(value).strip()
