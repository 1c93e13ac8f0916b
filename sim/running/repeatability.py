"""Checks by its behaviour that users' code gives the same run from the same state."""

import io
import sys
from collections.abc import Collection, Sequence
from contextlib import redirect_stderr, suppress

from sim.engine.watches import NO_WATCHES
from sim.running.digest import digest
from sim.running.state import State
from sim.running.stepper import Stepper
from sim.running.wiring import Use, uses
from sim.support.errors import UserError

_STEPS = 250
_MOST_STEPS_IN_AN_EPISODE = 100  # so that the stretch has the end of one


def check_repeatable(state: State, in_play: Sequence[Use], plain: Collection[str]) -> None:
    """Play one stretch twice on copies, when some code is first used in a world."""
    mark = type(state.world)
    plugins = {use.plugin for use in in_play if not use.plugin.built_in}
    new = [plugin for plugin in plugins if mark not in plugin.discoveries.repeatable_in]
    if not new:
        return
    first = _stretch(state, plain)
    if first != _stretch(state, plain):
        raise UserError(
            f"{' or '.join(sorted(plugin.name for plugin in new))} gave two different runs from "
            "the same state. It keeps something outside the simulation, as in a module's dict, or "
            "draws random numbers of its own. Keep all state in fields, starting_memory or "
            "side_tables, and draw with uniform(), below() or pick()."
        )
    # Agents sense afresh after an edit, and when a saved run is opened.
    if any(each.kind == "world" for each in new) and first != _stretch(state, plain, afresh=True):
        raise UserError(
            f"{state.world.name} goes another way if its agents sense twice. `sense` must only set "
            "senses and forbid actions: draw by chance, pay and change fields in `act` or `reset`. "
            "And `may_see_change` must not miss a change."
        )
    for plugin in new:
        plugin.discoveries.repeatable_in.add(mark)


def _stretch(original: State, plain: Collection[str], *, afresh: bool = False) -> list[object]:
    state, seen = original.copy(), list[object]()
    world = state.world
    world.setting_max_steps = min(world.setting_max_steps, _MOST_STEPS_IN_AN_EPISODE)
    world.evaluating = False
    stepper = Stepper(state, list(uses(state)), plain)
    # The run itself will print, stop at a breakpoint or fail in its own time.
    usual, sys.breakpointhook = sys.breakpointhook, lambda *_, **__: None
    try:
        with redirect_stderr(io.StringIO()), suppress(UserError):
            for _ in range(_STEPS):
                world.stale |= afresh
                stepper.advance(world.step + 1, sys.maxsize, NO_WATCHES)
                seen.append((state.agents.data.tobytes(), state.turns["updates"].tobytes()))
    finally:
        sys.breakpointhook = usual
    return [*seen, digest(state)]
