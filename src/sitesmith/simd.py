"""Short vectors for numba kernels, where the compiler's own vectoriser would spill sums to memory.

These are LLVM's portable vector types, so they compile to AVX2, AVX-512 or NEON as the processor allows.
Indices count elements of the flattened, C-ordered array and are not checked.
"""

from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, models, register_model

from sitesmith.jit import ordered_kernel

LANES = 64


class _Vector(types.Type):
    def __init__(self, dtype: Any) -> None:
        self.dtype = dtype
        super().__init__(f"Vector({dtype})")


@register_model(_Vector)
class _VectorModel(models.PrimitiveModel):
    def __init__(self, manager: Any, vector: _Vector) -> None:
        super().__init__(manager, vector, ir.VectorType(manager.lookup(vector.dtype).get_value_type(), LANES))


def _address(context: Any, builder: Any, array_type: Any, array: Any, index: Any) -> Any:
    data = context.make_array(array_type)(context, builder, array).data
    vector = context.get_value_type(_Vector(array_type.dtype))
    return builder.bitcast(builder.gep(data, [index]), vector.as_pointer())


def _splat(builder: Any, value: Any) -> Any:
    empty = ir.Constant(ir.VectorType(value.type, LANES), ir.Undefined)
    first = builder.insert_element(empty, value, ir.IntType(32)(0))
    return builder.shuffle_vector(first, empty, ir.Constant(ir.VectorType(ir.IntType(32), LANES), None))


def _call(builder: Any, name: str, *arguments: Any) -> Any:
    signature = ir.FunctionType(arguments[0].type, [argument.type for argument in arguments])
    return builder.call(cgutils.get_or_insert_function(builder.module, signature, name), arguments)


@intrinsic
def load(_: Any, array: Any, index: Any) -> Any:
    def build(context: Any, builder: Any, _: Any, arguments: Any) -> Any:
        return builder.load(_address(context, builder, array, *arguments), align=1)

    return _Vector(array.dtype)(array, types.intp), build


@intrinsic
def store(_: Any, array: Any, index: Any, vector: Any) -> Any:
    def build(context: Any, builder: Any, _: Any, arguments: Any) -> None:
        builder.store(arguments[2], _address(context, builder, array, *arguments[:2]), align=1)

    return types.void(array, types.intp, _Vector(array.dtype)), build


@intrinsic
def add(_: Any, left: Any, right: Any) -> Any:
    """Floats add as usual; bytes stop at 255."""

    def build(context: Any, builder: Any, _: Any, arguments: Any) -> Any:
        if left.dtype == types.uint8:
            return _call(builder, f"llvm.uadd.sat.v{LANES}i8", *arguments)
        return builder.fadd(*arguments)

    return left(left, left), build


@intrinsic
def add_scaled(_: Any, total: Any, vector: Any, factor: Any) -> Any:
    """`total + vector * factor`, in float32."""

    def build(context: Any, builder: Any, _: Any, arguments: Any) -> Any:
        return _call(builder, f"llvm.fmuladd.v{LANES}f32", arguments[1], _splat(builder, arguments[2]), arguments[0])

    return total(total, total, types.float32), build


@intrinsic
def unsaturated(_: Any, vector: Any) -> Any:
    """One bit for each byte below 255."""

    def build(context: Any, builder: Any, _: Any, arguments: Any) -> Any:
        full = _splat(builder, ir.IntType(8)(255))
        return builder.bitcast(builder.icmp_unsigned("!=", arguments[0], full), ir.IntType(LANES))

    return types.uint64(vector), build


@intrinsic
def lowest_bit(_: Any, bits: Any) -> Any:
    def build(context: Any, builder: Any, _: Any, arguments: Any) -> Any:
        return builder.cttz(arguments[0], ir.IntType(1)(1))

    return types.int64(types.uint64), build


@intrinsic
def count_bits(_: Any, bits: Any) -> Any:
    def build(context: Any, builder: Any, _: Any, arguments: Any) -> Any:
        return builder.ctpop(arguments[0])

    return types.int64(types.uint64), build


def aligned_zeros(shape: tuple[int, ...], dtype: type) -> np.ndarray:
    """An array that starts on a cache line, so that no vector load straddles two."""
    size = int(np.prod(shape)) * np.dtype(dtype).itemsize
    raw = np.zeros(size + 64, np.uint8)
    start = -raw.ctypes.data % 64
    return raw[start : start + size].view(dtype).reshape(shape)


@ordered_kernel
def exp_minus(x: np.float32, shift: np.float32) -> np.float32:
    """`exp(x) - shift` to float32 precision, as `exp` or `expm1`. Unlike theirs, a loop over it vectorises."""
    f = np.float32
    x = x if x > f(-60) else f(-60)  # well clear of denormal numbers, which are slow
    twos = np.floor(x * f(1.4426950409) + f(0.5))
    r = x - twos * f(0.6931471806)
    series = r + r * r * (f(0.5) + r * (f(0.16666545) + r * (f(0.04166675) + r * (f(0.0083667) + r * f(0.0013917)))))
    scale = np.int32((np.int32(twos) + np.int32(127)) << np.int32(23)).view(f)
    return scale * series + (scale - shift)
