"""Which column a name means, and which one holds the text."""

import re
from collections.abc import Iterable, Mapping, Sequence
from functools import lru_cache
from typing import Any

from spacy_dataless.errors import DatalessError

_NEVER_TEXT = {"id", "label", "labels", "cats", "prediction"}
_WORD = re.compile(r"[^\W\d_]{2}")


class NoTextColumn(DatalessError):
    def __str__(self) -> str:
        return (
            f"{self.args[0]} Name the one with the texts (--text-column, or text_column in Python "
            "and configs). If those are not column names, add a header row."
        )


@lru_cache(maxsize=1024)
def _folded(name: str) -> str:
    return re.sub(r"[\s_\-\ufeff]+", " ", name).strip().casefold()


def same_name(cell: Any, name: str) -> bool:
    """Equal but for letter case, padding and the choice of space, hyphen or underscore."""
    return isinstance(cell, str) and len(cell) < len(name) + 200 and _folded(cell) == _folded(name)


def find_column(columns: Iterable[str], name: str, place: str) -> str | None:
    matches = [column for column in columns if same_name(column, name)]
    if name in matches:
        return name
    if len(matches) > 1:
        raise DatalessError(
            f"{place}: {name!r} could mean any of the columns {_listed(matches)}. Rename one."
        )
    return matches[0] if matches else None


def choose_text_column(
    columns: Sequence[str], sample: Sequence[Mapping[str, Any]], wanted: str | None, file: str
) -> str:
    """The column named `wanted` or "text"; failing that, the only one with words in it."""
    found = find_column(columns, wanted or "text", file)
    if found is not None:
        return found
    if wanted is None:
        worded = [
            column
            for column in columns
            if _folded(column) not in _NEVER_TEXT
            and any(
                isinstance(row.get(column), str) and _WORD.search(row[column]) for row in sample
            )
        ]
        if len(worded) == 1 and _looks_like_header(columns, worded[0]):
            return worded[0]
    raise no_such_column(wanted or "text", columns, file)


def no_such_column(name: str, columns: Sequence[str], file: str) -> NoTextColumn:
    return NoTextColumn(f"{file} has no column named {name!r}. Its columns are {_listed(columns)}.")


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


def _listed(columns: Sequence[str]) -> str:
    shown = ", ".join(repr(column[:60]) for column in columns[:50])
    return shown + (f" and {len(columns) - 50} more" if len(columns) > 50 else "") or "none"
