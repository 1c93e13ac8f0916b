"""Fills a map with more agents than it has letters, on cells that a run's seed decides."""

from collections.abc import Iterator
from functools import lru_cache
from itertools import count

import numpy as np
from numpy.typing import NDArray

from sim.engine.layout import AGENT_LETTERS, MAX_AGENTS, NONE
from sim.engine.streams import scrambled
from sim.support.errors import UserError, counted
from sim.support.settings import Setting
from sim.worlds.contract.building import AnyWorld
from sim.worlds.contract.maps import FLOOR, Map, Position

POPULATION = Setting("population", "how many agents there are", 2, 1, MAX_AGENTS)


def marks_needed(world: type[AnyWorld]) -> tuple[str, ...]:
    """Return the characters of each kind of mark that a map needs for every agent, starts last."""
    needed = (
        each.characters
        for each in world.legend
        if len(each.characters) > 1 and (each.owned or world.exclusive_goals)
    )
    return *needed, AGENT_LETTERS


def with_letters_for(layout: Map, world: type[AnyWorld], population: int) -> Map:
    """Return the map without the starts, and the owned things, of any agents beyond this many."""
    if len(layout.starts) <= population:
        return layout
    marks = [AGENT_LETTERS, *(each.characters for each in world.legend if each.owned)]
    return layout.with_marks({each: layout.find_each(each)[:population] for each in marks})


@lru_cache(maxsize=64)
def populated(layout: Map, needs: tuple[str, ...], population: int, seed: int) -> Map:
    """Return the map with a mark for each agent, of each kind that `marks_needed` gave.

    Each new mark takes the first free cell in a random sequence of its own. So a small change to
    the map, or to the population, leaves most marks where they were.
    """
    if population <= len(layout.starts):
        return layout
    marks = {each: layout.find_each(each) for each in needs}
    free = _free_cells(layout).copy()
    needed = sum(max(population - len(cells), 0) for cells in marks.values())
    if needed > free.sum():
        raise UserError(
            f"a population of {population} needs {counted(needed, 'free floor cell')} within "
            f"reach, and the map has {free.sum():,}. Use fewer agents, or a larger map, "
            "such as the command random-map makes."
        )
    for kind, cells in enumerate(marks.values()):
        for number in range(len(cells), population):
            cells.append(next(each for each in _drawn(layout, seed, kind, number) if free[each]))
            free[cells[-1]] = False
    return layout.with_marks(marks)


@lru_cache(maxsize=16)
def _free_cells(layout: Map) -> NDArray[np.bool_]:
    """Return which cells are bare floor that some agent on the map can reach."""
    reached = np.zeros(layout.picture.shape, bool)
    for start in layout.starts:
        if not reached[start]:
            reached |= layout.distances(start) != NONE
    return np.asarray(reached & (layout.picture == FLOOR))


def _drawn(layout: Map, seed: int, kind: int, number: int) -> Iterator[Position]:
    for state in count(scrambled(seed << 32 | kind << 16 | number)):
        yield divmod(scrambled(state) % (layout.height * layout.width), layout.width)
