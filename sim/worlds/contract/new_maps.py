"""Draws a random map for each episode, for the setting `new_maps`. The drawing is compiled.

A new map has the size of the scenario's map, and as many agents, walls and things of each kind.
Every open cell can be reached. The map depends only on the state of the world's random stream.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from sim.engine import grid, streams
from sim.engine.layout import DERIVED, FIXED, NONE, TRACE, WorldState
from sim.records.fields import Span, field, link, span
from sim.records.record import Record
from sim.worlds.contract.maps import CELL, CODE, Terrain

_MARKED = int(np.iinfo(CODE).max)  # stands in a cell for a while, and is no thing's code
_TRIES = 16  # at laying the goals or a cluster well, and at each cell of a cluster
_BLOCKING = 0  # in place of a cluster's size, for a thing that agents cannot walk through


class MapDrawer(Record):
    """Writes a random map into a world's `Terrain`, and then into its cells."""

    rows: int = field(0, role=FIXED)
    columns: int = field(0, role=FIXED)
    wall_count: int = field(0, role=FIXED)
    world: WorldState = link(WorldState)
    world_cells: Span[int] = link(CODE, 1)
    # See `Terrain` for these four.
    cells: Span[int] = link(CODE, 1)
    places: Span[int] = link(CELL, 1)
    bounds: Span[int] = link(np.int64, 1)
    starts: Span[int] = link(np.int64, 1)
    codes: Span[int] = link(CODE, 1)  # of each thing on the map, kind by kind
    cluster_sizes: Span[int] = link(np.int64, 1)  # for each kind of thing
    # The rest is working memory. Walls that touch, even by a corner, form a group (union-find).
    parents: Span[int] = link(np.int32, 1)  # leads from a wall to its group; the border's is 0
    groups: Span[int] = span(0, 4, role=DERIVED)  # those beside the cell that is being tried
    cluster: Span[int] = link(np.int64, 1)  # the cells of the cluster that is growing

    def draw(self) -> None:
        for _ in range(_TRIES):  # On a narrow map, some goals may have to be in the way.
            if self._lay_walls_and_goals():
                break
        for kind in range(len(self.cluster_sizes)):
            size, last = self.cluster_sizes[kind], self.bounds[kind + 1]
            if size != _BLOCKING:
                for place in range(self.bounds[kind], last, size):
                    self._lay_cluster(self.codes[place], min(size, last - place))
        for agent in range(len(self.starts)):
            self.starts[agent] = self._empty_cell()
            self.cells[self.starts[agent]] = _MARKED
        for cell in self.starts:
            self.cells[cell] = grid.EMPTY
        self._list_places()

    def _empty_cell(self) -> int:
        """Return a random empty cell. There is one, as all fitted on the scenario's map."""
        while True:
            number = streams.below(self.world, self.rows * self.columns)
            cell = grid.cell_at(number // self.columns, number % self.columns)
            if self.cells[cell] == grid.EMPTY:
                return cell

    # Walls and goals, which must not cut the floor in two

    def _lay_walls_and_goals(self) -> bool:
        """Lay them on an empty map, and say whether every goal is out of the way."""
        for row in range(self.rows):
            for column in range(self.columns):
                self.cells[grid.cell_at(row, column)] = grid.EMPTY
        for _ in range(self.wall_count):
            self._lay_wall()
        all_aside = True
        for kind in range(len(self.cluster_sizes)):
            if self.cluster_sizes[kind] == _BLOCKING:
                for place in range(self.bounds[kind], self.bounds[kind + 1]):
                    all_aside &= self._lay_goal(self.codes[place])
        return all_aside

    def _lay_wall(self) -> None:
        cell = self._empty_cell()
        while self._would_cut(cell):  # This ends, as a connected floor always has a cell to spare.
            cell = self._empty_cell()
        self._block(cell, grid.WALL)

    def _lay_goal(self, code: int) -> bool:
        """Lay a goal, and say whether it is out of the way. An agent stops at a free goal."""
        cell, aside = NONE, False
        for _ in range(2 * self.rows * self.columns):
            cell = self._empty_cell()
            aside = not (self._would_cut(cell) or self._would_shut_in_goal(cell))
            if aside:
                break
        self._block(cell, code)
        return aside

    def _would_cut(self, cell: int) -> bool:
        """Say whether a wall here would close a ring of walls. Note the groups that it touches."""
        closes_ring = False
        for heading in range(4):
            # From each open side, look clockwise for a wall that comes before the next open side.
            side, next_side = grid.neighbour(cell, heading), grid.neighbour(cell, (heading + 1) & 3)
            corner = side + next_side - cell
            found = next_side if self.cells[corner] == grid.EMPTY else corner
            self.groups[heading] = NONE
            if self.cells[side] == grid.EMPTY and self.cells[found] != grid.EMPTY:
                self.groups[heading] = self._group_of(found)
                for earlier in range(heading):
                    closes_ring |= self.groups[earlier] == self.groups[heading]
        return closes_ring

    def _would_shut_in_goal(self, cell: int) -> bool:
        for heading in range(4):
            beside = grid.neighbour(cell, heading)
            if self.cells[beside] >= grid.FIRST_THING and self._sides_with(beside, grid.EMPTY) == 1:
                return True
        return False

    def _block(self, cell: int, code: int) -> None:
        """Fill the cell that `_would_cut` tried last, and join the groups beside it."""
        joined = cell
        for group in self.groups:
            joined = joined if group == NONE else min(joined, group)
        for group in self.groups:
            if group != NONE:
                self.parents[group] = joined
        self.cells[cell], self.parents[cell] = code, joined

    def _group_of(self, wall: int) -> int:
        while self.parents[wall] != wall:
            self.parents[wall] = self.parents[self.parents[wall]]  # shortens the next search
            wall = self.parents[wall]
        return wall

    # Other things

    def _lay_cluster(self, code: int, size: int) -> None:
        """Lay things side by side, apart from others of their kind. With no room, scatter them."""
        for _ in range(_TRIES if size > 1 else 0):
            grown = self._grow_cluster(code, size)
            for member in range(grown):
                self.cells[self.cluster[member]] = code if grown == size else grid.EMPTY
            if grown == size:
                return
        for _ in range(size):
            self.cells[self._empty_cell()] = code

    def _grow_cluster(self, code: int, size: int) -> int:
        """Mark up to `size` cells that touch each other but no such thing. Return how many."""
        cell, count = self._empty_cell(), 0
        for _ in range(_TRIES * size):
            if self.cells[cell] == grid.EMPTY and not self._sides_with(cell, code):
                self.cells[cell], self.cluster[count] = _MARKED, cell
                count += 1
            if count == 0 or count == size:
                break
            way = streams.below(self.world, 4 * count)
            cell = grid.neighbour(self.cluster[way >> 2], way & 3)
        return count

    def _sides_with(self, cell: int, code: int) -> int:
        count = 0
        for heading in range(4):
            count += 1 if self.cells[grid.neighbour(cell, heading)] == code else 0
        return count

    def _list_places(self) -> None:
        """Copy the map into the world's cells, and list its open cells and each kind of thing."""
        kinds = len(self.cluster_sizes)
        listed = self.bounds[kinds]
        for row in range(self.rows):
            for cell in range(grid.cell_at(row, 0), grid.cell_at(row, self.columns)):
                self.world_cells[cell] = self.cells[cell]
                if self.cells[cell] != grid.WALL:
                    self.places[listed] = cell
                    listed += 1
        for kind in range(kinds):
            listed, last = self.bounds[kind], self.bounds[kind + 1]
            place = self.bounds[kinds]
            while listed < last:
                code = self.cells[self.places[place]]
                if self.codes[self.bounds[kind]] <= code <= self.codes[last - 1]:
                    self.places[listed] = self.places[place]
                    listed += 1
                place += 1


def _draw_new_map(world: Any) -> None:
    world._map_stream = world.stream
    world._drawer.draw()
    world._list_starting_things()


# What a world's class gains with `new_maps`. Without the setting, none of this is compiled.
DRAWING_MEMBERS = {
    "_map_stream": field(0, role=TRACE),  # the state of the stream from which the map was drawn
    "_drawer": link(MapDrawer),
    "_reset_cells": _draw_new_map,
}


def room_for_map(terrain: Terrain) -> list[NDArray[Any]]:
    """Return the parts of a terrain that new maps overwrite.

    Copies of them are in the run's state, so the episode's map rewinds and forks with the rest.
    """
    return [terrain.cells, terrain.starts, terrain.places]


def attach_drawer(world: Any, room: list[NDArray[Any]], model: Terrain) -> Terrain:
    """Let a world draw maps like `model` in copies of `room_for_map`. Return its terrain."""
    (cells, starts, places), size = room, len(model.cells)
    terrain = Terrain(cells, places, model.bounds, starts)
    things = model.places[: model.bounds[-2]]
    drawer: Any = MapDrawer._over()
    drawer.rows, drawer.columns = world.plan.layout.height, world.plan.layout.width
    drawer.wall_count = drawer.rows * drawer.columns - (len(model.places) - len(things))
    drawer.world = WorldState._over(world._bytes)  # A link to `world` itself would form a cycle.
    drawer.world_cells = np.asarray(world._cells)
    drawer.cells, drawer.places, drawer.bounds, drawer.starts = terrain
    drawer.codes = np.sort(model.cells[things])
    goal = _BLOCKING if world.exclusive_goals else 1
    sizes = [goal if len(each.characters) > 1 else each.cluster for each in world.legend]
    drawer.cluster_sizes = np.array([min(each, size) for each in sizes], np.int64)
    drawer.parents, drawer.cluster = np.zeros(size, np.int32), np.zeros(len(things), np.int64)
    world._drawer = drawer
    return terrain


def draw_map_again(world: Any) -> None:
    """Draw the episode's map again, as a saved run keeps only the stream that it came from."""
    if world.setting("new_maps"):
        stream, world.stream = world.stream, world._map_stream
        world._drawer.draw()
        world.stream = stream
