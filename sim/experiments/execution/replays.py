"""This module replays stored runs, to check that today's code and rules still give them."""

from collections.abc import Sequence
from contextlib import closing

from sim.experiments.design.conditions import Experiment
from sim.experiments.execution.plan import Listener
from sim.experiments.execution.timing import Batch, run_count
from sim.experiments.execution.workers import Workers
from sim.experiments.execution.workload import missing_batches
from sim.experiments.store import StoredRun
from sim.support.errors import counted


def stale_keys(
    experiment: Experiment, workers: Workers, listener: Listener, runs: Sequence[StoredRun]
) -> set[str]:
    """Return the key of each condition that has a stored run which now comes out differently.

    Every run with another stamp is replayed, as an edit to the code may affect only a few seeds.
    One batch of each condition with a user's code is replayed even if its stamp is the same, as
    the code may read a global or a file that has changed.
    """
    conditions = {each.key: each for each in experiment.conditions}
    other_stamp = {(key, run.seed) for key, run, stamp in runs if stamp != conditions[key].stamp}
    doubted = {
        (key, run.seed): run
        for key, run, _ in runs
        if conditions[key].scenario.loaded or (key, run.seed) in other_stamp
    }
    if not doubted:
        return set()

    def replay(batches: list[Batch]) -> set[str]:
        differing = set()
        label = f"Checking {counted(run_count(batches), 'stored run')}"
        with (
            listener.progress(label, 1) as show_progress,
            closing(workers.train(batches, show_progress)) as finished,
        ):
            for batch, result in finished:
                key = batch.condition.key
                repeated = all(run.repeats(doubted[key, run.seed]) for run in result.runs)
                if result.failures or not repeated:
                    differing.add(key)
        return differing

    every = {(each.key, seed) for each in experiment.conditions for seed in each.seeds}
    batches = missing_batches(experiment, every - doubted.keys())
    # One batch of each condition goes first, as that is enough to find most changes.
    firsts = {each.condition.key: each for each in reversed(batches)}
    stale = replay(list(firsts.values()))
    other_stamp -= {(key, seed) for key, batch in firsts.items() for seed in batch.seeds}
    if rest := {(key, seed) for key, seed in other_stamp if key not in stale}:
        stale |= replay(missing_batches(experiment, every - rest))
    return stale
