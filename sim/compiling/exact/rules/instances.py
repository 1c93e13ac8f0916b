"""The rules for records, such as a world or a learner: their fields, constants and methods."""

import operator
from collections.abc import Iterator
from types import FunctionType
from typing import Any

from sim.compiling import primitives
from sim.compiling.exact.emitter import NO_VALUE, Emitter, rule
from sim.compiling.exact.kinds import (
    Array,
    BoundMethod,
    Group,
    Instance,
    List,
    Maybe,
    Number,
    Text,
    UnsupportedError,
    Value,
    group,
    items_of,
)
from sim.compiling.exact.rules.arrays.basics import is_same_view, overlap
from sim.compiling.exact.rules.numba_values import from_numba
from sim.compiling.exact.rules.numbers import word_to_store
from sim.compiling.exact.rules.values import by_text, constant, text_of
from sim.compiling.introspection.references import MISSING, member
from sim.compiling.with_numba.record_types import field_type, load
from sim.records import fields
from sim.records.fields import WORD

_HELD: dict[type, type] = {fields.IntField: int, fields.FloatField: float, fields.BoolField: bool}


@rule("get attribute", Instance, Text)
def _get(code: Emitter, record: Value, text: Value) -> Value:
    name = text_of(text)
    match found := member(record.kind.record, name):
        case fields.Field():
            return _read(code, record, found)
        case FunctionType():
            return group(BoundMethod, [record], found)
        case property() if type(found) is property:
            return code.inline(found.fget, record)  # type: ignore[arg-type]
        case staticmethod():
            return constant(code, found.__func__)
    if found is MISSING or hasattr(type(found), "__get__"):
        raise UnsupportedError(f"{name} of {record.kind}")
    return constant(code, found)


@rule("set attribute", Instance, Text)
def _set(code: Emitter, record: Value, text: Value, value: Value) -> Value:
    name = text_of(text)
    return _write(code, record, name, member(record.kind.record, name), value)


@rule(operator.getitem, Instance, Text)
def _get_by_name(code: Emitter, record: Value, text: Value) -> Value:
    return by_text(code, text, lambda name: _read(code, record, _field(record, name)))


@rule(operator.setitem, Instance, Text)
def _set_by_name(code: Emitter, record: Value, text: Value, value: Value) -> Value:
    return by_text(code, text, lambda name: _write(code, record, name, _field(record, name), value))


@rule(primitives.setting_of, Instance, Text)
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
        return from_numba(
            code, field_type(field), load(code.context, code.builder, record.parts[0], field)
        )
    place = _read(code, record, fields.IntField(offset=field.offset, role=field.role))
    return code.apply(operator.getitem, constant(code, field.options), place)


def _write(code: Emitter, record: Value, name: str, field: Any, value: Value) -> Value:
    value = code.unwrap(value)
    if isinstance(field, fields.Field) and field.role is not fields.Role.FIXED:
        held = next((item for kind, item in _HELD.items() if isinstance(field, kind)), None)
        if held and isinstance(value.kind, Number):
            word = word_to_store(code, value, held)
            code.builder.store(
                word, code.pointer_at(record.parts[0], field.offset * WORD, word.type)
            )
            return NO_VALUE
        if isinstance(field, fields.ArrayField) and not field.as_span:
            return _replace(code, _read(code, record, field), value)
    raise UnsupportedError(f"{name}, which is no declared field that can hold {value.kind}")


def _replace(code: Emitter, array: Value, value: Value) -> Value:
    """Give a field another array. In Python, a name for the old one keeps the old numbers."""
    replaced = code.builder.not_(is_same_view(code, array, value))  # as it is not by `+=`
    for frame in code.frames:
        for each in (each for held in frame.held() for each in _arrays(held)):
            code.bail_if(
                code.builder.and_(replaced, overlap(code, array, each)) if each else replaced
            )
    return code.apply("assign", array, value)


def _arrays(value: Value) -> Iterator[Value | None]:
    """Yield the arrays within a value, or None for any whose place cannot be told."""
    kind = value.kind
    if isinstance(kind, Array):
        yield value
    elif isinstance(kind, Group):
        for each in items_of(value):
            yield from _arrays(each)
    elif isinstance(kind, Maybe):
        yield from _arrays(Value(kind.present, value.parts[1:]))
    elif isinstance(kind, List):
        yield from (None for _ in _arrays(Value(kind.item, kind.item.parts)))
