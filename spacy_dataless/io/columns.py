"""The column that a name means, and the column that holds the texts."""

import re
import unicodedata
from collections.abc import Iterable, Mapping, Sequence
from functools import lru_cache
from itertools import count, takewhile
from statistics import median
from typing import Any

from spacy_dataless.errors import DatalessError
from spacy_dataless.io.nested import leaves, value_at
from spacy_dataless.io.text_headings import is_text_heading

_NEVER_TEXT = {"id", "label", "labels", "cats", "prediction"}
_WORD = re.compile(r"[^\W\d_]{2}")
_CODE = re.compile(r"(?=[!-~]*(?:[\d/\\@_]|\w[.,:]\w))[!-~]+\s*")
_ID = re.compile(r"(?i:(.*[ _.-])?(id|uuid|guid)|(issue )?key|file|number)|.*[a-z]I[dD]")
_TASK_FIELDS = {"annotations", "completions", "file_upload"}  # Of Label Studio, around `data`.
SAMPLE_ROWS = 200
TEXT_OPTION = "--text-column (text_column in Python and configs)"

Sample = Sequence[Mapping[str, Any]]


class NoTextColumn(DatalessError):
    """Its arguments are the cause, and then the advice, which not every caller can give."""

    candidates: Sequence[str] = ()  # The columns with words in them.

    def __str__(self) -> str:
        return " ".join(self.args)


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
        if may_hold_texts(path) and any(map(_WORD.search, own))
    }
    worded = {path: own for path, own in values.items() if any(map(has_words, own))}
    varied = [path for path, own in worded.items() if not _is_status(path, own, len(sample))]
    if len(varied) == 1 and median(own.count(" ") for own in worded[varied[0]] if own) > 1:
        return {varied[0]: 0}
    # Single words, such as a status, are no likelier to be the texts than addresses are.
    if worded and all(
        text.isascii() and " " not in text for own in worded.values() for text in own
    ):
        worded = values
    return {path: sum(map(len, own)) for path, own in worded.items()}


def may_hold_texts(path: str) -> bool:
    return _NEVER_TEXT.isdisjoint(_folded(path).split("."))


def _is_status(path: str, cells: Sequence[str], rows: int) -> bool:
    """Whether a column has only a few short values, which beside sentences are not the texts."""
    kinds = set(filter(has_words, cells))
    are_short = all(len(own) < 30 and own.count(" ") < 3 for own in kinds)
    is_named_as_texts = len(kinds) > 1 and is_text_heading(path.rpartition(".")[2])
    return max(4, 2 * len(kinds)) <= rows and are_short and not is_named_as_texts


def has_words(value: Any) -> bool:
    """False for numbers, codes, times, addresses and the names of files."""
    if not isinstance(value, str) or not _WORD.search(value) or _CODE.fullmatch(value):
        return False
    return len(value) > 40 or sum(map(str.isalpha, value)) > sum(map(str.isdigit, value))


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
        f"{file} has no column named {name!r}. Its columns are {listed(columns)}.{within}",
        f"Name the one with the texts with {TEXT_OPTION}. If a file has no header row, give the "
        "column's number, counted from 1.",
    )


def distinct_names(header: Iterable[str]) -> list[str]:
    """The header, with a number after each repeat of a name so that no cell is lost."""
    names: dict[str, None] = {}
    for name in header:
        unique, number = name, 1
        while unique in names:
            number += 1
            unique = f"{name} ({number})"
        names[unique] = None
    return list(names)


def repeats(name: str, columns: Sequence[str]) -> list[str]:
    """The further columns under one heading, as Jira gives a row's comments and its labels."""
    later = (find_column(columns, f"{name} ({number})", "The header") for number in count(2))
    return list(filter(None, takewhile(bool, later)))


def listed(columns: Sequence[str]) -> str:
    shown = ", ".join(repr(column[:60]) for column in columns[:50])
    return shown + (f" and {len(columns) - 50} more" if len(columns) > 50 else "") or "none"
