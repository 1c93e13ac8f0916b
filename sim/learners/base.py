"""What the learners share: their description, ε-greedy choice and the Q-learning update."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace

import numpy as np
from numpy.typing import NDArray

from sim.engine import events
from sim.engine.compiled import rule
from sim.engine.layout import (
    EXPLORING,
    GREEDY,
    MAX_ACTIONS,
    ONLY_CHOICE,
    TIE,
    Field,
    Record,
    Tables,
)
from sim.engine.streams import one_of, uniform
from sim.support.settings import Default, Setting, Value

# A schedule would stall among the subnormal numbers, whose arithmetic is slow.
_NEGLIGIBLE = 1e-300
_EVERY_ACTION = (1 << MAX_ACTIONS) - 1
# For each set of legal actions, what to add to each value. Adding is quicker than branching.
_PENALTIES = np.where(
    np.arange(_EVERY_ACTION + 1)[:, None] >> np.arange(MAX_ACTIONS) & 1, 0, -np.inf
)


@dataclass(frozen=True)
class Learner:
    name: str
    title: str
    idea: str  # for someone who has read neither paper
    default_strategy: str
    views: Callable[[Record, Record], range]  # of (world, mind): it keeps a table for each
    settings: tuple[Setting, ...] = ()
    defaults: Mapping[str, Default] = field(default_factory=dict)  # in place of the usual ones
    memory: list[Field] = field(default_factory=list)  # kept in its mind, beside the tables
    trace: list[Field] = field(default_factory=list)  # written to the agent, for the inspector

    def default_of(self, setting: Setting, world: str) -> Value:
        own = self.defaults.get(setting.name, setting.default)
        return replace(setting, default=own).default_in(world)


@rule
def best_value(values: NDArray[np.float64], legal: int) -> float:
    best = -np.inf
    for action in range(MAX_ACTIONS):
        value = values[action] + _PENALTIES[legal & _EVERY_ACTION, action]
        best = value if value > best else best
    return best


@rule
def choose_action(world: Record, agent: Record, first: int, last: int, epsilon: float) -> None:
    """The best (table, action) pair of tables `first` to `last`; exploring replaces the action."""
    best, pairs = -np.inf, 0  # a bit for each pair that ties for best
    for table in range(first, last + 1):
        values = agent.values[table]
        highest, actions = best_value(values, agent.legal), 0
        for action in range(MAX_ACTIONS):
            actions |= int(values[action] == highest) << action
        pairs *= highest <= best
        pairs |= (actions & agent.legal) * (highest >= best) << table * MAX_ACTIONS
        best = highest if highest > best else best
    agent.table, agent.best_action = divmod(one_of(agent, pairs), MAX_ACTIONS)
    agent.action = agent.best_action
    agent.manner = TIE if pairs & (pairs - 1) else GREEDY
    agent.epsilon = 0.0 if world.evaluating else epsilon
    if not agent.legal & (agent.legal - 1):
        agent.manner = ONLY_CHOICE
    elif uniform(agent) < agent.epsilon:
        agent.action = one_of(agent, agent.legal)
        agent.manner = EXPLORING
        agent.events |= events.EXPLORED


@rule
def best_next_value(agent: Record, tables: Tables, first: int, last: int) -> float:
    """The highest value of a legal action in the new state, over tables `first` to `last`."""
    best = -np.inf
    for table in range(first, last + 1):
        best = max(best, best_value(tables.rows[agent.next_rows[table]].values, agent.legal))
    return best


@rule
def mixed_reward(world: Record, agent: Record, own_reward: float) -> float:
    """Mabu's equation 2: each agent's reward times the strategy's weight on it."""
    total = 0.0
    for payee in range(world.agent_count):
        total += agent.weights[payee] * (
            own_reward if payee == agent.index else agent.counted[payee]
        )
    return total


@rule
def update(
    world: Record,
    agent: Record,
    tables: Tables,
    table: int,
    own_reward: float,
    next_value: float,
    ended: bool,
) -> None:
    """Q ← Q + α (r + γ max Q′ − Q): Mabu's equation 1, and Nagayuki's equation 3."""
    row = tables.rows[agent.rows[table]]
    if ended:
        next_value = 0.0
        agent.ended |= 1 << table
    reward = mixed_reward(world, agent, own_reward)
    target = reward + agent.gamma * next_value
    value = row.values[agent.action]
    value += agent.alpha * (target - value)
    if agent.alpha:
        row.values[agent.action] = value
        row.written[agent.action] = world.step

    agent.updated |= 1 << table
    agent.own_reward[table] = own_reward
    agent.mixed_reward[table] = reward
    agent.next_value[table] = next_value
    agent.target[table] = target
    agent.new_value[table] = value


@rule
def decayed(value: float, factor: float) -> float:
    """One episode further along a schedule."""
    value *= factor
    return value if abs(value) > _NEGLIGIBLE else 0.0
