"""One way to run shard functions: in this process, on all cores, or on a Dask cluster.

Worker processes import this module, so it must not import spaCy.
"""

from collections.abc import Callable, Iterable, Iterator
from contextlib import closing, contextmanager
from typing import Any, Protocol, TypeVar

from spacy_dataless.errors import DatalessError, import_extra
from spacy_dataless.parallel.local import LocalWorkers

Result = TypeVar("Result")


class Workers(Protocol):
    def map(
        self, function: Callable[..., Result], items: Iterable[Any], shared: Any = None
    ) -> Iterator[Result]:
        """Yield `function(item)`, or `function(shared, item)`, for each item in order.

        Items are read only a little ahead of the results. `shared` reaches each worker once.
        A function may run twice on one item, so it must have no side effects.
        """


@contextmanager
def open_workers(
    processes: int | None = None, scheduler: str | None = None, fewest_items: int = 2
) -> Iterator[Workers]:
    """Use `processes` cores (all by default), or the Dask cluster at the address `scheduler`.

    Given neither, a job of under `fewest_items` is not worth the start of other processes.
    """
    if processes is not None and (not isinstance(processes, int) or processes < 1):
        raise DatalessError(
            f"The number of processes must be 1 or more, not {processes!r}. "
            "Leave it out to use all cores."
        )
    if scheduler is None:
        with closing(LocalWorkers(processes, 2 if processes else fewest_items)) as local:
            yield local
        return
    if processes is not None:
        raise DatalessError(
            "Give either a number of processes or a scheduler, not both: "
            "a cluster's size is set where its workers are started."
        )
    import_extra("distributed", extra="dask", purpose="Running on a cluster")
    from spacy_dataless.parallel.cluster import ClusterWorkers

    with closing(ClusterWorkers(scheduler)) as cluster:
        yield cluster
