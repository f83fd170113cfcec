"""Labels files and seeds files: names, each with a description or keywords if it has any."""

import csv
import io
import json
import logging
import re
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from spacy_dataless.errors import DatalessError
from spacy_dataless.io import label_syntax as syntax
from spacy_dataless.io.columns import listed, same_name
from spacy_dataless.io.csv_output import WRITTEN_SEPARATORS, format_table
from spacy_dataless.io.formats import CSV_ENDINGS, JSON_LINES_ENDINGS, WORKBOOK_ENDINGS
from spacy_dataless.io.label_columns import LabelColumns
from spacy_dataless.io.label_lines import text_labels
from spacy_dataless.io.label_mappings import tree_labels, unwrapped
from spacy_dataless.io.label_syntax import LabelSyntaxError, unique_keys
from spacy_dataless.io.label_tables import table_labels
from spacy_dataless.io.label_tree import Description, Labels
from spacy_dataless.io.streams import create, ending, read_blocks, read_text, without_fence
from spacy_dataless.io.tables import FrameBatch, collected, frame_library
from spacy_dataless.io.workbooks import read_sheets, without_covers
from spacy_dataless.labels import ID_MARK

MAX_FILE_BYTES = 32 << 20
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
        return tree_labels(json.loads(json.dumps(source, default=str), parse_int=str), columns)
    kind = ending(source)
    if kind in WORKBOOK_ENDINGS:
        return _from_workbook(source, columns)
    text = "".join(without_fence(io.StringIO(read_text(source, MAX_FILE_BYTES))))
    if not text.strip():
        return []
    if kind in JSON_LINES_ENDINGS:
        lines = filter(str.strip, text.split("\n"))
        return tree_labels(list(map(syntax.parse_json, lines)), columns)
    is_table = kind in CSV_ENDINGS
    if kind in _PARSERS or (not is_table and re.match(_JSON_START, text)):
        return tree_labels(_PARSERS.get(kind, syntax.parse_json)(text), columns)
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


def write_label_file(
    path: str | Path, labels: Mapping[str, Description] | Sequence[str], force: bool = False
) -> None:
    """Write what `read_label_file` reads back, in the format that the ending names."""
    path = Path(path).expanduser()
    tree: Any = dict(labels) if isinstance(labels, Mapping) else list(labels)
    kind = ending(path)
    looks_wrapped = unwrapped(tree) is not tree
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
    if kind in WRITTEN_SEPARATORS and all(isinstance(value, str) for value in described.values()):
        columns = {"label": list(tree), "description": [described.get(name, "") for name in tree]}
        return format_table(columns, WRITTEN_SEPARATORS[kind]).decode()
    if kind == ".txt" and all(value == name for name, value in described.items()):
        return "".join(f"{name}\n" for name in tree)
    raise DatalessError(f"{path} cannot hold these labels. End its name in .yml, .json or .toml.")
