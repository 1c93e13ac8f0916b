"""Workers train batches of runs: on this thread, on other threads, in processes or on a cluster."""

import time
from collections.abc import Callable, Generator, Iterator, Sequence
from concurrent.futures import BrokenExecutor
from contextlib import closing, contextmanager
from functools import partial
from typing import NamedTuple

from sim.experiments.analysis.records import Failure, RunRecord, version
from sim.experiments.design.changes import edits_for
from sim.experiments.design.conditions import PLAIN_TRAINING, Schedule
from sim.experiments.design.mixes import scenario_on_seed
from sim.experiments.execution.cluster import DaskCluster, open_cluster
from sim.experiments.execution.workload import Batch, ShowProgress, expected_seconds
from sim.experiments.kept.runs import KeptRuns
from sim.history.timeline import Timeline
from sim.running.edits import apply_edit
from sim.running.simulation import Simulation
from sim.scenarios.scenario import Scenario
from sim.storage.migrations.earlier_rules import rules_in_play
from sim.support import pool
from sim.support.errors import UserError
from sim.support.slicing import SliceSizer

_GIL_SECONDS_PER_RUN = 0.003  # the part of a run that is spent in Python, at least
_PROCESS_START_SECONDS = 1.5
_MOST_PER_CORE = 2  # More workers would only fill the memory.


class BatchResult(NamedTuple):
    number: int
    runs: list[RunRecord]
    failures: list[Failure]
    seconds: float


class Workers(NamedTuple):
    size: int
    cluster: DaskCluster | None = None
    keeping: bool = False  # Each finished run is kept in the user's cache folder.

    def train(
        self, batches: Sequence[Batch], show_progress: ShowProgress
    ) -> Generator[tuple[Batch, BatchResult], None, None]:
        """Yield each batch as it finishes. Closing the generator stops the work."""
        total, done = sum(batch.seconds for batch in batches), 0.0

        def show_part(batch: Batch, share: float) -> None:
            show_progress((done + share * batch.seconds) / total)

        calls = []
        for number, (condition, seeds, _) in enumerate(batches):
            scenario, schedule = condition.scenario, condition.schedule
            work = number, scenario, schedule, seeds, _build(scenario)
            calls.append(partial(train_batch, *work, keeping=self.keeping and not self.cluster))
        count = min(self.size, len(batches))
        if self.cluster:
            results = self.cluster.share(calls)
        elif count == 1:
            pairs = zip(calls, batches, strict=True)
            results = (call(partial(show_part, batch)) for call, batch in pairs)
        elif threads_will_do(batches, count):
            results = pool.on_threads(calls, count)
        else:
            results = pool.on_processes(calls, count)
        try:
            with closing(results):
                for result in results:
                    yield batches[result.number], result
                    done += batches[result.number].seconds
                    show_progress(done / total)
        except BrokenExecutor:
            raise UserError(
                "a worker was lost, perhaps for lack of memory. "
                "Run the command again, with fewer --jobs if it keeps happening."
            ) from None


@contextmanager
def open_workers(
    jobs: int | None, address: str | None, notify: Callable[[str], None]
) -> Iterator[Workers]:
    """Yield a worker for each core, or `jobs` workers, or the Dask cluster at `address`."""
    if address is None:
        cores = pool.core_count()
        yield Workers(min(jobs or cores, cores * _MOST_PER_CORE))
        return
    if jobs is not None:
        raise UserError("--jobs counts this machine's cores. With --cluster, leave it out.")
    with open_cluster(address, __name__, notify) as cluster:
        yield Workers(cluster.thread_count(), cluster)


def threads_will_do(batches: Sequence[Batch], count: int) -> bool:
    """Return whether threads would seldom wait for the GIL. They start faster than processes."""
    loaded = (plugin for batch in batches for plugin in batch.condition.scenario.loaded)
    if any(plugin.runs_plain for plugin in loaded):
        return False
    with_gil = sum(
        max(_GIL_SECONDS_PER_RUN, each.run_time.set_up) * len(each.seeds) for each in batches
    )
    return with_gil < max(_PROCESS_START_SECONDS, expected_seconds(batches, count) / 4)


def train_batch(
    number: int,
    scenario: Scenario,
    schedule: Schedule,
    seeds: list[int],
    build: str,
    show_progress: ShowProgress = lambda _: None,
    *,
    keeping: bool = False,
) -> BatchResult:
    """Train the seeds of one batch, if this worker's `build` is the sender's."""
    if build != _build(scenario):
        raise UserError(
            f"a worker has symbiolab {_build(scenario)}, not {build}. Install the same on all."
        )
    start = time.perf_counter()
    runs, failures = list[RunRecord](), list[Failure]()
    # The worker makes the key, as in its process the user's code may read other values.
    kept = kept_records(scenario, schedule) if keeping else None

    def show_run_progress(share: float) -> None:
        show_progress((len(runs) + len(failures) + share) / len(seeds))

    for seed in seeds:
        try:
            runs.append(train_run(scenario, seed, show_run_progress, schedule))
        except Exception as error:
            failures.append(Failure.of(seed, error))
        else:
            if kept:
                kept.write(seed, runs[-1].to_bytes())
    return BatchResult(number, runs, failures, time.perf_counter() - start)


def kept_records(scenario: Scenario, schedule: Schedule) -> KeptRuns:
    """Return the kept records of a scenario that is trained with no change on the way."""
    return KeptRuns("shuffled" if schedule.mutualists else "record", scenario, scenario.episodes)


def _build(scenario: Scenario) -> str:
    """Return the versions of symbiolab and of the rules that the scenario uses."""
    return f"{version()} (rules {rules_in_play(scenario)})"


def train_run(
    scenario: Scenario,
    seed: int,
    show_progress: ShowProgress = lambda _: None,
    schedule: Schedule = PLAIN_TRAINING,
) -> RunRecord:
    """Train one run and return its record. The progress goes from 0 to 1."""
    simulation = Simulation(scenario_on_seed(scenario, schedule, seed), seed)
    follow_schedule(simulation, schedule, show_progress)
    return RunRecord.of(simulation)


def follow_schedule(
    simulation: Simulation, schedule: Schedule, show_progress: ShowProgress
) -> None:
    """Take a new simulation through its scenario's episodes, making each change on time."""
    scenario = simulation.scenario
    if not schedule.learning:
        simulation.prepare().engine.frozen = True
        simulation.world.evaluating = not schedule.exploring

    def train_until(episodes: int) -> None:
        for _ in simulation.training(episodes - simulation.episodes):
            show_progress(simulation.episodes / scenario.episodes)

    for change in schedule.changes:
        train_until(change.after)
        for edit in edits_for(change, simulation):
            apply_edit(simulation, edit)
    train_until(scenario.episodes)


def train_with_history(timeline: Timeline, schedule: Schedule, show_progress: ShowProgress) -> None:
    """Train as `follow_schedule` does, but keep the history. The progress counts episodes."""
    sizer = SliceSizer()

    def train_until(last: int) -> None:
        while timeline.simulation.episodes < last:
            with sizer.slice() as steps:
                timeline.advance(steps, last)
            show_progress(timeline.simulation.episodes)

    for change in schedule.changes:
        train_until(change.after)
        for number, edit in enumerate(edits_for(change, timeline.simulation)):
            timeline.edit(edit, continuing=number > 0)
    train_until(timeline.simulation.scenario.episodes)
