"""The inputs that change a scenario, which may be varied, and which of them wins over which."""

import math
from collections.abc import Iterable, Sequence
from decimal import Decimal
from typing import NamedTuple

from sim.engine.layout import AGENT_NAMES
from sim.experiments.design.conditions import factor_name, show_value
from sim.experiments.execution.workload import check_size
from sim.plugins.loading import load_listed
from sim.scenarios.scenario import Scenario
from sim.strategies.weights import WEIGHT, matrix_text, stance_of, starting_stance
from sim.support.errors import UserError, known_name, quoted, within
from sim.support.settings import Setting, Value

Slot = tuple[int, str]  # an agent, and the name of its learner, a weight or a setting
SCENARIO = "scenario"  # the one factor that replaces a scenario, rather than change it
_AFTER = Setting("the episode after @", "", 1, 1, 10**9)


class Factor(NamedTuple):
    """One thing that is set or varied."""

    agent: int | None  # or all
    target: str
    values: tuple[Value, ...]
    after: int = 0  # so many episodes, if it is a change on the way

    @classmethod
    def parse(cls, text: str, scenario: Scenario) -> "Factor":
        """Read text such as `alpha=0.1,0.3`, `b.strategy=harm,mutualism` or `epsilon@500=0`."""
        name, _, listed = text.partition("=")
        if not listed.strip():
            raise UserError("it has no values. Write NAME=V1,V2.")
        name, timed, episode = name.partition("@")
        after = int(_AFTER.parse(episode)) if timed else 0
        agent, name = scenario.split_agent(name)
        target = known_name(
            "setting", name, dict.fromkeys([*_targets(scenario), *scenario.setting_names])
        )
        if target not in _targets(scenario):
            scenario.find_setting(target)  # which says that it is another world's
        factor = cls(agent, target, (), after)
        values = [
            value for each in listed.split(",") for value in factor._read(each.strip(), scenario)
        ]
        check_size(len(values), 0)
        outcomes = [factor.apply(scenario, value) for value in values]
        for index, outcome in enumerate(outcomes):
            if outcomes.index(outcome) < index:
                raise UserError(f"{quoted(values[index])} repeats an earlier value. Remove it.")
        return factor._replace(values=tuple(values))

    @property
    def name(self) -> str:
        return factor_name(self.agent, self.target, self.after)

    @property
    def sets_start(self) -> bool:
        """Say whether it changes how a scenario starts, and not which it is or how it goes on."""
        return not self.after and self.target != SCENARIO

    def apply(self, scenario: Scenario, value: Value) -> Scenario:
        if self.target in scenario.catalog:
            return scenario.with_setting(factor_name(self.agent, self.target), value)
        count, plans = len(scenario.agents), scenario.agents
        chosen = range(count) if self.agent is None else [self.agent]
        if self.target == "learner":
            names = (value if agent in chosen else plans[agent].learner for agent in range(count))
            return scenario.with_learners(",".join(map(str, names)))
        for agent in chosen:
            if self.target == "strategy":
                weights, adaptation = scenario.read_strategy(value, agent)
            else:
                adaptation, weights = (
                    plans[agent].adaptation,
                    tuple(
                        float(value) if self._covers(agent, payee) else weight
                        for payee, weight in enumerate(scenario.weights(agent))
                    ),
                )
            scenario = scenario.with_strategy(agent, weights, adaptation)
        return scenario

    def slots(self, scenario: Scenario) -> list[Slot]:
        """Return all that the factor sets."""
        everyone = range(len(scenario.agents))
        chosen = everyone if self.agent is None else [self.agent]
        if self.target == "learner" or self.target in scenario.catalog:
            return [(agent, self.target) for agent in chosen]
        return [
            (agent, weight_name(payee))
            for agent in chosen
            for payee in everyone
            if self.target == "strategy" or self._covers(agent, payee)
        ]

    def __str__(self) -> str:
        return f"{self.name}={','.join(map(show_value, self.values))}"

    def _covers(self, agent: int, payee: int) -> bool:
        return self.target in ("own" if payee == agent else "others", weight_name(payee))

    def _read(self, text: str, scenario: Scenario) -> list[Value]:
        if self.target == "learner":
            return [scenario.find_learner(text).name if self.after else text]
        if self.target == "strategy":
            adaptation = scenario.read_strategy(text, self.agent or 0)[1]
            return [adaptation if adaptation and self.after else text]
        setting = scenario.catalog.get(self.target, WEIGHT)
        return [setting.parse(each) for each in (_stepped(text) if ".." in text else [text])]


def _stepped(text: str) -> list[str]:
    """Return the numbers of FIRST..LAST:STEP. They are decimal, so 0.1 + 0.2 is 0.3."""
    ends, stepped, step_text = text.partition(":")
    try:
        first, last, step = map(Decimal, (*ends.split(".."), step_text if stepped else "1"))
        count = math.floor((last - first) / step) + 1
    except (ValueError, ArithmeticError):
        count = 0
    if count < 2:
        raise UserError(
            f"{quoted(text)} is no range of two values or more. "
            "Write FIRST..LAST:STEP, as in 0..1:0.25."
        )
    check_size(count, 0)
    return [f"{first + place * step:f}" for place in range(count)]


def read_factors(
    option: str, texts: Sequence[str], scenario: Scenario
) -> tuple[Scenario, list[Factor]]:
    """Read each NAME=V1,V2. The scenario comes back with any code that they name."""
    # Code first, as another factor may vary one of its settings.
    named = []
    for text in texts:
        name, _, listed = text.partition("=")
        with within(f"{option} {quoted(text)}"):
            listed, loaded = load_listed(kind_of_code(name), listed)
            scenario = scenario.with_loaded(loaded)
        named.append(f"{name}={listed}" if loaded else text)
    factors: list[Factor] = []
    for text in named:
        with within(f"{option} {quoted(text)}"):
            factor = Factor.parse(text, scenario)
            if factor.name in (each.name for each in factors):
                raise UserError(f"{factor.name} is varied twice. List its values once.")
        factors.append(factor)
    return scenario, factors


def strategy_text(scenario: Scenario, agent: int) -> str:
    """Return an agent's strategy as --strategy takes it, by a user's own name for it first."""
    weights, plan = scenario.weights(agent), scenario.agents[agent]
    stance = stance_of(weights, agent)
    if stance.weights(agent, len(weights)) != weights:
        return plan.adaptation or matrix_text(weights, len(weights))
    fixed = (
        name for name in reversed(list(scenario.strategies)) if name not in scenario.adaptations
    )
    named = (name for name in fixed if starting_stance(scenario.strategies[name].code) == stance)
    return plan.adaptation or next(named, f"{stance.own!r}:{stance.others!r}")


def kind_of_code(factor: str) -> str:
    return (
        "strategy" if factor.partition("@")[0].strip().lower().endswith("strategy") else "learner"
    )


def weight_name(payee: int) -> str:
    return f"weight_{AGENT_NAMES[payee]}"


def in_order(factors: Iterable[Factor], scenario: Scenario) -> list[Factor]:
    """Sort factors as they are applied: the broad before the narrow, and otherwise as given."""
    order = _targets(scenario)
    return sorted(factors, key=lambda each: (order.index(each.target), each.agent is not None))


def deciders(factors: Iterable[Factor], scenario: Scenario) -> dict[Slot, Factor]:
    """Return the factor that has the last word on each slot."""
    return {slot: each for each in in_order(factors, scenario) for slot in each.slots(scenario)}


def override_notices(factors: Sequence[Factor], scenario: Scenario) -> list[str]:
    """Name each factor that others override wholly, and each agent's own value that is lost."""
    last, notices = deciders(factors, scenario), []
    for factor in factors:
        winners = dict.fromkeys(last[slot] for slot in factor.slots(scenario))
        if winners and factor not in winners:
            others = " and ".join(map(str, winners))
            notices.append(f"{factor} has no effect: it is overridden by {others}.")
    for (agent, name), factor in last.items():
        own = scenario.agents[agent].settings.get(name)
        if factor.agent is None and own is not None and factor.values != (own,):
            lost = Factor(agent, name, (own,))
            notices.append(f"The scenario's {lost} has no effect: it is overridden by {factor}.")
    return notices


def _targets(scenario: Scenario) -> list[str]:
    """List all that can be varied, in the order in which it is applied."""
    weights = map(weight_name, range(len(scenario.agents)))
    return ["learner", "strategy", "own", "others", *weights, *scenario.catalog]
