"""A filter's taps as one value that Numba keeps in vector registers.

Numba unrolls a short loop over taps into scalar code. A `Vector` is an LLVM vector instead, with `+`, `-` and `*`. Its
length is a part of its type, so whatever uses it is compiled anew for each filter length.
"""

import operator
from collections.abc import Callable, Iterator
from typing import Any, TypeVar, cast

import numba
import numpy as np
from llvmlite import ir
from numba.core import cgutils, types
from numba.extending import intrinsic, models, overload, register_model
from numpy.typing import NDArray

Vector = Any
Rows = NDArray[Any]
"""Vectors in memory. `rows[k]["taps"][j]` is one number of one of them."""
Function = TypeVar("Function", bound=Callable[..., Any])

CACHE_LINE = 64
LARGEST_MEDIAN = 20
FAST = ("fast",)


def inlined(function: Function) -> Function:
    """Compiles a function that allocates nothing, and so needs no reference counts."""
    options = {"fastmath": True, "nogil": True, "error_model": "numpy", "forceinline": True, "_nrt": False}
    return cast(Function, numba.njit(**options)(function))


def _width(taps: int) -> int:
    """Zeros fill a vector up to a power of two, since LLVM carries any other length through a loop as scalars."""
    return 1 << (taps - 1).bit_length()


def aligned_rows(values: NDArray[np.float64]) -> Rows:
    """A copy of a matrix in which each row starts a cache line."""
    count, taps = values.shape
    stride = max(CACHE_LINE, values.itemsize * _width(taps))
    memory = np.zeros(count * stride + CACHE_LINE, np.uint8)
    row = np.dtype({"names": ["taps"], "formats": [(np.float64, (taps,))], "itemsize": stride})
    rows: Rows = np.ndarray(count, row, memory, offset=-memory.ctypes.data % CACHE_LINE)
    rows["taps"] = values
    return rows


class VectorType(types.Type):
    def __init__(self, taps: int) -> None:
        self.taps, self.width = taps, _width(taps)
        self.llvm = ir.VectorType(ir.DoubleType(), self.width)
        super().__init__(f"Vector({taps})")


class VectorModel(models.PrimitiveModel):  # type: ignore[misc]
    def __init__(self, manager: Any, vector: VectorType) -> None:
        super().__init__(manager, vector, vector.llvm)


register_model(VectorType)(VectorModel)


def _instruction(typer: Callable[..., Any]) -> Callable[..., Any]:
    """From the types of its arguments, `typer` gives their signature and a function that emits the code."""
    return cast(Callable[..., Any], intrinsic(typer))


def _row_type(rows: Any) -> VectorType:
    return VectorType(rows.dtype.typeof("taps").shape[0])


def _address(context: Any, builder: Any, rows_type: Any, rows: Any, k: Any) -> Any:
    first = context.make_array(rows_type)(context, builder, rows).data
    return builder.bitcast(builder.gep(first, [k]), _row_type(rows_type).llvm.as_pointer())


def _call(builder: Any, name: str, result: Any, *arguments: Any) -> Any:
    """Calls the LLVM intrinsic for vectors like the last argument."""
    signature = ir.FunctionType(result, [argument.type for argument in arguments])
    function = cgutils.get_or_insert_function(builder.module, signature, f"llvm.{name}.v{arguments[-1].type.count}f64")
    return builder.call(function, arguments, fastmath=FAST)


def _shuffle(builder: Any, vector: Any, order: list[int]) -> Any:
    return builder.shuffle_vector(vector, vector, ir.Constant(ir.VectorType(ir.IntType(32), len(order)), order))


def _spread(builder: Any, value: Any, vector: VectorType) -> Any:
    """A vector as it is, or a number at every tap."""
    if value.type == vector.llvm:
        return value
    first = builder.insert_element(vector.llvm(ir.Undefined), value, ir.IntType(32)(0))
    return _shuffle(builder, first, [0] * vector.width)


@_instruction
def load(_typing: Any, rows: Any, k: Any) -> Any:
    def emit(context: Any, builder: Any, _signature: Any, values: Any) -> Any:
        return builder.load(_address(context, builder, rows, *values), align=CACHE_LINE)

    return _row_type(rows)(rows, types.intp), emit


@_instruction
def store(_typing: Any, rows: Any, k: Any, vector: Any) -> Any:
    def emit(context: Any, builder: Any, _signature: Any, values: Any) -> None:
        builder.store(values[2], _address(context, builder, rows, *values[:2]), align=CACHE_LINE)

    return types.void(rows, types.intp, _row_type(rows)), emit


@_instruction
def pushed(_typing: Any, line: Any, newest: Any) -> Any:
    """A delay line after one more value."""

    def emit(_context: Any, builder: Any, _signature: Any, values: Any) -> Any:
        delayed = _shuffle(builder, values[0], [0, *range(line.taps - 1), *range(line.taps, line.width)])
        return builder.insert_element(delayed, values[1], ir.IntType(32)(0))

    return line(line, types.float64), emit


@_instruction
def total(_typing: Any, vector: Any) -> Any:
    def emit(_context: Any, builder: Any, _signature: Any, values: Any) -> Any:
        return _call(builder, "vector.reduce.fadd", ir.DoubleType(), ir.DoubleType()(0), *values)

    return types.float64(vector), emit


@_instruction
def rounded(_typing: Any, vector: Any, limit: Any) -> Any:
    """The nearest whole numbers from -limit to limit."""

    def emit(_context: Any, builder: Any, _signature: Any, values: Any) -> Any:
        highest, lowest = (_spread(builder, bound, vector) for bound in (values[1], builder.fneg(values[1])))
        level = _call(builder, "rint", vector.llvm, values[0])
        return _call(builder, "maxnum", vector.llvm, _call(builder, "minnum", vector.llvm, level, highest), lowest)

    return vector(vector, types.float64), emit


def _comparisons(count: int) -> Iterator[tuple[int, int]]:
    """The pairs that Batcher's merge exchange puts in order, to sort `count` values."""
    powers = [1 << bit for bit in reversed(range((count - 1).bit_length()))]
    for p in powers:
        yield from ((i, i + p) for i in range(count - p) if not i & p)
        for q in (power for power in powers if power > p):
            yield from ((i, i + q - p) for i in range(count - q + p) if i & p)


@_instruction
def median(_typing: Any, rows: Any, members: Any) -> Any:
    """The median of up to `LARGEST_MEDIAN` rows, tap by tap.

    Each count has its own sorting network, from which LLVM drops what the middle does not depend on.
    """
    vector = _row_type(rows)

    def middle(builder: Any, values: list[Any]) -> Any:
        for low, high in _comparisons(len(values)):
            pair = values[low], values[high]
            values[low], values[high] = (_call(builder, name, vector.llvm, *pair) for name in ("minnum", "maxnum"))
        both = builder.fadd(values[(len(values) - 1) // 2], values[len(values) // 2], flags=FAST)
        return builder.fmul(both, vector.llvm([0.5] * vector.width), flags=FAST)

    def emit(context: Any, builder: Any, _signature: Any, values: Any) -> Any:
        indices = context.make_array(members)(context, builder, values[1])

        def member(place: int) -> Any:
            k = builder.zext(builder.load(cgutils.gep(builder, indices.data, place)), cgutils.intp_t)
            return builder.load(_address(context, builder, rows, values[0], k), align=CACHE_LINE)

        result, done = cgutils.alloca_once(builder, vector.llvm), builder.append_basic_block()
        switch = builder.switch(indices.nitems, done)
        for count in range(1, LARGEST_MEDIAN + 1):
            builder.position_at_end(builder.append_basic_block())
            switch.add_case(count, builder.block)
            builder.store(middle(builder, [member(place) for place in range(count)]), result)
            builder.branch(done)
        builder.position_at_end(done)
        return builder.load(result)

    return vector(rows, members), emit


def _define(operation: Callable[..., Any], opcode: str) -> None:
    """Lets an operator take a vector on its right, and a vector or a number on its left."""

    @_instruction
    def apply(_typing: Any, left: Any, right: Any) -> Any:
        def emit(_context: Any, builder: Any, _signature: Any, values: Any) -> Any:
            return getattr(builder, opcode)(_spread(builder, values[0], right), values[1], flags=FAST)

        return right(right if left == right else types.float64, right), emit

    overload(operation, jit_options={"forceinline": True})(
        lambda left, right: (lambda left, right: apply(left, right)) if isinstance(right, VectorType) else None
    )


_define(operator.add, "fadd")
_define(operator.iadd, "fadd")
_define(operator.sub, "fsub")
_define(operator.mul, "fmul")
