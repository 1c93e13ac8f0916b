"""The methods with which a world's rules read and change the cells of its map."""

from itertools import pairwise
from typing import ClassVar

import numpy as np

from sim.compiling.primitives import (
    NOT_WHOLE,
    Names,
    copy_items,
    declared_index,
    refuse,
    unsigned,
    whole,
)
from sim.engine import grid, streams
from sim.engine.layout import DERIVED, FIXED, NONE, TRACE, Agent
from sim.records.fields import Span, field, link, span
from sim.worlds.contract.maps import CELL, CODE
from sim.worlds.contract.searching import Searching

_MAX_CHANGES = 256
_BLIND_DRAWS = 32


class Cells(Searching):
    """A cell is one number, and a thing is called by its name in the world's legend."""

    setting_new_maps: bool = field(False, role=FIXED)  # The scenario gives it, so it is not saved.
    _seed: int = field(0, 0, 2**32 - 1, role=TRACE)  # which decides where added agents start
    _marks: Span[int] = link(CODE, 1)  # a derived number for each cell, if a world of ours asks
    _HAS_MARKS: ClassVar[bool] = False
    # See `Terrain` for these four.
    _starting_cells: Span[int] = link(CODE, 1)
    _places: Span[int] = link(CELL, 1)
    _bounds: Span[int] = link(np.int64, 1)
    _starts: Span[int] = link(np.int64, 1)
    # The cells changed in this episode, which saves resetting them all. A full list is ignored.
    _change_count: int = field(0, role=DERIVED)
    _changes: Span[int] = span(0, _MAX_CHANGES, role=DERIVED)
    # See `grid.LEANINGS`. The rules have one, and `sense` uses the agent's.
    _rules_leaning: int = field(0, 0, grid.LEANINGS[-1], role=TRACE)
    _sensing: int = field(NONE, role=DERIVED)  # the leaning of the agent that is sensing

    # building.py sets these from the world's declarations.
    _THINGS: ClassVar[Names]
    _CODES: ClassVar[tuple[int, ...]]  # see `first_codes`
    _LEANS: ClassVar[bool]
    _CROWD: ClassVar[bool]  # It is a constant, so that a few agents run no code for crowds.
    _CHECKED: ClassVar[bool]  # False for built-in worlds, which the tests check instead

    def party_of(self, whom: int, viewer: Agent) -> int:
        """Return the party as which `viewer` knows the agent of this number.

        Up to eight agents, that is the same number. In a crowd it is 0 for itself, and else 1.
        """
        return self._party_of(whom, viewer)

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
        if self._CHECKED and unsigned(whole(cell)) >= unsigned(len(self._cells)):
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
        if self._is_counted(cell):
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
        kind = self._thing(thing)
        return self._present_bounds[kind + 1] - self._present_bounds[kind]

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
        kind, after = self._thing(thing), NONE
        codes = self._CODES[kind], self._CODES[kind + 1]
        if self._CHECKED and whole(cell) < 0 < self.present_count(thing):
            refuse("{} is not a cell of this map.", cell)
        while True:
            found = self._nearest_thing(cell, kind, codes, self._leaning(), after)
            if but == NONE or found != but:
                return cell if found == NONE else found
            after = found

    def nearest_agent(self, agent: Agent) -> int:
        """Return the cell of the nearest other agent, or its own cell if it is alone."""
        if self._CHECKED:
            self.content(agent.cell)
        found = self._nearest_other(agent, self._leaning())
        return agent.cell if found == NONE else found

    # Helpers. A `kind` is a thing's position in the legend, and a `place` an index into `_places`.

    def _party_of(self, whom: int, viewer: Agent) -> int:
        return int(whom != viewer.index) if self._CROWD else whom

    def _thing(self, name: str) -> int:
        return declared_index("thing", name, self._THINGS)

    def _leaning(self) -> int:
        if not self._LEANS:
            return 0
        return self._rules_leaning if self._sensing == NONE else self._sensing

    def _is_counted(self, cell: int) -> bool:
        """Say whether `_standing` has this cell. A few agents are quicker to go through."""
        inside = unsigned(cell) < unsigned(len(self._standing))
        return self._CROWD and self._standing_is_right and inside

    def _place_agent(self, agent: Agent, cell: int) -> None:
        agent.cell = cell
        if self._CROWD and self._standing_is_right:
            self._count_in(agent)

    def _kind_of(self, code: int) -> int:
        """Return the kind of thing that has this code, or NONE."""
        kind = NONE
        for first in self._CODES:
            kind += code >= first
        return kind

    def _open_places(self) -> tuple[int, int]:
        """Return the range of places that lists every open cell."""
        return self._bounds[len(self._bounds) - 2], len(self._places)

    def _change(self, cell: int, code: int) -> None:
        if unsigned(whole(cell)) >= unsigned(len(self._cells)):
            refuse("{} is not a cell of this map.", cell)
        if self.is_wall(cell):
            refuse("a wall can hold nothing, and cannot be cleared.")
        old, new = self._kind_of(self._cells[cell]), self._kind_of(code)
        if old != NONE:
            self._unlist_thing(cell, old, len(self._CODES) - 1)
        if new != NONE:
            self._list_thing(cell, new, len(self._CODES) - 1)
        self._cells[cell] = code
        if self._change_count < _MAX_CHANGES:
            self._changes[self._change_count] = cell
        self._change_count += 1

    def _reset_cells(self) -> None:
        if not self._change_count:
            return
        listed = self._change_count <= _MAX_CHANGES
        first, last = self._open_places()
        for each in range(self._change_count if listed else last - first):
            cell = self._changes[each] if listed else self._places[first + each]
            self._cells[cell] = self._starting_cells[cell]
        self._list_starting_things()

    def _list_starting_things(self) -> None:
        """Make the lists right for cells that are as the map has them."""
        for kind in range(len(self._CODES)):
            self._present_bounds[kind] = self._bounds[kind]
        copy_items(self._present, 0, self._places, 0, self._bounds[len(self._CODES) - 1])
        self._change_count = 0

    def _assume_any_cell_changed(self) -> None:
        """Make the lists right after the cells were set from outside. This is not compiled."""
        cells, end = np.asarray(self._cells), 0
        for kind, (first, last) in enumerate(pairwise(self._CODES)):
            found = np.flatnonzero((first <= cells) & (cells < last))
            np.asarray(self._present)[end : (end := end + len(found))] = found
            self._present_bounds[kind + 1] = end
        self._change_count = _MAX_CHANGES + 1
