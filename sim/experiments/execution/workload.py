"""This module cuts the runs that an experiment lacks into batches, and estimates their time.

A brief trial measures the time of a step. That is enough if all episodes are equally long. But if
an episode ends when its task is done, learning can make episodes a hundred times shorter. Then the
estimate needs whole runs: either a pilot run, or the first runs of the experiment itself.
"""

import time
from collections import defaultdict
from collections.abc import Callable, Collection, Hashable, Sequence
from contextlib import suppress
from statistics import fmean
from typing import NamedTuple

from sim.engine.tables import build_tables, used_rows
from sim.experiments.analysis.measures import measures_of
from sim.experiments.analysis.records import RunRecord
from sim.experiments.design.conditions import Condition, Experiment
from sim.running.simulation import Simulation
from sim.scenarios.scenario import Scenario
from sim.support.errors import UserError

ShowProgress = Callable[[float], None]  # It is called with how much of the work is done.

_SET_UP_SECONDS = 0.001  # the time to build and measure a run, however short the run is
_ALL_PILOTS_SECONDS = 30.0
_MOST_PILOT_EPISODES = 20_000  # After this many, the length of an episode has settled.
_TRIAL_SECONDS = 0.02
_ALL_TRIALS_SECONDS = 1.0
# A batch is long enough to hide the cost of sending it, and short enough that a kill loses little.
BATCH_SECONDS = 0.2


class RunTime(NamedTuple):
    """The time of one run, in seconds."""

    guess: float
    most: float  # This equals the guess if the guess can be trusted.
    set_up: float = _SET_UP_SECONDS  # the part of both that builds the run and measures it


class Batch(NamedTuple):
    """A batch is some seeds of one condition, which one worker trains in turn."""

    condition: Condition
    seeds: list[int]
    run_time: RunTime

    @property
    def seconds(self) -> float:
        return self.run_time.guess * len(self.seeds)


def missing_batches(experiment: Experiment, done: Collection[tuple[str, int]]) -> list[Batch]:
    """Return batches that hold each run once, except the runs whose key and seed are `done`."""
    taken = set(done)
    groups = {speed_group(each.scenario) for each in experiment.conditions}
    budget = min(_TRIAL_SECONDS, _ALL_TRIALS_SECONDS / len(groups))
    times: dict[Hashable, RunTime] = {}
    firsts, rest = list[Batch](), list[Batch]()
    for condition in experiment.conditions:
        seeds = [seed for seed in condition.seeds if (condition.key, seed) not in taken]
        if not seeds:
            continue
        taken.update((condition.key, seed) for seed in seeds)
        if (group := speed_group(condition.scenario)) not in times:
            times[group] = brief_trial(condition.scenario, budget)
        size = max(1, int(BATCH_SECONDS / times[group].guess))  # No result depends on this size.
        for first in range(0, len(seeds), size):
            batch = Batch(condition, seeds[first : first + size], times[group])
            (rest if first else firsts).append(batch)
    # A batch of every condition goes first, so that the total time is soon known.
    return firsts + rest


def run_count(batches: Collection[Batch]) -> int:
    return sum(len(batch.seeds) for batch in batches)


def speed_group(scenario: Scenario) -> Hashable:
    """Return a key that is shared by scenarios whose runs take about the same time."""
    learners = tuple(plan.learner for plan in scenario.agents)
    return scenario.world_name, learners, scenario.value("max_steps"), scenario.episodes


def brief_trial(scenario: Scenario, budget: float) -> RunTime:
    """Estimate the time of a run from its first `budget` seconds."""
    try:
        simulation = Simulation(scenario)
        # Compile now, so that it is not timed, and so that the workers do not all do it.
        simulation.advance(1)
        build_tables(used_rows(simulation.state.tables))
    except Exception:  # The runs themselves will report the error.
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
    set_up = _crowd_set_up_seconds(simulation) if scenario.is_crowd else _SET_UP_SECONDS
    guess = set_up + episode * scenario.episodes
    return RunTime(guess, guess + longest * scenario.episodes if ends_early else guess, set_up)


def _crowd_set_up_seconds(trial: Simulation) -> float:
    """Time the building and the measuring of a run. For a crowd, that can outlast the training."""
    start = time.process_time()
    with suppress(Exception):
        Simulation(trial.scenario, 1).prepare()
        if trial.episodes:
            RunRecord.of(trial)
    return max(time.process_time() - start, _SET_UP_SECONDS)


def _wall_seconds(seconds: Collection[float], workers: int) -> float:
    """Return how long batches of these lengths take when they are shared among the workers."""
    return max([sum(seconds) / workers, *seconds])


def expected_seconds(batches: Collection[Batch], workers: int) -> float:
    return _wall_seconds([batch.seconds for batch in batches], workers)


def most_seconds(batches: Collection[Batch], workers: int) -> float:
    return _wall_seconds([batch.run_time.most * len(batch.seeds) for batch in batches], workers)


def uncertain(batches: Collection[Batch]) -> list[Batch]:
    return [batch for batch in batches if batch.run_time.guess != batch.run_time.most]


def timed_by_pilot_runs(batches: Sequence[Batch], show_progress: ShowProgress) -> list[Batch]:
    """Replace each uncertain guess with the time of one run from the same speed group."""
    pilots = {speed_group(batch.condition.scenario): batch for batch in uncertain(batches)}
    times, end = {}, time.process_time() + _ALL_PILOTS_SECONDS
    for number, (key, batch) in enumerate(pilots.items()):
        budget = (end - time.process_time()) / (len(pilots) - number)
        seconds = _SET_UP_SECONDS + _pilot_seconds(batch.condition.scenario, batch.seeds[0], budget)
        times[key] = batch.run_time._replace(guess=seconds, most=seconds)
        show_progress((number + 1) / len(pilots))
    return [
        batch._replace(run_time=times.get(speed_group(batch.condition.scenario), batch.run_time))
        for batch in batches
    ]


def _pilot_seconds(scenario: Scenario, seed: int, budget: float) -> float:
    """Time a run. If the budget ends first, assume that the rest goes at the latest half's pace."""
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
    """A forecast estimates the total time from the batches that have finished so far."""

    def __init__(self, batches: Sequence[Batch], workers: int) -> None:
        self._batches, self._workers = batches, workers
        self._groups = {each.condition: speed_group(each.condition.scenario) for each in batches}
        self._untimed = set(self._groups.values())
        self._seconds_per_run: dict[Hashable, list[float]] = defaultdict(list)

    def add(self, batch: Batch, seconds: float) -> None:
        self._untimed.discard(self._groups[batch.condition])
        for key in batch.condition, self._groups[batch.condition]:
            self._seconds_per_run[key].append(seconds / len(batch.seeds))

    def seconds(self) -> float | None:
        """Return the total time, or None until a batch of each speed group has finished."""
        if self._untimed:
            return None
        means = {key: fmean(times) for key, times in self._seconds_per_run.items()}
        lengths = [
            len(batch.seeds) * means.get(batch.condition, means[self._groups[batch.condition]])
            for batch in self._batches
        ]
        return _wall_seconds(lengths, self._workers)


def check_time(seconds: float, workers: int, max_hours: float) -> None:
    if not seconds <= max_hours * 3600:  # This form also refuses a limit that is NaN.
        raise UserError(
            f"this would take about {describe_time(seconds)} on {workers} "
            f"{'workers' if workers > 1 else 'worker'}, and --max-hours is {max_hours:g}. "
            "Lower --seeds or --episodes, use --cluster, or raise --max-hours."
        )


def describe_time(seconds: float) -> str:
    units = ("years", 31_557_600), ("days", 86_400), ("hours", 3600), ("minutes", 60)
    for unit, length in units:
        if seconds >= 2 * length:
            return f"{seconds / length:,.0f} {unit}"
    return f"{max(seconds, 2):.0f} seconds"
