"""A map being edited. It may be unplayable for a while, and says why."""

from collections import deque
from functools import lru_cache

from sim.engine.layout import AGENT_NAMES, MAX_AGENTS, agent_label
from sim.support.errors import UserError
from sim.worlds import WORLDS, maps
from sim.worlds.maps import FLOOR, GOAL_NAMES, MAX_SIDE, Map, Position

_UNDO_DEPTH = 500


class Draft:
    def __init__(self, world: str, layout: Map) -> None:
        self.world, self.map = world, layout
        self._undone: deque[Map] = deque(maxlen=_UNDO_DEPTH)
        self._redone: deque[Map] = deque(maxlen=_UNDO_DEPTH)
        self._stroke_began = layout

    @property
    def agent_count(self) -> int:
        """Up to the last that has a start or, in the garbage world, a place."""
        owned = GOAL_NAMES if self.world == "garbage" else AGENT_NAMES
        marks = enumerate(zip(AGENT_NAMES, owned, strict=True), 1)
        return max((count for count, pair in marks if any(map(self.map.find, pair))), default=1)

    @property
    def goal_count(self) -> int:
        present = (count for count, name in enumerate(GOAL_NAMES, 1) if self.map.find(name))
        return max(self.agent_count, *present, 0)

    @property
    def problems(self) -> list[str]:
        return list(_problems(self.world, self.map))

    def paint(self, cells: list[Position], character: str, continuing: bool = False) -> None:
        """A start or a goal moves, as there is one of each. A `continuing` stroke is one undo."""
        if not continuing:
            self._stroke_began = self.map
        rows, unique = list(self.map.rows), character in AGENT_NAMES + GOAL_NAMES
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
        """At the bottom and the right, so that every other cell keeps its place in the tables."""
        height, width = (min(max(side, 1), MAX_SIDE) for side in (height, width))
        rows = [*self.map.rows, *[""] * height][:height]
        self._change([row.ljust(width, FLOOR)[:width] for row in rows])

    def add_agent(self) -> None:
        """Its start and its goal go on the first and the last free cells."""
        count, free = self.agent_count, self.map.find(FLOOR)
        if count == MAX_AGENTS:
            raise UserError(f"A map holds at most {MAX_AGENTS} agents.")
        if len(free) < 2:
            raise UserError(
                "There is no room for another agent. Clear two cells, or enlarge the map."
            )
        rows = [list(row) for row in self.map.rows]
        for (row, column), name in (free[0], AGENT_NAMES[count]), (free[-1], GOAL_NAMES[count]):
            if not self.map.find(name):
                rows[row][column] = name
        self._change(["".join(row) for row in rows])

    def remove_agent(self) -> None:
        """The last one, with the last goal."""
        if self.agent_count == 1:
            raise UserError("A map needs at least one agent.")
        start, goal = AGENT_NAMES[self.agent_count - 1], GOAL_NAMES[self.goal_count - 1]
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
def _problems(world: str, layout: Map) -> tuple[str, ...]:
    try:
        WORLDS[world].check_map(Map.parse(str(layout)))
    except UserError as error:
        return (str(error)[0].upper() + str(error)[1:],)
    found, reached = [], set[Position]()
    for agent, start in enumerate(layout.starts):
        if start in reached:
            continue
        area = layout.distances(start).keys()
        reached |= area
        if world == "goals" and len(area & layout.goals) < len(area & layout.starts):
            found.append(f"{agent_label(agent)} is walled in with too few goals.")
        elif not area & layout.goals:
            found.append(f"{agent_label(agent)} cannot reach any collecting place.")
    for goal, cell in enumerate(layout.goals):
        if cell not in reached:
            found.append(f"No agent can reach {WORLDS[world].goal_name(goal)}.")
    if world == "garbage" and reached.isdisjoint(layout.find(maps.TRASH)):
        found.append("There is no trash that an agent can reach.")
    return tuple(found)
