"""Teaches numba to work on whole rows of a matrix of 32-bit floats, with no allocation.

In Python a row is a NumPy array. Here it is one LLVM vector, whose width is part of its type. Each
operation rounds as NumPy's does, so the result is the same on every processor.

A row that is read here is a copy, but in Python it is a view. So change a row only through its
matrix, as in `matrix[3] += row`. Wrap a single number in `float`, as NumPy's types would differ.
"""

import operator
from collections.abc import Callable
from functools import partial, reduce
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils, imputils
from numba.core.datamodel import models, register_default
from numba.core.typing import templates
from numba.extending import lower_builtin

from sim.compiling.rows import SHORT_ROWS
from sim.compiling.with_numba.functions import INTRINSICS
from sim.compiling.with_numba.span_types import fail_if

_FLOAT, _I32, _I64 = ir.FloatType(), ir.IntType(32), ir.IntType(64)
_LANES, _BLOCK = 8, 128  # NumPy sums a block in this many lanes, and splits a longer array


class MatrixType(types.Type):  # type: ignore[misc]
    """At run time this is an address and a number of rows."""

    def __init__(self, width: int) -> None:
        self.width = width
        super().__init__(f"a matrix of {width} columns of np.float32")


class RowType(types.Type):  # type: ignore[misc]
    def __init__(self, width: int) -> None:
        self.width = width
        super().__init__(f"Row({width})")


class _PlacesType(types.SimpleIteratorType):  # type: ignore[misc]
    """What `np.flatnonzero` gives for a row. At run time it points to a bit for each number."""

    def __init__(self, width: int) -> None:
        self.width = width
        super().__init__(f"Places({width})", types.int64)


def _model(kind: type, llvm_type: Callable[[int], Any]) -> None:
    register_default(kind)(
        lambda manager, each: models.PrimitiveModel(manager, each, llvm_type(each.width))
    )


_model(MatrixType, lambda width: ir.LiteralStructType([_FLOAT.as_pointer(), _I64]))
_model(RowType, lambda width: ir.VectorType(_FLOAT, width))
_model(_PlacesType, lambda width: ir.IntType(width).as_pointer())


def is_matrix(dtype: Any, shape: tuple[int, ...]) -> bool:
    """Say whether an array of this type and shape has rows that can be vectors."""
    return dtype == np.float32 and len(shape) == 2 and shape[1] % _LANES == 0


def matrix_at(builder: Any, address: Any, rows: int) -> Any:
    first = builder.bitcast(address, _FLOAT.as_pointer())
    return cgutils.make_anonymous_struct(builder, [first, _I64(rows)])


def _typed(function: Any, result: Callable[..., Any]) -> Any:
    """Give numba a function's signature. `result` finds it from the arguments, or gives None."""

    class Template(templates.AbstractTemplate):  # type: ignore[misc]
        key = function

        def generic(self, args: Any, kws: Any) -> Any:
            ours = any(isinstance(each, MatrixType | RowType) for each in args)
            return result(*args) if ours and not kws else None

    # As a decorator, this would ask for the function's module, which NumPy 2.0's ufuncs lack.
    templates.infer_global(function, function_type := types.Function(Template))
    return function_type


# A matrix's rows and numbers


def _item_types(matrix: MatrixType, index: Any) -> tuple[Any, Any]:
    """Return the types of an index and of what it picks: a number for a pair, or else a row."""
    if isinstance(index, types.BaseTuple):
        return types.UniTuple(types.int64, 2), types.float32
    return types.int64, RowType(matrix.width)


def _get_signature(matrix: MatrixType, index: Any) -> Any:
    index, item = _item_types(matrix, index)
    return item(matrix, index)


def _set_signature(matrix: MatrixType, index: Any, value: Any) -> Any:
    index, item = _item_types(matrix, index)
    return types.none(matrix, index, types.float32 if isinstance(value, types.Number) else item)


_typed(operator.getitem, _get_signature)
_typed(operator.setitem, _set_signature)
_typed(len, types.int64)


def _address(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    width, is_pair = signature.args[0].width, isinstance(signature.args[1], types.BaseTuple)
    row, column = cgutils.unpack_tuple(builder, args[1], 2) if is_pair else (args[1], _I64(0))
    if context.enable_boundscheck:
        for each, limit in (row, builder.extract_value(args[0], 1)), (column, _I64(width)):
            fail_if(context, builder, builder.icmp_unsigned(">=", each, limit))
    place = builder.add(builder.mul(row, _I64(width)), column)
    found = builder.gep(builder.extract_value(args[0], 0), [place], inbounds=True)
    return found if is_pair else builder.bitcast(found, ir.VectorType(_FLOAT, width).as_pointer())


@lower_builtin(operator.getitem, MatrixType, types.Any)
def _get_item(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    return builder.load(_address(context, builder, signature, args), align=4)


@lower_builtin(operator.setitem, MatrixType, types.Any, types.Any)
def _set_item(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    address, value = _address(context, builder, signature, args), args[2]
    if not isinstance(signature.args[1], types.BaseTuple):
        value = _as_row(builder, value, signature.args[0].width)
    builder.store(value, address, align=4)
    return context.get_dummy_value()


@lower_builtin(len, MatrixType)
def _length(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    return builder.extract_value(args[0], 1)


@lower_builtin(len, RowType)
def _width(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    return _I64(signature.args[0].width)


INTRINSICS[SHORT_ROWS] = _typed(SHORT_ROWS, MatrixType(_LANES))


@lower_builtin(SHORT_ROWS, MatrixType)
def _in_short_rows(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    rows = builder.mul(builder.extract_value(args[0], 1), _I64(signature.args[0].width // _LANES))
    return builder.insert_value(args[0], rows, 1)


# Arithmetic on rows


def _lanes(builder: Any, row: Any, lanes: Any) -> Any:
    return builder.shuffle_vector(row, row, ir.VectorType(_I32, len(lanes))(list(lanes)))


def _as_row(builder: Any, value: Any, width: int) -> Any:
    """Return a row as it is, or a row that is filled with a number."""
    if isinstance(value.type, ir.VectorType):
        return value
    single = builder.insert_element(ir.VectorType(_FLOAT, 1)(None), value, _I32(0))
    return _lanes(builder, single, [0] * width)


def _elementwise_signature(*args: Any) -> Any:
    rows = {each for each in args if not isinstance(each, types.Number)}
    given = (each if each in rows else types.float32 for each in args)
    return next(iter(rows))(*given) if len(rows) == 1 else None


def _lower_elementwise(emit: Any, context: Any, builder: Any, signature: Any, args: Any) -> Any:
    return emit(builder, *(_as_row(builder, each, signature.return_type.width) for each in args))


def _maximum(builder: Any, row: Any, other: Any) -> Any:
    return builder.select(builder.fcmp_ordered("<", row, other), other, row)


def _sign(builder: Any, row: Any) -> Any:
    signs = row.type(None)
    for comparison, sign in (">", 1.0), ("<", -1.0):
        holds = builder.fcmp_ordered(comparison, row, row.type(None))
        signs = builder.select(holds, row.type([sign] * row.type.count), signs)
    return signs


def _square_root(builder: Any, row: Any) -> Any:
    signature, name = ir.FunctionType(row.type, [row.type]), f"llvm.sqrt.v{row.type.count}f32"
    return builder.call(cgutils.get_or_insert_function(builder.module, signature, name), [row])


_ELEMENTWISE = {
    operator.add: ir.IRBuilder.fadd,
    operator.iadd: ir.IRBuilder.fadd,
    operator.sub: ir.IRBuilder.fsub,
    operator.mul: ir.IRBuilder.fmul,
    operator.truediv: ir.IRBuilder.fdiv,
    np.maximum: _maximum,
    np.sign: _sign,
    np.sqrt: _square_root,
}
for _function, _emit in _ELEMENTWISE.items():
    _typed(_function, _elementwise_signature)
    for _kinds in (RowType,), (RowType, RowType), (RowType, types.Float), (types.Float, RowType):
        lower_builtin(_function, *_kinds)(partial(_lower_elementwise, _emit))


_typed(np.sum, types.float32)


@lower_builtin(np.sum, RowType)
def _sum(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    """Add the numbers in the order that NumPy does."""

    def total(first: int, count: int) -> Any:
        if count > _BLOCK:
            half = count // 2 - count // 2 % _LANES
            return builder.fadd(total(first, half), total(first + half, count - half))
        starts = range(first, first + count, _LANES)
        parts = (_lanes(builder, args[0], range(each, each + _LANES)) for each in starts)
        sums = reduce(builder.fadd, parts)
        for gap in 1, 2, 4:  # add neighbours, then neighbouring pairs, and then the two halves
            sums = builder.fadd(sums, _lanes(builder, sums, [each ^ gap for each in range(_LANES)]))
        return builder.extract_element(sums, _I32(0))

    return builder.fadd(_FLOAT(0), total(0, signature.args[0].width))


# Looping over the places of a row's numbers that are not 0

_typed(np.flatnonzero, lambda row: _PlacesType(row.width)(row))


@lower_builtin(np.flatnonzero, RowType)
def _places(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    flags = builder.fcmp_unordered("!=", args[0], args[0].type(None))
    return cgutils.alloca_once_value(builder, builder.bitcast(flags, ir.IntType(flags.type.count)))


@lower_builtin("iternext", _PlacesType)
@imputils.iternext_impl(imputils.RefType.UNTRACKED)
def _next_place(context: Any, builder: Any, signature: Any, args: Any, result: Any) -> None:
    bits = builder.load(args[0])
    more = builder.icmp_unsigned("!=", bits, bits.type(0))
    result.set_valid(more)
    with builder.if_then(more):
        place = builder.cttz(bits, cgutils.true_bit)
        result.yield_((builder.trunc if bits.type.width > 64 else builder.zext)(place, _I64))
        builder.store(builder.and_(bits, builder.sub(bits, bits.type(1))), args[0])
