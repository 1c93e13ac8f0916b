"""An evaluation plays trained agents without learning, with their own partners and with others.

In cross-play, agent A comes from one run and all the other agents come from another.
"""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from sim.engine.curves import Floats
from sim.experiments.analysis.measures import limits_of, main_measure, measures_of, shared_measures
from sim.experiments.analysis.results import ResultSet
from sim.experiments.analysis.statistics import INTERVALS, Estimate, estimate
from sim.experiments.design import conditions as design
from sim.experiments.design.conditions import Condition, Contrast, Experiment, Schedule
from sim.experiments.report import figures, sections
from sim.experiments.report.contents import ExperimentPlan, Picture, Report, ResultTable, Section
from sim.running.transfer import check_starts
from sim.scenarios.scenario import Scenario
from sim.support.errors import UserError
from sim.support.settings import Setting
from sim.worlds.contract.declarations import Measure

_MOST_COLUMNS = 10  # With more runs than this, cross-play has a picture but no table.


class Evaluation(ExperimentPlan):
    def __init__(
        self,
        runs: Sequence[Scenario],
        seeds: range,
        episodes: int,
        *,
        greedy: bool = False,
        cross_play: bool = True,
        options: Sequence[str] | None = None,
    ) -> None:
        """Each of the `runs` starts all its agents from one run. `options` repeat the command."""
        most = runs[0].catalog["outcome_episodes"].high
        episodes = int(Setting("episodes", "", 1, 1, most).parse(episodes))
        self._files = [each.starts[0].source for each in runs]
        self._runs, self._names, self._options = runs, _names(self._files), options
        self._seeds, self._schedule = seeds, Schedule(learning=False, exploring=not greedy)
        self._lengths = {"episodes": episodes, "outcome_episodes": episodes}
        numbers = range(len(runs))
        self._crossed = cross_play and len(runs) > 1
        pairs = [(i, j) for i in numbers for j in (numbers if self._crossed else [i])]
        design.check_size(len(pairs), len(pairs) * len(seeds))
        self._notices: dict[str, None] = {}
        self._conditions = {pair: self._condition(*pair) for pair in pairs}
        # In these conditions, all the agents come from the same run.
        self._own = [self._conditions[each, each] for each in numbers]
        contrasts = [Contrast(each, self._own[0]) for each in self._own[1:]]
        contrasts += [
            Contrast(each, self._own[i]) for (i, j), each in self._conditions.items() if i != j
        ]
        conditions = tuple(self._conditions.values())
        self.experiment = Experiment("evaluate", conditions, tuple(self._notices), tuple(contrasts))

    def report(self, results: ResultSet) -> Report:
        first = self._own[0]
        alone = len(self._own) == 1
        who = design.describe_agents(first.scenario) if alone else f"{len(self._own)} runs' agents"
        title = f"{first.scenario.name}: {who}, without learning"
        if alone:
            return sections.single_condition_report(title, results, first)
        if len(results.finished) < len(self._conditions):
            return sections.incomplete_report(title, results)
        shared = shared_measures(*(each.scenario for each in self._own))
        summary = {name: self._over_runs(results, name)._asdict() for name in shared}
        data: dict[str, Any] = {"summary": summary, "names": self._names}
        shown = [self._own_partners_section(results)]
        if self._crossed:
            totals = [_mean(results, each, "reward") for each in self._conditions.values()]
            matrix = np.array(totals, float).reshape(len(self._own), -1)
            data["cross_play"] = matrix.tolist()
            shown.append(self._cross_play_section(results, matrix))
        return Report(title, shown, data)

    def _condition(self, first: int, rest: int) -> Condition:
        """Return the condition with agent A from run `first`, and the others from run `rest`."""
        ours, theirs = self._runs[first], self._runs[rest]
        scenario = replace(ours, agents=(ours.agents[0], *theirs.agents[1:]))
        scenario = scenario.with_loaded(theirs.loaded).with_assignments(self._lengths)
        name = self._names[first]
        try:
            self._notices |= dict.fromkeys(check_starts(scenario))
        except UserError as error:
            if first == rest:
                raise
            raise UserError(f"cross-play: {error} Or add --no-cross-play.") from None
        factors = {"a_from": name, "rest_from": self._names[rest]}
        sources = dict.fromkeys(self._files[each] for each in (first, rest))
        command = None if self._options is None else ("evaluate", *sources, *self._options)
        if first != rest:
            name = f"A of {name} with the rest of {self._names[rest]}"
        bare = design.without_unused_code(scenario)
        return Condition(name, bare, self._seeds, factors, schedule=self._schedule, command=command)

    @property
    def _measures_shown(self) -> list[Measure]:
        """Return the main measure, and then the reward."""
        scenario = self._own[0].scenario
        return list(dict.fromkeys([main_measure(scenario), measures_of(scenario)["reward"]]))

    def _over_runs(self, results: ResultSet, name: str) -> Estimate:
        """Estimate a measure over the runs, each playing with its own agents."""
        means = [_mean(results, each, name) for each in self._own]
        return estimate(means, limits_of(self._own[0].scenario, name))

    def _own_partners_section(self, results: ResultSet) -> Section:
        main, shown = self._measures_shown[0], self._measures_shown
        rows = []
        for each in self._own:
            cells = (results.shown(each, measure.name) for measure in shown)
            rows.append([each.name, each.scenario.agents[0].learner, *cells])
        rows.append(["all", "", *(self._over_runs(results, m.name).show(m) for m in shown)])
        note = f"{INTERVALS} The last row's are over the runs."
        header = ["run", "A's learner", *(each.label for each in shown)]
        means = np.array([_mean(results, each, main.name) for each in self._own], float)

        def draw(figure: Any) -> None:
            strip = "all runs", means, self._over_runs(results, main.name)
            figures.strips(figure, [strip], main).set_xlabel(main.label)

        table = ResultTable(header, rows, note, 2, [*self._own, None])
        picture = Picture("runs", figures.DOTS_CAPTION.replace("a seed", "a run"), draw)
        about = sections.describe_runs(self._own[0])
        return Section("Each run's own agents", [about, table, picture])

    def _cross_play_section(self, results: ResultSet, matrix: Floats) -> Section:
        mixed = [each for each in self._conditions.values() if each not in self._own]

        def mean_of(group: list[Condition], measure: Measure) -> str:
            return estimate([_mean(results, c, measure.name) for c in group]).show_mean(measure)

        means = [[m.label, mean_of(self._own, m), mean_of(mixed, m)] for m in self._measures_shown]
        header = ["mean per episode", "agents of one run", "A from another"]
        tables = [ResultTable(header, means)]
        reward = self._measures_shown[-1]
        if len(matrix) <= _MOST_COLUMNS:
            note = "Total reward. Rows are A's run; columns are the rest's, numbered as the rows."
            cells = [map(reward.show, row) for row in matrix]
            tables.append(sections.square_table(self._names, cells, note))
        draw = partial(figures.cross_play, totals=matrix, names=self._names)
        caption = "Total reward per episode. On the diagonal, the agents learned together."
        return Section("Cross-play", [*tables, Picture("cross-play", caption, draw)])


def _mean(results: ResultSet, condition: Condition, measure: str) -> float | None:
    values = results.values(condition, measure)
    return None if np.isnan(values).all() else float(np.nanmean(values))


def _names(files: list[str]) -> list[str]:
    """Name the runs by their file names, or else their paths, or else numbers, so all differ."""
    for names in [Path(each).stem for each in files], files:
        if all(names) and len(set(names)) == len(names):
            return names
    return [f"run {number}" for number in range(1, len(files) + 1)]
