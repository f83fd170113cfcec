"""Finding a table's header below any title, the column that a name means, and the text column."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from functools import lru_cache
from typing import Any

from spacy_dataless.errors import DatalessError
from spacy_dataless.io.nested import leaves, value_at
from spacy_dataless.io.values import to_cell

_NEVER_TEXT = {"id", "label", "labels", "cats", "prediction"}
_WORD = re.compile(r"[^\W\d_]{2}")
_CODE = re.compile(r"(?=[!-~]*(?:[\d/\\@_]|\w[.,:]\w))[!-~]+\s*")
_ID = re.compile(r"(?i:(.*[ _.-])?(id|uuid|guid)|(issue )?key|file|number)|.*[a-z]I[dD]")
_TASK_FIELDS = {"annotations", "completions", "file_upload"}  # Of Label Studio, around `data`.
SAMPLE_ROWS = 200
_MOST_TITLE_ROWS = 10

Cells = Sequence[Any]
Sample = Sequence[Mapping[str, Any]]


class NoTextColumn(DatalessError):
    candidates: Sequence[str] = ()  # The columns with words in them.

    def __str__(self) -> str:
        return (
            f"{self.args[0]} Name the one with the texts (--text-column, or text_column in Python "
            "and configs). If those are not column names, add a header row."
        )


@lru_cache(maxsize=1024)
def _folded(name: str) -> str:
    return re.sub(r"[\s_\-\ufeff]+", " ", unicodedata.normalize("NFC", name)).strip().casefold()


def same_name(cell: Any, name: str) -> bool:
    """Equal but for letter case, padding and the choice of space, hyphen or underscore."""
    return isinstance(cell, str) and len(cell) < len(name) + 200 and _folded(cell) == _folded(name)


def find_column(columns: Iterable[str], name: str, place: str) -> str | None:
    matches = [column for column in columns if same_name(column, name)]
    if name in matches:
        return name
    if len(matches) > 1:
        raise DatalessError(
            f"{place}: {name!r} could mean any of the columns {listed(matches)}. Rename one."
        )
    return matches[0] if matches else None


def locate(name: str, columns: Sequence[str], sample: Sample, place: str) -> str | None:
    """The column or dotted path for a name, which may leave out the start of a path."""
    if (found := find_column(columns, name, place)) is not None:
        return found
    if "." in name and any(value_at(row, name) is not None for row in sample):
        return name
    ends = f".{_folded(name)}"
    paths = [own for own in {*columns, *leaves(sample)} if f".{_folded(own)}".endswith(ends)]
    least = min((path.count(".") for path in paths), default=0)
    nearest = sorted(path for path in paths if path.count(".") == least)
    if len(nearest) > 1:
        raise DatalessError(f"{place}: {name!r} could mean any of {listed(nearest)}. Name one.")
    return nearest[0] if nearest else None


def choose_text_column(
    columns: Sequence[str], sample: Sample, wanted: str | None, file: str
) -> str:
    """The column named `wanted` or "text"; failing that, the only one with words in it."""
    worded: dict[str, int] = {}
    if wanted is not None:
        found = locate(wanted, columns, sample, file)
    elif (found := find_column(columns, "text", file)) is None:
        worded = _worded(columns, sample)
        # Tags and authors within a row do not make its one plain text doubtful.
        plain = [path for path in worded if any(isinstance(row.get(path), str) for row in sample)]
        likely = plain or list(worded)
        if len(likely) == 1 and worded[likely[0]] == max(worded.values()):
            found = likely[0]
    if found is None:
        error = no_such_column(wanted or "text", columns, file, sample)
        error.candidates = list(worded)
        raise error
    return found


def _worded(columns: Sequence[str], sample: Sample) -> dict[str, int]:
    """The paths that could hold the texts, with the length of what they hold."""
    values = leaves(sample)
    if "data.text" in values:
        return {"data.text": 0}
    if "data" in columns and not _TASK_FIELDS.isdisjoint(columns):
        values = {path: own for path, own in values.items() if path.startswith("data.")}
    values = {
        path: own
        for path, own in values.items()
        if _NEVER_TEXT.isdisjoint(_folded(path).split(".")) and any(map(_WORD.search, own))
    }
    worded = {path: own for path, own in values.items() if any(map(has_words, own))}
    # Single words, such as a status, are no likelier to be the texts than addresses are.
    if worded and all(
        text.isascii() and " " not in text for own in worded.values() for text in own
    ):
        worded = values
    return {path: sum(map(len, own)) for path, own in worded.items()}


def has_words(value: Any) -> bool:
    """False for numbers, codes, times, addresses and the names of files."""
    return isinstance(value, str) and bool(_WORD.search(value)) and not _CODE.fullmatch(value)


def is_prose(value: Any) -> bool:
    return has_words(value) and (len(value.split(maxsplit=2)) > 2 or not value.isascii())


def is_id(column: str) -> bool:
    return bool(_ID.fullmatch(column)) and _folded(column) not in ("prediction id", "audit id")


def no_such_column(
    name: str, columns: Sequence[str], file: str, sample: Sample = ()
) -> NoTextColumn:
    """The message offers the paths within nested columns too, those with most words first."""
    inner = {path: own for path, own in leaves(sample).items() if path not in columns}
    paths = [path for path in inner if any(map(has_words, inner[path]))]
    paths.sort(key=lambda path: -sum(map(len, inner[path])))
    within = f" Within them are {listed(paths[:12])}." if paths else ""
    return NoTextColumn(
        f"{file} has no column named {name!r}. Its columns are {listed(columns)}.{within}"
    )


def _looks_like_header(columns: Sequence[str], text_column: str) -> bool:
    """False for a first row of data, which must not be lost as a header."""
    most_words = 1 if len(columns) == 1 else 3
    return 0 < len(text_column.split()) <= most_words and not any(map(str.isdigit, columns))


def distinct_names(header: Iterable[str]) -> list[str]:
    """The header, with a number after each repeat of a name so that no cell is lost."""
    names: dict[str, None] = {}
    for name in header:
        unique, count = name, 1
        while unique in names:
            count += 1
            unique = f"{name} ({count})"
        names[unique] = None
    return list(names)


def listed(columns: Sequence[str]) -> str:
    shown = ", ".join(repr(column[:60]) for column in columns[:50])
    return shown + (f" and {len(columns) - 50} more" if len(columns) > 50 else "") or "none"


def filled(row: Cells) -> int:
    return sum(1 for cell in row if to_cell(cell).strip())


def is_comment(row: Cells) -> bool:
    """Only in a table of several columns, since a lone text can start so too."""
    return len(row) == 1 and str(row[0]).startswith("# ")


def named_header(rows: Sequence[Cells], wanted: str | None) -> int | None:
    """The position of the row that names the text column, if only a title can be above it."""
    widths: list[int] = []
    found = None
    for position, row in enumerate(rows):
        width = filled(row)
        if any(same_name(cell, wanted or "text") for cell in row):
            # Among rows as wide as itself, "text" is only a value.
            set_apart = not widths or not filled(rows[position - 1])
            below_title = set_apart or width > max(widths) or max(widths) == 1
            if width > 1 and below_title and (not widths or _heads_table(rows[position:])):
                return position
            if width == 1 and found is None and (set_apart or _all_titles(rows[:position])):
                found = position  # Unless it proves to be the title of a wider table.
        if width:
            widths.append(width)
        if len(widths) > _MOST_TITLE_ROWS:
            break
    return found


def _all_titles(rows: Sequence[Cells]) -> bool:
    """False for one column under a one-word header, where a later "text" is only a value."""
    lines = [" ".join(map(to_cell, row)) for row in rows if filled(row)]
    return max(map(filled, rows)) == 1 and (len(lines) == 1 or len(lines[0].split()) > 1)


def _heads_table(rows: Sequence[Cells]) -> bool:
    """False for a line of a single column that happens to say "call, text, or write"."""
    below = [len(row) == len(rows[0]) for row in rows[1:] if filled(row) and not is_comment(row)]
    return 2 * sum(below) > len(below) or not (below or to_cell(rows[0][-1]).startswith(" "))


def likely_header(rows: Sequence[Cells]) -> int | None:
    """The first row that is not a title: a lone cell above a wider table."""
    widths = Counter(width for width in map(filled, rows) if width)
    if not widths:
        return None
    least = min(2, widths.most_common(1)[0][0])
    return next(position for position, row in enumerate(rows) if filled(row) >= least)


def subheaders(header: Cells, below: Sequence[Cells]) -> int:
    """How many rows under the header belong to it, as in the exports of surveys."""
    cells = ([to_cell(cell).strip() for cell in row] for row in below[:_MOST_TITLE_ROWS])
    rows = [(count, row) for count, row in enumerate(cells, start=1) if any(row)][:2]
    for count, row in rows:
        if any(cell.startswith(('{"ImportId"', "{'ImportId'")) for cell in row):  # Qualtrics.
            return count
    for count, row in rows[:1]:
        # Qualtrics' workbooks have only the questions, which begin "Start Date" under "StartDate".
        pairs = zip(map(to_cell, header), row, strict=False)
        echoes = sum(bool(cell) and _letters(name) == _letters(cell) for name, cell in pairs)
        if echoes > 1 or (not row[0] and "Open-Ended Response" in row):  # Or SurveyMonkey's.
            return count
    return 0


def _letters(name: str) -> str:
    return "".join(name.casefold().split())


def name_columns(
    header: Cells, sample: Sequence[Cells], wanted: str | None, file: str
) -> tuple[list[str], str]:
    """The columns' names, and the name of the text column."""
    names = [to_cell(cell).strip() for cell in header]
    while not names[-1] and not any(filled(row[len(names) - 1 : len(names)]) for row in sample):
        names.pop()
    columns = distinct_names(names)
    rows = [dict(zip(columns, row, strict=False)) for row in sample]
    text_column = choose_text_column(columns, rows, wanted, file)
    is_guess = wanted is None and not same_name(text_column, "text")
    if is_guess and not _looks_like_header(columns, text_column):
        raise no_such_column("text", columns, file)
    if names.count(text_column) > 1 and wanted is None:
        raise DatalessError(
            f"{file} has several columns named {text_column!r}: its columns are {names}. "
            "Rename all but one."
        )
    return columns, text_column


def fit(row: Cells, width: int, place: str) -> list[Any]:
    """The row with exactly one cell a column."""
    if filled(row[width:]):
        raise DatalessError(
            f"{place}: the row has {len(row)} cells but the header names {width}. "
            "Name every column, and put quotes around a text that holds the separator."
        )
    return [*row[:width], *[""] * (width - len(row))]
