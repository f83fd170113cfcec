"""Shard functions on the cores of this machine."""

import mmap
import os
import pickle
import signal
import tempfile
import threading
import time
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import BrokenExecutor
from contextlib import AbstractContextManager, ExitStack, contextmanager
from functools import cached_property, lru_cache
from itertools import chain, islice
from pathlib import Path
from typing import Any, TypeVar

from spacy_dataless.errors import DatalessError

Result = TypeVar("Result")

_WORKER_ENVIRONMENT = {
    # The processes already fill the cores.
    "OMP_NUM_THREADS": "1",
    "OPENBLAS_NUM_THREADS": "1",
    "MKL_NUM_THREADS": "1",
    "VECLIB_MAXIMUM_THREADS": "1",
    # loky would take a large model for a leak, warn and restart the worker.
    "LOKY_MAX_MEMORY_LEAK_SIZE": "1e15",
}
_SMALLEST_MAPPED_BYTES = 1 << 20
_SECONDS_FOR_A_FEEDER = 1.0  # It may be stuck, writing to a worker that was killed.


class LocalWorkers:
    """A pool that starts with the first job of `fewest_items` or more."""

    def __init__(self, processes: int | None, fewest_items: int) -> None:
        self._processes, self._fewest_items = processes, fewest_items
        self._cleanup = ExitStack()

    def map(
        self, function: Callable[..., Result], items: Iterable[Any], shared: Any = None
    ) -> Iterator[Result]:
        items = iter(items)
        head = [] if self._processes == 1 else list(islice(items, self._fewest_items))
        alone = len(head) < self._fewest_items or self._size == 1
        items = chain(iter(head), items)
        del head
        if alone:
            for item in items:
                yield function(item) if shared is None else function(shared, item)
            return
        try:
            with self._sharing(shared) as folder:
                tasks = (self._submit(function, folder, item) for item in items)
                for task in started_ahead(tasks, lambda: 2 * self._size):
                    yield task.result()
        except BrokenExecutor as error:
            raise DatalessError(
                "A worker process died, most often because memory ran out. "
                "Run again with fewer processes, such as --processes 1."
            ) from error

    def close(self) -> None:
        self._cleanup.close()

    @cached_property
    def _size(self) -> int:
        import multiprocessing

        import loky

        if multiprocessing.current_process().daemon:
            return 1  # Such a process may have no children.
        return self._processes or loky.cpu_count()

    @cached_property
    def _pool(self) -> Any:
        # Unlike multiprocessing, loky neither forks nor runs the user's script again.
        import loky

        pool = loky.ProcessPoolExecutor(
            self._size, initializer=_serve, initargs=(os.getpid(),), env=_WORKER_ENVIRONMENT
        )
        self._cleanup.callback(_await_feeders, set(threading.enumerate()))
        self._cleanup.callback(pool.shutdown, kill_workers=True)
        return pool

    def _submit(self, function: Callable[..., Any], folder: str | None, item: Any) -> Any:
        with _interrupts_held():
            return self._pool.submit(_run_locally, function, folder, item)

    @contextmanager
    def _sharing(self, shared: Any) -> Iterator[str | None]:
        """Save `shared` with its large arrays apart, for all workers to map into memory."""
        if shared is None:
            yield None
            return
        arrays: list[memoryview] = []

        def stays_inline(buffer: pickle.PickleBuffer) -> bool:
            if buffer.raw().nbytes < _SMALLEST_MAPPED_BYTES:
                return True
            arrays.append(buffer.raw())
            return False

        pickled = pickle.dumps(shared, protocol=5, buffer_callback=stays_inline)
        with self._scratch_folder() as folder:
            for number, part in enumerate([memoryview(pickled), *arrays]):
                Path(folder, f"{number:09}").write_bytes(part)
            yield folder

    def _scratch_folder(self) -> AbstractContextManager[str]:
        folder = tempfile.TemporaryDirectory(prefix="dataless-", ignore_cleanup_errors=True)
        self._cleanup.callback(folder.cleanup)  # For a job that is left unfinished.
        return folder


def _await_feeders(earlier: set[threading.Thread]) -> None:
    """loky leaves this thread running. Cut off at exit, it makes loky warn of leaks."""
    for thread in set(threading.enumerate()) - earlier:
        if thread.name == "QueueFeederThread":
            thread.join(_SECONDS_FOR_A_FEEDER)


@contextmanager
def _interrupts_held() -> Iterator[None]:
    """Processes started inside inherit the hold, and so leave these signals to the parent.

    If one ended a worker halfway through sending a result, the pool would wait forever.
    """
    if not hasattr(signal, "pthread_sigmask"):
        yield
        return
    from multiprocessing import resource_tracker

    previous = signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGHUP})
    try:
        resource_tracker.ensure_running()  # Starting it later would lift the hold on these:
        signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGINT, signal.SIGTERM})
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, previous)


def _serve(parent: int) -> None:
    """Leave Ctrl-C to the parent, and do not outlive it."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)

    def follow_parent() -> None:
        while os.getppid() == parent:
            time.sleep(1)
        os._exit(1)

    if os.name == "posix":
        threading.Thread(target=follow_parent, daemon=True).start()


def _run_locally(function: Callable[..., Result], folder: str | None, item: Any) -> Result:
    return function(item) if folder is None else function(_load_shared(folder), item)


@lru_cache(maxsize=2)
def _load_shared(folder: str) -> Any:
    parts = []
    for path in sorted(Path(folder).iterdir()):
        with path.open("rb") as file:
            parts.append(mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_COPY))
    return pickle.loads(parts[0], buffers=parts[1:])


def started_ahead(tasks: Iterator[Any], limit: Callable[[], int]) -> Iterator[Any]:
    """Yield the tasks in order, with up to `limit()` of them started, which keeps memory flat."""
    started: deque[Any] = deque()
    while True:
        started.extend(islice(tasks, max(0, limit() - len(started))))
        if not started:
            return
        yield started.popleft()
