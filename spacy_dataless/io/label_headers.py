"""Which row, if any, is the header of a table of labels."""

import re
from collections.abc import Sequence

from spacy_dataless.io.columns import listed, same_name
from spacy_dataless.io.headers import MOST_TITLE_ROWS, filled
from spacy_dataless.io.label_columns import NAME_OPTION, WORDLESS, LabelColumns, Table, role_of
from spacy_dataless.io.label_syntax import LabelSyntaxError

_PLAIN_HEADING = re.compile(
    r"(labels?|category|class|topic)([ _]name)?|categories|classes|topics|name|code", re.IGNORECASE
)


def find_header(rows: Table, columns: LabelColumns) -> int | None:
    """The header's position; None for a table without one. A doubtful first row is refused."""
    if columns.given and all(map(str.isdecimal, columns.given)):
        return None
    head = rows[:MOST_TITLE_ROWS]
    if columns.given:
        for at, row in enumerate(head):
            if all(any(same_name(cell, name) for cell in row) for name in columns.given):
                return at
        found = listed(max(head, key=_known_headings))
        raise LabelSyntaxError(f"no header has {listed(columns.given)}. Its columns are {found}")
    widths = list(map(filled, head))
    for at, row in enumerate(head):
        # Only titles, or the names of groups of columns, can be above a header.
        above = (own == 1 or (own < widths[at] and _known_headings(row) > 2) for own in widths[:at])
        if widths[at] > (max(widths) > 1) and all(above) and _is_header(row, rows[at + 1 :], at):
            return at
    if len(rows) == 1 and widths[0] > 1:
        raise LabelSyntaxError(
            f"its one row, {listed(rows[0]):.200}, could be several labels or one with its words. "
            "Put each label on a line of its own; or, for one label, add the header "
            "label,description or give --labels-name 1"
        )
    if _are_names_after_words(rows):
        raise LabelSyntaxError(
            f"it has no header, and in {listed(rows[0])} the name could be either cell. Add a "
            "header such as description,label, or give the names' column with --labels-name"
        )
    lone = next((at for at, width in enumerate(widths) if width > 1), 0)
    is_titled = lone and 2 * sum(filled(row) > 1 for row in rows[lone:]) > len(rows[lone:])
    if is_titled or (len(rows) > 1 and _stands_out(rows[0], rows[1:])):
        at = lone - 1 if is_titled else 0
        raise LabelSyntaxError(
            f"the row {listed(list(filter(None, rows[at])))} could be a header or a label. Name "
            f"the column of the labels' names {NAME_OPTION}: by its heading, or as 1 if there is "
            "no header"
        )
    return None


def _are_names_after_words(rows: Table) -> bool:
    if not all(len(row) == 2 and row[0][:1].islower() and row[1][:1].isupper() for row in rows):
        return False
    return 2 * sum(len(first.split()) > len(second.split()) for first, second in rows) > len(rows)


def is_plain_heading(line: str) -> bool:
    return bool(_PLAIN_HEADING.fullmatch(line.strip()))


def _known_headings(row: Sequence[str]) -> int:
    return sum(bool(role_of(cell)[0]) for cell in row)


def _is_header(row: Sequence[str], rest: Table, position: int) -> bool:
    cells = list(filter(None, row))
    if not position and is_plain_heading(cells[0]):
        return True
    # "area code,phone number" ends in the words of headings by chance.
    plain = {role_of(cell)[0] for cell in cells if " " not in cell or cell[0].isupper()}
    return (
        (_known_headings(row) > max(1, len(cells) / 3) and bool(plain - {""}))
        or any(role_of(cell)[0] == "description" and " " not in cell for cell in cells)
        or (role_of(row[0])[0] == "id" and _are_codes(rest))
    )


def _are_codes(rows: Table) -> bool:
    return all(re.search(r"\d", row[0]) for row in rows)


def _stands_out(first: Sequence[str], rest: Table) -> bool:
    """Whether a row is shaped more like a header than like the rows below."""
    if not all(len(cell.split()) <= 5 and not re.search(r"\d|, ", cell) for cell in first):
        return False
    is_heading = role_of(first[0])[0] == "name" and not first[0].islower()
    if filled(first) == 1:
        return is_heading and " " not in first[0]
    seconds = [row[1] for row in rest if row[1]]
    is_unlike = all(cell[0].islower() or len(cell) > 2 * len(first[1]) + 10 for cell in seconds)
    return (
        is_heading
        or _known_headings(first) > 1
        or _are_codes(rest)
        or any(map(_heads_wordless, first, zip(*rest, strict=True)))
        or first[1].endswith("?")
        or (len(seconds) > 1 and first[1][:1].isupper() and is_unlike)
    )


def _heads_wordless(heading: str, cells: Sequence[str]) -> bool:
    is_wordless = len(cells) > 1 and all(cells) and all(map(WORDLESS.fullmatch, cells))
    return is_wordless and not WORDLESS.fullmatch(heading)
