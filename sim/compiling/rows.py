"""Operations on a row of values, one for each action. Compiled, they use vector instructions.

`count` is a tuple as long as the row, which is how machine code comes to know that length.
"""

import math
from typing import Any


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
