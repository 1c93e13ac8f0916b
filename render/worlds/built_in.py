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
def look_of(code: type[AnyWorld]) -> Look:
    """Return a world's look. One that extends a built-in world and keeps its legend shares its."""
    for look in BUILT_IN_LOOKS:
        if issubclass(code, look.world) and code.legend == look.world.legend:
            return look(code)
    return Look(code)
