"""What every method of a learner or a strategy can ask about its agent.

Our compiled code does not check array bounds, so these methods check every number they are given.
"""

import math
from collections.abc import Sequence
from typing import Any, ClassVar, TypeVar

from sim.compiling import primitives
from sim.compiling.primitives import Names, index_of, numbered, refuse, setting_of, whole
from sim.engine import grid, layout, senses, streams
from sim.engine.layout import NONE, OTHERS, Agent, LearnerState, Turn, WorldState
from sim.learners.equations import mixed_reward
from sim.records.fields import Span, link
from sim.records.record import Record, Records

Option = TypeVar("Option")


class AgentContext(Record):
    """One agent's access to the simulation. Agents and actions are numbered from 0."""

    _world: WorldState = link(WorldState)
    _agent: Agent = link(Agent)
    _turn: Turn = link(Turn)
    _turns: Records[Turn] = link(Turn, 1)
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
    def party_count(self) -> int:
        """Return how many parties it tells apart: each agent, or in a crowd itself and the rest."""
        return self._world.party_count

    @property
    def own_party(self) -> int:
        return self.party_of(self._agent.index)

    def party_of(self, agent: int) -> int:
        """Return the party as which it knows an agent. Outside a crowd, that is the same number."""
        return layout.party_of(agent, self._agent.index, self._world.agent_count)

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
        return [
            self._learner_state.weights[self.party_of(each.index)] for each in self._world.agents
        ]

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
        return self._read_sense(self._world.agents[self._checked(agent)].words, name, index)

    def _checked(self, agent: int) -> int:
        return checked_index("agent", agent, self._world.agent_count)

    def _read_sense(self, words: Span[int], name: str, index: int) -> int:
        found, plan = primitives.declared_index("sense", name, self._SENSES), self._world.sense_plan
        slot = found * senses.MAX_COPIES + checked_index("index", index, senses.MAX_COPIES)
        if plan[slot, senses.LOW] > plan[slot, senses.HIGH]:
            refuse("the sense {} has no index {}.", name, index)
        return _guard_words(self._world, name, index, senses.read_sense(plan, words, slot))


class Payoffs(AgentContext):
    """The actions and rewards of a step. A strategy's `adapt` is given this object."""

    _FOR_STRATEGY: ClassVar[bool] = False

    @property
    def rewards(self) -> list[float]:
        """Return all that each agent was paid in this step, by anyone, unmixed."""
        return [agent.reward for agent in self._world.agents]

    @property
    def caused_rewards(self) -> list[float]:
        """Return what this agent's own action paid each agent."""
        return [self._paid(self._agent, payee) for payee in range(self._world.agent_count)]

    @property
    def received_rewards(self) -> list[float]:
        """Return what each agent's action paid this one."""
        return [self._paid(agent, self._agent.index) for agent in self._world.agents]

    def given_to(self, agent: int) -> float:
        """Return what this agent's actions have paid a party so far in this episode."""
        return self._agent.earned[self._party(agent)]

    def received_from(self, agent: int) -> float:
        """Return what a party's actions have paid this agent so far in this episode."""
        party, own = self._party(agent), self._agent
        if not self._world.is_crowd:
            return self._world.agents[party].earned[own.index]
        return own.score - own.earned[layout.ITSELF] if party == OTHERS else own.earned[party]

    def reward_so_far(self, agent: int) -> float:
        """Return all that any agent has been paid in this episode, unmixed."""
        return self._world.agents[self._checked(agent)].score

    def distance_to(self, agent: int) -> int:
        """Return how many rows plus columns away an agent now stands, ignoring walls."""
        here, there = self._agent.cell, self._world.agents[self._checked(agent)].cell
        rows = abs(grid.row_of(here) - grid.row_of(there))
        return rows + abs(grid.column_of(here) - grid.column_of(there))

    def weights_of(self, agent: int) -> tuple[float, float]:
        """Return an agent's weight on itself and its mean on the others, as it played this step."""
        if not self._FOR_STRATEGY:
            refuse("only a strategy can ask for weights_of.")
        turn = self._turns[self._checked(agent)]
        return turn.own_weight, turn.others_weight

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
        return self._learner_state.weights[self._party(agent)]

    def set_weight(self, agent: int, weight: float) -> None:
        """Change how much a party's reward counts for this agent, from this step on."""
        if not -1 <= weight <= 1:
            refuse("a weight must be a number from -1 to 1, not {}.", weight)
        self._learner_state.weights[self._party(agent)] = weight
        self._mix_rewards()

    def _party(self, given: int) -> int:
        if self._world.is_crowd:
            return checked_index("party", given, self._world.party_count)
        return checked_index("agent", given, self._world.party_count)

    def _paid(self, causer: Agent, payee: int) -> float:
        """Return what one agent's last action paid another."""
        if self._world.is_crowd and payee != causer.index and payee != causer._payee:
            if causer._payee == layout.SEVERAL:
                refuse("in a crowd, only the sum is kept of what one action pays several others.")
            return 0.0
        return causer.paid[layout.party_of(payee, causer.index, self._world.agent_count)]

    def _mix_rewards(self) -> None:
        """Put each party's weight and counted reward into the trace, and mix them."""
        turn, learner_state, world = self._turn, self._learner_state, self._world
        for party in range(world.party_count):
            turn.weights[party] = learner_state.weights[party]
            caused = self._agent.paid[party]
            turn.counted[party] = caused if learner_state.counts_caused else self._reward_of(party)
        turn.reward = mixed_reward(turn.weights, turn.counted, world.party_count)

    def _reward_of(self, party: int) -> float:
        world, own = self._world, self._agent.reward
        if not world.is_crowd:
            return world.agents[party].reward
        return world._total_reward - own if party == OTHERS else own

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
