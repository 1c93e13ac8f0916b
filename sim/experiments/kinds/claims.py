"""This module judges the papers' claims from what was measured, by rules that are fixed."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from sim.engine.curves import Floats
from sim.experiments.analysis.measures import measure_named
from sim.experiments.analysis.results import ResultSet
from sim.experiments.analysis.statistics import Estimate, estimate
from sim.experiments.design.conditions import Condition, Contrast
from sim.experiments.kinds.papers import (
    ComparisonClaim,
    LevelClaim,
    MapStudy,
    PaperMethod,
    PaperStudy,
)
from sim.experiments.report.contents import Judgement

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


def judge(claim: LevelClaim | ComparisonClaim, evidence: Evidence) -> Judgement | None:
    """Judge a claim, or return None if the experiment lacks the runs that it needs."""
    methods = [claim.method] if isinstance(claim, LevelClaim) else [claim.method, claim.baseline]
    if any((claim.study, method) not in evidence.rows for method in methods):
        return None
    return (
        _judge_level(claim, evidence)
        if isinstance(claim, LevelClaim)
        else _judge_comparison(claim, evidence)
    )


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


def _judge_level(claim: LevelClaim, evidence: Evidence) -> Judgement:
    condition = evidence.rows[claim.study, claim.method]
    measure = measure_named(condition.scenario, claim.measure)
    found = evidence.results.estimate(condition, claim.measure)
    words = f"{found.show(measure)}, where the claim needs over {measure.show(claim.level)}"
    return Judgement(
        claim.words, verdict([found], claim.level), f"{_capital(measure.label)}: {words}."
    )


def _judge_comparison(claim: ComparisonClaim, evidence: Evidence) -> Judgement:
    ours, theirs = (evidence.rows[claim.study, each] for each in (claim.method, claim.baseline))
    gains, sentences = [], []
    for name in claim.measures:
        measure = measure_named(ours.scenario, name)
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
        map_gains = np.array(
            [
                evidence.map_means(claim.elsewhere, claim.method, name)
                - evidence.map_means(claim.elsewhere, claim.baseline, name)
                for name in claim.measures
            ]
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
