"""What the experiment commands share: run what is missing, store it, and show the findings."""

import sys
from contextlib import nullcontext
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple, Protocol

from sim.experiments import workload
from sim.experiments.design import Condition, Experiment
from sim.experiments.findings import Findings
from sim.experiments.runs import Run
from sim.experiments.store import REPORT, Store, open_store
from sim.history.timeline import Timeline
from sim.running.simulation import Simulation
from sim.storage.run_file import save_run
from symbiolab.commands.output import notify, print_json, progress_bar, run_job
from symbiolab.commands.printing import print_findings

if TYPE_CHECKING:
    from sim.experiments.results import Results

_WORTH_ANNOUNCING_SECONDS = 5


class Study(Protocol):
    experiment: Experiment

    def findings(self, results: "Results") -> Findings: ...


class Arrangements(NamedTuple):
    out: Path | None
    jobs: int | None
    cluster: str | None
    max_hours: float
    json: bool
    force: bool
    source: str | None = None  # the scenario, as the user named it
    save: Path | None = None


def conduct(study: Study, arrangements: Arrangements) -> None:
    from sim.experiments.exports import to_json
    from sim.experiments.reopening import Reopener
    from sim.experiments.results import Results

    experiment, out = study.experiment, arrangements.out
    workload.check_size(len(experiment.conditions), experiment.run_count)
    reopener = Reopener(experiment, _program(), out, arrangements.source)
    with open_store(out) if out else nullcontext() as store:
        results = Results(experiment, _all_runs(experiment, store, arrangements))
        findings = study.findings(results)
        if store:
            from sim.experiments.report import write_report

            if (store.folder / REPORT).exists():
                notify("The files that exist are left as they are. --force writes them anew.")
            else:
                notify("Writing the report…")
            write_report(store, results, findings, reopener)
    if arrangements.json:
        print_json(to_json(results, findings, reopener))
    else:
        print_findings(findings)
    if out:
        notify(f"The report is {out / REPORT}")


def _all_runs(
    experiment: Experiment, store: Store | None, arrangements: Arrangements
) -> list[tuple[str, Run]]:
    from sim.experiments.workers import hired

    kept = store.reusable(experiment, arrangements.force) if store else []
    batches = workload.missing_batches(experiment, {(key, run.seed) for key, run in kept})
    missing = sum(len(batch.seeds) for batch in batches)
    with hired(arrangements.jobs, arrangements.cluster) as workers:
        seconds = workload.expected_seconds(batches, workers.size)
        workload.check_time(seconds, workers.size, arrangements.max_hours)
        if store:
            store.check_room(experiment, missing)
            store.begin(experiment, kept, arrangements.force)
            if store.outdated:
                notify("These runs were made under other rules: their commands give other digests.")
        if kept:
            notify(f"{len(kept):,} runs are stored already; {missing:,} to do.")
        if seconds > _WORTH_ANNOUNCING_SECONDS:
            notify(f"This will take roughly {workload.describe_time(seconds)}.")

        def keep(condition: Condition, runs: list[Run]) -> None:
            if store:
                store.add(condition.key, runs)
            kept.extend((condition.key, run) for run in runs)

        if arrangements.save:
            (condition,) = experiment.conditions
            run = _train_and_save(condition, arrangements.save)
            keep(condition, [run] if missing else [])
        elif batches:
            try:
                with progress_bar(f"Training {missing:,} run{'s' * (missing > 1)}") as report:
                    workers.finish(batches, keep, report)
            except KeyboardInterrupt:
                if store:
                    notify("Stopped. The finished runs are stored: the same command does the rest.")
                raise
    return kept


def _train_and_save(condition: Condition, path: Path) -> Run:
    timeline = Timeline(Simulation(condition.scenario, condition.seeds[0]))
    run_job("Training", timeline.training(condition.scenario.episodes))
    save_run(timeline, path)
    notify(f"Saved the run to {path}")
    return Run.of(timeline.simulation)


def _program() -> list[str]:
    """How the user starts symbiolab."""
    script = sys.argv[0]
    return ["python", script] if Path(script).name == "main.py" else ["symbiolab"]
