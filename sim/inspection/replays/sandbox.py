"""A sandbox is a copy of a run in which nobody learns, so that one moment can be played again."""

from collections import deque
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from sim.engine.journal import take_back
from sim.engine.layout import NONE
from sim.inspection.present.choices import actions_in
from sim.plugins.failures import running_code_of
from sim.records.record import Bytes
from sim.running.simulation import Simulation
from sim.support.slicing import Job, SliceSizer
from sim.worlds.contract.building import AnyWorld

SPARE_MEGABYTES = 64  # for states that only a copy meets
_SPARE_ROWS = 4096
_MOST_SEARCHED = 600  # situations
_CROWD_SEARCH_BYTES = 48 << 20  # The search keeps a copy of each situation, and a crowd's is large.
_LONGEST_REFILL = 50  # steps


class Sandbox:
    def __init__(self, simulation: Simulation, trial: int = 0) -> None:
        """The simulation must be a copy, as this changes it. Each `trial` has luck of its own."""
        self.simulation, self._trial, world = simulation, trial, simulation.world
        if world.over:
            with running_code_of(world.name):
                world._begin_episode()
        world.stale = True
        world["setting_memory_limit"] += SPARE_MEGABYTES
        self.engine = simulation.prepare().engine
        self.engine.frozen = True
        # Putting these bytes back restores a moment. The curve after them does not affect play.
        self._bytes = simulation.state.without_curves
        self.start, self._rows = self.save(), simulation.state.tables.used
        self.first_step, self.episode = simulation.step, simulation.episode

    def save(self) -> Bytes:
        return self._bytes.copy()

    def restore(self, moment: Bytes) -> None:
        state = self.simulation.state
        self._bytes[:] = moment
        state.world.stale = True  # The rows that the moment points to may be gone.
        if state.tables.used > self._rows + _SPARE_ROWS:
            take_back(state.tables, self._rows)

    def streams(self, replays: int) -> list[list[int]]:
        """Return the random streams of each replay: the world's, and then each agent's."""
        simulation = self.simulation
        seeds = np.random.SeedSequence([simulation.seed, self.first_step + 1, self._trial])
        words = seeds.generate_state(replays * (1 + len(simulation.agents)), np.uint64)
        streams: list[list[int]] = words.view(np.int64).reshape(replays, -1).tolist()
        return streams

    def reseed(self, streams: Sequence[int], but: int = NONE) -> None:
        """Give the world and the agents new random streams, `but` for one agent."""
        self.simulation.world.stream = streams[0]
        own = self.simulation.turns["stream"]
        np.copyto(own, streams[1:], where=np.arange(len(own)) != but)


class Opening(NamedTuple):
    """A few moves of one agent, which end in something good."""

    moment: Bytes  # after those moves
    events: int  # of the last move, as bits
    refills: bool  # The last move raised a gauge, such as a battery.


class Openings(NamedTuple):
    found: list[Opening]  # the shortest first
    complete: bool  # The search went everywhere that the agent can go.


def finding_openings(sandbox: Sandbox, agent: int) -> Job[Openings]:
    """Try the agent's moves breadth first, while the others act as usual.

    The search goes on from a cell and heading only if it is the first to get there, or gets there
    with fuller gauges. So it finds the cheapest way to each reward and event that is in reach.
    """
    simulation, sizer = sandbox.simulation, SliceSizer()
    world, body, turn = simulation.world, simulation.agents[agent], simulation.turns[agent]
    bits = world.event_bits().items()
    notable = sum(bit for bit, event in bits if event in world.events and not event.failure)
    usual_reward = world.setting("step_reward")

    def level() -> int:
        return sum(body[gauge.name] for gauge in world.gauges)

    def top_up() -> None:
        """Wait while a gauge goes on rising, as a learner may not know that it should."""
        for _ in range(_LONGEST_REFILL if world.has_idle_action else 0):
            before, turn.steered = level(), world.action_count - 1
            if not world.over:
                simulation.advance(1)
            if level() <= before:
                break
        turn.steered = NONE

    sandbox.restore(sandbox.start)
    fullest = {(body.cell, body.heading): level()}
    # The legal actions are not known until the agent has sensed. An illegal one acts as the last.
    waiting = deque([(sandbox.start, level(), list(range(world.action_count)))])
    found, searched = list[Opening](), 0
    most = _MOST_SEARCHED
    if world.is_crowd:
        most = min(most, _CROWD_SEARCH_BYTES // sandbox.start.nbytes + 1)
    while waiting and searched < most:
        with sizer.slice() as budget:
            while waiting and budget > 0 and searched < most:
                moment, before, actions = waiting.popleft()
                searched, budget = searched + 1, budget - len(actions)
                for action in actions:
                    sandbox.restore(moment)
                    turn.steered = action
                    simulation.advance(1)
                    now, pose = level(), (body.cell, body.heading)
                    new = pose not in fullest or now > fullest[pose]
                    paid = sum(body.paid.tolist()) > max(usual_reward, 0)
                    if paid or now > before or (new and body.events & notable):
                        found.append(Opening(sandbox.save(), body.events & notable, now > before))
                    if now > before:
                        top_up()
                        found.append(found[-1]._replace(moment=sandbox.save()))
                    elif new and not world.over:
                        fullest[pose] = now
                        waiting.append((sandbox.save(), now, actions_in(body.legal, world)))
        yield searched / most
    return Openings(found, not waiting)


def runs_down(world: AnyWorld) -> bool:
    """Say whether agents have a gauge that they must keep up to go on earning."""
    return bool(world.gauges) and world.needs_upkeep()


def is_hopeless(sandbox: Sandbox, openings: Openings) -> bool:
    """Say whether nothing good is in reach, or a gauge that must be kept up can never rise."""
    if runs_down(sandbox.simulation.world):
        return openings.complete and not any(each.refills for each in openings.found)
    return openings.complete and not openings.found
