"""When an agent takes a certain goal, how long does the episode last, and who arrives last?"""

from collections import defaultdict
from dataclasses import dataclass
from statistics import median_low
from typing import NamedTuple

import numpy as np

from sim.engine.grid import position
from sim.engine.layout import NONE, agent_label
from sim.history.timeline import Timeline
from sim.inspection.replays.stretches import EpisodeRange, replaying_episodes
from sim.running.recording import Columns, Taps, agent_taps, world_taps
from sim.running.simulation import Simulation
from sim.support.slicing import Job
from sim.worlds.contract.building import AnyWorld

_MOST_CELLS = 20_000  # On a larger map, finding distances would take longer than a frame.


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
    """Return the agent's endings, the commonest first. Only exclusive goals give endings."""
    world, counter = timeline.simulation.scenario.world, _ArrivalCounter(agent)
    if not world.exclusive_goals:
        return []

    def taps(simulation: Simulation) -> Taps:
        of_agents = agent_taps(simulation, "goal", "cell_before", "cell")
        return world_taps(simulation, "episode_step") | of_agents

    yield from replaying_episodes(timeline, episodes, taps, counter.take)
    found = []
    for goal, lengths in counter.lengths.items():
        found.append(_ending(world, goal, lengths))
        yield 1.0
    return sorted(found, key=lambda each: -each.episodes)


class _ArrivalCounter:
    """Collects the lengths of episodes, by the goal of one agent and by the last arrival."""

    def __init__(self, agent: int) -> None:
        self._agent = agent
        self._starts: list[int] = []  # each agent's first cell, once an episode's start is seen
        self._settled = np.zeros(0, bool)  # who had a goal at the end of the last slice
        self.lengths = defaultdict[int, defaultdict[_Arrival, list[int]]](lambda: defaultdict(list))

    def take(self, _: Simulation, seen: Columns) -> None:
        settled, first = seen["goal"] != NONE, seen["episode_step"] == 1
        before = np.roll(settled, 1, axis=0)
        before[0] = self._settled if len(self._settled) else False
        before[first] = False
        last = settled.all(axis=1) & ~before.all(axis=1)
        for line in np.flatnonzero(first | last).tolist():
            if first[line]:
                self._starts = seen["cell_before"][line].tolist()
            if last[line] and self._starts:
                who, goals = int(before[line].argmin()), seen["goal"][line].tolist()
                arrival = _Arrival(who, goals[who], self._starts[who], int(seen["cell"][line, who]))
                self.lengths[goals[self._agent]][arrival].append(int(seen["episode_step"][line]))
        self._settled = settled[-1]


def _ending(world: AnyWorld, goal: int, lengths: dict[_Arrival, list[int]]) -> Ending:
    last = max(lengths, key=lambda arrival: len(lengths[arrival]))
    every, layout = [steps for each in lengths.values() for steps in each], world.layout
    distance = None
    if layout.height * layout.width <= _MOST_CELLS:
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
