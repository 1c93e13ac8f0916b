"""A map that is being edited, with undo. It may be unplayable for a while, and can say why."""

from collections import deque
from functools import lru_cache

from sim.engine.layout import AGENT_LETTERS, MAX_PARTIES
from sim.plugins.failures import running_code_of
from sim.plugins.plugin import WorldPlugin
from sim.scenarios.reading import read_map
from sim.support.errors import UserError
from sim.worlds.contract.declarations import Thing
from sim.worlds.contract.maps import FLOOR, MAX_SIDE, Map, Position
from sim.worlds.contract.mistakes import result_of
from sim.worlds.contract.population import POPULATION, marks_needed, populated

_UNDO_DEPTH = 500


class MapDraft:
    def __init__(self, world: WorldPlugin, layout: Map, population: int = 0, seed: int = 0) -> None:
        """A `population` of more agents than the map has letters is placed by `seed`."""
        self.world, self.map, self._population, self._seed = world, layout, population, seed
        self._undo_stack: deque[tuple[Map, int]] = deque(maxlen=_UNDO_DEPTH)
        self._redo_stack: deque[tuple[Map, int]] = deque(maxlen=_UNDO_DEPTH)
        self._before_stroke = layout

    @property
    def numbered(self) -> Thing | None:
        """Return the kind of thing that is numbered on the map, such as a goal, or None."""
        return next((each for each in self.world.code.legend if len(each.characters) > 1), None)

    @property
    def agent_count(self) -> int:
        """Return the number, from 1, of the last agent whose start or own thing is on the map."""
        owned = self.numbered.characters if self.numbered and self.numbered.owned else AGENT_LETTERS
        marks = enumerate(zip(AGENT_LETTERS, owned, strict=True), 1)
        return max((count for count, pair in marks if any(map(self.map.find, pair))), default=1)

    @property
    def population(self) -> int:
        """Return the number of agents if the map has too few letters for them, and else 0."""
        return self._population if self._population > self.agent_count else 0

    def with_everyone(self) -> Map:
        """Return the map with its whole population. Raise if that does not fit."""
        return populated(self.map, marks_needed(self.world.code), self.population, self._seed)

    @property
    def goal_count(self) -> int:
        present = (count for count, name in enumerate(self._numbers, 1) if self.map.find(name))
        return max([self.agent_count, *present])

    @property
    def unique(self) -> str:
        """Return the characters that a map has at most once."""
        marks = (each.characters for each in self.world.code.legend)
        return AGENT_LETTERS + "".join(each for each in marks if len(each) > 1)

    @property
    def _numbers(self) -> str:
        return self.numbered.characters if self.numbered else ""

    @property
    def problems(self) -> list[str]:
        if problems := map_problems(self.world, self.map):
            return list(problems)
        try:
            self.with_everyone()
        except UserError as error:
            return [_sentence(error)]
        return []

    def paint(self, cells: list[Position], character: str, continuing: bool = False) -> None:
        """Paint cells, or move a start or a goal. With `continuing`, extend the last stroke."""
        if not continuing:
            self._before_stroke = self.map
        rows = list(self.map.rows)
        if character in self.unique:
            # Start from the map before the stroke, so that dragging does not erase other cells.
            rows = [row.replace(character, FLOOR) for row in self._before_stroke.rows]
            cells = cells[-1:]
        for row, column in cells:
            if row < len(rows) and column < len(rows[0]):
                rows[row] = rows[row][:column] + character + rows[row][column + 1 :]
        # A whole stroke is undone at once.
        last_undo = self._undo_stack[-1][0] if self._undo_stack else None
        self._change(rows, same_undo=continuing and last_undo is self._before_stroke)

    def resize(self, height: int, width: int) -> None:
        """Add or cut at the bottom and right, so that other cells keep their learned values."""
        height, width = (min(max(side, 1), MAX_SIDE) for side in (height, width))
        rows = [*self.map.rows, *[""] * height][:height]
        self._change([row.ljust(width, FLOOR)[:width] for row in rows])

    def set_agents(self, count: object) -> None:
        """Have this many agents. Up to 8 get letters, unless the seed already places some."""
        wanted, before = int(POPULATION.parse(count)), (self.map, self._population)
        lettered = MapDraft(self.world, self.map)
        while lettered.agent_count > wanted:
            lettered.remove_agent()
        while lettered.agent_count < wanted <= MAX_PARTIES and not self.population:
            lettered.add_agent()
        self.map, self._population = lettered.map, wanted if wanted > lettered.agent_count else 0
        if (self.map, self._population) != before:
            self._undo_stack.append(before)
            self._redo_stack.clear()

    def add_agent(self) -> None:
        """Put another start on the first free cell, and its goal on the last."""
        count, free = self.agent_count, self.map.find(FLOOR)
        if count == MAX_PARTIES:
            raise UserError(f"A map has letters for at most {MAX_PARTIES} agents.")
        if len(free) < 2:
            raise UserError(
                "There is no room for another agent. Clear two cells, or enlarge the map."
            )
        rows = [list(row) for row in self.map.rows]
        start, goal = AGENT_LETTERS[count], self._numbers[count : count + 1]
        for (row, column), name in (free[0], start), (free[-1], goal):
            if name and not self.map.find(name):
                rows[row][column] = name
        self._change(["".join(row) for row in rows])

    def remove_agent(self) -> None:
        """Remove the last agent, with the last goal."""
        if self.agent_count == 1:
            raise UserError("A map needs at least one agent.")
        start = AGENT_LETTERS[self.agent_count - 1]
        goal = self._numbers[self.goal_count - 1 : self.goal_count] or start
        self._change([row.replace(start, FLOOR).replace(goal, FLOOR) for row in self.map.rows])

    def undo(self, *, redo: bool = False) -> None:
        source = self._redo_stack if redo else self._undo_stack
        target = self._undo_stack if redo else self._redo_stack
        if source:
            target.append((self.map, self._population))
            self.map, self._population = source.pop()

    def _change(self, rows: list[str], same_undo: bool = False) -> None:
        if tuple(rows) != self.map.rows:
            if not same_undo:
                self._undo_stack.append((self.map, self._population))
            self._redo_stack.clear()
            self.map = Map(tuple(rows))


def _sentence(error: UserError) -> str:
    return str(error)[0].upper() + str(error)[1:]


@lru_cache(maxsize=4)
def map_problems(world: WorldPlugin, layout: Map) -> tuple[str, ...]:
    """Return a sentence for each thing that makes a map unplayable or pointless."""
    try:
        playable = read_map(str(layout), world)
    except UserError as error:
        return (_sentence(error),)
    with running_code_of(world.name):
        return tuple(result_of("map_problems", world.code.map_problems, playable) or ())
