"""A mix says who is a mutualist and who is selfish. "Is it a dilemma?" trains several mixes."""

import hashlib
from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from sim.engine.layout import AGENT_NAMES
from sim.experiments.design.conditions import Condition
from sim.scenarios.scenario import Scenario
from sim.strategies.weights import MUTUALISM, SELFISH
from sim.support.errors import UserError, counted

Seats = tuple[int, ...]  # some agents' numbers, in rising order

_MOST_IN_FULL = 8  # With more agents, only a few mixes are trained.
_FEW_ROWS = 5


class Mix(NamedTuple):
    """Some agents are mutualists, and the rest are selfish."""

    agents: int
    mutualists: int
    fixed: Seats | None = None  # the mutualists' seats, unless each seed shuffles them

    @classmethod
    def of(cls, agents: int, seats: Seats) -> "Mix":
        """Return the mix that has these mutualists. Only two agents are told apart by seat."""
        return cls(agents, len(seats), seats if agents == 2 else None)

    def seats(self, seed: int) -> Seats:
        """Return the mutualists on a seed. The next larger mix has the same ones, and one more."""
        if self.fixed is not None:
            return self.fixed
        # A hash gives the same shuffle in every release of Python and NumPy.
        order = sorted(
            range(self.agents), key=lambda seat: hashlib.sha256(b"%d %d" % (seed, seat)).digest()
        )
        return tuple(sorted(order[: self.mutualists]))

    @property
    def name(self) -> str:
        if self.mutualists in (0, self.agents):
            who = "both" if self.agents == 2 else "all"
            return f"{who} {'mutualists' if self.mutualists else 'selfish'}"
        if self.fixed:
            return "A mutualist, B selfish" if 0 in self.fixed else "A selfish, B mutualist"
        return f"{counted(self.mutualists, 'mutualist')}, {self.agents - self.mutualists} selfish"


def counts_of_others(agents: int) -> list[int]:
    """Return each number of mutualists, among one agent's others, that is measured."""
    if agents <= _MOST_IN_FULL:
        return list(range(agents))
    return [round(row * (agents - 1) / (_FEW_ROWS - 1)) for row in range(_FEW_ROWS)]


def mixes_for(agents: int) -> list[Mix]:
    """Return the mixes to train, from all selfish to all mutualists."""
    if agents == 2:
        return [Mix.of(2, seats) for seats in ((), (0,), (1,), (0, 1))]
    counts = {others + itself for others in counts_of_others(agents) for itself in (0, 1)}
    return [Mix(agents, count) for count in sorted(counts)]


def mix_of(scenario: Scenario) -> Mix | None:
    """Return the mix that a scenario plays, or None if some agent has another strategy."""
    names = [scenario.strategy_name(agent) for agent in range(len(scenario.agents))]
    seats = tuple(agent for agent, name in enumerate(names) if name == MUTUALISM)
    return Mix.of(len(names), seats) if set(names) <= {SELFISH, MUTUALISM} else None


def seated(scenario: Scenario, seats: Seats) -> Scenario:
    """Return the scenario with mutualists in these seats, and selfish agents in the rest."""
    for agent in range(len(scenario.agents)):
        weights, _ = scenario.read_strategy(MUTUALISM if agent in seats else SELFISH, agent)
        scenario = scenario.with_plan(agent, strategy=None, adaptation="")
        # A default strategy stays unset, as in the window's set-ups, so the two share their seeds.
        if scenario.weights(agent) != weights:
            scenario = scenario.with_strategy(agent, weights)
    return scenario


def conditions_of_mixes(scenario: Scenario, seeds: Sequence[int]) -> dict[Mix, list[Condition]]:
    """Return each mix's conditions: one for each seating, with the seeds that drew it."""
    if len(scenario.agents) < 2:
        raise UserError(f"{scenario.name}: a dilemma needs two agents or more. Add a start 'b'.")
    found: dict[Mix, list[Condition]] = {}
    for mix in mixes_for(len(scenario.agents)):
        seatings = defaultdict(list)
        for seed in seeds:
            seatings[mix.seats(seed)].append(seed)
        found[mix] = [_condition(scenario, mix, *each) for each in sorted(seatings.items())]
    return found


def _condition(scenario: Scenario, mix: Mix, seats: Seats, seeds: list[int]) -> Condition:
    letters = "".join(AGENT_NAMES[seat] for seat in seats)
    shuffled = mix.fixed is None and 0 < mix.mutualists < mix.agents
    name = f"{mix.name} ({letters})" if shuffled else mix.name
    set_up = seated(scenario, seats)
    return Condition(name, set_up, seeds, {"mutualists": mix.mutualists, "seats": letters})
