"""The simplest experiment: one scenario over some seeds."""

from functools import partial
from typing import Any

from sim.engine.layout import agent_label
from sim.experiments import figures
from sim.experiments.design import Condition, Experiment, describe_agents
from sim.experiments.findings import INTERVALS, Findings, Picture, ResultTable, Section
from sim.experiments.measures import Measure, earned_name, measures_of
from sim.experiments.results import Results
from sim.scenarios.scenario import Scenario
from sim.worlds.optimum import optimum


class Training:
    def __init__(self, scenario: Scenario, seeds: range) -> None:
        self.condition = Condition(describe_agents(scenario), scenario, seeds)
        self.experiment = Experiment("train", (self.condition,))

    def findings(self, results: Results) -> Findings:
        condition, scenario = self.condition, self.condition.scenario
        parts: list[str | ResultTable | Picture] = [
            describe_runs(condition),
            *self._tables(results),
        ]
        if len(condition.seeds) == 1:
            (run,) = results.runs(condition)
            parts += [f"{run.steps:,} steps", f"digest {run.digest}"]
        draw = partial(figures.learning_curves, results=results, panels={"": condition})
        parts.append(Picture("learning-curve", figures.CURVE_CAPTION, draw))
        title = f"{scenario.name}: {condition.name}"
        data: dict[str, Any] = {"summary": results.summary(condition)}
        if best := optimum(scenario.world):
            data["yardstick"] = best._asdict()
        return Findings(title, [Section("", parts)], data)

    def _tables(self, results: Results) -> list[ResultTable]:
        condition, agents = self.condition, range(len(self.condition.scenario.agents))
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
        return [self._listing(results, rest), matrix]

    def _listing(self, results: Results, measures: list[Measure]) -> ResultTable:
        condition, rows = self.condition, []
        for measure in measures:
            found = results.estimate(condition, measure.name)
            spread = "" if found.deviation is None else measure.show(found.deviation)
            shown = found.show_mean(measure), found.show_interval(measure), spread
            rows.append([measure.label, *shown, f"{found.runs:,}"])
        if len(condition.seeds) == 1:
            return ResultTable(["measure", "value"], [row[:2] for row in rows])
        return ResultTable(
            ["measure", "mean", "95% interval", "deviation", "runs"], rows, INTERVALS
        )


def describe_runs(condition: Condition) -> str:
    """Say which seeds were run, for how long, and what the measures cover."""
    seeds, scenario = condition.seeds, condition.scenario
    which = f"Seed {seeds[0]}" if len(seeds) == 1 else f"Seeds {seeds[0]} to {seeds[-1]}"
    last = min(scenario.episodes, int(scenario.value("outcome_episodes")))
    text = f"{which}, {scenario.episodes:,} episodes. Means per episode cover the last {last:,}."
    if scenario.world.outcome_measures():
        text += " Who finishes, and how, is read from one more episode with no exploring."
    if best := optimum(scenario.world):
        text += f" {str(best).capitalize()}."
    return text
