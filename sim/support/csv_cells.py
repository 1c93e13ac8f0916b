"""Writes the cells of CSV files, one at a time or a whole array at once."""

import numpy as np
from numpy.typing import NDArray
from pydantic_core import to_json

_FORMULA_SIGNS = ("=", "+", "-", "@")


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
