"""Keeping a few requests under way at once."""

import time
from collections.abc import Callable, Iterator
from concurrent.futures import FIRST_COMPLETED, Future, wait
from itertools import islice
from typing import TypeVar

Result = TypeVar("Result")


class Overlap:
    """Requests go alone until one comes back quickly.

    So a wrong key costs one request, and a slow server's queue cannot make them time out.
    """

    def __init__(self, most: int, timeout: float) -> None:
        self._most, self._quick = most, timeout / (2 * most)
        self._width = 1

    def results(
        self, start: Callable[[int], Future[Result]], count: int, in_order: bool
    ) -> Iterator[tuple[int, Result]]:
        """Each with its number. After a failure none is started, but those under way are heard."""
        numbers, failure = iter(range(count)), None
        running: dict[Future[Result], tuple[int, float]] = {}
        while True:
            for number in islice(numbers, 0 if failure else self._width - len(running)):
                running[start(number)] = number, time.monotonic()
            if not running:
                break
            awaited = list(running)[: 1 if in_order else None]
            for future in wait(awaited, return_when=FIRST_COMPLETED).done:
                number, started = running.pop(future)
                if future.exception() is not None and not in_order:
                    failure = failure or future.exception()
                    continue
                if time.monotonic() - started < self._quick:
                    self._width = self._most
                yield number, future.result()
        if failure:
            raise failure
