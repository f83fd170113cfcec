"""Field values as JSON and as spreadsheet cells, spelled as they came."""

import json
import re
from collections.abc import Iterable
from numbers import Real
from typing import Any

import msgspec

MISSING = ("na", "n/a", "#n/a", "<na>", "nan", "null", "\\n")  # As R, Excel and SQL save a gap.

_FORMULA_STARTS = frozenset("=+-@\t\r\n ")
_FORMULA = re.compile(r"[\t\r]|\s*[=+\-@]")
_PLAIN_NUMBER = re.compile(r" *[+-]?(\d+([.,]\d+)*\.?|\.\d+)([eE][+-]?\d+)?%? *", re.ASCII)


def _builtin(value: Any) -> Any:
    return value.tolist() if hasattr(value, "tolist") else str(value)


_encode = msgspec.json.Encoder(enc_hook=_builtin, decimal_format="number").encode
_decode = msgspec.json.Decoder().decode
_decode_verbatim = msgspec.json.Decoder(float_hook=msgspec.Raw).decode


def from_json(data: bytes) -> Any:
    try:
        return _decode(data)
    except ValueError:  # Python also writes NaN and half an emoji, which strict JSON forbids.
        return json.loads(data)


def from_json_verbatim(data: bytes) -> Any:
    """Like `from_json`, but `to_json` will spell each number as it stands here: 1.10, NaN."""
    try:
        return _decode_verbatim(data)
    except ValueError:
        return json.loads(data, parse_float=msgspec.Raw, parse_constant=msgspec.Raw)


def to_json(value: Any) -> bytes:
    try:
        return _encode(value)
    except (UnicodeEncodeError, TypeError):  # Half an emoji, or a key that is no string.
        if isinstance(value, dict):
            pairs = (to_json(str(key)) + b":" + to_json(item) for key, item in value.items())
            return b"{%b}" % b",".join(pairs)
        if isinstance(value, list | tuple):
            return b"[%b]" % b",".join(map(to_json, value))
        return json.dumps(str(value)).encode()


def is_missing(value: Any) -> bool:
    """None, or one of pandas' marks for it."""
    if isinstance(value, float):
        return value != value
    return value is None or type(value).__name__ in ("NAType", "NaTType")


def to_cell(value: Any) -> str:
    if isinstance(value, str):
        return value
    if is_missing(value):
        return ""
    spelled = to_json(value).decode()
    return json.loads(spelled) if spelled.startswith('"') else spelled  # Dates become strings.


def escape_formulas(cells: Iterable[str]) -> list[str]:
    """An apostrophe before each cell that a spreadsheet would run."""
    return [
        "'" + cell if cell[:1] in _FORMULA_STARTS and _is_formula(cell) else cell for cell in cells
    ]


def unescape_formulas(cells: Iterable[str]) -> list[str]:
    return [cell[1:] if cell[:1] == "'" and _is_formula(cell[1:]) else cell for cell in cells]


def _is_formula(cell: str) -> bool:
    return bool(_FORMULA.match(cell)) and not _PLAIN_NUMBER.fullmatch(cell)


def as_scores(value: Any) -> dict[str, Any] | None:
    """The value as `cats`, if it maps names to numbers or is a cell that spells such a mapping."""
    if isinstance(value, str) and value.lstrip().startswith("{"):
        try:
            value = from_json(value.encode())
        except (ValueError, RecursionError):
            return None
    if isinstance(value, dict) and all(
        score is None or isinstance(score, Real) for score in value.values()
    ):
        return value
    return None
