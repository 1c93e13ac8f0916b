"""One rule picks a typical episode for any number of boards, in Compare and in clips."""

from collections.abc import Sequence

import numpy as np

from sim.history.timeline import Timeline
from sim.inspection.replays.stretches import Stretch
from sim.running.outcomes import group_values, headline_of
from sim.running.simulation import Simulation
from sim.support.errors import UserError


def typical_episode(boards: Sequence[Timeline]) -> Stretch:
    found = typical_among([board.simulation for board in boards], boards[0].start)
    if not found:
        raise UserError("there is no whole episode to go back to. Train in an earlier scene.")
    return found


def typical_among(simulations: Sequence[Simulation], first_step: int) -> Stretch | None:
    """Return the recent episode, from `first_step` on, that is nearest to every board's median.

    A tie goes to the later episode. Boards whose episodes have other lengths are ignored.
    """
    first = simulations[0]
    lengths = first.state.recent_episodes().steps.astype(int)
    last_end = first.step - (0 if first.world.over else first.world.episode_step)
    ends = last_end - (lengths[::-1].cumsum()[::-1] - lengths)
    whole = ends - lengths >= first_step
    if not whole.any():
        return None
    gaps = np.zeros(whole.sum())
    for recent in (each.state.recent_episodes() for each in simulations):
        if np.array_equal(recent.steps, lengths):
            results = group_values(headline_of(first.world), recent)[whole]
            gaps += np.abs(results - np.median(results))
    at = np.flatnonzero(gaps == gaps.min())[-1]
    return Stretch(int((ends - lengths)[whole][at]), int(ends[whole][at]))
