"""What the experiment commands share: run what is missing, store it, and show the findings."""

import sys
import time
from contextlib import nullcontext
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple, Protocol

from sim.experiments import timing, workload
from sim.experiments.design import Condition, Experiment
from sim.experiments.findings import Findings
from sim.experiments.runs import Failure, RunRecord
from sim.experiments.store import REPORT, Store, open_store
from sim.history.pace import Pace
from sim.history.timeline import Timeline
from sim.running.simulation import Simulation
from sim.storage.run_file import save_run
from sim.support.errors import UserError
from symbiolab.commands.output import NOTICES, notify, print_json, progress_bar, warn
from symbiolab.commands.printing import print_findings

if TYPE_CHECKING:
    from sim.experiments.results import Results
    from sim.experiments.workers import BatchResult, Workers

_WORTH_ANNOUNCING_SECONDS = 5
_OLD_DIGESTS = "0.1.0"  # the release that hashed a state in another way
_WARM_UP_SECONDS = 3  # before which a batch's time is mostly its worker's start


class ExperimentPlan(Protocol):
    experiment: Experiment

    def findings(self, results: "Results") -> Findings: ...


class RunnerOptions(NamedTuple):
    out: Path | None
    jobs: int | None
    cluster: str | None
    max_hours: float
    json: bool
    force: bool
    source: str | None = None  # the scenario, as the user named it
    save: Path | None = None


def run_experiment(plan: ExperimentPlan, options: RunnerOptions) -> None:
    from sim.experiments.exports import to_json
    from sim.experiments.notices import result_notices
    from sim.experiments.reopening import Reopener

    experiment, out = plan.experiment, options.out
    workload.check_size(len(experiment.conditions), experiment.run_count)
    warn(*experiment.notices)
    reopener = Reopener(experiment, _program(), out, options.source)
    with open_store(out) if out else nullcontext() as store:
        results = _all_runs(experiment, store, options)
        failures = [each for row in experiment.conditions for each in results.failures(row)]
        print(
            next(filter(None, (each.traceback for each in failures)), ""), end="", file=sys.stderr
        )
        warn(*result_notices(results))
        if not results.finished:
            raise UserError("no run finished.")
        findings = replace(plan.findings(results), notices=tuple(NOTICES))
        if store:
            from sim.experiments.report import write_report

            if (store.folder / REPORT).exists():
                notify("The files that exist are left as they are. --force writes them anew.")
            else:
                notify("Writing the report…")
            write_report(store, results, findings, reopener)
    if options.json:
        print_json(to_json(results, findings, reopener))
    else:
        print_findings(findings)
    if out:
        notify(f"The report is {out / REPORT}")
    if failures:
        raise UserError(
            f"{len(failures):,} of {experiment.run_count:,} runs failed, as named above."
        )


def _all_runs(experiment: Experiment, store: Store | None, options: RunnerOptions) -> "Results":
    from sim.experiments.results import Results
    from sim.experiments.workers import open_workers

    kept = store.reusable(experiment, options.force) if store else []
    results = Results(experiment, kept)
    batches = workload.missing_batches(experiment, {(key, run.seed) for key, run in kept})
    missing = sum(len(batch.seeds) for batch in batches)
    with open_workers(options.jobs, options.cluster) as workers:
        # A job that cannot exceed the limit needs no better guess before it starts.
        may_exceed = timing.most_seconds(batches, workers.size) > options.max_hours * 3600
        if may_exceed and timing.unsure(batches):
            with progress_bar("Timing a run") as report:
                batches = timing.piloted(batches, report)
        seconds = timing.expected_seconds(batches, workers.size)
        workload.check_time(seconds, workers.size, options.max_hours)
        if store:
            store.check_room(experiment, missing)
            store.begin(experiment, kept, options.force)
            if store.outdated(experiment):
                warn("These runs were made under other rules: their commands give other digests.")
        if any(run.version == _OLD_DIGESTS for _, run in kept):
            warn(f"Runs stored by {_OLD_DIGESTS} keep its digests, so their commands print others.")
        if kept:
            notify(f"{len(kept):,} runs are stored already; {missing:,} to do.")
        if not timing.unsure(batches):
            _announce(seconds)
        if options.save:
            (condition,) = experiment.conditions
            runs, failures = _train_and_save(condition, options.save)
            if missing:
                _keep(results, store, condition, runs, failures)
        elif batches:
            _train(batches, workers, results, store)
    return results


def _train(
    batches: list[timing.Batch], workers: "Workers", results: "Results", store: Store | None
) -> None:
    forecast = timing.Forecast(batches, workers.size) if timing.unsure(batches) else None
    warm, count = time.monotonic() + _WARM_UP_SECONDS, sum(len(each.seeds) for each in batches)
    unfinished = len(batches)

    def keep(result: "BatchResult") -> None:
        nonlocal forecast, unfinished
        batch = batches[result.number]
        _keep(results, store, batch.condition, result.runs, result.failures)
        unfinished -= 1
        if forecast and unfinished:
            forecast.hear(batch, result.seconds)
            if time.monotonic() >= warm and (seconds := forecast.seconds()):
                _announce(seconds)
                forecast = None

    try:
        with progress_bar(f"Training {count:,} run{'s' * (count > 1)}") as report:
            workers.finish(batches, keep, report, notify)
    except KeyboardInterrupt:
        if store:
            notify("Stopped. The finished runs are stored: the same command does the rest.")
        raise


def _announce(seconds: float) -> None:
    if seconds > _WORTH_ANNOUNCING_SECONDS:
        notify(f"This will take roughly {timing.describe_time(seconds)}.")


def _keep(
    results: "Results",
    store: Store | None,
    condition: Condition,
    runs: list[RunRecord],
    failures: list[Failure],
) -> None:
    if store:
        store.add(condition.key, runs)
    results.add(condition, runs, failures)


def _train_and_save(condition: Condition, path: Path) -> tuple[list[RunRecord], list[Failure]]:
    """Train one run and save it, even if full tables or a learner's error stop it early."""
    seed, episodes = condition.seeds[0], condition.scenario.episodes
    timeline, pace = Timeline(Simulation(condition.scenario, seed)), Pace()
    runs, failures = [], []
    try:
        with progress_bar("Training", episodes) as report:
            while timeline.simulation.episodes < episodes:
                with pace.slice() as steps:
                    timeline.advance(steps, episodes)
                report(timeline.simulation.episodes)
        runs.append(RunRecord.of(timeline.simulation))
    except UserError as error:
        failures.append(Failure.of(seed, error))
    if timeline.step:
        save_run(timeline, path)
        ended = timeline.simulation.episodes
        part = f", as far as it came: {ended:,} of {episodes:,} episodes" if failures else ""
        notify(f"Saved the run to {path}{part}")
    return runs, failures


def _program() -> list[str]:
    """Return the words with which the user starts symbiolab."""
    script = sys.argv[0]
    return ["python", script] if Path(script).name == "main.py" else ["symbiolab"]
