"""The rules for records, such as a world or a learner: their fields, attributes and methods."""

import operator
from collections.abc import Iterator
from types import FunctionType
from typing import Any

from sim.compiling import primitives
from sim.compiling.exact import kinds
from sim.compiling.exact.emitter import NO_VALUE, Emitter, rule
from sim.compiling.exact.kinds import I1, UnsupportedError, Value
from sim.compiling.exact.rules.arrays.basics import is_same_view, overlap
from sim.compiling.exact.rules.numba_values import from_numba
from sim.compiling.exact.rules.numbers import word_to_store
from sim.compiling.exact.rules.values import by_text, constant, text_of
from sim.compiling.reflection import MISSING, member
from sim.compiling.with_numba.record_types import field_type, load
from sim.records import fields
from sim.records.fields import WORD


@rule("get attribute", kinds.Instance, kinds.Text)
def _get(code: Emitter, record: Value, text: Value) -> Value:
    name = text_of(text)
    match found := member(record.kind.record, name):
        case fields.Field():
            return _read(code, record, found)
        case FunctionType():
            return kinds.BoundMethod.pack([record], found)
        case property() if type(found) is property:
            return code.inline(found.fget, record)  # type: ignore[arg-type]
        case staticmethod():
            return constant(code, found.__func__)
    if found is MISSING or hasattr(type(found), "__get__"):
        raise UnsupportedError(f"{name} of {record.kind}")
    return constant(code, found)


@rule("set attribute", kinds.Instance, kinds.Text)
def _set(code: Emitter, record: Value, text: Value, value: Value) -> Value:
    name = text_of(text)
    return _write(code, record, name, member(record.kind.record, name), value)


@rule(operator.getitem, kinds.Instance, kinds.Text)
def _get_by_name(code: Emitter, record: Value, text: Value) -> Value:
    return by_text(code, text, lambda name: _read(code, record, _field(record, name)))


@rule(operator.setitem, kinds.Instance, kinds.Text)
def _set_by_name(code: Emitter, record: Value, text: Value, value: Value) -> Value:
    return by_text(code, text, lambda name: _write(code, record, name, _field(record, name), value))


@rule(primitives.setting_of, kinds.Instance, kinds.Text)
def _setting(code: Emitter, record: Value, text: Value) -> Value:
    def read(name: str) -> Value:
        found = record.kind.record._fields.get(primitives.SETTING_PREFIX + name)
        return _read(code, record, found) if found else code.bail()

    return by_text(code, text, read)


def _field(record: Value, name: str) -> Any:
    if name not in record.kind.record._fields:
        raise UnsupportedError(f"{name!r}, which {record.kind} does not declare")
    return record.kind.record._fields[name]


def _read(code: Emitter, record: Value, field: fields.Field) -> Value:
    if not isinstance(field, fields.ChoiceField):
        value = load(code.context, code.builder, record.word, field)
        return from_numba(code, field_type(field), value)
    index = _read(code, record, fields.IntField(offset=field.offset, role=field.role))
    return code.apply(operator.getitem, constant(code, field.options), index)


def _write(code: Emitter, record: Value, name: str, field: Any, value: Value) -> Value:
    value = code.unwrap(value)
    if isinstance(field, fields.Field) and field.role is not fields.Role.FIXED:
        if field.number_type and isinstance(value.kind, kinds.Number):
            word = word_to_store(code, value, field.number_type)
            code.builder.store(word, code.pointer_at(record.word, field.offset * WORD, word.type))
            return NO_VALUE
        if isinstance(field, fields.ArrayField) and not field.as_span:
            return _replace(code, _read(code, record, field), value)
    raise UnsupportedError(f"{name}, which is no declared field that can hold {value.kind}")


def _replace(code: Emitter, array: Value, value: Value) -> Value:
    """Assign to an array field, by copying the numbers in.

    In Python, a variable that holds the old array keeps the old numbers. So bail out if there may
    be such a variable.
    """
    replaced = code.builder.not_(is_same_view(code, array, value))  # `+=` assigns the same array
    for frame in code.frames:
        for held in (each for live in frame.live_values() for each in _arrays(live)):
            in_use = overlap(code, array, held) if held else I1(1)
            code.bail_if(code.builder.and_(replaced, in_use))
    return code.apply("assign", array, value)


def _arrays(value: Value) -> Iterator[Value | None]:
    """Yield the arrays within a value. For arrays in a list, whose place is unknown, yield None."""
    kind = value.kind
    if isinstance(kind, kinds.Array):
        yield value
    elif isinstance(kind, kinds.Group):
        for each in value.items:
            yield from _arrays(each)
    elif isinstance(kind, kinds.Maybe):
        yield from _arrays(value.present)
    elif isinstance(kind, kinds.List):
        yield from (None for _ in _arrays(Value(kind.item, kind.item.parts)))
