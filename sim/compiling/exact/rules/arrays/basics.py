"""The basic rules for NumPy arrays: making one, views of it, and going through its numbers.

Every number takes one word here, a truth value too.
"""

import operator
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import reduce
from typing import Any

import numpy as np
from numba.core import cgutils

from sim.compiling.exact.emitter import NO_VALUE, Emitter, rule
from sim.compiling.exact.kinds import (
    BOOLS,
    I1,
    I64,
    NONE,
    NUMPY_CLASS,
    NUMPY_CLASSES,
    Array,
    Fixed,
    List,
    Number,
    Range,
    Slice,
    Tuple,
    UnsupportedError,
    Value,
    group,
    integer,
    items_of,
    number,
)
from sim.compiling.exact.rules.numbers import as_index, word_to_store
from sim.compiling.exact.rules.sequences import checked_index, sliced
from sim.records.fields import WORD

NESTED = List, Tuple, Range  # which NumPy turns into arrays
ARRAY_LIKE = Array, Number, *NESTED

_MOST_SIDE = 1 << 28


def shape_of(array: Value) -> tuple[Any, ...]:
    return array.parts[1 : 1 + array.kind.rank]


def strides_of(array: Value) -> tuple[Any, ...]:
    return array.parts[1 + array.kind.rank :]


def view(kind: Array, address: Any, shape: Sequence[Any], strides: Sequence[Any]) -> Value:
    return Value(replace(kind, rank=len(shape)), (address, *shape, *strides))


def packed(code: Emitter, kind: Array, address: Any, shape: Sequence[Any]) -> Value:
    """Return an array whose numbers lie one after another, row by row."""
    strides = [I64(WORD)]
    for size in reversed(shape[1:]):
        strides.insert(0, code.builder.mul(strides[0], size))
    return view(kind, address, shape, strides)


def new_array(code: Emitter, item: type, shape: Sequence[Any]) -> Value:
    count = I64(1)
    for size in shape:
        code.bail_when(size, "beyond", _MOST_SIDE)
        count = code.builder.mul(count, size)
        code.bail_when(count, "beyond", _MOST_SIDE)
    return packed(code, Array(item, len(shape)), code.allocate(count, WORD), shape)


def item_class(dtype: Value) -> type:
    """Return the class of the numbers that a `dtype` argument asks for."""
    given = dtype.kind.value if isinstance(dtype.kind, Fixed) else None
    if not (isinstance(given, type) and (item := NUMPY_CLASS.get(given, given)) in NUMPY_CLASSES):
        raise UnsupportedError("another dtype than float, int or bool")
    return item


@rule("new array", (Number, Tuple), Fixed)
def _new(code: Emitter, shape: Value, dtype: Value) -> Value:
    sizes = items_of(shape) if isinstance(shape.kind, Tuple) else [shape]
    if not sizes:
        raise UnsupportedError("an array with no axis")
    return new_array(code, item_class(dtype), [as_index(code, each, BOOLS) for each in sizes])


# What it is like


@rule(".shape", Array)
@rule(np.shape, Array)
def _shape(code: Emitter, array: Value) -> Value:
    return group(Tuple, list(map(integer, shape_of(array))))


@rule(".ndim", Array)
def _rank(code: Emitter, array: Value) -> Value:
    return integer(array.kind.rank)


@rule(".size", Array)
def _size(code: Emitter, array: Value) -> Value:
    return integer(reduce(code.builder.mul, shape_of(array)))


@rule(".T", Array)
def _transposed(code: Emitter, array: Value) -> Value:
    return view(array.kind, array.parts[0], shape_of(array)[::-1], strides_of(array)[::-1])


@rule("item class", Array)
def _item_class(code: Emitter, array: Value) -> Value:
    return Value(Fixed(array.kind.item))


@rule("require packed", Array)
def require_packed(code: Emitter, array: Value) -> Value:
    """Bail out unless the numbers lie one after another. NumPy's order of work depends on it."""
    usual = packed(code, array.kind, array.parts[0], shape_of(array))
    for size, stride, wanted in zip(
        shape_of(array), strides_of(array), strides_of(usual), strict=True
    ):
        code.bail_if(_all(code, ("!=", stride, wanted), (">", size, I64(1))))
    return usual


@rule("require row order", Array)
def require_row_order(code: Emitter, array: Value) -> Value:
    """Bail out for an array such as `m.T`, from which NumPy makes arrays that lie by columns."""
    axes = list(zip(shape_of(array), strides_of(array), strict=True))
    for place, (rows, down) in enumerate(axes):
        for columns, across in axes[place + 1 :]:
            apart = ("<", down, code.apply(abs, integer(across)).parts[0])
            code.bail_if(_all(code, apart, (">", rows, I64(1)), (">", columns, I64(1))))
    return array


@rule("with shape", Array, Tuple)
def _with_shape(code: Emitter, array: Value, shape: Value) -> Value:
    sizes = [as_index(code, each, BOOLS) for each in items_of(shape)]
    return packed(code, array.kind, require_packed(code, array).parts[0], sizes)


def _all(code: Emitter, *comparisons: tuple[str, Any, Any]) -> Any:
    return reduce(code.builder.and_, (code.builder.icmp_signed(*each) for each in comparisons))


# Indexes


def _view_at(code: Emitter, array: Value, given: Value) -> Value:
    """Return the part that numbers, slices and None pick. It has no axis if it is one number."""
    builder, address = code.builder, array.parts[0]
    axes, shape, strides = list(zip(shape_of(array), strides_of(array), strict=True)), [], []
    for each in items_of(given) if isinstance(given.kind, Tuple) else [given]:
        if each.kind == NONE:
            size, stride = I64(1), I64(0)
        elif not axes:
            raise UnsupportedError("more indexes than the array has axes")
        elif isinstance(each.kind, Slice):
            size, stride = axes.pop(0)
            first, step, size = sliced(code, each, integer(size)).parts
            address, stride = (
                builder.gep(address, [builder.mul(first, stride)]),
                builder.mul(step, stride),
            )
        else:
            size, stride = axes.pop(0)
            place = checked_index(code, size, as_index(code, each, BOOLS))
            address = builder.gep(address, [builder.mul(place, stride)])
            continue
        shape.append(size)
        strides.append(stride)
    return view(
        array.kind,
        address,
        shape + [each[0] for each in axes],
        strides + [each[1] for each in axes],
    )


def _read(code: Emitter, part: Value) -> Value:
    if part.kind.rank:
        return part
    kind = number(part.kind.item)
    return Value(kind, (code.builder.load(code.pointer_at(part.parts[0], 0, kind.parts[0])),))


@rule(operator.getitem, Array, (Number, Slice, Tuple, Fixed))
def _get(code: Emitter, array: Value, given: Value) -> Value:
    return _read(code, _view_at(code, array, given))


@rule("row", Array, Number)
def _row(code: Emitter, array: Value, place: Value) -> Value:
    address = code.builder.gep(
        array.parts[0], [code.builder.mul(place.parts[0], strides_of(array)[0])]
    )
    return _read(code, view(array.kind, address, shape_of(array)[1:], strides_of(array)[1:]))


@rule(operator.setitem, Array, (Number, Slice, Tuple), ARRAY_LIKE)
def _set(code: Emitter, array: Value, given: Value, value: Value) -> Value:
    return assign(code, _view_at(code, array, given), value)


@rule("assign", Array, ARRAY_LIKE)
def assign(code: Emitter, target: Value, source: Value) -> Value:
    """Fill an array from a number, or from another array that is first read as a whole."""
    if isinstance(source.kind, NESTED):
        source = code.apply(np.array, source, Value(Fixed(target.kind.item)))
    elif isinstance(source.kind, Array) and source.kind.rank == target.kind.rank == 1:
        # With one axis that runs the same way NumPy takes no copy, and only equal strides are safe.
        strides = source.parts[2], target.parts[2]
        unlike = _all(code, ("!=", *strides), (">=", code.builder.xor(*strides), I64(0)))
        code.bail_if(code.builder.and_(unlike, overlap(code, source, target)))
    elementwise(code, lambda value: value, [source], target)
    return NO_VALUE


def overlap(code: Emitter, first: Value, second: Value) -> Any:
    """Return a flag for whether two arrays may share memory."""
    builder, extents = code.builder, []
    for array in first, second:
        low = high = builder.ptrtoint(array.parts[0], I64)
        for size, stride in zip(shape_of(array), strides_of(array), strict=True):
            reach = builder.mul(builder.sub(size, I64(1)), stride)
            back = builder.icmp_signed("<", reach, I64(0))
            low = builder.add(low, builder.select(back, reach, I64(0)))
            high = builder.add(high, builder.select(back, I64(0), reach))
        extents.append((low, high))
    return _all(code, ("<=", extents[0][0], extents[1][1]), ("<=", extents[1][0], extents[0][1]))


def is_same_view(code: Emitter, array: Value, other: Value) -> Any:
    if not (isinstance(other.kind, Array) and other.kind.rank == array.kind.rank):
        return I1(0)
    return _all(code, *(("==", *pair) for pair in zip(other.parts, array.parts, strict=True)))


@rule("overlaps", Array)
def _overlaps(code: Emitter, array: Value, other: Value) -> Value:
    return code.boolean(isinstance(other.kind, Array) and overlap(code, array, other))


# Going through every number


def elementwise(
    code: Emitter, emit: Callable[..., Value], operands: Sequence[Value], out: Value | None = None
) -> Value:
    """Work out each number of a new array, or of `out`, from those of the broadcast operands."""
    builder, arrays = code.builder, [each for each in operands if isinstance(each.kind, Array)]
    if out is None and not arrays:
        return emit(*operands)
    shape = _broadcast_shape(code, [*([out] if out else []), *arrays])
    if out is None:
        result = new_array(code, np.float64, shape)
        for each in arrays:
            require_row_order(code, each)
    else:
        result, operands = out, [_apart_from(code, out, each) for each in operands]
        if not out.kind.writable or len(shape) > out.kind.rank:
            raise UnsupportedError("a change to a constant array, or with too many axes")
        for size, wanted in zip(shape_of(out), shape, strict=True):
            code.bail_when(size, "!=", wanted)

    def emit_at(places: Sequence[Any]) -> type:
        if len(places) < len(shape):
            with cgutils.for_range(builder, shape[len(places)]) as loop:
                return emit_at([*places, loop.index])
        value = emit(
            *(
                _read(code, _spread(code, each, places)) if isinstance(each.kind, Array) else each
                for each in operands
            )
        )
        if out is None and len(value.kind.classes) > 1:
            raise UnsupportedError(f"an array that may be of {value.kind}")
        word = word_to_store(code, value, out.kind.item) if out else value.parts[0]
        builder.store(word, code.pointer_at(_spread(code, result, places).parts[0], 0, word.type))
        return next(iter(value.kind.classes))  # type: ignore[no-any-return]

    item = emit_at([])
    return out or Value(replace(result.kind, item=item), result.parts)


def _broadcast_shape(code: Emitter, arrays: Sequence[Value]) -> list[Any]:
    builder, shape = code.builder, list[Any]()
    for array in arrays:
        for place, size in enumerate(reversed(shape_of(array))):
            if place == len(shape):
                shape.append(size)
                continue
            known, one = shape[place], I64(1)
            code.bail_if(_all(code, ("!=", size, known), ("!=", size, one), ("!=", known, one)))
            shape[place] = builder.select(builder.icmp_signed("==", known, one), size, known)
    return shape[::-1]


def _spread(code: Emitter, array: Value, places: Sequence[Any]) -> Value:
    """Return one number's view. An axis of size 1 serves every place along it."""
    builder, address = code.builder, array.parts[0]
    own = places[len(places) - array.kind.rank :]
    for size, stride, place in zip(shape_of(array), strides_of(array), own, strict=True):
        stride = builder.select(builder.icmp_signed("==", size, I64(1)), I64(0), stride)
        address = builder.gep(address, [builder.mul(place, stride)])
    return view(array.kind, address, (), ())


def _apart_from(code: Emitter, out: Value, operand: Value) -> Value:
    """Return a copy of an operand whose numbers could be overwritten before they are read."""
    if not isinstance(operand.kind, Array) or operand is out:
        return operand
    unlike = code.builder.not_(is_same_view(code, out, operand))
    clashes = code.builder.and_(overlap(code, out, operand), unlike)
    return code.if_else(
        clashes, lambda: elementwise(code, lambda each: each, [operand]), lambda: operand
    )
