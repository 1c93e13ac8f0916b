"""The weights that an agent puts on each agent's reward (Mabu, equation 2)."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from sim.engine.layout import AGENT_NAMES
from sim.strategies.base import Strategy, adapts
from sim.strategies.built_in import BUILT_IN_STRATEGIES
from sim.support.errors import UserError, known_name
from sim.support.files import named_entries
from sim.support.settings import Setting

Weights = tuple[float, ...]  # one for each agent


class Stance(NamedTuple):
    """A strategy that treats all the other agents alike."""

    own: float
    others: float

    def weights(self, agent: int, agent_count: int) -> Weights:
        return tuple(self.own if other == agent else self.others for other in range(agent_count))

    def __str__(self) -> str:
        names = [name for name, stance in STRATEGIES.items() if stance == self]
        return names[0] if names else f"({self.own:.2g}, {self.others:.2g})"


def starting_stance(code: type[Strategy]) -> Stance:
    return Stance(float(code.own_weight), float(code.others_weight))


STRATEGIES = {
    name: starting_stance(code) for name, code in BUILT_IN_STRATEGIES.items() if not adapts(code)
}
WEIGHT = Setting("a weight", "", 0.0, -1, 1)


def parse_strategy(given: object, agent: int, agent_count: int) -> Weights:
    """Read a name, "own:others", {own, others}, or a weight for each agent's letter."""
    if isinstance(given, str) and ":" in given:
        given = dict(zip(Stance._fields, given.split(":", 1), strict=True))
    if not isinstance(given, Mapping):
        return STRATEGIES[known_name("strategy", given, STRATEGIES)].weights(agent, agent_count)
    letters = tuple(AGENT_NAMES[:agent_count])
    entries = named_entries(given, "weight", Stance._fields + letters)
    weights = {name: float(WEIGHT.parse(value)) for name, value in entries.items()}
    if weights.keys() == set(Stance._fields):
        return Stance(**weights).weights(agent, agent_count)
    if weights.keys() == set(letters):
        return tuple(weights[letter] for letter in letters)
    raise UserError(f"give both own and others, or a weight for each of {', '.join(letters)}.")


def stance_of(weights: Sequence[float], agent: int) -> Stance:
    """Return the agent's own weight, and the mean of the others'."""
    others = [float(weight) for other, weight in enumerate(weights) if other != agent]
    return Stance(float(weights[agent]), round(sum(others) / max(len(others), 1), 12))


def describe_strategy(weights: Sequence[float], agent: int) -> str:
    stance = stance_of(weights, agent)
    if stance.weights(agent, len(weights)) == tuple(weights):
        return str(stance)
    return "(" + ", ".join(f"{weight:.2g}" for weight in weights) + ")"
