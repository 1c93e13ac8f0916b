"""An agent's place in the simulation, as its learner and its strategy are handed it.

Machine code checks no bounds of its own, so every number that they pass in is checked here.
"""

from collections.abc import Sequence
from typing import Any, ClassVar, TypeVar

from sim.compiling.fields import Span, link
from sim.compiling.primitives import (
    Names,
    for_python,
    numbered,
    position,
    refuse,
    refuse_name,
    setting_of,
    whole,
)
from sim.compiling.records import Record
from sim.engine import senses, streams
from sim.engine.layout import NONE, Agent, Mind, Turn, WorldState

Option = TypeVar("Option")


class Seat(Record):
    """Agents and actions are numbered from 0."""

    _world: WorldState = link(WorldState)
    _agent: Agent = link(Agent)
    _turn: Turn = link(Turn)
    _mind: Mind = link(Mind)
    _kept: Any = link(Record)  # the learner or the strategy, with its fields

    _SENSES: ClassVar[Names]

    @property
    def agent(self) -> int:
        return self._agent.index

    @property
    def agent_count(self) -> int:
        return self._world.agent_count

    @property
    def episodes(self) -> int:
        """Return how many episodes this agent has finished with this learner."""
        return self._mind.episodes

    @property
    def evaluating(self) -> bool:
        """Say whether this is the outcome episode, which calls for no exploring."""
        return self._world.evaluating

    @property
    def memory(self) -> Any:
        """Return this agent's copy of `starting_memory`, to read and write by name."""
        return self._kept

    @property
    def weights(self) -> list[float]:
        """Return its strategy's weight on each agent's reward."""
        return [self._mind.weights[agent] for agent in range(self._world.agent_count)]

    @property
    def last_actions(self) -> list[int]:
        """Return the action that each agent took to come here, or −1 as an episode begins."""
        return [agent.action if self._world.episode_step else NONE for agent in self._world.agents]

    def setting(self, name: str) -> Any:
        """Return a setting's present value for this agent."""
        return setting_of(self._mind, name)

    def uniform(self) -> float:
        """Return a number in [0, 1) from the agent's random stream."""
        return streams.uniform(self._turn)

    def below(self, count: int) -> int:
        """Return one of 0 to `count` − 1, by the agent's random stream."""
        if whole(count) < 1:
            refuse("there is nothing to pick from.")
        return streams.below(self._turn, whole(count))

    def pick(self, options: Sequence[Option]) -> Option:
        """Return one of `options`, by the agent's random stream."""
        return options[self.below(len(options))]

    def has_sense(self, name: str) -> bool:
        return position(self._SENSES, name) != NONE

    def _read_sense(self, words: Span[int], name: str, index: int) -> int:
        found, plan = position(self._SENSES, name), self._world.sense_plan
        if found == NONE:
            refuse_name("sense", name, self._SENSES)
        slot = found * senses.MAX_COPIES + among("index", index, senses.MAX_COPIES)
        if plan[slot, senses.LOW] > plan[slot, senses.HIGH]:
            refuse("the sense {} has no index {}.", name, index)
        return _as_declared(self._world, name, index, senses.read_sense(plan, words, slot))


class Payoffs(Seat):
    """What a step paid, as a strategy is handed it."""

    @property
    def rewards(self) -> list[float]:
        """Return all that each agent was paid in this step, by anyone, unmixed."""
        return [agent.reward for agent in self._world.agents]

    @property
    def caused_rewards(self) -> list[float]:
        """Return what this agent's own action paid each agent."""
        return [self._agent.paid[payee] for payee in range(self._world.agent_count)]

    @property
    def received_rewards(self) -> list[float]:
        """Return what each agent's action paid this one."""
        return [agent.paid[self._agent.index] for agent in self._world.agents]

    def given_to(self, agent: int) -> float:
        """Return what this agent's actions have paid another so far in this episode."""
        return self._agent.earned[among("agent", agent, self._world.agent_count)]

    def received_from(self, agent: int) -> float:
        """Return what another's actions have paid this agent so far in this episode."""
        other = self._world.agents[among("agent", agent, self._world.agent_count)]
        return other.earned[self._agent.index]

    @property
    def actions(self) -> list[int]:
        """Return the action that each agent took."""
        return [agent.action for agent in self._world.agents]

    @property
    def terminated(self) -> bool:
        """Say whether the episode came to a true end, so that there is no next value."""
        return self._world.terminated

    @property
    def truncated(self) -> bool:
        """Say whether the episode ran out of steps."""
        return self._world.over and not self._world.terminated

    def weight_on(self, agent: int) -> float:
        return self._mind.weights[among("agent", agent, self._world.agent_count)]

    def set_weight(self, agent: int, weight: float) -> None:
        """Change how much an agent's reward counts for this one, from this step on."""
        if not -1 <= weight <= 1:
            refuse("a weight must be a number from -1 to 1, not {}.", weight)
        self._mind.weights[among("agent", agent, self._world.agent_count)] = weight
        self._weigh()

    def _weigh(self) -> None:
        """Mix the rewards (Mabu's equation 2), and write the parts into the trace."""
        turn, mind, total = self._turn, self._mind, 0.0
        for payee in self._world.agents:
            index = payee.index
            weight = turn.weights[index] = mind.weights[index]
            counted = turn.counted[index] = (
                self._agent.paid[index] if mind.counts_caused else payee.reward
            )
            total += weight * counted
        turn.reward = total

    def _adapt(self) -> None:
        self._kept.adapt(self)


@for_python
def _as_declared(world: Any, name: str, index: int, value: int) -> int:
    """Return a sense's value, which refuses to be compared with its word if it has words."""
    return numbered(value) if world.plan.sensing.senses[name, index].words else value


def among(kind: str, given: Any, count: int) -> int:
    number = whole(given)
    if not 0 <= number < count:
        refuse("there is no {} {}. Use 0 to {}.", kind, given, count - 1)
    return number
