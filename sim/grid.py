"""Cells as single numbers, and what they hold.

A cell is (row + 1) × 256 + (column + 1). The border is made of walls, so no rule checks bounds;
reading order is numeric order; and eight agents' cells fit in two 64-bit words.
"""

from sim.compiled import rule

CELL_BITS = 16
_COLUMN_BITS = 8
STRIDE = 1 << _COLUMN_BITS

NOTHING, OBSTACLE, TRASH, CHARGER, FIRST_GOAL = range(5)  # goal or place j is FIRST_GOAL + j
CONTENT = 0x0F
OCCUPIED = 0x10  # set on top of the content while a robot stands there

NORTH, EAST, SOUTH, WEST = range(4)
HEADING_NAMES = ("up", "right", "down", "left")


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
    distance = 1 if heading & 1 else -STRIDE
    return cell - distance if heading & 2 else cell + distance


def position(cell: int) -> tuple[int, int]:
    return row_of(int(cell)), column_of(int(cell))
