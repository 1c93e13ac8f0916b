"""A reproduction runs the studies in papers.py, and shows its results beside the papers'."""

from dataclasses import asdict
from functools import partial
from typing import Any

from sim.experiments.analysis.measures import limits_of, main_measure
from sim.experiments.analysis.results import ResultSet
from sim.experiments.analysis.statistics import difference, estimate
from sim.experiments.design.conditions import Condition, Contrast, Experiment, seed_range
from sim.experiments.execution.plan import ExperimentPlan, Preview
from sim.experiments.kinds import papers
from sim.experiments.kinds.claims import RULE, Evidence, judge
from sim.experiments.kinds.papers import MapStudy, PaperMethod, PaperStudy
from sim.experiments.report import figures, seed_figures
from sim.experiments.report.contents import INTERVALS, Picture, Report, ResultTable, Section
from sim.experiments.report.sections import describe_runs, incomplete_report
from sim.scenarios.maps.random_maps import random_scenario
from sim.scenarios.reading import load_scenario
from sim.scenarios.scenario import Scenario


class Reproduction(ExperimentPlan):
    def __init__(
        self, first: int, seeds: int | None, episodes: int | None, maps: int | None, *, full: bool
    ) -> None:
        """Plan every method if `full`, and otherwise only the headline methods.

        Seeds count from `first`. `seeds`, `episodes` and `maps` replace the studies' own numbers.
        """
        self._full, self._episodes = full, episodes
        self._rows: dict[tuple[PaperStudy, PaperMethod], Condition] = {}
        self._maps: dict[tuple[MapStudy, PaperMethod], list[Condition]] = {}
        for study in papers.STUDIES:
            count = seeds or (study.seeds if full else study.quick_seeds)
            for method in study.methods:
                if full or method.headline:
                    self._rows[study, method] = self._condition(
                        study, load_scenario(study.scenario), method, seed_range(first, count)
                    )
        for map_study in papers.MAP_STUDIES if full else ():
            numbers = range(maps or map_study.maps)
            scenarios = [random_scenario(map_study.world, number) for number in numbers]
            each_map = seed_range(first, min(seeds or map_study.seeds, map_study.seeds))
            for method in (method for pair in map_study.pairs.values() for method in pair):
                self._maps[map_study, method] = [
                    self._condition(map_study, scenario, method, each_map) for scenario in scenarios
                ]
        on_maps = (condition for conditions in self._maps.values() for condition in conditions)
        claimed = (
            [self._rows.get((claim.study, each)) for each in (claim.method, claim.baseline)]
            for claim in papers.CLAIMS
            if isinstance(claim, papers.ComparisonClaim)
        )
        pairs = dict.fromkeys(Contrast(ours, base) for ours, base in claimed if ours and base)
        conditions = (*self._rows.values(), *on_maps)
        self.experiment = Experiment("reproduce", conditions, contrasts=tuple(pairs))
        self.previews = [
            Preview(
                [row for (owner, _), row in self._rows.items() if owner is study],
                partial(self._study_section, study),
            )
            for study in dict.fromkeys(study for study, _ in self._rows)
        ]

    def report(self, results: ResultSet) -> Report:
        title = "The papers' experiments, measured afresh"
        if results.failure_count:
            return incomplete_report(title, results)
        evidence = Evidence(results, self._rows, self._maps)
        judged = [each for claim in papers.CLAIMS if (each := judge(claim, evidence))]
        caveats = list(papers.CAVEATS)
        if self._episodes:
            caveats.insert(0, f"--episodes put {self._episodes:,} in place of the papers' numbers.")
        if not self._full:
            caveats.append("Add --out DIR for the other learners, random maps and figures.")
        studies = dict.fromkeys(study for study, _ in self._rows)
        sections = [self._study_section(study, results) for study in studies if not study.ours]
        data: dict[str, Any] = {"claims": [asdict(each) for each in judged], "caveats": caveats}
        data["paper"] = {row.name: method.paper for (_, method), row in self._rows.items()}
        for map_study in dict.fromkeys(map_study for map_study, _ in self._maps):
            section, data[map_study.name.replace("-", "_")] = self._map_section(map_study, evidence)
            sections.append(section)
        sections.insert(0, Section("The papers' claims", [*judged, RULE]))
        sections.append(Section("How we read the papers", caveats))
        sections += [self._study_section(study, results) for study in studies if study.ours]
        return Report(title, sections, data)

    def _condition(
        self, study: PaperStudy | MapStudy, scenario: Scenario, method: PaperMethod, seeds: range
    ) -> Condition:
        scenario = scenario.with_learners(method.learner).with_strategies(method.strategy)
        for name, value in method.settings.items():
            scenario = scenario.with_setting(name, value)
        if self._episodes:
            scenario = scenario.with_setting("episodes", self._episodes)
        factors = {"study": study.name, "method": method.label}
        return Condition(f"{scenario.name}: {method.label}", scenario, seeds, factors)

    def _study_section(self, study: PaperStudy, results: ResultSet) -> Section:
        rows, panels = [], {}
        row_conditions: list[Condition | None] = []
        for method in study.methods:
            if condition := self._rows.get((study, method)):
                shown = (results.shown(condition, name) for name in study.columns)
                rows.append([method.label, *shown])
                row_conditions.append(condition)
                if method.paper:
                    rows.append(
                        ["↳ paper", *(method.paper.get(name, "") for name in study.columns)]
                    )
                    row_conditions.append(None)
                if method.headline:
                    panels[method.label] = condition
        table = ResultTable(
            ["method", *study.columns.values()], rows, INTERVALS, conditions=row_conditions
        )
        first = next(filter(None, row_conditions))
        pictures = self._pictures(study, results, panels) if panels else []
        if not first.scenario.world.judged_by_outcome:
            methods = {str(each.factors["method"]): each for each in filter(None, row_conditions)}
            dots = partial(seed_figures.conditions, results=results, rows=methods)
            draw = partial(dots, measure=main_measure(first.scenario))
            pictures.append(Picture(f"{study.name}-seeds", seed_figures.DOTS_CAPTION, draw))
        return Section(study.title, [f"{study.about} {describe_runs(first)}", table, *pictures])

    def _pictures(
        self, study: PaperStudy, results: ResultSet, panels: dict[str, Condition]
    ) -> list[Picture]:
        curves = partial(figures.learning_curves, results=results, panels=panels)
        if load_scenario(study.scenario).world.judged_by_outcome:
            paths = partial(figures.outcome_paths, results=results, panels=panels)
            return [
                Picture(f"{study.name}-paths", figures.PATHS_CAPTION, paths),
                Picture(f"{study.name}-curves", figures.CURVE_CAPTION, curves),
            ]
        reported = {method.label: method.paper for method in study.methods}
        caption = figures.CURVE_CAPTION
        if not study.ours:
            caption += " Diamonds mark what the paper reports."
        return [Picture(f"{study.name}-curves", caption, partial(curves, reported=reported))]

    def _map_section(
        self, map_study: MapStudy, evidence: Evidence
    ) -> tuple[Section, dict[str, Any]]:
        conditions = next(found for (study, _), found in self._maps.items() if study is map_study)
        measure = main_measure(conditions[0].scenario)
        limits = limits_of(conditions[0].scenario, measure.name)
        rows, panels = [], {}
        data: dict[str, dict[str, Any]] = {}
        for name, (baseline, challenger) in map_study.pairs.items():
            before, after = (
                evidence.map_means(map_study, method, measure.name)
                for method in (baseline, challenger)
            )
            found = {
                baseline.strategy: estimate(before, limits),
                challenger.strategy: estimate(after, limits),
                "gain": difference(after, before, limits),
            }
            wins = int((after > before).sum())
            shown = (each.show(measure) for each in found.values())
            rows.append([name, *shown, f"{wins} of {len(after)}"])
            data[name] = {key: each._asdict() for key, each in found.items()}
            data[name] |= {"wins": wins, "maps": len(after)}
            panels[name] = {baseline.strategy: before, challenger.strategy: after}
        note = (
            f"The measure is {measure.label}, over {len(conditions)} maps with "
            f"{len(conditions[0].seeds)} seeds each. Brackets hold 95% intervals over maps."
        )
        table = ResultTable(["reading", *found, "maps won"], rows, note)
        caption = f"Each dot is a map. Above the line, {challenger.strategy} is ahead."
        picture = Picture(map_study.name, caption, partial(figures.map_scatter, panels=panels))
        return Section(map_study.title, [map_study.about, table, picture]), data
