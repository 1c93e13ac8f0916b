"""A map being edited. It may be unplayable for a while, and says why."""

from collections import deque
from functools import lru_cache

from sim.engine.layout import AGENT_NAMES, MAX_AGENTS
from sim.plugins.failures import running_code_of
from sim.plugins.plugin import WorldPlugin
from sim.scenarios.reading import read_map
from sim.support.errors import UserError
from sim.worlds.declarations import Thing
from sim.worlds.maps import FLOOR, MAX_SIDE, Map, Position
from sim.worlds.misuse import result_of

_UNDO_DEPTH = 500


class Draft:
    def __init__(self, world: WorldPlugin, layout: Map) -> None:
        self.world, self.map = world, layout
        self._undone: deque[Map] = deque(maxlen=_UNDO_DEPTH)
        self._redone: deque[Map] = deque(maxlen=_UNDO_DEPTH)
        self._stroke_began = layout

    @property
    def numbered(self) -> Thing | None:
        """Return the thing of which each agent needs one, such as a goal, if there is one."""
        return next((each for each in self.world.code.legend if len(each.characters) > 1), None)

    @property
    def agent_count(self) -> int:
        """Return how many there are up to the last that has a start, or a thing of its own."""
        owned = self.numbered.characters if self.numbered and self.numbered.owned else AGENT_NAMES
        marks = enumerate(zip(AGENT_NAMES, owned, strict=True), 1)
        return max((count for count, pair in marks if any(map(self.map.find, pair))), default=1)

    @property
    def goal_count(self) -> int:
        present = (count for count, name in enumerate(self._numbers, 1) if self.map.find(name))
        return max(self.agent_count, *present, 0)

    @property
    def unique(self) -> str:
        """Return the characters that a map has at most once."""
        marks = (each.characters for each in self.world.code.legend)
        return AGENT_NAMES + "".join(each for each in marks if len(each) > 1)

    @property
    def _numbers(self) -> str:
        return self.numbered.characters if self.numbered else ""

    @property
    def problems(self) -> list[str]:
        return list(map_problems(self.world, self.map))

    def paint(self, cells: list[Position], character: str, continuing: bool = False) -> None:
        """Paint cells, or move a start or a goal. A `continuing` stroke is one undo."""
        if not continuing:
            self._stroke_began = self.map
        rows, unique = list(self.map.rows), character in self.unique
        if unique:
            # From the stroke's start, so that what it is dragged across is not rubbed out.
            rows, cells = (
                [row.replace(character, FLOOR) for row in self._stroke_began.rows],
                cells[-1:],
            )
        for row, column in cells:
            if row < len(rows) and column < len(rows[0]):
                rows[row] = rows[row][:column] + character + rows[row][column + 1 :]
        noted = continuing and bool(self._undone) and self._undone[-1] is self._stroke_began
        self._change(rows, noted)

    def resize(self, height: int, width: int) -> None:
        """Add or cut at the bottom and right, so that other cells keep their learned values."""
        height, width = (min(max(side, 1), MAX_SIDE) for side in (height, width))
        rows = [*self.map.rows, *[""] * height][:height]
        self._change([row.ljust(width, FLOOR)[:width] for row in rows])

    def add_agent(self) -> None:
        """Put another start on the first free cell, and its goal on the last."""
        count, free = self.agent_count, self.map.find(FLOOR)
        if count == MAX_AGENTS:
            raise UserError(f"A map holds at most {MAX_AGENTS} agents.")
        if len(free) < 2:
            raise UserError(
                "There is no room for another agent. Clear two cells, or enlarge the map."
            )
        rows = [list(row) for row in self.map.rows]
        for (row, column), name in (
            (free[0], AGENT_NAMES[count]),
            (free[-1], self._numbers[count : count + 1]),
        ):
            if name and not self.map.find(name):
                rows[row][column] = name
        self._change(["".join(row) for row in rows])

    def remove_agent(self) -> None:
        """Remove the last agent, with the last goal."""
        if self.agent_count == 1:
            raise UserError("A map needs at least one agent.")
        start = AGENT_NAMES[self.agent_count - 1]
        goal = self._numbers[self.goal_count - 1 : self.goal_count] or start
        self._change([row.replace(start, FLOOR).replace(goal, FLOOR) for row in self.map.rows])

    def undo(self, *, redo: bool = False) -> None:
        source, sink = (self._redone, self._undone) if redo else (self._undone, self._redone)
        if source:
            sink.append(self.map)
            self.map = source.pop()

    def _change(self, rows: list[str], noted: bool = False) -> None:
        if tuple(rows) != self.map.rows:
            if not noted:
                self._undone.append(self.map)
            self._redone.clear()
            self.map = Map(tuple(rows))


@lru_cache(maxsize=4)
def map_problems(world: WorldPlugin, layout: Map) -> tuple[str, ...]:
    """Return a sentence for each thing that makes a map unplayable or pointless."""
    try:
        playable = read_map(str(layout), world)
    except UserError as error:
        return (str(error)[0].upper() + str(error)[1:],)
    with running_code_of(world.name):
        return tuple(result_of("map_problems", world.code.map_problems, playable) or ())
