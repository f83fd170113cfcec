"""Labels files and seeds files: names, each with a description or keywords if it has any."""

import csv
import io
import json
import re
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

from spacy_dataless.errors import DatalessError
from spacy_dataless.io import label_syntax as syntax
from spacy_dataless.io.columns import same_name
from spacy_dataless.io.csv_rows import csv_reader, format_table
from spacy_dataless.io.label_syntax import LabelSyntaxError, unique_keys
from spacy_dataless.io.streams import create, ending, read_text, without_fence
from spacy_dataless.io.values import to_cell, unescape_formulas

Description = str | list[str]
Labels = list[str] | dict[str, Description]

MAX_FILE_BYTES = 32 << 20
_LEVELS = " > "
_NAME_HEADERS = ("label", "labels", "name", "category", "class", "topic", "code")
_DESCRIPTION_HEADERS = (
    "description",
    "definition",
    "keywords",
    "keyword",
    "seeds",
    "seed",
    "phrases",
    "phrase",
)
_PARSERS = {
    ".json": syntax.parse_json,
    ".yml": syntax.parse_yaml,
    ".yaml": syntax.parse_yaml,
    ".toml": syntax.parse_toml,
}


def read_label_file(path: str | Path) -> Labels:
    """A list of names, or a flat mapping from each name to its description or keywords."""
    path = Path(path).expanduser()
    text = "".join(without_fence(io.StringIO(read_text(path, MAX_FILE_BYTES))))
    try:
        tree = _parse(text, ending(path))
        if isinstance(tree, dict) and len(tree) == 1:
            ((key, inner),) = tree.items()
            if same_name(key, "labels") and not isinstance(inner, str):
                tree = inner
        if not tree:
            raise LabelSyntaxError("it is empty. Check that it is the right file, and saved")
        if isinstance(tree, str):
            raise LabelSyntaxError(
                "it is one text, not a list or a mapping. Start each name's line with '- ', "
                "or end the file's name in .txt"
            )
        labels = unique_keys(_entries(tree, ()))
    except (ValueError, csv.Error, RecursionError) as error:
        cause = syntax.too_deep() if isinstance(error, RecursionError) else error
        raise DatalessError(f"Cannot read {path}: {cause}.") from error
    only_names = isinstance(tree, list) and all(isinstance(item, str) for item in tree)
    return list(labels) if only_names else labels


def read_if_path(labels: Any) -> Any:
    """The labels in a file, if `labels` is a path; anything else as it is."""
    is_path = isinstance(labels, Path) or (isinstance(labels, str) and Path(labels).suffix)
    return read_label_file(labels) if is_path else labels


def _parse(text: str, kind: str) -> Any:
    if not text.strip():
        return None
    if kind in _PARSERS:
        return _PARSERS[kind](text)
    if kind in (".csv", ".tsv"):
        return _parse_table(text)
    if re.match(r'\s*(\{\s*"|\[\s*")', text):
        return syntax.parse_json(text)
    return [line for line in text.split("\n") if line.strip()]


def _parse_table(text: str) -> Any:
    """Names and descriptions from the columns that a header names, or from the first two."""
    tables = [
        [unescape_formulas(row) for row in rows if "".join(row).strip()]
        for rows in (csv_reader(io.StringIO(text), mark) for mark in "\t;,")
    ]
    rows = max(tables, key=_split_rows)
    name_at, rest_at = 0, slice(1, None)
    for position, row in enumerate(rows[:5]):
        named, described = _find(row, _NAME_HEADERS), _find(row, _DESCRIPTION_HEADERS)
        if (described is not None and len(row) > 1) or (position == 0 and named == 0):
            name_at = int(described == 0) if named is None else named
            rest_at = rest_at if described is None else slice(described, described + 1)
            rows = [[*short, *[""] * len(row)] for short in rows[position + 1 :]]
            break
    cells = [
        (row[name_at], [cell.strip() for cell in row[rest_at] if cell.strip()]) for row in rows
    ]
    if not any(rest for _, rest in cells):
        return [name for name, _ in cells]
    words: dict[str, list[str]] = {}
    for name, rest in cells:  # A name may have a row for each of its words.
        words.setdefault(name.strip(), []).extend(rest)
    return {name: own[0] if len(own) == 1 else own for name, own in words.items()}


def _split_rows(table: list[list[str]]) -> tuple[int, int]:
    """How well a separator fits. Where two do, the one before a space is punctuation."""
    seconds = [row[1] for row in table if len(row) > 1]
    return len(seconds), sum(not cell.startswith(" ") for cell in seconds)


def _find(header: list[str], names: Sequence[str]) -> int | None:
    found = (at for name in names for at, cell in enumerate(header) if same_name(cell, name))
    return next(found, None)


def _entries(tree: Any, parents: tuple[str, ...]) -> Iterator[tuple[str, Description]]:
    if len(parents) > syntax.MAX_DEPTH:
        raise syntax.too_deep()
    if isinstance(tree, list):
        for item in tree:
            yield from _entries(_list_item(item), parents)
        return
    if not isinstance(tree, dict):
        raise LabelSyntaxError("it is not a list or a mapping of labels")
    for key, value in tree.items():
        path = (*parents, key.strip())
        name = _LEVELS.join(path)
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
    lone_wrapper = len(tree) == 1 and same_name(next(iter(tree)), "labels")
    if kind in _PARSERS and (lone_wrapper or (kind == ".toml" and isinstance(tree, list))):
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
