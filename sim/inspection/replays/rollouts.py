"""Measures an action's real worth, by playing on from it many times with learning turned off."""

import math
from collections.abc import Mapping
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from sim.engine.curves import Floats
from sim.engine.layout import COMBINED, NONE, own_party
from sim.inspection.present.choices import actions_in, has_beliefs
from sim.inspection.replays.budget import affordable_steps
from sim.inspection.replays.sandbox import Sandbox
from sim.inspection.wording import figure
from sim.running.recording import Columns, Recording, field_taps
from sim.running.simulation import FOREVER, Simulation
from sim.support.intervals import FEWEST_ALIKE, mean_interval
from sim.support.settings import Setting
from sim.support.slicing import Job, SliceSizer
from sim.worlds.contract.building import AnyWorld

USUAL_REPLAYS = 200
REPLAYS = Setting("the number of replays", "", USUAL_REPLAYS, 1, 100_000)
PATH_STEPS = 20
_NEGLIGIBLE = 1e-12  # a discount below which a replay can stop


class Interval(NamedTuple):
    """A mean with its 95% interval. The bounds are infinite if the samples show too little."""

    mean: float
    low: float
    high: float

    @classmethod
    def of(cls, samples: Floats, comparisons: int = 1) -> "Interval":
        # Averaging equal samples could add a rounding error.
        mean = float(samples.mean() if np.ptp(samples) else samples[0])
        low, high = mean_interval(samples, comparisons).tolist()
        return cls(mean, -math.inf, math.inf) if math.isnan(low) else cls(mean, low, high)

    def __str__(self) -> str:
        return f"{figure(self.mean)} [{figure(self.low)}, {figure(self.high)}]"


def clearly_best(
    returns: Mapping[int, Floats], chosen: int, comparisons: int = 1
) -> tuple[int, Interval]:
    """Return the action that clearly brings more than `chosen`, and how much more. Else `chosen`.

    Among several actions, one is often ahead by luck. So the action that leads in half of the
    replays must also beat the chosen action in the other half. If there are too few replays to
    halve, the interval is widened for so many `comparisons`.
    """

    def lead(picking: slice, judging: slice) -> tuple[int, Interval]:
        leader = max(returns, key=lambda action: returns[action][picking].mean())
        return leader, Interval.of((returns[leader] - returns[chosen])[judging], widening)

    half = len(returns[chosen]) // 2
    widening = comparisons if half < FEWEST_ALIKE else 1
    best, regret = lead(slice(None), slice(None))
    clear = regret.low > 0
    if clear and len(returns) > 2 and half >= FEWEST_ALIKE:
        clear = lead(slice(half), slice(half, None))[1].low > 0
    return (best, regret) if clear else (chosen, Interval(0.0, 0.0, 0.0))


def most_gained(returns: Mapping[int, Floats], chosen: int) -> float:
    """Return the most that another action may bring over `chosen`, by their intervals."""
    rivals = (each - returns[chosen] for action, each in returns.items() if action != chosen)
    return max([0.0, *(Interval.of(gaps).high for gaps in rivals)])


class Rollouts(NamedTuple):
    """What followed in each replay of one action."""

    returns: Floats  # the discounted mixed reward
    rewards: Floats  # (replays, parties): the discounted reward of each, unmixed
    counted: Floats  # the same, but only as far as the setting `credit` lets this agent count it
    at_once: Floats  # (replays, parties): what the action itself paid each
    payees: NDArray[np.int64]  # in a crowd, which other agent that was, as in `Agent._payee`
    cells: NDArray[np.int64]  # (replays, PATH_STEPS): after each step, and 0 past the end
    events: NDArray[np.int64]  # a bit for each event that happened to the agent


class ChoicePoint:
    """The moment before an agent's next choice, from which the episode is played many times.

    The agent makes that choice with its real random stream, so it has the aim that it really had.
    Later random numbers differ between replays, but the n-th replay of each action gets the same.
    """

    def __init__(self, simulation: Simulation, agent: int, trial: int = 0) -> None:
        """The simulation must be a copy, because this changes it."""
        self._simulation, self.agent = simulation, agent
        self.sandbox, self.own = (
            Sandbox(simulation, trial),
            own_party(agent, len(simulation.agents)),
        )
        self.step, self.cell = simulation.step + 1, simulation.agents[agent].cell
        self.episode, self.gamma = simulation.episode, float(simulation.value("gamma", agent))
        self.steps_left = simulation.world.setting_max_steps - simulation.world.episode_step
        self._caused = simulation.learner_state(agent).counts_caused
        self._weights = np.array(simulation.weights(agent))

        recording = Recording(simulation, choice_taps(simulation, agent))
        with recording.running():
            simulation.advance(1)
        self.believed: list[float] = beliefs(recording.take())[0].tolist()
        self.taken = int(simulation.agents[agent].action)
        if not has_beliefs(simulation, agent):
            self.believed = [math.nan] * len(self.believed)
        self.legal = actions_in(simulation.turns[agent].allowed, simulation.world)

    @property
    def length(self) -> int:
        """Return the most steps that a replay can take."""
        return min(self.steps_left, self._last_step() - self.step + 1)

    @property
    def comparisons(self) -> int:
        """Return the number of rivals to allow for. In a crowd, luck gives nearly each a lead."""
        return max(len(self.legal) - 1, 1) if self._simulation.world.is_crowd else 1

    def affordable_replays(self, wanted: int = USUAL_REPLAYS) -> int:
        """Return how often to replay each action. A crowd may have time for fewer than `wanted`."""
        most = affordable_steps(self._simulation) // (len(self.legal) * self.length)
        # Very few replays show next to nothing, so those may take three times as long.
        return min(wanted, max(most // 10 * 10, min(3 * most, FEWEST_ALIKE), 2))

    def playing(self, action: int, replays: int, wait: int = 0) -> Job[Rollouts]:
        """Make the agent take `action`, and play on to the end, `replays` times.

        After that action, every agent does nothing for `wait` steps.
        """
        simulation, agents, parties = self._simulation, self._simulation.agents, len(self._weights)
        taps = field_taps(simulation, world="step", agents="cell events _payee", agent=self.agent)
        taps |= {"rewards": agents["reward"], "paid": agents["paid"][self.agent, :parties]}
        steered, nothing = simulation.turns["steered"], simulation.world.action_count - 1
        recording, sizer, last = Recording(simulation, taps), SliceSizer(), self._last_step()
        streams, shape = self.sandbox.streams(replays), (replays, parties)
        cells, events = np.zeros((replays, PATH_STEPS), np.int64), np.zeros(replays, np.int64)
        rewards, counted, at_once = np.zeros((3, *shape))
        found = Rollouts(np.zeros(replays), rewards, counted, at_once, events.copy(), cells, events)
        replay, under_way = 0, False
        while replay < replays:
            with sizer.slice() as budget:
                first, lengths, budget = replay, list[int](), min(budget, recording.room)
                while budget > 0 and replay < replays:
                    if not (under_way and lengths):
                        lengths.append(0)
                    if not under_way:
                        self._begin(action, streams[replay])
                    before = simulation.step
                    steps = min(budget, last - before)
                    if wait and before < self.step + wait:
                        steps = 1
                        if before >= self.step:
                            steered[:] = nothing
                    with recording.running():
                        simulation.advance(steps, self.episode)
                    lengths[-1] += simulation.step - before
                    budget -= simulation.step - before
                    under_way = simulation.step < last and not simulation.world.over
                    if not under_way:
                        replay += 1
                self._add(found, first, lengths, recording.take())
            yield replay / replays
        return found

    def _last_step(self) -> int:
        """Return the step after which the discount makes all rewards negligible."""
        if self.gamma == 1:
            return FOREVER
        return self.step + (int(math.log(_NEGLIGIBLE, self.gamma)) if self.gamma else 0)

    def _begin(self, action: int, streams: list[int]) -> None:
        """Go back to the choice point, with new random streams for the world and the agents."""
        self.sandbox.restore(self.sandbox.start)
        self.sandbox.reseed(streams, but=self.agent)
        self.sandbox.engine.stream_shift = streams[1 + self.agent]
        self._simulation.turns[self.agent].steered = action

    def _add(self, found: Rollouts, first: int, lengths: list[int], seen: Columns) -> None:
        """Add recorded steps to `found`. `lengths` says how many each replay from `first` took."""
        owners = np.repeat(np.arange(first, first + len(lengths)), lengths)
        replays, starts = slice(first, first + len(lengths)), np.cumsum([0, *lengths[:-1]])
        later = seen["step"] - self.step
        discounts = self.gamma**later
        rewards = seen["rewards"]
        if self._simulation.world.is_crowd:
            rewards = np.column_stack([rewards[:, self.agent], of_others(rewards, self.agent)])
        counted = seen["paid"] if self._caused else rewards
        found.payees[owners[later == 0]] = seen["_payee"][later == 0]
        found.at_once[owners[later == 0]] = seen["paid"][later == 0]
        found.returns[replays] += np.add.reduceat(counted @ self._weights * discounts, starts)
        found.rewards[replays] += np.add.reduceat(rewards * discounts[:, None], starts)
        found.counted[replays] += np.add.reduceat(counted * discounts[:, None], starts)
        found.events[replays] |= np.bitwise_or.reduceat(seen["events"], starts)
        early = later < PATH_STEPS
        found.cells[owners[early], later[early]] = seen["cell"][early]


def of_others(rewards: Floats, own: int) -> Floats:
    """Return the sum of each row, without the column `own`."""
    return np.asarray(np.delete(rewards, own, axis=1).sum(axis=1))


def own_events(world: AnyWorld) -> int:
    """Return a bit for each event that the world itself declares."""
    return sum(bit for bit, event in world.event_bits().items() if event in world.events)


def choice_taps(simulation: Simulation, agent: int) -> Columns:
    """Return what must be recorded for `beliefs`."""
    values = simulation.turns["values"][agent, :, : simulation.world.action_count]
    tables = values[: max(simulation.learner_state(agent).table_count, 1)]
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
