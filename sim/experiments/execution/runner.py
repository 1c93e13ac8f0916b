"""The runner carries out a plan, for the command line and for Python alike.

`collect_results` trains the runs that are not stored yet. `execute` then reports on all the runs.
"""

import sys
import time
from collections.abc import Sequence
from contextlib import closing, nullcontext
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, NamedTuple

from sim.compiling import watchdog
from sim.experiments.analysis.notices import map_notices, result_notices
from sim.experiments.analysis.records import Failure, RunRecord
from sim.experiments.analysis.results import ResultSet
from sim.experiments.design.conditions import Condition, check_size
from sim.experiments.execution import timing
from sim.experiments.execution.plan import ExperimentPlan, Listener, RunOptions
from sim.experiments.execution.replays import stale_keys
from sim.experiments.execution.runs import train_and_save
from sim.experiments.execution.timing import Batch
from sim.experiments.execution.workers import Workers, open_workers
from sim.experiments.execution.workload import missing_batches
from sim.experiments.report import exports
from sim.experiments.report.contents import Report
from sim.experiments.report.run_commands import RunCommands
from sim.experiments.store import REPORT, Store, StoredRun, open_store
from sim.running.stepping.safety_net import DisagreementError
from sim.storage.migrations.results_first_release import FIRST_RELEASE, OTHER_DIGESTS_NOTICE
from sim.support.errors import UserError, counted

_WORTH_ANNOUNCING_SECONDS = 5
_WARM_UP_SECONDS = 3  # Until then, most of a batch's time is spent in starting its worker.


class FinishedExperiment(NamedTuple):
    results: ResultSet
    report: Report
    commands: RunCommands

    def to_json(self) -> dict[str, Any]:
        return exports.to_json(*self)


def execute(plan: ExperimentPlan, options: RunOptions, listener: Listener) -> FinishedExperiment:
    """Run an experiment and build its report. With `options.out`, also write its folder."""
    experiment, out = plan.experiment, options.out
    check_size(len(experiment.conditions), experiment.run_count)
    listener.warn(*experiment.notices, *map_notices(experiment))
    commands = RunCommands(experiment, options.program, out, options.source)
    with open_store(out) if out else nullcontext() as store:
        results = collect_results(plan, options, listener, store)
        failures = (each for row in experiment.conditions for each in results.failures(row))
        if traceback := next((each.traceback for each in failures if each.traceback), ""):
            print(traceback, end="", file=sys.stderr)
        listener.warn(*result_notices(results))
        if not results.finished:
            raise UserError("no run finished.")
        report = replace(plan.report(results), notices=tuple(listener.notices))
        if store:
            from sim.experiments.report.writing import write_report  # Matplotlib loads slowly.

            listener.notify(
                "The files that exist are left as they are. --force writes them anew."
                if (store.folder / REPORT).exists()
                else "Writing the report…"
            )
            write_report(store, results, report, commands)
    return FinishedExperiment(results, report, commands)


def collect_results(
    plan: ExperimentPlan, options: RunOptions, listener: Listener, store: Store | None
) -> ResultSet:
    """Return every run of a plan. Those not in `store` are trained, and stored as they finish."""
    try:
        with open_workers(options.jobs, options.cluster, listener.notify) as workers:
            results = ResultSet(plan.experiment)
            return _Collector(plan, options, listener, store, workers, results).collect()
    except DisagreementError:
        if store:  # The user's code was compiled wrongly, so none of its runs can be trusted.
            store.discard(each for each in plan.experiment.conditions if each.scenario.loaded)
        raise


@dataclass
class _Collector:
    plan: ExperimentPlan
    options: RunOptions
    listener: Listener
    store: Store | None
    workers: Workers
    results: ResultSet

    def collect(self) -> ResultSet:
        experiment, store, listener = self.plan.experiment, self.store, self.listener
        check = partial(stale_keys, experiment, self.workers, listener)
        stored = store.reusable(experiment, self.options.force, check) if store else []
        for run in stored:
            self.results.add(run.key, [run.record])
        batches = missing_batches(experiment, {(run.key, run.record.seed) for run in stored})
        batches = self._within_time_limit(batches)
        if store:
            self._begin_storing(store, stored, timing.run_count(batches))
        if not self._needs_forecast(batches):
            self._announce(timing.expected_seconds(batches, self.workers.size))
        if path := self.options.save:
            (condition,) = experiment.conditions
            runs, failures = train_and_save(condition, path, listener)
            if batches:
                self._keep(condition, runs, failures)
            return self.results
        for conditions, section in self.plan.previews:
            keys = {each.key for each in conditions}
            self._train([each for each in batches if each.condition.key in keys])
            batches = [each for each in batches if each.condition.key not in keys]
            if listener.preview and not self.results.failure_count:
                listener.preview(section(self.results))
        self._train(batches)
        return self.results

    def _within_time_limit(self, batches: list[Batch]) -> list[Batch]:
        """Raise if the work would take too long. Return the batches, perhaps better timed."""
        workers, max_hours = self.workers.size, self.options.max_hours
        if timing.most_seconds(batches, workers) > max_hours * 3600 and timing.uncertain(batches):
            with self.listener.progress("Timing a run", 1) as show_progress:
                batches = timing.timed_by_pilot_runs(batches, show_progress)
        timing.check_time(timing.expected_seconds(batches, workers), workers, max_hours)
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
            listener.warn(
                "These runs were made under other rules: their commands give other digests."
            )
        if any(run.record.version == FIRST_RELEASE for run in stored):
            listener.warn(OTHER_DIGESTS_NOTICE)
        if stored:
            count, verb = counted(len(stored), "run"), "is" if len(stored) == 1 else "are"
            listener.notify(f"{count} {verb} stored already; {missing:,} to do.")

    def _needs_forecast(self, batches: Sequence[Batch]) -> bool:
        """Return whether the total time should be announced only after some runs have finished."""
        # With previews, the first runs are all of one kind, and say nothing about the others.
        return bool(timing.uncertain(batches)) and not self.plan.previews

    def _train(self, batches: list[Batch]) -> None:
        if not batches:
            return
        forecast = None
        if self._needs_forecast(batches):
            forecast = timing.Forecast(batches, self.workers.size)
        warm_at, unfinished = time.monotonic() + _WARM_UP_SECONDS, len(batches)
        verb = "Training" if batches[0].condition.schedule.learning else "Playing"
        label = f"{verb} {counted(timing.run_count(batches), 'run')}"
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
                self.listener.notify(
                    "Stopped. The finished runs are stored: the same command does the rest."
                )
            raise

    def _announce(self, seconds: float) -> None:
        if seconds > _WORTH_ANNOUNCING_SECONDS:
            self.listener.notify(f"This will take roughly {timing.describe_time(seconds)}.")

    def _keep(self, condition: Condition, runs: list[RunRecord], failures: list[Failure]) -> None:
        if self.store:
            self.store.add(condition, runs)
        self.results.add(condition.key, runs, failures)
