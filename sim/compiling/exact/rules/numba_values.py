"""Converts values to and from the code that numba compiles: ours, or a user's `@njit`."""

import operator
from functools import partial
from typing import Any

import numpy as np
from numba import from_dtype, types
from numba.core import cgutils
from numba.np.arrayobj import _empty_nd_impl

from sim.compiling.exact import kinds
from sim.compiling.exact.emitter import NO_VALUE, Emitter
from sim.compiling.exact.kinds import I1, POINTER, UnsupportedError, Value, integer
from sim.compiling.exact.rules.arrays.basics import assign, packed, view
from sim.compiling.exact.rules.numbers import as_float, as_index
from sim.compiling.exact.rules.sequences import data_of, length
from sim.compiling.exact.rules.values import constant, text_of
from sim.compiling.primitives import Names
from sim.compiling.with_numba.record_types import NamesType, RecordType, array_view
from sim.compiling.with_numba.span_types import SpanType

NumbaValue = tuple[Any, Any]  # a type in numba, and an LLVM value of that type

_ITEMS = {types.int64: np.int64, types.float64: np.float64}


def from_numba(code: Emitter, numba_type: Any, value: Any) -> Value:
    """Convert a value from numba to the value that plain Python would have in its place."""
    context, builder = code.context, code.builder
    match numba_type:
        case types.Omitted():
            return constant(code, numba_type.value)
        case types.NoneType():
            return NO_VALUE
        case types.StringLiteral():
            return constant(code, numba_type.literal_value)
        case types.Boolean():
            return code.boolean(value)
        case types.Integer() if numba_type.signed or numba_type.bitwidth < 64:
            return integer(context.cast(builder, value, numba_type, types.int64))
        case types.Float():
            return Value(kinds.FLOAT, (context.cast(builder, value, numba_type, types.float64),))
        case types.BaseAnonymousTuple():
            parts = cgutils.unpack_tuple(builder, value, len(numba_type))
            return kinds.Tuple.pack(list(map(partial(from_numba, code), numba_type, parts)))
        case RecordType():
            return Value(kinds.Instance(numba_type.kind), (value,))
        case SpanType():
            parts = cgutils.unpack_tuple(builder, value, 3)
            return Value(kinds.EngineArray(numba_type), tuple(parts))
        case types.Array() if numba_type.dtype in _ITEMS and numba_type.ndim:
            array = context.make_array(numba_type)(context, builder, value)
            sizes = (cgutils.unpack_tuple(builder, each) for each in (array.shape, array.strides))
            kind = kinds.Array(_ITEMS[numba_type.dtype], numba_type.ndim, numba_type.mutable)
            return view(kind, builder.bitcast(array.data, POINTER), *sizes)
    raise UnsupportedError(f"numba's {numba_type}")


def to_numba(code: Emitter, value: Value, *, ints: bool = False) -> NumbaValue:
    """Convert a value for numba. With `ints`, a number that may be an int must be one."""
    context, builder, kind = code.context, code.builder, value.kind
    match kind:
        case kinds.Number() if kind.classes <= kinds.BOOLS:
            return types.boolean, builder.trunc(value.word, I1)
        case kinds.Number() if kind.ints and (ints or not kind.floats):
            return types.int64, as_index(code, value, refused=())
        case kinds.Number():
            return types.float64, as_float(code, value, exactly=True)
        case kinds.Fixed() if kind == kinds.NONE:
            return types.none, context.get_dummy_value()
        case kinds.Fixed(value=Names() as names):
            return NamesType(names), context.get_dummy_value()
        case kinds.Text():
            numba_type = types.literal(text_of(value))
            return numba_type, context.get_constant_generic(builder, numba_type, text_of(value))
        case kinds.Instance():
            return RecordType(kind.record), value.word
        case kinds.EngineArray():
            return kind.span_type, cgutils.make_anonymous_struct(builder, value.parts)
        case kinds.Tuple() if all(
            isinstance(each, kinds.Number) and not each.floats for each in kind.items
        ):
            numba_type = types.UniTuple(types.int64, len(kind.items))
            return numba_type, context.make_tuple(builder, numba_type, value.parts)
        case kinds.Maybe() if isinstance(kind.present, kinds.Number):
            inner, word = to_numba(code, value.present, ints=ints)
            some = context.make_optional_value(builder, inner, word)
            none = context.make_optional_none(builder, inner)
            return types.Optional(inner), builder.select(value.word, some, none)
        case kinds.Tuple() | kinds.Range() | kinds.List():
            return _sequence(code, value, ints)
        case kinds.Array() if kind.item is not np.bool_:
            return array_for_numba(code, value, "A")
    raise UnsupportedError(f"{kind} as an argument or a result here")


def _sequence(code: Emitter, given: Value, ints: bool) -> NumbaValue:
    """Convert a list, tuple or range of numbers to a span."""
    items = given if isinstance(given.kind, kinds.List) else code.apply(list, given)
    item = items.kind.item if items.kind.item != kinds.NEVER else code.bail()
    if not isinstance(item, kinds.Number):
        raise UnsupportedError(f"a sequence of {item} as an argument or a result here")
    if item.ints and item.floats:
        items = code.inline(_as_ints if ints else _as_floats, items)
    numba_type = SpanType(types.float64 if items.kind.item.floats else types.int64, 1)
    count = length(code, items)
    parts = data_of(code, items), count, count
    return numba_type, cgutils.make_anonymous_struct(code.builder, parts)


def _as_ints(items: Any) -> list[int]:
    return [operator.index(each) for each in items]


def _as_floats(items: Any) -> list[float]:
    return [each / 1 for each in items]  # division bails out if an int would be rounded


def array_for_numba(code: Emitter, value: Value, layout: str) -> NumbaValue:
    kind = value.kind
    numba_type = types.Array(from_dtype(np.dtype(kind.item)), kind.rank, layout, not kind.writable)
    memory = value.word, value.shape, value.strides
    return numba_type, array_view(code.context, code.builder, numba_type, *memory)


def returned(code: Emitter, value: Value, *, ints: bool) -> NumbaValue:
    """Convert a user's result for numba. A sequence is copied, as the hook's memory is freed."""
    numba_type, found = to_numba(code, code.unwrap(value) if ints else value, ints=ints)
    is_sequence = isinstance(numba_type, SpanType | types.Array)
    if not is_sequence or isinstance(value.kind, kinds.EngineArray):
        return numba_type, found
    if isinstance(numba_type, SpanType):
        address, count, _ = cgutils.unpack_tuple(code.builder, found, 3)
        value = packed(code, kinds.Array(_ITEMS[numba_type.item], 1), address, [count])
    numba_type = types.Array(from_dtype(np.dtype(value.kind.item)), value.kind.rank, "C")
    lasting = _empty_nd_impl(code.context, code.builder, numba_type, list(value.shape))._getvalue()
    assign(code, from_numba(code, numba_type, lasting), value)
    return numba_type, lasting
