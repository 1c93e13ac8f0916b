"""The built-in worlds have these looks."""

from render.worlds.coins import CoinsLook
from render.worlds.commons import CommonsLook
from render.worlds.garbage import GarbageLook
from render.worlds.goals import GoalsLook
from render.worlds.look import Look
from sim.support.memo import memoized
from sim.worlds.contract.building import AnyWorld

BUILT_IN_LOOKS = (GoalsLook, GarbageLook, CoinsLook, CommonsLook)


@memoized
def look_of(world_class: type[AnyWorld]) -> Look:
    """Return a world's look. A subclass of a built-in world with the same legend looks like it."""
    for look in BUILT_IN_LOOKS:
        if issubclass(world_class, look.world) and world_class.legend == look.world.legend:
            return look(world_class)
    return Look(world_class)
