"""Where a table's header is, below any title, and the names that it gives the columns."""

import re
from collections import Counter
from collections.abc import Sequence
from typing import Any, NamedTuple

from spacy_dataless.errors import DatalessError
from spacy_dataless.io.columns import (
    SAMPLE_ROWS,
    TEXT_OPTION,
    NoTextColumn,
    Sample,
    choose_text_column,
    distinct_names,
    has_words,
    listed,
    may_hold_texts,
    same_name,
)
from spacy_dataless.io.text_headings import is_text_heading
from spacy_dataless.io.values import MISSING, to_cell

MOST_TITLE_ROWS = 10
_ROW_COUNT = re.compile(r"\(\d+ (row|rows|row\(s\))( affected)?\)")  # From a database's shell.
_RULE = re.compile(r"[-=+|: ]*(--|==)[-=+|: ]*")

_NUMBER = re.compile(r"\W*\d[\W\d]*")

Cells = Sequence[Any]
NO_HEADER = -1  # In place of a header's position.


class Header(NamedTuple):
    end: int  # The position of the first row of data.
    columns: list[str]
    text_column: str
    notes: tuple[str, ...]


def filled(row: Cells) -> int:
    return sum(1 for cell in row if to_cell(cell).strip())


def is_comment(row: Cells) -> bool:
    """Only in a table of several columns, since a lone text can start so too."""
    return len(row) == 1 and str(row[0]).startswith("# ")


def is_row_count(row: Cells) -> bool:
    return len(row) == 1 and bool(_ROW_COUNT.fullmatch(row[0]))


def is_rule(line: str) -> bool:
    """Whether it is a line that is drawn under a heading."""
    return bool(_RULE.fullmatch(line.strip()))


def named_header(rows: Sequence[Cells], wanted: str | None) -> int | None:
    """The position of the row that names the text column, if only a title can be above it."""
    if _is_column_number(wanted, rows):
        return NO_HEADER
    widths: list[int] = []
    found = None
    for position, row in enumerate(rows):
        width = filled(row)
        if any(same_name(cell, wanted or "text") for cell in row):
            # Among rows as wide as itself, "text" is only a value.
            set_apart = not widths or not filled(rows[position - 1])
            below_title = set_apart or width > max(widths) or max(widths) == 1
            if len(widths) == 1 and not any(_NUMBER.fullmatch(to_cell(cell)) for cell in row):
                below_title |= bool(_over_numbers(row, rows[position + 1 :]))  # Below groups.
            if width > 1 and below_title and (not widths or heads_table(rows[position:])):
                return position
            if width == 1 and found is None and (set_apart or _all_titles(rows[:position])):
                found = position  # Unless it proves to be the title of a wider table.
        if width:
            widths.append(width)
        if len(widths) > MOST_TITLE_ROWS:
            break
    return found


def _is_column_number(wanted: str | None, rows: Sequence[Cells]) -> bool:
    """False where the number is itself a heading over words, as in a table that pandas saved."""
    rows = list(filter(filled, rows))
    if not (rows and wanted and wanted.isdecimal() and 0 < int(wanted) <= len(rows[0])):
        return False
    headed = [at for at, cell in enumerate(rows[0]) if to_cell(cell).strip() == wanted]
    return not any(has_words(cell) for at in headed for row in rows for cell in row[at : at + 1])


def _over_numbers(row: Cells, below: Sequence[Cells]) -> list[int]:
    """The columns in which the row has a word or a sign, and all the rows below have numbers."""
    found = []
    for at, cell in enumerate(to_cell(own).strip() for own in row):
        if cell and cell.casefold() not in MISSING and not re.search(r"\d", cell):
            cells = [to_cell(own[at]) for own in below if filled(own[at : at + 1])]
            found += [at] * (len(cells) > 1 and all(map(_NUMBER.fullmatch, cells)))
    return found


def _all_titles(rows: Sequence[Cells]) -> bool:
    """False for one column under a one-word header, where a later "text" is only a value."""
    lines = [" ".join(map(to_cell, row)) for row in rows if filled(row)]
    return max(map(filled, rows)) == 1 and (len(lines) == 1 or len(lines[0].split()) > 1)


def heads_table(rows: Sequence[Cells]) -> bool:
    """False for a line of a single column that happens to say "call, text, or write"."""
    below = [len(row) == len(rows[0]) for row in rows[1:] if filled(row) and not is_comment(row)]
    return 2 * sum(below) > len(below) or not (below or to_cell(rows[0][-1]).startswith(" "))


def likely_header(rows: Sequence[Cells]) -> int | None:
    """The first row that is not a title: a lone cell above a wider table."""
    rows = [() if row and re.fullmatch("sep=.?", to_cell(row[0])) else row for row in rows]
    widths = Counter(width for width in map(filled, rows) if width)
    if not widths:
        return None
    least = min(2, widths.most_common(1)[0][0])
    for at, row in enumerate(rows[:MOST_TITLE_ROWS] if max(widths) == 1 else ()):
        is_set_apart = all(map(is_comment, rows[:at])) or not filled(rows[at - 1])
        if is_set_apart and is_text_heading("".join(map(to_cell, row))):
            return at
    found = next(position for position, row in enumerate(rows) if filled(row) >= least)
    return found - 1 if found and has_index(rows[found - 1 :]) else found


def has_index(rows: Sequence[Cells]) -> bool:
    """Whether the first column numbers the rows under no heading, as pandas and R save it."""
    firsts = [to_cell(row[0]) for row in rows if filled(row)]
    is_headed = len(rows[0]) > 1 and bool(filled(rows[0][-1:])) and not firsts[0]
    return is_headed and len(firsts) > 1 and all(map(str.isdecimal, firsts[1:]))


def subheaders(header: Cells, below: Sequence[Cells]) -> int:
    """How many rows under the header belong to it, such as a survey's questions, or units."""
    cells = ([to_cell(cell).strip() for cell in row] for row in below[:MOST_TITLE_ROWS])
    rows = [(count, row) for count, row in enumerate(cells, start=1) if any(row)][:2]
    for count, row in rows:
        if any(cell.startswith(('{"ImportId"', "{'ImportId'")) for cell in row):  # Qualtrics.
            return count
    for count, row in rows[:1]:
        # Qualtrics' workbooks have only the questions, which begin "Start Date" under "StartDate".
        pairs = zip(map(to_cell, header), row, strict=False)
        echoes = sum(bool(cell) and _letters(name) == _letters(cell) for name, cell in pairs)
        is_surveymonkey = not row[0] and "Open-Ended Response" in row
        is_underline = is_rule(line := "".join(row)) and len(line) > 3  # "--" may be a reply.
        are_units = len(header) > 1 and len(_over_numbers(row, below[count:])) == filled(row)
        if echoes > 1 or is_surveymonkey or is_underline or are_units:
            return count
    return 0


def _letters(name: str) -> str:
    return "".join(name.casefold().split())


def read_header(rows: Sequence[Cells], at: int, wanted: str | None, file: str) -> Header:
    """The header at that position among a table's first rows."""
    if at == NO_HEADER:
        numbers = [str(number + 1) for number in range(len(next(filter(filled, rows))))]
        return Header(0, numbers, str(int(wanted or 1)), ("no header",))
    end = at + 1 + subheaders(rows[at], rows[at + 1 : at + SAMPLE_ROWS])
    names, body = [to_cell(cell).strip() for cell in rows[at]], rows[end:]
    while not names[-1] and not any(filled(row[len(names) - 1 : len(names)]) for row in body):
        names.pop()
    columns = distinct_names(names)
    # A footer's lines would put words in a column of numbers.
    whole = [row for row in body if filled(row[1:])] or body
    sample = [dict(zip(columns, row, strict=False)) for row in whole]
    text_column = choose_text_column(columns, sample, wanted, file)
    is_guess = wanted is None and not same_name(text_column, "text")
    if is_guess and not _looks_like_header(sample, columns, text_column):
        raise NoTextColumn(
            f"{file}: the first row, {listed(columns)}, could be a header row or a text.",
            f"If it is a header, give {text_column[:60]!r} to {TEXT_OPTION}. If there is none, "
            f"give the column's number, {columns.index(text_column) + 1}.",
        )
    if names.count(text_column) > 1 and wanted is None:
        raise DatalessError(
            f"{file} has several columns named {text_column!r}. Rename all but one, or join them "
            f"by naming {text_column!r} with {TEXT_OPTION}."
        )
    notes = ["without the rows above the header"] * any(map(filled, rows[:at]))
    notes += ["without the further header rows"] * (end > at + 1)
    return Header(end, columns, text_column, tuple(notes))


def _looks_like_header(rows: Sample, columns: Sequence[str], text_column: str) -> bool:
    """False for a first row of data, which must not be lost as a header."""
    heads_numbers = has_rival = False
    for name in columns:
        cells = {to_cell(row.get(name)).strip() for row in rows} - {""}
        own, below = _shape(name), set(map(_shape, cells))
        is_like_its_cells = own in below and ("0" in own or (own != "a" and not has_words(name)))
        if name.isdigit() or (is_like_its_cells and name != text_column):
            return False
        if below and name not in ("", text_column) and "0" not in own:
            heads_numbers |= all("0" in shape for shape in below)
            has_rival |= may_hold_texts(name) and any(map(has_words, cells))
    # A form's question can be as long as an answer, but then other headings stand over numbers.
    is_short = len(text_column.split()) <= 3 and len(columns) > 1 and not has_rival
    return bool(text_column) and (heads_numbers or is_short or is_text_heading(text_column))


def _shape(cell: str) -> str:
    """The same for "T-1" and "T-20", and for two dates."""
    return re.sub(r"[^\W\d]+", "a", re.sub(r"\d+", "0", cell.strip()))


def fit(row: Cells, width: int, place: str) -> list[Any]:
    """The row with exactly one cell a column."""
    if filled(row[width:]):
        raise DatalessError(
            f"{place}: the row has {len(row)} cells but the header names {width}. "
            "Name every column, and put quotes around a text that holds the separator."
        )
    return [*row[:width], *[""] * (width - len(row))]
