"""The simplest experiment: one scenario over some seeds."""

from collections.abc import Sequence
from functools import partial
from typing import Any

from sim.engine.layout import agent_label
from sim.experiments import figures, seed_figures
from sim.experiments.analysis.measures import earned_name, main_measure, measures_of
from sim.experiments.analysis.results import ResultSet
from sim.experiments.design.conditions import Condition, Experiment, describe_agents
from sim.experiments.design.schedules import course_of, read_changes, unused_settings
from sim.experiments.report.contents import (
    INTERVALS,
    ExperimentPlan,
    Picture,
    Report,
    ResultTable,
    Section,
)
from sim.scenarios.scenario import Scenario
from sim.worlds.declarations import Measure
from sim.worlds.optimum import optimum


class Training(ExperimentPlan):
    def __init__(self, scenario: Scenario, seeds: range, changes: Sequence[str] = ()) -> None:
        """Plan one condition. `changes` are as --change takes them."""
        scenario, timed = read_changes(changes, scenario)
        course = course_of(timed, scenario)
        name = ", then ".join([describe_agents(scenario), *map(str, course.changes)])
        self.condition = Condition(name, scenario, seeds, course=course)
        notices = unused_settings((), [self.condition])
        self.experiment = Experiment("train", (self.condition,), tuple(notices))

    def findings(self, results: ResultSet) -> Report:
        title = f"{self.condition.scenario.name}: {self.condition.name}"
        return findings_of_one(title, results, self.condition)


def findings_of_one(title: str, results: ResultSet, condition: Condition) -> Report:
    parts: list[str | ResultTable | Picture] = [describe_runs(condition)]
    parts += _tables(results, condition)
    if len(condition.seeds) == 1:
        (run,) = results.runs(condition)
        parts += [f"{run.steps:,} steps", f"digest {run.digest}"]
    else:
        measure = main_measure(condition.scenario)
        dots = partial(seed_figures.conditions, results=results, rows={"": condition})
        parts.append(Picture("seeds", seed_figures.DOTS_CAPTION, partial(dots, measure=measure)))
    if condition.course.learning:
        draw = partial(figures.learning_curves, results=results, panels={"": condition})
        parts.append(Picture("learning-curve", figures.CURVE_CAPTION, draw))
    data: dict[str, Any] = {"summary": results.summary(condition)}
    if best := optimum(condition.scenario.world):
        data["yardstick"] = best._asdict()
    return Report(title, [Section("", parts)], data)


def _tables(results: ResultSet, condition: Condition) -> list[ResultTable]:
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


def describe_seeds(condition: Condition) -> str:
    seeds = condition.seeds
    return f"Seed {seeds[0]}" if len(seeds) == 1 else f"Seeds {seeds[0]} to {seeds[-1]}"


def describe_runs(condition: Condition) -> str:
    """Say which seeds were run, for how long, and what the measures cover."""
    which, scenario = describe_seeds(condition), condition.scenario
    last = min(scenario.episodes, int(scenario.value("outcome_episodes")))
    text = f"{which}, {scenario.episodes:,} episodes. Means per episode cover the last {last:,}."
    if not condition.course.learning:
        manner = "exploring as they last did" if condition.course.exploring else "with no exploring"
        text = f"{which}. Means per episode cover {scenario.episodes:,} episodes, {manner}."
    if scenario.world.outcome_measures():
        text += " Who finishes, and how, is read from one more episode with no exploring."
    if best := optimum(scenario.world):
        text += f" {str(best).capitalize()}."
    return text
