"""The few operations that Python and machine code must each do in their own way.

These are the Python versions. sim.compiling.with_numba.intrinsics has the compiled versions.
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
NOT_WHOLE = -0x5EED_0BAD_F00D_1DEA  # an unlikely number
SETTING_PREFIX = "setting_"  # begins the name of the field that holds a setting's value
HOOK = ctypes.CFUNCTYPE(ctypes.c_int64, ctypes.c_void_p)  # takes a record; returns 1 on failure
WINDOW_ROWS, WINDOW_COLUMNS = 15, 16  # A row of 16-bit numbers is then one machine vector.
_LOW_64_BITS = 2**64 - 1


class HookError(RuntimeError):
    """A hook has failed. Machine code cannot say why, so the step is run again in Python."""


class Names(tuple[str, ...]):
    """A constant tuple of names. Compiled code looks up a name in it while it is compiled."""

    __slots__ = ()


def refusal(function: Function) -> Function:
    """Mark a function that only raises. Compiled code just fails, and Python gives the error."""
    function.compiled_as = refusal  # type: ignore[attr-defined]
    return function


def for_python(function: Function) -> Function:
    """Mark a function that only wraps its last argument. Compiled code uses that argument as is."""
    function.compiled_as = for_python  # type: ignore[attr-defined]
    return function


@for_python
def numbered(number: int) -> int:
    """Return an int that raises in Python if it is compared with a name."""
    return Numbered(number)


@refusal
def refuse(message: str, *values: object) -> NoReturn:
    """Raise a UserError, with the values put into the message's `{}`."""
    raise UserError(message.format(*values))


def declared_index(kind: str, name: object, names: Names) -> int:
    """Return the index of `name` in `names`, or raise. `kind` is a word such as "sense"."""
    if name in names:
        return names.index(name)
    if not names:
        raise UserError(f"there is no {kind} {name!r}, as none is declared.")
    raise UserError(f"unknown {kind} {name!r}. Write {known_name(kind, name, names)!r}.")


def index_of(names: Names, name: object) -> int:
    """Return the index of `name` in `names`, or NONE."""
    return names.index(name) if name in names else NONE


def whole(given: Any) -> int:
    """Return a whole number as an int. For anything else return NOT_WHOLE, which fits no range."""
    try:
        return operator.index(given)
    except TypeError:
        return int(given) if isinstance(given, np.bool_) else NOT_WHOLE


def is_sequence(given: Any) -> bool:
    return hasattr(given, "__len__")


def unsigned(number: int) -> int:
    """Return the low 64 bits of a number. Compiled arithmetic on the result wraps round."""
    return int(number) & _LOW_64_BITS


def signed(number: int) -> int:
    """Return the low 64 bits of a number, read as a signed number."""
    return (int(number) + 2**63 & _LOW_64_BITS) - 2**63


def setting_of(record: Record, name: str) -> Any:
    """Return a setting's value. In our compiled code, `name` must be a constant."""
    return _setting_field(record, name).read(record)


def write_setting(record: Record, name: str, value: object) -> None:
    _setting_field(record, name).write(record, value)


def _setting_field(record: Record, name: str) -> Any:
    try:
        return record._fields[SETTING_PREFIX + name]
    except (KeyError, TypeError):
        prefixed = (each for each in record._fields if each.startswith(SETTING_PREFIX))
        names = [each.removeprefix(SETTING_PREFIX) for each in prefixed]
        return record._fields[SETTING_PREFIX + known_name("setting", name, names)]


def copy_span(target: Any, source: Any) -> None:
    target[:] = source


def copy_items(target: Any, to: int, source: Any, first: int, count: int) -> None:
    """Copy part of a span into another of its type, or to another place in the same span."""
    target[to : to + count] = source[first : first + count]


def copy_row(target: Any, target_row: int, source: Any, source_row: int) -> None:
    """Copy a row from one span of whole numbers to another of the same width."""
    target.obj[target_row] = source.obj[source_row]


def write_text(codes: Span[int], text: str) -> None:
    """Store as many of the character codes of `text` as fit, and then a zero."""
    for place, letter in enumerate(text[: len(codes) - 1] + "\0"):
        codes[place] = ord(letter)


def call_hook(hook: Span[int]) -> None:
    """Call a hook, given as the addresses of its code and its record. Raise if the hook fails."""
    if HOOK(hook[0])(hook[1]):
        raise HookError


def prefetch(where: Any, first: int, words: int) -> None:
    """Ask the processor to fetch some words that will be needed soon. This changes no result.

    `where` is a record, a span or an address, and `first` counts words from its start.
    """


def bit_count(bits: int) -> int:
    return bits.bit_count()


def lowest_bit(bits: int) -> int:
    """Return the position of the lowest bit that is set."""
    return int(bits & -bits).bit_length() - 1


def least_key(
    numbers: Any, corner: int, stride: int, wanted: tuple[int, int], keys: Any, row: int, least: int
) -> int:
    """Return the least key, from `least` on, of a spot whose number is in the range `wanted`.

    The spots are a window of `numbers`, whose rows are `stride` apart and are kept within it. One
    row of `keys` has a key for each spot, below 2¹⁵. If no spot fits, the result is not below that.
    """
    starts = np.clip(corner + stride * np.arange(WINDOW_ROWS), 0, len(numbers) - WINDOW_COLUMNS)
    seen = numbers.obj[starts[:, None] + np.arange(WINDOW_COLUMNS)].ravel()
    fitting = keys.obj[row][(wanted[0] <= seen) & (seen < wanted[1])]
    return int(fitting[fitting >= least].min(initial=1 << 15))


# The functions below work on one value for each action, from column `first` of a row of `numbers`.
# `count` is the tuple (0, 1, …) of the actions. Its length is known when it is compiled, so the
# machine code can use vector instructions.


def read_floats(numbers: Any, row: int, first: int, count: tuple[int, ...]) -> list[float]:
    """Return part of a row. In our own compiled code it is a tuple, which needs no memory."""
    return numbers.obj[row, first : first + len(count)].tolist()  # type: ignore[no-any-return]


def copy_floats(
    target: Any, to: int, numbers: Any, row: int, first: int, count: tuple[int, ...]
) -> None:
    """Copy part of a row to the start of row `to` of `target`."""
    target.obj[to, : len(count)] = numbers.obj[row, first : first + len(count)]


def highest(numbers: Any, row: int, first: int, count: tuple[int, ...], wanted: int) -> float:
    """Return the highest of the values whose bits are set in `wanted`."""
    values = read_floats(numbers, row, first, count)
    return max([values[each] for each in count if wanted >> each & 1], default=-math.inf)


def places_of(numbers: Any, row: int, first: int, count: tuple[int, ...], value: float) -> int:
    """Return a number with a bit set for each action whose value is `value`."""
    values = read_floats(numbers, row, first, count)
    return sum(1 << action for action in count if values[action] == value)
