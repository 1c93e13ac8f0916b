"""An evaluation plays trained agents without learning, on one map or on many.

In cross-play, agent A comes from one run and all the other agents come from another.
"""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import partial
from itertools import chain
from pathlib import Path
from typing import Any

import numpy as np

from sim.engine.curves import Floats
from sim.experiments.analysis.measures import limits_of, main_measure, measures_of
from sim.experiments.analysis.results import ResultSet, is_fixed
from sim.experiments.analysis.statistics import INTERVALS, Estimate, estimate
from sim.experiments.design import conditions as design
from sim.experiments.design.conditions import Condition, Contrast, Experiment, Schedule
from sim.experiments.report import figures, sections
from sim.experiments.report.contents import ExperimentPlan, Picture, Report, ResultTable, Section
from sim.experiments.report.crowds import group_sections
from sim.running.warm_starts import check_starts
from sim.scenarios.scenario import Scenario, split_source
from sim.support.errors import UserError
from sim.support.settings import Setting
from sim.worlds.contract.declarations import Measure

_MOST_COLUMNS = 10  # With more runs than this, cross-play has a picture but no table.
_MAPS_AT_EACH_END = 3  # Of many maps, only this many of the lowest and of the highest are listed.
_OVER_MAPS = "Brackets hold 95% intervals over the maps."

Group = Sequence[Condition]  # the same agents on each map


class Evaluation(ExperimentPlan):
    def __init__(
        self,
        runs: Sequence[Sequence[Scenario]],
        seeds: range,
        episodes: int,
        *,
        greedy: bool = False,
        cross_play: bool = True,
        options: Sequence[Sequence[str]] | None = None,
    ) -> None:
        """Each of `runs` has one run's agents on each map. `options` repeat each map's command."""
        most = runs[0][0].catalog["outcome_episodes"].high
        episodes = int(Setting("episodes", "", 1, 1, most).parse(episodes))
        self._files = [split_source(each[0].starts[0].source)[0] for each in runs]
        self._runs, self._names, self._options = runs, _names(self._files), options
        self._maps = [each.name for each in runs[0]]
        if len(set(self._maps)) < len(self._maps):
            self._maps = [f"{number}: {name}" for number, name in enumerate(self._maps, 1)]
        self._seeds, self._schedule = seeds, Schedule(learning=False, exploring=not greedy)
        self._lengths = {"episodes": episodes, "outcome_episodes": episodes}
        numbers, maps = range(len(runs)), range(len(self._maps))
        self._crossed, self._many_maps = cross_play and len(runs) > 1, len(maps) > 1
        pairs = [(i, j) for i in numbers for j in (numbers if self._crossed else [i])]
        design.check_size(len(pairs) * len(maps), len(pairs) * len(maps) * len(seeds))
        self._notices: dict[str, None] = {}
        self._groups = {pair: [self._condition(*pair, each) for each in maps] for pair in pairs}
        # In these groups, all the agents come from the same run.
        self._own = [self._groups[each, each] for each in numbers]
        compared = [(each, self._own[0]) for each in self._own[1:]]
        compared += [(each, self._own[i]) for (i, j), each in self._groups.items() if i != j]
        contrasts = [] if self._many_maps else [Contrast(ours[0], its[0]) for ours, its in compared]
        conditions = tuple(chain(*self._groups.values()))
        self.experiment = Experiment("evaluate", conditions, tuple(self._notices), tuple(contrasts))

    def report(self, results: ResultSet) -> Report:
        first, alone = self._own[0][0], len(self._own) == 1
        who = design.describe_agents(first.scenario) if alone else f"{len(self._own)} runs' agents"
        where = f"{len(self._maps):,} maps" if self._many_maps else first.scenario.name
        title = f"{where}: {who}, without learning"
        if alone and not self._many_maps:
            return sections.single_condition_report(title, results, first)
        if len(results.finished) < len(self.experiment.conditions):
            return sections.incomplete_report(title, results)
        shared = results.measures(*chain(*self._own))
        summary = {name: self._summary(results, name) for name in shared}
        data: dict[str, Any] = {"summary": {name: each._asdict() for name, each in summary.items()}}
        if alone:
            rows = [[shared[name].label, each.show(shared[name])] for name, each in summary.items()]
            table = ResultTable(["measure", "mean"], rows, _OVER_MAPS)
            shown = [Section("", [self._description, table])]
        else:
            data["names"], shown = self._names, [self._own_partners_section(results)]
            if not self._many_maps:
                shown += group_sections(results, [each[0] for each in self._own])
        if self._crossed:
            totals = [_mean(results, each, "reward") for each in self._groups.values()]
            matrix = np.array(totals, float).reshape(len(self._own), -1)
            data["cross_play"] = matrix.tolist()
            shown.append(self._cross_play_section(results, matrix))
        if self._many_maps:
            by_map = zip(self._maps, zip(*self._own, strict=True), strict=True)
            data["maps"] = [
                {"map": name} | {measure: _mean(results, group, measure) for measure in shared}
                for name, group in by_map
            ]
            shown.append(self._maps_section(data["maps"]))
        return Report(title, shown, data)

    def _condition(self, first: int, rest: int, on: int) -> Condition:
        """Return the condition on one map with agent A from run `first`, and others from `rest`."""
        ours, theirs = self._runs[first][on], self._runs[rest][on]
        scenario = replace(ours, agents=(ours.agents[0], *theirs.agents[1:]))
        scenario = scenario.with_loaded(theirs.loaded).with_assignments(self._lengths)
        name = self._names[first]
        try:
            for notice in check_starts(scenario):
                place = "some of the maps" if self._many_maps else scenario.name
                self._notices[notice.replace(f"fit {scenario.name}.", f"fit {place}.")] = None
        except UserError as error:
            if first == rest:
                raise
            raise UserError(f"cross-play: {error} Or add --no-cross-play.") from None
        factors = {"a_from": name, "rest_from": self._names[rest]}
        sources = dict.fromkeys(self._files[each] for each in (first, rest))
        command = None if self._options is None else ("evaluate", *sources, *self._options[on])
        if first != rest:
            name = f"A of {name} with the rest of {self._names[rest]}"
        if self._many_maps:
            name, factors["on"] = f"{name} on {self._maps[on]}", self._maps[on]
        bare = design.without_unused_code(scenario)
        return Condition(name, bare, self._seeds, factors, schedule=self._schedule, command=command)

    @property
    def _measures_shown(self) -> list[Measure]:
        """Return the main measure, and then the reward."""
        scenario = self._own[0][0].scenario
        return list(dict.fromkeys([main_measure(scenario), measures_of(scenario)["reward"]]))

    @property
    def _description(self) -> str:
        return sections.describe_runs(self._own[0][0], on_each_map=self._many_maps)

    def _estimate(self, results: ResultSet, groups: Iterable[Group], name: str) -> Estimate:
        """Estimate a measure from its mean in each of some groups."""
        means = [_mean(results, each, name) for each in groups]
        return estimate(means, limits_of(self._own[0][0].scenario, name))

    def _summary(self, results: ResultSet, name: str) -> Estimate:
        """Estimate a measure over the runs, each with its own agents, or over one run's maps."""
        groups = self._own if len(self._own) > 1 else [[each] for each in self._own[0]]
        found = self._estimate(results, groups, name)
        fixed = not found.deviation and all(is_fixed(each, name) for each in chain(*groups))
        return found.certain() if fixed else found

    def _own_partners_section(self, results: ResultSet) -> Section:
        main, shown = self._measures_shown[0], self._measures_shown

        def cell(group: Group, measure: Measure) -> str:
            if self._many_maps:
                return self._estimate(results, ([it] for it in group), measure.name).show(measure)
            return results.shown(group[0], measure.name)

        rows = [
            [name, group[0].scenario.agents[0].learner, *(cell(group, each) for each in shown)]
            for name, group in zip(self._names, self._own, strict=True)
        ]
        rows.append(["all", "", *(self._summary(results, m.name).show(m) for m in shown)])
        note = f"{_OVER_MAPS if self._many_maps else INTERVALS} The last row's are over the runs."
        header = ["run", "A's learner", *(each.label for each in shown)]
        table = ResultTable(header, rows, note, 2, [*(each[0] for each in self._own), None])
        picture = self._dots("run", [_mean(results, each, main.name) for each in self._own])
        return Section("Each run's own agents", [self._description, table, picture])

    def _maps_section(self, means: Sequence[dict[str, Any]]) -> Section:
        """List the maps in the order of the main measure. `means` has a dict for each map."""
        main, shown = self._measures_shown[0], self._measures_shown
        ranked = sorted(means, key=lambda each: each[main.name] or 0)
        rows = [
            [each["map"], *(estimate([each[it.name]]).show_mean(it) for it in shown)]
            for each in ranked
        ]
        if (left_out := len(rows) - 2 * _MAPS_AT_EACH_END) > 2 * _MAPS_AT_EACH_END:
            gap = [f"{left_out:,} more", *["…"] * len(shown)]
            rows[_MAPS_AT_EACH_END:-_MAPS_AT_EACH_END] = [gap]
        note = "Means over the runs, each with its own agents." if len(self._own) > 1 else ""
        table = ResultTable(["map", *(each.label for each in shown)], rows, note)
        return Section("Map by map", [table, self._dots("map", [it[main.name] for it in means])])

    def _dots(self, noun: str, means: Sequence[float | None]) -> Picture:
        """Return a picture of the main measure, with a dot for each run or for each map."""
        main = self._measures_shown[0]
        found = estimate(means, limits_of(self._own[0][0].scenario, main.name))

        def draw(figure: Any) -> None:
            strip = f"all {noun}s", np.array(means, float), found
            figures.strips(figure, [strip], main).set_xlabel(main.label)

        name = "runs" if noun == "run" else "each-map"
        return Picture(name, figures.DOTS_CAPTION.replace("a seed", f"a {noun}"), draw)

    def _cross_play_section(self, results: ResultSet, matrix: Floats) -> Section:
        mixed = [each for (first, rest), each in self._groups.items() if first != rest]

        def mean_of(groups: Iterable[Group], measure: Measure) -> str:
            return self._estimate(results, groups, measure.name).show_mean(measure)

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


def _mean(results: ResultSet, group: Group, measure: str) -> float | None:
    values = np.concatenate([results.values(each, measure) for each in group])
    return None if np.isnan(values).all() else float(np.nanmean(values))


def _names(files: list[str]) -> list[str]:
    """Name the runs by their file names, or else their paths, or else numbers, so all differ."""
    for names in [Path(each).stem for each in files], files:
        if all(names) and len(set(names)) == len(names):
            return names
    return [f"run {number}" for number in range(1, len(files) + 1)]
