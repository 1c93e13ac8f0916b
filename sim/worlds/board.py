"""All that a world's rules can do and ask. Every number that a rule passes in is checked here."""

from typing import Any, ClassVar, Generic, TypeVar

import numpy as np

from sim.compiling.fields import Span, field, link, span
from sim.compiling.primitives import (
    NOT_WHOLE,
    Names,
    position,
    refuse,
    refuse_name,
    setting_of,
    signed,
    unsigned,
    whole,
)
from sim.compiling.records import Records
from sim.engine import grid, senses, streams
from sim.engine.layout import (
    DERIVED,
    FIXED,
    MAX_AGENTS,
    MOVED,
    NONE,
    SENSE_WORDS,
    TRACE,
    Agent,
    WorldState,
)

Body = TypeVar("Body", bound=Agent)

_NOTED_CHANGES = 256  # with more in an episode, the whole map is laid again
_NOTED_STRAYS = 32
_CELL_BITS, _NO_RANK = 20, 1 << 40
_COLUMN_MASK = grid.STRIDE - 1
# A leaning is the bits to flip in a cell, so that the preferred of several has the least number.
LEANINGS = (0, _COLUMN_MASK, _COLUMN_MASK * grid.STRIDE, (1 << _CELL_BITS) - 1)
_BLIND_DRAWS = 32
_FEW_PLACES = 16  # are quicker to go through than to halve


class Board(WorldState, Generic[Body]):
    """A cell is one number, and a thing, sense, event or tally goes by its declared name."""

    agents: Records[Body] = link(Agent, 1)
    row_count: int = field(0, role=FIXED)
    column_count: int = field(0, role=FIXED)
    _cells: Span[int] = link(np.uint8, 1)
    _starting_cells: Span[int] = link(np.uint8, 1)
    _places: Span[int] = link(np.int64, 1)
    _bounds: Span[int] = link(np.int64, 1)
    _starts: Span[int] = link(np.int64, 1)
    # Two columns of `sense_plan` on their own, which are quicker to read, and all senses at 0.
    _sense_words: Span[int] = link(np.int64, 1)
    _sense_shifts: Span[int] = link(np.int64, 1)
    _blank_words: Span[int] = span(0, SENSE_WORDS, role=FIXED)
    _stray_count: int = field(0, role=DERIVED)  # with more than are noted, all cells are searched
    _strays: Span[int] = span(0, _NOTED_STRAYS, role=DERIVED)  # things off the map's own places
    _change_count: int = field(0, role=DERIVED)
    _changes: Span[int] = span(0, _NOTED_CHANGES, role=DERIVED)
    # Each agent's leaning, and last the rules' own. They follow from the seed, so go unhashed.
    _leanings: Span[int] = span(0, MAX_AGENTS + 1, role=TRACE, low=0, high=LEANINGS[-1])
    _sensing: int = field(NONE, role=DERIVED)  # the agent for which `sense` is running

    # Filled in from the world's declarations.
    _THINGS: ClassVar[Names]
    _CODES: ClassVar[tuple[int, ...]]
    _SENSES: ClassVar[Names]
    _EVENTS: ClassVar[Names]
    _TALLIES: ClassVar[Names]
    _HEADINGS: ClassVar[tuple[int, ...]]
    _LEANS: ClassVar[bool]
    _CHECKED: ClassVar[bool]  # the built-in worlds' senses and agents are checked by the tests

    def setting(self, name: str) -> Any:
        """Return a setting's present value."""
        return setting_of(self, name)

    # Chance

    def uniform(self) -> float:
        """Return a number in [0, 1) from the world's random stream."""
        return streams.uniform(self)

    def below(self, count: int) -> int:
        """Return one of 0 to `count` − 1, by the world's random stream."""
        if whole(count) < 1:
            refuse("below takes a whole number from 1, not {}.", count)
        return streams.below(self, whole(count))

    def draw_lots(self, cell: int) -> Body:
        """Return one of the agents in a cell."""
        there = 0
        for agent in self.agents:
            there |= (agent.cell == cell) << agent.index
        if not there:
            refuse("no agent is in that cell, so none can be drawn.")
        return self.agents[streams.one_of(self, there)]

    def free_cell(self) -> int:
        """Return a cell drawn evenly from those with no thing and no agent, or NONE."""
        first, last = self._bounds[len(self._bounds) - 2], len(self._places)
        for _ in range(_BLIND_DRAWS):
            cell = self._places[first + streams.below(self, last - first)]
            if self._cells[cell] == grid.EMPTY and not self.agents_in(cell):
                return cell
        drawn, count = NONE, 0
        for place in range(first, last):
            cell = self._places[place]
            if self._cells[cell] == grid.EMPTY and not self.agents_in(cell):
                count += 1
                drawn = drawn if streams.below(self, count) else cell
        return drawn

    # Cells

    def content(self, cell: int) -> int:
        """Return 0 for an empty cell, 1 for a wall, and from 2 on the things in legend order."""
        if unsigned(whole(cell)) >= unsigned(len(self._cells)):
            refuse("{} is not a cell of this map.", cell)
        return self._cells[cell]

    def is_wall(self, cell: int) -> bool:
        return self.content(cell) == grid.WALL

    def has(self, cell: int, thing: str) -> bool:
        return self.which(cell, thing) != NONE

    def which(self, cell: int, thing: str) -> int:
        """Return the owner or the number, from 0, of such a thing in a cell; NONE if none is."""
        kind, code = self._thing(thing), self.content(cell)
        return (
            code - self._CODES[kind] if self._CODES[kind] <= code < self._CODES[kind + 1] else NONE
        )

    def put(self, cell: int, thing: str, which: int = 0) -> None:
        """Put a thing, with its owner or number, in place of whatever a cell holds."""
        kind = self._thing(thing)
        code = self._CODES[kind] + whole(which)
        if not self._CODES[kind] <= code < self._CODES[kind + 1]:
            refuse("there is no {} of owner or number {}.", thing, which)
        self._change(cell, code)

    def clear(self, cell: int) -> None:
        self._change(cell, grid.EMPTY)

    def nearest(self, cell: int, thing: str) -> int:
        """Return the nearest such thing's cell, by steps, or else `cell`.

        Of equally near ones, an agent that senses takes the upper or the lower, and then the left
        or the right, as it has drawn for this run. The other rules share a draw of their own.
        """
        viewer = MAX_AGENTS if self._sensing == NONE else self._sensing
        leaning = self._leanings[viewer] if self._LEANS else 0
        kind, known = self._thing(thing), self._stray_count <= _NOTED_STRAYS
        part = kind if known else len(self._bounds) - 2
        low, high, best = self._bounds[part], self._bounds[part + 1], _NO_RANK
        for stray in range(self._stray_count * known):
            best = min(best, self._rank(cell, self._strays[stray], kind, leaning))
        # The places are in reading order, so the search goes down from the cell and then up.
        start, end = low, high
        while end - start > _FEW_PLACES:
            middle = (start + end) // 2
            start, end = (middle, end) if self._places[middle] < cell else (start, middle)
        for place in range(start, high):
            if grid.row_of(self._places[place]) - grid.row_of(cell) > best >> _CELL_BITS:
                break
            best = min(best, self._rank(cell, self._places[place], kind, leaning))
        for place in range(start - 1, low - 1, -1):
            if grid.row_of(cell) - grid.row_of(self._places[place]) > best >> _CELL_BITS:
                break
            best = min(best, self._rank(cell, self._places[place], kind, leaning))
        return cell if best == _NO_RANK else (best & (1 << _CELL_BITS) - 1) ^ leaning

    def _rank(self, cell: int, other: int, kind: int, leaning: int) -> int:
        """Return a number that is least for the nearest such thing, and ends in its cell."""
        there = self._is_of(self._cells[other], kind)
        return self.distance(cell, other) << _CELL_BITS | (other ^ leaning) if there else _NO_RANK

    def starting_count(self, thing: str) -> int:
        """Return how many of a thing the map has."""
        kind = self._thing(thing)
        return self._bounds[kind + 1] - self._bounds[kind]

    def starting_cell(self, thing: str, number: int) -> int:
        """Return one of the cells in which the map has a thing, by its number in reading order."""
        if not 0 <= whole(number) < self.starting_count(thing):
            refuse("the map has no {} of number {}.", thing, number)
        return self._places[self._bounds[self._thing(thing)] + number]

    def present_count(self, thing: str) -> int:
        """Return how many of a thing lie on the board now."""
        kind, known = self._thing(thing), self._stray_count <= _NOTED_STRAYS
        part, count = kind if known else len(self._bounds) - 2, 0
        for place in range(self._bounds[part], self._bounds[part + 1]):
            count += self._is_of(self._cells[self._places[place]], kind)
        for stray in range(self._stray_count * known):
            cell = self._strays[stray]
            counted = self._is_of(self._starting_cells[cell], kind)
            count += self._is_of(self._cells[cell], kind) and not counted
        return count

    def _is_of(self, code: int, kind: int) -> bool:
        first, last = self._CODES[kind], self._CODES[kind + 1]
        return unsigned(code - first) < unsigned(last - first)

    def row_of(self, cell: int) -> int:
        return grid.row_of(cell)

    def column_of(self, cell: int) -> int:
        return grid.column_of(cell)

    def cell_at(self, row: int, column: int) -> int:
        if not (0 <= whole(row) < self.row_count and 0 <= whole(column) < self.column_count):
            refuse("row {}, column {} is off the map.", row, column)
        return grid.cell_at(row, column)

    def offset(self, cell: int, other: int) -> tuple[int, int]:
        """Return how many rows down and columns to the right `other` lies."""
        if self._CHECKED and min(cell, other) < 0:
            refuse("there is no way between the cells {} and {}.", cell, other)
        return grid.row_of(other) - grid.row_of(cell), grid.column_of(other) - grid.column_of(cell)

    def distance(self, cell: int, other: int) -> int:
        """Return the steps between two cells, were there no walls."""
        rows, columns = self.offset(cell, other)
        return abs(rows) + abs(columns)

    def neighbour(self, cell: int, heading: int) -> int:
        """Return the next cell up (0), right (1), down (2) or left (3)."""
        return grid.neighbour(cell, heading & 3)

    def agents_in(self, cell: int) -> int:
        if self._CHECKED and whole(cell) == NOT_WHOLE:
            refuse("{} is not a cell of this map.", cell)
        count = 0
        for agent in self.agents:
            count += agent.cell == cell
        return count

    # Acting

    def move(self, agent: Agent) -> None:
        """Move an agent as its action says, unless a wall is in the way. Cells can be shared."""
        heading = self._HEADINGS[agent.action] if 0 <= agent.action < self.action_count else NONE
        if heading != NONE and not self.is_wall(grid.neighbour(agent.cell, heading)):
            agent.heading, agent.cell = heading, grid.neighbour(agent.cell, heading)

    def pay(self, causer: Agent, payee: int, amount: float) -> None:
        """Pay the agent numbered `payee` for what `causer` did."""
        if not (0 <= whole(payee) < self.agent_count and abs(amount) < np.inf):
            refuse("pay takes an agent's number and a finite amount, not {} and {}.", payee, amount)
        if self._CHECKED and not self.episode_step:
            refuse("no step has been taken that this could pay for. Pay in act.")
        causer.paid[payee] += amount
        causer.earned[payee] += amount
        self.agents[payee].reward += amount
        self.agents[payee].score += amount

    def pay_task(self, agent: Agent, task: int, amount: float, ends: bool = False) -> None:
        """Pay an agent's table for a task what the step would pay, were that the only task."""
        if not (0 <= whole(task) < self.task_count and abs(amount) < np.inf):
            refuse("pay_task takes a task's number and a finite amount, not {}, {}.", task, amount)
        agent.task_pay[task] += amount
        agent.tasks_ended |= ends << task

    def settle(self, agent: Agent, goal: int) -> None:
        """Give an agent a goal for the rest of the episode, which ends all its tasks."""
        if not 0 <= whole(goal) < self.goal_count:
            refuse("there is no goal {}.", goal)
        agent.goal, agent.tasks_ended = goal, (1 << self.task_count) - 1
        self.taken_goals |= 1 << goal

    def note(self, agent: Agent, event: str) -> None:
        found = position(self._EVENTS, event)
        if found == NONE:
            refuse_name("event", event, self._EVENTS)
        agent.events |= MOVED << 1 + found

    def count(self, agent: Agent, tally: str, amount: float = 1.0) -> None:
        if not abs(amount) < np.inf:
            refuse("{} must be counted in finite amounts, not {}.", tally, amount)
        agent.tallies[self._tally(tally)] += amount

    def tally(self, agent: Agent, tally: str) -> float:
        """Return an agent's count so far in this episode."""
        return agent.tallies[self._tally(tally)]

    def total_score(self) -> float:
        """Return all that the agents have been paid in this episode."""
        total = 0.0
        for agent in self.agents:
            total += agent.score
        return total

    # Sensing

    def set_sense(self, agent: Agent, name: str, value: int, index: int = 0) -> None:
        """Set what an agent senses for its next choice. A sense that is not set reads 0."""
        found, change = position(self._SENSES, name), whole(value)
        if found == NONE:
            refuse_name("sense", name, self._SENSES)
        slot, plan = found * senses.MAX_COPIES + whole(index), self.sense_plan
        if self._CHECKED:
            known = 0 <= whole(index) < senses.MAX_COPIES
            if not (known and plan[slot, senses.LOW] <= change <= plan[slot, senses.HIGH]):
                refuse("the sense {} (index {}) is not declared to reach {}.", name, index, value)
            change -= senses.read_sense(plan, agent.words, slot)  # it may have been set before
        word, shift = self._sense_words[slot], self._sense_shifts[slot]
        agent.words[word] = signed(unsigned(agent.words[word]) + unsigned(change << shift))

    def forbid(self, agent: Agent, action: int) -> None:
        """Make an action illegal for an agent's next choice. The last action is always legal."""
        if not 0 <= whole(action) < self.action_count - 1:
            refuse("forbid takes the number of any action but the last, not {}.", action)
        agent.legal &= ~(1 << action)

    def _thing(self, name: str) -> int:
        found = position(self._THINGS, name)
        if found == NONE:
            refuse_name("thing", name, self._THINGS)
        return found

    def _tally(self, name: str) -> int:
        found = position(self._TALLIES, name)
        if found == NONE:
            refuse_name("tally", name, self._TALLIES)
        return found

    def _change(self, cell: int, code: int) -> None:
        if self.is_wall(cell):
            refuse("a wall can hold nothing, and cannot be cleared.")
        self._cells[cell] = code
        if self._change_count < _NOTED_CHANGES:
            self._changes[self._change_count] = cell
        self._change_count += 1
        if self._stray_count <= _NOTED_STRAYS:
            self._note_stray(cell, code != grid.EMPTY and code != self._starting_cells[cell])

    def _note_stray(self, cell: int, strays: bool) -> None:
        count = 0
        for each in range(self._stray_count):
            self._strays[count] = self._strays[each]
            count += self._strays[each] != cell
        if strays and count < _NOTED_STRAYS:
            self._strays[count] = cell
        self._stray_count = count + strays

    def _lay_map(self) -> None:
        """Put every cell back as the map has it."""
        noted = self._change_count <= _NOTED_CHANGES
        first = self._bounds[len(self._bounds) - 2]
        for each in range(self._change_count if noted else len(self._places) - first):
            cell = self._changes[each] if noted else self._places[first + each]
            self._cells[cell] = self._starting_cells[cell]
        self._change_count = self._stray_count = 0

    def _doubt_cells(self) -> None:
        """Assume the worst of the cells for this episode, after they were set from outside."""
        self._change_count, self._stray_count = _NOTED_CHANGES + 1, _NOTED_STRAYS + 1
