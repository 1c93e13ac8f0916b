"""Where did each agent go in a range of episodes?"""

from collections import Counter
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from sim.engine import grid
from sim.engine.layout import agent_label
from sim.history.timeline import Timeline
from sim.inspection.replays.stretches import EpisodeRange, replaying_episodes
from sim.inspection.wording import Printed, episode_range
from sim.running.recording import Columns, field_taps
from sim.running.simulation import Simulation
from sim.support.slicing import Job

_CELL_BITS = 20
_WIDEST_PRINTED = 24


@dataclass(frozen=True)
class AgentRoutes(Printed):
    """How often one agent made each move from cell to cell. The commonest move comes first."""

    agent: str
    episodes: EpisodeRange
    origins: NDArray[np.int64]  # (moves, 2): a row and a column
    destinations: NDArray[np.int64]
    counts: NDArray[np.int64]
    entries: NDArray[np.int64]  # (rows, columns): moves into each cell
    time: NDArray[np.int64]  # (rows, columns): steps that ended in each, standing still included

    def __str__(self) -> str:
        title = f"How often {self.agent} entered each cell in {episode_range(*self.episodes)}"
        if max(self.entries.shape) > _WIDEST_PRINTED:
            busiest = np.argsort(-self.entries, axis=None, kind="stable")[:_WIDEST_PRINTED].tolist()
            cells = (divmod(each, self.entries.shape[1]) for each in busiest)
            lines = [f"  {cell}: {self.entries[cell]:,}" for cell in cells if self.entries[cell]]
            return "\n".join([f"{title}, at most:", *lines])
        width = len(str(self.entries.max())) + 2
        rows = ("".join(f"{each or '·':>{width}}" for each in row) for row in self.entries.tolist())
        return "\n".join([f"{title}:", *rows])


def following_routes(timeline: Timeline, episodes: EpisodeRange) -> Job[list[AgentRoutes]]:
    layout, count = timeline.simulation.scenario.map, len(timeline.simulation.agents)
    time = np.zeros((count, layout.height, layout.width), np.int64)
    moves = [Counter[int]() for _ in range(count)]  # Each key packs an origin and a destination.
    taps = partial(field_taps, agents="cell_before cell")

    def take(_: Simulation, seen: Columns) -> None:
        for agent in range(count):
            before, after = seen["cell_before"][:, agent], seen["cell"][:, agent]
            np.add.at(time[agent], tuple(_positions(after).T), 1)
            moves[agent].update((before << _CELL_BITS | after)[before != after].tolist())

    yield from replaying_episodes(timeline, episodes, taps, take)
    found = []
    for agent, made in enumerate(moves):
        keys, counts = np.fromiter(made, np.int64), np.fromiter(made.values(), np.int64)
        order = np.lexsort([keys, -counts])
        keys, counts = keys[order], counts[order]
        origins, ends = map(_positions, np.divmod(keys, 1 << _CELL_BITS))
        entries, label = np.zeros_like(time[agent]), agent_label(agent)
        np.add.at(entries, tuple(ends.T), counts)
        found.append(AgentRoutes(label, episodes, origins, ends, counts, entries, time[agent]))
        yield 1.0
    return found


def _positions(cells: Any) -> NDArray[np.int64]:
    return np.column_stack([grid.row_of(cells), grid.column_of(cells)])
