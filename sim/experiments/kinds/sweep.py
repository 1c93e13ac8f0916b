"""Sweeps: every combination of some varied settings, learners, strategies or weights."""

import itertools
import math
from collections.abc import Callable, Mapping, Sequence
from contextlib import nullcontext
from functools import partial
from pathlib import Path
from typing import TypeVar

from sim.experiments import sweep_figures
from sim.experiments.analysis.measures import main_measure, measures_of
from sim.experiments.analysis.results import ResultSet
from sim.experiments.design.conditions import (
    Condition,
    Experiment,
    Schedule,
    describe_agents,
    show_factors,
    without_spare_code,
)
from sim.experiments.design.factors import (
    SCENARIO,
    Factor,
    in_order,
    override_notices,
    read_factors,
)
from sim.experiments.design.labels import condition_labels, name_brought_changes
from sim.experiments.design.schedules import course_of, read_changes, unused_settings
from sim.experiments.execution.workload import check_size
from sim.experiments.kinds.training import describe_runs, describe_seeds
from sim.experiments.report.contents import (
    INTERVALS,
    ExperimentPlan,
    Picture,
    Report,
    ResultTable,
    Section,
)
from sim.experiments.report.sections import against_first_values, difference_sections
from sim.running.warm_starts import check_starts
from sim.scenarios.scenario import Scenario
from sim.support.errors import UserError, known_name, quoted, within
from sim.support.settings import Value
from sim.worlds.declarations import Measure

Source = TypeVar("Source")

_MOST_SET_UPS_NAMED = 4
_BAR_WIDTH = 16


class Sweep(ExperimentPlan):
    def __init__(
        self,
        scenarios: Scenario | Mapping[str, Scenario],
        varied: Sequence[str],
        seeds: range,
        measure: str | None = None,
        given: Sequence[Factor] = (),
        changes: Sequence[str] = (),
    ) -> None:
        """Plan a sweep. `given` are the user's other inputs, which the scenarios hold already.

        Several scenarios come by their labels, and then one of `varied` is the factor `scenario`.
        """
        bases = dict(scenarios) if isinstance(scenarios, Mapping) else {"": scenarios}
        for label, base in bases.items():
            with within(label) if label else nullcontext():
                base, self._changes = read_changes(changes, base)
                texts = [text for text in varied if not varies_scenario(text)]
                bases[label], self.factors = read_factors("--vary", texts, base)
        for place in (place for place, text in enumerate(varied) if varies_scenario(text)):
            self.factors.insert(place, Factor(None, SCENARIO, tuple(bases)))
        if twice := {each.name for each in self.factors} & {each.name for each in self._changes}:
            raise UserError(f"{twice.pop()} is both varied and given. Leave it out of --change.")
        count = math.prod(len(factor.values) for factor in self.factors)
        check_size(count, count * len(seeds))
        combinations = list(itertools.product(*(factor.values for factor in self.factors)))
        built, courses = zip(
            *(self._set_up(bases, values, given) for values in combinations), strict=True
        )
        self.measure = _measure_named(measure, built)
        widest = max(bases.values(), key=lambda each: len(each.agents))
        labels = condition_labels(self.factors, combinations, built, widest)
        self._common = [e for e in courses[0].changes if all(e in c.changes for c in courses)]
        for words, course in zip(labels, courses, strict=True):
            name_brought_changes(words, [e for e in course.changes if e not in self._common])
        conditions = tuple(
            Condition(
                show_factors(label), each, seeds, dict(zip(label, row, strict=True)), label, course
            )
            for row, each, label, course in zip(combinations, built, labels, courses, strict=True)
        )
        inputs = [*given, *(each for each in self.factors if each.sets_start)]
        notices = override_notices(inputs, widest)
        notices += [notice for each in built for notice in check_starts(each)]
        settings = [each.name for each in inputs if each.target in widest.catalog]
        notices += unused_settings(settings, conditions)
        self.experiment = Experiment(
            "sweep", conditions, tuple(dict.fromkeys(notices)), against_first_values(conditions)
        )

    def findings(self, results: ResultSet) -> Report:
        conditions, measure = self.experiment.conditions, self.measure
        names = [factor.name for factor in self.factors]
        found = [results.estimate(each, measure.name) for each in conditions]
        top = max(abs(each.mean or 0) for each in found) or 1
        rows = [
            [
                *condition.labels.values(),
                "▇" * round(_BAR_WIDTH * max(estimate.mean or 0, 0) / top),
                results.shown(condition, measure.name),
            ]
            for condition, estimate in zip(conditions, found, strict=True)
        ]
        table = ResultTable(
            [*names, "", measure.label], rows, INTERVALS, len(names) + 1, conditions
        )
        parts: list[str | ResultTable | Picture] = [table]
        about = {describe_runs(each) for each in conditions}
        parts.insert(0, about.pop() if len(about) == 1 else f"{describe_seeds(conditions[0])}.")
        if self._common:
            parts.insert(0, f"In every run: {', '.join(map(str, self._common))}.")
        set_ups = dict.fromkeys(describe_agents(each.scenario) for each in conditions)
        if len(set_ups) <= _MOST_SET_UPS_NAMED:
            parts.insert(0, f"Learner and strategy: {' | '.join(set_ups)}.")
        draw = partial(sweep_figures.effects, results=results, measure=measure)
        parts.append(Picture("sweep", sweep_figures.effects_caption(conditions), draw))
        draw = partial(sweep_figures.curves, results=results, measure=measure)
        parts.append(Picture("learning-curves", sweep_figures.curves_caption(conditions), draw))
        data = {"varied": {factor.name: factor.values for factor in self.factors}}
        where = "" if SCENARIO in names else f"{conditions[0].scenario.name}: "
        title = f"{where}{'a' if where else 'A'} sweep of {', '.join(names)}"
        sections = [Section("", parts), *difference_sections(results, measure)]
        return Report(title, sections, data | {"measure": measure.name})

    def _set_up(
        self, bases: Mapping[str, Scenario], values: Sequence[Value], given: Sequence[Factor]
    ) -> tuple[Scenario, Schedule]:
        pairs = zip(self.factors, values, strict=True)
        chosen = [factor._replace(values=(value,)) for factor, value in pairs]
        scenario = bases[next((str(e.values[0]) for e in chosen if e.target == SCENARIO), "")]
        # An agent's own value is applied again, as a factor for all agents would wipe it out.
        own = [each for each in given if each.agent is not None]
        for factor in in_order([*own, *(each for each in chosen if each.sets_start)], scenario):
            scenario = factor.apply(scenario, *factor.values)
        course = course_of([*self._changes, *(each for each in chosen if each.after)], scenario)
        return without_spare_code(scenario, course), course


def varies_scenario(text: str) -> bool:
    return text.partition("=")[0].strip().lower() == SCENARIO


def scenarios_to_sweep(
    source: Source | None,
    varied: Sequence[Sequence[Source]],
    build: Callable[[Source], Scenario],
    warn: Callable[[str], object],
) -> Scenario | dict[str, Scenario]:
    """Return the one scenario of a sweep, or else those that are `varied`, by their labels."""
    if not varied:
        if source is None:
            raise UserError("name a scenario, or vary it, as in --vary scenario=garbage,shift.")
        return build(source)
    if len(varied) > 1:
        raise UserError("scenario is varied twice. List its values once.")
    check_size(len(sources := varied[0]), 0)
    if source is not None and source not in sources:
        warn("The scenario that is named first has no effect: it is not among those varied.")
    built = [build(each) for each in sources]
    for place, each in enumerate(built):
        if built.index(each) < place:
            raise UserError(f"{quoted(each.name)} repeats an earlier scenario. Remove it.")
    labels = [
        str(given) if isinstance(given, str | Path) else each.name
        for given, each in zip(sources, built, strict=True)
    ]
    if len(set(labels)) < len(labels):
        labels = [f"{label} {number}" for number, label in enumerate(labels, 1)]
    return dict(zip(labels, built, strict=True))


def _measure_named(name: str | None, scenarios: Sequence[Scenario]) -> Measure:
    """Return a measure that every condition has: the main one, if they agree on it."""
    measures = {
        known: each
        for known, each in measures_of(scenarios[0]).items()
        if all(known in measures_of(other) for other in scenarios)
    }
    mains = {main_measure(each).name for each in scenarios}
    with within("--measure"):
        usual = mains.pop() if len(mains) == 1 else "reward"
        return measures[known_name("measure", name or usual, measures)]
