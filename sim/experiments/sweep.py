"""Sweeps: every combination of some varied settings, learners, strategies or weights."""

import itertools
import math
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import NamedTuple

from sim.engine.layout import AGENT_NAMES
from sim.experiments import figures, sweep_figures
from sim.experiments.design import Condition, Experiment, describe_agents, show_factors, show_value
from sim.experiments.findings import INTERVALS, Findings, Picture, Section, Table
from sim.experiments.measures import main_measure, measures_of
from sim.experiments.results import Results
from sim.experiments.training import describe_runs
from sim.experiments.workload import check_size
from sim.learners.python.loading import load_learners
from sim.scenarios.catalog import WORLD_SETTINGS, learner_settings
from sim.scenarios.scenario import Scenario
from sim.strategies.weights import WEIGHT, parse_strategy
from sim.support.errors import UserError, known_name, quoted, within
from sim.support.settings import Value

_MOST_SET_UPS_NAMED = 4
_BAR_WIDTH = 16


class Factor(NamedTuple):
    """One thing that is varied."""

    agent: int | None  # or all
    target: str
    values: tuple[Value, ...]

    @classmethod
    def parse(cls, text: str, scenario: Scenario) -> "Factor":
        """From text such as `alpha=0.1,0.3` or `b.strategy=harm,mutualism`."""
        name, _, listed = text.partition("=")
        if not listed.strip():
            raise UserError("it has no values. Write NAME=V1,V2.")
        agent, name = scenario.split_agent(name)
        factor = cls(agent, known_name("setting", name, _targets(scenario)), ())
        values = [factor._read(each.strip(), scenario) for each in listed.split(",")]
        check_size(len(values), 0)
        outcomes = [factor.apply(scenario, value) for value in values]
        for index, outcome in enumerate(outcomes):
            if outcomes.index(outcome) < index:
                raise UserError(f"{quoted(values[index])} repeats an earlier value. Remove it.")
        return factor._replace(values=tuple(values))

    @property
    def name(self) -> str:
        return self.target if self.agent is None else f"{AGENT_NAMES[self.agent]}.{self.target}"

    def apply(self, scenario: Scenario, value: Value) -> Scenario:
        if self.target in scenario.catalog:
            return scenario.with_setting(self.name, value)
        count, plans = len(scenario.agents), list(scenario.agents)
        chosen = range(count) if self.agent is None else [self.agent]
        if self.target == "learner":
            names = (value if agent in chosen else plans[agent].learner for agent in range(count))
            return scenario.with_learners(",".join(map(str, names)))
        for agent in chosen:
            if self.target == "strategy":
                weights = parse_strategy(value, agent, count)
            else:
                weights = tuple(
                    float(value) if self._covers(agent, payee) else weight
                    for payee, weight in enumerate(scenario.weights(agent))
                )
            plans[agent] = replace(plans[agent], strategy=weights)
        return replace(scenario, agents=tuple(plans))

    def _covers(self, agent: int, payee: int) -> bool:
        return self.target in (
            "own" if payee == agent else "others",
            f"weight_{AGENT_NAMES[payee]}",
        )

    def _read(self, text: str, scenario: Scenario) -> Value:
        if self.target in ("learner", "strategy"):
            return text
        return scenario.catalog.get(self.target, WEIGHT).parse(text)


class Sweep:
    def __init__(
        self, scenario: Scenario, varied: Sequence[str], seeds: range, measure: str | None = None
    ) -> None:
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
        combinations = itertools.product(*(factor.values for factor in self.factors))
        conditions = tuple(self._condition(values, seeds) for values in combinations)
        self.experiment = Experiment("sweep", conditions)

    def findings(self, results: Results) -> Findings:
        conditions, measure = self.experiment.conditions, self.measure
        names = [factor.name for factor in self.factors]
        found = [results.estimate(each, measure.name) for each in conditions]
        top = max(abs(each.mean or 0) for each in found) or 1
        rows = [
            [
                *(show_value(value) for value in condition.factors.values()),
                "▇" * round(_BAR_WIDTH * max(estimate.mean or 0, 0) / top),
                estimate.show(measure),
            ]
            for condition, estimate in zip(conditions, found, strict=True)
        ]
        table = Table([*names, "", measure.label], rows, INTERVALS, len(names) + 1, conditions)
        parts: list[str | Table | Picture] = [*self._idle_settings(), table]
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

    def _condition(self, values: tuple[Value, ...], seeds: range) -> Condition:
        pairs = list(zip(self.factors, values, strict=True))
        scenario, order = self.scenario, _targets(self.scenario)
        # The broad before the narrow, so that no factor wipes out another.
        for factor, value in sorted(
            pairs, key=lambda pair: (order.index(pair[0].target), pair[0].agent is not None)
        ):
            scenario = factor.apply(scenario, value)
        factors = {factor.name: value for factor, value in pairs}
        return Condition(show_factors(factors), _without_spare_code(scenario), seeds, factors)

    def _idle_settings(self) -> list[str]:
        """A flat line would pass for a finding, where the setting was simply never read."""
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
    """As --learner would load it, for the digest counts a learner by its place."""
    code = {learner.name: learner for learner in scenario.loaded}
    used = dict.fromkeys(plan.learner for plan in scenario.agents if plan.learner in code)
    bare = replace(scenario, loaded=tuple(code[name] for name in used))

    def known(settings: Mapping[str, Value]) -> dict[str, Value]:
        return {name: value for name, value in settings.items() if name in bare.catalog}

    agents = tuple(replace(plan, settings=known(plan.settings)) for plan in bare.agents)
    return replace(bare, agents=agents, settings=known(bare.settings))


def _targets(scenario: Scenario) -> list[str]:
    """All that can be varied, in the order in which it is applied."""
    weights = (f"weight_{letter}" for letter in AGENT_NAMES[: len(scenario.agents)])
    return ["learner", "strategy", "own", "others", *weights, *scenario.catalog]
