"""The basic rules for lists, tuples and ranges: making one, its length, and each of its items.

All that can be built from these is written in Python, in sim.compiling.exact.built_ins.
"""

import operator
from collections.abc import Sequence
from typing import Any

from numba import types
from numba.core import cgutils

from sim.compiling.exact.emitter import NO_VALUE, Emitter, rule
from sim.compiling.exact.kinds import (
    FLOAT,
    I64,
    INT,
    NEVER,
    NONE,
    POINTER,
    Array,
    Cursor,
    EngineArray,
    Instance,
    Lazy,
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
    literal,
)
from sim.compiling.exact.rules.numbers import as_index, word_to_store
from sim.compiling.with_numba.span_types import item_address
from sim.records.fields import WORD

SEQUENCES = List, Tuple, Range, EngineArray, Array
ITERABLES = *SEQUENCES, Lazy

_LENGTH, _ROOM, _DATA = range(0, 3 * WORD, WORD)  # where a list's header has each
_FIRST_ROOM = 8


def length(code: Emitter, sequence: Value) -> Any:
    kind, builder = sequence.kind, code.builder
    if isinstance(kind, List):
        return builder.load(code.pointer_at(sequence.parts[0], _LENGTH, I64))
    if isinstance(kind, Tuple):
        return I64(len(kind.items))
    if isinstance(kind, Range):
        return sequence.parts[2]
    if not isinstance(kind, Lazy):
        return sequence.parts[1]
    if kind.tag is reversed:
        return sequence.parts[-1]
    least, *others = (length(code, each) for each in items_of(sequence))
    for other in others:
        least = builder.select(builder.icmp_signed("<", other, least), other, least)
    return least


def item(code: Emitter, sequence: Value, place: Any) -> Value:
    """Return the item at a place that is known to be within the sequence."""
    kind, builder = sequence.kind, code.builder
    if isinstance(kind, List):
        if kind.item == NEVER:
            code.bail()
        return Value(kind.item, tuple(map(builder.load, _slots(code, sequence, place))))
    if isinstance(kind, Tuple):
        return _tuple_item(code, sequence, place)
    if isinstance(kind, Range):
        return integer(builder.add(sequence.parts[0], builder.mul(sequence.parts[1], place)))
    if isinstance(kind, EngineArray):
        return _span_item(code, sequence, [place])
    if isinstance(kind, Array):
        return code.apply("row", sequence, integer(place))
    if kind.tag is reversed:
        inner, count = items_of(sequence)
        place = builder.sub(builder.sub(count.parts[0], I64(1)), place)
        code.bail_when(place, "beyond", length(code, inner))  # a list can shrink meanwhile
        return item(code, inner, place)
    return group(Tuple, [item(code, each, place) for each in items_of(sequence)])


def checked_index(code: Emitter, count: Any, word: Any) -> Any:
    """Return the place that an index means, counting from the end if it is negative."""
    builder = code.builder
    place = builder.select(builder.icmp_signed("<", word, I64(0)), builder.add(word, count), word)
    code.bail_when(place, "beyond", count)
    return place


@rule(len, SEQUENCES)
def _len(code: Emitter, sequence: Value) -> Value:
    return integer(length(code, sequence))


@rule(bool, (List, Tuple, Range, EngineArray))
def _has_items(code: Emitter, sequence: Value) -> Value:
    return code.apply(bool, _len(code, sequence))


@rule(operator.getitem, (List, Tuple, Range, EngineArray), Number)
def _get(code: Emitter, sequence: Value, given: Value) -> Value:
    word, known = as_index(code, given), literal(given)
    if isinstance(sequence.kind, Tuple) and known is not None:
        items = items_of(sequence)
        return items[int(known)] if -len(items) <= known < len(items) else code.bail()
    return item(code, sequence, checked_index(code, length(code, sequence), word))


# Loops


def _iterable(code: Emitter, given: Value) -> Value:
    given = code.unwrap(given)
    if not isinstance(given.kind, ITERABLES):
        raise UnsupportedError(f"a loop over {given.kind}")
    return given


def cursor(code: Emitter, given: Value) -> Value:
    if isinstance(given.kind, Cursor):
        return given
    return group(Cursor, [_iterable(code, given), integer(0)])


def has_next(code: Emitter, loop: Value) -> Any:
    sequence, place = items_of(loop)
    return code.builder.icmp_signed("<", place.parts[0], length(code, sequence))


def advanced(code: Emitter, loop: Value) -> tuple[Value, Value]:
    """Return the cursor one place on, and the item that it passed."""
    sequence, (_, (place,)) = items_of(loop)
    following = integer(code.builder.add(place, I64(1), flags=["nsw"]))
    return group(Cursor, [sequence, following]), item(code, sequence, place)


def unpacked(code: Emitter, given: Value, count: int) -> list[Value]:
    sequence = _iterable(code, given)
    code.bail_when(length(code, sequence), "!=", count)
    if isinstance(sequence.kind, Tuple):
        return items_of(sequence) if len(sequence.kind.items) == count else code.bail()
    return [item(code, sequence, I64(place)) for place in range(count)]


@rule(zip)
def _zip(code: Emitter, first: Value, *others: Value) -> Value:
    return group(Lazy, [_iterable(code, each) for each in (first, *others)], zip)


@rule(enumerate, keywords=("start",))
def _enumerate(code: Emitter, given: Value, start: Value = integer(0)) -> Value:  # noqa: B008
    first, endless = integer(_modest(code, as_index(code, start))), integer(2**62)
    return _zip(code, group(Range, [first, integer(1), endless]), given)


@rule(reversed, SEQUENCES)
def _reversed(code: Emitter, given: Value) -> Value:
    return group(Lazy, [given, _len(code, given)], reversed)


# Ranges and slices


def _modest(code: Emitter, word: Any) -> Any:
    """Bail out for a number so large that the sum of a few could overflow."""
    code.bail_when(code.builder.add(word, I64(2**60)), "beyond", 2**61)
    return word


@rule(range, Number, Number, Number)
def _range(code: Emitter, first: Value, stop: Any = None, step: Any = None) -> Value:
    builder = code.builder
    given = (integer(0), first) if stop is None else (first, stop)
    start, end, stride = (
        _modest(code, as_index(code, each)) for each in (*given, step or integer(1))
    )
    code.bail_when(stride, "==", 0)
    sign = builder.select(builder.icmp_signed("<", stride, I64(0)), I64(-1), I64(1))
    count = builder.sdiv(builder.sub(builder.add(builder.sub(end, start), stride), sign), stride)
    count = builder.select(builder.icmp_signed("<", count, I64(0)), I64(0), count)
    return group(Range, list(map(integer, (start, stride, count))))


def _clamped(given: Any, count: int, low: int, default: int) -> int:
    if given is None:
        return default
    place: int = given + count if given < 0 else given
    return max(low, min(place, count + low))


def _places(count: int, start: Any, stop: Any, step: int) -> range:
    if step > 0:
        return range(_clamped(start, count, 0, 0), _clamped(stop, count, 0, count), step)
    return range(_clamped(start, count, -1, count - 1), _clamped(stop, count, -1, -1), step)


@rule("places", Slice, Number)
def sliced(code: Emitter, part: Value, count: Value) -> Value:
    """Return the range of places that a slice picks from so many."""
    start, stop, step = (
        each if each.kind == NONE else integer(as_index(code, each)) for each in items_of(part)
    )
    return code.inline(_places, count, start, stop, integer(1) if step.kind == NONE else step)


# Tuples


def _tuple_item(code: Emitter, sequence: Value, place: Any) -> Value:
    items = items_of(sequence) or code.bail()
    builder, kind = code.builder, code.common_kind(items)
    columns = zip(*(code.converted(each, kind).parts for each in items), strict=True)
    return Value(kind, tuple(_picked(builder, column, place) for column in columns))


def _picked(builder: Any, words: Sequence[Any], place: Any) -> Any:
    with builder.goto_entry_block():
        table = builder.alloca(words[0].type, len(words))
    for number, word in enumerate(words):
        builder.store(word, builder.gep(table, [I64(number)]))
    return builder.load(builder.gep(table, [place]))


@rule(operator.getitem, Tuple, Slice)
def _part_of_tuple(code: Emitter, sequence: Value, part: Value) -> Value:
    given = [each for each in items_of(part) if each.kind != NONE]
    if any(literal(each) is None or each.kind != INT for each in given):
        raise UnsupportedError("a slice of a tuple whose bounds are not written out")
    bounds = [literal(each) for each in items_of(part)]
    return code.bail() if bounds[2] == 0 else group(Tuple, items_of(sequence)[slice(*bounds)])


@rule(operator.add, Tuple, Tuple)
def _both_tuples(code: Emitter, first: Value, second: Value) -> Value:
    return group(Tuple, items_of(first) + items_of(second))


# Lists


def new_list(code: Emitter, items: Sequence[Value] = ()) -> Value:
    kind, room = code.inferred.lists[code.site("list")], max(len(items), _FIRST_ROOM)
    for each in items:
        _admit(kind, each)
    header = code.allocate(I64(1), 3 * WORD + room * _item_bytes(kind))
    data = code.builder.gep(header, [I64(3 * WORD)])
    for offset, word in (_LENGTH, I64(len(items))), (_ROOM, I64(room)), (_DATA, data):
        code.builder.store(word, code.pointer_at(header, offset, word.type))
    made = Value(kind, (header,))
    for place, each in enumerate(items):
        _put(code, made, I64(place), each)
    return made


def data_of(code: Emitter, items: Value) -> Any:
    return code.builder.load(code.pointer_at(items.parts[0], _DATA, POINTER))


def _item_bytes(kind: List) -> int:
    return WORD * len(kind.item.parts)


def _admit(kind: List, value: Value) -> None:
    if isinstance(value.kind, Lazy):
        raise UnsupportedError("zip, enumerate or reversed in a list")
    kind.admit(value.kind)


def _slots(code: Emitter, items: Value, place: Any) -> list[Any]:
    builder = code.builder
    first = builder.gep(data_of(code, items), [builder.mul(place, I64(_item_bytes(items.kind)))])
    return [
        code.pointer_at(first, WORD * number, part)
        for number, part in enumerate(items.kind.item.parts)
    ]


def _put(code: Emitter, items: Value, place: Any, value: Value) -> None:
    _admit(items.kind, value)
    parts = code.converted(value, items.kind.item).parts
    for part, slot in zip(parts, _slots(code, items, place), strict=True):
        code.builder.store(part, slot)


@rule(operator.setitem, List, Number)
def _set(code: Emitter, items: Value, given: Value, value: Value) -> Value:
    _put(code, items, checked_index(code, length(code, items), as_index(code, given)), value)
    return NO_VALUE


@rule("append", List)
def _append(code: Emitter, items: Value, value: Value) -> Value:
    builder, (header,), count = code.builder, items.parts, length(code, items)
    _admit(items.kind, value)
    room = code.pointer_at(header, _ROOM, I64)
    with builder.if_then(builder.icmp_signed("==", count, builder.load(room)), likely=False):
        size, more = _item_bytes(items.kind), builder.mul(count, I64(2))
        data = code.allocate(more, size)
        cgutils.raw_memcpy(builder, data, data_of(code, items), count, size)
        builder.store(data, code.pointer_at(header, _DATA, POINTER))
        builder.store(more, room)
    _put(code, items, count, value)
    return shorten(code, items, integer(builder.add(count, I64(1))))


@rule("shorten", List, Number)
def shorten(code: Emitter, items: Value, count: Value) -> Value:
    code.builder.store(count.parts[0], code.pointer_at(items.parts[0], _LENGTH, I64))
    return NO_VALUE


# The engine's own arrays


def _span_address(code: Emitter, span: Value, places: Sequence[Any]) -> Any:
    if len(places) != span.kind.numba_type.rank:
        raise UnsupportedError("a row of one of the engine's arrays")
    whole = cgutils.make_anonymous_struct(code.builder, span.parts)
    return item_address(code.context, code.builder, span.kind.numba_type, whole, *places)


def _span_item(code: Emitter, span: Value, places: Sequence[Any]) -> Value:
    numba_type, address = span.kind.numba_type, _span_address(code, span, places)
    if numba_type.of_records:
        return Value(Instance(numba_type.item.kind), (address,))
    word = code.context.cast(
        code.builder, code.builder.load(address), numba_type.item, numba_type.value_type
    )
    return Value(FLOAT if numba_type.item == types.float64 else INT, (word,))


def _span_places(code: Emitter, span: Value, given: Value) -> list[Any]:
    indexes = items_of(given) if isinstance(given.kind, Tuple) else [given]
    sizes = (*span.parts[1:], *[I64(0)] * len(indexes))
    return [
        checked_index(code, size, as_index(code, each))
        for size, each in zip(sizes, indexes, strict=False)
    ]


@rule(operator.getitem, EngineArray, Tuple)
def _get_from_span(code: Emitter, span: Value, given: Value) -> Value:
    if span.kind.numba_type.of_records:
        raise UnsupportedError("a tuple as an index")
    return _span_item(code, span, _span_places(code, span, given))


@rule(operator.setitem, EngineArray, (Number, Tuple), Number)
def _set_in_span(code: Emitter, span: Value, given: Value, value: Value) -> Value:
    if span.kind.numba_type.item != types.float64:
        raise UnsupportedError("a change to one of the engine's arrays")
    address = _span_address(code, span, _span_places(code, span, given))
    code.builder.store(word_to_store(code, value, float), address)
    return NO_VALUE
