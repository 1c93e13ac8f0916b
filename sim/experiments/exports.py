"""Results as rows, for CSV and JSON. A result carries all that is needed to repeat it."""

import csv
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

from sim.experiments.design import Condition, show_value
from sim.experiments.findings import Findings
from sim.experiments.measures import curve_parts
from sim.experiments.reopening import Reopener
from sim.experiments.results import Results
from sim.experiments.runs import version
from sim.experiments.store import FORMAT_VERSION
from sim.support.csv_cells import as_text

Row = dict[str, Any]


def to_json(results: Results, findings: Findings, reopener: Reopener) -> Row:
    conditions = results.experiment.conditions
    runs = [
        run.to_document(with_curve=False)
        | {
            "condition": condition.name,
            "settings": condition.settings,
            "command": reopener.command(condition, run.seed),
        }
        for condition in conditions
        for run in results.runs(condition)
    ]
    summaries = [
        {"name": each.name, "factors": each.factors, "summary": results.summary(each)}
        for each in conditions
    ]
    header = {"format": FORMAT_VERSION, "version": version(), "kind": results.experiment.kind}
    failures = [
        {"condition": condition.name, "seed": each.seed, "error": each.message}
        for condition in conditions
        for each in results.failures(condition)
    ]
    caveats = {"notices": findings.notices, "failures": failures}
    return header | caveats | findings.data | {"conditions": summaries, "runs": runs}


def run_rows(results: Results, reopener: Reopener) -> Iterator[Row]:
    for condition in results.experiment.conditions:
        for run in results.runs(condition):
            claimed = run.outcome.get("goals")
            yield {
                **_naming(condition),
                "seed": run.seed,
                **run.measures,
                **({"goals": " ".join(str(goal or 0) for goal in claimed)} if claimed else {}),
                **({"runaway": run.runaway} if run.runaway else {}),
                "training_steps": run.steps,
                "digest": run.digest,
                "version": run.version,
                "command": reopener.command(condition, run.seed),
                **condition.settings,
            }


def summary_rows(results: Results) -> Iterator[Row]:
    for condition in results.experiment.conditions:
        origin = _origin(results, condition)
        for name, found in results.summary(condition).items():
            yield {**_naming(condition), "measure": name, **found, **origin}


def curve_rows(results: Results) -> Iterator[Row]:
    """Yield each condition's mean curve. The database has each run's own."""
    for condition in results.finished:
        episodes, curves = results.curves(condition)
        names = curve_parts(condition.scenario)
        for episode, parts in zip(episodes, curves.mean(axis=0), strict=True):
            means = dict(zip(names, parts.tolist(), strict=True))
            yield {**_naming(condition), "episode": round(episode), **means}


def write_csv(path: Path, rows: Callable[[], Iterator[Row]]) -> None:
    """Write a CSV file. It reads `rows` twice, to find every column without holding every row."""
    columns: dict[str, None] = {}
    for row in rows():
        columns.update(dict.fromkeys(row))
    # The byte-order mark makes spreadsheets read the file as UTF-8.
    with path.open("w", encoding="utf-8-sig", errors="backslashreplace", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(map(as_cell, columns))
        writer.writerows([as_cell(row.get(name)) for name in columns] for row in rows())


def as_cell(value: object) -> object:
    """Return a CSV cell, with an apostrophe before text that a spreadsheet would run."""
    if isinstance(value, bool):
        return show_value(value)
    return as_text(value) if isinstance(value, str) else value


def _naming(condition: Condition) -> Row:
    return {"condition": condition.name, "scenario": condition.scenario.name, **condition.factors}


def _origin(results: Results, condition: Condition) -> Row:
    versions = " ".join(sorted({run.version for run in results.runs(condition)}))
    seeds = {"first_seed": condition.seeds[0], "last_seed": condition.seeds[-1]}
    return {**seeds, "version": versions, **condition.settings}
