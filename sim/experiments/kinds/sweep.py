"""A sweep trains every combination of some varied settings, learners, strategies or weights."""

import itertools
import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import nullcontext
from pathlib import Path
from typing import TypeVar

from sim.experiments.analysis.measures import main_measure, shared_measures
from sim.experiments.analysis.results import ResultSet
from sim.experiments.analysis.statistics import INTERVALS
from sim.experiments.design import conditions as design
from sim.experiments.design import factors
from sim.experiments.design.changes import read_changes, schedule_of, unused_setting_notices
from sim.experiments.design.conditions import Condition, Experiment, Schedule, check_size
from sim.experiments.design.factors import SCENARIO, Factor, FactorRequest, is_scenario
from sim.experiments.design.labels import add_changes, condition_labels
from sim.experiments.report.contents import ExperimentPlan, Part, Report, ResultTable, Section
from sim.experiments.report.crowds import group_sections
from sim.experiments.report.sections import describe_runs, describe_seeds, difference_sections
from sim.experiments.report.sweep_figures import sweep_pictures
from sim.running.warm_starts import check_starts
from sim.scenarios.scenario import Scenario
from sim.support.errors import UserError, known_name, within
from sim.support.settings import Value
from sim.worlds.contract.declarations import Measure

Source = TypeVar("Source")

_MOST_SET_UPS_NAMED = 4
_BAR_WIDTH = 16


class Sweep(ExperimentPlan):
    def __init__(
        self,
        scenarios: Mapping[str, Scenario],
        varied: Sequence[FactorRequest],
        seeds: range,
        measure: str | None = None,
        given: Sequence[Factor] = (),
        changes: Sequence[FactorRequest] = (),
    ) -> None:
        """Plan a sweep of the `scenarios` that `scenarios_to_sweep` returns.

        `given` are the user's other inputs, which have been applied to the scenarios already.
        `changes` are made in every run.
        """
        self._given = given
        self._read_factors(scenarios, varied, changes)
        count = math.prod(len(factor.values) for factor in self.factors)
        check_size(count, count * len(seeds))
        combinations = list(itertools.product(*(factor.values for factor in self.factors)))
        built, schedules = zip(*map(self._set_up, combinations), strict=True)
        self.measure = _measure_named(measure, built)
        common = set.intersection(*(set(each.changes) for each in schedules))
        self._common_changes = [change for change in schedules[0].changes if change in common]
        widest = max(self._bases.values(), key=lambda each: len(each.agents))
        labels = condition_labels(self.factors, combinations, built, widest)
        conditions = []
        set_ups = zip(combinations, built, labels, schedules, strict=True)
        for values, scenario, label, schedule in set_ups:
            add_changes(label, schedule, common)
            by_name, name = dict(zip(label, values, strict=True)), design.show_factors(label)
            conditions.append(Condition(name, scenario, seeds, by_name, label, schedule))
        notices = self._notices(conditions, widest)
        self.experiment = Experiment("sweep", tuple(conditions), notices).against_first_values()

    def report(self, results: ResultSet) -> Report:
        conditions, measure = self.experiment.conditions, self.measure
        names = [factor.name for factor in self.factors]
        found = [results.estimate(each, measure.name) for each in conditions]
        top = max(abs(each.mean or 0) for each in found) or 1
        rows = []
        for condition, estimate in zip(conditions, found, strict=True):
            bar = "▇" * round(_BAR_WIDTH * max(estimate.mean or 0, 0) / top)
            rows.append([*condition.labels.values(), bar, results.shown(condition, measure.name)])
        header = [*names, "", measure.label]
        table = ResultTable(header, rows, INTERVALS, len(names) + 1, conditions)
        parts: list[Part] = [*self._introduction(), table, *sweep_pictures(results, measure)]
        data = {"varied": {factor.name: factor.values for factor in self.factors}}
        opening = "A" if SCENARIO in names else f"{conditions[0].scenario.name}: a"
        title = f"{opening} sweep of {', '.join(names)}"
        sections = [Section("", parts), *group_sections(results, conditions)]
        sections += difference_sections(results, measure)
        return Report(title, sections, data | {"measure": measure.name})

    def _introduction(self) -> Iterator[str]:
        conditions = self.experiment.conditions
        set_ups = dict.fromkeys(design.describe_agents(each.scenario) for each in conditions)
        if len(set_ups) <= _MOST_SET_UPS_NAMED:
            yield f"Learner and strategy: {' | '.join(set_ups)}."
        if self._common_changes:
            yield f"In every run: {', '.join(map(str, self._common_changes))}."
        about = {describe_runs(each) for each in conditions}
        yield about.pop() if len(about) == 1 else f"{describe_seeds(conditions[0])}."

    def _read_factors(
        self,
        scenarios: Mapping[str, Scenario],
        varied: Sequence[FactorRequest],
        changes: Sequence[FactorRequest],
    ) -> None:
        """Check the requests against every scenario, and give each the code that they name."""
        self._bases: dict[str, Scenario] = {}
        requests = [each for each in varied if not is_scenario(each.name)]
        for label, base in scenarios.items():
            with within(label) if label else nullcontext():
                base, self._changes = read_changes(changes, base)
                self._bases[label], self.factors = factors.read_factors("--vary", requests, base)
        for place, request in enumerate(varied):
            if is_scenario(request.name):
                self.factors.insert(place, Factor(None, SCENARIO, tuple(scenarios)))
        if twice := {each.name for each in self.factors} & {each.name for each in self._changes}:
            raise UserError(f"{twice.pop()} is both varied and given. Leave it out of --change.")

    def _set_up(self, values: Sequence[Value]) -> tuple[Scenario, Schedule]:
        """Return the scenario and the schedule for one value of each factor."""
        pairs = zip(self.factors, values, strict=True)
        chosen = [factor._replace(values=(value,)) for factor, value in pairs]
        label = next((str(each.values[0]) for each in chosen if each.target == SCENARIO), "")
        scenario = self._bases[label]
        # An agent's own value is applied again, as a factor for all agents would wipe it out.
        at_start = [each for each in self._given if each.agent is not None]
        at_start += [each for each in chosen if each.applies_at_start]
        for factor in factors.in_order(at_start, scenario):
            scenario = factor.apply(scenario, factor.values[0])
        later = [*self._changes, *(each for each in chosen if each.after)]
        schedule = schedule_of(later, scenario)
        return design.without_unused_code(scenario, schedule), schedule

    def _notices(self, conditions: Sequence[Condition], widest: Scenario) -> tuple[str, ...]:
        inputs = [*self._given, *(each for each in self.factors if each.applies_at_start)]
        notices = factors.override_notices(inputs, widest)
        notices += [notice for each in conditions for notice in check_starts(each.scenario)]
        settings = [each.name for each in inputs if each.target in widest.catalog]
        notices += unused_setting_notices(settings, conditions)
        return tuple(dict.fromkeys(notices))


def scenarios_to_sweep(
    source: Source | None,
    varied: Sequence[Sequence[Source]],
    build: Callable[[Source], Scenario],
    warn: Callable[[str], object],
) -> dict[str, Scenario]:
    """Return the scenarios of a sweep by their labels. A scenario that is not varied has no label.

    `varied` has the values of each factor that is called "scenario". There may be one at most.
    """
    if not varied:
        if source is None:
            raise UserError("name a scenario, or vary it, as in --vary scenario=garbage,shift.")
        return {"": build(source)}
    if len(varied) > 1:
        raise UserError("scenario is varied twice. List its values once.")
    check_size(len(sources := varied[0]))
    if source is not None and source not in sources:
        warn("The scenario that is named first has no effect: it is not among those varied.")
    built = [build(each) for each in sources]
    factors.check_distinct("scenario", [each.name for each in built], built)
    labels = [
        str(given) if isinstance(given, str | Path) else each.name
        for given, each in zip(sources, built, strict=True)
    ]
    if len(set(labels)) < len(labels):
        labels = [f"{label} {number}" for number, label in enumerate(labels, 1)]
    return dict(zip(labels, built, strict=True))


def _measure_named(name: str | None, scenarios: Sequence[Scenario]) -> Measure:
    """Return the measure to show. By default it is the main measure, if all have the same."""
    measures = shared_measures(*scenarios)
    mains = {main_measure(each).name for each in scenarios}
    with within("--measure"):
        usual = mains.pop() if len(mains) == 1 else "reward"
        return measures[known_name("measure", name or usual, measures)]
