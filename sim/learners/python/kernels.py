"""The built-in learners' rules, compiled for Python to call one at a time."""

from sim.engine import loop as engine
from sim.engine import streams
from sim.engine.compiled import entry_point
from sim.engine.layout import Records, State, Tables
from sim.engine.tables import row_for, slot_of
from sim.learners import base


@entry_point
def uniform(agents: Records, index: int) -> float:
    return streams.uniform(agents[index])


@entry_point
def below(agents: Records, index: int, count: int) -> int:
    return streams.below(agents[index], count)


@entry_point
def choose_action(state: State, index: int, first: int, last: int, epsilon: float) -> None:
    base.choose_action(state.world[0], state.agents[index], first, last, epsilon)


@entry_point
def weigh_rewards(state: State, index: int) -> float:
    """The step's reward, as the agent's strategy mixes it."""
    world, agent = state.world[0], state.agents[index]
    engine.weigh_rewards(world, state.agents, agent, state.minds[index, agent.learner])
    return base.mixed_reward(world, agent, agent.counted[index])


@entry_point
def best_next_value(state: State, index: int, first: int, last: int) -> float:
    return base.best_next_value(state.agents[index], state.tables, first, last)


@entry_point
def update(
    state: State, index: int, table: int, own_reward: float, next_value: float, rate: float
) -> None:
    world, agent = state.world[0], state.agents[index]
    agent.alpha = agent.rates[table] = rate
    base.update(world, agent, state.tables, table, own_reward, next_value, world.terminated)


@entry_point
def find_row(tables: Tables, table: int, low: int, high: int) -> int:
    return int(tables.slots[slot_of(tables, table, low, high)])


@entry_point
def add_row(tables: Tables, table: int, low: int, high: int) -> int:
    return row_for(tables, table, low, high, 0.0)
