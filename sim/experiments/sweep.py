"""Sweeps: every combination of some varied settings, learners, strategies or weights."""

import itertools
import math
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial

from sim.experiments import figures, sweep_figures
from sim.experiments.design import Condition, Experiment, describe_agents, show_factors
from sim.experiments.factors import Factor, in_order, override_notices
from sim.experiments.findings import INTERVALS, Findings, Picture, ResultTable, Section
from sim.experiments.labels import condition_labels
from sim.experiments.measures import main_measure, measures_of
from sim.experiments.results import Results
from sim.experiments.training import describe_runs
from sim.experiments.workload import check_size
from sim.learners.python.loading import load_learners
from sim.scenarios.catalog import WORLD_SETTINGS, learner_settings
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
                listed, loaded = load_learners(listed)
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
        measures = measures_of(scenario)
        with within("--measure"):
            name = known_name("measure", measure or main_measure(scenario).name, measures)
        self.measure = measures[name]
        count = math.prod(len(factor.values) for factor in self.factors)
        check_size(count, count * len(seeds))
        combinations = list(itertools.product(*(factor.values for factor in self.factors)))
        scenarios = [self._scenario(values, given) for values in combinations]
        labels = condition_labels(self.factors, combinations, scenarios, scenario)
        conditions = tuple(
            Condition(show_factors(label), each, seeds, dict(zip(label, row, strict=True)), label)
            for row, each, label in zip(combinations, scenarios, labels, strict=True)
        )
        notices = override_notices([*given, *self.factors], scenario)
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
        parts: list[str | ResultTable | Picture] = [*self._idle_settings(), table]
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
        return _without_spare_code(scenario)

    def _idle_settings(self) -> list[str]:
        """Name the factors that no learner reads, as a flat line would pass for a finding."""
        used = {
            plan.learner for each in self.experiment.conditions for plan in each.scenario.agents
        }
        learners, catalog = self.scenario.learners, self.scenario.catalog
        read = {each.name for name in used for each in learner_settings(learners[name])}
        return [
            f"No learner in this sweep has the setting {factor.target}, so it changes nothing."
            for factor in self.factors
            if factor.target in catalog.keys() - WORLD_SETTINGS.keys() - read
        ]


def _without_spare_code(scenario: Scenario) -> Scenario:
    """Keep only the code that --learner would load, as a digest counts a learner by its place."""
    code = {learner.name: learner for learner in scenario.loaded}
    used = dict.fromkeys(plan.learner for plan in scenario.agents if plan.learner in code)
    bare = replace(scenario, loaded=tuple(code[name] for name in used))

    def known(settings: Mapping[str, Value]) -> dict[str, Value]:
        return {name: value for name, value in settings.items() if name in bare.catalog}

    agents = tuple(replace(plan, settings=known(plan.settings)) for plan in bare.agents)
    return replace(bare, agents=agents, settings=known(bare.settings))
