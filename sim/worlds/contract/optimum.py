"""The fewest steps in which an episode could end, for worlds that can search for that."""

from collections.abc import Iterator

from sim.support.memo import memoized
from sim.worlds.contract.building import AnyWorld
from sim.worlds.contract.declarations import Optimum
from sim.worlds.contract.maps import Map


def optimum(world: AnyWorld) -> Optimum | None:
    """Return the optimum, however long the search takes, or None if the world has none."""
    if world.is_left_to_chance:
        return None
    search = _search_of(type(world), world.layout)
    if search.found is None:
        search.found = next(filter(None, world.searching_optimum() or ()), None)
    return search.found


def optimum_so_far(world: AnyWorld, slices: int) -> Optimum | None:
    """Search for a few more short slices, and return the optimum if known. Use only one thread."""
    if world.is_left_to_chance:
        return None
    search = _search_of(type(world), world.layout)
    search.work = search.work or world.searching_optimum()
    if search.work:
        for _ in range(slices):
            search.found = search.found or next(search.work, None)
    return search.found


def is_searching(world: AnyWorld) -> bool:
    """Say whether `optimum_so_far` has more to do."""
    unknown = optimum_so_far(world, 0) is None and not world.is_left_to_chance
    return unknown and _search_of(type(world), world.layout).work is not None


class _Search:
    work: Iterator[Optimum | None] | None = None
    found: Optimum | None = None


@memoized
def _search_of(kind: type, layout: Map) -> _Search:
    """Return the search that all worlds of one class share on one map."""
    return _Search()
