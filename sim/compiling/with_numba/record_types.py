"""Teaches numba to use a record's fields, class attributes and methods."""

import operator
from types import FunctionType
from typing import Any

import numpy as np
from llvmlite import ir
from numba import from_dtype, typeof, types
from numba.core import cgutils, errors
from numba.core.datamodel import models, register_default
from numba.core.typing import templates
from numba.extending import lower_builtin, lower_getattr_generic, lower_setattr_generic
from numba.np.arrayobj import populate_array

from sim.compiling.primitives import Names
from sim.compiling.reflection import MISSING, member
from sim.compiling.with_numba.functions import function_type
from sim.compiling.with_numba.row_types import MatrixType, is_matrix, matrix_at
from sim.compiling.with_numba.span_types import SpanType, fail_if
from sim.records import fields
from sim.records.record import Record

I64 = ir.IntType(64)
_SCALARS = {int: types.int64, float: types.float64, bool: types.boolean}


class RecordType(types.Type):  # type: ignore[misc]
    """numba's type for the records of one class. At run time a record is an address."""

    def __init__(self, kind: type[Record]) -> None:
        self.kind = kind
        super().__init__(kind.__name__)

    @property
    def key(self) -> object:
        return self.kind


class NamesType(types.Dummy):  # type: ignore[misc]
    """numba's type for one `Names`. The type holds the names, so there is no data at run time."""

    def __init__(self, names: Names) -> None:
        self.names = names
        super().__init__(f"Names{tuple(names)}")


register_default(RecordType)(models.OpaqueModel)
register_default(NamesType)(models.OpaqueModel)


def field_type(field: fields.Field) -> Any:
    if isinstance(field, fields.LinkField):
        if issubclass(field.target, Record):
            item = RecordType(field.target)
            return SpanType(item, 1, of_records=True) if field.rank else item
        return SpanType(from_dtype(np.dtype(field.target)), field.rank)
    if isinstance(field, fields.ArrayField):
        if is_matrix(field.dtype, field.shape):
            return MatrixType(field.shape[1])
        item, rank = from_dtype(field.dtype), len(field.shape)
        return SpanType(item, rank) if field.as_span else types.Array(item, rank, "C")
    return _SCALARS[field.number_type] if field.number_type else types.unicode_type


def load(context: Any, builder: Any, record: Any, field: fields.Field) -> Any:
    """Emit the code that reads a field."""
    numba_type, pointer = field_type(field), _word_address(builder, record, field.offset)
    if isinstance(field, fields.LinkField):
        words = [_load_word(builder, record, field, part) for part in range(field.words)]
        address = builder.inttoptr(words[0], cgutils.voidptr_t)
        parts = [address, *words[1:]]
        return cgutils.make_anonymous_struct(builder, parts) if field.rank else address
    if isinstance(numba_type, MatrixType):
        return matrix_at(builder, pointer, field.shape[0])
    if isinstance(field, fields.ArrayField):
        sizes, strides = list(map(I64, field.shape)), list(map(I64, np.empty(field.shape).strides))
        if not field.as_span:
            return array_view(context, builder, numba_type, pointer, sizes, strides)
        address = builder.bitcast(pointer, cgutils.voidptr_t)
        return cgutils.make_anonymous_struct(builder, [address, sizes[0], sizes[-1]])
    word = _load_word(builder, record, field)
    if isinstance(field, fields.ChoiceField):
        text = context.get_constant_generic(builder, numba_type, field.options[0])
        for number, option in enumerate(field.options):
            other = context.get_constant_generic(builder, numba_type, option)
            text = builder.select(builder.icmp_signed("==", word, I64(number)), other, text)
        return text
    if numba_type == types.float64:
        return builder.load(builder.bitcast(pointer, ir.DoubleType().as_pointer()))
    return builder.icmp_signed("!=", word, I64(0)) if numba_type == types.boolean else word


def _load_word(builder: Any, record: Any, field: fields.Field, part: int = 0) -> Any:
    word = builder.load(_word_address(builder, record, field.offset + part))
    if field.role is fields.Role.FIXED:  # tell LLVM that it need read the word only once
        word.set_metadata("invariant.load", builder.module.add_metadata([]))
    return word


def store(context: Any, builder: Any, record: Any, field: Any, given: Any, value: Any) -> None:
    """Emit the code that writes a value of type `given` to a field."""
    numba_type, pointer = field_type(field), _word_address(builder, record, field.offset)
    if isinstance(field, fields.ArrayField):
        given = types.unliteral(given) if isinstance(given, types.Number) else given
        array = load(context, builder, record, field)
        context.compile_internal(builder, _fill, types.none(numba_type, given), (array, value))
        return
    stored = context.cast(builder, value, given, numba_type)
    if numba_type == types.int64 and isinstance(given, types.Float):
        back = context.cast(builder, stored, numba_type, given)
        fail_if(context, builder, builder.fcmp_unordered("!=", back, value))
    stored = builder.zext(stored, I64) if numba_type == types.boolean else stored
    builder.store(stored, builder.bitcast(pointer, stored.type.as_pointer()))


def check_store(field: fields.Field | None, name: str, given: Any) -> None:
    """Raise if a value of type `given` cannot be assigned to the field."""
    is_array = isinstance(field, fields.ArrayField) and not field.as_span
    is_number = field and field.number_type and isinstance(given, types.Number | types.Boolean)
    if field is not None and field.role is fields.Role.FIXED:
        raise errors.TypingError(f"{name} cannot change")
    if not (is_array or is_number):
        raise errors.TypingError(f"{name} is not a declared field that can hold {given}")


def _fill(array: Any, value: Any) -> None:
    array[:] = value


def _word_address(builder: Any, record: Any, offset: int) -> Any:
    return builder.gep(builder.bitcast(record, I64.as_pointer()), [I64(offset)], inbounds=True)


def array_view(context: Any, builder: Any, numba_type: Any, address: Any, *layout: Any) -> Any:
    """Return a numba array that views memory. `layout` is the shape and the strides."""
    array = context.make_array(numba_type)(context, builder)
    data = builder.bitcast(address, array.data.type)
    populate_array(array, data, *layout, I64(fields.WORD), meminfo=None)
    return array._getvalue()


def _constant_type(value: Any) -> Any:
    if isinstance(value, Names):
        return NamesType(value)
    try:
        return types.literal(value) if isinstance(value, str) else typeof(value)
    except ValueError:
        return None


@templates.infer_getattr
class _Members(templates.AttributeTemplate):  # type: ignore[misc]
    """Tells numba the type of each attribute of a record."""

    key = RecordType

    def generic_resolve(self, record: RecordType, name: str) -> Any:
        found = member(record.kind, name)
        if isinstance(found, fields.Field):
            return field_type(found)
        if isinstance(found, FunctionType):
            return function_type(found, record)
        if isinstance(found, staticmethod):
            return function_type(found.__func__)  # type: ignore[arg-type]
        if isinstance(found, property):
            return _getter(record, found)[1].return_type
        return _constant_type(found) if found is not MISSING else None


def _getter(record: RecordType, found: Any) -> tuple[Any, Any]:
    """Return the type of a property's function, and its signature."""
    function = function_type(found.fget)
    return function, function.get_call_type(None, (record,), {})


@lower_getattr_generic(RecordType)
def _get(context: Any, builder: Any, numba_type: RecordType, record: Any, name: str) -> Any:
    found = member(numba_type.kind, name)
    if isinstance(found, fields.Field):
        return load(context, builder, record, found)
    if isinstance(found, property):
        return context.get_function(*_getter(numba_type, found))(builder, [record])
    if isinstance(found, FunctionType | staticmethod | Names):
        return record
    return context.get_constant_generic(builder, _constant_type(found), found)


@lower_setattr_generic(RecordType)
def _set(context: Any, builder: Any, signature: Any, args: Any, name: str) -> None:
    """Emit `record.name = value`. numba has already cast the value to the field's type.

    So a float that is assigned to an int field loses its fraction, where Python would raise. In our
    own code, mypy reports such an assignment.
    """
    numba_type, given = signature.args
    field = member(numba_type.kind, name)
    check_store(field if isinstance(field, fields.Field) else None, name, given)
    store(context, builder, args[0], field, given, args[1])


@templates.infer_global(operator.eq)
@templates.infer_global(operator.ne)
class _Compare(templates.AbstractTemplate):  # type: ignore[misc]
    def generic(self, args: Any, kws: Any) -> Any:
        return types.boolean(*args) if all(isinstance(each, RecordType) for each in args) else None


@lower_builtin(operator.is_, RecordType, RecordType)
@lower_builtin(operator.eq, RecordType, RecordType)
def _same(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    return builder.icmp_unsigned("==", *args)


@lower_builtin(operator.ne, RecordType, RecordType)
def _different(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    return builder.icmp_unsigned("!=", *args)


@templates.infer
class _GetByName(templates.AbstractTemplate):  # type: ignore[misc]
    """Tells numba the type of `record["name"]`."""

    key = "static_getitem"

    def generic(self, args: Any, kws: Any) -> Any:
        record, name = args
        if isinstance(record, RecordType) and name in record.kind._fields:
            return field_type(record.kind._fields[name])(record, types.literal(name))
        return None


@lower_builtin("static_getitem", RecordType, types.StringLiteral)
def _get_by_name(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    return load(context, builder, args[0], signature.args[0].kind._fields[args[1]])


@templates.infer_global(operator.setitem)
class _SetByName(templates.AbstractTemplate):  # type: ignore[misc]
    prefer_literal = True

    def generic(self, args: Any, kws: Any) -> Any:
        record, name, given = args
        if isinstance(record, RecordType) and isinstance(name, types.StringLiteral):
            check_store(record.kind._fields.get(name.literal_value), name.literal_value, given)
            return types.none(record, name, types.unliteral(given))
        return None


@lower_builtin(operator.setitem, RecordType, types.StringLiteral, types.Any)
def _set_by_name(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    record, name, given = signature.args
    store(context, builder, args[0], record.kind._fields[name.literal_value], given, args[2])
    return context.get_dummy_value()
