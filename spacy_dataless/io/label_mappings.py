"""Labels from the lists and mappings of JSON, YAML or TOML."""

import re
from collections.abc import Iterator
from typing import Any

from spacy_dataless.io.columns import listed, same_name
from spacy_dataless.io.label_columns import LabelColumns
from spacy_dataless.io.label_records import as_records, record_labels
from spacy_dataless.io.label_syntax import MAX_DEPTH, LabelSyntaxError, too_deep, unique_keys
from spacy_dataless.io.label_titles import is_worded_as_title
from spacy_dataless.io.label_tree import LEVELS, Description, Labels
from spacy_dataless.io.values import to_cell
from spacy_dataless.labels import ID_MARK

_LISTS = ("labels", "categories", "classes", "topics")
_ABOUT = re.compile(
    r"version|name|title|description|source|url|licen[cs]e|date|count|total|(next|previous)(_?page)?",
    re.I,
)


def tree_labels(tree: Any, columns: LabelColumns) -> Labels:
    tree = _numbered(unwrapped(tree))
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


def unwrapped(tree: Any) -> Any:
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
    if len(parents) > MAX_DEPTH:
        raise too_deep()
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
