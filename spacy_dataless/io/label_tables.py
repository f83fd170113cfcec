"""Labels from the rows of a table."""

import re
from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import Any

from spacy_dataless.io.footers import is_total
from spacy_dataless.io.headers import filled, has_index, subheaders
from spacy_dataless.io.label_columns import LabelColumns, Roles, Table, assign_roles
from spacy_dataless.io.label_headers import find_header
from spacy_dataless.io.label_syntax import LabelSyntaxError
from spacy_dataless.io.label_titles import listed_names, numbered_names
from spacy_dataless.io.label_tree import LEVELS, Entry, Labels, entry_labels
from spacy_dataless.io.values import to_cell

COMMENT = re.compile(r"\s*(#+|//)(\s|$)")


def is_comment_row(row: Sequence[str]) -> bool:
    """A lone "#" heads a column of numbers. Excel's "sep=;" names the separator."""
    if not row:
        return False
    is_heading = row[0].strip() == "#" and any(row[1:])
    return row[0].startswith("sep=") or (bool(COMMENT.match(row[0])) and not is_heading)


def listed_labels(names: list[str], columns: LabelColumns) -> Labels:
    numbered = [] if columns.id == "" else numbered_names(names)
    return entry_labels([Entry(name, id_, "", []) for id_, name in numbered]) or names


def table_labels(
    cells: Sequence[Sequence[Any]], columns: LabelColumns, headed: bool = False
) -> Labels:
    spaced = [[to_cell(cell).strip() for cell in row] for row in cells]
    if not headed:
        spaced = _below_title([row for row in spaced if filled(row) > 1 or not is_comment_row(row)])
    if not headed and columns.given in ([], [columns.name]) and _is_one_column(spaced):
        names = listed_names(list(map("".join, spaced)), columns.name, is_table=True)
        return listed_labels(names, columns)
    rows = list(filter(any, spaced))
    if len(rows) > 2 and is_total(rows[-1]):  # As under a pivot table of the labels in use.
        rows.pop()
    if rows and has_index(rows) and not any(map(str.isdecimal, rows[0])) and not columns.given:
        rows = [row[1:] for row in rows]
    used = sorted({at for row in rows for at, cell in enumerate(row) if cell})
    rows = [[row[at] if at < len(row) else "" for at in used] for row in rows]
    at = 0 if headed else find_header(rows, columns) if rows else None
    header = None if at is None else rows[at]
    if at is not None:
        rows = [row for row in rows[at + 1 :] if row != header]
        rows = rows[0 if headed else subheaders(header or (), rows) :]
    if not rows:
        return []
    if header is None and not columns.given and _is_tree_by_levels(rows):
        roles = Roles(0, list(range(1, len(used))), None, [])
    else:
        roles = assign_roles(header, rows, columns)
    if len(used) == 1:
        return listed_labels([row[0] for row in rows], columns)
    while len(rows) > 1 and filled(rows[-1]) == 1 and len(max(rows[-1]).split()) > 3:
        if roles.id is None:
            _refuse_set_apart(spaced)
            break
        rows.pop()  # Publishers put their notes under the table.
    return entry_labels(list(row_entries(rows, roles)), roles.row_a_word)


def _is_one_column(rows: Table) -> bool:
    return len({at for row in rows for at, cell in enumerate(row) if cell}) == 1


def _refuse_set_apart(rows: Table) -> None:
    """The last row, if only it has an empty row between it and the others."""
    groups = [list(group) for is_filled, group in groupby(rows, any) if is_filled]
    if len(groups) == 2 and len(groups[1]) == 1 and len(groups[0]) > 2:
        raise LabelSyntaxError(
            f"the row {max(groups[1][0])!r:.80} could be a note or a label. Remove that row, or "
            "else the empty one above it"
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


def row_entries(rows: Table, roles: Roles) -> Iterator[Entry]:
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
        yield Entry(
            LEVELS.join(filter(None, path)),
            "" if roles.id is None else row[roles.id],
            "" if roles.parent is None else row[roles.parent],
            [row[at] for at in roles.descriptions if row[at]],
        )
