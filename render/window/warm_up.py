"""A second process fills the cache with the code that the window may need next.

On a thread, the compiler would take turns with the drawing and make it stutter.
"""

import hashlib
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress

from sim.compiling import cache
from sim.compiling.modes import compiler_is_off
from sim.inspection.present.survey import survey
from sim.plugins.plugin import AnyPlugin, WorldPlugin
from sim.running.simulation import Simulation
from sim.running.stepping.binding import active_plugins
from sim.scenarios.reading import DEFAULT_SCENARIO, default_scenario, load_scenario
from sim.support import pool
from sim.support.errors import UserError


@contextmanager
def warming_up(worlds: Sequence[WorldPlugin], loaded: Sequence[AnyPlugin]) -> Iterator[None]:
    """Compile every learner in each world, in their order, for as long as the block lasts."""
    with ExitStack() as stack:
        if not (compiler_is_off() or cache.load(_done_key(loaded))):
            with suppress(OSError):  # The window then compiles each thing when it is needed.
                job = pool.in_new_process(_fill_cache, [*worlds], [*loaded], low_priority=True)
                stack.enter_context(job)
        yield


def _fill_cache(worlds: Sequence[WorldPlugin], loaded: Sequence[AnyPlugin]) -> None:
    cache.store("writable", True)
    if not cache.load("writable"):
        return
    survey(Simulation(load_scenario(DEFAULT_SCENARIO)), 0, (slice(1), slice(1)))
    for world in worlds:
        with suppress(UserError):
            scenario = default_scenario(world, loaded)
            for name in dict.fromkeys([scenario.agents[0].learner, *scenario.learners]):
                with suppress(UserError):  # This learner cannot run in this world.
                    for use in active_plugins(Simulation(scenario.with_learners(name)).state):
                        use.plugin.program(use.hooks)
    cache.store(_done_key(loaded), True)


def _done_key(loaded: Sequence[AnyPlugin]) -> str:
    """Return the key of the cache entry which says that the warm-up has finished."""
    code = " ".join(sorted(each.name + each.fingerprint for each in loaded))
    return f"warm-{hashlib.sha256(code.encode()).hexdigest()[:16]}"
