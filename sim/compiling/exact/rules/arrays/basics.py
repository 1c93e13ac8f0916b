"""The basic rules for arrays: making an array, taking views, and looping over its numbers.

Every number takes one word here, even a bool.
"""

import operator
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import reduce
from typing import Any

import numpy as np
from numba.core import cgutils

from sim.compiling.exact import kinds
from sim.compiling.exact.emitter import NO_VALUE, Emitter, rule
from sim.compiling.exact.kinds import I1, I64, UnsupportedError, Value, integer
from sim.compiling.exact.rules.numbers import as_index, word_to_store
from sim.compiling.exact.rules.sequences import checked_index, sliced
from sim.records.fields import WORD

NESTED = kinds.List, kinds.Tuple, kinds.Range  # NumPy turns these into arrays
ARRAY_LIKE = kinds.Array, kinds.Number, *NESTED

_MOST_NUMBERS = 1 << 28


def view(kind: kinds.Array, address: Any, shape: Sequence[Any], strides: Sequence[Any]) -> Value:
    return Value(replace(kind, rank=len(shape)), (address, *shape, *strides))


def packed(code: Emitter, kind: kinds.Array, address: Any, shape: Sequence[Any]) -> Value:
    """Return a view of memory as an array in C order: row by row, with no gaps."""
    strides = [I64(WORD)]
    for size in reversed(shape[1:]):
        strides.insert(0, code.builder.mul(strides[0], size))
    return view(kind, address, shape, strides)


def new_array(code: Emitter, item: type, shape: Sequence[Any]) -> Value:
    count = I64(1)
    for size in shape:
        code.bail_when(size, "beyond", _MOST_NUMBERS)
        count = code.builder.mul(count, size)
        code.bail_when(count, "beyond", _MOST_NUMBERS)
    return packed(code, kinds.Array(item, len(shape)), code.allocate(count, WORD), shape)


def item_class(dtype: Value) -> type:
    """Return the class of the numbers that a `dtype` argument asks for."""
    given = dtype.kind.value if isinstance(dtype.kind, kinds.Fixed) else None
    item = kinds.NUMPY_CLASS.get(given, given) if isinstance(given, type) else None
    if item is None or item not in kinds.NUMPY_CLASSES:
        raise UnsupportedError("another dtype than float, int or bool")
    return item


@rule("new array", (kinds.Number, kinds.Tuple), kinds.Fixed)
def _new(code: Emitter, shape: Value, dtype: Value) -> Value:
    sizes = shape.items if isinstance(shape.kind, kinds.Tuple) else [shape]
    if not sizes:
        raise UnsupportedError("an array with no axis")
    return new_array(code, item_class(dtype), [as_index(code, each, kinds.BOOLS) for each in sizes])


# Shape and layout


@rule(".shape", kinds.Array)
@rule(np.shape, kinds.Array)
def _shape(code: Emitter, array: Value) -> Value:
    return kinds.Tuple.pack(list(map(integer, array.shape)))


@rule(".ndim", kinds.Array)
def _rank(code: Emitter, array: Value) -> Value:
    return integer(array.kind.rank)


@rule(".size", kinds.Array)
def _size(code: Emitter, array: Value) -> Value:
    return integer(reduce(code.builder.mul, array.shape))


@rule(".T", kinds.Array)
def _transposed(code: Emitter, array: Value) -> Value:
    return view(array.kind, array.word, array.shape[::-1], array.strides[::-1])


@rule("item class", kinds.Array)
def _item_class(code: Emitter, array: Value) -> Value:
    return Value(kinds.Fixed(array.kind.item))


@rule("require packed", kinds.Array)
def require_packed(code: Emitter, array: Value) -> Value:
    """Bail out unless an array is in C order. NumPy's order of adding depends on that."""
    usual = packed(code, array.kind, array.word, array.shape)
    for (size, stride), wanted in zip(array.axes, usual.strides, strict=True):
        code.bail_if(_all(code, ("!=", stride, wanted), (">", size, I64(1))))
    return usual


@rule("require row order", kinds.Array)
def require_row_order(code: Emitter, array: Value) -> Value:
    """Bail out for an array such as `m.T`, from which NumPy makes arrays in Fortran order."""
    axes = array.axes
    for index, (rows, down) in enumerate(axes):
        for columns, across in axes[index + 1 :]:
            apart = ("<", down, code.apply(abs, integer(across)).word)
            code.bail_if(_all(code, apart, (">", rows, I64(1)), (">", columns, I64(1))))
    return array


@rule("with shape", kinds.Array, kinds.Tuple)
def _with_shape(code: Emitter, array: Value, shape: Value) -> Value:
    sizes = [as_index(code, each, kinds.BOOLS) for each in shape.items]
    return packed(code, array.kind, require_packed(code, array).word, sizes)


def _all(code: Emitter, *comparisons: tuple[str, Any, Any]) -> Any:
    """Return a flag for whether all comparisons are true. Each is a sign and two words."""
    return reduce(code.builder.and_, (code.builder.icmp_signed(*each) for each in comparisons))


# Indexes


def _view_at(code: Emitter, array: Value, given: Value) -> Value:
    """Return the view that ints, slices and None select. A single number's view has no axes."""
    builder, address = code.builder, array.word
    axes, kept = array.axes, []
    for each in given.items if isinstance(given.kind, kinds.Tuple) else [given]:
        if each.kind == kinds.NONE:
            kept.append((I64(1), I64(0)))
            continue
        if not axes:
            raise UnsupportedError("more indexes than the array has axes")
        size, stride = axes.pop(0)
        if isinstance(each.kind, kinds.Slice):
            first, step, count = sliced(code, each, integer(size)).parts
            kept.append((count, builder.mul(step, stride)))
        else:
            first = checked_index(code, size, as_index(code, each, kinds.BOOLS))
        address = builder.gep(address, [builder.mul(first, stride)])
    kept += axes
    return view(array.kind, address, [size for size, _ in kept], [stride for _, stride in kept])


def _read(code: Emitter, part: Value) -> Value:
    """Return a view as it is, or the number in it if it has no axes."""
    if part.kind.rank:
        return part
    kind = kinds.Number.of(part.kind.item)
    return Value(kind, (code.builder.load(code.pointer_at(part.word, 0, kind.parts[0])),))


@rule(operator.getitem, kinds.Array, (kinds.Number, kinds.Slice, kinds.Tuple, kinds.Fixed))
def _get(code: Emitter, array: Value, given: Value) -> Value:
    return _read(code, _view_at(code, array, given))


@rule("row", kinds.Array, kinds.Number)
def _row(code: Emitter, array: Value, index: Value) -> Value:
    address = code.builder.gep(array.word, [code.builder.mul(index.word, array.strides[0])])
    return _read(code, view(array.kind, address, array.shape[1:], array.strides[1:]))


@rule(operator.setitem, kinds.Array, (kinds.Number, kinds.Slice, kinds.Tuple), ARRAY_LIKE)
def _set(code: Emitter, array: Value, given: Value, value: Value) -> Value:
    return assign(code, _view_at(code, array, given), value)


@rule("assign", kinds.Array, ARRAY_LIKE)
def assign(code: Emitter, target: Value, source: Value) -> Value:
    """Fill an array from a number or another array, as if the source were copied first."""
    if isinstance(source.kind, NESTED):
        source = code.apply(np.array, source, Value(kinds.Fixed(target.kind.item)))
    elif isinstance(source.kind, kinds.Array) and source.kind.rank == target.kind.rank == 1:
        # NumPy takes no copy if both arrays run the same way, which is safe only for equal strides.
        strides = source.strides[0], target.strides[0]
        unlike = _all(code, ("!=", *strides), (">=", code.builder.xor(*strides), I64(0)))
        code.bail_if(code.builder.and_(unlike, overlap(code, source, target)))
    elementwise(code, lambda value: value, [source], target)
    return NO_VALUE


def overlap(code: Emitter, first: Value, second: Value) -> Any:
    """Return a flag for whether two arrays may share memory."""
    builder, extents = code.builder, []
    for array in first, second:
        low = high = builder.ptrtoint(array.word, I64)
        for size, stride in array.axes:
            reach = builder.mul(builder.sub(size, I64(1)), stride)
            back = code.is_negative(reach)
            low = builder.add(low, builder.select(back, reach, I64(0)))
            high = builder.add(high, builder.select(back, I64(0), reach))
        extents.append((low, high))
    (first_low, first_high), (second_low, second_high) = extents
    return _all(code, ("<=", first_low, second_high), ("<=", second_low, first_high))


def is_same_view(code: Emitter, array: Value, other: Value) -> Any:
    if not (isinstance(other.kind, kinds.Array) and other.kind.rank == array.kind.rank):
        return I1(0)
    return _all(code, *(("==", *pair) for pair in zip(other.parts, array.parts, strict=True)))


@rule("overlaps", kinds.Array)
def _overlaps(code: Emitter, array: Value, other: Value) -> Value:
    return code.boolean(isinstance(other.kind, kinds.Array) and overlap(code, array, other))


# Going through every number


def elementwise(
    code: Emitter, emit: Callable[..., Value], operands: Sequence[Value], out: Value | None = None
) -> Value:
    """Call `emit` on the numbers of the broadcast operands, to fill `out` or a new array."""
    builder = code.builder
    arrays = [each for each in operands if isinstance(each.kind, kinds.Array)]
    if out is None and not arrays:
        return emit(*operands)
    shape = _broadcast_shape(code, [*([out] if out else []), *arrays])
    if out is None:
        result = new_array(code, np.float64, shape)
        for each in arrays:
            require_row_order(code, each)
    else:
        result, operands = out, [_copy_if_overlapping(code, out, each) for each in operands]
        if not out.kind.writable or len(shape) > out.kind.rank:
            raise UnsupportedError("a change to a constant array, or with too many axes")
        for size, wanted in zip(out.shape, shape, strict=True):
            code.bail_when(size, "!=", wanted)

    def emit_at(indexes: Sequence[Any]) -> type:
        """Emit the loops over the remaining axes. Return the class of the numbers stored."""
        if len(indexes) < len(shape):
            with cgutils.for_range(builder, shape[len(indexes)]) as loop:
                return emit_at([*indexes, loop.index])
        value = emit(*(_element(code, each, indexes) for each in operands))
        if out is None and len(value.kind.classes) > 1:
            raise UnsupportedError(f"an array that may be of {value.kind}")
        word = word_to_store(code, value, out.kind.item) if out else value.word
        address = _broadcast_view(code, result, indexes).word
        builder.store(word, code.pointer_at(address, 0, word.type))
        return next(iter(value.kind.classes))  # type: ignore[no-any-return]

    item = emit_at([])
    return out or Value(replace(result.kind, item=item), result.parts)


def _broadcast_shape(code: Emitter, arrays: Sequence[Value]) -> list[Any]:
    builder, shape = code.builder, list[Any]()
    for array in arrays:
        for index, size in enumerate(reversed(array.shape)):
            if index == len(shape):
                shape.append(size)
                continue
            known, one = shape[index], I64(1)
            code.bail_if(_all(code, ("!=", size, known), ("!=", size, one), ("!=", known, one)))
            shape[index] = builder.select(builder.icmp_signed("==", known, one), size, known)
    return shape[::-1]


def _element(code: Emitter, operand: Value, indexes: Sequence[Any]) -> Value:
    is_array = isinstance(operand.kind, kinds.Array)
    return _read(code, _broadcast_view(code, operand, indexes)) if is_array else operand


def _broadcast_view(code: Emitter, array: Value, indexes: Sequence[Any]) -> Value:
    """Return the view of one number. An axis of size 1 is used for every index along it."""
    builder, address = code.builder, array.word
    own = indexes[len(indexes) - array.kind.rank :]
    for (size, stride), index in zip(array.axes, own, strict=True):
        stride = builder.select(builder.icmp_signed("==", size, I64(1)), I64(0), stride)
        address = builder.gep(address, [builder.mul(index, stride)])
    return view(array.kind, address, (), ())


def _copy_if_overlapping(code: Emitter, out: Value, operand: Value) -> Value:
    """Return a copy of an operand if writing to `out` could change it before it is read."""
    if not isinstance(operand.kind, kinds.Array) or operand is out:
        return operand
    unlike = code.builder.not_(is_same_view(code, out, operand))
    clashes = code.builder.and_(overlap(code, out, operand), unlike)
    return code.if_else(
        clashes, lambda: elementwise(code, lambda each: each, [operand]), lambda: operand
    )
