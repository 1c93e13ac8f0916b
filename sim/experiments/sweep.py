"""Sweeps: every combination of some varied settings, learners, strategies or weights."""

import itertools
import math
from collections.abc import Sequence
from functools import partial

from sim.experiments import figures, sweep_figures
from sim.experiments.design import (
    Condition,
    Experiment,
    describe_agents,
    show_factors,
    without_spare_code,
)
from sim.experiments.factors import Factor, in_order, override_notices
from sim.experiments.findings import INTERVALS, Findings, Picture, ResultTable, Section
from sim.experiments.labels import condition_labels
from sim.experiments.measures import main_measure, measures_of
from sim.experiments.results import Results
from sim.experiments.training import describe_runs
from sim.experiments.workload import check_size
from sim.plugins.loading import load_listed
from sim.running.warm_starts import check_starts
from sim.scenarios.idle import idle_notices
from sim.scenarios.scenario import Scenario
from sim.support.errors import UserError, known_name, quoted, within
from sim.support.settings import Value

_MOST_SET_UPS_NAMED = 4
_BAR_WIDTH = 16


class Sweep:
    def __init__(
        self,
        scenario: Scenario,
        varied: Sequence[str],
        seeds: range,
        measure: str | None = None,
        given: Sequence[Factor] = (),
    ) -> None:
        """Plan a sweep. `given` are the user's other inputs, which `scenario` holds already."""
        # Code first, as another factor may vary one of its settings.
        texts = []
        for text in varied:
            name, _, listed = text.partition("=")
            with within(f"--vary {quoted(text)}"):
                listed, loaded = load_listed(_kind_of_code(name), listed)
                scenario = scenario.with_loaded(loaded)
            texts.append(f"{name}={listed}" if loaded else text)
        self.scenario = scenario
        self.factors: list[Factor] = []
        for text in texts:
            with within(f"--vary {quoted(text)}"):
                factor = Factor.parse(text, scenario)
                if factor.name in (each.name for each in self.factors):
                    raise UserError(f"{factor.name} is varied twice. List its values once.")
            self.factors.append(factor)
        count = math.prod(len(factor.values) for factor in self.factors)
        check_size(count, count * len(seeds))
        combinations = list(itertools.product(*(factor.values for factor in self.factors)))
        scenarios = [self._scenario(values, given) for values in combinations]
        # A learner's own measure can be shown only if every condition has it.
        measures = {
            name: each
            for name, each in measures_of(scenarios[0]).items()
            if all(name in measures_of(other) for other in scenarios)
        }
        with within("--measure"):
            name = known_name("measure", measure or main_measure(scenario).name, measures)
        self.measure = measures[name]
        labels = condition_labels(self.factors, combinations, scenarios, scenario)
        conditions = tuple(
            Condition(show_factors(label), each, seeds, dict(zip(label, row, strict=True)), label)
            for row, each, label in zip(combinations, scenarios, labels, strict=True)
        )
        notices = override_notices([*given, *self.factors], scenario)
        notices += [notice for each in scenarios for notice in check_starts(each)]
        settings = (
            each.name for each in (*given, *self.factors) if each.target in scenario.catalog
        )
        notices += idle_notices(settings, scenarios)
        self.experiment = Experiment("sweep", conditions, tuple(notices))

    def findings(self, results: Results) -> Findings:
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
        if not {"episodes", "outcome_episodes"} & set(names):
            parts.insert(0, describe_runs(conditions[0]))
        set_ups = dict.fromkeys(describe_agents(each.scenario) for each in conditions)
        if len(set_ups) <= _MOST_SET_UPS_NAMED:
            parts.insert(0, f"Learner and strategy: {' | '.join(set_ups)}.")
        draw = partial(sweep_figures.effects, results=results, measure=measure)
        parts.append(Picture("sweep", sweep_figures.effects_caption(conditions), draw))
        if len(conditions) <= sweep_figures.MOST_SERIES:
            draw = partial(sweep_figures.curves, results=results)
            parts.append(Picture("learning-curves", figures.CURVE_CAPTION, draw))
        data = {"varied": {factor.name: factor.values for factor in self.factors}}
        title = f"{self.scenario.name}: a sweep of {', '.join(names)}"
        return Findings(title, [Section("", parts)], data | {"measure": measure.name})

    def _scenario(self, values: Sequence[Value], given: Sequence[Factor]) -> Scenario:
        # An agent's own value is applied again, as a factor for all agents would wipe it out.
        own = [each for each in given if each.agent is not None]
        pairs = zip(self.factors, values, strict=True)
        chosen = [factor._replace(values=(value,)) for factor, value in pairs]
        scenario = self.scenario
        for factor in in_order([*own, *chosen], scenario):
            scenario = factor.apply(scenario, *factor.values)
        return without_spare_code(scenario)


def _kind_of_code(factor: str) -> str:
    return "strategy" if factor.strip().lower().endswith("strategy") else "learner"
