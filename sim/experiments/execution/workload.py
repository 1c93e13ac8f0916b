"""This module cuts the runs that an experiment lacks into batches for the workers."""

from collections.abc import Collection, Hashable

from sim.experiments.design.conditions import Experiment
from sim.experiments.execution import timing
from sim.experiments.execution.timing import Batch, RunTime

_TRIAL_SECONDS = 0.02
_ALL_TRIALS_SECONDS = 1.0
# A batch is long enough to hide the cost of sending it, and short enough that a kill loses little.
BATCH_SECONDS = 0.2


def missing_batches(experiment: Experiment, done: Collection[tuple[str, int]]) -> list[Batch]:
    """Return batches that hold each run once, except the runs whose key and seed are `done`.

    The size of a batch depends on this machine's speed, but no result depends on that size.
    """
    taken = set(done)
    groups = {timing.speed_group(each.scenario) for each in experiment.conditions}
    budget = min(_TRIAL_SECONDS, _ALL_TRIALS_SECONDS / len(groups))
    times: dict[Hashable, RunTime] = {}
    firsts: list[Batch] = []
    rest: list[Batch] = []
    for condition in experiment.conditions:
        seeds = [seed for seed in condition.seeds if (condition.key, seed) not in taken]
        if not seeds:
            continue
        taken.update((condition.key, seed) for seed in seeds)
        if (group := timing.speed_group(condition.scenario)) not in times:
            times[group] = timing.brief_trial(condition.scenario, budget)
        size = max(1, int(BATCH_SECONDS / times[group].guess))
        for first in range(0, len(seeds), size):
            batch = Batch(condition, seeds[first : first + size], times[group])
            (rest if first else firsts).append(batch)
    # A batch of every condition goes first, so that the total time is soon known.
    return firsts + rest
