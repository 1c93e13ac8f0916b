"""A kind is what the compiler knows of a value before the code runs.

At run time a value is a few machine words, which are called its parts.
"""

from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

import numpy as np
from llvmlite import ir

from sim.compiling.introspection.references import special_methods

I1, I64, F64, POINTER = (
    ir.IntType(1),
    ir.IntType(64),
    ir.DoubleType(),
    ir.IntType(8).as_pointer(),
)

# NumPy's numbers are kept apart from Python's, as np.True_ + np.True_ is not 2.
BOOLS, FLOATS = frozenset({bool, np.bool_}), frozenset({float, np.float64})
NUMPY_CLASS: dict[type, type] = {bool: np.bool_, int: np.int64, float: np.float64}
NUMPY_CLASSES = frozenset(NUMPY_CLASS.values())
NUMBER_CLASSES = NUMPY_CLASSES | NUMPY_CLASS.keys()


class UnsupportedError(Exception):
    """No rule is known to give Python's answer here. The message names what the code uses."""


class Kind:
    @property
    def parts(self) -> tuple[Any, ...]:
        """Return the LLVM type of each part."""
        return ()

    def __str__(self) -> str:
        return type(self).__name__.lower()


class Value(NamedTuple):
    kind: Any
    parts: tuple[Any, ...] = ()


@dataclass(frozen=True)
class Number(Kind):
    """A number is of one of some classes. If it may be whole or a float, a flag says which."""

    classes: frozenset[type]

    @property
    def ints(self) -> frozenset[type]:
        return self.classes - FLOATS

    @property
    def floats(self) -> frozenset[type]:
        return self.classes & FLOATS

    @property
    def parts(self) -> tuple[Any, ...]:
        if self.ints and self.floats:
            return I1, I64  # whether it is a float, and its bits
        return (F64,) if self.floats else (I64,)

    def __str__(self) -> str:
        names = (
            f"np.{each.__name__}" if each in NUMPY_CLASSES else each.__name__
            for each in self.classes
        )
        return " or ".join(sorted(names))


@dataclass(frozen=True, eq=False)
class Fixed(Kind):
    """This is one object that is known already, such as a function, a module or None."""

    value: Any

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Fixed) and other.value is self.value

    def __hash__(self) -> int:
        return id(self.value)

    def __str__(self) -> str:
        return str(getattr(self.value, "__name__", "None" if self.value is None else "a constant"))


@dataclass(frozen=True)
class Text(Kind):
    """A text is one of a few known strings, and is held as that string's number."""

    options: frozenset[str]
    parts = (I64,)


@dataclass(frozen=True)
class Group(Kind):
    """A group is made of a known number of other values."""

    items: tuple[Kind, ...]
    tag: Any = tuple  # what it is in Python, such as a named tuple's class or a method's name

    @property
    def parts(self) -> tuple[Any, ...]:
        return tuple(part for item in self.items for part in item.parts)


class Tuple(Group):
    pass


class Slice(Group):
    pass


class Range(Group):
    """Its items are its start, its step and its length."""


class BoundMethod(Group):
    """Its one item is the value that it was looked up on."""

    def __str__(self) -> str:
        return "method"


class Lazy(Group):
    """This is what zip, enumerate or reversed gives. It can be looped over only once."""


class Cursor(Group):
    """Its items are a sequence, and how far a loop has come in it."""


@dataclass(frozen=True)
class Maybe(Kind):
    """This is a value of one kind, or else None or an unset variable. A flag says which."""

    present: Kind
    absent: Fixed

    @property
    def parts(self) -> tuple[Any, ...]:
        return I1, *self.present.parts

    def __str__(self) -> str:
        return f"{self.present} or None"


@dataclass(frozen=True)
class Array(Kind):
    """Its parts are the address of its first number, its shape, and its strides in bytes."""

    item: type
    rank: int
    writable: bool = True

    @property
    def parts(self) -> tuple[Any, ...]:
        return POINTER, *[I64] * (2 * self.rank)


@dataclass(frozen=True)
class Instance(Kind):
    """This is a record, such as a world, an agent or a learner."""

    record: type
    parts = (POINTER,)

    def __post_init__(self) -> None:
        for name in special_methods(self.record):
            raise UnsupportedError(f"{self}, which has its own {name}")

    def __str__(self) -> str:
        return self.record.__name__


@dataclass(frozen=True)
class EngineArray(Kind):
    """This is one of the engine's own arrays, or a row of records such as `self.agents`."""

    numba_type: Any  # its type in numba
    parts = (POINTER, I64, I64)

    def __str__(self) -> str:
        return "sequence"


NONE, UNSET, NEVER = Fixed(None), Fixed(object()), Fixed(object())
BOOL, INT, FLOAT = (Number(frozenset({each})) for each in (bool, int, float))


@dataclass(eq=False)
class List(Kind):
    """All the lists that are made at one place in the code share a kind, and it can widen.

    So `[0] * n` starts as a list of ints, and may hold floats too once one is seen to be stored.
    """

    version: int = 0  # how often it has changed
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
        if (wider := join(self.item, item)) != self.item:
            self.root._item = wider
            self.version += 1

    def merge(self, other: "List") -> None:
        """Make both kinds one, as some variable can hold a list of either."""
        if (mine := self.root) is not (theirs := other.root):
            join(mine._item, theirs._item)  # so that a clash leaves them apart
            theirs._merged_into = mine
            self.version += 1
            self.admit(theirs._item)


def number(*classes: type) -> Number:
    return Number(frozenset(classes))


def join(first: Any, second: Any) -> Any:
    """Return the narrowest kind that holds the values of both."""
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


def group(kind: type[Group], items: Any, tag: Any = tuple) -> Value:
    """Return a value that is made of other values."""
    parts = tuple(part for item in items for part in item.parts)
    return Value(kind(tuple(item.kind for item in items), tag), parts)


def items_of(value: Value) -> list[Value]:
    """Return the values that a group is made of."""
    parts = iter(value.parts)
    return [Value(kind, tuple(next(parts) for _ in kind.parts)) for kind in value.kind.items]


def integer(word: Any) -> Value:
    return Value(INT, (I64(word) if isinstance(word, int) else word,))


def literal(value: Value) -> Any:
    """Return a number that is written out in the code, or None for any other value."""
    known = isinstance(value.kind, Number) and len(value.parts) == 1
    return value.parts[0].constant if known and isinstance(value.parts[0], ir.Constant) else None
