"""Writes the cells of CSV files, one at a time or a whole array at once."""

import numpy as np
from numpy.typing import NDArray
from pydantic_core import to_json

_FORMULA_SIGNS = ("=", "+", "-", "@")


def as_text(text: str) -> str:
    """Put an apostrophe before text that a spreadsheet would run."""
    return f"'{text}" if text.startswith(_FORMULA_SIGNS) or text[:1].isspace() else text


def cells(*values: object) -> bytes:
    """Return some cells, each with a comma before it. None gives an empty one."""
    line = ""
    for value in values:
        text = as_text(value) if isinstance(value, str) else "" if value is None else str(value)
        quoted = "," in text or '"' in text or "\n" in text or "\r" in text
        line += ',"' + text.replace('"', '""') + '"' if quoted else "," + text
    return line.encode(errors="backslashreplace")


def number_cells(numbers: NDArray[np.int64 | np.float64]) -> list[bytes]:
    """Return each row's cells, with commas between them. NaN gives an empty one."""
    if not numbers.size:
        return []
    # This too writes the fewest digits that give a float back, six times as fast as repr.
    letters = np.frombuffer(to_json(numbers.ravel().tolist()), np.uint8)[1:-1].copy()
    width = numbers.shape[1]
    letters[np.flatnonzero(letters == ord(","))[width - 1 :: width]] = ord("\n")
    text = letters.tobytes()
    return (text.replace(b"NaN", b"") if np.isnan(numbers).any() else text).split(b"\n")
