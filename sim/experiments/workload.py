"""How much work an experiment is: refusing too much, and cutting the rest into batches."""

import time
from collections.abc import Collection, Hashable
from typing import NamedTuple

from sim.engine.tables import build_tables, used_rows
from sim.experiments.design import Condition, Experiment
from sim.running.simulation import Simulation
from sim.scenarios.scenario import Scenario
from sim.support.errors import UserError

MOST_CONDITIONS = 2_000
MOST_RUNS = 250_000  # their records take about 1 GB of memory
_TRIAL_SECONDS = 0.02
_ALL_TRIALS_SECONDS = 1.0
_SET_UP_SECONDS = 0.001  # to build and measure a run, however short
# Long enough to hide the cost of sending a batch, short enough that a kill loses little.
_BATCH_SECONDS = 0.2


class Batch(NamedTuple):
    condition: Condition
    seeds: list[int]
    seconds: float  # a guess


def check_size(conditions: int, runs: int) -> None:
    if conditions > MOST_CONDITIONS:
        raise UserError(
            f"{conditions:,} combinations are too many: the limit is {MOST_CONDITIONS:,}. "
            "Vary fewer values, or split the experiment."
        )
    if runs > MOST_RUNS:
        raise UserError(
            f"{runs:,} runs are too many to hold in memory: the limit is {MOST_RUNS:,}. "
            "Lower --seeds, or split the experiment."
        )


def check_time(seconds: float, workers: int, most_hours: float) -> None:
    if not seconds <= most_hours * 3600:
        raise UserError(
            f"this would take about {describe_time(seconds)} on {workers} "
            f"worker{'s' * (workers > 1)}, and --max-hours is {most_hours:g}. "
            "Lower --seeds or --episodes, use --cluster, or raise --max-hours."
        )


def expected_seconds(batches: Collection[Batch], workers: int) -> float:
    seconds = [batch.seconds for batch in batches]
    return max([sum(seconds) / workers, *seconds])


def describe_time(seconds: float) -> str:
    units = ("years", 31_557_600), ("days", 86_400), ("hours", 3600), ("minutes", 60)
    for unit, length in units:
        if seconds >= 2 * length:
            return f"{seconds / length:,.0f} {unit}"
    return f"{max(seconds, 2):.0f} seconds"


def missing_batches(experiment: Experiment, done: Collection[tuple[str, int]]) -> list[Batch]:
    """The runs that are not `done`, each once. Timing shapes the batches, never a result."""
    taken, batches = set(done), []
    shapes = {_shape(each.scenario) for each in experiment.conditions}
    budget = min(_TRIAL_SECONDS, _ALL_TRIALS_SECONDS / len(shapes))
    pace: dict[Hashable, float] = {}
    for condition in experiment.conditions:
        seeds = [seed for seed in condition.seeds if (condition.key, seed) not in taken]
        if not seeds:
            continue
        taken.update((condition.key, seed) for seed in seeds)
        scenario = condition.scenario
        if (shape := _shape(scenario)) not in pace:
            pace[shape] = _seconds_per_episode(scenario, budget)
        each = _SET_UP_SECONDS + pace[shape] * scenario.episodes
        size = max(1, int(_BATCH_SECONDS / each))
        parts = (seeds[first : first + size] for first in range(0, len(seeds), size))
        batches += [Batch(condition, part, each * len(part)) for part in parts]
    return batches


def _shape(scenario: Scenario) -> Hashable:
    """What mostly decides how long an episode takes."""
    learners = tuple(plan.learner for plan in scenario.agents)
    return scenario.world_name, learners, scenario.value("max_steps")


def _seconds_per_episode(scenario: Scenario, budget: float) -> float:
    simulation = Simulation(scenario)
    # Compile outside the timing, and once, before the workers would each do so.
    simulation.advance(1)
    build_tables(used_rows(simulation.state.tables))
    start, steps = time.process_time(), 100
    try:
        while time.process_time() - start < budget:
            simulation.advance(steps)
            steps *= 2
    except UserError:
        pass  # The runs themselves may end before this, and will report it if they do not.
    episodes = simulation.episodes or simulation.step / int(scenario.value("max_steps"))
    return (time.process_time() - start) / episodes
