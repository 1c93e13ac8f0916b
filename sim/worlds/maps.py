"""Maps as text pictures."""

from collections import deque
from dataclasses import dataclass
from functools import cached_property

from sim.engine.layout import AGENT_NAMES
from sim.support.errors import UserError

Position = tuple[int, int]  # (row, column) from the top left

MAX_SIDE = 128
FLOOR, WALL, TRASH, CHARGER = ".#*+"
GOAL_NAMES = "12345678"
_LEGEND = ". floor, # wall, a-h starts, 1-8 goals or places, * trash, + charger"


@dataclass(frozen=True)
class Map:
    rows: tuple[str, ...]

    @classmethod
    def parse(cls, text: str) -> "Map":
        rows = tuple(line.strip().lower() for line in text.strip().splitlines())
        _check_shape(rows)
        _check_characters(rows)
        parsed = cls(rows)
        _check_sequence(parsed, AGENT_NAMES, "start")
        _check_sequence(parsed, GOAL_NAMES, "goal or place")
        if not parsed.starts:
            raise UserError("there is no start. Put an 'a' where the first agent begins.")
        return parsed

    def __str__(self) -> str:
        return "\n".join(self.rows)

    @property
    def height(self) -> int:
        return len(self.rows)

    @property
    def width(self) -> int:
        return len(self.rows[0])

    @cached_property
    def starts(self) -> list[Position]:
        return [cell for name in AGENT_NAMES for cell in self.find(name)]

    @cached_property
    def goals(self) -> list[Position]:
        """Goals, or collecting places, in the order of their numbers."""
        return [cell for name in GOAL_NAMES for cell in self.find(name)]

    def find(self, character: str) -> list[Position]:
        """Every cell that shows `character`, in reading order."""
        return self._cells.get(character, [])

    def is_open(self, row: int, column: int) -> bool:
        return (
            0 <= row < self.height and 0 <= column < self.width and self.rows[row][column] != WALL
        )

    def distances(self, origin: Position) -> dict[Position, int]:
        """The fewest four-way moves to each cell that can be reached."""
        found = {origin: 0}
        queue = deque([origin])
        while queue:
            row, column = here = queue.popleft()
            for cell in (row - 1, column), (row + 1, column), (row, column - 1), (row, column + 1):
                if cell not in found and self.is_open(*cell):
                    found[cell] = found[here] + 1
                    queue.append(cell)
        return found

    @cached_property
    def _cells(self) -> dict[str, list[Position]]:
        cells: dict[str, list[Position]] = {}
        for row, line in enumerate(self.rows):
            for column, character in enumerate(line):
                cells.setdefault(character, []).append((row, column))
        return cells


def describe_place(cell: Position) -> str:
    """Where a cell is in the picture, counted as a text editor would."""
    return f"line {cell[0] + 1}, character {cell[1] + 1}"


def _check_shape(rows: tuple[str, ...]) -> None:
    if not rows:
        raise UserError(f"it is empty. Draw it with: {_LEGEND}.")
    width = max(map(len, rows))
    if max(len(rows), width) > MAX_SIDE:
        raise UserError(
            f"it has {len(rows):,} × {width:,} cells. The limit is {MAX_SIDE} × {MAX_SIDE}."
        )
    for number, line in enumerate(rows, 1):
        if len(line) != len(rows[0]):
            raise UserError(
                f"line {number} has {len(line)} cells, but line 1 has {len(rows[0])}. "
                "Make every line the same length."
            )


def _check_characters(rows: tuple[str, ...]) -> None:
    known = FLOOR + WALL + TRASH + CHARGER + AGENT_NAMES + GOAL_NAMES
    for row, line in enumerate(rows):
        for column, character in enumerate(line):
            if character not in known:
                raise UserError(
                    f"{describe_place((row, column))} is {character!r}. Use only: {_LEGEND}."
                )


def _check_sequence(parsed: Map, names: str, kind: str) -> None:
    """Each name appears at most once, and none is skipped."""
    present = [name for name in names if parsed.find(name)]
    for name, expected in zip(present, names, strict=False):
        if name != expected:
            raise UserError(
                f"there is a {kind} {name!r} but no {expected!r}. Name them in order, without gaps."
            )
        if len(cells := parsed.find(name)) > 1:
            raise UserError(
                f"{kind} {name!r} appears again at {describe_place(cells[1])}. Keep only one."
            )
