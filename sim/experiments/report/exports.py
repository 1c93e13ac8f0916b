"""This module gives results as rows, for CSV and JSON. A run's row says how to repeat the run."""

import csv
from collections.abc import Callable, Iterator, Mapping
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from sim.engine.curves import Floats
from sim.experiments.analysis.measures import curve_parts, limits_of
from sim.experiments.analysis.records import version
from sim.experiments.analysis.results import ResultSet
from sim.experiments.analysis.statistics import band, mean_curve
from sim.experiments.design.conditions import Condition, show_value
from sim.experiments.report.contents import Report
from sim.experiments.report.run_commands import RunCommands
from sim.experiments.store import FORMAT_VERSION
from sim.inspection.wording import as_text

Row = dict[str, Any]
_DECIMALS = 6  # for mean curves; each run's own curve is stored to 4 decimals


class FinishedExperiment(NamedTuple):
    results: ResultSet
    report: Report
    commands: RunCommands


def to_json(finished: FinishedExperiment) -> Row:
    results, report, commands = finished
    conditions = results.experiment.conditions
    runs = [
        run.to_document(with_curves=False)
        | {
            "measures": results.run_values(condition, run),
            "condition": condition.name,
            "settings": condition.settings,
            "command": commands.command(condition, run.seed),
        }
        for condition in conditions
        for run in results.runs(condition)
    ]
    summaries = [
        {"name": each.name, "factors": each.factors, "summary": results.summary(each)}
        for each in conditions
    ]
    header = {"format": FORMAT_VERSION, "version": version(), "kind": results.experiment.kind}
    caveats = {"notices": report.notices, "failures": failure_rows(results)}
    rows = {"conditions": summaries, "differences": list(difference_rows(results)), "runs": runs}
    return header | caveats | report.data | rows


def failure_rows(results: ResultSet) -> list[Row]:
    return [
        {"condition": condition.name, "seed": each.seed, "error": each.message}
        for condition in results.experiment.conditions
        for each in results.failures(condition)
    ]


def run_rows(finished: FinishedExperiment, *, with_settings: bool = True) -> Iterator[Row]:
    results, _, commands = finished
    for condition in results.experiment.conditions:
        for run in results.runs(condition):
            claimed = run.outcome.get("goals")
            yield {
                **row_identity(condition),
                "seed": run.seed,
                **results.run_values(condition, run),
                **({"goals": " ".join(str(goal or 0) for goal in claimed)} if claimed else {}),
                **({"runaway": run.runaway} if run.runaway else {}),
                "training_steps": run.steps,
                "digest": run.digest,
                "version": run.version,
                "command": commands.command(condition, run.seed),
                **(condition.settings if with_settings else {}),
            }


def summary_rows(results: ResultSet) -> Iterator[Row]:
    for condition in results.experiment.conditions:
        versions = " ".join(sorted({run.version for run in results.runs(condition)}))
        seeds = {"first_seed": condition.seeds[0], "last_seed": condition.seeds[-1]}
        origin = {**seeds, "version": versions, **condition.settings}
        for name, found in results.summary(condition).items():
            yield {**row_identity(condition), "measure": name, **found, **origin}


def difference_rows(results: ResultSet) -> Iterator[Row]:
    for pair in results.experiment.contrasts:
        for name in results.measures(*pair):
            about = {
                **row_identity(pair.condition),
                "baseline": pair.baseline.name,
                "measure": name,
            }
            yield about | results.difference(pair, name)._asdict()


def curve_rows(results: ResultSet) -> Iterator[Row]:
    """Yield each condition's mean of every measure at each point, with its interval."""
    for condition in results.finished:
        episodes, curves = results.measure_curves(condition)
        # These columns come first, as they did when they were the only ones.
        first = [name for name in curve_parts(condition.scenario) if name in curves]
        columns = dict.fromkeys(first, episodes)
        for name, samples in curves.items():
            low, high = band(samples, limits_of(condition.scenario, name))
            columns |= {name: mean_curve(samples), f"{name}_low": low, f"{name}_high": high}
        yield from point_rows(row_identity(condition), episodes, columns)


def seed_curve_rows(results: ResultSet) -> Iterator[Row]:
    for condition in results.finished:
        episodes, curves = results.measure_curves(condition)
        for place, run in enumerate(results.runs(condition)):
            own = {name: each[place] for name, each in curves.items()}
            yield from point_rows({**row_identity(condition), "seed": run.seed}, episodes, own)


def point_rows(identity: Row, episodes: Floats, columns: Mapping[str, Floats]) -> Iterator[Row]:
    """Yield a row for each of `episodes`, with each column's value there."""
    table = np.column_stack(list(columns.values())).round(_DECIMALS)
    cells = table.astype(object)
    cells[np.isnan(table)] = None
    for episode, values in zip(episodes.tolist(), cells.tolist(), strict=True):
        yield {**identity, "episode": round(episode), **dict(zip(columns, values, strict=True))}


def write_csv(path: Path, rows: Callable[[], Iterator[Row]]) -> None:
    """Write a CSV file. It reads `rows` twice, to find every column without holding every row."""
    columns: dict[str, None] = {}
    for row in rows():
        columns.update(dict.fromkeys(row))
    # The byte-order mark makes spreadsheets read the file as UTF-8.
    with path.open("w", encoding="utf-8-sig", errors="backslashreplace", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(map(as_cell, columns))
        writer.writerows(map(as_cell, map(row.get, columns)) for row in rows())


def as_cell(value: object) -> object:
    """Return a CSV cell, with an apostrophe before text that a spreadsheet would run."""
    if type(value) is float:  # Nearly all cells are, so this is checked first.
        return value
    if isinstance(value, bool):
        return show_value(value)
    return as_text(value) if isinstance(value, str) else value


def row_identity(condition: Condition) -> Row:
    """Return the columns that say which condition a row belongs to."""
    return {"condition": condition.name, "scenario": condition.scenario.name, **condition.factors}
