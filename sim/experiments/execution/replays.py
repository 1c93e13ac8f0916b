"""Checks by replay that stored runs are those which today's code and rules would give."""

from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager
from typing import TYPE_CHECKING

from sim.experiments.design.conditions import Experiment
from sim.experiments.execution.timing import Batch
from sim.experiments.execution.workload import missing_batches
from sim.experiments.store import StoredRun

if TYPE_CHECKING:
    from sim.experiments.execution.workers import BatchResult, Workers


def stale_keys(
    experiment: Experiment,
    workers: "Workers",
    progress: Callable[[str, float], AbstractContextManager[Callable[[float], None]]],
    notify: Callable[[str], None],
    runs: Sequence[StoredRun],
) -> set[str]:
    """Return the keys of the conditions that have a stored run which comes out otherwise now.

    Every run with another stamp is replayed, as an edit may touch only a few seeds. So is a batch
    of each condition with users' code, which may read a global or a file that has changed.
    """
    conditions = {each.key: each for each in experiment.conditions}
    unsure = {(key, run.seed) for key, run, stamp in runs if stamp != conditions[key].stamp}
    doubted = {
        (key, run.seed): run
        for key, run, _ in runs
        if conditions[key].scenario.loaded or (key, run.seed) in unsure
    }
    stale: set[str] = set()

    def replay(batches: list[Batch]) -> None:
        def compare(result: "BatchResult") -> None:
            key = batches[result.number].condition.key
            if result.failures or not all(
                run.repeats(doubted[key, run.seed]) for run in result.runs
            ):
                stale.add(key)

        if count := sum(len(each.seeds) for each in batches):
            with progress(f"Checking {count:,} stored run{'s' * (count > 1)}", 1) as report:
                workers.finish(batches, compare, report, notify)

    if doubted:
        every = {(each.key, seed) for each in experiment.conditions for seed in each.seeds}
        batches = missing_batches(experiment, every - doubted.keys())
        # One batch of each goes first, which shows most changes without the rest.
        firsts = {each.condition.key: each for each in reversed(batches)}
        replay(list(firsts.values()))
        unsure -= {(key, seed) for key, batch in firsts.items() for seed in batch.seeds}
        if rest := {(key, seed) for key, seed in unsure if key not in stale}:
            replay(missing_batches(experiment, every - rest))
    return stale
