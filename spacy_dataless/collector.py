"""Sparing Python's garbage collector work that would find no garbage."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager


@contextmanager
def collector_paused() -> Iterator[None]:
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()


@contextmanager
def existing_objects_frozen() -> Iterator[None]:
    """Each full collection would otherwise visit all that spaCy and the model have loaded."""
    gc.freeze()
    try:
        yield
    finally:
        gc.unfreeze()
