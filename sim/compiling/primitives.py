"""The few operations that Python and machine code must each do in their own way.

These are the Python halves. sim.compiling.intrinsics has the others.
"""

import ctypes
import math
import operator
from collections.abc import Callable
from typing import Any, NoReturn, TypeVar

import numpy as np

from sim.records.fields import Numbered, Span
from sim.records.record import Record
from sim.support.errors import UserError, known_name

Function = TypeVar("Function", bound=Callable[..., Any])

NONE = -1
NOT_WHOLE = -0x5EED_0BAD_F00D_1DEA  # no key is likely to be this
SETTING_PREFIX = "setting_"  # of the field that holds a setting's value
HOOK = ctypes.CFUNCTYPE(ctypes.c_int64, ctypes.c_void_p)  # takes a record; gives 1 if it failed
_WORD_BITS = 2**64 - 1


class HookError(RuntimeError):
    """A hook failed. Machine code cannot say why, so its caller runs the step again in Python."""


class Names(tuple[str, ...]):
    """A class's constant names, which compiled code finds without comparing any text."""

    __slots__ = ()


def refusal(function: Function) -> Function:
    """Mark a function that only raises. Compiled code just fails, and Python then says why."""
    function.is_refusal = True  # type: ignore[attr-defined]
    return function


def for_python(function: Function) -> Function:
    """Mark a function that only dresses its last argument up. Compiled code takes that as it is."""
    function.is_for_python = True  # type: ignore[attr-defined]
    return function


@for_python
def numbered(number: int) -> int:
    return Numbered(number)


@refusal
def refuse(message: str, *values: object) -> NoReturn:
    raise UserError(message.format(*values))


@refusal
def refuse_name(kind: str, name: object, names: Names) -> NoReturn:
    if not names:
        raise UserError(f"there is no {kind} {name!r}, as none is declared.")
    raise UserError(f"unknown {kind} {name!r}. Write {known_name(kind, name, names)!r}.")


def position(names: Names, name: object) -> int:
    """Return the place of `name` among `names`, or NONE."""
    return names.index(name) if name in names else NONE


def whole(given: Any) -> int:
    """Return a whole number as it is. Anything else gives a number that is in no range of ours."""
    try:
        return operator.index(given)
    except TypeError:
        return int(given) if isinstance(given, np.bool_) else NOT_WHOLE


def is_sequence(given: Any) -> bool:
    return hasattr(given, "__len__")


def unsigned(number: int) -> int:
    """Return the low 64 bits of a number, on which arithmetic wraps round."""
    return int(number) & _WORD_BITS


def signed(number: int) -> int:
    return (int(number) + 2**63 & _WORD_BITS) - 2**63


def setting_of(record: Record, name: str) -> Any:
    return _setting_field(record, name).read(record)


def write_setting(record: Record, name: str, value: object) -> None:
    _setting_field(record, name).write(record, value)


def _setting_field(record: Record, name: str) -> Any:
    try:
        return record._fields[SETTING_PREFIX + name]
    except (KeyError, TypeError):
        kept = (each for each in record._fields if each.startswith(SETTING_PREFIX))
        names = [each.removeprefix(SETTING_PREFIX) for each in kept]
        return record._fields[SETTING_PREFIX + known_name("setting", name, names)]


def copy_span(target: Any, source: Any) -> None:
    target[:] = source


def copy_row(target: Any, target_row: int, source: Any, source_row: int) -> None:
    """Copy a row from one span of whole numbers to another of the same width."""
    target.obj[target_row] = source.obj[source_row]


def write_text(codes: Span[int], text: str) -> None:
    """Store as much of `text` as fits, and then a zero."""
    for place, letter in enumerate(text[: len(codes) - 1] + "\0"):
        codes[place] = ord(letter)


def call(hook: Span[int]) -> None:
    """Run the machine code at one address on the record at another, and fail if it does."""
    if HOOK(hook[0])(hook[1]):
        raise HookError


def bit_count(bits: int) -> int:
    return bits.bit_count()


def lowest_bit(bits: int) -> int:
    """Return the position of the lowest bit that is set. Compiled, it is one instruction."""
    return int(bits & -bits).bit_length() - 1


# Rows of action values


def floats(numbers: Any, row: int, first: int, count: tuple[int, ...]) -> list[float]:
    """Return part of a row. In our own compiled code it is a tuple, which costs nothing."""
    return numbers.obj[row, first : first + len(count)].tolist()  # type: ignore[no-any-return]


def copy_floats(
    target: Any, to: int, numbers: Any, row: int, first: int, count: tuple[int, ...]
) -> None:
    target.obj[to, : len(count)] = numbers.obj[row, first : first + len(count)]


def highest(numbers: Any, row: int, first: int, count: tuple[int, ...], wanted: int) -> float:
    """Return the highest of the values whose bits are set in `wanted`."""
    values = floats(numbers, row, first, count)
    return max([values[each] for each in count if wanted >> each & 1], default=-math.inf)


def places_of(numbers: Any, row: int, first: int, count: tuple[int, ...], value: float) -> int:
    """Return a bit for each place that holds `value`."""
    return sum(
        1 << place for place, each in enumerate(floats(numbers, row, first, count)) if each == value
    )
