"""JSON that holds its rows inside an object: a page of an API, or a table by columns."""

import re
from collections.abc import Sequence
from typing import Any

from spacy_dataless.errors import DatalessError
from spacy_dataless.io.batch import Row
from spacy_dataless.io.columns import SAMPLE_ROWS, TEXT_OPTION, has_words, is_prose, listed, locate
from spacy_dataless.io.nested import leaves, lists_in, value_at

_PAGING = re.compile(
    r"next.*|after.*|.*cursor|has_?more|is_?last|start_?at|max_?results|page|pag(ing|ination)"
    r"|total(_?(count|results))?|end_of_stream|result_count|@odata\..*",
    re.IGNORECASE,
)
# What an API says about its reply, in a word or two.
_ENVELOPE = re.compile(
    r"(.*\.)?(status|result|kind|type|object|message|msg|code|version|relation)|(meta|pag|links).*",
    re.IGNORECASE,
)


def wrapped_list(
    values: Sequence[Row], is_alone: bool, wanted: str | None, file: str
) -> str | None:
    """The path of the list that holds the rows; None if the values are rows themselves."""
    # One of many objects is a row, such as a conversation, unless it is a page of results.
    if not is_alone and not _is_page(values[0]):
        return None
    paths = list(dict.fromkeys(path for value in values for path in lists_in(value)))
    own = {path: texts for path, texts in leaves(values[:1]).items() if not _within(path, paths)}
    if locate(wanted or "text", list(own), [], file) or "data.text" in own:
        return None
    if wanted is not None and (holder := _within(wanted, paths)):
        return holder
    rivals = [
        path
        for path, texts in own.items()
        if any(map(is_prose if _ENVELOPE.fullmatch(path) else has_words, texts))
        and not _PAGING.fullmatch(path.rpartition(".")[2])
    ]
    if wanted is None and rivals and (not is_alone or "annotations" in paths):
        return None
    holders = {}
    for path in paths:
        items = [item for value in values for item in _items_at(value, path)][:SAMPLE_ROWS]
        rows = [item for item in items if isinstance(item, dict)]
        columns = leaves(rows)
        if wanted is not None:
            column = locate(wanted, list(columns), rows, file)
        elif "text" in columns:
            column = "text"
        elif rows:
            column = max(columns, key=lambda name: _letters(columns[name]), default=None)
            column = column if column and _letters(columns[column]) else None
        else:
            column = "" if _letters(items) and not rivals else None
        if column is not None:
            holders[f"{path}.{column}".rstrip(".")] = path
    if holders and len(choices := [*holders, *(rivals if wanted is None else ())]) > 1:
        raise DatalessError(
            f"{file} could have its texts in any of {listed(choices)}. Name one with {TEXT_OPTION}."
        )
    if not holders and paths and not any(value_at(values[0], path) for path in paths):
        return paths[0] if _is_page(values[0]) else None  # A page without results.
    return next(iter(holders.values()), None)


def _items_at(value: Row, path: str) -> list[Any]:
    found = value_at(value, path)
    return found if isinstance(found, list) else []


def keyed_rows(value: Row, wanted: str | None) -> list[Row] | None:
    """The rows of a table that was saved by its rows' ids, or by columns as pandas saves it."""
    columns = list(value.values())
    if _is_split(value):
        return [dict(zip(map(str, value["columns"]), row, strict=True)) for row in value["data"]]
    if len(value) > 1 and all(
        isinstance(own, dict) and (wanted or "text") in own for own in columns
    ):
        return [{"key" if "id" in row else "id": key, **row} for key, row in value.items()]
    are_ids = len(value) > 1 and all(re.search(r"\d", key) for key in value)
    if are_ids and wanted in (None, "text") and all(isinstance(own, str) for own in columns):
        return [{"id": key, "text": text} for key, text in value.items()]
    if all(isinstance(own, dict) and own and all(map(str.isdecimal, own)) for own in columns):
        keys = dict.fromkeys(key for column in columns for key in column)
        return [{name: value[name].get(key) for name in value} for key in keys] or None
    plain = all(
        isinstance(own, list) and not any(isinstance(cell, dict) for cell in own) for own in columns
    )
    if plain and len(columns) > 1 and len(set(map(len, columns))) == 1:
        return [dict(zip(value, row, strict=True)) for row in zip(*columns, strict=True)] or None
    return None


def _is_split(value: Row) -> bool:
    names, rows = _items_at(value, "columns"), _items_at(value, "data")
    return bool(rows) and all(isinstance(row, list) and len(row) == len(names) for row in rows)


def _is_page(value: Row) -> bool:
    inner = [key for part in value.values() if isinstance(part, dict) for key in part]
    return "id" not in value and any(map(_PAGING.fullmatch, [*value, *inner]))


def _within(path: str, lists: Sequence[str]) -> str | None:
    return next((own for own in lists if f"{path}.".startswith(f"{own}.")), None)


def _letters(values: Sequence[Any]) -> int:
    return sum(len(value) for value in values if has_words(value))
