"""A result set holds the finished runs of an experiment, and gives estimates from them."""

from collections.abc import Iterable

import numpy as np

from sim.engine.curves import Floats
from sim.experiments.analysis.measures import (
    UNLIMITED,
    curve_parts,
    limits_of,
    main_measure,
    measure_named,
    measures_of,
)
from sim.experiments.analysis.records import Failure, RunRecord, measure_curves
from sim.experiments.analysis.statistics import Estimate, difference, estimate
from sim.experiments.design.conditions import Condition, Contrast, Experiment
from sim.storage.migrations.results_first_release import main_curves_only


class ResultSet:
    def __init__(self, experiment: Experiment) -> None:
        self.experiment = experiment
        self._runs: dict[tuple[str, int], RunRecord] = {}  # by the condition's key and the seed
        self._failures: dict[tuple[str, int], Failure] = {}
        self._estimates: dict[tuple[Condition | Contrast, str], Estimate] = {}

    def add(self, key: str, runs: Iterable[RunRecord], failures: Iterable[Failure] = ()) -> None:
        """Add runs, in any order, to the conditions that have this key."""
        self._runs |= {(key, run.seed): run for run in runs}
        self._failures |= {(key, each.seed): each for each in failures}
        self._estimates.clear()

    def runs(self, condition: Condition) -> list[RunRecord]:
        """Return the runs that finished, in the order of their seeds."""
        return [run for seed in condition.seeds if (run := self._runs.get((condition.key, seed)))]

    def failures(self, condition: Condition) -> list[Failure]:
        found = (self._failures.get((condition.key, seed)) for seed in condition.seeds)
        return [each for each in found if each]

    @property
    def failure_count(self) -> int:
        return sum(len(self.failures(each)) for each in self.experiment.conditions)

    @property
    def finished(self) -> list[Condition]:
        """Return the conditions that have at least one finished run."""
        return [each for each in self.experiment.conditions if self.runs(each)]

    def ranked(self, condition: Condition) -> list[RunRecord]:
        """Return the runs from the lowest main measure to the highest."""
        name = main_measure(condition.scenario).name
        return sorted(self.runs(condition), key=lambda run: run.measures[name] or 0)

    def values(self, condition: Condition, measure: str) -> Floats:
        """Return each finished run's value of a measure. NaN is undefined."""
        # A run that was stored before a measure was added has no value for it.
        return np.array([run.measures.get(measure) for run in self.runs(condition)], float)

    def curves(self, condition: Condition) -> tuple[Floats, Floats]:
        """Return the episodes, and the main measure's parts shaped (seeds, points, parts)."""
        curves = np.array([run.curve for run in self.runs(condition)])
        return curves[0, :, 0], curves[:, :, 1:]

    def measure_curves(self, condition: Condition) -> tuple[Floats, dict[str, Floats]]:
        """Return the episodes, and each measure that has a curve as (seeds, points)."""
        runs, scenario = self.runs(condition), condition.scenario
        episodes, parts = self.curves(condition)
        if any(run.curves is None for run in runs):
            return episodes, main_curves_only(scenario.world.headline, curve_parts(scenario), parts)
        return episodes, measure_curves(scenario, np.array([run.curves for run in runs]))

    def gains(self, pair: Contrast, measure: str) -> Floats:
        """Return a condition's value minus its baseline's, on each seed where both have one."""
        gains = np.subtract(*self._paired(pair, measure))
        return np.asarray(gains[~np.isnan(gains)])

    def difference(self, pair: Contrast, measure: str) -> Estimate:
        if (pair, measure) not in self._estimates:
            ours, theirs = (limits_of(each.scenario, measure) for each in pair)
            limits = ours if ours == theirs else UNLIMITED
            self._estimates[pair, measure] = difference(*self._paired(pair, measure), limits=limits)
        return self._estimates[pair, measure]

    def estimate(self, condition: Condition, measure: str) -> Estimate:
        if (condition, measure) not in self._estimates:
            self._estimates[condition, measure] = estimate(
                self.values(condition, measure), limits_of(condition.scenario, measure)
            )
        return self._estimates[condition, measure]

    def shown(self, condition: Condition, measure: str) -> str:
        """Return an estimate as a table shows it, with a count of any runs that went wrong."""
        text = self.estimate(condition, measure).show(measure_named(condition.scenario, measure))
        if failures := self.failures(condition):
            text += f" ({len(failures):,} failed)"
        if runaways := [run for run in self.runs(condition) if run.runaway]:
            text += f" ({len(runaways):,} ran away)"
        return text

    def summary(self, condition: Condition) -> dict[str, dict[str, float | None]]:
        """Return the fields of the estimate of every measure."""
        names = measures_of(condition.scenario)
        return {name: self.estimate(condition, name)._asdict() for name in names}

    def _paired(self, pair: Contrast, measure: str) -> tuple[Floats, Floats]:
        """Return a condition's values, and its baseline's on the same seeds."""
        theirs = {run.seed: run.measures.get(measure) for run in self.runs(pair.baseline)}
        matched = [theirs.get(run.seed) for run in self.runs(pair.condition)]
        return self.values(pair.condition, measure), np.array(matched, float)
