"""Reads and prints the weights that an agent puts on each agent's reward (Mabu's equation 2)."""

import re
from collections.abc import Collection, Mapping, Sequence
from numbers import Real
from typing import Any, NamedTuple

import numpy as np

from sim.engine.layout import AGENT_LETTERS, is_crowd, own_party, party_count
from sim.strategies.base import Strategy
from sim.support.errors import UserError, known_name
from sim.support.files import named_entries
from sim.support.settings import Setting

Weights = tuple[float, ...]  # one for each party: see sim.engine.layout


class Stance(NamedTuple):
    """A strategy that treats all the other agents alike."""

    own: float
    others: float

    def weights(self, agent: int, agent_count: int) -> Weights:
        own, parties = own_party(agent, agent_count), range(party_count(agent_count))
        return tuple(self.own if party == own else self.others for party in parties)

    def __str__(self) -> str:
        names = [name for name, stance in STRATEGIES.items() if stance == self]
        return names[0] if names else f"({self.own:.2g}, {self.others:.2g})"


def starting_stance(code: type[Strategy]) -> Stance:
    return Stance(float(code.own_weight), float(code.others_weight))


SELFISH, MUTUALISM = "self-improvement", "mutualism"  # as options and files name them
EVERYDAY_NAMES = {SELFISH: "selfish", MUTUALISM: "mutualist"}  # as the window names them
# Mabu's six strategies, in order round the window's pad.
STRATEGIES = {
    SELFISH: Stance(own=1.0, others=0.0),
    MUTUALISM: Stance(own=1.0, others=1.0),
    "altruism": Stance(own=-1.0, others=1.0),
    "self-deterioration": Stance(own=-1.0, others=0.0),
    "harm": Stance(own=-1.0, others=-1.0),
    "predation": Stance(own=1.0, others=-1.0),
}
OTHER_WEIGHTS = "other weights"  # the name of a crowd's group that has none of those stances
_AS_TEXT = re.compile(r":|^[-+.\d][-+.\de/ ]*$")  # own:others, or rows such as "1 0.5/0 1"
_START = re.compile(r"(.+?)\+(?![\d.]+(?:$|[\d:+ e]))(.+)")  # A plus may also be a number's.
WEIGHT = Setting("a weight", "", 0.0, -1, 1)


def known_strategy(given: object, names: Collection[str] = STRATEGIES) -> str:
    """Return the one of `names` that is meant, which may be given by its everyday name."""
    typed = str(given).strip().casefold()
    if typed not in map(str.casefold, names):  # A user's own class may be called Selfish.
        given = next((name for name, word in EVERYDAY_NAMES.items() if word == typed), given)
    return known_name("strategy", given, names)


def split_start(given: str) -> tuple[str, str]:
    """Split `WEIGHTS+STRATEGY`. The first part is "" if the text is not of that form."""
    found = _START.fullmatch(given)
    return (found[1], found[2]) if found else ("", given)


def is_row(given: Any) -> bool:
    """Say whether something is a list of numbers, as a row of a matrix of weights is."""
    listed = isinstance(given, list | tuple | np.ndarray) and len(given) > 0
    return listed and all(isinstance(each, Real) for each in given)


def gives_weights(given: object) -> bool:
    """Say whether a strategy is given as its weights, rather than by a name."""
    return isinstance(given, Mapping | list | tuple | np.ndarray) or bool(
        isinstance(given, str) and _AS_TEXT.search(given.strip())
    )


def parse_strategy(given: Any, agent: int, agent_count: int) -> Weights:
    """Return an agent's weights, from a strategy's name, "own:others", a row, a matrix or a dict.

    A dict's keys are "own" and "others", or agents' letters. A weight that is left out is 0.
    """
    letters = () if is_crowd(agent_count) else tuple(AGENT_LETTERS[:agent_count])
    if not gives_weights(given):
        return STRATEGIES[known_strategy(given)].weights(agent, agent_count)
    as_stance = ":" in given if isinstance(given, str) else isinstance(given, Mapping)
    if is_crowd(agent_count) and not as_stance:
        raise UserError(
            "in a crowd, an agent has one weight on itself and one on all the others. "
            "Write OWN:OTHERS, as in 1:0.5."
        )
    if isinstance(given, str) and ":" not in given:
        rows = [[WEIGHT.parse(each) for each in row.split()] for row in given.split("/")]
        given = rows if len(rows) > 1 else rows[0]
        if len(given) == 1 < agent_count:
            raise UserError("one number is no strategy. Write OWN:OTHERS, as in 1:0.5.")
    if isinstance(given, str):
        given = dict(zip(Stance._fields, given.split(":", 1), strict=True))
    elif not isinstance(given, Mapping):
        if len(given) == agent_count and all(map(is_row, given)):
            given = given[agent]
        if not is_row(given) or len(given) > agent_count:
            raise UserError(
                f"give up to {agent_count} weights, or a matrix with such a row for each agent."
            )
        given = dict(zip(letters, given, strict=False))
    entries = named_entries(given, "weight", Stance._fields + letters)
    weights = {name: float(WEIGHT.parse(value)) for name, value in entries.items()}
    if weights and weights.keys() <= set(Stance._fields):
        stance = Stance(weights.get("own", 0.0), weights.get("others", 0.0))
        return stance.weights(agent, agent_count)
    if weights and weights.keys() <= set(letters):
        return tuple(weights.get(letter, 0.0) for letter in letters)
    if not letters:
        raise UserError("give weights for own and others.")
    raise UserError(f"give weights either for own and others, or for {', '.join(letters)}.")


def matrix_text(given: object, agent_count: int) -> str:
    """Return all agents' weights as text, which `parse_strategy` can read back."""
    if is_crowd(agent_count):
        return ":".join(f"{weight:.15g}" for weight in parse_strategy(given, 0, agent_count))
    rows = (parse_strategy(given, agent, agent_count) for agent in range(agent_count))
    texts = [" ".join(repr(weight).removesuffix(".0") for weight in row) for row in rows]
    return texts[0] if len(set(texts)) == 1 else "/".join(texts)


def weights_text(weights: Weights, agent: int, agent_count: int) -> str:
    """Return one agent's weights as text, which `parse_strategy` reads back exactly."""
    own = own_party(agent, agent_count)
    others = weights[own - 1] if len(weights) > 1 else 0.0
    texts = [repr(float(weight)).removesuffix(".0") for weight in weights]
    if (stance := Stance(weights[own], others)).weights(agent, agent_count) != weights:
        return " ".join(texts)
    return str(stance) if stance in STRATEGIES.values() else f"{texts[own]}:{texts[own - 1]}"


def stance_of(weights: Sequence[float], agent: int, agent_count: int) -> Stance:
    """Return the agent's weight on itself, and its mean weight on the other agents."""
    own = own_party(agent, agent_count)
    others = [float(weight) for party, weight in enumerate(weights) if party != own]
    return Stance(float(weights[own]), round(sum(others) / max(len(others), 1), 12))


def describe_strategy(weights: Sequence[float], agent: int, agent_count: int) -> str:
    stance = stance_of(weights, agent, agent_count)
    if stance.weights(agent, agent_count) == tuple(weights):
        return str(stance)
    return "(" + ", ".join(f"{weight:.2g}" for weight in weights) + ")"
