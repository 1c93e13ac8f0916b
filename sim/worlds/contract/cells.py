"""The methods with which a world's rules read and change the cells of its map."""

from typing import ClassVar

import numpy as np

from sim.compiling.primitives import NOT_WHOLE, Names, declared_index, refuse, unsigned, whole
from sim.engine import grid, streams
from sim.engine.layout import DERIVED, FIXED, NONE, TRACE, Agent, WorldState, party_of
from sim.records.fields import Span, field, link, span
from sim.worlds.contract.maps import CODE

_MAX_CHANGES, _MAX_EXTRAS = 256, 32
_CELL_BITS, _NO_RANK = 20, 1 << 40
_CELL_MASK = (1 << _CELL_BITS) - 1
_BLIND_DRAWS = 32
_FEW_PLACES = 16  # a linear search of this many is faster than a binary search


class Cells(WorldState):
    """A cell is one number, and a thing is called by its name in the world's legend."""

    row_count: int = field(0, role=FIXED)
    column_count: int = field(0, role=FIXED)
    setting_new_maps: bool = field(False, role=FIXED)  # The scenario gives it, so it is not saved.
    _seed: int = field(0, 0, 2**32 - 1, role=TRACE)  # which decides where added agents start
    _cells: Span[int] = link(CODE, 1)
    # In a crowd, how many agents stand in each cell. It saves going through all the agents.
    _standing: Span[int] = link(np.int16, 1)
    _standing_is_right: bool = field(False, role=DERIVED)
    # See `Terrain` for these four.
    _starting_cells: Span[int] = link(CODE, 1)
    _places: Span[int] = link(np.int64, 1)
    _bounds: Span[int] = link(np.int64, 1)
    _starts: Span[int] = link(np.int64, 1)
    # Two short lists save searching the whole map: the cells changed in this episode, and the
    # "extras", which hold a thing that the map does not have there. A full list is ignored.
    _change_count: int = field(0, role=DERIVED)
    _changes: Span[int] = span(0, _MAX_CHANGES, role=DERIVED)
    _extra_count: int = field(0, role=DERIVED)
    _extras: Span[int] = span(0, _MAX_EXTRAS, role=DERIVED)
    # See `grid.LEANINGS`. The rules have one, and `sense` uses the agent's.
    _rules_leaning: int = field(0, 0, grid.LEANINGS[-1], role=TRACE)
    _sensing: int = field(NONE, role=DERIVED)  # the leaning of the agent that is sensing

    # building.py sets these from the world's declarations.
    _THINGS: ClassVar[Names]
    _CODES: ClassVar[tuple[int, ...]]  # see `first_codes`
    _LEANS: ClassVar[bool]
    _CHECKED: ClassVar[bool]  # False for built-in worlds, which the tests check instead

    def party_of(self, whom: int, viewer: Agent) -> int:
        """Return the party as which `viewer` knows the agent of this number.

        Up to eight agents, that is the same number. In a crowd it is 0 for itself, and else 1.
        """
        return party_of(whom, viewer.index, self.agent_count)

    # Geometry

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
        """Return the Manhattan distance between two cells, which ignores walls."""
        rows, columns = self.offset(cell, other)
        return abs(rows) + abs(columns)

    def neighbour(self, cell: int, heading: int) -> int:
        """Return the next cell up (0), right (1), down (2) or left (3)."""
        return grid.neighbour(cell, heading & 3)

    # One cell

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
        """Return the owner or the number of the thing in a cell, or NONE if it is not there."""
        kind, code = self._thing(thing), self.content(cell)
        first, last = self._CODES[kind], self._CODES[kind + 1]
        return code - first if first <= code < last else NONE

    def agents_in(self, cell: int) -> int:
        """Return how many agents are in a cell."""
        if self._CHECKED and whole(cell) == NOT_WHOLE:
            refuse("{} is not a cell of this map.", cell)
        if self._standing_is_right and unsigned(cell) < unsigned(len(self._standing)):
            return self._standing[cell]
        count = 0
        for agent in self.agents:
            if agent.cell == cell:
                count += 1
        return count

    def put(self, cell: int, thing: str, which: int = 0) -> None:
        """Put a thing, with its owner or number, in place of whatever a cell holds."""
        kind = self._thing(thing)
        code = self._CODES[kind] + whole(which)
        if not self._CODES[kind] <= code < self._CODES[kind + 1]:
            refuse("there is no {} of owner or number {}.", thing, which)
        self._change(cell, code)

    def clear(self, cell: int) -> None:
        self._change(cell, grid.EMPTY)

    # The whole map

    def starting_count(self, thing: str) -> int:
        """Return how many of a thing the map starts with."""
        kind = self._thing(thing)
        return self._bounds[kind + 1] - self._bounds[kind]

    def starting_cell(self, thing: str, number: int) -> int:
        """Return one of the cells in which the map has a thing, by its number in reading order."""
        if not 0 <= whole(number) < self.starting_count(thing):
            refuse("the map has no {} of number {}.", thing, number)
        return self._places[self._bounds[self._thing(thing)] + number]

    def present_count(self, thing: str) -> int:
        """Return how many of a thing are on the map now."""
        kind, count = self._thing(thing), 0
        first, last, extras = self._where_to_search(kind)
        for place in range(first, last):
            if self._is_of(self._cells[self._places[place]], kind):
                count += 1
        for extra in range(extras):
            cell = self._extras[extra]
            counted = self._is_of(self._starting_cells[cell], kind)
            if self._is_of(self._cells[cell], kind) and not counted:
                count += 1
        return count

    def free_cell(self) -> int:
        """Return a random cell that has no thing and no agent, or NONE if there is none."""
        first, last = self._open_places()
        for _ in range(_BLIND_DRAWS):
            cell = self._places[first + streams.below(self, last - first)]
            if self._cells[cell] == grid.EMPTY and not self.agents_in(cell):
                return cell
        # Free cells are rare, so go through all cells (reservoir sampling).
        drawn, count = NONE, 0
        for place in range(first, last):
            cell = self._places[place]
            if self._cells[cell] == grid.EMPTY and not self.agents_in(cell):
                count += 1
                drawn = drawn if streams.below(self, count) else cell
        return drawn

    def nearest(self, cell: int, thing: str, but: int = NONE) -> int:
        """Return the nearest cell that has a thing, by `distance`, or `cell` if there is none.

        The cell `but` is passed over. Each agent draws once in a run how it breaks ties in `sense`:
        by the upper or the lower cell, and then by the left or the right. All other rules share
        one more such draw.
        """
        leaning = self._leaning()
        kind, best = self._thing(thing), _NO_RANK
        first, last, extras = self._where_to_search(kind)
        for extra in range(extras):
            best = min(best, self._rank(cell, self._extras[extra], kind, leaning, but))
        # Search down from the cell and then up, until the rows alone are farther than the best.
        start = self._place_near(cell, first, last)
        for place in range(start, last):
            if grid.row_of(self._places[place]) - grid.row_of(cell) > best >> _CELL_BITS:
                break
            best = min(best, self._rank(cell, self._places[place], kind, leaning, but))
        for place in range(start - 1, first - 1, -1):
            if grid.row_of(cell) - grid.row_of(self._places[place]) > best >> _CELL_BITS:
                break
            best = min(best, self._rank(cell, self._places[place], kind, leaning, but))
        return cell if best == _NO_RANK else (best & _CELL_MASK) ^ leaning

    def nearest_agent(self, agent: Agent) -> int:
        """Return the cell of the nearest other agent, or its own cell if it is alone."""
        leaning, best = self._leaning(), _NO_RANK
        for other in self.agents:
            if other.index != agent.index:
                distance = self.distance(agent.cell, other.cell)
                best = min(best, distance << _CELL_BITS | (other.cell ^ leaning))
        return agent.cell if best == _NO_RANK else (best & _CELL_MASK) ^ leaning

    # Helpers. A `kind` is a thing's position in the legend, and a `place` an index into `_places`.

    def _thing(self, name: str) -> int:
        return declared_index("thing", name, self._THINGS)

    def _leaning(self) -> int:
        if not self._LEANS:
            return 0
        return self._rules_leaning if self._sensing == NONE else self._sensing

    def _place_agent(self, agent: Agent, cell: int) -> None:
        agent.cell = cell
        if self._standing_is_right:
            self._count_in(agent)

    def _count_agents(self) -> None:
        """Bring `_standing` up to date. A few agents are quicker to go through, and have none."""
        if self.is_crowd:
            for agent in self.agents:
                self._count_in(agent)
            self._standing_is_right = True

    def _count_in(self, agent: Agent) -> None:
        if agent._counted_in != agent.cell:
            if agent._counted_in != NONE:
                self._standing[agent._counted_in] -= 1
            self._standing[agent.cell] += 1
            agent._counted_in = agent.cell

    def _is_of(self, code: int, kind: int) -> bool:
        first, last = self._CODES[kind], self._CODES[kind + 1]
        return unsigned(code - first) < unsigned(last - first)  # first <= code < last, but faster

    def _rank(self, cell: int, other: int, kind: int, leaning: int, but: int) -> int:
        """Pack the distance to `other` and then its cell into a number, if the thing is there."""
        there = self._is_of(self._cells[other], kind) and other != but
        return self.distance(cell, other) << _CELL_BITS | (other ^ leaning) if there else _NO_RANK

    def _open_places(self) -> tuple[int, int]:
        """Return the range of places that lists every open cell."""
        return self._bounds[len(self._bounds) - 2], len(self._places)

    def _where_to_search(self, kind: int) -> tuple[int, int, int]:
        """Return a range of places and a count of extras that cover every thing of a kind."""
        if self._extra_count <= _MAX_EXTRAS:
            return self._bounds[kind], self._bounds[kind + 1], self._extra_count
        first, last = self._open_places()
        return first, last, 0

    def _place_near(self, cell: int, first: int, last: int) -> int:
        """Return a place in this range that comes a little before `cell`, by binary search."""
        while last - first > _FEW_PLACES:
            middle = (first + last) // 2
            first, last = (middle, last) if self._places[middle] < cell else (first, middle)
        return first

    def _change(self, cell: int, code: int) -> None:
        if self.is_wall(cell):
            refuse("a wall can hold nothing, and cannot be cleared.")
        self._cells[cell] = code
        if self._change_count < _MAX_CHANGES:
            self._changes[self._change_count] = cell
        self._change_count += 1
        if self._extra_count <= _MAX_EXTRAS:
            self._list_extra(cell, code != grid.EMPTY and code != self._starting_cells[cell])

    def _list_extra(self, cell: int, is_extra: bool) -> None:
        """Remove a cell from the list of extras, and add it again if it is now an extra."""
        count = 0
        for extra in range(self._extra_count):
            self._extras[count] = self._extras[extra]
            if self._extras[extra] != cell:
                count += 1
        if is_extra and count < _MAX_EXTRAS:
            self._extras[count] = cell
        self._extra_count = count + 1 if is_extra else count

    def _reset_cells(self) -> None:
        listed = self._change_count <= _MAX_CHANGES
        first, last = self._open_places()
        for each in range(self._change_count if listed else last - first):
            cell = self._changes[each] if listed else self._places[first + each]
            self._cells[cell] = self._starting_cells[cell]
        self._change_count = self._extra_count = 0

    def _assume_any_cell_changed(self) -> None:
        """Ignore both lists for the rest of this episode, as the cells were set from outside."""
        self._change_count, self._extra_count = _MAX_CHANGES + 1, _MAX_EXTRAS + 1
