"""The machine instructions that Python cannot spell, for any processor that LLVM knows.

None checks the bounds of an array.
"""

from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, models, register_model

WINDOW, BLOCK, LANES = 64, 16, 16  # The bytes tested, the bytes copied and the sums made in a step.
_SUMS = ir.VectorType(ir.DoubleType(), LANES)


class _Lanes(types.Type):
    """So many sums, which stay in the processor's registers."""


_lanes = _Lanes("lanes")
register_model(_Lanes)(lambda manager, kind: models.PrimitiveModel(manager, kind, _SUMS))


def _pointer(context: Any, builder: Any, kind: Any, place: Any, to: Any) -> Any:
    """To an element, as if it were of the type `to`. `place` has an array and an index."""
    array, at = place
    data = context.make_array(kind)(context, builder, array).data
    return builder.bitcast(builder.gep(data, [at]), to.as_pointer())


def _repeated(builder: Any, value: Any, count: int) -> Any:
    vector = ir.VectorType(value.type, count)(None)
    vector = builder.insert_element(vector, value, ir.IntType(32)(0))
    return builder.shuffle_vector(vector, vector, ir.VectorType(ir.IntType(32), count)(None))


@intrinsic
def eight_bytes(context: Any, text: Any, at: Any) -> Any:
    """`text[at : at + 8]` as one little-endian number."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return builder.load(_pointer(context, builder, text, values, ir.IntType(64)), align=1)

    return types.uint64(text, types.int64), emit


@intrinsic
def copy_block(context: Any, target: Any, to: Any, source: Any, at: Any) -> Any:
    """`target[to : to + BLOCK] = source[at : at + BLOCK]`, for arrays of bytes."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        block = ir.VectorType(ir.IntType(8), BLOCK)
        read = builder.load(_pointer(context, builder, source, values[2:], block), align=1)
        builder.store(read, _pointer(context, builder, target, values[:2], block), align=1)

    return types.void(target, types.int64, source, types.int64), emit


@intrinsic
def bytes_between(context: Any, text: Any, at: Any, low: Any, high: Any) -> Any:
    """A bit for each byte of `text[at : at + WINDOW]` in the range, the first byte's lowest."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        byte = ir.IntType(8)
        pointer = _pointer(context, builder, text, values[:2], ir.VectorType(byte, WINDOW))
        low, high = (_repeated(builder, builder.trunc(end, byte), WINDOW) for end in values[2:])
        above = builder.sub(builder.load(pointer, align=1), low)
        inside = builder.icmp_unsigned("<=", above, builder.sub(high, low))
        return builder.bitcast(inside, ir.IntType(WINDOW))

    return types.uint64(text, types.int64, types.int64, types.int64), emit


@intrinsic
def zero_lanes(context: Any) -> Any:
    return _lanes(), lambda *_: _SUMS(None)


@intrinsic
def plus_scaled(context: Any, lanes: Any, numbers: Any, at: Any, factor: Any) -> Any:
    """`lanes + factor * numbers.flat[at : at + LANES]`, for an array of float32."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        narrow = ir.VectorType(ir.FloatType(), LANES)
        read = builder.load(_pointer(context, builder, numbers, values[1:3], narrow), align=4)
        factors = _repeated(builder, values[3], LANES)
        product = builder.fmul(builder.fpext(read, _SUMS), factors, flags=["contract"])
        return builder.fadd(values[0], product, flags=["contract"])

    return _lanes(_lanes, numbers, types.int64, types.float64), emit


@intrinsic
def store_lanes(context: Any, sums: Any, at: Any, lanes: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        builder.store(values[2], _pointer(context, builder, sums, values[:2], _SUMS), align=8)

    return types.void(sums, types.int64, _lanes), emit


@intrinsic
def either(context: Any, condition: Any, chosen: Any, other: Any) -> Any:
    """`chosen if condition else other`, without a branch that could be guessed wrong."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        result = builder.select(cgutils.is_true(builder, values[0]), *values[1:])
        result.set_metadata("unpredictable", builder.module.add_metadata([]))
        return result

    kind = types.unliteral(chosen)
    return kind(condition, kind, kind), emit


@intrinsic
def trailing_zeros(context: Any, number: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return builder.cttz(values[0], ir.IntType(1)(0))

    return types.int64(types.uint64), emit


@intrinsic
def prefetch(context: Any, array: Any, at: Any) -> Any:
    """Start fetching `array.flat[at]`, which will soon be read."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        address = _pointer(context, builder, array, values, ir.IntType(8))
        kind = ir.FunctionType(ir.VoidType(), [address.type, *[ir.IntType(32)] * 3])
        function = cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
        builder.call(function, [address, *map(ir.IntType(32), (0, 3, 1))])

    return types.void(array, types.int64), emit
