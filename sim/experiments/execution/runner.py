"""The runner carries out a plan, for the command line and for Python alike. See `execute`."""

import sys
import time
from collections.abc import Callable, Collection, Sequence
from contextlib import AbstractContextManager, closing, nullcontext
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import NamedTuple

from sim.compiling import watchdog
from sim.experiments.analysis.records import Failure, RunRecord
from sim.experiments.analysis.results import ResultSet, map_notices, result_notices
from sim.experiments.design.conditions import Condition, Experiment, check_size
from sim.experiments.execution import workload
from sim.experiments.execution.workers import (
    Workers,
    kept_records,
    open_workers,
    train_with_history,
)
from sim.experiments.execution.workload import Batch, ShowProgress
from sim.experiments.report.contents import ExperimentPlan, Section
from sim.experiments.report.exports import FinishedExperiment
from sim.experiments.report.run_commands import RunCommands
from sim.experiments.store import REPORT, Store, StoredRun, open_store
from sim.history.timeline import Timeline
from sim.running.simulation import Simulation
from sim.running.stepping.safety_net import DisagreementError
from sim.storage.migrations.results import FIRST_RELEASE, OTHER_DIGESTS_NOTICE
from sim.storage.saved_runs import save_run
from sim.support.errors import UserError, counted

_OTHER_RULES = "These runs were made under other rules: their commands give other digests."
_STOPPED = "Stopped. The finished runs are stored: the same command does the rest."
_WORTH_ANNOUNCING_SECONDS = 5
_WARM_UP_SECONDS = 3  # Until then, most of a batch's time is spent in starting its worker.


class RunOptions(NamedTuple):
    """Where an experiment runs and is stored. Most fields are options of the command line."""

    out: Path | None
    jobs: int | None
    cluster: str | None
    max_hours: float
    force: bool
    source: str | None = None  # the scenario, as the user named it
    save: Path | None = None
    program: Sequence[str] = ("symbiolab",)  # the words with which the user starts symbiolab


class Listener(NamedTuple):
    """The runner calls these functions to tell the user what is happening."""

    notify: Callable[[str], None]  # for news of the work, which the report leaves out
    warn: Callable[..., None]  # for notices, which the report repeats
    notices: Collection[str]  # everything that has been passed to `warn`
    # This opens a progress bar, given its label and its total.
    progress: Callable[[str, float], AbstractContextManager[ShowProgress]]
    preview: Callable[[Section], None] | None = None


def execute(plan: ExperimentPlan, options: RunOptions, listener: Listener) -> FinishedExperiment:
    """Run an experiment and build its report. With `options.out`, also write its folder."""
    experiment, out = plan.experiment, options.out
    check_size(len(experiment.conditions), experiment.run_count)
    listener.warn(*experiment.notices, *map_notices(experiment))
    commands = RunCommands(experiment, options.program, out, options.source)
    results = ResultSet(experiment)
    with open_store(out) if out else nullcontext() as store:
        try:
            with open_workers(options.jobs, options.cluster, listener.notify) as workers:
                _Collector(plan, options, listener, store, workers, results).collect()
        except DisagreementError:
            if store:  # The user's code was compiled wrongly, so none of its runs can be trusted.
                store.discard(each for each in experiment.conditions if each.scenario.loaded)
            raise
        failures = (each for row in experiment.conditions for each in results.failures(row))
        if traceback := next((each.traceback for each in failures if each.traceback), ""):
            print(traceback, end="", file=sys.stderr)
        listener.warn(*result_notices(results))
        if not results.finished:
            raise UserError("no run finished.")
        report = replace(plan.report(results), notices=tuple(listener.notices))
        finished = FinishedExperiment(results, report, commands)
        if store:
            from sim.experiments.report.writing import write_report  # Matplotlib loads slowly.

            listener.notify(
                "The files that exist are left as they are. --force writes them anew."
                if (store.folder / REPORT).exists()
                else "Writing the report…"
            )
            write_report(store, finished)
    return finished


@dataclass
class _Collector:
    """Fills `results`. The runs that the store lacks are trained, and stored as they finish."""

    plan: ExperimentPlan
    options: RunOptions
    listener: Listener
    store: Store | None
    workers: Workers
    results: ResultSet

    def collect(self) -> None:
        experiment, store, listener = self.plan.experiment, self.store, self.listener
        check = partial(stale_keys, experiment, self.workers, listener)
        stored = store.reusable(experiment, self.options.force, check) if store else []
        for run in stored:
            self.results.add(run.key, [run.record])
        done = {(run.key, run.record.seed) for run in stored}
        kept = self._kept_runs(done) if self.plan.keeps_runs else {}
        done |= {(each.key, run.seed) for each, runs in kept.items() for run in runs}
        batches = self._within_time_limit(workload.missing_batches(experiment, done))
        if store:
            self._begin_storing(store, stored, workload.run_count(batches))
        for condition, runs in kept.items():
            self._keep(condition, runs, [])
        if not self._needs_forecast(batches):
            self._announce(workload.expected_seconds(batches, self.workers.size))
        if path := self.options.save:
            self._train_and_save(path, keep=bool(batches))  # With no batch, it is stored already.
            return
        for conditions, section in self.plan.previews:
            keys = {each.key for each in conditions}
            self._train([each for each in batches if each.condition.key in keys])
            batches = [each for each in batches if each.condition.key not in keys]
            if listener.preview and not self.results.failure_count:
                listener.preview(section(self.results))
        self._train(batches)

    def _kept_runs(self, done: Collection[tuple[str, int]]) -> dict[Condition, list[RunRecord]]:
        """Return the runs that the user's cache folder has, except those that are `done`."""
        self.workers, found = self.workers._replace(keeping=True), {}
        for condition in self.plan.experiment.conditions:
            missing = [seed for seed in condition.seeds if (condition.key, seed) not in done]
            kept = map(kept_records(condition.scenario, condition.schedule).read, missing)
            found[condition] = [RunRecord.from_bytes(data) for data in kept if data]
        return found

    def _within_time_limit(self, batches: list[Batch]) -> list[Batch]:
        """Raise if the work would take too long. Return the batches, perhaps better timed."""
        workers, max_hours = self.workers.size, self.options.max_hours
        may_take_too_long = workload.most_seconds(batches, workers) > max_hours * 3600
        if may_take_too_long and workload.uncertain(batches):
            with self.listener.progress("Timing a run", 1) as show_progress:
                batches = workload.timed_by_pilot_runs(batches, show_progress)
        workload.check_time(workload.expected_seconds(batches, workers), workers, max_hours)
        return batches

    def _begin_storing(self, store: Store, stored: Sequence[StoredRun], missing: int) -> None:
        """Take over the folder, and tell the user what it holds already."""
        force, listener = self.options.force, self.listener
        store.check_room(self.plan.experiment, missing)
        store.begin(self.plan.experiment, force)
        if force and store.other_runs:
            verb = "stays" if store.other_runs == 1 else "stay"
            others = counted(store.other_runs, "other run")
            listener.notify(f"{others} {verb} in the store, though not in the report.")
        if store.has_other_rules:
            listener.warn(_OTHER_RULES)
        if any(run.record.version == FIRST_RELEASE for run in stored):
            listener.warn(OTHER_DIGESTS_NOTICE)
        if stored:
            count, verb = counted(len(stored), "run"), "is" if len(stored) == 1 else "are"
            listener.notify(f"{count} {verb} stored already; {missing:,} to do.")

    def _needs_forecast(self, batches: Sequence[Batch]) -> bool:
        """Return whether the total time should be announced only after some runs have finished."""
        # With previews, the first runs are all of one kind, and say nothing about the others.
        return bool(workload.uncertain(batches)) and not self.plan.previews

    def _train(self, batches: list[Batch]) -> None:
        if not batches:
            return
        size = self.workers.size
        forecast = workload.Forecast(batches, size) if self._needs_forecast(batches) else None
        warm_at, unfinished = time.monotonic() + _WARM_UP_SECONDS, len(batches)
        verb = "Training" if batches[0].condition.schedule.learning else "Playing"
        label = f"{verb} {counted(workload.run_count(batches), 'run')}"
        try:
            with (
                self.listener.progress(label, 1) as show_progress,
                closing(self.workers.train(batches, show_progress)) as finished,
            ):
                for batch, result in finished:
                    self._keep(batch.condition, result.runs, result.failures)
                    unfinished -= 1
                    if forecast and unfinished:
                        forecast.add(batch, result.seconds)
                        if time.monotonic() >= warm_at and (seconds := forecast.seconds()):
                            self._announce(seconds)
                            forecast = None
        except KeyboardInterrupt:
            watchdog.interrupt_others()
            if self.store:
                self.listener.notify(_STOPPED)
            raise

    def _train_and_save(self, path: Path, *, keep: bool) -> None:
        """Train one run with its history and save it, even if an error stops it early."""
        (condition,) = self.plan.experiment.conditions
        seed, episodes = condition.seeds[0], condition.scenario.episodes
        timeline = Timeline(Simulation(condition.scenario, seed))
        runs, failures = [], []
        try:
            with self.listener.progress("Training", episodes) as show_progress:
                train_with_history(timeline, condition.schedule, show_progress)
            runs.append(RunRecord.of(timeline.simulation))
        except UserError as error:
            failures.append(Failure.of(seed, error))
        if timeline.step:
            save_run(timeline, path)
            ended = timeline.simulation.episodes
            part = f", as far as it came: {ended:,} of {episodes:,} episodes" if failures else ""
            self.listener.notify(f"Saved the run to {path}{part}")
        if keep:
            self._keep(condition, runs, failures)

    def _announce(self, seconds: float) -> None:
        if seconds > _WORTH_ANNOUNCING_SECONDS:
            self.listener.notify(f"This will take roughly {workload.describe_time(seconds)}.")

    def _keep(self, condition: Condition, runs: list[RunRecord], failures: list[Failure]) -> None:
        if self.store:
            self.store.add(condition, runs)
        self.results.add(condition.key, runs, failures)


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
        label = f"Checking {counted(workload.run_count(batches), 'stored run')}"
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
    batches = workload.missing_batches(experiment, every - doubted.keys())
    # One batch of each condition goes first, as that is enough to find most changes.
    firsts = {each.condition.key: each for each in reversed(batches)}
    stale = replay(list(firsts.values()))
    other_stamp -= {(key, seed) for key, batch in firsts.items() for seed in batch.seeds}
    if rest := {(key, seed) for key, seed in other_stamp if key not in stale}:
        stale |= replay(workload.missing_batches(experiment, every - rest))
    return stale
