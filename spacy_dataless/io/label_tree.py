"""Labels with their ids, words and parents, as one mapping from their paths."""

import re
from collections import Counter
from dataclasses import dataclass

from spacy_dataless.io.label_syntax import MAX_DEPTH, LabelSyntaxError
from spacy_dataless.io.values import MISSING
from spacy_dataless.labels import ID_MARK

Description = str | list[str]
Labels = list[str] | dict[str, Description]

LEVELS = " > "
_NO_PARENT = ("", "0", "0.0", "-1", "-1.0", "-", "none", "root", *MISSING)


@dataclass
class Entry:
    name: str
    id: str
    parent: str
    words: list[str]


def entry_labels(entries: list[Entry], row_a_word: bool = False) -> Labels:
    paths = _paths(entries)
    if not any(entry.id or entry.words for entry in entries):
        return paths
    ids: dict[str, set[str]] = {}
    for path, entry in zip(paths, entries, strict=True):
        ids.setdefault(path, set()).add(entry.id)
    found: dict[str, list[str]] = {}
    marks = {}
    for path, entry in zip(paths, entries, strict=True):
        own, is_shared = path.rpartition(LEVELS)[2], len(ids[path] - {""}) > 1
        if entry.id and not row_a_word:
            path = f"{path} ({entry.id})" if is_shared else path
            marks[path] = [ID_MARK + entry.id]
            # Beside an id, the name is words too, and not a key that the description stands for.
            found.setdefault(path, [own] if entry.words or is_shared else [])
        found.setdefault(path, []).extend(entry.words)
    words = {path: [*dict.fromkeys(own), *marks.get(path, ())] for path, own in found.items()}
    return {
        path: own if len(own) > 1 or path in marks else (own or [path.rpartition(LEVELS)[2]])[0]
        for path, own in words.items()
    }


def _paths(entries: list[Entry]) -> list[str]:
    """Each entry's name under those of its parents, which are given by id or by name."""
    by_id = {entry.id: entry for entry in entries if entry.id}
    # A column of whole numbers with a gap in it is saved as floats.
    by_key = {key.removesuffix(".0"): entry for key, entry in by_id.items()}
    by_key |= {f"{key}.0": entry for key, entry in by_id.items()}
    by_key |= {entry.name: entry for entry in entries} | by_id
    repeated = Counter(name for name, _ in {(entry.name, entry.parent) for entry in entries})
    parents_are_ids = any(entry.parent in by_id for entry in entries)

    def path(entry: Entry, depth: int) -> str:
        parent = by_key.get(entry.parent)
        if parent is entry or LEVELS in entry.name:
            return entry.name
        if depth > MAX_DEPTH:
            raise LabelSyntaxError(f"{entry.name!r} is among its own parents. Correct its parent")
        if entry.parent not in by_id and repeated[entry.parent] > 1:
            raise LabelSyntaxError(f"several labels are named {entry.parent!r}. Give parents by id")
        if parent is not None:
            return path(parent, depth + 1) + LEVELS + entry.name
        if entry.parent.casefold() in _NO_PARENT:
            return entry.name
        if by_id and (parents_are_ids or re.search(r"\d", entry.parent)):
            raise LabelSyntaxError(
                f"the parent of {entry.name!r} is {entry.parent!r}, which is no label's id. Add "
                'its row, or read the labels without their tree: --labels-parent ""'
            )
        return entry.parent + LEVELS + entry.name

    return [path(entry, 0) for entry in entries]
