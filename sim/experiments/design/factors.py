"""A factor is something that the user sets or varies: a setting, learner, strategy or weight.

The command line and Python both describe what they want as a `FactorRequest`. `read_factors` checks
each request against a scenario, and gives a `Factor` that can be applied to the scenario.
Factors such as `epsilon@500=0` apply in the middle of a run: see changes.py.
"""

import math
from collections.abc import Iterable, Sequence
from dataclasses import replace
from decimal import Decimal
from typing import NamedTuple

from sim.engine.layout import own_party
from sim.experiments.design import conditions as design
from sim.experiments.design import counts
from sim.experiments.design.conditions import (
    factor_name,
    show_value,
    weight_names,
)
from sim.plugins.loading import load_listed, names_code
from sim.plugins.mixes import split_count
from sim.scenarios.scenario import Scenario
from sim.strategies.weights import WEIGHT, matrix_text, split_start, starting_stance
from sim.support.errors import UserError, quoted, within
from sim.support.settings import Setting, Value
from sim.worlds.contract.population import POPULATION

Slot = tuple[int, str]  # an agent, and "learner" or the name of one of its weights or settings
# These factors do not edit a scenario. They are origins: another is built for each of their values.
SCENARIO, START_FROM = ORIGINS = "scenario", "start_from"
_AFTER = Setting("the episode after @", "", 1, 1, 10**9)


class FactorRequest(NamedTuple):
    """A name such as `b.alpha@500` and its values, as the user gave them and not yet checked.

    A value that is text may list several values with commas, or be a range or FILE.py:Class.
    If it has a count, as in `mutualist=8,selfish`, it is one value: a mix.
    """

    name: str
    values: tuple[Value, ...]

    @classmethod
    def from_text(cls, text: str) -> "FactorRequest":
        """Read an argument of the command line, such as `alpha=0.1,0.3`."""
        name, equals, listed = text.partition("=")
        return cls(name, tuple(_listed(listed)) if equals else ())

    def __str__(self) -> str:
        return f"{self.name}={','.join(map(show_value, self.values))}" if self.values else self.name


class Factor(NamedTuple):
    """A factor that has been checked against a scenario."""

    agent: int | None  # None means all agents.
    target: str  # "learner", "strategy", an origin, or the name of a count, a weight or a setting
    values: tuple[Value, ...]
    after: int = 0  # how many episodes end before it applies

    @classmethod
    def checked(cls, request: FactorRequest, scenario: Scenario) -> "Factor":
        """Return the factor that is requested, or raise if it does not fit the scenario."""
        # Every value is read as it is written, so that 20.0 is as good a whole number as "20.0".
        texts = [part.strip() for each in request.values for part in _listed(show_value(each))]
        if texts in ([], [""]):
            raise UserError("it has no values. Write NAME=V1,V2.")
        name, at_sign, episode = request.name.partition("@")
        after = int(_AFTER.parse(episode)) if at_sign else 0
        agent, name = scenario.split_agent(name)
        targets = _targets(scenario)
        # The many counts would crowd a message's list of names.
        offered = (each for each in targets if "count" in name.lower() or "count_" not in each)
        target = scenario.known_setting(name, offered)
        if target in counts.targets(scenario) and (after or agent is not None):
            raise UserError(f"{target} holds for all agents and the whole run. Write it alone.")
        factor = cls(agent, target, (), after)
        values = [value for text in texts for value in factor._read(text, scenario)]
        design.check_size(len(values))
        check_distinct("value", values, [factor.apply(scenario, each) for each in values])
        return factor._replace(values=tuple(values))

    @property
    def name(self) -> str:
        return factor_name(self.agent, self.target, self.after)

    @property
    def applies_at_start(self) -> bool:
        """Return whether it changes a scenario before the run starts."""
        return not self.after and self.target not in ORIGINS

    def apply(self, scenario: Scenario, value: Value, agents: Sequence[int] = ()) -> Scenario:
        """Return the scenario with this factor set to `value`, for its own agents or for these."""
        if self.target in scenario.catalog:
            return scenario.with_setting(factor_name(self.agent, self.target), value)
        if self.target in counts.targets(scenario):
            return counts.with_count(scenario, self.target, int(value))
        plans, agents = list(scenario.agents), agents or self.agents(scenario)
        if _is_mix(value):
            with_mix = (
                scenario.with_learners if self.target == "learner" else scenario.with_strategies
            )
            return with_mix(str(value))
        if self.target == "learner":
            names = [plan.learner for plan in plans]
            for agent in agents:
                names[agent] = str(value)
            return scenario.with_learners(",".join(names))
        for agent in agents:
            if self.target == "strategy":
                weights, adaptation = scenario.read_strategy(value, agent)
            else:
                adaptation, changed = plans[agent].adaptation, self._weights(scenario, agent)
                named = zip(weight_names(scenario), scenario.weights(agent), strict=True)
                weights = tuple(float(value) if name in changed else each for name, each in named)
            plans[agent] = replace(plans[agent], strategy=weights, adaptation=adaptation)
        return replace(scenario, agents=tuple(plans))

    def agents(self, scenario: Scenario) -> tuple[int, ...]:
        return tuple(range(len(scenario.agents))) if self.agent is None else (self.agent,)

    def slots(self, scenario: Scenario) -> list[Slot]:
        """Return every slot that this factor sets."""
        if self.target == "learner" or self.target in scenario.catalog:
            return [(agent, self.target) for agent in self.agents(scenario)]
        agents = self.agents(scenario)
        return [(agent, name) for agent in agents for name in self._weights(scenario, agent)]

    def __str__(self) -> str:
        return str(FactorRequest(self.name, self.values))

    def _weights(self, scenario: Scenario, agent: int) -> list[str]:
        """Return the names of an agent's weights that this factor sets."""
        own = own_party(agent, len(scenario.agents))
        return [
            name
            for party, name in enumerate(weight_names(scenario))
            if self.target in ("strategy", "own" if party == own else "others", name)
        ]

    def _read(self, text: str, scenario: Scenario) -> list[Value]:
        """Return the values that some text stands for. A range stands for several."""
        if self.target in ("learner", "strategy") and _is_mix(text):
            if self.agent is not None:
                raise UserError("a mix is for all agents. Leave out the agent, or the counts.")
            return [text]
        if self.target == "learner":
            return [scenario.find_learner(text).name if self.after else text]
        if self.target == "strategy":
            adaptation = scenario.read_strategy(text, self.agent or 0)[1]
            start = split_start(text)[0]
            usual = f"{start}+{adaptation}" if start else adaptation
            return [usual if adaptation and self.after else text]
        setting = {**counts.targets(scenario), **scenario.catalog}.get(self.target, WEIGHT)
        return [setting.parse(each) for each in (_expand_range(text) if ".." in text else [text])]


def _is_mix(value: Value) -> bool:
    return isinstance(value, str) and any(split_count(each)[1] for each in value.split(","))


def _listed(text: str) -> list[str]:
    return [text] if _is_mix(text) else text.split(",")


def check_distinct(kind: str, given: Sequence[Value], meanings: Sequence[object]) -> None:
    """Raise if two of the `given` values have equal `meanings`."""
    for place, meaning in enumerate(meanings):
        if meanings.index(meaning) < place:
            raise UserError(f"{quoted(given[place])} repeats an earlier {kind}. Remove it.")


def _expand_range(text: str) -> list[str]:
    """Return the numbers of FIRST..LAST:STEP. Decimal arithmetic makes 0.1 + 0.2 equal 0.3."""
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
    design.check_size(count)
    return [f"{first + place * step:f}" for place in range(count)]


def read_factors(
    option: str, requests: Sequence[FactorRequest], scenario: Scenario
) -> tuple[Scenario, list[Factor]]:
    """Check the requests of one `option`. Also return the scenario, with any code they name."""
    # All code is loaded first, as another factor may vary one of its settings.
    with_class_names = []
    for request in requests:
        values = list(request.values)
        with within(f"{option} {quoted(str(request))}"):
            for place, value in enumerate(values):
                if isinstance(value, str) and names_code(value):
                    values[place], code = load_listed(kind_of_code(request.name), value)
                    scenario = scenario.with_loaded(code)
        with_class_names.append(request._replace(values=tuple(values)))
    factors: list[Factor] = []
    for request in with_class_names:
        with within(f"{option} {quoted(str(request))}"):
            factor = Factor.checked(request, scenario)
            if factor.name in (each.name for each in factors):
                raise UserError(f"{factor.name} is varied twice. List its values once.")
        factors.append(factor)
    return scenario, factors


def origin_named(name: str) -> str:
    """Return the one of `ORIGINS` that a factor's name stands for, or "" if it is neither."""
    name = name.strip().lower().replace("-", "_")
    return START_FROM if name == "from" else name if name in ORIGINS else ""


def strategy_text(scenario: Scenario, agent: int) -> str:
    """Return an agent's strategy as --strategy takes it. A user's own name for it is preferred."""
    weights, plan = scenario.weights(agent), scenario.agents[agent]
    if plan.adaptation:
        return scenario.strategy_text(agent)
    stance = scenario.stance(agent)
    if stance.weights(agent, len(scenario.agents)) != weights:
        return matrix_text(weights, len(weights))
    fixed = [name for name in scenario.strategies if name not in scenario.adaptations][::-1]
    named = (name for name in fixed if starting_stance(scenario.strategies[name].code) == stance)
    return next(named, f"{stance.own!r}:{stance.others!r}")


def kind_of_code(name: str) -> str:
    """Return the kind of plug-in that a class must be, as a value of the factor with this name."""
    target = name.partition("@")[0].strip().lower()
    return "strategy" if target.endswith("strategy") else "learner"


def in_order(factors: Iterable[Factor], scenario: Scenario) -> list[Factor]:
    """Sort factors in the order of applying them, so that a specific one beats a general one."""
    order = _targets(scenario)
    return sorted(factors, key=lambda each: (order.index(each.target), each.agent is not None))


def deciding_factors(factors: Iterable[Factor], scenario: Scenario) -> dict[Slot, Factor]:
    """Return, for each slot, the last factor to set it."""
    return {slot: each for each in in_order(factors, scenario) for slot in each.slots(scenario)}


def override_notices(factors: Sequence[Factor], scenario: Scenario) -> list[str]:
    """Return a notice for each factor, and each agent's setting, that is wholly overridden."""
    last, notices = deciding_factors(factors, scenario), []
    for factor in factors:
        winners = dict.fromkeys(last[slot] for slot in factor.slots(scenario))
        if winners and factor not in winners:
            others = " and ".join(map(str, winners))
            notices.append(f"{factor} has no effect: it is overridden by {others}.")
    for (agent, name), factor in last.items():
        own = scenario.agents[agent].settings.get(name)
        if factor.agent is None and own is not None and factor.values != (own,):
            lost = Factor(agent, name, (own,))
            whose = f"agents' own {name}" if scenario.is_crowd else lost
            notices.append(f"The scenario's {whose} has no effect: it is overridden by {factor}.")
    return notices


def _targets(scenario: Scenario) -> list[str]:
    """List everything that can be varied, in the order in which it is applied."""
    in_mix = counts.targets(scenario)
    population = [POPULATION.name] if in_mix.pop(POPULATION.name, None) else []
    weights = "own", "others", *weight_names(scenario)
    return [*population, "learner", "strategy", *in_mix, *weights, *scenario.catalog]
