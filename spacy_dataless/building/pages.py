"""What every kind of source is read into."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from typing import NamedTuple, Protocol, TypeVar

from spacy_dataless.grouping import grouped

Item = TypeVar("Item")

# About this much text goes into a shard, whatever the number of workers.
SHARD_BYTES = 8 << 20


class Article(NamedTuple):
    title: str
    text: str
    own: bool = True
    """The user's own entry rather than Wikipedia's, so to be kept however short it is."""


class Redirect(NamedTuple):
    title: str
    target: str


@dataclass
class Pages:
    articles: list[Article] = field(default_factory=list)
    redirects: list[Redirect] = field(default_factory=list)


class ArticleShard(Protocol):
    """A picklable piece of a source that carries its own bytes."""

    def read(self) -> Pages:
        """Do the expensive part of reading, in a worker."""


def runs(items: Iterable[Item], size: Callable[[Item], int]) -> Iterator[list[Item]]:
    """Group the items into runs that each fill a shard."""
    return grouped(items, size, SHARD_BYTES)
