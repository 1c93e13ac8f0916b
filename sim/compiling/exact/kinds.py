"""A kind is what the compiler knows about a value before the code runs, much like a type.

At run time a value is a few machine words, which are called its parts.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

import numpy as np
from llvmlite import ir

from sim.compiling.reflection import special_methods

# The types that parts have in LLVM.
I1, I64, F64, POINTER = ir.IntType(1), ir.IntType(64), ir.DoubleType(), ir.IntType(8).as_pointer()

# NumPy's numbers behave differently from Python's. For example, np.True_ + np.True_ is not 2.
BOOLS, FLOATS = frozenset({bool, np.bool_}), frozenset({float, np.float64})
NUMPY_CLASS: dict[type, type] = {bool: np.bool_, int: np.int64, float: np.float64}
NUMPY_CLASSES = frozenset(NUMPY_CLASS.values())
NUMBER_CLASSES = NUMPY_CLASSES | NUMPY_CLASS.keys()


class UnsupportedError(Exception):
    """No rule is known to give Python's answer here. The message names what the code uses."""


class Kind:
    """The base of all kinds. `str(kind)` is shown to users in notices."""

    @property
    def parts(self) -> tuple[Any, ...]:
        """Return the LLVM type of each part."""
        return ()

    @property
    def unwrapped(self) -> "Kind":
        """Return the kind within a `Maybe`, or else this kind."""
        return self.present if isinstance(self, Maybe) else self

    def __str__(self) -> str:
        return type(self).__name__.lower()


class Value(NamedTuple):
    """A value in the code that is being compiled: its kind, and the LLVM value of each part."""

    kind: Any
    parts: tuple[Any, ...] = ()

    @property
    def word(self) -> Any:
        """Return the first part, which is the only part of most values."""
        return self.parts[0]

    @property
    def items(self) -> list["Value"]:
        """Return the values that a `Group` is made of."""
        parts = iter(self.parts)
        return [Value(kind, tuple(next(parts) for _ in kind.parts)) for kind in self.kind.items]

    @property
    def present(self) -> "Value":
        """Return the value within a `Maybe`. It is valid only where the flag is set."""
        return Value(self.kind.present, self.parts[1:])

    @property
    def shape(self) -> tuple[Any, ...]:
        return self.parts[1 : 1 + self.kind.rank]

    @property
    def strides(self) -> tuple[Any, ...]:
        return self.parts[1 + self.kind.rank :]

    @property
    def axes(self) -> list[tuple[Any, Any]]:
        """Return the size and the stride of each axis of an `Array`."""
        return list(zip(self.shape, self.strides, strict=True))

    @property
    def literal(self) -> Any:
        """Return the number if it is known while compiling, and else None."""
        is_single = isinstance(self.kind, Number) and len(self.parts) == 1
        return self.word.constant if is_single and isinstance(self.word, ir.Constant) else None


@dataclass(frozen=True)
class Number(Kind):
    """A number has one of some classes, such as int or np.float64. A bool counts as an int."""

    classes: frozenset[type]

    @classmethod
    def of(cls, *classes: type) -> "Number":
        return cls(frozenset(classes))

    @property
    def ints(self) -> frozenset[type]:
        return self.classes - FLOATS

    @property
    def floats(self) -> frozenset[type]:
        return self.classes & FLOATS

    @property
    def in_numpy(self) -> "Number":
        """Return the kind that this number has once NumPy has converted it."""
        return Number.of(*(NUMPY_CLASS.get(each, each) for each in self.classes))

    @property
    def parts(self) -> tuple[Any, ...]:
        if self.ints and self.floats:
            return I1, I64  # whether it is a float, and its bits
        return (F64,) if self.floats else (I64,)

    def __str__(self) -> str:
        names = [f"np.{each.__name__}" for each in self.classes & NUMPY_CLASSES]
        names += [each.__name__ for each in self.classes - NUMPY_CLASSES]
        return " or ".join(sorted(names))


@dataclass(frozen=True, eq=False)
class Fixed(Kind):
    """One object that is known while compiling, such as a function, a module or None."""

    value: Any

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Fixed) and other.value is self.value

    def __hash__(self) -> int:
        return id(self.value)

    def __str__(self) -> str:
        usual = "None" if self.value is None else f"a constant {type(self.value).__name__}"
        return str(getattr(self.value, "__name__", usual))


@dataclass(frozen=True)
class Text(Kind):
    """A text is one of a few known strings. At run time it is that string's number."""

    options: frozenset[str]
    parts = (I64,)


@dataclass(frozen=True)
class Group(Kind):
    """A group is made of a known number of other values."""

    items: tuple[Kind, ...]
    tag: Any = tuple  # tells groups apart: a named tuple's class, a method, or zip or reversed

    @classmethod
    def pack(cls, items: Sequence[Value], tag: Any = tuple) -> Value:
        """Return a value of this class of kind that is made of `items`."""
        parts = tuple(part for item in items for part in item.parts)
        return Value(cls(tuple(item.kind for item in items), tag), parts)

    @property
    def parts(self) -> tuple[Any, ...]:
        return tuple(part for item in self.items for part in item.parts)


class Tuple(Group):
    """A tuple or a named tuple."""


class Slice(Group):
    """The items of a slice are its start, stop and step."""


class Range(Group):
    """The items of a range are its start, step and length."""


class BoundMethod(Group):
    """The only item of a bound method is the value that it was looked up on."""

    def __str__(self) -> str:
        return "method"


class Lazy(Group):
    """The result of zip, enumerate or reversed. It can be looped over only once."""


class Cursor(Group):
    """The state of a loop. Its items are a sequence and the next index."""


@dataclass(frozen=True)
class Maybe(Kind):
    """A value of the kind `present`, or else None or an unset variable. A flag says which."""

    present: Kind
    absent: Fixed

    @property
    def parts(self) -> tuple[Any, ...]:
        return I1, *self.present.parts

    def __str__(self) -> str:
        return f"{self.present} or None"


@dataclass(frozen=True)
class Array(Kind):
    """A NumPy array. Its parts are its address, its shape, and its strides in bytes."""

    item: type
    rank: int
    writable: bool = True

    @property
    def parts(self) -> tuple[Any, ...]:
        return POINTER, *[I64] * (2 * self.rank)


@dataclass(frozen=True)
class Instance(Kind):
    """A record, such as a world, an agent or a learner."""

    record: type
    parts = (POINTER,)

    def __post_init__(self) -> None:
        for name in special_methods(self.record):
            raise UnsupportedError(f"{self}, which has its own {name}")

    def __str__(self) -> str:
        return self.record.__name__


@dataclass(frozen=True)
class EngineArray(Kind):
    """A span, or a row of records such as `self.agents`."""

    span_type: Any
    parts = (POINTER, I64, I64)

    def __str__(self) -> str:
        return "sequence"


# UNSET is the kind of a variable with no value. NEVER is the item kind of a list that stays empty.
NONE, UNSET, NEVER = Fixed(None), Fixed(object()), Fixed(object())
BOOL, INT, FLOAT = Number.of(bool), Number.of(int), Number.of(float)


@dataclass(eq=False)
class List(Kind):
    """All the lists that are made at one place in the code share a kind, which can widen.

    So `[0] * n` starts as a list of ints. If some code stores a float in it, the next pass makes it
    a list of ints or floats.
    """

    version: int = 0  # how often this kind has changed
    _item: Kind = NEVER
    _merged_into: "List | None" = field(default=None, repr=False)
    parts = (POINTER,)

    @property
    def root(self) -> "List":
        return self._merged_into.root if self._merged_into else self

    @property
    def item(self) -> Kind:
        return self.root._item

    def admit(self, item: Kind) -> None:
        """Widen the kind of the items so that it includes `item`."""
        if (wider := join(self.item, item)) != self.item:
            self.root._item = wider
            self.version += 1

    def merge(self, other: "List") -> None:
        """Make two kinds the same from now on, because one variable can hold either list."""
        if (mine := self.root) is not (theirs := other.root):
            join(mine._item, theirs._item)  # raises before anything is changed
            theirs._merged_into = mine
            self.version += 1
            self.admit(theirs._item)


def join(first: Any, second: Any) -> Any:
    """Return the narrowest kind that includes both kinds."""
    if first == second or second == NEVER:
        return first
    if first == NEVER:
        return second
    for absent in UNSET, NONE:
        rest = [_without(each, absent) for each in (first, second)]
        if rest != [first, second]:
            return Maybe(join(*rest), absent)
    match first, second:
        case Number(), Number():
            return Number(first.classes | second.classes)
        case Text(), Text():
            return Text(first.options | second.options)
        case List(), List():
            first.merge(second)
            return first
        case Array(), Array() if (first.item, first.rank) == (second.item, second.rank):
            return replace(first, writable=False)
        case Group(), Group() if _outline(first) == _outline(second):
            return replace(first, items=tuple(map(join, first.items, second.items)))
    raise UnsupportedError(f"both {first} and {second} in one variable or list")


def _outline(group: Group) -> object:
    return type(group), group.tag, len(group.items)


def _without(kind: Any, absent: Fixed) -> Any:
    if isinstance(kind, Maybe) and kind.absent == absent:
        return kind.present
    return NEVER if kind == absent else kind


def integer(word: Any) -> Value:
    """Return an int, given its LLVM word or a Python int."""
    return Value(INT, (I64(word) if isinstance(word, int) else word,))
