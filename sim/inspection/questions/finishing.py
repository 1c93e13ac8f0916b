"""Has an agent finished for this episode, and if so, which was its last real choice?

An agent has finished if nothing that it may do has any effect. That is found by trying, so it holds
in any world.
"""

from functools import partial
from random import Random

import numpy as np
from numpy.typing import NDArray

from sim.engine.layout import MOVED, own_party
from sim.history.timeline import Timeline
from sim.inspection.present.choices import actions_in
from sim.inspection.replays.stretches import Stretch, copying_before, gathering
from sim.running.recording import Columns, field_taps
from sim.running.simulation import Simulation
from sim.support.slicing import Job
from sim.worlds.contract.building import AnyWorld

_TRIED_STEPS = 200  # An agent that is held up for longer than this counts as finished.


def had_effect(world: AnyWorld, agent: int, seen: Columns) -> NDArray[np.bool_]:
    """Say for each step whether the agent moved, earned anything, or met an event of its world.

    `seen` needs the agent's `events` and `paid`. Failures do not count, nor does `step_reward`.
    """
    own = [bit for bit, each in world.event_bits().items() if each in world.events]
    telling = MOVED + sum(bit for bit in own if not world.event_bits()[bit].failure)
    earned, itself = seen["paid"] != 0, own_party(agent, world.agent_count)
    earned[..., itself] &= seen["paid"][..., itself] != world.setting("step_reward")
    return np.asarray((seen["events"] & telling != 0) | earned.any(axis=-1))


def finding_last_choice(timeline: Timeline, agent: int) -> Job[int | None]:
    """Return the step of a finished agent's last real choice, if that lies before the present."""
    present = timeline.simulation
    start = max(timeline.start, present.step - present.world.episode_step)
    if present.step - start < 2 or _just_had_effect(present, agent):
        return None
    # Nothing can be tried once the episode is over, so its last step is tried again.
    over = present.world.over
    before = (yield from copying_before(timeline, present.step)) if over else present
    if (yield from _can_act(before, agent)):
        return None

    def keep(seen: Columns) -> Columns:
        return {"step": seen["step"][had_effect(present.world, agent, seen)][-1:]}

    taps = partial(field_taps, world="step", agents="events paid", agent=agent)
    steps = (yield from gathering(timeline, Stretch(start, present.step), taps, keep))["step"]
    return int(steps[-1]) if len(steps) else None


def _just_had_effect(simulation: Simulation, agent: int) -> bool:
    seen = field_taps(simulation, agents="events paid", agent=agent)
    return bool(had_effect(simulation.world, agent, seen))


def _can_act(simulation: Simulation, agent: int) -> Job[bool]:
    """Try each action on a copy, with random actions after it, until one has an effect."""
    for first in range(simulation.world.action_count):
        twin, lots, action = simulation.copy(), Random(first), first
        twin.world.evaluating = True
        yield first / simulation.world.action_count
        for _ in range(_TRIED_STEPS):
            twin.turns[agent].steered = action
            twin.advance(1)
            if _just_had_effect(twin, agent):
                return True
            if twin.world.over:
                break
            action = lots.choice(actions_in(twin.agents[agent].legal, twin.world) or [first])
            yield first / simulation.world.action_count
    return False
