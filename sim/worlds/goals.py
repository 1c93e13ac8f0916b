"""Nagayuki's world: each agent must claim a goal, and the episode ends when all have.

Agents move at once and may share a cell. Entering a free goal claims it and pays the agent,
which then stays there. Agents that enter one together draw lots. A claimed goal is floor.
"""

import numpy as np

from sim.engine import events
from sim.engine.compiled import rule
from sim.engine.grid import CELL_BITS, EAST, FIRST_GOAL, NORTH, OBSTACLE, SOUTH, WEST, neighbour
from sim.engine.layout import FULL_VIEW, NONE, OWN_VIEW, Record, Records, Terrain
from sim.engine.streams import one_of
from sim.support.errors import UserError
from sim.support.settings import reward_setting
from sim.worlds import maps
from sim.worlds.base import World, pay

UP, DOWN, LEFT, RIGHT, STAY = range(5)
HEADINGS = np.array([NORTH, SOUTH, WEST, EAST])  # of the four moves
CELLS_PER_WORD = 64 // CELL_BITS


@rule
def act(world: Record, agents: Records, terrain: Terrain) -> None:
    for agent in agents:
        if agent.action != STAY and agent.legal >> agent.action & 1:
            agent.heading = HEADINGS[agent.action]
            agent.cell = neighbour(agent.cell, agent.heading)
            agent.events |= events.MOVED
    for agent in agents:
        goal = int(terrain.cells[agent.cell]) - FIRST_GOAL
        if goal >= 0:
            agent.goal_pay[goal] = world.goal_reward
            agent.goals_ended |= 1 << goal
            if world.free_goals >> goal & 1:
                _claim(world, agents, goal)


@rule
def _claim(world: Record, agents: Records, goal: int) -> None:
    arrivals = 0
    for agent in agents:
        if agent.cell == world.goal_cells[goal]:
            arrivals |= 1 << agent.index
    winner = agents[one_of(world, arrivals)]
    winner.goal = goal
    winner.goals_ended = (1 << world.goal_count) - 1
    winner.events |= events.CLAIMED
    world.free_goals &= ~(1 << goal)
    pay(agents, winner, winner.index, world.goal_reward)
    world.terminated = True
    for agent in agents:
        world.terminated &= agent.goal != NONE


@rule
def sense(world: Record, agents: Records, terrain: Terrain, agent: Record) -> None:
    """The full view is every agent's cell. Each other view is the agent's own."""
    low = high = 0
    for index in range(min(world.agent_count, CELLS_PER_WORD)):
        low |= agents[index].cell << index * CELL_BITS
    for index in range(CELLS_PER_WORD, world.agent_count):
        high |= agents[index].cell << (index - CELLS_PER_WORD) * CELL_BITS
    agent.keys[FULL_VIEW, 0], agent.keys[FULL_VIEW, 1] = low, high
    agent.keys[OWN_VIEW, 0] = agent.cell
    for goal in range(world.goal_count):
        agent.keys[goal, 0] = agent.cell
    legal = 1 << STAY
    if agent.goal == NONE:
        for action in range(STAY):
            legal |= (
                int(terrain.cells[neighbour(agent.cell, HEADINGS[action])] != OBSTACLE) << action
            )
    agent.legal = legal


def _check_map(layout: maps.Map) -> None:
    for character in maps.TRASH + maps.CHARGER:
        if cells := layout.find(character):
            raise UserError(
                f"{maps.describe_place(cells[0])} is {character!r}, which the goals world lacks. "
                'Remove it, or set world = "garbage".'
            )
    if len(layout.goals) < len(layout.starts):
        raise UserError(
            f"every agent needs a goal, and goal '{len(layout.goals) + 1}' is missing. Add it."
        )


def _goal_name(goal: int) -> str:
    return f"goal {goal + 1}"


GOALS = World(
    name="goals",
    task="Each agent must claim a goal, and the group is done when the last has.",
    actions=("up", "down", "left", "right", "stay"),
    default_learner="sociality",
    settings=(reward_setting("goal_reward", "pay for claiming a goal", 1.0),),
    check_map=_check_map,
    goal_name=_goal_name,
    task_names=lambda layout: [f"for {_goal_name(goal)}" for goal in range(len(layout.goals))],
)
