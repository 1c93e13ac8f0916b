"""How long an experiment will take.

A brief trial gives the cost of a step, which settles it where all episodes are equally long. Where
they end once the task is done, learning can shorten them a hundredfold, and only whole runs tell.
"""

import time
from collections import defaultdict
from collections.abc import Callable, Collection, Hashable, Sequence
from contextlib import suppress
from statistics import fmean
from typing import NamedTuple

from sim.engine.tables import build_tables, used_rows
from sim.experiments.analysis.measures import measures_of
from sim.experiments.design.conditions import Condition
from sim.running.simulation import Simulation
from sim.scenarios.scenario import Scenario

_SET_UP_SECONDS = 0.001  # to build and measure a run, however short
_ALL_PILOTS_SECONDS = 30.0
_MOST_PILOT_EPISODES = 20_000  # by which their length has settled


class RunTime(NamedTuple):
    """The seconds that one run takes."""

    guess: float
    most: float  # the same as the guess, if that can be trusted


class Batch(NamedTuple):
    condition: Condition
    seeds: list[int]
    each: RunTime

    @property
    def seconds(self) -> float:
        return self.each.guess * len(self.seeds)


def shape(scenario: Scenario) -> Hashable:
    """Return what mostly decides how long a run takes."""
    learners = tuple(plan.learner for plan in scenario.agents)
    return scenario.world_name, learners, scenario.value("max_steps"), scenario.episodes


def brief_trial(scenario: Scenario, budget: float) -> RunTime:
    """Time a run from the first `budget` seconds of one."""
    try:
        simulation = Simulation(scenario)
        # Compile outside the timing, and once, before the workers would each do so.
        simulation.advance(1)
        build_tables(used_rows(simulation.state.tables))
    except Exception:  # The runs themselves will report it.
        return RunTime(_SET_UP_SECONDS, _SET_UP_SECONDS)
    start, steps = time.process_time(), 100
    with suppress(Exception):
        while time.process_time() - start < budget:
            simulation.advance(steps)
            steps *= 2
    spent = time.process_time() - start
    longest = spent / simulation.step * int(scenario.value("max_steps"))
    ends_early = "finished" in measures_of(scenario)
    episode = min(spent / simulation.episodes, longest) if simulation.episodes else longest
    guess = _SET_UP_SECONDS + episode * scenario.episodes
    return RunTime(guess, guess + longest * scenario.episodes if ends_early else guess)


def wall_seconds(seconds: Collection[float], workers: int) -> float:
    """Return how long batches of these lengths take when they are shared among the workers."""
    return max([sum(seconds) / workers, *seconds])


def expected_seconds(batches: Collection[Batch], workers: int) -> float:
    return wall_seconds([batch.seconds for batch in batches], workers)


def most_seconds(batches: Collection[Batch], workers: int) -> float:
    return wall_seconds([batch.each.most * len(batch.seeds) for batch in batches], workers)


def unsure(batches: Collection[Batch]) -> list[Batch]:
    return [batch for batch in batches if batch.each.guess != batch.each.most]


def piloted(batches: Sequence[Batch], report: Callable[[float], None]) -> list[Batch]:
    """Replace each unsure guess with the time of a run of that shape. `report` hears the share."""
    pilots = {shape(batch.condition.scenario): batch for batch in unsure(batches)}
    times, end = {}, time.process_time() + _ALL_PILOTS_SECONDS
    for number, (key, batch) in enumerate(pilots.items()):
        budget = (end - time.process_time()) / (len(pilots) - number)
        seconds = _SET_UP_SECONDS + _pilot(batch.condition.scenario, batch.seeds[0], budget)
        times[key] = RunTime(seconds, seconds)
        report((number + 1) / len(pilots))
    return [
        batch._replace(each=times.get(shape(batch.condition.scenario), batch.each))
        for batch in batches
    ]


def _pilot(scenario: Scenario, seed: int, budget: float) -> float:
    """Time a run. What does not fit the budget is taken to go on as the latest half did."""
    start, marks = time.process_time(), [(0.0, 0)]
    try:
        simulation = Simulation(scenario, seed)
        for _ in simulation.training(min(scenario.episodes, _MOST_PILOT_EPISODES)):
            marks.append((time.process_time() - start, simulation.episodes))
            if marks[-1][0] > budget:
                break
    except Exception:  # The run itself will end here too, and report why.
        return time.process_time() - start
    spent, episodes = marks[-1]
    earlier, fewer = next(mark for mark in reversed(marks) if mark[1] <= episodes // 2)
    each = (spent - earlier) / (episodes - fewer) if episodes else spent
    return spent + each * (scenario.episodes - episodes)


class Forecast:
    """Corrects the guesses by the time that finished batches took."""

    def __init__(self, batches: Sequence[Batch], workers: int) -> None:
        self._batches, self._workers = batches, workers
        self._shapes = {each.condition: shape(each.condition.scenario) for each in batches}
        self._unheard = set(self._shapes.values())
        self._seconds_per_run: dict[Hashable, list[float]] = defaultdict(list)

    def hear(self, batch: Batch, seconds: float) -> None:
        self._unheard.discard(self._shapes[batch.condition])
        for key in batch.condition, self._shapes[batch.condition]:
            self._seconds_per_run[key].append(seconds / len(batch.seeds))

    def seconds(self) -> float | None:
        """Return the length of the whole job, or None until a batch of each shape has finished."""
        if self._unheard:
            return None
        means = {key: fmean(heard) for key, heard in self._seconds_per_run.items()}
        lengths = [
            len(batch.seeds) * means.get(batch.condition, means[self._shapes[batch.condition]])
            for batch in self._batches
        ]
        return wall_seconds(lengths, self._workers)


def describe_time(seconds: float) -> str:
    units = ("years", 31_557_600), ("days", 86_400), ("hours", 3600), ("minutes", 60)
    for unit, length in units:
        if seconds >= 2 * length:
            return f"{seconds / length:,.0f} {unit}"
    return f"{max(seconds, 2):.0f} seconds"
