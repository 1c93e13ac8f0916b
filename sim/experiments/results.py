"""An experiment's finished runs, and the estimates that they give."""

from collections.abc import Iterable

import numpy as np

from sim.engine.curves import Floats
from sim.experiments.design import Condition, Experiment
from sim.experiments.measures import main_measure, measures_of
from sim.experiments.runs import Run
from sim.experiments.statistics import Estimate, estimate


class Results:
    def __init__(self, experiment: Experiment, runs: Iterable[tuple[str, Run]]) -> None:
        """`runs` come in any order, each with its condition's key."""
        self.experiment = experiment
        self._runs = {(key, run.seed): run for key, run in runs}
        self._estimates: dict[tuple[Condition, str], Estimate] = {}

    def runs(self, condition: Condition) -> list[Run]:
        return [self._runs[condition.key, seed] for seed in condition.seeds]

    def ranked(self, condition: Condition) -> list[Run]:
        """From the lowest main measure to the highest."""
        name = main_measure(condition.scenario).name
        return sorted(self.runs(condition), key=lambda run: run.measures[name] or 0)

    def values(self, condition: Condition, measure: str) -> Floats:
        """Seed by seed, for a measure that every run has."""
        return np.array([run.measures[measure] for run in self.runs(condition)], float)

    def curves(self, condition: Condition) -> tuple[Floats, Floats]:
        """The episodes, and the main measure's parts as (seeds, points, parts)."""
        curves = np.array([run.curve for run in self.runs(condition)])
        return curves[0, :, 0], curves[:, :, 1:]

    def estimate(self, condition: Condition, measure: str) -> Estimate:
        if (condition, measure) not in self._estimates:
            self._estimates[condition, measure] = estimate(
                [run.measures[measure] for run in self.runs(condition)],
                yes_or_no=measures_of(condition.scenario)[measure].yes_or_no,
            )
        return self._estimates[condition, measure]

    def shown(self, condition: Condition, measure: str) -> str:
        return self.estimate(condition, measure).show(measures_of(condition.scenario)[measure])

    def summary(self, condition: Condition) -> dict[str, dict[str, float | None]]:
        names = measures_of(condition.scenario)
        return {name: self.estimate(condition, name)._asdict() for name in names}
