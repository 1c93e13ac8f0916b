"""An axis places values between its two ends, and finds round numbers for its ticks."""

import math
from bisect import bisect_left
from typing import NamedTuple

_MOST_LINEAR_STEPS = 6


class Axis(NamedTuple):
    """`low` and `high` are values that the axis must reach. A drawer may round them outward."""

    label: str = ""
    low: float = 0
    high: float = 0
    logarithmic: bool = False
    fractional: bool = False  # if not, the ticks are whole numbers
    percent: bool = False  # if so, a figure writes 0.5 as 50%

    def share(self, value: float) -> float:
        """Return how far a value lies along the axis, from 0 to 1."""
        low, high = self.low, self.high
        value = min(max(value, low), high)
        if self.logarithmic:
            return math.log(value / low, high / low)
        return (value - low) / (high - low)

    def ticks(self, most: int) -> list[float]:
        """Return round values that reach past both ends, in about `most` steps."""
        if self.logarithmic:
            return _logarithmic_ticks(max(self.high, 1), most)
        span = self.high - self.low
        small = self.fractional and 1e-9 < span < 1
        unit = 10.0 ** math.floor(math.log10(span)) if small else 1
        high = self.high if self.low else max(self.high, unit)
        ticks = whole_ticks(self.low / unit, high / unit, min(most, _MOST_LINEAR_STEPS))
        return [unit * tick for tick in ticks]

    def between(self, ticks: list[float]) -> "Axis":
        """Return this axis with its ends at the first tick and the last."""
        return self._replace(low=ticks[0], high=ticks[-1])


def whole_ticks(low: float, high: float, most: int) -> list[float]:
    """Return round, whole numbers that reach from `low` to `high` in about `most` steps."""
    span = high - low
    power = 10 ** max(math.floor(math.log10(span / most)), 0)
    step = next(power * factor for factor in (1, 2, 4, 5, 10, 20) if power * factor * most >= span)
    return [step * count for count in range(math.floor(low / step), math.ceil(high / step) + 1)]


def _logarithmic_ticks(high: float, most: int) -> list[float]:
    """Return 1, 10, 100 and so on until `high` is reached, with 3, 30, 300 if there is room."""
    decades = max(math.ceil(math.log10(high)), 1)
    factors = (1, 3) if 2 * decades <= most + 1 else (1,)
    ticks: list[float] = [factor * 10**power for power in range(decades + 1) for factor in factors]
    return ticks[: bisect_left(ticks, max(high, 10)) + 1]


def compact(number: float) -> str:
    """Write a number in a few characters, such as 12.5k."""
    if number < 0:
        return f"−{compact(-number)}"
    for unit, size in ("G", 1e9), ("M", 1e6), ("k", 1e3):
        if size * 0.9995 <= number < 1e12:
            return f"{number / size:.3g}{unit}"
    digits = 2 if number < 0.1 else 3
    return f"{number:z.{digits}g}"
