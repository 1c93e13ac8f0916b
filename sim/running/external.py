"""A world driven from outside, with no learner in it: actions go in, plain numbers come out."""

import numpy as np
from numpy.typing import NDArray

from sim import worlds
from sim.engine import grid
from sim.engine import loop as engine
from sim.engine.compiled import entry_point, rule
from sim.engine.layout import FULL_VIEW, Record, Records, State
from sim.scenarios.scenario import Scenario
from sim.worlds import garbage_senses as senses

Integers = NDArray[np.int64]

GOING_ON, TERMINATED, TRUNCATED = range(3)


def input_sizes(scenario: Scenario) -> list[int]:
    """How many values each input of the full view can take."""
    count = len(scenario.agents)
    if scenario.world_name == "goals":
        return [scenario.map.height, scenario.map.width] * count
    sides, held = len(senses.TURNS), int(scenario.value("capacity")) + 1
    return [grid.FIRST_GOAL + count] * sides + [sides] * (2 + count) + [held, senses.HIGH + 1]


@entry_point
def reset(state: State, inputs: Integers, masks: NDArray[np.int8]) -> None:
    """Start an episode. `inputs` and `masks` get a row for each agent."""
    worlds.reset(state.world[0], state.agents, state.terrain)
    for agent in state.agents:
        agent.events = 0
        agent.cell_before = agent.cell
    _report(state, inputs, masks)


@entry_point
def step(
    state: State,
    actions: Integers,
    inputs: Integers,
    masks: NDArray[np.int8],
    rewards: NDArray[np.float64],
) -> int:
    """A row of `rewards` gets what the agent's action paid each agent, then all that it got."""
    world = state.world[0]
    for agent in state.agents:
        agent.events = 0
        agent.steered = actions[agent.index]
        engine.steer(world, agent)
    worlds.act(world, state.agents, state.terrain)
    _report(state, inputs, masks)
    for agent in state.agents:
        for payee in range(world.agent_count):
            rewards[agent.index, payee] = agent.paid[payee]
        rewards[agent.index, world.agent_count] = agent.reward
    if not world.over:
        return GOING_ON
    engine.close_episode(state)
    return TERMINATED if world.terminated else TRUNCATED


@rule
def _report(state: State, inputs: Integers, masks: NDArray[np.int8]) -> None:
    world = state.world[0]
    for agent in state.agents:
        worlds.sense(world, state.agents, state.terrain, agent)
        for action in range(world.action_count):
            masks[agent.index, action] = agent.legal >> action & 1
        if world.kind == worlds.GOALS_KIND:
            _goals_inputs(world, state.agents, agent.index, inputs[agent.index])
        else:
            _garbage_inputs(world, agent.keys[FULL_VIEW, 0], inputs[agent.index])


@rule
def _goals_inputs(world: Record, agents: Records, first: int, inputs: Integers) -> None:
    """Its own cell comes first, so that agents which share a policy can tell who they are."""
    for place in range(world.agent_count):
        cell = agents[(first + place) % world.agent_count].cell
        inputs[2 * place] = grid.row_of(cell)
        inputs[2 * place + 1] = grid.column_of(cell)


@rule
def _garbage_inputs(world: Record, key: int, inputs: Integers) -> None:
    """In the order of Mabu's Table 1."""
    for side in range(4):
        inputs[side] = key >> senses.CELLS_AT + 4 * side & 15
    inputs[4] = key >> senses.TRASH_AT & 3
    inputs[5] = key >> senses.CHARGER_AT & 3
    for place in range(world.goal_count):
        inputs[6 + place] = key >> senses.PLACES_AT + 2 * place & 3
    inputs[-2] = key >> senses.HELD_AT & 0xFF
    inputs[-1] = key >> senses.ENERGY_AT & 3
