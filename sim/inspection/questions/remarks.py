"""What stands out in an agent's habits? These sentences sum up other questions' answers."""

import math
from typing import NamedTuple

import numpy as np

from sim.inspection.questions.endings import Ending
from sim.inspection.questions.events import EventCounts
from sim.inspection.questions.routes import AgentRoutes
from sim.inspection.wording import episode_range, figure
from sim.running.simulation import Simulation
from sim.support.errors import counted
from sim.worlds.contract.building import AnyWorld
from sim.worlds.maps import Position

_DETOUR = 1.5  # A route is a detour if it takes this many times the distance.
_MAIN_SHARE = 0.6  # of the reward, for an event to count as its main source


class Remark(NamedTuple):
    headline: str
    detail: str = ""
    cell: Position | None = None  # that the remark is about


def on_places(world: AnyWorld, agent: int, routes: AgentRoutes) -> Remark | None:
    """Name a numbered place that the agent never entered. The agent's own places come first."""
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
    """Name the event that brings the agent most of its reward, if there are several events."""
    events = [each for each in world.events if not each.failure]
    if len(events) < 2 or counts.gains <= 0:
        return ""
    main = max(events, key=lambda each: counts.rewards[each.name])
    if (share := counts.rewards[main.name] / counts.gains) < _MAIN_SHARE:
        return ""
    return f"{math.floor(100 * min(share, 1) + 1e-9)}% of its reward came when it {main.words}."


def on_costs(simulation: Simulation, agent: int) -> str:
    """Give the agent's two lowest goal costs, if its learner picks an aim by such costs."""
    name, world = simulation.learner(agent).code.goal_costs, simulation.world
    if not name:
        return ""
    costs = np.ravel(simulation.memory(agent)[name])[: world.goal_count].tolist()
    least = sorted(enumerate(costs), key=lambda each: each[1])[:2]
    listed = " and ".join(f"{figure(cost)} for {world.goal_name(goal)}" for goal, cost in least)
    return f"Its {name} is now {listed}, and it prefers the least." if least else ""


def on_endings(agent: str, endings: list[Ending]) -> Remark | None:
    """Compare the agent's two commonest endings, and name any detour that delays them."""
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
