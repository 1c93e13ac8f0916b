"""A result set holds the finished runs of an experiment, and gives estimates and notices.

A notice is a warning that a reader must see before trusting the numbers. It goes to the terminal,
the report and the JSON. The notices about the user's options are in `Experiment.notices`.
"""

from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby

import numpy as np

from sim.engine.curves import Floats
from sim.experiments.analysis.groups import group_measure
from sim.experiments.analysis.measures import (
    UNLIMITED,
    Values,
    curve_parts,
    definitions_of,
    limits_of,
)
from sim.experiments.analysis.records import (
    Failure,
    RunRecord,
    crowd_measure_curves,
    measure_curves,
)
from sim.experiments.analysis.statistics import Estimate, difference, estimate
from sim.experiments.design.conditions import Condition, Contrast, Experiment, show_value
from sim.scenarios.advice import advice_on_cut_episodes
from sim.scenarios.maps.draft import map_problems
from sim.storage.migrations.results import main_curves_only
from sim.worlds.contract.declarations import Measure

_MOST_NAMED = 3


class ResultSet:
    def __init__(self, experiment: Experiment) -> None:
        self.experiment = experiment
        self._runs: dict[tuple[str, int], RunRecord] = {}  # by the condition's key and the seed
        self._failures: dict[tuple[str, int], Failure] = {}
        self._estimates: dict[tuple[Condition | Contrast, str], Estimate] = {}
        self._names: set[str] = set()  # of the measures that some run has
        self._sizes_can_change = any(each.can_change for each in experiment.conditions)

    def add(self, key: str, runs: Iterable[RunRecord], failures: Iterable[Failure] = ()) -> None:
        """Add runs, in any order, to the conditions that have this key."""
        for run in runs:
            self._runs[key, run.seed] = run
            self._names.update(run.measures)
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

    def groups(self, condition: Condition) -> list[str]:
        """Return a crowd's groups that occur in any run of the experiment."""
        groups = condition.scenario.groups
        return [each for each in groups if group_measure("share", each) in self._names]

    def measures(self, condition: Condition, *others: Condition) -> dict[str, Measure]:
        """Return the measures to report for a condition, or those that several share."""
        groups = {"", *self.groups(condition)}
        return {
            name: each.measure
            for name, each in definitions_of(condition.scenario).items()
            if each.group in groups
            and (self._sizes_can_change or not each.needs_change)
            and all(name in definitions_of(other.scenario) for other in others)
        }

    def run_values(self, condition: Condition, run: RunRecord) -> Values:
        """Return a run's value of each measure that is reported."""
        if not condition.scenario.is_crowd:
            return run.measures
        return {name: _value(condition, run, name) for name in self.measures(condition)}

    def values(self, condition: Condition, measure: str) -> Floats:
        """Return each finished run's value of a measure. NaN is undefined."""
        return np.array([_value(condition, run, measure) for run in self.runs(condition)], float)

    def curves(self, condition: Condition) -> tuple[Floats, Floats]:
        """Return the episodes, and the main measure's parts shaped (seeds, points, parts)."""
        curves = np.array([run.curve for run in self.runs(condition)])
        return curves[0, :, 0], curves[:, :, 1:]

    def measure_curves(self, condition: Condition) -> tuple[Floats, dict[str, Floats]]:
        """Return the episodes, and each measure that has a curve as (seeds, points)."""
        runs, scenario = self.runs(condition), condition.scenario
        episodes, parts = self.curves(condition)
        if scenario.is_crowd:
            curves, shown = crowd_measure_curves(scenario, runs), self.measures(condition)
            names = (name for name in curves if name in shown and not is_fixed(condition, name))
            return episodes, {name: curves[name] for name in names}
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
            found = difference(*self._paired(pair, measure), limits=limits)
            fixed = all(is_fixed(each, measure) for each in pair)
            self._estimates[pair, measure] = found.certain() if fixed else found
        return self._estimates[pair, measure]

    def estimate(self, condition: Condition, measure: str) -> Estimate:
        if (condition, measure) not in self._estimates:
            limits = limits_of(condition.scenario, measure)
            found = estimate(self.values(condition, measure), limits)
            fixed = is_fixed(condition, measure)
            self._estimates[condition, measure] = found.certain() if fixed else found
        return self._estimates[condition, measure]

    def shown(self, condition: Condition, measure: str) -> str:
        """Return an estimate as a table shows it, with a count of any runs that went wrong."""
        declared = definitions_of(condition.scenario)[measure].measure
        text = self.estimate(condition, measure).show(declared)
        if failures := self.failures(condition):
            text += f" ({len(failures):,} failed)"
        if runaways := [run for run in self.runs(condition) if run.runaway]:
            text += f" ({len(runaways):,} ran away)"
        return text

    def summary(self, condition: Condition) -> dict[str, dict[str, float | None]]:
        """Return the fields of the estimate of every measure."""
        return {name: self.estimate(condition, name)._asdict() for name in self.measures(condition)}

    def _paired(self, pair: Contrast, measure: str) -> tuple[Floats, Floats]:
        """Return a condition's values, and its baseline's on the same seeds."""
        baseline = pair.baseline
        theirs = {run.seed: _value(baseline, run, measure) for run in self.runs(baseline)}
        matched = [theirs.get(run.seed) for run in self.runs(pair.condition)]
        return self.values(pair.condition, measure), np.array(matched, float)


def is_fixed(condition: Condition, measure: str) -> bool:
    """Say whether a measure counts the members of a group whose size the set-up has fixed."""
    return definitions_of(condition.scenario)[measure].if_absent == 0 and not condition.can_change


def _value(condition: Condition, run: RunRecord, measure: str) -> float | None:
    """Return a run's value. It lacks those of absent groups, and of measures added since then."""
    if measure in run.measures:
        return run.measures[measure]
    found = definitions_of(condition.scenario).get(measure)
    return found.if_absent if found else None


def map_notices(experiment: Experiment) -> Iterator[str]:
    """Yield each problem that a world finds in one of the experiment's maps."""
    scenarios = (each.scenario for each in experiment.conditions)
    played = (each for each in scenarios if not each.value("new_maps"))
    for world, layout in dict.fromkeys((each.world_plugin, each.map) for each in played):
        yield from map_problems(world, layout)


def result_notices(results: ResultSet) -> Iterator[str]:
    """Yield a notice for episodes that were cut, values that ran away, and runs that failed."""
    yield from _cut_episodes(results)
    for condition in results.finished:
        if runaways := [run for run in results.runs(condition) if run.runaway]:
            seeds = _describe_seeds([run.seed for run in runaways])
            yield f"{condition.name}, {seeds}: {runaways[0].runaway}"
    for condition in results.experiment.conditions:
        if failures := results.failures(condition):
            first = failures[0]
            seeds = _describe_seeds([each.seed for each in failures])
            alike = all(each.message == first.message for each in failures)
            cause = first.message if alike else f"for seed {first.seed}, {first.message}"
            yield f"Failed, and so left out: {condition.name}, {seeds}: {cause}"


def _describe_seeds(seeds: Sequence[int]) -> str:
    """Return rising seeds in words, as in "seeds 0 to 4, 7"."""
    spans = []
    for _, pairs in groupby(enumerate(seeds), lambda pair: pair[1] - pair[0]):
        first, *rest = (seed for _, seed in pairs)
        spans.append(f"{first} to {rest[-1]}" if rest else str(first))
    return f"{'seeds' if len(seeds) > 1 else 'seed'} {', '.join(spans)}"


def _cut_episodes(results: ResultSet) -> Iterator[str]:
    """Yield advice for the conditions whose episodes often reach `max_steps`."""
    if results.experiment.kind in ("reproduce", "evaluate"):
        return  # The papers' settings are fixed, and the advice only helps agents that learn.
    advised: dict[str, list[str]] = {}
    for condition in results.finished:
        if advice := advice_on_cut_episodes(condition.scenario, _cut_share(results, condition)):
            options = (f"--set {name}={show_value(to)}" for name, to in advice.settings.items())
            cure = (
                f"These settings suit the map: {' '.join(options)}"
                if advice.settings
                else "The settings suit the map, so try another learner or strategy."
            )
            advised.setdefault(f"{advice.problem} {cure}", []).append(condition.name)
    for text, names in advised.items():
        more = f" and {len(names) - _MOST_NAMED:,} more" if len(names) > _MOST_NAMED else ""
        yield f"{'; '.join(names[:_MOST_NAMED])}{more}: {text}"


def _cut_share(results: ResultSet, condition: Condition) -> float:
    """Estimate the share of the last episodes that were cut, from the runs that never finish."""
    runs = results.runs(condition)
    steps = sum(run.measures["steps"] or 0 for run in runs if run.measures.get("finished") == 0)
    return steps / len(runs) / int(condition.scenario.value("max_steps"))
