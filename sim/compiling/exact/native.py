"""Passes values to and from the code that numba compiles, which is ours or a user's `@njit`."""

import operator
from typing import Any

import numpy as np
from numba import from_dtype, types
from numba.core import cgutils
from numba.np.arrayobj import _empty_nd_impl, populate_array

from sim.compiling.exact.arrays import assign, packed, shape_of, strides_of, view
from sim.compiling.exact.emitter import NO_VALUE, Emitter
from sim.compiling.exact.kinds import (
    ADDRESS,
    BOOL,
    BOOLS,
    FLAG,
    FLOAT,
    NEVER,
    NONE,
    WHOLE,
    Array,
    Fixed,
    Instance,
    List,
    Maybe,
    Number,
    Range,
    Span,
    Text,
    Tuple,
    UnsupportedError,
    Value,
    group,
    integer,
)
from sim.compiling.exact.numbers import index, real
from sim.compiling.exact.sequences import data_of, length
from sim.compiling.exact.values import constant, text_of
from sim.compiling.fields import WORD
from sim.compiling.primitives import Names
from sim.compiling.record_types import NamesType, RecordType
from sim.compiling.sequences import SequenceType

Native = tuple[Any, Any]  # a type of numba's, and a value of that type

_ITEMS = {types.int64: np.int64, types.float64: np.float64}


def imported(code: Emitter, native: Any, value: Any) -> Value:
    """Return what plain Python would have, given the same thing from numba's code."""
    context, builder = code.context, code.builder
    match native:
        case types.Omitted():
            return constant(code, native.value)
        case types.NoneType():
            return NO_VALUE
        case types.StringLiteral():
            return constant(code, native.literal_value)
        case types.Boolean():
            return code.boolean(value, BOOL)
        case types.Integer() if native.signed or native.bitwidth < 64:
            return integer(context.cast(builder, value, native, types.int64))
        case types.Float():
            return Value(FLOAT, (context.cast(builder, value, native, types.float64),))
        case types.BaseAnonymousTuple():
            parts = zip(native, cgutils.unpack_tuple(builder, value, len(native)), strict=True)
            return group(Tuple, [imported(code, *each) for each in parts])
        case RecordType():
            return Value(Instance(native.kind), (value,))
        case SequenceType():
            return Value(Span(native), tuple(cgutils.unpack_tuple(builder, value, 3)))
        case types.Array() if native.dtype in _ITEMS and native.ndim:
            array = context.make_array(native)(context, builder, value)
            sizes = (cgutils.unpack_tuple(builder, each) for each in (array.shape, array.strides))
            kind = Array(_ITEMS[native.dtype], native.ndim, native.mutable)
            return view(kind, builder.bitcast(array.data, ADDRESS), *sizes)
    raise UnsupportedError(f"numba's {native}")


def exported(code: Emitter, value: Value, *, wholes: bool = False) -> Native:
    """Return a value as numba's code takes it. With `wholes`, what may be whole has to be."""
    context, builder, kind = code.context, code.builder, value.kind
    match kind:
        case Number() if kind.classes <= BOOLS:
            return types.boolean, builder.trunc(value.parts[0], FLAG)
        case Number() if kind.wholes and (wholes or not kind.reals):
            return types.int64, index(code, value, refused=())
        case Number():
            return types.float64, real(code, value, exactly=True)
        case Fixed() if kind == NONE:
            return types.none, context.get_dummy_value()
        case Fixed(value=Names() as names):
            return NamesType(names), context.get_dummy_value()
        case Text():
            native = types.literal(text_of(value))
            return native, context.get_constant_generic(builder, native, text_of(value))
        case Instance():
            return RecordType(kind.record), value.parts[0]
        case Span():
            return kind.native, cgutils.make_anonymous_struct(builder, value.parts)
        case Tuple() if all(isinstance(each, Number) and not each.reals for each in kind.items):
            native = types.UniTuple(types.int64, len(kind.items))
            return native, context.make_tuple(builder, native, value.parts)
        case Maybe() if isinstance(kind.present, Number):
            inner, word = exported(code, Value(kind.present, value.parts[1:]), wholes=wholes)
            some = context.make_optional_value(builder, inner, word)
            none = context.make_optional_none(builder, inner)
            return types.Optional(inner), builder.select(value.parts[0], some, none)
        case Tuple() | Range() | List():
            return _sequence(code, value, wholes)
        case Array() if kind.item is not np.bool_:
            return array_for_numba(code, value, "A")
    raise UnsupportedError(f"{kind} as an argument or a result here")


def _sequence(code: Emitter, given: Value, wholes: bool) -> Native:
    items = given if isinstance(given.kind, List) else code.apply(list, given)
    item = items.kind.item if items.kind.item != NEVER else code.bail()
    if not isinstance(item, Number):
        raise UnsupportedError(f"a sequence of {item} as an argument or a result here")
    if item.wholes and item.reals:
        items = code.inline(_as_wholes if wholes else _as_floats, items)
    native = SequenceType(types.float64 if items.kind.item.reals else types.int64, 1)
    count = length(code, items)
    return native, cgutils.make_anonymous_struct(code.builder, (data_of(code, items), count, count))


def _as_wholes(items: Any) -> list[int]:
    return [operator.index(each) for each in items]


def _as_floats(items: Any) -> list[float]:
    return [each / 1 for each in items]  # which bails out where a whole number would be rounded


def array_for_numba(code: Emitter, value: Value, layout: str) -> Native:
    kind, builder = value.kind, code.builder
    native = types.Array(from_dtype(np.dtype(kind.item)), kind.rank, layout, not kind.writable)
    array = code.context.make_array(native)(code.context, builder)
    data = builder.bitcast(value.parts[0], array.data.type)
    populate_array(array, data, shape_of(value), strides_of(value), WHOLE(WORD), meminfo=None)
    return native, array._getvalue()


def returned(code: Emitter, value: Value, *, wholes: bool) -> Native:
    """Return a result as numba takes it. A sequence is copied out of the hook's memory."""
    native, found = exported(code, code.present(value) if wholes else value, wholes=wholes)
    if not isinstance(native, SequenceType | types.Array) or isinstance(value.kind, Span):
        return native, found
    if isinstance(native, SequenceType):
        address, count, _ = cgutils.unpack_tuple(code.builder, found, 3)
        value = packed(code, Array(_ITEMS[native.item], 1), address, [count])
    native = types.Array(from_dtype(np.dtype(value.kind.item)), value.kind.rank, "C")
    lasting = _empty_nd_impl(code.context, code.builder, native, list(shape_of(value)))._getvalue()
    assign(code, imported(code, native, lasting), value)
    return native, lasting
