"""The one loop under the window, training and experiments: all choose, all act, all learn."""

import numpy as np

from sim import learners, worlds
from sim.engine import events
from sim.engine.compiled import entry_point, rule
from sim.engine.curves import record_episode
from sim.engine.layout import MAX_ACTIONS, MAX_TABLES, NONE, STEERED, Record, Records, State, Tables
from sim.engine.streams import GOLDEN
from sim.engine.tables import row_for, table_number, view_of
from sim.engine.watches import check
from sim.support.settings import CAUSED

# The phases of a step. BEGIN starts a new episode if the last is over.
BEGIN, CHOOSE, ACT, LEARN = 1, 2, 4, 8
WHOLE_STEP = BEGIN | CHOOSE | ACT | LEARN

# Why `advance` returned.
DONE, WATCHED, NEEDS_ROOM = range(3)


@entry_point
def advance(state: State, steps: int, last_episode: int, phases: int, watches: Records) -> int:
    """Run `phases` of up to `steps` steps, and none once `last_episode` has ended."""
    world, agents, minds, tables = state.world[0], state.agents, state.minds, state.tables
    for _ in range(steps):
        if phases & BEGIN:
            if world.episode >= last_episode:
                break
            if tables.used[0] + rows_for_a_step(world) > len(tables.rows):
                return NEEDS_ROOM
            if world.over:
                worlds.reset(world, agents, state.terrain)
            if world.stale:
                _observe(state)
        if phases & CHOOSE:
            for agent in agents:
                _choose(world, agent, minds[agent.index, agent.learner], tables)
        if phases & ACT:
            for agent in agents:
                steer(world, agent)
            worlds.act(world, agents, state.terrain)
            _observe(state)
        if phases & LEARN:
            if not world.evaluating:
                for agent in agents:
                    _learn(world, agents, agent, minds[agent.index, agent.learner], tables)
            if world.over:
                close_episode(state)
            if check(world, agents, watches):
                return WATCHED
    return DONE


@rule
def close_episode(state: State) -> None:
    world = state.world[0]
    record_episode(world, state.agents, state.curve, state.recent)
    world.episode += 1


@rule
def rows_for_a_step(world: Record) -> int:
    """The most that a step can add: each table's state before it and after it."""
    return int(2 * MAX_TABLES * world.agent_count)


@rule
def _observe(state: State) -> None:
    """Find each agent's rows once, for both this step's update and the next step's choice."""
    world = state.world[0]
    for agent in state.agents:
        if not (world.stale or worlds.may_see_change(state.agents, agent)):
            continue
        worlds.sense(world, state.agents, state.terrain, agent)
        mind = state.minds[agent.index, agent.learner]
        for table in range(mind.table_count):
            view = view_of(mind.first_view, table)
            agent.next_rows[table] = row_for(
                state.tables,
                table_number(agent.learner, agent.index, view),
                agent.keys[view, 0],
                agent.keys[view, 1],
                mind.initial_value,
            )
    world.stale = False


@rule
def _choose(world: Record, agent: Record, mind: Record, tables: Tables) -> None:
    agent.events = agent.updated = agent.ended = 0
    agent.chooser = agent.learner
    agent.first_view = mind.first_view
    agent.table_count = mind.table_count
    agent.allowed = agent.legal
    for table in range(mind.table_count):
        agent.rows[table] = agent.next_rows[table]
        row = tables.rows[agent.rows[table]]
        row.visits += 1
        agent.saw[table, 0] = row.key[0]
        agent.saw[table, 1] = row.key[1]
        for action in range(MAX_ACTIONS):
            agent.values[table, action] = row.values[action]
    learners.choose(world, agent, mind)
    mind.last_step = world.step + 1


@rule
def steer(world: Record, agent: Record) -> None:
    """Put an action given from outside in place of the learner's, which then learns from it."""
    if agent.steered != NONE:
        idle = world.action_count - 1
        agent.action = agent.steered if agent.legal >> agent.steered & 1 else idle
        agent.manner = STEERED
        agent.events &= ~events.EXPLORED
        agent.steered = NONE
    world.moves = (world.moves + np.uint64(agent.action + 1)) * GOLDEN


@rule
def weigh_rewards(world: Record, agents: Records, agent: Record, mind: Record) -> None:
    """Write into the trace all that an update will use."""
    agent.alpha = mind.alpha
    agent.gamma = mind.gamma
    caused = mind.credit_choice == CAUSED
    for payee in range(world.agent_count):
        agent.weights[payee] = mind.weights[payee]
        agent.counted[payee] = agent.paid[payee] if caused else agents[payee].reward


@rule
def _learn(world: Record, agents: Records, agent: Record, mind: Record, tables: Tables) -> None:
    weigh_rewards(world, agents, agent, mind)
    learners.learn(world, agent, mind, tables)
    if world.over:
        learners.end_episode(world, agent, mind)
