"""How the loops are compiled."""

import hashlib
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numba
from numba import types

# Without reference counting (`_nrt`), passing an array to a helper costs nothing.
_OPTIONS = {"nogil": True, "error_model": "numpy", "_nrt": False, "no_cfunc_wrapper": True}


def given(element: Any, dimensions: int = 1) -> Any:
    """The type of an array that a loop only reads, and which may be a mapped file."""
    return types.Array(element, dimensions, "C", readonly=True)


def filled(element: Any, dimensions: int = 1) -> Any:
    return types.Array(element, dimensions, "C")


def compiled(*arguments: Any, **options: Any) -> Callable[[Callable[..., Any]], Any]:
    """Compile on import, so that no thread or forked process has to."""
    return lambda function: _cached(function, arguments, **options)


def compiled_on_use(function: Callable[..., Any]) -> Any:
    """For a loop whose types depend on the index that it reads."""
    return _cached(function, None)


def _cached(function: Callable[..., Any], signature: Any, **options: Any) -> Any:
    # Numba's cache notices changes to a loop's own file, but not to its helpers' files.
    function.__qualname__ += f"_{_SOURCES}"
    try:
        return numba.njit(signature, cache=True, **_OPTIONS, **options)(function)
    except (RuntimeError, OSError):  # No folder can be written, so each process compiles.
        return numba.njit(signature, **_OPTIONS, **options)(function)


def helper(function: Callable[..., Any]) -> Any:
    """A function that only other loops call."""
    return numba.njit(no_cpython_wrapper=True, forceinline=True, **_OPTIONS)(function)


_SOURCES = hashlib.blake2b(
    b"".join(path.read_bytes() for path in sorted(Path(__file__).parent.glob("*.py"))),
    digest_size=4,
).hexdigest()
