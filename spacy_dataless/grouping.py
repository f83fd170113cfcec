"""Cutting a stream into lists of bounded size."""

from collections.abc import Callable, Iterable, Iterator
from typing import TypeVar

Item = TypeVar("Item")


def grouped(
    items: Iterable[Item], size: Callable[[Item], int], full: int, most: int | None = None
) -> Iterator[list[Item]]:
    """A group ends when its items' sizes add up to `full`, or when it has `most` items."""
    group: list[Item] = []
    total = 0
    for item in items:
        group.append(item)
        total += size(item)
        if total >= full or len(group) == most:
            yield group
            group, total = [], 0
    if group:
        yield group
