"""A rescuer is a learner that takes one agent over on a copy, to show what it could still earn."""

from collections import Counter
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from sim.engine.curves import Floats
from sim.engine.layout import NONE, VIEW_BITS
from sim.engine.tables import Rows, build_tables, used_rows
from sim.inspection.replays.rollouts import Interval
from sim.inspection.replays.sandbox import SPARE_MEGABYTES, Opening, Sandbox
from sim.records.record import Bytes
from sim.running.edits import SetStrategy, SwapLearner
from sim.running.simulation import Simulation
from sim.support.errors import UserError
from sim.support.intervals import FEWEST_ALIKE
from sim.support.slicing import Job, SliceSizer, chained, scaled

HORIZON = 1000  # In a longer episode, only so many coming steps count.
_TRAINING_STEPS = 4_000_000  # for each learner, counting every agent's steps
_MOST_NEW_ROWS = 200_000
_MOST_OPENINGS, _TRIES, _FINALISTS = 32, 2, 3
_CROWD_OPENINGS = 4
CROWD_REPLAYS = (1 + _CROWD_OPENINGS) * _TRIES + FEWEST_ALIKE  # that `doing_its_best` takes


class Rescuer(NamedTuple):
    """A learner, with all that it learned in one agent's seat."""

    learner: str
    rows: Rows
    records: dict[str, Bytes]  # by the name of their part of the state

    def take_over(self, copy: Simulation, agent: int) -> None:
        SwapLearner((agent,), self.learner).apply(copy)
        for part, data in self.records.items():
            _record(copy, part, agent)[:] = data
        rows = used_rows(copy.state.tables)
        kept = rows[~_belong_to(copy, agent, rows)]
        copy.state.tables = build_tables(np.concatenate([kept, self.rows]))
        copy.refresh()


@dataclass
class Rescuers:
    """Keeps the rescuers that were last trained, for the next question about the same agent."""

    _topic: object = None
    _trained: list[Rescuer] = field(default_factory=list)

    def training(self, simulation: Simulation, agent: int, history: object) -> Job[list[Rescuer]]:
        """Train each other built-in learner with tables in the agent's seat, among the others.

        They are trained again if `history` has changed, or the run has grown twice as long. Among a
        crowd, training would take minutes, so there are none.
        """
        if simulation.scenario.is_crowd:
            return []
        topic = simulation.scenario, history, agent, simulation.episodes.bit_length()
        if topic != self._topic:
            names = [name for name in simulation.learners if _may_rescue(simulation, agent, name)]
            self._trained = yield from chained(_training(simulation, agent, each) for each in names)
            self._topic = topic
        return self._trained


def _may_rescue(simulation: Simulation, agent: int, name: str) -> bool:
    learner = simulation.learners[name]
    users = [each for each in range(len(simulation.agents)) if simulation.learner(each) == learner]
    # A network would take too long to train, and shared tables would change the others too.
    if not learner.built_in or learner.code.array_parts():
        return False
    if agent in users or (users and learner.code.shared_tables):
        return False
    try:
        simulation.scenario.check_pairing(agent, name)
    except UserError:
        return False
    return True


def _training(simulation: Simulation, agent: int, name: str) -> Job[Rescuer]:
    copy, sizer = simulation.copy(), SliceSizer()
    SwapLearner((agent,), name).apply(copy)
    SetStrategy((agent,), (simulation.weights(agent),)).apply(copy)
    copy.world["setting_memory_limit"] += SPARE_MEGABYTES
    copy.refresh()
    copy.prepare()
    episodes = int(copy.value("episodes"))
    steps = max(_TRAINING_STEPS // len(copy.agents) // copy.step_cost, 1)
    first_step, first_episode, first_rows = copy.step, copy.episodes, copy.state.tables.used
    # The rows are looked at only between whole blocks, so that slicing cannot change the result.
    for stop in np.linspace(first_step, first_step + steps, 200).astype(int).tolist():
        while copy.step < stop and copy.episodes < first_episode + episodes:
            with sizer.slice() as budget:
                copy.advance(min(budget, stop - copy.step), first_episode + episodes)
            yield max((copy.step - first_step) / steps, (copy.episodes - first_episode) / episodes)
        if copy.state.tables.used > first_rows + _MOST_NEW_ROWS:
            break
    rows, parts = used_rows(copy.state.tables), (f"minds/{name}", f"learners/{name}")
    records = {part: _record(copy, part, agent).copy() for part in parts}
    return Rescuer(name, rows[_belong_to(copy, agent, rows)], records)


def _record(simulation: Simulation, part: str, agent: int) -> Bytes:
    record: Bytes = np.split(simulation.state.part(part), len(simulation.agents))[agent]
    return record


def _belong_to(simulation: Simulation, agent: int, rows: Rows) -> np.ndarray:
    """Return which rows are in the tables of the agent's present learner."""
    first = simulation.learner_state(agent).first_table
    return np.asarray(rows["table"] >> VIEW_BITS == first >> VIEW_BITS)


def earned_so_far(simulation: Simulation, agent: int, weights: Floats) -> float:
    """Return what the agent's own actions have paid in this episode, mixed by `weights`."""
    return float(simulation.agents["earned"][agent, : len(weights)] @ weights)


class Takeover:
    """One moment of a run, with a rescuer in an agent's seat. With none, the agent stays."""

    def __init__(
        self, copy: Simulation, agent: int, weights: Floats, rescuer: Rescuer | None
    ) -> None:
        if rescuer:
            rescuer.take_over(copy, agent)
        copy.turns[agent].steered = NONE
        self.sandbox, self._agent, self._weights = Sandbox(copy), agent, weights
        self.earned, self._sizer = earned_so_far(copy, agent, weights), SliceSizer()
        self._streams = self.sandbox.streams(_TRIES + 2 * FEWEST_ALIKE)

    def playing_on(self, moment: Bytes, replays: slice = slice(-FEWEST_ALIKE, None)) -> Job[Floats]:
        """Return what is earned from the takeover on, in each of some replays from `moment`."""
        sandbox, simulation, totals = self.sandbox, self.sandbox.simulation, list[float]()
        last, streams = sandbox.first_step + HORIZON, self._streams[replays]
        for each in streams:
            sandbox.restore(moment)
            sandbox.reseed(each)
            while simulation.step < last and not simulation.world.over:
                with self._sizer.slice() as budget:
                    simulation.advance(min(budget, last - simulation.step), sandbox.episode)
                yield len(totals) / len(streams)
            totals.append(earned_so_far(simulation, self._agent, self._weights) - self.earned)
        return np.array(totals)

    def doing_its_best(self, openings: list[Opening]) -> Job[Interval]:
        """Return what is earned after the best of the openings, or after none.

        Two rounds pick the best, and fresh replays then measure it, so luck does not flatter it.
        """
        ranks, seen = list[tuple[int, int]](), Counter[int]()
        for each in openings:  # Each kind of event gets its turn, however far away it is.
            ranks.append((seen[each.events], len(ranks)))
            seen[each.events] += 1
        moments, most = [self.sandbox.start], _MOST_OPENINGS
        rounds = [(slice(_TRIES), _FINALISTS), (slice(_TRIES, _TRIES + FEWEST_ALIKE // 2), 1)]
        if self.sandbox.simulation.world.is_crowd:
            most, rounds = _CROWD_OPENINGS, [(slice(_TRIES), 1)]
        moments += [openings[place].moment for _, place in sorted(ranks)[:most]]
        for number, (replays, kept) in enumerate(rounds):
            trials = chained(self.playing_on(each, replays) for each in moments)
            totals = yield from scaled(trials, number / 3, (number + 1) / 3)
            order = np.argsort([-each.mean() for each in totals], kind="stable")
            moments = [moments[place] for place in order[:kept].tolist()]
        return Interval.of((yield from scaled(self.playing_on(moments[0]), 2 / 3, 1)))
