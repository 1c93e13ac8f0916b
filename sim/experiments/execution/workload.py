"""How much work an experiment is: refusing too much, and cutting the rest into batches."""

from collections.abc import Collection, Hashable

from sim.experiments.design.conditions import Experiment
from sim.experiments.execution import timing
from sim.experiments.execution.timing import Batch, RunTime, describe_time
from sim.support.errors import UserError

MOST_CONDITIONS = 2_000
MOST_RUNS = 250_000  # their records take about 2 GB of memory
_TRIAL_SECONDS = 0.02
_ALL_TRIALS_SECONDS = 1.0
# Long enough to hide the cost of sending a batch, short enough that a kill loses little.
_BATCH_SECONDS = 0.2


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


def missing_batches(experiment: Experiment, done: Collection[tuple[str, int]]) -> list[Batch]:
    """Return the runs that are not `done`, each once. Timing shapes the batches, never a result."""
    taken = set(done)
    shapes = {timing.shape(each.scenario) for each in experiment.conditions}
    budget = min(_TRIAL_SECONDS, _ALL_TRIALS_SECONDS / len(shapes))
    times: dict[Hashable, RunTime] = {}
    firsts: list[Batch] = []
    rest: list[Batch] = []
    for condition in experiment.conditions:
        seeds = [seed for seed in condition.seeds if (condition.key, seed) not in taken]
        if not seeds:
            continue
        taken.update((condition.key, seed) for seed in seeds)
        if (shape := timing.shape(condition.scenario)) not in times:
            times[shape] = timing.brief_trial(condition.scenario, budget)
        size = max(1, int(_BATCH_SECONDS / times[shape].guess))
        for first in range(0, len(seeds), size):
            batch = Batch(condition, seeds[first : first + size], times[shape])
            (rest if first else firsts).append(batch)
    # A batch of every condition goes first, so that the time of the whole is soon known.
    return firsts + rest
