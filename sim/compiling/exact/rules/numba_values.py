"""Passes values to and from the code that numba compiles, which is ours or a user's `@njit`."""

import operator
from typing import Any

import numpy as np
from numba import from_dtype, types
from numba.core import cgutils
from numba.np.arrayobj import _empty_nd_impl, populate_array

from sim.compiling.exact.emitter import NO_VALUE, Emitter
from sim.compiling.exact.kinds import (
    BOOL,
    BOOLS,
    FLOAT,
    I1,
    I64,
    NEVER,
    NONE,
    POINTER,
    Array,
    EngineArray,
    Fixed,
    Instance,
    List,
    Maybe,
    Number,
    Range,
    Text,
    Tuple,
    UnsupportedError,
    Value,
    group,
    integer,
)
from sim.compiling.exact.rules.arrays.basics import assign, packed, shape_of, strides_of, view
from sim.compiling.exact.rules.numbers import as_float, as_index
from sim.compiling.exact.rules.sequences import data_of, length
from sim.compiling.exact.rules.values import constant, text_of
from sim.compiling.primitives import Names
from sim.compiling.with_numba.record_types import NamesType, RecordType
from sim.compiling.with_numba.span_types import SpanType
from sim.records.fields import WORD

NumbaValue = tuple[Any, Any]  # a type of numba's, and a value of that type

_ITEMS = {types.int64: np.int64, types.float64: np.float64}


def from_numba(code: Emitter, numba_type: Any, value: Any) -> Value:
    """Return what plain Python would have, given the same thing from numba's code."""
    context, builder = code.context, code.builder
    match numba_type:
        case types.Omitted():
            return constant(code, numba_type.value)
        case types.NoneType():
            return NO_VALUE
        case types.StringLiteral():
            return constant(code, numba_type.literal_value)
        case types.Boolean():
            return code.boolean(value, BOOL)
        case types.Integer() if numba_type.signed or numba_type.bitwidth < 64:
            return integer(context.cast(builder, value, numba_type, types.int64))
        case types.Float():
            return Value(FLOAT, (context.cast(builder, value, numba_type, types.float64),))
        case types.BaseAnonymousTuple():
            parts = zip(
                numba_type, cgutils.unpack_tuple(builder, value, len(numba_type)), strict=True
            )
            return group(Tuple, [from_numba(code, *each) for each in parts])
        case RecordType():
            return Value(Instance(numba_type.kind), (value,))
        case SpanType():
            return Value(EngineArray(numba_type), tuple(cgutils.unpack_tuple(builder, value, 3)))
        case types.Array() if numba_type.dtype in _ITEMS and numba_type.ndim:
            array = context.make_array(numba_type)(context, builder, value)
            sizes = (cgutils.unpack_tuple(builder, each) for each in (array.shape, array.strides))
            kind = Array(_ITEMS[numba_type.dtype], numba_type.ndim, numba_type.mutable)
            return view(kind, builder.bitcast(array.data, POINTER), *sizes)
    raise UnsupportedError(f"numba's {numba_type}")


def to_numba(code: Emitter, value: Value, *, ints: bool = False) -> NumbaValue:
    """Return a value as numba's code takes it. With `wholes`, what may be whole has to be."""
    context, builder, kind = code.context, code.builder, value.kind
    match kind:
        case Number() if kind.classes <= BOOLS:
            return types.boolean, builder.trunc(value.parts[0], I1)
        case Number() if kind.ints and (ints or not kind.floats):
            return types.int64, as_index(code, value, refused=())
        case Number():
            return types.float64, as_float(code, value, exactly=True)
        case Fixed() if kind == NONE:
            return types.none, context.get_dummy_value()
        case Fixed(value=Names() as names):
            return NamesType(names), context.get_dummy_value()
        case Text():
            numba_type = types.literal(text_of(value))
            return numba_type, context.get_constant_generic(builder, numba_type, text_of(value))
        case Instance():
            return RecordType(kind.record), value.parts[0]
        case EngineArray():
            return kind.numba_type, cgutils.make_anonymous_struct(builder, value.parts)
        case Tuple() if all(isinstance(each, Number) and not each.floats for each in kind.items):
            numba_type = types.UniTuple(types.int64, len(kind.items))
            return numba_type, context.make_tuple(builder, numba_type, value.parts)
        case Maybe() if isinstance(kind.present, Number):
            inner, word = to_numba(code, Value(kind.present, value.parts[1:]), ints=ints)
            some = context.make_optional_value(builder, inner, word)
            none = context.make_optional_none(builder, inner)
            return types.Optional(inner), builder.select(value.parts[0], some, none)
        case Tuple() | Range() | List():
            return _sequence(code, value, ints)
        case Array() if kind.item is not np.bool_:
            return array_for_numba(code, value, "A")
    raise UnsupportedError(f"{kind} as an argument or a result here")


def _sequence(code: Emitter, given: Value, ints: bool) -> NumbaValue:
    items = given if isinstance(given.kind, List) else code.apply(list, given)
    item = items.kind.item if items.kind.item != NEVER else code.bail()
    if not isinstance(item, Number):
        raise UnsupportedError(f"a sequence of {item} as an argument or a result here")
    if item.ints and item.floats:
        items = code.inline(_as_ints if ints else _as_floats, items)
    numba_type = SpanType(types.float64 if items.kind.item.floats else types.int64, 1)
    count = length(code, items)
    return numba_type, cgutils.make_anonymous_struct(
        code.builder, (data_of(code, items), count, count)
    )


def _as_ints(items: Any) -> list[int]:
    return [operator.index(each) for each in items]


def _as_floats(items: Any) -> list[float]:
    return [each / 1 for each in items]  # which bails out where a whole number would be rounded


def array_for_numba(code: Emitter, value: Value, layout: str) -> NumbaValue:
    kind, builder = value.kind, code.builder
    numba_type = types.Array(from_dtype(np.dtype(kind.item)), kind.rank, layout, not kind.writable)
    array = code.context.make_array(numba_type)(code.context, builder)
    data = builder.bitcast(value.parts[0], array.data.type)
    populate_array(array, data, shape_of(value), strides_of(value), I64(WORD), meminfo=None)
    return numba_type, array._getvalue()


def returned(code: Emitter, value: Value, *, ints: bool) -> NumbaValue:
    """Return a result as numba takes it. A sequence is copied out of the hook's memory."""
    numba_type, found = to_numba(code, code.unwrap(value) if ints else value, ints=ints)
    if not isinstance(numba_type, SpanType | types.Array) or isinstance(value.kind, EngineArray):
        return numba_type, found
    if isinstance(numba_type, SpanType):
        address, count, _ = cgutils.unpack_tuple(code.builder, found, 3)
        value = packed(code, Array(_ITEMS[numba_type.item], 1), address, [count])
    numba_type = types.Array(from_dtype(np.dtype(value.kind.item)), value.kind.rank, "C")
    lasting = _empty_nd_impl(
        code.context, code.builder, numba_type, list(shape_of(value))
    )._getvalue()
    assign(code, from_numba(code, numba_type, lasting), value)
    return numba_type, lasting
