"""Plays one choice to the episode's end many times, on a copy in which nobody learns."""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from sim.engine.curves import Floats
from sim.engine.journal import take_back
from sim.inspection.choices import beliefs, choice_taps
from sim.plugins.failures import running_code_of
from sim.running.recording import Columns, Recording, world_taps
from sim.running.simulation import FOREVER, Simulation
from sim.support.slicing import Job, SliceSizer

PATH_STEPS = 20
_NEGLIGIBLE = 1e-12  # a discount below which a replay can stop
_SPARE_ROWS, _SPARE_MEGABYTES = 4096, 64  # for states that only the replays meet


class Rollouts(NamedTuple):
    """What followed in each replay of one action."""

    returns: Floats  # the discounted mixed reward
    cells: NDArray[np.int64]  # (replays, PATH_STEPS): after each step, and 0 past the end
    events: NDArray[np.int64]  # a bit for each that ever happened to the agent


class ChoicePoint:
    """A choice point is the moment before an agent's coming choice, to play on from many times.

    The agent makes that choice on its real random stream, so it has the aim that it really would.
    All chance after that differs between replays, and is the same for each action's n-th replay.
    """

    def __init__(self, simulation: Simulation, agent: int) -> None:
        """Take over a simulation, which must be a copy."""
        self._simulation, self._agent = simulation, agent
        state, world = simulation.state, simulation.world
        if world.over:
            with running_code_of(world.name):
                world._begin_episode()
        world.stale = True
        world["setting_memory_limit"] += _SPARE_MEGABYTES
        self._engine = simulation.prepare().engine
        self._engine.frozen = True
        self._bytes = state.data[: state.blueprint.parts["curve"].start]
        self._start, self._rows = self._bytes.copy(), state.tables.used
        self.step, self.cell = simulation.step + 1, simulation.agents[agent].cell
        self._episode, self._gamma = simulation.episode, float(simulation.value("gamma", agent))
        self._weights = np.array(simulation.weights(agent))

        recording = Recording(simulation, choice_taps(simulation, agent))
        with recording.running():
            simulation.advance(1)
        self.believed: list[float] = beliefs(recording.take())[0].tolist()
        allowed = simulation.turns[agent].allowed
        self.legal = [each for each in range(world.action_count) if allowed >> each & 1]

    def playing(self, action: int, replays: int) -> Job[Rollouts]:
        simulation, agents = self._simulation, self._simulation.agents
        caused = simulation.mind(self._agent).counts_caused
        taps = {
            **world_taps(simulation, "step"),
            **{name: agents[name][self._agent, ...] for name in ("cell", "events")},
            "rewards": agents["paid"][self._agent, : len(agents)] if caused else agents["reward"],
        }
        recording, sizer, last = Recording(simulation, taps), SliceSizer(), self._last_step()
        seeds = np.random.SeedSequence([simulation.seed, self.step])
        streams = seeds.generate_state(replays * (1 + len(agents)), np.uint64).view(np.int64)
        streams = streams.reshape(replays, -1)
        cells = np.zeros((replays, PATH_STEPS), np.int64)
        found = Rollouts(np.zeros(replays), cells, np.zeros(replays, np.int64))
        replay, under_way = 0, False
        while replay < replays:
            with sizer.slice() as budget:
                first, lengths, budget = replay, [], min(budget, recording.room)
                while budget > 0 and replay < replays:
                    if not under_way:
                        self._begin(action, streams[replay].tolist())
                    before = simulation.step
                    with recording.running():
                        simulation.advance(min(budget, last - before), self._episode)
                    lengths.append(simulation.step - before)
                    budget -= lengths[-1]
                    under_way = simulation.step < last and not simulation.world.over
                    replay += not under_way
                self._add(found, first, lengths, recording.take())
            yield replay / replays
        return found

    def _last_step(self) -> int:
        if self._gamma == 1:
            return FOREVER
        return self.step + (int(math.log(_NEGLIGIBLE, self._gamma)) if self._gamma else 0)

    def _begin(self, action: int, streams: list[int]) -> None:
        state = self._simulation.state
        self._bytes[:] = self._start
        if state.tables.used > self._rows + _SPARE_ROWS:
            take_back(state.tables, self._rows)
        state.world.stream, self._engine.stream_shift = streams[0], streams[1 + self._agent]
        for agent, turn in enumerate(state.turns):
            if agent == self._agent:
                turn.steered = action
            else:
                turn.stream = streams[1 + agent]

    def _add(self, found: Rollouts, first: int, lengths: list[int], seen: Columns) -> None:
        """Add a tape that holds some steps of each replay from `first` on."""
        replays, starts = slice(first, first + len(lengths)), np.cumsum([0, *lengths[:-1]])
        later = seen["step"] - self.step
        discounted = seen["rewards"] @ self._weights * self._gamma**later
        found.returns[replays] += np.add.reduceat(discounted, starts)
        found.events[replays] |= np.bitwise_or.reduceat(seen["events"], starts)
        early = later < PATH_STEPS
        owners = np.repeat(np.arange(first, replays.stop), lengths)
        found.cells[owners[early], later[early]] = seen["cell"][early]
