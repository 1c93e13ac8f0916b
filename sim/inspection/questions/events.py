"""What happened to each agent in this episode, and how often does each event happen?"""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np
from numpy.typing import NDArray

from sim.engine.grid import position
from sim.engine.layout import MOVED, NONE, agent_label, own_party
from sim.history.timeline import Timeline
from sim.inspection.replays import stretches
from sim.inspection.replays.stretches import EpisodeRange, Stretch
from sim.inspection.wording import Printed, columns, episode_range
from sim.running.recording import Columns, Taps, field_taps
from sim.running.simulation import Simulation
from sim.support.errors import counted
from sim.support.slicing import Job
from sim.worlds.contract.building import AnyWorld
from sim.worlds.contract.maps import Position

LANE_STEPS = 5000  # In a longer episode, a lane holds this many steps around the present.
LANE_FIELDS = "events cell paid _payee"  # of an agent


@dataclass(frozen=True)
class EventSpan:
    """An event that happened to an agent in one step, or in several steps in a row."""

    name: str
    words: str
    first_step: int  # counted from the start of the run
    last_step: int
    cell: Position  # where the first step ended
    reward: float  # what the agent's actions in these steps paid to all agents
    payee: int  # whom the first step paid: see `_payees`


@dataclass(frozen=True)
class Lane(Printed):
    """The events of one agent in one episode, in order."""

    agent: str
    episode: int
    first_step: int  # counted from the start of the run
    last_step: int
    happenings: list[EventSpan]
    last_move: int | None  # the last step in which the agent moved, if it ever did

    def __str__(self) -> str:
        rows = []
        for each in self.happenings:
            length = counted(each.last_step - each.first_step + 1, "step")
            rows.append([each.first_step, length, each.cell, each.words, each.reward or None])
        moved = f"last moved in step {self.last_move:,}" if self.last_move else "never moved"
        return (
            f"{self.agent} in episode {self.episode:,}, steps {self.first_step:,} to "
            f"{self.last_step:,}:\n"
            f"{columns(('step', 'for', 'cell', 'it', 'paying'), rows, left=(2, 3))}\nIt {moved}."
        )


def listing_events(timeline: Timeline, agents: Sequence[int] = ()) -> Job[list[Lane]]:
    """Return the lanes of these agents, or of all, for the present episode as far as it goes."""
    present, episode, world = timeline.step, timeline.simulation.episode, timeline.simulation.world
    start, end = yield from stretches.finding_stretch(timeline, (episode, episode))
    start = max(start, min(present - LANE_STEPS // 2, end - LANE_STEPS))
    stretch = Stretch(start, min(end, start + LANE_STEPS))
    agents = agents or range(world.agent_count)
    first, recorded = min(agents), slice(min(agents), max(agents) + 1)

    def taps(simulation: Simulation) -> Taps:
        each = field_taps(simulation, agents=LANE_FIELDS)
        return field_taps(simulation, "step") | {name: each[name][recorded] for name in each}

    seen, lanes = (yield from stretches.gathering(timeline, stretch, taps, lambda seen: seen)), []
    for agent in agents:
        own = {name: seen[name][:, agent - first] for name in LANE_FIELDS.split()}
        lanes.append(lane_of(world, agent, episode, own | {"step": seen["step"]}))
        yield 1.0
    return lanes


def _payees(world: AnyWorld, agent: int, seen: Columns) -> NDArray[np.int64]:
    """For each step, return the other agent most paid or harmed, else `agent` if paid, or NONE.

    In a crowd, a step that paid more than one other agent gives SEVERAL.
    """
    to_others, own = np.abs(seen["paid"]), own_party(agent, world.agent_count)
    to_others[:, own] = 0
    other = seen["_payee"] if world.is_crowd else to_others.argmax(axis=1)
    return np.where(to_others.any(axis=1), other, np.where(seen["paid"][:, own] > 0, agent, NONE))


def lane_of(world: AnyWorld, agent: int, episode: int, seen: Columns) -> Lane:
    """Make a lane from recorded steps. `seen` needs `step`, and the agent's LANE_FIELDS."""
    steps, events, cells, found = seen["step"].tolist(), seen["events"], seen["cell"], []
    totals, payees = seen["paid"].sum(axis=1).tolist(), _payees(world, agent, seen).tolist()
    ever = int(np.bitwise_or.reduce(events)) & ~MOVED
    for bit, event in world.event_bits().items():
        if ever & bit:
            edges = np.flatnonzero(np.diff(events & bit, prepend=0, append=0)).reshape(-1, 2)
            for first, after in edges.tolist():
                span, cell = (steps[first], steps[after - 1]), position(cells[first])
                reward = sum(totals[first:after])
                found.append(EventSpan(event.name, event.words, *span, cell, reward, payees[first]))
    found.sort(key=lambda each: each.first_step)
    last_move = int(seen["step"][events & MOVED != 0].max(initial=0)) or None
    return Lane(agent_label(agent), episode, steps[0], steps[-1], found, last_move)


@dataclass(frozen=True)
class EventCounts(Printed):
    """How often each event happened to one agent. Events that never happened are listed too."""

    agent: str
    episodes: EpisodeRange
    counts: dict[str, int]  # the number of steps with each event, by its name
    last_steps: dict[str, int | None]
    rewards: dict[str, float]  # the agent's mixed reward, summed over those steps
    gains: float  # the sum of its mixed reward in all steps where that was above 0
    payees: dict[str, int]  # whom most of those steps paid: see `_payees`

    def __str__(self) -> str:
        rows = ([name, n, self.last_steps[name] or "never"] for name, n in self.counts.items())
        title = f"What happened to {self.agent} in {episode_range(*self.episodes)}:\n"
        return title + columns(("event", "times", "last in step"), rows, left=(0,))


def counting_events(timeline: Timeline, agent: int, episodes: EpisodeRange) -> Job[EventCounts]:
    names = {bit: each.name for bit, each in timeline.simulation.world.event_bits().items()}
    counts = dict.fromkeys(names.values(), 0)
    last_steps: dict[str, int | None] = dict.fromkeys(counts)
    rewards, gains = dict.fromkeys(counts, 0.0), list[float]()
    payees = {name: Counter({NONE: 0}) for name in counts}
    taps = partial(field_taps, world="step", agents=LANE_FIELDS, turns="reward", agent=agent)

    def take(simulation: Simulation, seen: Columns) -> None:
        paid = _payees(simulation.world, agent, seen)
        gains.append(float(np.maximum(seen["reward"], 0).sum()))
        for bit, name in names.items():
            if len(lines := np.flatnonzero(seen["events"] & bit)):
                counts[name] += len(lines)
                rewards[name] += float(seen["reward"][lines].sum())
                whom, times = np.unique(paid[lines], return_counts=True)
                payees[name].update(dict(zip(whom.tolist(), times.tolist(), strict=True)))
                last_steps[name] = int(seen["step"][lines[-1]])

    yield from stretches.replaying_episodes(timeline, episodes, taps, take)
    usual = {name: each.most_common(1)[0][0] for name, each in payees.items()}
    return EventCounts(agent_label(agent), episodes, counts, last_steps, rewards, sum(gains), usual)
