"""Labels files and seeds files: names, each with a description or keywords if it has any."""

import csv
import io
import json
import logging
import re
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

from spacy_dataless.errors import DatalessError
from spacy_dataless.io import label_syntax as syntax
from spacy_dataless.io.columns import listed, same_name
from spacy_dataless.io.csv_output import format_table
from spacy_dataless.io.formats import WORKBOOK_ENDINGS
from spacy_dataless.io.label_columns import LabelColumns
from spacy_dataless.io.label_lines import text_labels
from spacy_dataless.io.label_records import as_records, record_labels
from spacy_dataless.io.label_syntax import LabelSyntaxError, unique_keys
from spacy_dataless.io.label_tables import table_labels
from spacy_dataless.io.label_titles import is_worded_as_title
from spacy_dataless.io.label_tree import LEVELS, Description, Labels
from spacy_dataless.io.streams import create, ending, read_blocks, read_text, without_fence
from spacy_dataless.io.tables import FrameBatch, collected, frame_library
from spacy_dataless.io.values import to_cell
from spacy_dataless.io.workbooks import read_sheets, without_covers
from spacy_dataless.labels import ID_MARK

MAX_FILE_BYTES = 32 << 20
_LISTS = ("labels", "categories", "classes", "topics")
_ABOUT = re.compile(
    r"version|name|title|description|source|url|licen[cs]e|date|count|total|(next|previous)(_?page)?",
    re.I,
)
_JSON_START = r"""\s*(\[\s*)?[\[{]\s*["']"""
_log = logging.getLogger(__name__)
_PARSERS = {
    ".json": syntax.parse_json,
    ".yml": syntax.parse_yaml,
    ".yaml": syntax.parse_yaml,
    ".toml": syntax.parse_toml,
}


def read_label_file(
    path: str | Path,
    *,
    id: str | None = None,
    name: str | None = None,
    parent: str | None = None,
    description: str | None = None,
) -> Labels:
    """A list of names, or a flat mapping from each name to its description or keywords.

    The other arguments name the columns of a table, or the fields of records.
    """
    path = Path(path).expanduser()
    labels = _checked(path, str(path), LabelColumns(id, name, parent, description))
    described = labels.values() if isinstance(labels, dict) else ()
    has_ids = any(own[-1].startswith(ID_MARK) for own in described)
    shown = listed(list(labels)[:3]) + ", ..." * (len(labels) > 3)
    count = f"{len(labels):,} label{'s' * (len(labels) != 1)}"
    _log.info(f"Read {count}{' with ids' * has_ids} from {path} ({shown}).")
    return labels


def read_if_path(labels: Any) -> Any:
    """The labels in a file, a data frame or a list of records; anything else as it is."""
    if isinstance(labels, Path) or (isinstance(labels, str) and Path(labels).suffix):
        return read_label_file(labels)
    is_records = isinstance(labels, list) and labels and isinstance(labels[0], dict)
    if is_records or frame_library(labels):
        return _checked(labels, "the labels", LabelColumns())
    if _has_named_rows(labels):
        return labels.to_dict()
    return labels


def _has_named_rows(source: Any) -> bool:
    """Whether it is a frame or a series of pandas with strings as its index."""
    return getattr(getattr(source, "index", None), "inferred_type", None) == "string"


def _checked(source: Any, name: str, columns: LabelColumns) -> Labels:
    try:
        if not (labels := _read(source, columns)):
            raise LabelSyntaxError("it is empty. Check that it is the right file, and saved")
        unique_keys((label, None) for label in labels)
    except DatalessError:
        raise
    except (ValueError, csv.Error, RecursionError) as error:
        cause = syntax.too_deep() if isinstance(error, RecursionError) else error
        raise DatalessError(f"Cannot read {name}: {cause}.") from error
    return labels


def _read(source: Any, columns: LabelColumns) -> Labels:
    if frame_library(source):
        frame = collected(source)
        if _has_named_rows(frame):
            frame = frame.reset_index(names=frame.index.name or "key", allow_duplicates=True)
        batch = FrameBatch(frame, 0, len(frame))
        rows = zip(*map(batch.field, batch.fields), strict=True)
        return table_labels([batch.fields, *rows], columns, headed=True)
    if isinstance(source, list):
        return _from_tree(json.loads(json.dumps(source, default=str), parse_int=str), columns)
    kind = ending(source)
    if kind in WORKBOOK_ENDINGS:
        return _from_workbook(source, columns)
    text = "".join(without_fence(io.StringIO(read_text(source, MAX_FILE_BYTES))))
    if not text.strip():
        return []
    if kind in (".jsonl", ".ndjson"):
        lines = filter(str.strip, text.split("\n"))
        return _from_tree(list(map(syntax.parse_json, lines)), columns)
    is_table = kind in (".csv", ".tsv", ".tab")
    if kind in _PARSERS or (not is_table and re.match(_JSON_START, text)):
        return _from_tree(_PARSERS.get(kind, syntax.parse_json)(text), columns)
    if re.match(r"\s*<[?!\w]+[^>]*>\s*<", text):
        raise LabelSyntaxError("it is XML or HTML. Save its labels as a table, or a name a line")
    return text_labels(text, is_table, columns)


def _from_workbook(path: Path, columns: LabelColumns) -> Labels:
    """Beside a sheet of labels, publishers put a cover or notes, which are a single column."""
    sheets = read_sheets(b"".join(read_blocks(path, str(path))), str(path))
    filled = {title: own.rows for title, own in without_covers(sheets).items()}
    tables = {title: rows for title, rows in filled.items() if len(rows[0]) > 1} or filled
    if columns.given and len(tables) > 1:
        tables = {
            title: rows
            for title, rows in tables.items()
            if any(same_name(cell, columns.given[0]) for row in rows[:10] for cell in row)
        } or tables
    if len(tables) > 1:
        raise LabelSyntaxError(
            f"the labels could be in any of the sheets {listed(list(tables))}. Name a column that "
            "only one has (--labels-name, or name= for read_label_file), or hide the others"
        )
    [(title, rows)] = tables.items() or [("", [])]
    if max(filled.values(), key=len, default=rows) is not rows and not columns.given:
        raise LabelSyntaxError(
            f"its table is in the sheet {title!r}, but another sheet has more rows. Hide the "
            "sheets that hold no labels"
        )
    return table_labels(rows, columns)


def _from_tree(tree: Any, columns: LabelColumns) -> Labels:
    tree = _numbered(_unwrapped(tree))
    if isinstance(tree, str) and tree:
        raise LabelSyntaxError(
            "it is one text, not a list or a mapping. Start each name's line with '- ', "
            "or end the file's name in .txt"
        )
    if (records := as_records(tree, columns)) is not None:
        labels = record_labels(records, columns)
        return labels if isinstance(labels, dict) else unique_keys(zip(labels, labels, strict=True))
    if columns.given:
        raise LabelSyntaxError(f"it has no table or records with {listed(columns.given)}")
    labels = unique_keys(_entries(tree or [], ()))
    only_names = isinstance(tree, list) and all(isinstance(item, str) for item in tree)
    return list(labels) if only_names else labels


def _unwrapped(tree: Any) -> Any:
    """The list of labels within a file that also gives, say, its version."""
    if not isinstance(tree, dict):
        return tree
    inner = [
        key
        for key, own in tree.items()
        if isinstance(own, dict | list) or not _ABOUT.fullmatch(key)
    ]
    if len(inner) != 1 or not isinstance(held := tree[inner[0]], dict | list):
        return tree
    is_records = isinstance(held, list) and as_records(held, LabelColumns()) is not None
    wraps = (*_LISTS, "data", "items", "results", "taxonomy") if is_records else _LISTS
    is_wrapped = (is_records and len(tree) > 1) or any(same_name(inner[0], own) for own in wraps)
    return held if is_wrapped or is_worded_as_title(inner[0]) else tree


def _numbered(tree: Any) -> Any:
    """A model's `id2label`, or a mapping from names to their positions, as labels with ids."""
    if not isinstance(tree, dict):
        return tree
    if isinstance(names := tree.get("id2label"), dict):
        return unique_keys((_word(name), [ID_MARK + key]) for key, name in names.items())
    positions = {own for key, own in tree.items() if isinstance(own, str) and own != key}
    counts = (set(map(str, range(first, first + len(tree)))) for first in (0, 1))
    is_numbered = len(tree) > 1 and positions in counts
    return {name: [ID_MARK + own] for name, own in tree.items()} if is_numbered else tree


def _entries(tree: Any, parents: tuple[str, ...]) -> Iterator[tuple[str, Description]]:
    if len(parents) > syntax.MAX_DEPTH:
        raise syntax.too_deep()
    if parents and isinstance(tree, list) and (records := as_records(tree, LabelColumns())):
        labels = record_labels(records, LabelColumns())
        for name in labels:
            whole = LEVELS.join((*parents, name))
            yield whole, labels[name] if isinstance(labels, dict) else whole
        return
    if isinstance(tree, list):
        for item in tree:
            yield from _entries(_list_item(item), parents)
        return
    if not isinstance(tree, dict):
        raise LabelSyntaxError("it is not a list or a mapping of labels")
    for key, value in tree.items():
        path = (*parents, key.strip())
        name = LEVELS.join(path)
        if not path[-1]:
            raise LabelSyntaxError("a label has no name. Put quotes around one that starts with #")
        if not value or (isinstance(value, str) and not value.strip()):
            yield name, name
        elif isinstance(value, list) and not any(isinstance(item, dict) for item in value):
            yield name, [word for word in map(_word, value) if word] or name
        elif isinstance(value, dict) and all(map(_describes, value)):
            yield from _entries({key: _description(value)}, parents)
        elif isinstance(value, dict | list):
            yield from _entries(value, path)
        else:
            yield name, _word(value)


def _describes(key: str) -> bool:
    return same_name(key, "description") or same_name(key, "keywords")


def _description(fields: dict[str, Any]) -> Any:
    """A label's `description` and `keywords` as one value."""
    parts = [value for key, value in fields.items() if _describes(key)]
    if len(parts) == 1:
        return parts[0]
    return [word for part in parts for word in (part if isinstance(part, list) else [part])]


def _list_item(item: Any) -> dict[str, Any]:
    if not isinstance(item, dict):
        return {_word(item): None}
    name = item.get("name", item.get("label"))
    # {"name": N, "description": D} is the label N, not two labels.
    return {name: _description(item)} if isinstance(name, str) else item


def _word(value: Any) -> str:
    if isinstance(value, list):
        raise LabelSyntaxError(f"{to_cell(value)[:60]} is a list inside a list. Flatten it")
    return to_cell(value).strip()


def write_label_file(
    path: str | Path, labels: Mapping[str, Description] | Sequence[str], force: bool = False
) -> None:
    """Write what `read_label_file` reads back, in the format that the ending names."""
    path = Path(path).expanduser()
    tree: Any = dict(labels) if isinstance(labels, Mapping) else list(labels)
    kind = ending(path)
    looks_wrapped = _unwrapped(tree) is not tree
    if kind in _PARSERS and (looks_wrapped or (kind == ".toml" and isinstance(tree, list))):
        tree = {"labels": tree}
    with create(path, force) as stream:
        stream.write(_spelled(tree, kind, path).encode())


def _spelled(tree: Any, kind: str, path: Path) -> str:
    if kind == ".json":
        return json.dumps(tree, ensure_ascii=False, indent=2) + "\n"
    if kind in (".yml", ".yaml"):
        import yaml

        return yaml.safe_dump(tree, allow_unicode=True, sort_keys=False, width=100)
    if kind == ".toml":
        import tomlkit

        # One key at a time: tomlkit takes quadratic time to build a whole document.
        return "".join(tomlkit.dumps({name: value}) for name, value in tree.items())
    described = {} if isinstance(tree, list) else tree
    if kind in (".csv", ".tsv") and all(isinstance(value, str) for value in described.values()):
        columns = {"label": list(tree), "description": [described.get(name, "") for name in tree]}
        return format_table(columns, "," if kind == ".csv" else "\t").decode()
    if kind == ".txt" and all(value == name for name, value in described.items()):
        return "".join(f"{name}\n" for name in tree)
    raise DatalessError(f"{path} cannot hold these labels. End its name in .yml, .json or .toml.")
