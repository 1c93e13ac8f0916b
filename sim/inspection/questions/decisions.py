"""How often did each of an agent's tables decide its action?"""

from collections import Counter
from dataclasses import dataclass
from functools import partial

import numpy as np

from sim.engine.layout import ONLY_CHOICE, STEERED, agent_label
from sim.history.timeline import Timeline
from sim.inspection.present.choices import table_names
from sim.inspection.replays.stretches import EpisodeRange, replaying_episodes
from sim.inspection.wording import Printed, columns, episode_range
from sim.running.recording import Columns, field_taps
from sim.running.simulation import Simulation
from sim.support.slicing import Job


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
        rows = ([name, f"{n:,}", f"{self.shares[name]:.1%}"] for name, n in self.counts.items())
        return title + columns(("table", "decisions", "share"), rows, left=(0,))


def counting_decisions(timeline: Timeline, agent: int, episodes: EpisodeRange) -> Job[Decisions]:
    counts = Counter(dict.fromkeys(table_names(timeline.simulation, agent), 0))
    taps = partial(field_taps, turns="table combined manner", agent=agent)

    def take(simulation: Simulation, seen: Columns) -> None:
        names = [*table_names(simulation, agent), simulation.memory(agent).combined_name]
        deciders = np.where(seen["combined"], len(names) - 1, seen["table"])
        free = (seen["manner"] != STEERED) & (seen["manner"] != ONLY_CHOICE)
        for name, count in zip(names, np.bincount(deciders[free]).tolist(), strict=False):
            if count:
                counts[name] += count

    yield from replaying_episodes(timeline, episodes, taps, take)
    return Decisions(agent_label(agent), episodes, dict(counts))
