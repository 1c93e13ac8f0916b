"""What a map's cells hold at the start of each episode, in the form that the rules read."""

from collections.abc import Sequence
from functools import lru_cache
from itertools import accumulate
from typing import Any, NamedTuple, cast

import numpy as np
from numpy.typing import NDArray

from sim.engine import grid
from sim.engine.layout import AGENT_NAMES, NONE
from sim.worlds.contract.declarations import Thing
from sim.worlds.maps import FLOOR, WALL, Map


class Terrain(NamedTuple):
    cells: NDArray[np.uint8]  # the code of what each cell holds
    # Lists of cells, end to end: each thing's starting cells, and then all open cells.
    places: NDArray[np.int64]
    bounds: NDArray[np.int64]  # where each of those lists starts, and where the last ends
    starts: NDArray[np.int64]  # each agent's cell


def first_codes(legend: Sequence[Thing]) -> tuple[int, ...]:
    """Return the first code that each thing has in a cell, and then the first unused code."""
    return tuple(accumulate((each.kinds for each in legend), initial=grid.FIRST_THING))


def map_part(cells: NDArray[np.uint8], layout: Map) -> NDArray[np.uint8]:
    """Return a view of (rows, columns), without the border."""
    return cells.reshape(-1, grid.STRIDE)[1:-1, 1 : layout.width + 1]


@lru_cache(maxsize=16)
def terrain_of(layout: Map, legend: tuple[Thing, ...]) -> Terrain:
    cells = np.full((layout.height + 2) * grid.STRIDE, grid.WALL, np.uint8)
    inside, codes, parts = map_part(cells, layout), first_codes(legend), []
    inside[layout.picture != WALL] = grid.EMPTY
    for thing, first in zip(legend, codes, strict=False):
        for code, character in enumerate(thing.characters, first):
            inside[layout.picture == character] = code
        parts.append(np.flatnonzero((first <= cells) & (cells < first + thing.kinds)))
    parts.append(np.flatnonzero(cells != grid.WALL))
    starts = np.array([grid.cell_at(*start) for start in layout.starts], np.int64)
    return Terrain(cells, np.concatenate(parts), np.cumsum([0, *map(len, parts)]), starts)


@lru_cache(maxsize=16)
def floors_of(layout: Map) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
    """Return a list of empty cells, and for each agent the range of it that the agent can reach."""
    empty = np.isin(layout.picture, [FLOOR, *AGENT_NAMES])
    cells, bounds = np.zeros(0, np.int64), np.zeros((len(layout.starts), 2), np.int64)
    for agent, start in enumerate(layout.starts):
        if not bounds[agent].any():
            reached = layout.distances(start) != NONE
            rows, columns = cast(Any, np.nonzero(reached & empty))
            sharers = [reached[each] for each in layout.starts]
            bounds[sharers] = len(cells), len(cells) + len(rows)
            cells = np.append(cells, grid.cell_at(rows, columns))
    return cells, bounds
