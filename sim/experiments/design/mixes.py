"""A mix says who is a mutualist and who is selfish. "Is it a dilemma?" trains several mixes."""

import hashlib
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache
from typing import NamedTuple

from sim.engine.layout import AGENT_NAMES, is_crowd
from sim.experiments.design.conditions import Condition, Schedule
from sim.scenarios.pretrained import LEARNER
from sim.scenarios.scenario import Scenario
from sim.storage.pretrained import is_pretrained
from sim.strategies.weights import MUTUALISM, SELFISH, STRATEGIES, known_strategy
from sim.support.errors import UserError, counted

Seats = tuple[int, ...]  # some agents' numbers, in rising order

_FEW_ROWS = 5  # of a crowd's diagram
_FEW_EPISODES = 4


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
        return tuple(sorted(_shuffled(self.agents, seed)[: self.mutualists]))

    @property
    def name(self) -> str:
        if self.mutualists in (0, self.agents):
            who = "both" if self.agents == 2 else "all"
            return f"{who} {'mutualists' if self.mutualists else 'selfish'}"
        if self.fixed:
            return "A mutualist, B selfish" if 0 in self.fixed else "A selfish, B mutualist"
        return f"{counted(self.mutualists, 'mutualist')}, {self.agents - self.mutualists} selfish"


@lru_cache(maxsize=256)
def _shuffled(agents: int, seed: int) -> list[int]:
    # A hash gives the same shuffle in every release of Python and NumPy.
    return sorted(range(agents), key=lambda seat: hashlib.sha256(b"%d %d" % (seed, seat)).digest())


def counts_of_others(agents: int) -> list[int]:
    """Return each number of mutualists, among one agent's others, that is measured."""
    if not is_crowd(agents):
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
    mutualists, plans, count = set(seats), [], len(scenario.agents)
    usual = {
        name: known_strategy(scenario.learners[name].code.default_strategy)
        for name in {plan.learner for plan in scenario.agents}
    }
    for agent, plan in enumerate(scenario.agents):
        name = MUTUALISM if agent in mutualists else SELFISH
        # A default strategy stays unset, as in the window's set-ups, so the two share their seeds.
        weights = None if usual[plan.learner] == name else STRATEGIES[name].weights(agent, count)
        is_alike = (plan.strategy, plan.adaptation) == (weights, "")
        plans.append(plan if is_alike else replace(plan, strategy=weights, adaptation=""))
    return replace(scenario, agents=tuple(plans))


def dilemma_episodes(scenario: Scenario) -> int:
    """Return how long each run is, unless the user says. A pretrained crowd needs only a few."""
    plans = enumerate(scenario.agents)
    ready = all(plan.learner == LEARNER and is_pretrained(scenario, at) for at, plan in plans)
    return (
        min(scenario.episodes, _FEW_EPISODES) if scenario.is_crowd and ready else scenario.episodes
    )


def conditions_of_mixes(scenario: Scenario, seeds: Sequence[int]) -> dict[Mix, list[Condition]]:
    """Return each mix's conditions: one for each seating, with the seeds that drew it.

    In a crowd, each seed draws another seating. So a mix is one condition, which shuffles.
    """
    if len(scenario.agents) < 2:
        raise UserError(f"{scenario.name}: a dilemma needs two agents or more. Add a start 'b'.")
    found: dict[Mix, list[Condition]] = {}
    for mix in mixes_for(len(scenario.agents)):
        if scenario.is_crowd:
            schedule = Schedule(
                mutualists=mix.mutualists % mix.agents
            )  # If all are alike, it is 0.
            set_up = seated(scenario, tuple(range(mix.mutualists)))
            factors = {"mutualists": mix.mutualists}
            found[mix] = [Condition(mix.name, set_up, seeds, factors, schedule=schedule)]
            continue
        seatings = defaultdict(list)
        for seed in seeds:
            seatings[mix.seats(seed)].append(seed)
        found[mix] = [_condition(scenario, mix, *each) for each in sorted(seatings.items())]
    return found


def scenario_on_seed(scenario: Scenario, schedule: Schedule, seed: int) -> Scenario:
    """Return the scenario with which one run of a condition starts."""
    if not schedule.mutualists:
        return scenario
    return seated(scenario, Mix(len(scenario.agents), schedule.mutualists).seats(seed))


def _condition(scenario: Scenario, mix: Mix, seats: Seats, seeds: list[int]) -> Condition:
    letters = "".join(AGENT_NAMES[seat] for seat in seats)
    shuffled = mix.fixed is None and 0 < mix.mutualists < mix.agents
    name = f"{mix.name} ({letters})" if shuffled else mix.name
    set_up = seated(scenario, seats)
    return Condition(name, set_up, seeds, {"mutualists": mix.mutualists, "seats": letters})
