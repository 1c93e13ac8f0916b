"""A cell is one number: (row + 1) × 1024 + (column + 1).

A border of walls surrounds the map, so every neighbour of an open cell is inside the grid.
Sorting cells by number puts them in reading order.
"""

MAX_SIDE = 512
_COLUMN_BITS = 10
STRIDE = 1 << _COLUMN_BITS

EMPTY, WALL, FIRST_THING = range(3)  # what a cell holds; a world's legend numbers the rest

# A leaning says which of several equally near cells is preferred: the upper or the lower, and
# then the left or the right. After `cell ^ leaning`, the preferred cell has the least number.
LEANINGS = (0, STRIDE - 1, (STRIDE - 1) * STRIDE, STRIDE * STRIDE - 1)

NORTH, EAST, SOUTH, WEST = range(4)
HEADING_NAMES = ("up", "right", "down", "left")


def cell_at(row: int, column: int) -> int:
    return (row + 1) * STRIDE + column + 1


def row_of(cell: int) -> int:
    return (cell >> _COLUMN_BITS) - 1


def column_of(cell: int) -> int:
    return (cell & (STRIDE - 1)) - 1


def neighbour(cell: int, heading: int) -> int:
    """Return the next cell up (0), right (1), down (2) or left (3)."""
    step = 1 if heading & 1 else -STRIDE  # right or up
    return cell - step if heading & 2 else cell + step


def position(cell: int) -> tuple[int, int]:
    return row_of(int(cell)), column_of(int(cell))
