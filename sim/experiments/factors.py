"""The inputs that change a scenario, which may be varied, and which of them wins over which."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from sim.engine.layout import AGENT_NAMES
from sim.experiments.design import show_value
from sim.experiments.workload import check_size
from sim.scenarios.scenario import Scenario
from sim.strategies.weights import WEIGHT
from sim.support.errors import UserError, known_name, quoted
from sim.support.settings import Value

Slot = tuple[int, str]  # an agent, and the name of its learner, a weight or a setting


class Factor(NamedTuple):
    """One thing that is set or varied."""

    agent: int | None  # or all
    target: str
    values: tuple[Value, ...]

    @classmethod
    def parse(cls, text: str, scenario: Scenario) -> "Factor":
        """Read text such as `alpha=0.1,0.3` or `b.strategy=harm,mutualism`."""
        name, _, listed = text.partition("=")
        if not listed.strip():
            raise UserError("it has no values. Write NAME=V1,V2.")
        agent, name = scenario.split_agent(name)
        factor = cls(
            agent, known_name("setting", name, [*_targets(scenario), *scenario.setting_names]), ()
        )
        if factor.target not in _targets(scenario):
            scenario.find_setting(factor.target)  # which says that it is another world's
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

    def _read(self, text: str, scenario: Scenario) -> Value:
        if self.target in ("learner", "strategy"):
            return text
        return scenario.catalog.get(self.target, WEIGHT).parse(text)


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
