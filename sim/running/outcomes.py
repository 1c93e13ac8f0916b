"""What a run, or one episode, came to."""

from functools import lru_cache
from typing import Any

from sim.engine.curves import recent_episodes
from sim.engine.layout import NONE, agent_label
from sim.running.simulation import FOREVER, Simulation
from sim.worlds.maps import Map

Outcome = dict[str, Any]


def play_outcome(simulation: Simulation) -> Simulation:
    """A copy that has played one more episode, with no exploring and no learning."""
    twin = simulation.outcome_copy()
    twin.advance(FOREVER, twin.episodes + 1)
    return twin


def outcome(simulation: Simulation) -> Outcome:
    """Goals: who claims what in the outcome episode. Garbage: the latest mean deliveries."""
    if simulation.scenario.world_name == "goals":
        played = play_outcome(simulation)
        goals = [None if goal == NONE else goal + 1 for goal in played.agents["goal"].tolist()]
        return {"goals": goals, "steps": int(played.world.episode_step)}
    delivered = recent_episodes(simulation.state).delivered
    return {"delivered": (delivered.sum(axis=0) / max(len(delivered), 1)).tolist()}


def describe_episode(simulation: Simulation) -> str:
    """The result of the episode on show, as a caption."""
    agents, steps = simulation.agents, int(simulation.world.episode_step)
    if simulation.scenario.world_name == "garbage":
        delivered = (
            f"{agents['delivered'].sum()} of {len(simulation.state.terrain.trash)} delivered"
        )
        stranded = [agent.index for agent in agents if agent.stranded]
        return f"{delivered}; {_names(stranded)} stranded" if stranded else delivered
    length = f"{steps:,} step{'s' * (steps != 1)}"
    goals = agents["goal"].tolist()
    if NONE in goals:
        lost = [agent for agent, goal in enumerate(goals) if goal == NONE]
        return f"Cut after {length}: {_names(lost)} found no goal"
    yielded, took = contested_goals(simulation.scenario.map, goals)
    if yielded or took:
        return (
            f"{length}: {_names(yielded or took)} {'yielded' if yielded else 'took'} the near goal"
        )
    return f"{length}: every agent has a goal"


def contested_goals(layout: Map, goals: list[int]) -> tuple[list[int], list[int]]:
    """Who left its nearest goal to a farther agent, and who took one that was another's nearest."""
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
def _distances(layout: Map) -> list[list[int]]:
    """(agents, goals)"""
    reached = map(layout.distances, layout.starts)
    return [[found.get(goal, FOREVER) for goal in layout.goals] for found in reached]


def _names(agents: list[int]) -> str:
    *others, last = map(agent_label, agents)
    return f"{', '.join(others)} and {last}" if others else last
