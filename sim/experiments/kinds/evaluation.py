"""Trained agents play without learning: with those that they learned with, and with strangers."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from sim.engine.curves import Floats
from sim.experiments import seed_figures, tournament_figures
from sim.experiments.analysis.measures import limits_of, main_measure, measures_of
from sim.experiments.analysis.results import ResultSet
from sim.experiments.analysis.statistics import Estimate, estimate
from sim.experiments.design.conditions import (
    Condition,
    Contrast,
    Experiment,
    Schedule,
    describe_agents,
    without_spare_code,
)
from sim.experiments.execution.workload import check_size
from sim.experiments.kinds.training import describe_runs, findings_of_one
from sim.experiments.report.contents import (
    INTERVALS,
    ExperimentPlan,
    Picture,
    Report,
    ResultTable,
    Section,
)
from sim.experiments.report.incomplete import incomplete_findings
from sim.running.simulation import Simulation
from sim.running.transfer import current_scenario
from sim.running.warm_starts import check_starts
from sim.scenarios.plans import AgentPlan
from sim.scenarios.scenario import Scenario
from sim.support.errors import UserError, within
from sim.support.settings import Setting
from sim.worlds.declarations import Measure

_MOST_COLUMNS = 10  # of a table of cross-play


class TrainedAgents(NamedTuple):
    """The agents of one run, set down in the scenario that they are to play."""

    source: str  # the run's file, if it has one
    scenario: Scenario


def home_of(run: Simulation) -> Scenario:
    """Return a run's world and map, with nothing of how its agents learn."""
    now = current_scenario(run)
    settings = {name: value for name, value in now.settings.items() if name in now.world_settings}
    plans = tuple(AgentPlan(plan.learner) for plan in now.agents)
    return replace(now, agents=plans, settings=settings)


class Evaluation(ExperimentPlan):
    def __init__(
        self,
        teams: Sequence[TrainedAgents],
        seeds: range,
        episodes: int,
        *,
        greedy: bool = False,
        cross_play: bool = True,
        options: Sequence[str] | None = None,
    ) -> None:
        """Plan an evaluation. `options` are the words that would repeat it, beside the runs."""
        most = teams[0].scenario.catalog["outcome_episodes"].high
        episodes = int(Setting("episodes", "", 1, 1, most).parse(episodes))
        self._teams, self._names, self._options = teams, _names(teams), options
        self._seeds, self._course = seeds, Schedule(learning=False, exploring=not greedy)
        self._lengths = {"episodes": episodes, "outcome_episodes": episodes}
        numbers = range(len(teams))
        self._crossed = cross_play and len(teams) > 1
        pairs = [(i, j) for i in numbers for j in (numbers if self._crossed else [i])]
        check_size(len(pairs), len(pairs) * len(seeds))
        self._notices: dict[str, None] = {}
        self._conditions = {pair: self._condition(*pair) for pair in pairs}
        self._own = [self._conditions[each, each] for each in numbers]
        comparisons = [Contrast(each, self._own[0]) for each in self._own[1:]]
        comparisons += [
            Contrast(each, self._own[i]) for (i, j), each in self._conditions.items() if i != j
        ]
        conditions = tuple(self._conditions.values())
        self.experiment = Experiment(
            "evaluate", conditions, tuple(self._notices), tuple(comparisons)
        )

    def findings(self, results: ResultSet) -> Report:
        first = self._own[0]
        title = f"{first.scenario.name}: {len(self._own)} runs' agents, without learning"
        if len(self._own) == 1:
            title = f"{first.scenario.name}: {describe_agents(first.scenario)}, without learning"
            return findings_of_one(title, results, first)
        if len(results.finished) < len(self._conditions):
            return incomplete_findings(title, results)
        shared = [
            name
            for name in measures_of(first.scenario)
            if all(name in measures_of(each.scenario) for each in self._own)
        ]
        summary = {name: self._over_runs(results, name)._asdict() for name in shared}
        data: dict[str, Any] = {"summary": summary, "names": self._names}
        sections = [Section("Each run's own agents", self._own_play(results))]
        if self._crossed:
            totals = [self._mean(results, each, "reward") for each in self._conditions.values()]
            matrix = np.array(totals, float).reshape(len(self._own), -1)
            data["cross_play"] = matrix.tolist()
            sections.append(Section("Cross-play", self._cross_play(results, matrix)))
        return Report(title, sections, data)

    def _condition(self, first: int, rest: int) -> Condition:
        ours, theirs = self._teams[first].scenario, self._teams[rest].scenario
        scenario = replace(ours, agents=(ours.agents[0], *theirs.agents[1:]))
        scenario = scenario.with_loaded(theirs.loaded).with_assignments(self._lengths)
        name = self._names[first]
        try:
            self._notices |= dict.fromkeys(check_starts(scenario))
        except UserError as error:
            if first == rest:
                raise
            with within("cross-play"):
                raise UserError(f"{error} Or add --no-cross-play.") from None
        factors = {"a_from": name, "rest_from": self._names[rest]}
        sources = dict.fromkeys(self._teams[each].source for each in (first, rest))
        command = None if self._options is None else ("evaluate", *sources, *self._options)
        return Condition(
            name if first == rest else f"A of {name} with the rest of {self._names[rest]}",
            without_spare_code(scenario),
            self._seeds,
            factors,
            course=self._course,
            command=command,
        )

    @property
    def _shown(self) -> list[Measure]:
        """Return the main measure, and then the reward."""
        scenario = self._own[0].scenario
        return list(dict.fromkeys([main_measure(scenario), measures_of(scenario)["reward"]]))

    def _mean(self, results: ResultSet, condition: Condition, measure: str) -> float | None:
        values = results.values(condition, measure)
        return None if np.isnan(values).all() else float(np.nanmean(values))

    def _over_runs(self, results: ResultSet, name: str) -> Estimate:
        means = [self._mean(results, each, name) for each in self._own]
        return estimate(means, limits_of(self._own[0].scenario, name))

    def _own_play(self, results: ResultSet) -> list[str | ResultTable | Picture]:
        main, shown = self._shown[0], self._shown
        rows = [
            [
                each.name,
                each.scenario.agents[0].learner,
                *(results.shown(each, m.name) for m in shown),
            ]
            for each in self._own
        ]
        rows.append(["all", "", *(self._over_runs(results, m.name).show(m) for m in shown)])
        note = f"{INTERVALS} The last row's are over the runs."
        header = ["run", "A's learner", *(each.label for each in shown)]
        means = np.array([self._mean(results, each, main.name) for each in self._own], float)

        def draw(figure: Any) -> None:
            strip = "all runs", means, self._over_runs(results, main.name)
            seed_figures.strips(figure, [strip], main).set_xlabel(main.label)

        return [
            describe_runs(self._own[0]),
            ResultTable(header, rows, note, 2, [*self._own, None]),
            Picture("runs", seed_figures.DOTS_CAPTION.replace("a seed", "a run"), draw),
        ]

    def _cross_play(self, results: ResultSet, matrix: Floats) -> list[str | ResultTable | Picture]:
        mixed = [each for each in self._conditions.values() if each not in self._own]
        means = [
            [
                measure.label,
                *(
                    estimate([self._mean(results, each, measure.name) for each in group]).show_mean(
                        measure
                    )
                    for group in (self._own, mixed)
                ),
            ]
            for measure in self._shown
        ]
        header = ["mean per episode", "agents of one run", "A from another"]
        parts: list[str | ResultTable | Picture] = [ResultTable(header, means)]
        reward = self._shown[-1]
        if len(matrix) <= _MOST_COLUMNS:
            rows = [
                [f"{number} {name}", *map(reward.show, row)]
                for number, (name, row) in enumerate(zip(self._names, matrix, strict=True), 1)
            ]
            note = "Total reward. Rows are A's run; columns are the rest's, numbered as the rows."
            parts.append(ResultTable(["", *(str(n + 1) for n in range(len(rows)))], rows, note))
        draw = partial(tournament_figures.cross_play, totals=matrix, names=self._names)
        caption = "Total reward per episode. On the diagonal, the agents learned together."
        return [*parts, Picture("cross-play", caption, draw)]


def _names(teams: Sequence[TrainedAgents]) -> list[str]:
    """Name runs by their files' names, or by as much more as tells them apart."""
    for names in [Path(each.source).stem for each in teams], [each.source for each in teams]:
        if all(names) and len(set(names)) == len(names):
            return names
    return [f"run {number}" for number in range(1, len(teams) + 1)]
