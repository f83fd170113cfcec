"""Labels from the records of JSON or YAML."""

import re
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from spacy_dataless.io.label_columns import LabelColumns, assign_roles, role_of
from spacy_dataless.io.label_syntax import MAX_DEPTH, too_deep
from spacy_dataless.io.label_tables import row_entries
from spacy_dataless.io.label_tree import LEVELS, Labels, entry_labels
from spacy_dataless.io.values import to_cell


def as_records(tree: Any, columns: LabelColumns) -> list[dict[str, Any]] | None:
    """A list of records, or a mapping from codes to them, as a list; None for any other tree."""
    items = list(tree.values()) if isinstance(tree, dict) else tree
    if not isinstance(items, list) or not items or not all(isinstance(own, dict) for own in items):
        return None
    shared = [key for key in items[0] if all(isinstance(own.get(key), str) for own in items)]
    roles = {role_of(key)[0] for key in shared}
    is_named = bool(columns.name) or not roles.isdisjoint(("name", "id"))
    if isinstance(tree, list):
        return items if is_named and len(items) + len(items[0]) > 2 else None
    # {"person": {"name": ..., "address": ...}} nests two labels.
    is_lone = len(items) == 1 and not re.search(r"\d", next(iter(tree)))
    if is_lone and not all(role_of(key)[0] for key in items[0]):
        return None
    if columns.name or "name" in roles:
        has_id = columns.id or "id" in roles
        return [own if has_id else {"id": key, **own} for key, own in tree.items()]
    has_more = any(role_of(key)[0] != "description" for own in items for key in own)
    if has_more and not roles.isdisjoint(("description", "id")):
        return [{"name": key, **own} for key, own in tree.items()]
    return None


def record_labels(records: Sequence[Mapping[str, Any]], columns: LabelColumns) -> Labels:
    """Records may hold their children, and lists of keywords."""
    flat = list(_flattened(records, 0))
    header = list(dict.fromkeys(key for record, _ in flat for key in record))
    rows = [[_field(record.get(key)) for key in header] for record, _ in flat]
    roles = assign_roles(header, rows, columns, ask=False)
    entries = list(row_entries(rows, roles))
    above: list[str] = []
    for entry, (record, depth) in zip(entries, flat, strict=True):
        above[depth:] = [entry.name]
        entry.name = LEVELS.join(above)
        # Unlike a table's next column, a record's other fields do not describe it.
        keys = [header[at] for at in roles.descriptions]
        values = (record.get(key) for key in keys if columns.description or role_of(key)[0])
        words = (word for own in values for word in (own if isinstance(own, list) else [own]))
        entry.words = list(filter(None, map(_field, words)))
    return entry_labels(entries, roles.row_a_word)


def _flattened(
    records: Sequence[Mapping[str, Any]], depth: int
) -> Iterator[tuple[Mapping[str, Any], int]]:
    if depth > MAX_DEPTH:
        raise too_deep()
    for record in records:
        yield record, depth
        name = next((key for key in record if role_of(key)[0] == "name"), "name")
        for key, value in record.items():
            if re.match(r"child|sub|categories|items|nodes", key) and isinstance(value, list):
                children = [own if isinstance(own, dict) else {name: own} for own in value]
                yield from _flattened(children, depth + 1)


def _field(value: Any) -> str:
    if isinstance(value, list):
        return ", ".join(to_cell(own) for own in value if not isinstance(own, dict))
    return "" if isinstance(value, dict) else to_cell(value).strip()
