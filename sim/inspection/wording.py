"""Writes the numbers, lists and tables of explanations, answers and CSV files."""

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray
from pydantic_core import to_json

_FORMULA_SIGNS = ("=", "+", "-", "@")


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


def possessive(name: str) -> str:
    """Return a name as an owner, such as "A's" or "the others'"."""
    return f"{name}'" if name.endswith("s") else f"{name}'s"


def episode_range(first: int, last: int) -> str:
    return f"episode {last:,}" if first == last else f"episodes {first:,} to {last:,}"


def columns(header: Sequence[str], rows: Iterable[Iterable[Any]], left: Sequence[int] = ()) -> str:
    """Return a text table. Columns are aligned right, unless their number is in `left`."""
    lines = [header, *([_shown(value) for value in row] for row in rows)]
    widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
    sides = ["<" if place in left else ">" for place in range(len(header))]
    return "\n".join(
        "  ".join(map("{:{}{}}".format, line, sides, widths)).rstrip() for line in lines
    )


def _shown(value: object) -> str:
    if isinstance(value, int | np.integer):
        return f"{value:,}"
    if isinstance(value, float):
        return figure(value)
    return "" if value is None else str(value)


# The cells of CSV files


def as_text(text: str) -> str:
    """Put an apostrophe before text that a spreadsheet would run as a formula."""
    return f"'{text}" if text.startswith(_FORMULA_SIGNS) or text[:1].isspace() else text


def cells(*values: object) -> bytes:
    """Return the cells for some values, each with a comma before it. None gives an empty cell."""
    line = ""
    for value in values:
        text = "" if value is None else str(value)
        if isinstance(value, str):
            text = as_text(value)
        if "," in text or '"' in text or "\n" in text or "\r" in text:
            text = '"' + text.replace('"', '""') + '"'
        line += "," + text
    return line.encode(errors="backslashreplace")


def number_cells(numbers: NDArray[np.int64 | np.float64]) -> list[bytes]:
    """Return each row's cells, with commas between them. NaN gives an empty cell."""
    if not numbers.size:
        return []
    # Like repr, to_json writes the fewest digits that keep a float exact. It is six times as fast.
    letters = np.frombuffer(to_json(numbers.ravel().tolist()), np.uint8)[1:-1].copy()
    width = numbers.shape[1]
    # The last comma of each row becomes a line break.
    letters[np.flatnonzero(letters == ord(","))[width - 1 :: width]] = ord("\n")
    text = letters.tobytes()
    return (text.replace(b"NaN", b"") if np.isnan(numbers).any() else text).split(b"\n")
