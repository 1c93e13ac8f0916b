"""These are the parts of a report that several kinds of experiment share."""

from collections.abc import Iterable, Sequence
from functools import partial
from typing import Any

from sim.engine.layout import agent_label
from sim.experiments.analysis.measures import earned_name, main_measure, measures_of
from sim.experiments.analysis.results import ResultSet
from sim.experiments.design.conditions import Condition
from sim.experiments.report import figures, seed_figures
from sim.experiments.report.contents import (
    INTERVALS,
    RARE_RUNS,
    Picture,
    Report,
    ResultTable,
    Section,
    SectionPart,
)
from sim.worlds.contract.declarations import Measure
from sim.worlds.contract.optimum import optimum

_DIFFERENCES_NOTE = (
    "Each is the first condition minus the second, seed by seed, with a 95% interval. "
    f"Intervals are not widened for the number of comparisons. {RARE_RUNS}"
)


def single_condition_report(title: str, results: ResultSet, condition: Condition) -> Report:
    """Report every measure of one condition."""
    parts: list[SectionPart] = [describe_runs(condition)]
    parts += _tables(results, condition)
    if len(condition.seeds) == 1:
        (run,) = results.runs(condition)
        parts += [f"{run.steps:,} steps", f"digest {run.digest}"]
    else:
        measure = main_measure(condition.scenario)
        dots = partial(seed_figures.conditions, results=results, rows={"": condition})
        parts.append(Picture("seeds", seed_figures.DOTS_CAPTION, partial(dots, measure=measure)))
    if condition.schedule.learning:
        draw = partial(figures.learning_curves, results=results, panels={"": condition})
        parts.append(Picture("learning-curve", figures.CURVE_CAPTION, draw))
    data: dict[str, Any] = {"summary": results.summary(condition)}
    if best := optimum(condition.scenario.world):
        data["yardstick"] = best._asdict()
    return Report(title, [Section("", parts)], data)


def _tables(results: ResultSet, condition: Condition) -> list[ResultTable]:
    """Return a list of the measures, and a matrix of who earned what for whom."""
    agents = range(len(condition.scenario.agents))
    earned = [[earned_name(causer, payee) for payee in agents] for causer in agents]
    rows = [
        [agent_label(causer), *(results.shown(condition, name) for name in names)]
        for causer, names in enumerate(earned)
    ]
    matrix = ResultTable(
        ["reward earned by", *(f"for {agent_label(each)}" for each in agents)], rows
    )
    measures = measures_of(condition.scenario).values()
    rest = [each for each in measures if not any(each.name in names for names in earned)]
    return [_listing(results, condition, rest), matrix]


def _listing(results: ResultSet, condition: Condition, measures: list[Measure]) -> ResultTable:
    rows = []
    for measure in measures:
        found = results.estimate(condition, measure.name)
        spread = "" if found.deviation is None else measure.show(found.deviation)
        shown = found.show_mean(measure), found.show_interval(measure), spread
        rows.append([measure.label, *shown, f"{found.runs:,}"])
    if len(condition.seeds) == 1:
        return ResultTable(["measure", "value"], [row[:2] for row in rows])
    return ResultTable(["measure", "mean", "95% interval", "deviation", "runs"], rows, INTERVALS)


def square_table(names: Sequence[str], cells: Iterable[Iterable[str]], note: str) -> ResultTable:
    """Return a table with a row and a column for each name. The columns show only numbers."""
    numbers = [str(number) for number in range(1, len(names) + 1)]
    rows = [[f"{n} {name}", *row] for n, name, row in zip(numbers, names, cells, strict=True)]
    return ResultTable(["", *numbers], rows, note)


def describe_seeds(condition: Condition) -> str:
    seeds = condition.seeds
    return f"Seed {seeds[0]}" if len(seeds) == 1 else f"Seeds {seeds[0]} to {seeds[-1]}"


def describe_runs(condition: Condition) -> str:
    """Describe which seeds were run, for how long, and what the measures cover."""
    which, scenario = describe_seeds(condition), condition.scenario
    last = min(scenario.episodes, int(scenario.value("outcome_episodes")))
    text = f"{which}, {scenario.episodes:,} episodes. Means per episode cover the last {last:,}."
    if not condition.schedule.learning:
        manner = (
            "exploring as they last did" if condition.schedule.exploring else "with no exploring"
        )
        text = f"{which}. Means per episode cover {scenario.episodes:,} episodes, {manner}."
    if scenario.world.outcome_measures():
        text += " Who finishes, and how, is read from one more episode with no exploring."
    if best := optimum(scenario.world):
        text += f" {str(best).capitalize()}."
    return text


def incomplete_report(title: str, results: ResultSet) -> Report:
    """List the conditions, for an experiment whose own report needs runs that have failed."""
    conditions, rows = results.experiment.conditions, []
    for condition in conditions:
        measure = main_measure(condition.scenario)
        rows.append([condition.name, measure.label, results.shown(condition, measure.name)])
    table = ResultTable(["condition", "measure", "mean"], rows, INTERVALS, 2, conditions)
    about = "The analysis needs runs that failed, so each condition is only listed."
    return Report(title, [Section("", [about, table])])


def difference_sections(results: ResultSet, measure: Measure) -> list[Section]:
    """Return a section on the experiment's contrasts, or no section if it has none."""
    if not (pairs := results.experiment.contrasts):
        return []
    rows = [
        [
            pair.condition.name,
            pair.baseline.name,
            results.difference(pair, measure.name).show(measure),
        ]
        for pair in pairs
    ]
    header = ["condition", "minus", measure.label]
    table = ResultTable(header, rows, _DIFFERENCES_NOTE, 2, [pair.condition for pair in pairs])
    caption = "Each dot is one seed's difference. A diamond is their mean, with its 95% interval."
    if len(pairs) > seed_figures.MOST_ROWS:
        caption += f" These are the first {seed_figures.MOST_ROWS}; the table has all."
    draw = partial(seed_figures.differences, results=results, measure=measure)
    return [Section("Differences", [table, Picture("differences", caption, draw)])]
