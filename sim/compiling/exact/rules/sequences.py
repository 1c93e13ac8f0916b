"""The basic rules for lists, tuples and ranges: making them, their lengths and their items.

Everything that can be built from these rules is written in Python, in built_ins.py.
"""

import operator
from collections.abc import Sequence
from typing import Any

from numba import types
from numba.core import cgutils

from sim.compiling.exact import kinds, runtime
from sim.compiling.exact.emitter import NO_VALUE, Emitter, rule
from sim.compiling.exact.kinds import I64, POINTER, UnsupportedError, Value, integer
from sim.compiling.exact.rules.numbers import as_index, word_to_store
from sim.compiling.with_numba.span_types import item_address
from sim.records.fields import WORD

SEQUENCES = kinds.List, kinds.Tuple, kinds.Range, kinds.EngineArray, kinds.Array
ITERABLES = *SEQUENCES, kinds.Lazy

_LENGTH, _CAPACITY, _DATA = range(0, 3 * WORD, WORD)  # the offsets in a list's header
_FIRST_CAPACITY = 8


def length(code: Emitter, sequence: Value) -> Any:
    kind, builder = sequence.kind, code.builder
    if isinstance(kind, kinds.List):
        return builder.load(code.pointer_at(sequence.word, _LENGTH, I64))
    if isinstance(kind, kinds.Tuple):
        return I64(len(kind.items))
    if isinstance(kind, kinds.Range):
        return sequence.parts[2]
    if not isinstance(kind, kinds.Lazy):
        return sequence.parts[1]
    if kind.tag is reversed:
        return sequence.parts[-1]
    least, *others = (length(code, each) for each in sequence.items)
    for other in others:
        least = builder.select(builder.icmp_signed("<", other, least), other, least)
    return least


def item(code: Emitter, sequence: Value, index: Any) -> Value:
    """Return the item at an index that is known to be valid and not negative."""
    kind, builder = sequence.kind, code.builder
    if isinstance(kind, kinds.List):
        if kind.item == kinds.NEVER:
            code.bail()
        return Value(kind.item, tuple(map(builder.load, _slots(code, sequence, index))))
    if isinstance(kind, kinds.Tuple):
        return _tuple_item(code, sequence, index)
    if isinstance(kind, kinds.Range):
        return integer(builder.add(sequence.word, builder.mul(sequence.parts[1], index)))
    if isinstance(kind, kinds.EngineArray):
        return _span_item(code, sequence, [index])
    if isinstance(kind, kinds.Array):
        return code.apply("row", sequence, integer(index))
    if kind.tag is reversed:
        inner, count = sequence.items
        index = builder.sub(builder.sub(count.word, I64(1)), index)
        code.bail_when(index, "beyond", length(code, inner))  # a list can shrink in the loop
        return item(code, inner, index)
    return kinds.Tuple.pack([item(code, each, index) for each in sequence.items])


def checked_index(code: Emitter, count: Any, word: Any) -> Any:
    """Turn a Python index, which may be negative, into one below `count`, or bail out."""
    builder = code.builder
    index = builder.select(code.is_negative(word), builder.add(word, count), word)
    code.bail_when(index, "beyond", count)
    return index


@rule(len, SEQUENCES)
def _len(code: Emitter, sequence: Value) -> Value:
    return integer(length(code, sequence))


@rule(bool, (kinds.List, kinds.Tuple, kinds.Range, kinds.EngineArray))
def _has_items(code: Emitter, sequence: Value) -> Value:
    return code.apply(bool, _len(code, sequence))


@rule(operator.getitem, (kinds.List, kinds.Tuple, kinds.Range, kinds.EngineArray), kinds.Number)
def _get(code: Emitter, sequence: Value, given: Value) -> Value:
    word, known = as_index(code, given), given.literal
    if isinstance(sequence.kind, kinds.Tuple) and known is not None:
        items = sequence.items
        return items[int(known)] if -len(items) <= known < len(items) else code.bail()
    return item(code, sequence, checked_index(code, length(code, sequence), word))


# Loops


def _iterable(code: Emitter, given: Value) -> Value:
    given = code.unwrap(given)
    if not isinstance(given.kind, ITERABLES):
        raise UnsupportedError(f"a loop over {given.kind}")
    return given


def cursor(code: Emitter, given: Value) -> Value:
    """Return the state of a new loop over a value."""
    if isinstance(given.kind, kinds.Cursor):
        return given
    return kinds.Cursor.pack([_iterable(code, given), integer(0)])


def has_next(code: Emitter, loop: Value) -> Any:
    sequence, index = loop.items
    return code.builder.icmp_signed("<", index.word, length(code, sequence))


def advanced(code: Emitter, loop: Value) -> tuple[Value, Value]:
    """Return the cursor after one more step, and the item at that step."""
    sequence, index = loop.items
    following = integer(code.builder.add(index.word, I64(1), flags=["nsw"]))
    return kinds.Cursor.pack([sequence, following]), item(code, sequence, index.word)


def unpacked(code: Emitter, given: Value, count: int) -> list[Value]:
    """Return the items of a sequence, as in `a, b = given`."""
    sequence = _iterable(code, given)
    code.bail_when(length(code, sequence), "!=", count)
    if isinstance(sequence.kind, kinds.Tuple):
        return sequence.items if len(sequence.kind.items) == count else code.bail()
    return [item(code, sequence, I64(index)) for index in range(count)]


@rule(zip)
def _zip(code: Emitter, first: Value, *others: Value) -> Value:
    return kinds.Lazy.pack([_iterable(code, each) for each in (first, *others)], zip)


@rule(enumerate, keywords=("start",))
def _enumerate(code: Emitter, given: Value, start: Value = integer(0)) -> Value:  # noqa: B008
    first, endless = integer(_require_small(code, as_index(code, start))), integer(2**62)
    return _zip(code, kinds.Range.pack([first, integer(1), endless]), given)


@rule(reversed, SEQUENCES)
def _reversed(code: Emitter, given: Value) -> Value:
    return kinds.Lazy.pack([given, _len(code, given)], reversed)


# Ranges and slices


def _require_small(code: Emitter, word: Any) -> Any:
    """Bail out if an int is so large that adding a few such ints could overflow."""
    code.bail_when(code.builder.add(word, I64(2**60)), "beyond", 2**61)
    return word


@rule(range, kinds.Number, kinds.Number, kinds.Number)
def _range(code: Emitter, first: Value, stop: Any = None, step: Any = None) -> Value:
    builder = code.builder
    limits = (integer(0), first) if stop is None else (first, stop)
    given = *limits, step or integer(1)
    start, end, stride = (_require_small(code, as_index(code, each)) for each in given)
    code.bail_when(stride, "==", 0)
    sign = builder.select(code.is_negative(stride), I64(-1), I64(1))
    count = builder.sdiv(builder.sub(builder.add(builder.sub(end, start), stride), sign), stride)
    count = builder.select(code.is_negative(count), I64(0), count)
    return kinds.Range.pack(list(map(integer, (start, stride, count))))


def _clamped(given: Any, count: int, low: int, default: int) -> int:
    """Return a slice's bound, moved into the range from `low` to `count + low`."""
    if given is None:
        return default
    index: int = given + count if given < 0 else given
    return max(low, min(index, count + low))


def _indexes(count: int, start: Any, stop: Any, step: int) -> range:
    if step > 0:
        return range(_clamped(start, count, 0, 0), _clamped(stop, count, 0, count), step)
    return range(_clamped(start, count, -1, count - 1), _clamped(stop, count, -1, -1), step)


@rule("indexes", kinds.Slice, kinds.Number)
def sliced(code: Emitter, part: Value, count: Value) -> Value:
    """Return the range of the indexes that a slice picks from `count` items."""
    start, stop, step = (
        each if each.kind == kinds.NONE else integer(as_index(code, each)) for each in part.items
    )
    step = integer(1) if step.kind == kinds.NONE else step
    return code.inline(_indexes, count, start, stop, step)


# Tuples


def _tuple_item(code: Emitter, sequence: Value, index: Any) -> Value:
    items = sequence.items or code.bail()
    builder, kind = code.builder, code.common_kind(items)
    columns = zip(*(code.converted(each, kind).parts for each in items), strict=True)
    pointers = (builder.gep(runtime.on_stack(builder, column), [index]) for column in columns)
    return Value(kind, tuple(map(builder.load, pointers)))


@rule(operator.getitem, kinds.Tuple, kinds.Slice)
def _part_of_tuple(code: Emitter, sequence: Value, part: Value) -> Value:
    given = [each for each in part.items if each.kind != kinds.NONE]
    if any(each.literal is None or each.kind != kinds.INT for each in given):
        raise UnsupportedError("a slice of a tuple whose bounds are not written out")
    bounds = [each.literal for each in part.items]
    return code.bail() if bounds[2] == 0 else kinds.Tuple.pack(sequence.items[slice(*bounds)])


@rule(operator.add, kinds.Tuple, kinds.Tuple)
def _both_tuples(code: Emitter, first: Value, second: Value) -> Value:
    return kinds.Tuple.pack(first.items + second.items)


# Lists


def new_list(code: Emitter, items: Sequence[Value] = ()) -> Value:
    kind, capacity = code.inferred.lists[code.site("list")], max(len(items), _FIRST_CAPACITY)
    for each in items:
        _admit(kind, each)
    header = code.allocate(I64(1), 3 * WORD + capacity * _item_bytes(kind))
    data = code.builder.gep(header, [I64(3 * WORD)])
    for offset, word in (_LENGTH, I64(len(items))), (_CAPACITY, I64(capacity)), (_DATA, data):
        code.builder.store(word, code.pointer_at(header, offset, word.type))
    made = Value(kind, (header,))
    for index, each in enumerate(items):
        _put(code, made, I64(index), each)
    return made


def data_of(code: Emitter, items: Value) -> Any:
    return code.builder.load(code.pointer_at(items.word, _DATA, POINTER))


def _item_bytes(kind: kinds.List) -> int:
    return WORD * len(kind.item.parts)


def _admit(kind: kinds.List, value: Value) -> None:
    if isinstance(value.kind, kinds.Lazy):
        raise UnsupportedError("zip, enumerate or reversed in a list")
    kind.admit(value.kind)


def _slots(code: Emitter, items: Value, index: Any) -> list[Any]:
    """Return a pointer to each part of a list's item."""
    builder = code.builder
    first = builder.gep(data_of(code, items), [builder.mul(index, I64(_item_bytes(items.kind)))])
    parts = enumerate(items.kind.item.parts)
    return [code.pointer_at(first, WORD * number, part) for number, part in parts]


def _put(code: Emitter, items: Value, index: Any, value: Value) -> None:
    _admit(items.kind, value)
    parts = code.converted(value, items.kind.item).parts
    for part, slot in zip(parts, _slots(code, items, index), strict=True):
        code.builder.store(part, slot)


@rule(operator.setitem, kinds.List, kinds.Number)
def _set(code: Emitter, items: Value, given: Value, value: Value) -> Value:
    _put(code, items, checked_index(code, length(code, items), as_index(code, given)), value)
    return NO_VALUE


@rule("append", kinds.List)
def _append(code: Emitter, items: Value, value: Value) -> Value:
    builder, (header,), count = code.builder, items.parts, length(code, items)
    _admit(items.kind, value)
    capacity = code.pointer_at(header, _CAPACITY, I64)
    with builder.if_then(builder.icmp_signed("==", count, builder.load(capacity)), likely=False):
        size, more = _item_bytes(items.kind), builder.mul(count, I64(2))
        data = code.allocate(more, size)
        cgutils.raw_memcpy(builder, data, data_of(code, items), count, size)
        builder.store(data, code.pointer_at(header, _DATA, POINTER))
        builder.store(more, capacity)
    _put(code, items, count, value)
    return shorten(code, items, integer(builder.add(count, I64(1))))


@rule("shorten", kinds.List, kinds.Number)
def shorten(code: Emitter, items: Value, count: Value) -> Value:
    """Set a list's length."""
    code.builder.store(count.word, code.pointer_at(items.word, _LENGTH, I64))
    return NO_VALUE


# Spans and rows of records


def _span_address(code: Emitter, span: Value, indexes: Sequence[Any]) -> Any:
    if len(indexes) != span.kind.span_type.rank:
        raise UnsupportedError("a row of one of the engine's arrays")
    struct = cgutils.make_anonymous_struct(code.builder, span.parts)
    return item_address(code.context, code.builder, span.kind.span_type, struct, *indexes)


def _span_item(code: Emitter, span: Value, indexes: Sequence[Any]) -> Value:
    span_type, address = span.kind.span_type, _span_address(code, span, indexes)
    if span_type.of_records:
        return Value(kinds.Instance(span_type.item.kind), (address,))
    stored = code.builder.load(address)
    word = code.context.cast(code.builder, stored, span_type.item, span_type.value_type)
    return Value(kinds.FLOAT if span_type.item == types.float64 else kinds.INT, (word,))


def _span_indexes(code: Emitter, span: Value, given: Value) -> list[Any]:
    indexes = given.items if isinstance(given.kind, kinds.Tuple) else [given]
    sizes = (*span.parts[1:], *[I64(0)] * len(indexes))
    pairs = zip(sizes, indexes, strict=False)
    return [checked_index(code, size, as_index(code, each)) for size, each in pairs]


@rule(operator.getitem, kinds.EngineArray, kinds.Tuple)
def _get_from_span(code: Emitter, span: Value, given: Value) -> Value:
    if span.kind.span_type.of_records:
        raise UnsupportedError("a tuple as an index")
    return _span_item(code, span, _span_indexes(code, span, given))


@rule(operator.setitem, kinds.EngineArray, (kinds.Number, kinds.Tuple), kinds.Number)
def _set_in_span(code: Emitter, span: Value, given: Value, value: Value) -> Value:
    if span.kind.span_type.item != types.float64:
        raise UnsupportedError("a change to one of the engine's arrays")
    address = _span_address(code, span, _span_indexes(code, span, given))
    code.builder.store(word_to_store(code, value, float), address)
    return NO_VALUE
