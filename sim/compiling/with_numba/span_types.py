"""Teaches numba to index and loop over spans and rows of records."""

import operator
from typing import Any

from numba import types
from numba.core import cgutils, imputils
from numba.core.datamodel import models, register_default
from numba.core.typing import templates
from numba.extending import lower_builtin


class SpanType(types.IterableType):  # type: ignore[misc]
    """At run time this is an address, a length, and a row's width or a record's size in bytes."""

    def __init__(self, item: Any, rank: int, *, of_records: bool = False) -> None:
        self.item, self.rank, self.of_records = item, rank, of_records
        super().__init__(f"Sequence({item}, {rank})")

    @property
    def key(self) -> object:
        return self.item, self.rank

    @property
    def iterator_type(self) -> Any:
        return _IteratorType(self)

    @property
    def value_type(self) -> Any:
        """Read small ints as 64-bit ints, so that arithmetic on them does not overflow early."""
        return types.int64 if isinstance(self.item, types.Integer) else self.item


class _IteratorType(types.SimpleIteratorType):  # type: ignore[misc]
    def __init__(self, span: SpanType) -> None:
        self.span = span
        super().__init__(f"iter({span})", span.value_type)

    @property
    def key(self) -> object:
        return self.span


@register_default(SpanType)
class _SpanModel(models.StructModel):  # type: ignore[misc]
    def __init__(self, manager: Any, span_type: Any) -> None:
        parts = [("address", types.voidptr), ("length", types.int64), ("width", types.int64)]
        super().__init__(manager, span_type, parts)


@register_default(_IteratorType)
class _IteratorModel(models.StructModel):  # type: ignore[misc]
    def __init__(self, manager: Any, iterator: Any) -> None:
        parts = [("span", iterator.span), ("index", types.EphemeralPointer(types.int64))]
        super().__init__(manager, iterator, parts)


def fail_if(context: Any, builder: Any, condition: Any) -> None:
    """Make the hook fail if a flag is set. Python then takes the step, and gives the error."""
    with cgutils.if_unlikely(builder, condition):
        context.call_conv.return_user_exc(builder, IndexError, ())


def item_address(context: Any, builder: Any, span_type: SpanType, value: Any, *index: Any) -> Any:
    address, length, width = (builder.extract_value(value, part) for part in range(3))
    if context.enable_boundscheck:
        for each, limit in zip(index, (length, width), strict=False):
            fail_if(context, builder, builder.icmp_unsigned(">=", each, limit))
    if span_type.of_records:
        return builder.gep(address, [builder.mul(index[0], width)], inbounds=True)
    place = builder.add(builder.mul(index[0], width), index[1]) if span_type.rank == 2 else index[0]
    first = builder.bitcast(address, context.get_value_type(span_type.item).as_pointer())
    return builder.gep(first, [place], inbounds=True)


def read_item(context: Any, builder: Any, span_type: SpanType, value: Any, *index: Any) -> Any:
    address = item_address(context, builder, span_type, value, *index)
    if span_type.of_records:
        return address
    return context.cast(builder, builder.load(address), span_type.item, span_type.value_type)


def _index_type(span: Any, index: Any) -> Any:
    """Return the type to convert an index to, or None if the index does not fit the span."""
    if not isinstance(span, SpanType):
        return None
    parts = index.types if isinstance(index, types.BaseTuple) else (index,)
    if len(parts) == span.rank and all(isinstance(each, types.Integer) for each in parts):
        return types.UniTuple(types.int64, 2) if span.rank == 2 else types.int64
    return None


def _index_parts(builder: Any, signature: Any, index: Any) -> list[Any]:
    return list(cgutils.unpack_tuple(builder, index, 2)) if signature.args[0].rank == 2 else [index]


@templates.infer_global(operator.getitem)
class _GetItem(templates.AbstractTemplate):  # type: ignore[misc]
    def generic(self, args: Any, kws: Any) -> Any:
        index = _index_type(*args)
        return index and args[0].value_type(args[0], index)


@templates.infer_global(operator.setitem)
class _SetItem(templates.AbstractTemplate):  # type: ignore[misc]
    def generic(self, args: Any, kws: Any) -> Any:
        index = _index_type(*args[:2])
        fits = index and not args[0].of_records
        return types.none(args[0], index, args[0].item) if fits else None


@templates.infer_global(len)
class _Length(templates.AbstractTemplate):  # type: ignore[misc]
    def generic(self, args: Any, kws: Any) -> Any:
        return types.int64(*args) if len(args) == 1 and isinstance(args[0], SpanType) else None


@lower_builtin(operator.getitem, SpanType, types.Any)
def _get_item(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    index = _index_parts(builder, signature, args[1])
    return read_item(context, builder, signature.args[0], args[0], *index)


@lower_builtin(operator.setitem, SpanType, types.Any, types.Any)
def _set_item(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    index = _index_parts(builder, signature, args[1])
    builder.store(args[2], item_address(context, builder, signature.args[0], args[0], *index))
    return context.get_dummy_value()


@lower_builtin(len, SpanType)
def _length(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    return builder.extract_value(args[0], 1)


@lower_builtin("getiter", SpanType)
def _start(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    index = cgutils.alloca_once_value(builder, context.get_constant(types.int64, 0))
    return cgutils.make_anonymous_struct(builder, [args[0], index])


@lower_builtin("iternext", _IteratorType)
@imputils.iternext_impl(imputils.RefType.UNTRACKED)
def _next(context: Any, builder: Any, signature: Any, args: Any, result: Any) -> None:
    span, counter = (builder.extract_value(args[0], part) for part in range(2))
    index = builder.load(counter)
    more = builder.icmp_signed("<", index, builder.extract_value(span, 1))
    result.set_valid(more)
    with builder.if_then(more):
        result.yield_(read_item(context, builder, signature.args[0].span, span, index))
        builder.store(cgutils.increment_index(builder, index), counter)
