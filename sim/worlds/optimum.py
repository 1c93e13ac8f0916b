"""The fewest steps in which an episode could end, where a world knows how to find them."""

from collections.abc import Iterator

from sim.support.memo import memoized
from sim.worlds.building import AnyWorld
from sim.worlds.declarations import Optimum
from sim.worlds.maps import Map


def optimum(world: AnyWorld) -> Optimum | None:
    if world.is_left_to_chance:
        return None
    known = _notes(type(world), world.layout)
    if known.found is None:
        known.found = next(filter(None, world.searching_optimum() or ()), None)
    return known.found


def optimum_so_far(world: AnyWorld, slices: int) -> Optimum | None:
    """Work for some short slices and go on at the next call, for one thread that cannot wait."""
    if world.is_left_to_chance:
        return None
    known = _notes(type(world), world.layout)
    known.work = known.work or world.searching_optimum()
    for _ in range(slices if known.work else 0):
        known.found = known.found or next(known.work or iter(()), None)
    return known.found


def is_searching(world: AnyWorld) -> bool:
    """Say whether `optimum_so_far` has more to do."""
    unknown = optimum_so_far(world, 0) is None and not world.is_left_to_chance
    return unknown and _notes(type(world), world.layout).work is not None


class _Notes:
    work: Iterator[Optimum | None] | None = None
    found: Optimum | None = None


@memoized
def _notes(kind: type, layout: Map) -> _Notes:
    return _Notes()
