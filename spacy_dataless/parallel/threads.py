"""Sharing out work that releases the interpreter lock."""

import multiprocessing
import os
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from contextvars import ContextVar
from typing import TypeVar

Item = TypeVar("Item")

_limit: ContextVar[int | None] = ContextVar("thread_limit", default=None)


@contextmanager
def thread_limit(most: int | None) -> Iterator[None]:
    token = _limit.set(most)
    try:
        yield
    finally:
        _limit.reset(token)


def thread_count() -> int:
    """The cores that this process may use; one in a worker, whose siblings fill the others."""
    if multiprocessing.parent_process() is not None:
        return 1
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return _limit.get() or cores or 1


def run_on_threads(
    function: Callable[[Item], object], items: Sequence[Item], most: int | None = None
) -> None:
    """The caller works too. No thread outlives the call, so the process can fork afterwards."""
    waiting = iter(items)

    def work() -> None:
        try:
            for item in waiting:
                function(item)
        finally:
            list(waiting)  # After an error or Ctrl-C, the others stop as well.

    if len(items) < 2 or (helpers := min(len(items), most or thread_count()) - 1) < 1:
        return work()
    with ThreadPoolExecutor(helpers) as pool:
        started = [pool.submit(work) for _ in range(helpers)]
        work()
        for each in started:
            each.result()
    return None
