"""A record is a view of some bytes, with a typed field for each part of them.

Users extend records and choose their own names. So a record's own attributes all begin with an
underscore, and most operations on records are functions.
"""

import inspect
import operator
from collections.abc import Iterator, Mapping
from copy import copy
from functools import cached_property
from typing import Any, ClassVar, Generic, Self, TypeVar, overload

import numpy as np
from numpy.typing import NDArray

from sim.records.fields import WORD, Field, FloatField, IntField, LinkField
from sim.support.errors import UserError, known_name

Bytes = NDArray[np.uint8]


def _own_fields(kind: type) -> dict[str, Field]:
    return {name: each for name, each in vars(kind).items() if isinstance(each, Field)}


class Record:
    """A subclass's fields come after its parent's, so the parent's machine code works on both."""

    _fields: ClassVar[dict[str, Any]] = {}
    _size: ClassVar[int] = 0  # in words
    _bytes: Bytes
    _views: dict[int, Any]  # the array for each array field, by the field's offset

    def __init_subclass__(cls, keyed: Mapping[str, Any] | None = None, **options: Any) -> None:
        """Give each field its offset. The `keyed` fields are read only as `record[name]`."""
        super().__init_subclass__(**options)
        own = _own_fields(cls)
        parents = [each for each in cls.__bases__ if issubclass(each, Record)]
        widest = max(parents, key=lambda parent: parent._size)
        if any(_own_fields(each) for each in cls.__mro__[1:] if not issubclass(widest, each)):
            raise UserError(f"{cls.__name__} takes fields from two parents. Extend only one.")
        fields, size = dict(widest._fields), widest._size
        for name, declared in (own | dict(keyed or {})).items():
            placed = copy(declared)
            if name in own and isinstance(placed, IntField) and _is_annotated_float(cls, name):
                placed = FloatField(
                    start=float(placed.start), role=placed.role, low=placed.low, high=placed.high
                )
            placed.name, placed.offset = name, size
            if name not in fields:
                size += placed.words
            elif isinstance(placed, LinkField) and isinstance(fields[name], LinkField):
                placed.offset = fields[name].offset  # the same link, to a subclass of its target
            else:
                raise UserError(f"{cls.__name__} already has a field {name!r}. Rename yours.")
            fields[name] = placed
            if name in own:
                setattr(cls, name, placed)
        cls._fields, cls._size = fields, size

    def __getitem__(self, name: str) -> Any:
        fields = self._fields
        return (fields.get(name) or fields[known_name("name", name, fields)]).read(self)

    def __setitem__(self, name: str, value: Any) -> None:
        fields = self._fields
        (fields.get(name) or fields[known_name("name", name, fields)]).write(self, value)

    @classmethod
    def _over(cls, data: Bytes | None = None) -> Self:
        """Return a record that views `data`, or a new record with its starting values."""
        record, data = object.__new__(cls), blank(cls).copy() if data is None else data
        ints, floats = data.data.cast("q"), data.data.cast("d")
        vars(record).update(_bytes=data, _int_words=ints, _float_words=floats, _views={})
        return record

    @cached_property
    def _link_words(self) -> tuple[int, ...]:
        """Return what a link to this record holds, which is the record's address."""
        return (self._bytes.ctypes.data,)


class Sealed(Record):
    """Users extend this record. It raises if code sets an attribute that is not a field."""

    _CALLED, _HOME = "self", "the class"  # what the error calls the record and its declaration

    def __setattr__(self, name: str, value: object) -> None:
        found = getattr(type(self), name, None)
        if not isinstance(found, Field):
            raise UserError(
                f"{self._CALLED}.{name} would be lost on a rewind. Declare it in {self._HOME}, "
                f"as in `{name} = symbiolab.field(0.0)`, and it rewinds and is saved."
            )
        found.write(self, value)


RecordT = TypeVar("RecordT", bound=Record, covariant=True)


class Records(Generic[RecordT]):
    """A row of records of one class. `row[0]` is a record, and `row["name"]` is an array."""

    def __init__(self, kind: type[RecordT], data: Bytes) -> None:
        self.kind, self.data = kind, data.reshape(-1, size_of(kind))
        self._made: list[Any] = [None] * len(self.data)  # only when asked for, as a crowd has many

    @cached_property
    def _records(self) -> list[RecordT]:
        return [self[each] for each in range(len(self))]

    @classmethod
    def new(cls, kind: type[RecordT], count: int) -> "Records[RecordT]":
        return cls(kind, np.tile(blank(kind), count))

    def __len__(self) -> int:
        return len(self.data)

    def __iter__(self) -> Iterator[RecordT]:
        return iter(self._records)

    @overload
    def __getitem__(self, key: int) -> RecordT: ...
    @overload
    def __getitem__(self, key: str) -> NDArray[Any]: ...
    def __getitem__(self, key: int | str) -> RecordT | NDArray[Any]:
        if isinstance(key, str):
            return column(self.kind, self.data, key)
        if isinstance(key, slice):
            return self._records[key]
        if (record := self._made[key]) is None:
            record = self._made[key] = self.kind._over(self.data[operator.index(key)])
        return record  # type: ignore[no-any-return]

    @cached_property
    def _link_words(self) -> tuple[int, ...]:
        return self.data.ctypes.data, *self.data.shape


def size_of(kind: type[Record]) -> int:
    """Return a record's size in bytes. It is at least one word, so that it has an address."""
    return max(kind._size, 1) * WORD


def fields_of(kind: type[Record]) -> Mapping[str, Field]:
    return kind._fields


def column(kind: type[Record], data: Bytes, name: str) -> NDArray[Any]:
    """Return a view of one field of every record in `data`, which has a row for each record."""
    found = kind._fields[name]
    part = data[:, found.offset * WORD : (found.offset + found.words) * WORD]
    return part.view(found.dtype).reshape(len(data), *found.shape)  # type: ignore[no-any-return]


def blank(kind: type[Record]) -> Bytes:
    """Return the bytes of a record whose fields all have their starting values."""
    if "_blank" not in vars(kind):
        data = np.zeros((1, size_of(kind)), np.uint8)
        for name, each in kind._fields.items():
            column(kind, data, name)[:] = each.start
        kind._blank = data[0]  # type: ignore[attr-defined]
    return vars(kind)["_blank"]  # type: ignore[no-any-return]


def extended(
    kind: type[RecordT], keyed: Mapping[str, Any] | None = None, **members: Any
) -> type[RecordT]:
    """Return a subclass with more fields, more exact links, or other class attributes."""
    namespace = {"__module__": kind.__module__, "__doc__": kind.__doc__, **members}
    return type(kind.__name__, (kind,), namespace, keyed=keyed)


def _is_annotated_float(kind: type, name: str) -> bool:
    return inspect.get_annotations(kind).get(name) in (float, "float")
