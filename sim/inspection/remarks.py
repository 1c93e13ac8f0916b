"""Sentences on what stands out in an agent's habits. Each is made from the run's own numbers."""

import math
from typing import NamedTuple

import numpy as np

from sim.inspection.endings import Ending
from sim.inspection.episodes import EventCounts
from sim.inspection.routes import Routes
from sim.inspection.wording import counted, episode_range, figure
from sim.running.simulation import Simulation
from sim.worlds.building import AnyWorld
from sim.worlds.maps import Position

_DETOUR = 1.5  # times the distance
_MOST_OF_IT = 0.6


class Remark(NamedTuple):
    headline: str
    detail: str = ""
    cell: Position | None = None  # that it is about


def on_places(world: AnyWorld, agent: int, routes: Routes) -> Remark | None:
    """Name a place that the map fixes and that the agent never entered, its own before others."""
    places = [
        (not (thing.owned and number == agent), cell, thing)
        for thing in world.legend
        if len(thing.characters) > 1
        for number, character in enumerate(thing.characters)
        for cell in world.layout.find(character)
        if not routes.entries[cell]
    ]
    if not places:
        return None
    foreign, cell, thing = min(places, key=lambda each: each[:2])
    return Remark(
        f"{routes.agent} never entered {'the' if foreign else 'its own'} {thing.name} at {cell}, "
        f"in {episode_range(*routes.episodes)}.",
        "So none of those steps has shown it what that is worth.",
        cell,
    )


def on_rewards(world: AnyWorld, counts: EventCounts) -> str:
    """Name the event that brings the agent most of its reward, if one of several does."""
    events = [each for each in world.events if not each.failure]
    if len(events) < 2 or counts.gains <= 0:
        return ""
    main = max(events, key=lambda each: counts.rewards[each.name])
    if (share := counts.rewards[main.name] / counts.gains) < _MOST_OF_IT:
        return ""
    return f"{math.floor(100 * min(share, 1) + 1e-9)}% of its reward came when it {main.words}."


def on_costs(simulation: Simulation, agent: int) -> str:
    """Give the two least of the costs by which the agent picks its aim, if it keeps such."""
    name, world = simulation.learner(agent).code.goal_costs, simulation.world
    if not name:
        return ""
    costs = np.ravel(simulation.memory(agent)[name])[: world.goal_count].tolist()
    least = sorted(enumerate(costs), key=lambda each: each[1])[:2]
    listed = " and ".join(f"{figure(cost)} for {world.goal_name(goal)}" for goal, cost in least)
    return f"Its {name} is now {listed}, and it prefers the least." * bool(least)


def on_endings(agent: str, endings: list[Ending]) -> Remark | None:
    """Compare the agent's two commonest endings, and name a detour that holds one of them up."""
    if not endings:
        return None
    usual, *others = endings[:2]
    detail = f"An episode takes {counted(usual.steps, 'step')} when {agent} takes {usual.goal}"
    detail += "".join(f", and {each.steps:,} when it takes {each.goal}" for each in others) + "."
    for each in sorted(endings[:2], key=lambda each: -each.steps):
        if each.distance and each.last_steps >= _DETOUR * each.distance:
            return Remark(
                f"{each.last_agent} takes {each.last_steps:,} steps to {each.last_goal}, "
                f"which is only {counted(each.distance, 'cell')} from its start.",
                detail,
            )
    return Remark("", detail)
