"""A reproduction runs the studies in papers.py, and judges the papers' claims by fixed rules."""

from collections.abc import Iterator, Mapping
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from sim.engine.curves import Floats
from sim.experiments.analysis.measures import limits_of, main_measure, measures_of
from sim.experiments.analysis.results import ResultSet
from sim.experiments.analysis.statistics import INTERVALS, Estimate, difference, estimate
from sim.experiments.design.conditions import Condition, Contrast, Experiment, seed_range
from sim.experiments.kinds import papers
from sim.experiments.kinds.papers import MapStudy, PaperMethod, PaperStudy
from sim.experiments.report import contents, figures
from sim.experiments.report.contents import Judgement, Picture, Report, ResultTable, Section
from sim.experiments.report.sections import describe_runs, incomplete_report
from sim.scenarios.maps.random_maps import random_scenario
from sim.scenarios.reading import load_scenario
from sim.scenarios.scenario import Scenario

HOLDS, ON_THIS_MAP, ON_SOME_MAPS = "holds", "holds on this map", "holds only on some maps"
FAILS, UNDECIDED = "does not hold", "undecided"
FEWEST_SEEDS = 10  # With fewer, the interval of a skewed measure is too narrow to judge by.
RULE = (
    "A claim holds if its whole 95% interval is on its side, and does not hold if the whole "
    f"interval is against it. Otherwise, or with fewer than {FEWEST_SEEDS} seeds, it is undecided. "
    "Where random maps were run, it holds if it also wins on every one. Else it holds only on some "
    "maps, if it holds on the calibrated map or on the random maps' average."
)


class Evidence(NamedTuple):
    """The results of a reproduction, and the conditions that belong to each study and method."""

    results: ResultSet
    rows: Mapping[tuple[PaperStudy, PaperMethod], Condition]
    maps: Mapping[tuple[MapStudy, PaperMethod], list[Condition]]

    def map_means(self, study: MapStudy, method: PaperMethod, measure: str) -> Floats:
        conditions = self.maps[study, method]
        return np.array([self.results.values(each, measure).mean() for each in conditions])


def judge(claim: papers.Claim, evidence: Evidence) -> Judgement | None:
    """Judge a claim, or return None if the experiment lacks the runs that it needs."""
    if (claim.study, claim.method) not in evidence.rows:
        return None
    if isinstance(claim, papers.LevelClaim):
        return _judge_level(claim, evidence)
    has_baseline = (claim.study, claim.baseline) in evidence.rows
    return _judge_comparison(claim, evidence) if has_baseline else None


def verdict(estimates: list[Estimate], level: float) -> str:
    """Return the verdict on the claim that all of `estimates` lie above `level`."""
    if any(each.runs < FEWEST_SEEDS for each in estimates):
        return UNDECIDED
    if all(each.above(level) for each in estimates):
        return HOLDS
    return FAILS if any(each.at_most(level) for each in estimates) else UNDECIDED


def verdict_over_maps(here: str, gains: Floats) -> str:
    """Combine the verdict on one map with the `gains` on random maps, shaped (measures, maps)."""
    # Equal methods each win on some maps by chance, so wins alone show nothing.
    on_average = verdict([estimate(each) for each in gains], 0)
    if HOLDS in (here, on_average):
        return HOLDS if here == HOLDS and (gains > 0).all() else ON_SOME_MAPS
    return FAILS if here == on_average == FAILS else UNDECIDED


def _judge_level(claim: papers.LevelClaim, evidence: Evidence) -> Judgement:
    condition = evidence.rows[claim.study, claim.method]
    measure = measures_of(condition.scenario)[claim.measure]
    found = evidence.results.estimate(condition, claim.measure)
    label, needed = _capital(measure.label), measure.show(claim.level)
    words = f"{label}: {found.show(measure)}, where the claim needs over {needed}."
    return Judgement(claim.words, verdict([found], claim.level), words)


def _judge_comparison(claim: papers.ComparisonClaim, evidence: Evidence) -> Judgement:
    ours, theirs = (evidence.rows[claim.study, each] for each in (claim.method, claim.baseline))
    gains, sentences = [], []
    for name in claim.measures:
        measure = measures_of(ours.scenario)[name]
        after, before = (evidence.results.values(each, name) for each in (ours, theirs))
        gains.append(evidence.results.difference(Contrast(ours, theirs), name))
        relative = not measure.share and before.mean() > 0
        sentences.append(
            f"{_capital(measure.label)}: {measure.show(after.mean())} against "
            f"{measure.show(before.mean())}, a difference of {gains[-1].show(measure)}"
            + (f", or {after.mean() / before.mean() - 1:+.0%}." if relative else ".")
        )
    found = verdict(gains, 0)
    if claim.elsewhere and (claim.elsewhere, claim.method) in evidence.maps:
        means = partial(evidence.map_means, claim.elsewhere)
        map_gains = np.array(
            [means(claim.method, name) - means(claim.baseline, name) for name in claim.measures]
        )
        wins, maps = int((map_gains > 0).all(axis=0).sum()), map_gains.shape[1]
        sentences.append(f"On that map alone: {found}. Ahead on {wins} of {maps} random maps.")
        sentences[0] = f"On the calibrated map, {sentences[0][0].lower()}{sentences[0][1:]}"
        if len(ours.seeds) >= FEWEST_SEEDS:
            found = verdict_over_maps(found, map_gains)
    elif claim.elsewhere and found == HOLDS:
        found = ON_THIS_MAP
    return Judgement(claim.words, found, " ".join(sentences))


def _capital(text: str) -> str:
    return text[0].upper() + text[1:]


class Reproduction(contents.ExperimentPlan):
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
            chosen = seed_range(first, seeds or (study.seeds if full else study.quick_seeds))
            scenario = load_scenario(study.scenario)
            for method in study.methods:
                if full or method.headline:
                    self._rows[study, method] = self._condition(study, scenario, method, chosen)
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
        self._studies = list(dict.fromkeys(study for study, _ in self._rows))
        self.previews = []
        for study in self._studies:
            rows = [row for (owner, _), row in self._rows.items() if owner is study]
            self.previews.append((rows, partial(self._study_section, study)))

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
        sections = [self._study_section(each, results) for each in self._studies if not each.ours]
        data: dict[str, Any] = {"claims": [each._asdict() for each in judged], "caveats": caveats}
        data["paper"] = {row.name: method.paper for (_, method), row in self._rows.items()}
        for map_study in dict.fromkeys(map_study for map_study, _ in self._maps):
            section, data[map_study.name.replace("-", "_")] = self._map_section(map_study, evidence)
            sections.append(section)
        sections.insert(0, Section("The papers' claims", [*judged, RULE]))
        sections.append(Section("How we read the papers", caveats))
        sections += [self._study_section(each, results) for each in self._studies if each.ours]
        return Report(title, sections, data)

    def _condition(
        self, study: PaperStudy | MapStudy, scenario: Scenario, method: PaperMethod, seeds: range
    ) -> Condition:
        scenario = scenario.with_learners(method.learner).with_strategies(method.strategy)
        scenario = scenario.with_assignments(method.settings)
        if self._episodes:
            scenario = scenario.with_setting("episodes", self._episodes)
        factors = {"study": study.name, "method": method.label}
        return Condition(f"{scenario.name}: {method.label}", scenario, seeds, factors)

    def _study_section(self, study: PaperStudy, results: ResultSet) -> Section:
        trained = {method: row for (owner, method), row in self._rows.items() if owner is study}
        rows = []
        links: list[Condition | None] = []
        for method, condition in trained.items():
            rows.append([method.label, *(results.shown(condition, name) for name in study.columns)])
            links.append(condition)
            if method.paper:
                rows.append(["↳ paper", *(method.paper.get(name, "") for name in study.columns)])
                links.append(None)
        table = ResultTable(["method", *study.columns.values()], rows, INTERVALS, conditions=links)
        about = f"{study.about} {describe_runs(next(iter(trained.values())))}"
        return Section(study.title, [about, table, *_pictures(study, results, trained)])

    def _map_section(self, study: MapStudy, evidence: Evidence) -> tuple[Section, dict[str, Any]]:
        conditions = next(found for (owner, _), found in self._maps.items() if owner is study)
        measure = main_measure(conditions[0].scenario)
        limits = limits_of(conditions[0].scenario, measure.name)
        rows, panels = [], {}
        data: dict[str, dict[str, Any]] = {}
        for name, (baseline, challenger) in study.pairs.items():
            before = evidence.map_means(study, baseline, measure.name)
            after = evidence.map_means(study, challenger, measure.name)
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
        picture = Picture(study.name, caption, partial(figures.map_scatter, panels=panels))
        return Section(study.title, [study.about, table, picture]), data


def _pictures(
    study: PaperStudy, results: ResultSet, trained: Mapping[PaperMethod, Condition]
) -> Iterator[Picture]:
    by_outcome = next(iter(trained.values())).scenario.world.judged_by_outcome
    if panels := {method.label: row for method, row in trained.items() if method.headline}:
        caption, reported = figures.CURVE_CAPTION, None
        if by_outcome:
            paths = partial(figures.outcome_paths, results=results, panels=panels)
            yield Picture(f"{study.name}-paths", figures.PATHS_CAPTION, paths)
        elif not study.ours:
            caption += " Diamonds mark what the paper reports."
            reported = {method.label: method.paper for method in trained}
        curves = partial(figures.learning_curves, results=results, panels=panels, reported=reported)
        yield Picture(f"{study.name}-curves", caption, curves)
    if not by_outcome:
        rows = {method.label: row for method, row in trained.items()}
        yield figures.seed_dots(f"{study.name}-seeds", results, rows)
