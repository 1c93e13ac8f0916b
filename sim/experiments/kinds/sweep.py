"""A sweep trains every combination of some varied settings, learners, strategies or weights."""

import itertools
import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import nullcontext
from dataclasses import replace
from pathlib import Path
from typing import Any

from sim.experiments.analysis.measures import main_measure, shared_measures
from sim.experiments.analysis.results import ResultSet
from sim.experiments.analysis.statistics import INTERVALS
from sim.experiments.design import conditions as design
from sim.experiments.design import factors
from sim.experiments.design.changes import read_changes, schedule_of, unused_setting_notices
from sim.experiments.design.conditions import Condition, Experiment, Schedule, check_size
from sim.experiments.design.factors import SCENARIO, START_FROM, Factor, FactorRequest, origin_named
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

Origin = tuple[str, ...]  # the label of the scenario and of the start, as far as they are varied

_NO_START = "none"
_MOST_SET_UPS_NAMED = 4
_BAR_WIDTH = 16


class Sweep(ExperimentPlan):
    def __init__(
        self,
        scenarios: Mapping[Origin, Scenario],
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
        scenarios: Mapping[Origin, Scenario],
        varied: Sequence[FactorRequest],
        changes: Sequence[FactorRequest],
    ) -> None:
        """Check the requests against every scenario, and give each the code that they name."""
        self._bases: dict[Origin, Scenario] = {}
        requests = [each for each in varied if not origin_named(each.name)]
        for origin, base in scenarios.items():
            with within(", ".join(origin)) if origin else nullcontext():
                base, self._changes = read_changes(changes, base)
                self._bases[origin], self.factors = factors.read_factors("--vary", requests, base)
        labels = zip(*scenarios, strict=True)
        for place, request in enumerate(varied):
            if name := origin_named(request.name):
                self.factors.insert(place, Factor(None, name, tuple(dict.fromkeys(next(labels)))))
        if twice := {each.name for each in self.factors} & {each.name for each in self._changes}:
            raise UserError(f"{twice.pop()} is both varied and given. Leave it out of --change.")

    def _set_up(self, values: Sequence[Value]) -> tuple[Scenario, Schedule]:
        """Return the scenario and the schedule for one value of each factor."""
        pairs = zip(self.factors, values, strict=True)
        chosen = [factor._replace(values=(value,)) for factor, value in pairs]
        origin = tuple(str(each.values[0]) for each in chosen if origin_named(each.target))
        scenario = self._bases[origin]
        # An agent's own value is applied again, as a factor for all agents would wipe it out.
        at_start = [each for each in self._given if each.agent is not None]
        at_start += [each for each in chosen if each.applies_at_start]
        for factor in factors.in_order(at_start, scenario):
            scenario = factor.apply(scenario, factor.values[0])
        is_start_varied = any(each.target == START_FROM for each in chosen)
        if is_start_varied and self._bases[origin].starts and not scenario.starts:
            raise UserError("a run to start from brings its own learner. Vary only one of the two.")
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
    source: object,
    start: object,
    varied: Sequence[tuple[str, Sequence[Any]]],
    build: Callable[[Any, Any], Scenario],
    warn: Callable[[str], object],
) -> dict[Origin, Scenario]:
    """Return the scenarios of a sweep, which `build` makes from a source and a run to start from.

    `varied` has each factor's name and values. Of those, only the origins are read here.
    """
    origins: dict[str, Sequence[Any]] = {}
    for name, values in ((origin_named(name), values) for name, values in varied):
        if name in origins:
            raise UserError(f"{name} is varied twice. List its values once.")
        if name and not any(str(each).strip() for each in values):
            raise UserError(f"{name} has no values. Write {name}=V1,V2.")
        origins |= {name: values} if name else {}
    if source is None and SCENARIO not in origins:
        raise UserError("name a scenario, or vary it, as in --vary scenario=garbage,shift.")
    if start is not None and START_FROM in origins:
        raise UserError("the run to start from is both varied and given. Leave out --from.")
    sources, starts = origins.get(SCENARIO, [source]), origins.get(START_FROM, [start])
    check_size(len(sources) * len(starts))
    if source is not None and source not in sources:
        warn("The scenario that is named first has no effect: it is not among those varied.")

    def started(source: object, start: object) -> Scenario:
        if START_FROM not in origins or str(start).lower() != _NO_START:
            return build(source, start)
        scenario = build(source, None)  # Its file may start it from the pretrained network.
        return replace(scenario, agents=tuple(replace(it, start=None) for it in scenario.agents))

    built = [[started(source, start) for start in starts] for source in sources]
    names = {
        SCENARIO: [row[0].name for row in built],
        START_FROM: [_NO_START if each is None else "run" for each in starts],
    }
    factors.check_distinct("scenario", names[SCENARIO], built)
    factors.check_distinct("start", list(map(str, starts)), built[0])
    labels = {name: _labels(values, names[name]) for name, values in origins.items()}
    found = {}
    for row, column in itertools.product(range(len(sources)), range(len(starts))):
        places = {SCENARIO: row, START_FROM: column}
        found[tuple(labels[name][places[name]] for name in origins)] = built[row][column]
    return found


def _labels(values: Sequence[object], names: Sequence[str]) -> list[str]:
    """Label each value as it was typed, or else by its name. Number them if some are alike."""
    pairs = zip(values, names, strict=True)
    labels = [str(given) if isinstance(given, str | Path) else name for given, name in pairs]
    if len(set(labels)) < len(labels):
        return [f"{label} {number}" for number, label in enumerate(labels, 1)]
    return labels


def _measure_named(name: str | None, scenarios: Sequence[Scenario]) -> Measure:
    """Return the measure to show. By default it is the main measure, if all have the same."""
    measures = shared_measures(*scenarios)
    mains = {main_measure(each).name for each in scenarios}
    with within("--measure"):
        usual = mains.pop() if len(mains) == 1 else "reward"
        return measures[known_name("measure", name or usual, measures)]
