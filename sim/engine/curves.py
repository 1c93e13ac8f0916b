"""The results of a run's episodes, from which learning curves are drawn.

`recent` has a row for each of the latest episodes. `curve` sums all episodes into BINS rows, and
merges neighbouring rows when it is full, so a run of any length takes the same memory.

A row holds the episode's steps, then each agent's score, then each tally for each agent. A row of
`recent` also holds what each agent's actions paid each party. groups.py keeps two more such tables.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from sim.engine.layout import WorldState, party_count
from sim.records.fields import Span

BINS = 512
Floats: TypeAlias = NDArray[np.float64]


def curve_columns(agent_count: int, tally_count: int) -> int:
    return 1 + (1 + tally_count) * agent_count


def bin_shift(episodes: int) -> int:
    """Return n such that each row of the curve sums 2ⁿ episodes, after this many have ended."""
    shift = 0
    while episodes > BINS << shift:
        shift += 1
    return shift


def record_episode(world: WorldState, curve: Span[float], recent: Span[float]) -> None:
    count, row = world.agent_count, world.episode % len(recent)
    columns = curve_columns(count, world.tally_count)
    recent[row, 0] = world.episode_step
    for agent in world.agents:
        recent[row, 1 + agent.index] = agent.score
        for tally in range(world.tally_count):
            recent[row, 1 + (1 + tally) * count + agent.index] = agent.tallies[tally]
        for party in range(world.party_count):
            recent[row, columns + agent.index * world.party_count + party] = agent.earned[party]
    add_to_curve(world.episode, curve, recent, columns)


def add_to_curve(episode: int, curve: Span[float], recent: Span[float], columns: int) -> None:
    """Add the first columns of an episode's row of `recent` to its row of `curve`."""
    shift, row = bin_shift(episode + 1), episode % len(recent)
    if shift > 0 and episode == BINS << shift - 1:  # the curve has just become full
        _merge_pairs(curve, columns)
    for column in range(columns):
        curve[episode >> shift, column] += recent[row, column]


def _merge_pairs(curve: Span[float], columns: int) -> None:
    """Sum each pair of rows into the first half of the curve, and clear the second half."""
    for column in range(columns):
        for row in range(BINS // 2):
            curve[row, column] = curve[2 * row, column] + curve[2 * row + 1, column]
        for row in range(BINS // 2, BINS):
            curve[row, column] = 0.0


@dataclass(frozen=True)
class EpisodeRows:
    """Means per episode, with a row for each stretch of episodes. A tally is also an attribute."""

    episodes: NDArray[np.int64]  # how many episodes had ended by the end of each stretch
    steps: Floats
    score: Floats  # (stretches, agents): unmixed reward
    tallies: Mapping[str, Floats]  # each (stretches, agents)
    earned: Floats  # (stretches, causer, party), for the latest episodes only

    @classmethod
    def of(
        cls, episodes: NDArray[np.int64], table: Floats, count: int, tallies: tuple[str, ...]
    ) -> "EpisodeRows":
        columns = curve_columns(count, len(tallies))
        score, *counted = np.split(table[:, 1:columns], 1 + len(tallies), axis=1)
        parties = party_count(count)
        causers = (table.shape[1] - columns) // parties
        earned = table[:, columns:].reshape(len(table), causers, parties)
        return cls(episodes, table[:, 0], score, dict(zip(tallies, counted, strict=True)), earned)

    def __getattr__(self, name: str) -> Floats:
        if name not in vars(self).get("tallies", ()):
            raise AttributeError(f"this world has no measure {name!r}")
        return self.tallies[name]

    def parts(self, name: str) -> Floats:
        """Return "steps", "reward" or a tally, with columns that add up to the group's total."""
        return {"steps": self.steps[:, None], "reward": self.score, **self.tallies}[name]
