"""A cell's value as the names of labels, in the spellings that tools give a list of them."""

import ast
import re
from collections.abc import Callable, Mapping
from contextlib import suppress
from typing import Any

from spacy_dataless.io.values import MISSING, from_json, to_cell, unescape_formulas

Names = tuple[str, ...]
IsLabel = Callable[[str], object]

_QUOTED = r"""'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*\""""
# As Python, NumPy and R print a list, a tuple or a set. NumPy writes no commas.
_PRINTED = re.compile(rf"(?:[\[{{(]|c\()\s*(?:(?:{_QUOTED})[\s,]*)+[\]}})]")
_BRACKETED = re.compile(r"\[([^\[\]]*)\]|\{([^{}:]*)\}")
_JOINED = re.compile(r"(?<=[^\s#])#(?=[^\W\d])|(?<=\w#)#(?=\w)|(?<=\d)#(?=\d)")  # By doccano.


def cell_names(value: Any, several: bool, is_label: IsLabel | None = None) -> Names | None:
    """None for an empty cell. A label's own name is never split, whatever signs it holds."""
    if isinstance(value, str):
        cell = unescape_formulas([value])[0].strip()
        if is_label and is_label(cell):
            return (cell,) if cell else None
        # Without a label set to say otherwise, "NA" may be a name, such as North America's.
        if cell.casefold() in MISSING and (is_label or cell.casefold() not in ("na", "n/a")):
            return None
        value = _parsed(cell, several, is_label)
    elif hasattr(value, "tolist"):
        value = value.tolist()
    if isinstance(value, Mapping) and "choices" in value:  # From Label Studio, like `taxonomy`.
        value = value["choices"]
    if isinstance(value, list | tuple | set | frozenset):
        items = sorted(value, key=str) if isinstance(value, set | frozenset) else value
        return tuple(dict.fromkeys(name for item in items for name in _item_names(item) if name))
    return tuple(filter(None, _item_names(value))) or None


def is_list_cell(value: Any) -> bool:
    return isinstance(value, str) and "," in value and bool(_BRACKETED.fullmatch(value.strip()))


def _parsed(cell: str, several: bool, is_label: IsLabel | None) -> Any:
    if cell.startswith(("[", "{")):
        with suppress(ValueError, RecursionError):
            return from_json(cell.encode())
    with suppress(ValueError, SyntaxError, RecursionError, MemoryError):
        if _PRINTED.fullmatch(cell):
            return list(map(ast.literal_eval, re.findall(_QUOTED, cell)))
        if cell.startswith(("[{", "{'")):
            return ast.literal_eval(cell)
    if bracketed := _BRACKETED.fullmatch(cell):
        inner = bracketed[1] or bracketed[2] or ""
        if re.fullmatch(r"[\d\s]+", inner):
            return inner.split()
        if several or "," in inner or (is_label and is_label(inner)):
            return inner.split(",")
    # Commas separate only where nothing else does, since names can hold them.
    parts = re.split(r"[;|\n]" if re.search(r"[;|\n]", cell) else ",", cell)
    if len(parts) > 1 and (several or (is_label and all(map(is_label, parts)))):
        return parts
    return _JOINED.split(cell) if _JOINED.search(cell) else cell


def _item_names(item: Any) -> list[str]:
    if isinstance(item, Mapping) and isinstance(item.get("taxonomy"), list):
        return [" > ".join(map(label_name, path)) for path in item["taxonomy"]]
    if isinstance(item, Mapping) and "name" in item:  # As issue trackers give their labels.
        return [label_name(item["name"])]
    return [label_name(item)]


def label_name(value: Any) -> str:
    if isinstance(value, Mapping | list | tuple):
        raise TypeError(f"{to_cell(value)[:60]} is not a label's name")
    if isinstance(value, float) and value.is_integer():
        value = int(value)  # A column of whole numbers with a gap in it is saved as floats.
    return to_cell(value).strip()
