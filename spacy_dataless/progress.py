"""Progress bars, drawn only for callers that ask for them."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import TypeVar

from tqdm import tqdm

Item = TypeVar("Item")

_shown = ContextVar("progress_shown", default=False)


@contextmanager
def showing_progress(shown: bool = True) -> Iterator[None]:
    """Let the work inside draw bars on standard error, if that is a terminal."""
    token = _shown.set(shown)
    try:
        yield
    finally:
        _shown.reset(token)


class _Bar(tqdm):
    monitor_interval = 0  # Or even a hidden bar would leave a thread running.


def progress_bar(step: str, *, unit: str, total: int | None = None) -> tqdm:
    """A bar to use in a `with` block and advance with `update`."""
    return _Bar(
        desc=step,
        unit=f" {unit}",
        total=total,
        unit_scale=total is None or total >= 1000,
        leave=False,
        disable=None if _shown.get() else True,
    )


def track(
    items: Iterable[Item], step: str, *, unit: str, total: int | None = None
) -> Iterator[Item]:
    """Yield the items, advancing a bar by one for each."""
    with progress_bar(step, unit=unit, total=total) as bar:
        for item in items:
            yield item
            bar.update()
