"""Finds the nearest thing or agent, in a time that grows with neither the map nor the crowd.

A *kind* is a thing's position in the legend. An *order* says which of two equally near cells comes
first: it is one of `grid.LEANINGS`, plus SIDEWAYS if columns decide before rows.
"""

from itertools import product

import numpy as np
from numpy.typing import NDArray

from sim.compiling.primitives import WINDOW_COLUMNS, WINDOW_ROWS, copy_items, least_key
from sim.engine import grid
from sim.engine.layout import DERIVED, FIXED, MAX_AGENTS, MAX_THINGS, NONE, Agent, WorldState
from sim.records.fields import Span, field, link, span
from sim.worlds.contract.maps import CELL, CODE

_CELL_BITS, NO_RANK = 20, 1 << 40
_CELL_MASK, SIDEWAYS = (1 << _CELL_BITS) - 1, 1 << _CELL_BITS
_FEW = 16  # Going through this many cells is faster than any cleverer search.
_SPARSE = 128  # With more cells than this for each thing, a window would seldom hold one.
_REACH = WINDOW_ROWS // 2
_SPOT_BITS, _NO_KEY = 8, 0x7FFF


def rank_of(origin: int, cell: int, order: int) -> int:
    """Pack the distance to a cell and then its turn in an order into a number. Less is nearer."""
    down = grid.row_of(cell) - grid.row_of(origin)
    right = grid.column_of(cell) - grid.column_of(origin)
    turn = _transposed(cell) if order & SIDEWAYS else cell
    return (abs(down) + abs(right)) << _CELL_BITS | turn ^ order & _CELL_MASK


def ranked_cell(rank: int, order: int) -> int:
    turn = (rank ^ order) & _CELL_MASK
    return _transposed(turn) if order & SIDEWAYS else turn


def place_of(cell: int, cells: Span[int], first: int, last: int) -> int:
    """Return where a cell is or belongs in a sorted part of `cells`, by binary search."""
    size = last - first
    while size:  # No branch depends on the cells, as the processor could not predict it.
        half = size >> 1
        first += (size - half) * (cells[first + half] < cell)
        size = half
    return first


def _nearer(best: int, rank: int, beyond: int) -> int:
    return min(best, rank if beyond == NONE or rank > beyond else NO_RANK)


def _transposed(cell: int) -> int:
    return grid.cell_at(grid.column_of(cell), grid.row_of(cell))


def _window_row(order: int) -> int:
    return (order & 1) + (order >> _CELL_BITS - 1 << 1)


def _window_keys() -> NDArray[CODE]:
    """Return a key for each order and each spot of a window. It packs a rank and then the spot."""
    keys = np.full((2 * len(grid.LEANINGS), WINDOW_ROWS * WINDOW_COLUMNS), _NO_KEY, CODE)
    cells = [grid.cell_at(*each) for each in product(range(WINDOW_ROWS), range(WINDOW_COLUMNS))]
    for order in map(sum, product(grid.LEANINGS, (0, SIDEWAYS))):
        ranks = [rank_of(grid.cell_at(_REACH, _REACH), cell, order) for cell in cells]
        for turn, spot in enumerate(np.argsort(ranks)):
            if ranks[spot] >> _CELL_BITS <= _REACH:
                keys[_window_row(order), spot] = turn << _SPOT_BITS | spot
    return keys


WINDOW_KEYS = _window_keys()


class Searching(WorldState):
    """The cells, with lists of where the things and the agents are."""

    row_count: int = field(0, role=FIXED)
    column_count: int = field(0, role=FIXED)
    _cells: Span[int] = link(CODE, 1)
    # The cells that hold things now, kind by kind in reading order, and where each kind starts.
    _present: Span[int] = link(CELL, 1)
    _present_bounds: Span[int] = span(0, MAX_THINGS + 1, role=DERIVED)
    # In a crowd, how many agents stand in each cell, and one of them: between steps, the first.
    _standing: Span[int] = link(CODE, 1)
    _stander: Span[int] = link(np.uint8, 1)
    _standing_is_right: bool = field(False, role=DERIVED)
    _window_keys: Span[int] = link(CODE, 2)

    def _nearest_thing(
        self, origin: int, kind: int, codes: tuple[int, int], order: int, after: int
    ) -> int:
        """Return the nearest cell of a kind that ranks behind the cell `after`, or NONE.

        `codes` is the range of the kind's codes. If `after` is NONE, no cell is passed over.
        """
        first, last = self._present_bounds[kind], self._present_bounds[kind + 1]
        beyond, best = NONE if after == NONE else rank_of(origin, after, order), NO_RANK
        if last - first <= _FEW:
            for place in range(first, last):
                best = _nearer(best, rank_of(origin, self._present[place], order), beyond)
            return NONE if best == NO_RANK else ranked_cell(best, order)
        if (last - first) * _SPARSE > self.row_count * self.column_count:
            found = self._in_window(self._cells, origin, codes, order, after)
            if found != NONE:
                return found
        # Search down from the cell and then up, until the rows alone are farther than the best.
        start, row = place_of(origin, self._present, first, last), grid.row_of(origin)
        for place in range(start, last):
            if grid.row_of(self._present[place]) - row > best >> _CELL_BITS:
                break
            best = _nearer(best, rank_of(origin, self._present[place], order), beyond)
        for place in range(start - 1, first - 1, -1):
            if row - grid.row_of(self._present[place]) > best >> _CELL_BITS:
                break
            best = _nearer(best, rank_of(origin, self._present[place], order), beyond)
        return NONE if best == NO_RANK else ranked_cell(best, order)

    def _nearest_other(self, agent: Agent, order: int) -> int:
        """Return the cell of the nearest other agent, or NONE."""
        if self._standing_is_right:
            if self._standing[agent.cell] > 1:
                return agent.cell
            found = self._in_window(
                self._standing, agent.cell, (1, MAX_AGENTS + 1), order, agent.cell
            )
            if found != NONE:
                return found
        best = NO_RANK
        for other in self.agents:
            if other.index != agent.index:
                best = min(best, rank_of(agent.cell, other.cell, order))
        return NONE if best == NO_RANK else ranked_cell(best, order)

    def _in_window(
        self, numbers: Span[int], origin: int, wanted: tuple[int, int], order: int, after: int
    ) -> int:
        """Look at all the cells within _REACH at once, for one whose number is in a range."""
        corner, row, least = origin - _REACH * grid.STRIDE - _REACH, _window_row(order), 0
        if after != NONE:
            if rank_of(origin, after, order) >> _CELL_BITS > _REACH:
                return NONE
            down, right = divmod(after - corner, grid.STRIDE)
            least = self._window_keys[row, down * WINDOW_COLUMNS + right] + 1
        key = least_key(numbers, corner, grid.STRIDE, wanted, self._window_keys, row, least)
        down, right = divmod(key & (1 << _SPOT_BITS) - 1, WINDOW_COLUMNS)
        return corner + down * grid.STRIDE + right if key < _NO_KEY else NONE

    # Keeping the lists right

    def _unlist_thing(self, cell: int, kind: int, kinds: int) -> None:
        present, bounds = self._present, self._present_bounds
        place = place_of(cell, present, bounds[kind], bounds[kind + 1])
        if place < bounds[kind + 1]:
            copy_items(present, place, present, place + 1, bounds[kinds] - 1 - place)
            for later in range(kind, kinds):
                bounds[later + 1] -= 1

    def _list_thing(self, cell: int, kind: int, kinds: int) -> None:
        present, bounds = self._present, self._present_bounds
        place = place_of(cell, present, bounds[kind], bounds[kind + 1])
        if bounds[kinds] < len(present):
            copy_items(present, place + 1, present, place, bounds[kinds] - place)
            present[place] = cell
            for later in range(kind, kinds):
                bounds[later + 1] += 1

    def _count_agents(self) -> None:
        """Bring `_standing` and `_stander` up to date."""
        for index in range(self.agent_count - 1, -1, -1):
            agent = self.agents[index]
            if agent._counted_in != agent.cell:
                self._count_in(agent)
            self._stander[agent.cell] = index
        self._standing_is_right = True

    def _count_in(self, agent: Agent) -> None:
        if agent._counted_in != NONE:
            self._standing[agent._counted_in] -= 1
        self._standing[agent.cell] += 1
        self._stander[agent.cell], agent._counted_in = agent.index, agent.cell
