"""Runs what an experiment lacks, stores it, and reads the results, for commands and for Python."""

import sys
import time
from collections.abc import Callable, Collection, Sequence
from contextlib import AbstractContextManager, nullcontext
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from sim.compiling import watchdog
from sim.experiments.analysis.notices import map_notices, result_notices
from sim.experiments.analysis.records import FIRST_RELEASE, Failure, RunRecord
from sim.experiments.analysis.results import ResultSet
from sim.experiments.design.conditions import Condition
from sim.experiments.design.schedules import edit_for
from sim.experiments.execution import timing, workload
from sim.experiments.execution.replays import stale_keys
from sim.experiments.report import exports
from sim.experiments.report.contents import ExperimentPlan, Report, Section
from sim.experiments.report.reopening import Reopener
from sim.experiments.store import REPORT, Store, open_store
from sim.history.timeline import Timeline
from sim.running.safety_net import DisagreementError
from sim.running.simulation import Simulation
from sim.storage.run_file import save_run
from sim.support.errors import UserError
from sim.support.slicing import SliceSizer

if TYPE_CHECKING:
    from sim.experiments.execution.workers import BatchResult, Workers

_WORTH_ANNOUNCING_SECONDS = 5
_WARM_UP_SECONDS = 3  # before which a batch's time is mostly its worker's start


class Options(NamedTuple):
    out: Path | None
    jobs: int | None
    cluster: str | None
    max_hours: float
    force: bool
    source: str | None = None  # the scenario, as the user named it
    save: Path | None = None
    program: Sequence[str] = ("symbiolab",)  # the words with which the user starts it


class Listener(NamedTuple):
    notify: Callable[[str], None]  # of how the work goes
    warn: Callable[..., None]  # of what a reader of the results must know
    notices: Collection[str]  # all that `warn` has heard
    progress: Callable[[str, float], AbstractContextManager[Callable[[float], None]]]
    preview: Callable[[Section], None] | None = None


class Finished(NamedTuple):
    results: ResultSet
    findings: Report
    reopener: Reopener

    def to_json(self) -> dict[str, Any]:
        return exports.to_json(*self)


def execute(plan: ExperimentPlan, options: Options, listener: Listener) -> Finished:
    experiment, out = plan.experiment, options.out
    workload.check_size(len(experiment.conditions), experiment.run_count)
    listener.warn(*experiment.notices, *map_notices(experiment))
    reopener = Reopener(experiment, options.program, out, options.source)
    with open_store(out) if out else nullcontext() as store:
        try:
            results = _Execution(plan, options, listener, store).all_runs()
        except DisagreementError:
            if store:
                store.discard(each for each in experiment.conditions if each.scenario.loaded)
            raise
        failures = (each for row in experiment.conditions for each in results.failures(row))
        print(
            next((each.traceback for each in failures if each.traceback), ""),
            end="",
            file=sys.stderr,
        )
        listener.warn(*result_notices(results))
        if not results.finished:
            raise UserError("no run finished.")
        findings = replace(plan.findings(results), notices=tuple(listener.notices))
        if store:
            from sim.experiments.report.writing import write_report

            if (store.folder / REPORT).exists():
                listener.notify(
                    "The files that exist are left as they are. --force writes them anew."
                )
            else:
                listener.notify("Writing the report…")
            write_report(store, results, findings, reopener)
    return Finished(results, findings, reopener)


class _Execution:
    def __init__(
        self, plan: ExperimentPlan, options: Options, listener: Listener, store: Store | None
    ) -> None:
        self._plan, self._options, self._listener, self._store = plan, options, listener, store
        self._results = ResultSet(plan.experiment, ())

    def all_runs(self) -> ResultSet:
        from sim.experiments.execution.workers import open_workers

        experiment, options, listener = self._plan.experiment, self._options, self._listener
        store = self._store
        with open_workers(options.jobs, options.cluster) as workers:
            check = partial(stale_keys, experiment, workers, listener.progress, listener.notify)
            stored = store.reusable(experiment, options.force, check) if store else []
            kept = [(each.key, each.record) for each in stored]
            self._results = ResultSet(experiment, kept)
            batches = workload.missing_batches(experiment, {(key, run.seed) for key, run in kept})
            missing = sum(len(batch.seeds) for batch in batches)
            # A job that cannot exceed the limit needs no better guess before it starts.
            may_exceed = timing.most_seconds(batches, workers.size) > options.max_hours * 3600
            if may_exceed and timing.unsure(batches):
                with listener.progress("Timing a run", 1) as report:
                    batches = timing.piloted(batches, report)
            seconds = timing.expected_seconds(batches, workers.size)
            workload.check_time(seconds, workers.size, options.max_hours)
            if store:
                store.check_room(experiment, missing)
                store.begin(experiment, options.force)
                if options.force and store.spare:
                    listener.notify(
                        f"{store.spare:,} other run{' stays' if store.spare == 1 else 's stay'} "
                        "in the store, though not in the report."
                    )
                if store.outdated:
                    listener.warn(
                        "These runs were made under other rules: their commands give other digests."
                    )
            if any(run.version == FIRST_RELEASE for _, run in kept):
                listener.warn(
                    f"Runs stored by {FIRST_RELEASE} keep its digests, "
                    "so their commands print others."
                )
            if kept:
                count = f"{len(kept):,} {'run is' if len(kept) == 1 else 'runs are'}"
                listener.notify(f"{count} stored already; {missing:,} to do.")
            # With previews the first runs are of one kind, and say nothing of the others' time.
            if not timing.unsure(batches) or self._plan.previews:
                self._announce(seconds)
            if options.save:
                (condition,) = experiment.conditions
                runs, failures = self._train_and_save(condition, options.save)
                if missing:
                    self._keep(condition, runs, failures)
            else:
                self._train_in_stages(batches, workers)
        return self._results

    def _train_in_stages(self, batches: list[timing.Batch], workers: "Workers") -> None:
        """Train what each preview needs and show it, and then train the rest."""
        for conditions, section in self._plan.previews:
            keys = {each.key for each in conditions}
            self._train([each for each in batches if each.condition.key in keys], workers)
            batches = [each for each in batches if each.condition.key not in keys]
            if self._listener.preview and not self._results.failure_count:
                self._listener.preview(section(self._results))
        self._train(batches, workers)

    def _train(self, batches: list[timing.Batch], workers: "Workers") -> None:
        if not batches:
            return
        announced = self._plan.previews or not timing.unsure(batches)
        forecast = None if announced else timing.Forecast(batches, workers.size)
        warm, count = time.monotonic() + _WARM_UP_SECONDS, sum(len(each.seeds) for each in batches)
        unfinished, listener = len(batches), self._listener

        def keep(result: "BatchResult") -> None:
            nonlocal forecast, unfinished
            batch = batches[result.number]
            self._keep(batch.condition, result.runs, result.failures)
            unfinished -= 1
            if forecast and unfinished:
                forecast.hear(batch, result.seconds)
                if time.monotonic() >= warm and (seconds := forecast.seconds()):
                    self._announce(seconds)
                    forecast = None

        doing = "Training" if batches[0].condition.course.learning else "Playing"
        try:
            with listener.progress(f"{doing} {count:,} run{'s' * (count > 1)}", 1) as report:
                workers.finish(batches, keep, report, listener.notify)
        except KeyboardInterrupt:
            watchdog.interrupt_others()
            if self._store:
                listener.notify(
                    "Stopped. The finished runs are stored: the same command does the rest."
                )
            raise

    def _announce(self, seconds: float) -> None:
        if seconds > _WORTH_ANNOUNCING_SECONDS:
            self._listener.notify(f"This will take roughly {timing.describe_time(seconds)}.")

    def _keep(self, condition: Condition, runs: list[RunRecord], failures: list[Failure]) -> None:
        if self._store:
            self._store.add(condition, runs)
        self._results.add(condition, runs, failures)

    def _train_and_save(
        self, condition: Condition, path: Path
    ) -> tuple[list[RunRecord], list[Failure]]:
        """Train one run and save it, even if full tables or a learner's error stop it early."""
        seed, episodes = condition.seeds[0], condition.scenario.episodes
        timeline, pace = Timeline(Simulation(condition.scenario, seed)), SliceSizer()
        runs, failures = [], []
        try:
            with self._listener.progress("Training", episodes) as report:
                for change in *condition.course.changes, None:
                    last = change.after if change else episodes
                    while timeline.simulation.episodes < last:
                        with pace.slice() as steps:
                            timeline.advance(steps, last)
                        report(timeline.simulation.episodes)
                    if change:
                        timeline.edit(edit_for(change, timeline.simulation))
            runs.append(RunRecord.of(timeline.simulation))
        except UserError as error:
            failures.append(Failure.of(seed, error))
        if timeline.step:
            save_run(timeline, path)
            ended = timeline.simulation.episodes
            part = f", as far as it came: {ended:,} of {episodes:,} episodes" if failures else ""
            self._listener.notify(f"Saved the run to {path}{part}")
        return runs, failures
