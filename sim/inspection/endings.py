"""How episodes end, by the goal that an agent takes: how long they last, and who is last."""

from collections import Counter, defaultdict
from dataclasses import dataclass
from statistics import median_low
from typing import NamedTuple

import numpy as np

from sim.engine.grid import position
from sim.engine.layout import NONE, agent_label
from sim.history.replay import finding_episodes, replaying
from sim.history.timeline import Timeline
from sim.running.recording import Columns, Taps, agent_taps, world_taps
from sim.running.simulation import Simulation
from sim.support.slicing import Job
from sim.worlds.building import AnyWorld

_MOST_CELLS = 20_000  # of a map whose distances can be found within a frame


@dataclass(frozen=True)
class Ending:
    """An ending sums up the episodes in which an agent took one goal, and all others took one."""

    goal: str
    episodes: int
    steps: int  # the median
    last_agent: str  # who most often arrived last
    last_goal: str
    last_steps: int  # the median that it then took
    distance: int | None  # from its start to that goal, in cells


class _Arrival(NamedTuple):
    agent: int
    goal: int
    start: int
    cell: int


def finding_endings(timeline: Timeline, agent: int, episodes: tuple[int, int]) -> Job[list[Ending]]:
    """Return the agent's endings, the commonest first. A world without such goals has none."""
    world, tally = timeline.simulation.scenario.world, _Tally(agent)
    if not world.exclusive_goals:
        return []

    def taps(simulation: Simulation) -> Taps:
        return world_taps(simulation, "episode_step") | agent_taps(
            simulation, "goal", "cell_before", "cell"
        )

    stretch = yield from finding_episodes(timeline, *episodes)
    yield from replaying(timeline, stretch, taps, tally.take)
    found = []
    for goal, lengths in tally.lengths.items():
        found.append(_ending(world, goal, lengths))
        yield 1.0
    return sorted(found, key=lambda each: -each.episodes)


class _Tally:
    def __init__(self, agent: int) -> None:
        self._agent = agent
        self._starts: list[int] = []  # of the episode under way, if its start was seen
        self._settled = np.zeros(0, bool)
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
    last = Counter({arrival: len(each) for arrival, each in lengths.items()}).most_common(1)[0][0]
    every, layout = [steps for each in lengths.values() for steps in each], world.layout
    distance = None
    if layout.height * layout.width <= _MOST_CELLS:
        distance = int(layout.distances(position(last.start))[position(last.cell)])
    return Ending(
        *(world.goal_name(goal), len(every), median_low(every)),
        *(agent_label(last.agent), world.goal_name(last.goal), median_low(lengths[last])),
        None if distance == NONE else distance,
    )
