"""Mabu's world: robots on limited energy bring trash to collecting places.

Robots act in a random order and block each other. Entering a trash cell with a free hand picks
the piece up. Entering a place delivers all that is held, and pays the place's owner. A step that
ends on a charger restores some energy. What a robot sees is in garbage_senses.py.
"""

from sim.engine import events
from sim.engine.compiled import rule
from sim.engine.grid import (
    CHARGER,
    CONTENT,
    FIRST_GOAL,
    NOTHING,
    OBSTACLE,
    OCCUPIED,
    TRASH,
    neighbour,
)
from sim.engine.layout import NONE, Record, Records, Terrain, agent_label
from sim.engine.streams import below
from sim.support.errors import UserError
from sim.support.settings import Setting, reward_setting
from sim.worlds import maps
from sim.worlds.base import World, pay

FORWARD, TURN_RIGHT, TURN_LEFT, WAIT = range(4)
_MOST_ENERGY = 1_000_000


@rule
def reset(world: Record, agents: Records, terrain: Terrain) -> None:
    """Put the trash back, and move the robots' marks from where they are to their starts."""
    for cell in terrain.trash:
        terrain.cells[cell] = TRASH
    for agent in agents:
        terrain.cells[agent.cell] &= CONTENT
    for agent in agents:
        terrain.cells[world.starts[agent.index]] |= OCCUPIED
        agent.energy = world.energy
        agent.searched_from = NONE


@rule
def act(world: Record, agents: Records, terrain: Terrain) -> None:
    for index in range(world.agent_count):
        other = below(world, index + 1)
        world.order[index] = world.order[other]
        world.order[other] = index
    for turn in range(world.agent_count):
        agent = agents[world.order[turn]]
        _perform(world, agents, terrain, agent)
        charging = terrain.cells[agent.cell] & CONTENT == CHARGER
        if charging:
            _charge(world, agents, agent)
        stranded = not charging and agent.energy < world.forward_cost
        if stranded and not agent.stranded:
            agent.events |= events.STRANDED
        agent.stranded = stranded


@rule
def _perform(world: Record, agents: Records, terrain: Terrain, agent: Record) -> None:
    cost = world.turn_cost
    if agent.action == FORWARD:
        cost = world.forward_cost
    elif agent.action == WAIT:
        cost = world.wait_cost
    if cost > agent.energy:
        agent.events |= events.TOO_TIRED
        return
    agent.energy -= cost
    if agent.action == FORWARD:
        _go_forward(world, agents, terrain, agent)
    elif agent.action != WAIT:
        agent.heading = (agent.heading + (1 if agent.action == TURN_RIGHT else 3)) & 3


@rule
def _go_forward(world: Record, agents: Records, terrain: Terrain, agent: Record) -> None:
    ahead = neighbour(agent.cell, agent.heading)
    content = int(terrain.cells[ahead])
    if content == OBSTACLE or content & OCCUPIED:
        agent.events |= events.BLOCKED_BY_WALL if content == OBSTACLE else events.BLOCKED_BY_AGENT
        return
    if content == TRASH and agent.held < world.capacity:
        content = NOTHING
        agent.held += 1
        agent.events |= events.PICKED_UP
        _pay_for_chore(world, agents, agent, world.pickup_reward)
    elif content >= FIRST_GOAL and agent.held:
        _deliver(world, agents, agent, content - FIRST_GOAL)
    terrain.cells[agent.cell] &= CONTENT
    terrain.cells[ahead] = content | OCCUPIED
    agent.cell = ahead
    agent.events |= events.MOVED


@rule
def _deliver(world: Record, agents: Records, agent: Record, owner: int) -> None:
    amount = agent.held * world.delivery_reward
    pay(agents, agent, owner, amount)
    agent.goal_pay[owner] += amount
    agents[owner].delivered += agent.held
    agent.held = 0
    agent.events |= events.DELIVERED_OWN if owner == agent.index else events.DELIVERED_OTHER


@rule
def _charge(world: Record, agents: Records, agent: Record) -> None:
    gained = min(world.charge_rate, world.energy - agent.energy)
    if gained > 0:
        agent.energy += gained
        agent.events |= events.CHARGED
        _pay_for_chore(world, agents, agent, gained * world.charge_reward)


@rule
def _pay_for_chore(world: Record, agents: Records, agent: Record, amount: float) -> None:
    """Picking up and charging pay the same whichever place a robot works for."""
    pay(agents, agent, agent.index, amount)
    for place in range(world.goal_count):
        agent.goal_pay[place] += amount


@rule
def undelivered(agents: Records, terrain: Terrain) -> int:
    left = len(terrain.trash)
    for agent in agents:
        left -= agent.delivered
    return left


def _check_map(layout: maps.Map) -> None:
    places, agents = len(layout.goals), len(layout.starts)
    if places < agents:
        raise UserError(
            f"agent {agent_label(places)} has no collecting place. Add a '{places + 1}'."
        )
    if places > agents:
        raise UserError(
            f"place '{agents + 1}' has no owner. "
            f"Remove it, or add a start '{agent_label(agents).lower()}'."
        )


def _task_names(layout: maps.Map) -> list[str]:
    return [f"for {agent_label(owner)}'s benefit" for owner in range(len(layout.goals))] + [
        "charging"
    ]


GARBAGE = World(
    name="garbage",
    task="Robots on limited energy bring trash to places; each pays its owner.",
    actions=("forward", "right", "left", "wait"),
    default_learner="symbiotic",
    settings=(
        Setting("energy", "a full battery, as at the start", 100, 1, _MOST_ENERGY, fixed=True),
        Setting("forward_cost", "energy to go forward, blocked or not", 3, 0, _MOST_ENERGY),
        Setting("turn_cost", "energy to turn", 1, 0, _MOST_ENERGY),
        Setting("wait_cost", "energy to wait", 0, 0, _MOST_ENERGY),
        Setting("charge_rate", "most energy gained in a step on a charger", 10, 0, _MOST_ENERGY),
        Setting("low_energy", "energy below this is seen as low", 30, 0, _MOST_ENERGY),
        Setting("high_energy", "energy above this is seen as high", 70, 0, _MOST_ENERGY),
        Setting("capacity", "pieces that a robot can hold", 2, 1, 99, fixed=True),
        reward_setting("pickup_reward", "pay for picking up a piece", 10.0),
        reward_setting("delivery_reward", "pay to a place's owner for each piece", 100.0),
        reward_setting("charge_reward", "pay for each unit of energy gained", 0.1),
    ),
    check_map=_check_map,
    goal_name=lambda owner: f"{agent_label(owner)}'s place",
    task_names=_task_names,
)
