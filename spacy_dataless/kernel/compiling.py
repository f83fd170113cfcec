"""How the loops are compiled, and the machine instructions that Python cannot spell."""

import hashlib
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numba
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

# Without reference counting (`_nrt`), passing an array to a helper costs nothing.
_OPTIONS = {"nogil": True, "error_model": "numpy", "_nrt": False, "no_cfunc_wrapper": True}
AHEAD = 16  # A loop asks for memory so many steps before it needs it.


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


@intrinsic
def eight_bytes(context: Any, text: Any, at: Any) -> Any:
    """`text[at : at + 8]` as one little-endian number."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        data = context.make_array(signature.args[0])(context, builder, values[0]).data
        pointer = builder.bitcast(builder.gep(data, [values[1]]), ir.IntType(64).as_pointer())
        return builder.load(pointer, align=1)

    return types.uint64(text, types.int64), emit


@intrinsic
def trailing_zeros(context: Any, number: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return builder.cttz(values[0], ir.IntType(1)(0))

    return types.int64(types.uint64), emit


@intrinsic
def prefetch(context: Any, rows: Any, row: Any) -> Any:
    """Start fetching a row that will soon be read."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        array = context.make_array(signature.args[0])(context, builder, values[0])
        offset = builder.mul(values[1], builder.extract_value(array.strides, 0))
        address = builder.gep(builder.bitcast(array.data, ir.IntType(8).as_pointer()), [offset])
        kind = ir.FunctionType(ir.VoidType(), [address.type, *[ir.IntType(32)] * 3])
        function = cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
        builder.call(function, [address, *map(ir.IntType(32), (0, 3, 1))])

    return types.void(rows, types.int64), emit


_SOURCES = hashlib.blake2b(
    b"".join(path.read_bytes() for path in sorted(Path(__file__).parent.glob("*.py"))),
    digest_size=4,
).hexdigest()
