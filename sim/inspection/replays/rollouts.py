"""Measures an action's real worth, by playing on from it many times with learning turned off."""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from sim.engine.curves import Floats
from sim.engine.journal import take_back
from sim.engine.layout import COMBINED, NONE
from sim.inspection.present.choices import actions_in
from sim.inspection.wording import figure
from sim.plugins.failures import running_code_of
from sim.running.recording import Columns, Recording, field_taps
from sim.running.simulation import FOREVER, Simulation
from sim.support.intervals import mean_interval
from sim.support.settings import Setting
from sim.support.slicing import Job, SliceSizer

USUAL_REPLAYS = 200
REPLAYS = Setting("the number of replays", "", USUAL_REPLAYS, 1, 100_000)
PATH_STEPS = 20
_NEGLIGIBLE = 1e-12  # a discount below which a replay can stop
_SPARE_ROWS, _SPARE_MEGABYTES = 4096, 64  # for states that only the replays meet


class Interval(NamedTuple):
    """A mean with its 95% interval. The bounds are infinite if the samples show too little."""

    mean: float
    low: float
    high: float

    @classmethod
    def of(cls, samples: Floats) -> "Interval":
        # Averaging equal samples could add a rounding error.
        mean = float(samples.mean() if np.ptp(samples) else samples[0])
        low, high = mean_interval(samples).tolist()
        return cls(mean, -math.inf, math.inf) if math.isnan(low) else cls(mean, low, high)

    def __str__(self) -> str:
        return f"{figure(self.mean)} [{figure(self.low)}, {figure(self.high)}]"


class Rollouts(NamedTuple):
    """What followed in each replay of one action."""

    returns: Floats  # the discounted mixed reward
    cells: NDArray[np.int64]  # (replays, PATH_STEPS): after each step, and 0 past the end
    events: NDArray[np.int64]  # a bit for each event that happened to the agent


class ChoicePoint:
    """The moment before an agent's next choice, from which the episode is played many times.

    The agent makes that choice with its real random stream, so it has the aim that it really had.
    Later random numbers differ between replays, but the n-th replay of each action gets the same.
    """

    def __init__(self, simulation: Simulation, agent: int) -> None:
        """The simulation must be a copy, because this changes it."""
        self._simulation, self._agent = simulation, agent
        state, world = simulation.state, simulation.world
        if world.over:
            with running_code_of(world.name):
                world._begin_episode()
        world.stale = True
        world["setting_memory_limit"] += _SPARE_MEGABYTES
        self._engine = simulation.prepare().engine
        self._engine.frozen = True
        # Putting these bytes back restarts a replay. The curve after them does not affect play.
        self._bytes = state.without_curves
        self._start, self._rows = self._bytes.copy(), state.tables.used
        self.step, self.cell = simulation.step + 1, simulation.agents[agent].cell
        self.episode, self._gamma = simulation.episode, float(simulation.value("gamma", agent))
        self._weights = np.array(simulation.weights(agent))

        recording = Recording(simulation, choice_taps(simulation, agent))
        with recording.running():
            simulation.advance(1)
        self.believed: list[float] = beliefs(recording.take())[0].tolist()
        self.legal = actions_in(simulation.turns[agent].allowed, world)

    def playing(self, action: int, replays: int) -> Job[Rollouts]:
        """Make the agent take `action`, and play on to the end, `replays` times."""
        simulation, agents = self._simulation, self._simulation.agents
        caused = simulation.learner_state(self._agent).counts_caused
        taps = field_taps(simulation, world="step", agents="cell events", agent=self._agent)
        taps["rewards"] = agents["paid"][self._agent, : len(agents)] if caused else agents["reward"]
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
                        simulation.advance(min(budget, last - before), self.episode)
                    lengths.append(simulation.step - before)
                    budget -= lengths[-1]
                    under_way = simulation.step < last and not simulation.world.over
                    if not under_way:
                        replay += 1
                self._add(found, first, lengths, recording.take())
            yield replay / replays
        return found

    def _last_step(self) -> int:
        """Return the step after which the discount makes all rewards negligible."""
        if self._gamma == 1:
            return FOREVER
        return self.step + (int(math.log(_NEGLIGIBLE, self._gamma)) if self._gamma else 0)

    def _begin(self, action: int, streams: list[int]) -> None:
        """Go back to the choice point, with new random streams for the world and the agents."""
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
        """Add recorded steps to `found`. `lengths` says how many each replay from `first` took."""
        replays, starts = slice(first, first + len(lengths)), np.cumsum([0, *lengths[:-1]])
        later = seen["step"] - self.step
        discounted = seen["rewards"] @ self._weights * self._gamma**later
        found.returns[replays] += np.add.reduceat(discounted, starts)
        found.events[replays] |= np.bitwise_or.reduceat(seen["events"], starts)
        early = later < PATH_STEPS
        owners = np.repeat(np.arange(first, replays.stop), lengths)
        found.cells[owners[early], later[early]] = seen["cell"][early]


def choice_taps(simulation: Simulation, agent: int) -> Columns:
    """Return what must be recorded for `beliefs`."""
    values = simulation.turns["values"][agent, :, : simulation.world.action_count]
    tables = values[: simulation.learner_state(agent).table_count]
    taps = field_taps(simulation, turns="combined aim table best_action", agent=agent)
    return taps | {"values": tables, "means": values[COMBINED]}


def beliefs(seen: Columns) -> Floats:
    """Return what the agent believed each action was worth, as (steps, actions).

    That is the combined value, if the agent combined its tables. If it used only one table, as it
    does for an aim, it is that table's value. Otherwise it is the highest value in any table.
    """
    steps, best = np.arange(len(seen["table"])), seen["best_action"]
    winning, highest = seen["values"][steps, seen["table"]], seen["values"].max(axis=1)
    used_one_table = (seen["aim"] != NONE) | (winning[steps, best] < highest[steps, best])
    own = np.where(used_one_table[:, None], winning, highest)
    return np.where(seen["combined"][:, None] != 0, seen["means"], own)
