"""An agent's habits: which table decides, where the agent goes, and which episode is typical."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from itertools import product
from typing import Any, Literal, get_args

import numpy as np
from numpy.typing import NDArray

from sim.engine import grid
from sim.engine.layout import ONLY_CHOICE, STEERED, agent_label
from sim.history.timeline import Timeline
from sim.inspection.present.choices import table_names
from sim.inspection.replays.stretches import EpisodeRange, replaying_episodes
from sim.inspection.wording import Printed, columns, episode_range, figure
from sim.running.outcomes import group_values, headline_of
from sim.running.recording import Columns, Taps, field_taps
from sim.running.simulation import Simulation
from sim.support.errors import UserError
from sim.support.slicing import Job

_CELL_BITS = 20
_WIDEST_PRINTED = 24
EpisodeKind = Literal["typical", "best", "worst"]
KINDS: tuple[EpisodeKind, ...] = get_args(EpisodeKind)


@dataclass(frozen=True)
class Decisions(Printed):
    """A step does not count as a decision if it was steered, or had only one legal action."""

    agent: str
    episodes: EpisodeRange
    counts: dict[str, int]  # by the name of the table, or of the combined values

    @property
    def shares(self) -> dict[str, float]:
        total = max(sum(self.counts.values()), 1)
        return {name: count / total for name, count in self.counts.items()}

    def __str__(self) -> str:
        title = f"Which table decided for {self.agent} in {episode_range(*self.episodes)}:\n"
        rows = ([name, n, f"{self.shares[name]:.1%}"] for name, n in self.counts.items())
        return title + columns(("table", "decisions", "share"), rows, left=(0,))


def counting_decisions(timeline: Timeline, agent: int, episodes: EpisodeRange) -> Job[Decisions]:
    counts = Counter(dict.fromkeys(table_names(timeline.simulation, agent), 0))
    taps = partial(field_taps, turns="table combined manner", agent=agent)

    def take(simulation: Simulation, seen: Columns) -> None:
        if not simulation.learner_state(agent).table_count:  # Another learner was in use then.
            return
        names = [*table_names(simulation, agent), simulation.memory(agent).combined_name]
        deciders = np.where(seen["combined"], len(names) - 1, seen["table"])
        free = (seen["manner"] != STEERED) & (seen["manner"] != ONLY_CHOICE)
        for name, count in zip(names, np.bincount(deciders[free]).tolist(), strict=False):
            if count:
                counts[name] += count

    yield from replaying_episodes(timeline, episodes, taps, take)
    return Decisions(agent_label(agent), episodes, dict(counts))


# Where did each agent go in a range of episodes?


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
    note: str = ""  # why it covers fewer episodes than were asked for

    def __str__(self) -> str:
        return f"{self._entries_text()}\n{self.note}".rstrip("\n")

    def _entries_text(self) -> str:
        title = f"How often {self.agent} entered each cell in {episode_range(*self.episodes)}"
        if max(self.entries.shape) > _WIDEST_PRINTED:
            busiest = np.argsort(-self.entries, axis=None, kind="stable")[:_WIDEST_PRINTED].tolist()
            cells = (divmod(each, self.entries.shape[1]) for each in busiest)
            lines = [f"  {cell}: {self.entries[cell]:,}" for cell in cells if self.entries[cell]]
            return "\n".join([f"{title}, at most:", *lines])
        width = len(str(self.entries.max())) + 2
        rows = ("".join(f"{each or '·':>{width}}" for each in row) for row in self.entries.tolist())
        return "\n".join([f"{title}:", *rows])


def following_routes(
    timeline: Timeline, episodes: EpisodeRange, agents: Sequence[int] = ()
) -> Job[list[AgentRoutes]]:
    """Count the moves of these agents, or of all. With new maps, only the last episode counts."""
    note = ""
    if timeline.simulation.world.setting("new_maps") and episodes[0] < episodes[1]:
        episodes = episodes[1], episodes[1]
        note = "With new_maps each episode has another map, so only the last is counted."
    layout, agents = (
        timeline.simulation.scenario.map,
        agents or range(len(timeline.simulation.agents)),
    )
    time = {agent: np.zeros((layout.height, layout.width), np.int64) for agent in agents}
    moves = {agent: Counter[int]() for agent in agents}  # A key packs an origin and a destination.

    def taps(simulation: Simulation) -> Taps:
        fields = product(("cell_before", "cell"), agents)
        return {f"{name} {agent}": simulation.agents[name][agent, ...] for name, agent in fields}

    def take(_: Simulation, seen: Columns) -> None:
        for agent in agents:
            before, after = seen[f"cell_before {agent}"], seen[f"cell {agent}"]
            np.add.at(time[agent], tuple(_positions(after).T), 1)
            moves[agent].update((before << _CELL_BITS | after)[before != after].tolist())

    yield from replaying_episodes(timeline, episodes, taps, take)
    found = []
    for agent, made in moves.items():
        keys, counts = np.fromiter(made, np.int64), np.fromiter(made.values(), np.int64)
        order = np.lexsort([keys, -counts])
        keys, counts = keys[order], counts[order]
        origins, ends = map(_positions, np.divmod(keys, 1 << _CELL_BITS))
        entries, label = np.zeros_like(time[agent]), agent_label(agent)
        np.add.at(entries, tuple(ends.T), counts)
        found.append(
            AgentRoutes(label, episodes, origins, ends, counts, entries, time[agent], note)
        )
        yield 1.0
    return found


def _positions(cells: Any) -> NDArray[np.int64]:
    return np.column_stack([grid.row_of(cells), grid.column_of(cells)])


# Which recent episode was typical, which was the best, and which was the worst?


@dataclass(frozen=True)
class Episode(Printed):
    kind: EpisodeKind
    number: int
    first_step: int
    last_step: int
    measure: str  # the name of the world's headline measure
    result: float  # of the whole group, on that measure
    among: int  # how many episodes were compared

    def __str__(self) -> str:
        rank = "median" if self.kind == "typical" else self.kind
        return (
            f"Episode {self.number:,} is the {rank} of the last {self.among:,} "
            f"({self.measure}: {figure(self.result)})."
        )


def finding_episode(timeline: Timeline, kind: EpisodeKind) -> Job[Episode]:
    """Pick one of the last `outcome_episodes` that were played, wherever the present is.

    The episodes are ranked by the headline measure, and then by the group's reward. The typical
    episode is the median, or the worse of the middle two. Of equal episodes, the latest is taken.
    """
    furthest = timeline.furthest_simulation
    recent, measure = furthest.state.recent_episodes(), furthest.world.headline
    # An episode that began before the history starts cannot be replayed.
    origin = timeline.origin.playhead.simulation
    first_whole = origin.episode if origin.world.episode_step == 0 else origin.episode + 1
    whole = recent.episodes >= first_whole
    if not whole.any():
        raise UserError("no episode has been played to its end yet. Train first.")
    results = group_values(headline_of(furthest.world), recent)[whole]
    rewards = recent.score.sum(axis=1)[whole]
    order = np.lexsort([rewards, -results if measure == "steps" else results])
    ranked = order[{"worst": 0, "typical": (len(order) - 1) // 2, "best": -1}[kind]]
    at = np.flatnonzero((results == results[ranked]) & (rewards == rewards[ranked]))[-1]
    number, length = int(recent.episodes[whole][at]), int(recent.steps[whole][at])
    last = (yield from timeline.visiting(timeline.end, number)).step
    return Episode(kind, number, last - length + 1, last, measure, float(results[at]), len(order))
