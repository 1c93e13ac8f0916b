"""What stands out in an agent's habits? These sentences sum up other questions' answers."""

import math
from collections import defaultdict
from dataclasses import dataclass
from functools import partial
from statistics import median_low
from typing import NamedTuple

import numpy as np

from sim.engine.grid import position
from sim.engine.layout import NONE, agent_label
from sim.history.timeline import Timeline
from sim.inspection.questions.events import EventCounts
from sim.inspection.questions.habits import AgentRoutes
from sim.inspection.replays.stretches import EpisodeRange, replaying_episodes
from sim.inspection.wording import episode_range, figure
from sim.running.recording import Columns, field_taps
from sim.running.simulation import Simulation
from sim.support.errors import counted
from sim.support.slicing import Job
from sim.worlds.contract.building import AnyWorld
from sim.worlds.contract.maps import Position

_DETOUR = 1.5  # A route is a detour if it takes this many times the distance.
_MAIN_SHARE = 0.6  # of the reward, for an event to count as its main source
_MOST_CELLS = 20_000  # On a larger map, finding distances would take longer than a frame.


class Remark(NamedTuple):
    headline: str
    detail: str = ""
    cell: Position | None = None  # that the remark is about


def on_places(world: AnyWorld, agent: int, routes: AgentRoutes) -> Remark | None:
    """Name a numbered place that the agent never entered. The agent's own places come first.

    A crowd has too many places for an agent to enter, so only its own is worth a remark.
    """
    places = [
        (not (thing.owned and number == agent), cell, thing)
        for thing in world.legend
        if len(thing.characters) > 1
        for number, cell in enumerate(world.layout.find_each(thing.characters))
        if not routes.entries[cell] and (not world.is_crowd or (thing.owned and number == agent))
    ]
    if not places or world.setting("new_maps"):  # New maps have their places in other cells.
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


# When an agent takes a certain goal, how long does the episode last, and who arrives last?


@dataclass(frozen=True)
class Ending:
    """A summary of the episodes in which the agent took `goal`, and every agent reached a goal."""

    goal: str
    episodes: int
    steps: int  # the median length of those episodes
    last_agent: str  # who most often arrived last
    last_goal: str
    last_steps: int  # the median length when that agent arrived last at that goal
    distance: int | None  # from that agent's start to that goal, in cells


class _Arrival(NamedTuple):
    """The last agent to reach a goal in an episode, with the cells where it began and ended."""

    agent: int
    goal: int
    start: int
    cell: int


def finding_endings(timeline: Timeline, agent: int, episodes: EpisodeRange) -> Job[list[Ending]]:
    """Return the agent's endings, the commonest first. Only a few exclusive goals give any."""
    world = timeline.simulation.scenario.world
    if world.is_crowd or not world.exclusive_goals:
        return []
    # The lengths of the episodes, by the agent's goal and then by the last arrival.
    by_goal = defaultdict[int, defaultdict[_Arrival, list[int]]](lambda: defaultdict(list))
    starts: list[int] = []  # each agent's first cell, once an episode's start is seen
    settled_before = np.zeros(world.agent_count, bool)  # who had a goal as the last slice ended
    taps = partial(field_taps, world="episode_step", agents="goal cell_before cell")

    def take(_: Simulation, seen: Columns) -> None:
        settled, first = seen["goal"] != NONE, seen["episode_step"] == 1
        before = np.vstack([settled_before, settled[:-1]])
        before[first] = False
        last = settled.all(axis=1) & ~before.all(axis=1)
        for line in np.flatnonzero(first | last).tolist():
            if first[line]:
                starts[:] = seen["cell_before"][line].tolist()
            if last[line] and starts:
                who, goals = int(before[line].argmin()), seen["goal"][line].tolist()
                arrival = _Arrival(who, goals[who], starts[who], int(seen["cell"][line, who]))
                by_goal[goals[agent]][arrival].append(int(seen["episode_step"][line]))
        settled_before[:] = settled[-1]

    yield from replaying_episodes(timeline, episodes, taps, take)
    found = []
    for goal, lengths in by_goal.items():
        found.append(_ending(world, goal, lengths))
        yield 1.0
    return sorted(found, key=lambda each: -each.episodes)


def _ending(world: AnyWorld, goal: int, lengths: dict[_Arrival, list[int]]) -> Ending:
    last = max(lengths, key=lambda arrival: len(lengths[arrival]))
    every, layout = [steps for each in lengths.values() for steps in each], world.layout
    distance = None
    if layout.height * layout.width <= _MOST_CELLS and not world.setting("new_maps"):
        distance = int(layout.distances(position(last.start))[position(last.cell)])
    return Ending(
        goal=world.goal_name(goal),
        episodes=len(every),
        steps=median_low(every),
        last_agent=agent_label(last.agent),
        last_goal=world.goal_name(last.goal),
        last_steps=median_low(lengths[last]),
        distance=None if distance == NONE else distance,
    )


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
