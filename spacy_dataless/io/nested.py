"""Values inside nested rows, by dotted paths such as `fields.summary` or `comments.body`."""

from collections.abc import Iterable, Iterator, Mapping
from typing import Any

_DEEPEST = 8
_MOST_ITEMS = 200  # Of one list, which may be all of a file's rows.


def value_at(value: Any, path: str) -> Any:
    """None where there is none. In a list, a step is a position or else applies to each item."""
    if not path:
        return value
    step, _, rest = path.partition(".")
    if isinstance(value, dict):
        return value[path] if path in value else value_at(value.get(step), rest)
    if not isinstance(value, list):
        return None
    if step.isdecimal():
        return value_at(value[int(step)], rest) if int(step) < len(value) else None
    found = (value_at(item, path) for item in value if isinstance(item, dict))
    return [item for item in found if item is not None] or None


def leaves(rows: Iterable[Mapping[Any, Any]]) -> dict[str, list[str]]:
    """Each path that ends in a plain value, with the strings found there."""
    found: dict[str, list[str]] = {}

    def visit(value: Any, path: str, depth: int) -> None:
        if is_rich_text(value):
            value = rich_text(value)
        if not isinstance(value, dict | list):
            found.setdefault(path, []).extend([value] if isinstance(value, str) else [])
        elif depth < _DEEPEST:
            for key, item in (
                value.items() if isinstance(value, dict) else enumerate(value[:_MOST_ITEMS])
            ):
                visit(item, f"{path}.{key}" if isinstance(value, dict) else path, depth + 1)

    for row in rows:
        for key, value in row.items():
            visit(value, str(key), 0)
    return found


def lists_in(row: dict[str, Any], above: str = "") -> Iterator[str]:
    """The paths of the lists that are not inside another."""
    for key, value in row.items():
        if isinstance(value, list):
            yield above + key
        elif isinstance(value, dict) and not is_rich_text(value) and above.count(".") < _DEEPEST:
            yield from lists_in(value, f"{above}{key}.")


def is_rich_text(value: Any) -> bool:
    """Atlassian's document format, in which Jira gives descriptions and comments."""
    return isinstance(value, dict) and value.get("type") == "doc" and "content" in value


def rich_text(node: Any) -> str:
    if not isinstance(node, dict):
        return ""
    if not isinstance(content := node.get("content"), list):
        return str(node.get("text", " "))
    return ("" if node.get("type") in ("paragraph", "heading") else "\n").join(
        map(rich_text, content)
    )
