"""Which agents gave way to others in an episode, and which did not."""

from functools import lru_cache
from math import inf

from sim.engine.layout import NONE
from sim.worlds.maps import Map


def contested_goals(layout: Map, goals: list[int]) -> tuple[list[int], list[int]]:
    """Return the agents that yielded a goal, and the agents that took a goal.

    An agent yields when it leaves its nearest goal to an agent that started farther from it. An
    agent takes a goal when it claims its own nearest goal, which was also another's nearest.
    """
    distances = _distances(layout)
    yielded, took = set(), set()
    for agent, own in enumerate(distances):
        near = own.index(min(own))
        if own[goals[agent]] > own[near] and near in goals:
            holder = goals.index(near)
            if own[near] < distances[holder][near]:
                yielded.add(agent)
            elif distances[holder][near] == min(distances[holder]):
                took.add(holder)
    return sorted(yielded), sorted(took)


@lru_cache(maxsize=16)
def _distances(layout: Map) -> list[list[float]]:
    """Return the steps from each start to each goal."""
    reached = map(layout.distances, layout.starts)
    return [
        [inf if found[goal] == NONE else found[goal] for goal in layout.goals] for found in reached
    ]
