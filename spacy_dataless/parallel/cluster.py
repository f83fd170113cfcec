"""Shard functions on a Dask cluster, which need not share this machine's files."""

import asyncio
import logging
import pickle
import threading
import time
import uuid
import warnings
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import CancelledError
from contextlib import contextmanager, suppress
from functools import cached_property
from importlib.metadata import version
from typing import Any, TypeVar

import cloudpickle
from distributed import Client, Future, KilledWorker, WorkerPlugin, get_worker
from distributed.comm import CommClosedError

from spacy_dataless.errors import DatalessError
from spacy_dataless.parallel.local import started_ahead

Result = TypeVar("Result")

CONNECT_SECONDS = 5.0
# Long enough for a batch system to replace a worker.
SECONDS_WITHOUT_WORKERS = 120.0
_SECONDS_BETWEEN_LOOKS = 1.0
_DISTRIBUTION = "spacy-dataless"
_CLIENT_LOGS = [logging.getLogger(f"distributed.{part}") for part in ("client", "batched")]

# Dask may give a worker several threads, but stemmers and caches serve one at a time.
_one_task_at_a_time = threading.Lock()


class ClusterWorkers:
    """Each task carries its input, so Dask can run it again when a worker is lost."""

    def __init__(self, address: str) -> None:
        self._address = address
        try:
            self._client = Client(address, timeout=CONNECT_SECONDS, set_as_default=False)
        except (OSError, ValueError) as error:
            raise DatalessError(
                f"No Dask scheduler answers at {address!r} ({error}). Start one with "
                "`dask scheduler`, and give the address that it prints, such as tcp://HOST:8786."
            ) from error
        self._count = 0
        self._counted_at = float("-inf")
        self._workers_seen_at = time.monotonic()
        self._jobs: set[str] = set()
        for log in _CLIENT_LOGS:
            log.addFilter(self._should_log)

    def map(
        self, function: Callable[..., Result], items: Iterable[Any], shared: Any = None
    ) -> Iterator[Result]:
        with self._explaining_failures(), self._job(function, shared) as job:
            tasks = (self._submit(job, number, item) for number, item in enumerate(items))
            for task in started_ahead(tasks, lambda: 3 * max(1, self._count_workers())):
                yield self._result(task)

    def close(self) -> None:
        for job in list(self._jobs):
            self._end(job)
        self._client.close()
        for log in _CLIENT_LOGS:
            log.removeFilter(self._should_log)

    def _should_log(self, record: logging.LogRecord) -> bool:
        # A lost scheduler gets one error of ours, not Dask's tracebacks of trying to reconnect.
        return self._client.status == "running" and record.levelno > logging.INFO

    @contextmanager
    def _job(self, function: Callable[..., Any], shared: Any) -> Iterator[str]:
        self._check_versions()
        job = f"dataless-{uuid.uuid4().hex}"
        self._jobs.add(job)
        try:
            # Unlike scattered data, a plugin also reaches the workers that join later.
            self._client.register_plugin(_Job(function, shared), name=job)
            yield job
        finally:
            self._end(job)

    def _submit(self, job: str, number: int, item: Any) -> Future:
        with warnings.catch_warnings():
            # Dask advises scattering large inputs, but those are lost with their worker.
            warnings.filterwarnings("ignore", "Sending large graph")
            return self._client.submit(_run, job, _Pickled(item), key=f"{job}-{number}")

    def _end(self, job: str) -> None:
        if job in self._jobs and self._client.status == "running":
            self._jobs.remove(job)
            with suppress(OSError, ValueError):
                self._client.unregister_worker_plugin(job)

    def _check_versions(self) -> None:
        here = version(_DISTRIBUTION)
        found = self._client.run(version, _DISTRIBUTION, on_error="return")
        for worker, there in found.items():
            if there != here and not isinstance(there, OSError):
                has = f"version {there}" if isinstance(there, str) else "no copy"
                raise DatalessError(
                    f"The Dask worker {worker} has {has} of {_DISTRIBUTION}. "
                    f"Install version {here} on the scheduler and on every worker."
                )

    def _result(self, task: Future) -> Any:
        self._workers_seen_at = time.monotonic()
        while not task.done():
            with suppress(TimeoutError, asyncio.TimeoutError):  # Two classes before Python 3.11.
                task.exception(timeout=_SECONDS_BETWEEN_LOOKS)
            if not self._count_workers() and (
                time.monotonic() - self._workers_seen_at > SECONDS_WITHOUT_WORKERS
            ):
                raise DatalessError(
                    f"The Dask scheduler at {self._address} has had no workers for "
                    f"{SECONDS_WITHOUT_WORKERS:.0f} s. Start some: dask worker {self._address}"
                )
        outcome = task.result().load()
        if isinstance(outcome, DatalessError):
            raise outcome
        return outcome

    def _count_workers(self) -> int:
        now = time.monotonic()
        if now - self._counted_at >= _SECONDS_BETWEEN_LOOKS:
            self._count, self._counted_at = len(self._client.nthreads()), now
            if self._count:
                self._workers_seen_at = now
        return self._count

    @contextmanager
    def _explaining_failures(self) -> Iterator[None]:
        try:
            yield
        except KilledWorker as error:
            raise DatalessError(
                "One shard killed each Dask worker that tried it, most often because memory "
                "ran out. Give each worker more, with `dask worker --memory-limit`."
            ) from error
        except Exception as error:
            if self._client.status == "running" and not isinstance(
                error, CancelledError | CommClosedError
            ):
                raise
            raise DatalessError(
                f"The connection to the Dask scheduler at {self._address} was lost. "
                "Start the scheduler again, then run the job again."
            ) from error


class _Pickled:
    """A value that Dask passes on as it is: it would read tuples as tasks and strings as keys."""

    def __init__(self, value: Any) -> None:
        self._pickled = cloudpickle.dumps(value)

    def load(self) -> Any:
        return pickle.loads(self._pickled)


class _Job(WorkerPlugin):
    def __init__(self, function: Callable[..., Any], shared: Any) -> None:
        self._pickled = _Pickled((function, shared))

    @cached_property
    def contents(self) -> tuple[Callable[..., Any], Any]:
        return self._pickled.load()


def _run(job: str, item: _Pickled) -> _Pickled:
    plugin = get_worker().plugins.get(job)
    if not isinstance(plugin, _Job):
        return _Pickled(DatalessError("The job ended on a Dask worker too early. Run it again."))
    with _one_task_at_a_time:
        function, shared = plugin.contents
        try:
            return _Pickled(
                function(item.load()) if shared is None else function(shared, item.load())
            )
        except DatalessError as error:
            return _Pickled(error)  # The user's mistake does not belong in the worker's log.
