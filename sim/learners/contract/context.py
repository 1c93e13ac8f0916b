"""What every method of a learner or a strategy can ask about its agent.

Our compiled code does not check array bounds, so these methods check every number they are given.
"""

import math
from collections.abc import Sequence
from typing import Any, ClassVar, TypeVar

from sim.compiling import primitives
from sim.compiling.primitives import Names, index_of, numbered, refuse, setting_of, whole
from sim.engine import senses, streams
from sim.engine.layout import NONE, Agent, LearnerState, Turn, WorldState
from sim.learners.equations import mixed_reward
from sim.records.fields import Span, link
from sim.records.record import Record

Option = TypeVar("Option")


class AgentContext(Record):
    """One agent's access to the simulation. Agents and actions are numbered from 0."""

    _world: WorldState = link(WorldState)
    _agent: Agent = link(Agent)
    _turn: Turn = link(Turn)
    _learner_state: LearnerState = link(LearnerState)
    _instance: Any = link(Record)  # this agent's instance of the learner or the strategy
    shared: Any = link(Record)  # the learner's `shared_arrays`
    own: Any = link(Record)  # and its `own_arrays`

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
        return self._learner_state.episodes

    @property
    def evaluating(self) -> bool:
        """Say whether this is the outcome episode, in which agents should not explore."""
        return self._world.evaluating

    @property
    def memory(self) -> Any:
        """Return this agent's copy of `starting_memory`, to read and write by name."""
        return self._instance

    @property
    def weights(self) -> list[float]:
        """Return its strategy's weight on each agent's reward."""
        return [self._learner_state.weights[agent] for agent in range(self._world.agent_count)]

    @property
    def last_actions(self) -> list[int]:
        """Return each agent's action in the step before, or −1 at the start of an episode."""
        return [agent.action if self._world.episode_step else NONE for agent in self._world.agents]

    def setting(self, name: str) -> Any:
        """Return a setting's present value for this agent."""
        return setting_of(self._learner_state, name)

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
        return index_of(self._SENSES, name) != NONE

    def sense_of(self, agent: int, name: str, index: int = 0) -> int:
        """Return what `sense` gives any agent. Only centralised training should need this."""
        other = self._world.agents[checked_index("agent", agent, self._world.agent_count)]
        return self._read_sense(other.words, name, index)

    def _read_sense(self, words: Span[int], name: str, index: int) -> int:
        found, plan = primitives.declared_index("sense", name, self._SENSES), self._world.sense_plan
        slot = found * senses.MAX_COPIES + checked_index("index", index, senses.MAX_COPIES)
        if plan[slot, senses.LOW] > plan[slot, senses.HIGH]:
            refuse("the sense {} has no index {}.", name, index)
        return _guard_words(self._world, name, index, senses.read_sense(plan, words, slot))


class Payoffs(AgentContext):
    """The actions and rewards of a step. A strategy's `adapt` is given this object."""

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
        """Return what this agent's actions have paid another agent so far in this episode."""
        return self._agent.earned[checked_index("agent", agent, self._world.agent_count)]

    def received_from(self, agent: int) -> float:
        """Return what another agent's actions have paid this agent so far in this episode."""
        other = self._world.agents[checked_index("agent", agent, self._world.agent_count)]
        return other.earned[self._agent.index]

    @property
    def actions(self) -> list[int]:
        """Return the action that each agent took."""
        return [agent.action for agent in self._world.agents]

    @property
    def terminated(self) -> bool:
        """Say whether the rules ended the episode, so that there is no next value."""
        return self._world.terminated

    @property
    def truncated(self) -> bool:
        """Say whether the episode ran out of steps."""
        return self._world.over and not self._world.terminated

    def weight_on(self, agent: int) -> float:
        return self._learner_state.weights[checked_index("agent", agent, self._world.agent_count)]

    def set_weight(self, agent: int, weight: float) -> None:
        """Change how much an agent's reward counts for this one, from this step on."""
        if not -1 <= weight <= 1:
            refuse("a weight must be a number from -1 to 1, not {}.", weight)
        self._learner_state.weights[checked_index("agent", agent, self._world.agent_count)] = weight
        self._mix_rewards()

    def _mix_rewards(self) -> None:
        """Put each agent's weight and counted reward into the trace, and mix them."""
        turn, learner_state = self._turn, self._learner_state
        for payee in self._world.agents:
            index = payee.index
            turn.weights[index] = learner_state.weights[index]
            caused = self._agent.paid[index]
            turn.counted[index] = caused if learner_state.counts_caused else payee.reward
        turn.reward = mixed_reward(turn.weights, turn.counted, self._world.agent_count)

    def _adapt(self) -> None:
        self._instance.adapt(self)


@primitives.for_python
def _guard_words(world: Any, name: str, index: int, value: int) -> int:
    """Return a sense's value. If the sense has words, comparing the value with text raises."""
    return numbered(value) if world.plan.sensing.senses[name, index].words else value


def checked_index(kind: str, given: Any, count: int) -> int:
    """Return `given`, or raise if it is not a whole number from 0 to `count` − 1."""
    number = whole(given)
    if not 0 <= number < count:
        refuse("there is no {} {}. Use 0 to {}.", kind, given, count - 1)
    return number


def finite(name: str, given: float) -> float:
    """Return `given` as a float, or raise if it is infinite or NaN."""
    if not math.isfinite(given):
        refuse("{} must be a finite number, not {}.", name, given)
    return float(given)
