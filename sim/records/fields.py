"""The types of field that a record can declare, and how Python reads and writes each type."""

import math
import threading
from collections.abc import Iterator
from dataclasses import dataclass
from enum import Enum
from typing import Any, ClassVar, Protocol, TypeAlias, TypeVar, cast

import numpy as np
from numpy.typing import ArrayLike, NDArray

from sim.support.errors import UserError, quoted

Scalar = TypeVar("Scalar", int, float, bool)
Item = TypeVar("Item")
Limit: TypeAlias = float | str | None  # a string names a limit that depends on the run

WORD = 8  # bytes: every field starts on a multiple of this
_FOR_FRACTIONS = "To let it hold fractions, start it at 0.0."


class Role(Enum):
    """A field's role says whether the field is hashed, saved, or calculated again after loading."""

    STATE = "decides what happens next, so it is hashed and saved"
    TRACE = "says what has happened, so it is saved but not hashed"
    DERIVED = "follows from the other fields, so it is calculated again"
    FIXED = "is derived, and no rule changes it, so machine code reads it only once"

    @property
    def is_saved(self) -> bool:
        return self in (Role.STATE, Role.TRACE)


class Span(Protocol[Item]):
    """A span is an array of the engine's that has no arithmetic, and so compiles to little code."""

    def __getitem__(self, index: int | tuple[int, int]) -> Item: ...
    def __setitem__(self, index: int | tuple[int, int], value: Item) -> None: ...
    def __len__(self) -> int: ...
    def __iter__(self) -> Iterator[Item]: ...
    def tolist(self) -> list[Any]: ...


@dataclass(eq=False, kw_only=True)
class Field:
    """A field describes one part of a record's bytes. The record's class sets name and offset."""

    number_type: ClassVar[type | None] = None  # set if the field is a single number

    start: Any = 0
    role: Role = Role.STATE
    low: Limit = None
    high: Limit = None
    name: str = ""
    offset: int = 0  # in words

    @property
    def dtype(self) -> np.dtype[Any]:
        return np.asarray(self.start).dtype

    @property
    def shape(self) -> tuple[int, ...]:
        return tuple(np.shape(self.start))

    @property
    def words(self) -> int:
        """Return how many words the field takes."""
        return math.ceil(np.asarray(self.start).nbytes / WORD)

    def read(self, record: Any) -> Any:
        raise NotImplementedError

    def write(self, record: Any, value: Any) -> None:
        raise NotImplementedError


class IntField(Field):
    number_type = int

    def __get__(self, record: Any, owner: object = None) -> Any:
        return self if record is None else record._int_words[self.offset]

    def __set__(self, record: Any, value: Any) -> None:
        try:
            record._int_words[self.offset] = value
        except (TypeError, ValueError):
            if not (isinstance(value, float | np.floating | np.bool_) and value % 1 == 0):
                cure = f" {_FOR_FRACTIONS}" if isinstance(value, float) else ""
                raise UserError(
                    f"{self.name} holds a 64-bit whole number, not {quoted(value)}.{cure}"
                ) from None
            record._int_words[self.offset] = int(value)

    read, write = __get__, __set__


class Numbered(int):
    """This int stands for something with a name, and raises if it is compared with a name."""

    __slots__ = ()
    __hash__ = int.__hash__

    def __eq__(self, other: object) -> bool:
        if isinstance(other, str):
            raise UserError(
                f"an action, a heading or a sense is a number, and never equals {quoted(other)}. "
                "Compare it with that name's place in its declaration, counting from 0."
            )
        return int(self) == other

    def __ne__(self, other: object) -> bool:
        return self == other if isinstance(other, str) else int(self) != other


class NumberedField(IntField):
    """An int field that Python reads as `Numbered`."""

    def __get__(self, record: Any, owner: object = None) -> Any:
        return self if record is None else Numbered(record._int_words[self.offset])


class FloatField(Field):
    number_type = float

    def __get__(self, record: Any, owner: object = None) -> Any:
        return self if record is None else record._float_words[self.offset]

    def __set__(self, record: Any, value: Any) -> None:
        record._float_words[self.offset] = value

    read, write = __get__, __set__


class BoolField(Field):
    number_type = bool

    @property
    def dtype(self) -> np.dtype[Any]:
        return np.dtype(np.int64)

    def __get__(self, record: Any, owner: object = None) -> Any:
        return self if record is None else record._int_words[self.offset] != 0

    def __set__(self, record: Any, value: Any) -> None:
        record._int_words[self.offset] = bool(value)

    read, write = __get__, __set__


@dataclass(eq=False, kw_only=True)
class ChoiceField(Field):
    """This field reads as one of a few strings, and is stored as that string's index."""

    options: tuple[str, ...]

    def __get__(self, record: Any, owner: object = None) -> Any:
        return self if record is None else self.options[record._int_words[self.offset]]

    def __set__(self, record: Any, value: Any) -> None:
        record._int_words[self.offset] = self.options.index(value)

    read, write = __get__, __set__


class _IntArray(np.ndarray[Any, Any]):
    """This array raises if it is given a fraction, which NumPy would silently cut off."""

    def __setitem__(self, index: Any, value: Any) -> None:
        if type(value) is not int and self.dtype.kind == "i":
            given = np.asarray(value)
            if given.dtype.kind == "f" and (given != given.round()).any():
                raise UserError(
                    f"this array holds whole numbers, not {quoted(given.tolist())}. "
                    f"{_FOR_FRACTIONS}"
                )
        super().__setitem__(index, value)

    def __array_wrap__(self, array: Any, context: Any = None, return_scalar: bool = False) -> Any:
        """Give plain numbers and arrays as the results of arithmetic."""
        return array[()] if return_scalar else array


@dataclass(eq=False, kw_only=True)
class ArrayField(Field):
    as_span: bool = False

    def __get__(self, record: Any, owner: object = None) -> Any:
        """Store the view on the record, where Python then finds it without this call."""
        return self if record is None else vars(record).setdefault(self.name, self.read(record))

    def read(self, record: Any) -> Any:
        if (view := record._views.get(self.offset)) is None:
            array_class = _IntArray if self.dtype.kind == "i" else np.ndarray
            view = array_class(self.shape, self.dtype, record._bytes, self.offset * WORD)
            view = record._views[self.offset] = view.data if self.as_span else view
        return view

    def write(self, record: Any, value: Any) -> None:
        old = self.read(record)
        if RULES_RUNNING.replaced is None or self.as_span:
            np.asanyarray(old)[...] = value
        elif getattr(value, "__array_interface__", None) != old.__array_interface__:
            new = old.copy()
            new[...] = value
            RULES_RUNNING.replaced.append((self, record, old))
            self.point_to(record, new)

    def point_to(self, record: Any, numbers: Any) -> None:
        """Have the field read as the array `numbers` from now on."""
        record._views[self.offset] = numbers
        vars(record).pop(self.name, None)


class _RulesRunning(threading.local):
    """While users' rules run, an array field is assigned as any Python attribute is.

    The field gets a new array and the old one keeps its numbers, so `a, b = b, a` swaps. The new
    numbers are copied to the record's bytes when the `with` block ends.
    """

    replaced: list[tuple[ArrayField, Any, Any]] | None = None
    _outer: tuple[Any, ...] = ()

    def __enter__(self) -> None:
        self._outer, self.replaced = (self.replaced, self._outer), []

    def __exit__(self, *details: object) -> None:
        for field, record, old in reversed(self.replaced or ()):
            old[...] = field.read(record)
            field.point_to(record, old)
        self.replaced, self._outer = self._outer


RULES_RUNNING = _RulesRunning()


@dataclass(eq=False, kw_only=True)
class LinkField(Field):
    """A link holds the address and size of a record, of a row of records or of an array."""

    target: Any  # a record's class, or the type of an array's numbers
    rank: int = 0

    def read(self, record: Any) -> Any:
        return vars(record)[self.name]

    def write(self, record: Any, value: Any) -> None:
        if isinstance(value, np.ndarray):
            words = value.ctypes.data, len(value), value.shape[-1]
            value = value.data
        else:
            words = value._link_words
        vars(record)[self.name] = value
        for place, word in enumerate(words, self.offset):
            record._int_words[place] = word

    __set__ = write  # There is no __get__, so reading is a fast look-up on the record.


def field(
    start: Scalar, low: Limit = None, high: Limit = None, *, role: Role = Role.STATE
) -> Scalar:
    """Declare a number of the same type as `start`.

    When a file is opened, the number must lie from `low` to `high`.
    """
    classes = {bool: BoolField, int: IntField, float: FloatField}
    if type(start) not in classes:
        raise UserError(f"a field starts as an int, a float or a bool, not {quoted(start)}.")
    return cast(Scalar, classes[type(start)](start=start, role=role, low=low, high=high))


def numbered_field(low: Limit, high: Limit) -> int:
    """Declare the number of something that has a name, such as an action."""
    return cast(int, NumberedField(low=low, high=high))


def array(
    start: ArrayLike, low: Limit = None, high: Limit = None, *, role: Role = Role.STATE
) -> NDArray[Any]:
    """Declare an array of whole numbers or of floats, with the shape of `start`."""
    given = np.asarray(start)
    if given.dtype.kind not in "biuf":
        raise UserError(f"an array starts as numbers, not {quoted(start)}.")
    numbers = given.astype(np.float64 if given.dtype.kind == "f" else np.int64)
    return cast(NDArray[Any], ArrayField(start=numbers, role=role, low=low, high=high))


def span(
    start: Scalar, *shape: int, role: Role, low: Limit = None, high: Limit = None, dtype: Any = None
) -> Span[Scalar]:
    """Declare a `Span` of this shape, filled with `start`."""
    numbers = np.full(shape, start, dtype)
    made = ArrayField(start=numbers, role=role, low=low, high=high, as_span=True)
    return cast(Span[Scalar], made)


def link(target: type, rank: int = 0) -> Any:
    """Declare a link to one record (rank 0), to a row of them, or to an array of that rank."""
    size = np.zeros(3 if rank else 1, np.int64)
    return LinkField(start=size, role=Role.FIXED, target=target, rank=rank)
