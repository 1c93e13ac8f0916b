"""Writes the numbers, lists and tables that explanations and answers print."""

from collections.abc import Iterable, Sequence
from typing import Any


class Printed:
    """Makes a notebook show an answer as `print` does."""

    def _repr_pretty_(self, printer: Any, cycle: bool) -> None:
        printer.text(str(self))


def figure(value: float) -> str:
    """Return a number with about three digits, and with no exponent unless it is tiny."""
    text = f"{value:,.0f}" if abs(value) >= 1000 else f"{value + 0.0:.3g}"
    return text.replace("1e+03", "1,000").replace("-", "−")


def listed(words: Iterable[str]) -> str:
    """Return words such as "a, b and c", with no word twice."""
    *others, last = dict.fromkeys(words)
    return f"{', '.join(others)} and {last}" if others else last


def episode_range(first: int, last: int) -> str:
    return f"episode {last:,}" if first == last else f"episodes {first:,} to {last:,}"


def columns(header: Sequence[str], rows: Iterable[Sequence[str]], left: Sequence[int] = ()) -> str:
    """Return a text table. Columns are aligned right, unless their number is in `left`."""
    lines = [header, *rows]
    widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
    sides = ["<" if place in left else ">" for place in range(len(header))]
    return "\n".join(
        "  ".join(map("{:{}{}}".format, line, sides, widths)).rstrip() for line in lines
    )
