"""Lets machine code choose the length of a matrix's rows. with_numba/row_types.py does the work."""

from typing import Any

SHORT_ROWS = object()  # marks the function for numba. In users' code it is compiled as written.


def in_quickest_rows(matrix: Any) -> Any:
    """Return a view of a matrix, in rows of any length, for work that treats each number alone.

    Python is quickest with long rows. Machine code takes rows of 8, which fit its registers.
    """
    return matrix


in_quickest_rows.compiled_as = SHORT_ROWS  # type: ignore[attr-defined]
