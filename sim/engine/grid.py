"""Cells as single numbers, and what they hold.

A cell is (row + 1) × 256 + (column + 1). The border is made of walls, so no rule checks bounds;
reading order is numeric order; and eight agents' cells fit in two 64-bit words.
"""

import numpy as np

from sim.engine.compiled import rule

CELL_BITS = 16
_COLUMN_BITS = 8
STRIDE = 1 << _COLUMN_BITS

NOTHING, OBSTACLE, TRASH, CHARGER, FIRST_GOAL = range(5)  # goal or place j is FIRST_GOAL + j
CONTENT = 0x0F
OCCUPIED = 0x10  # set on top of the content while a robot stands there

NORTH, EAST, SOUTH, WEST = range(4)
HEADING_NAMES = ("up", "right", "down", "left")
# A step in each heading. Looking these up is quicker than branching on the heading.
ROWS_AHEAD, COLUMNS_AHEAD = np.array([-1, 0, 1, 0]), np.array([0, 1, 0, -1])
_OFFSETS = ROWS_AHEAD * STRIDE + COLUMNS_AHEAD


@rule
def cell_at(row: int, column: int) -> int:
    return (row + 1) * STRIDE + column + 1


@rule
def row_of(cell: int) -> int:
    return (cell >> _COLUMN_BITS) - 1


@rule
def column_of(cell: int) -> int:
    return (cell & (STRIDE - 1)) - 1


@rule
def neighbour(cell: int, heading: int) -> int:
    return int(cell + _OFFSETS[heading])


def position(cell: int) -> tuple[int, int]:
    return row_of(int(cell)), column_of(int(cell))
