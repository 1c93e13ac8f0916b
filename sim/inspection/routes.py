"""Where each agent really went, over a range of episodes."""

from collections import Counter
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from sim.engine import grid
from sim.engine.layout import agent_label
from sim.history.replay import finding_episodes, replaying
from sim.history.timeline import Timeline
from sim.inspection.wording import Printed, episode_range
from sim.running.recording import Columns, agent_taps
from sim.running.simulation import Simulation
from sim.support.slicing import Job

_CELL_BITS = 20
_WIDEST_PRINTED = 24


@dataclass(frozen=True)
class Routes(Printed):
    """One agent's routes. A flow is a move from one cell to another, with how often it was made."""

    agent: str
    episodes: tuple[int, int]
    origins: NDArray[np.int64]  # (flows, 2): a row and a column; the commonest flow first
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


def following_routes(timeline: Timeline, episodes: tuple[int, int]) -> Job[list[Routes]]:
    """Return each agent's routes in some episodes, the first and the last included."""
    layout, count = timeline.simulation.scenario.map, len(timeline.simulation.agents)
    time = np.zeros((count, layout.height, layout.width), np.int64)
    flows = [Counter[int]() for _ in range(count)]

    def take(_: Simulation, seen: Columns) -> None:
        for agent in range(count):
            before, after = seen["cell_before"][:, agent], seen["cell"][:, agent]
            np.add.at(time[agent], tuple(_positions(after).T), 1)
            flows[agent].update((before << _CELL_BITS | after)[before != after].tolist())

    stretch = yield from finding_episodes(timeline, *episodes)
    yield from replaying(
        timeline, stretch, lambda each: agent_taps(each, "cell_before", "cell"), take
    )
    found = []
    for agent, made in enumerate(flows):
        moves, counts = (np.fromiter(each, np.int64, len(made)) for each in (made, made.values()))
        order = np.lexsort([moves, -counts])
        origins, destinations = map(_positions, np.divmod(moves[order], 1 << _CELL_BITS))
        entries = np.zeros_like(time[agent])
        np.add.at(entries, tuple(destinations.T), counts[order])
        found.append(
            Routes(
                agent_label(agent),
                episodes,
                origins,
                destinations,
                counts[order],
                entries,
                time[agent],
            )
        )
        yield 1.0
    return found


def _positions(cells: Any) -> NDArray[np.int64]:
    return np.column_stack([grid.row_of(cells), grid.column_of(cells)])
