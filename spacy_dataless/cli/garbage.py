"""Keeping the garbage collector away from what spaCy and Numba load for a command."""

import atexit
import gc
from collections.abc import Iterator
from contextlib import contextmanager

from spacy_dataless.collector import existing_objects_frozen


@contextmanager
def collector_spared() -> Iterator[None]:
    atexit.register(gc.freeze)  # Python's last collections would take half a second.
    with existing_objects_frozen():
        yield
