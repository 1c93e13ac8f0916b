"""A typical, the best or the worst recent episode, and what happened to each agent in some."""

from collections import Counter
from dataclasses import dataclass
from typing import Literal, get_args

import numpy as np
from numpy.typing import NDArray

from sim.engine.curves import Floats
from sim.engine.grid import position
from sim.engine.layout import MOVED, NONE, agent_label
from sim.history.replay import Stretch, finding_episodes, replaying
from sim.history.timeline import Timeline
from sim.inspection.wording import Printed, columns, counted, episode_range, figure
from sim.running.headline import headline_of, of_group
from sim.running.recording import Columns, Taps, agent_taps, world_taps
from sim.running.simulation import Simulation
from sim.support.errors import UserError
from sim.support.slicing import Job
from sim.worlds.building import AnyWorld
from sim.worlds.maps import Position

Kind = Literal["typical", "best", "worst"]
KINDS: tuple[Kind, ...] = get_args(Kind)
LANE_STEPS = 5000  # of a longer episode, lanes hold this many round the present


@dataclass(frozen=True)
class Episode(Printed):
    kind: Kind
    number: int
    first_step: int
    last_step: int
    measure: str  # the world's headline
    result: float  # on that, for the whole group
    among: int  # how many episodes it was picked from

    def __str__(self) -> str:
        rank = {"typical": "median"}.get(self.kind, self.kind)
        return (
            f"Episode {self.number:,} is the {rank} of the last {self.among:,} "
            f"({self.measure}: {figure(self.result)})."
        )


def finding_episode(timeline: Timeline, kind: Kind) -> Job[Episode]:
    """Pick one of the last `outcome_episodes` before the run's furthest step, even if rewound.

    They are ranked by the world's headline, and then by the group's reward. The typical one is the
    median, or the worse of two. Of equal ones, the latest is taken.
    """
    furthest = timeline.furthest
    recent, measure = furthest.state.recent_episodes(), furthest.world.headline
    origin = timeline.origin.playhead.simulation
    # An episode that began before the history did cannot be played.
    whole = recent.episodes > origin.episode - (origin.world.episode_step == 0)
    if not whole.any():
        raise UserError("no episode has been played to its end yet. Train first.")
    results = of_group(headline_of(furthest.world), recent)[whole]
    rewards = recent.score.sum(axis=1)[whole]
    order = np.lexsort([rewards, -results if measure == "steps" else results])
    ranked = order[{"worst": 0, "typical": (len(order) - 1) // 2, "best": -1}[kind]]
    at = np.flatnonzero((results == results[ranked]) & (rewards == rewards[ranked]))[-1]
    number, length = int(recent.episodes[whole][at]), int(recent.steps[whole][at])
    last = (yield from timeline.visiting(timeline.end, number)).step
    return Episode(kind, number, last - length + 1, last, measure, float(results[at]), len(order))


@dataclass(frozen=True)
class Happening:
    """A happening is one event in a step, or in several steps in a row."""

    name: str
    words: str
    first_step: int  # of the run
    last_step: int
    cell: Position  # where the first of them ended
    reward: float  # that the agent's actions paid everyone in them
    payee: int  # whom the first of them paid: another before itself, and else NONE


@dataclass(frozen=True)
class Lane(Printed):
    agent: str
    episode: int
    first_step: int  # of the run; both are in the lane
    last_step: int
    happenings: list[Happening]  # by their first steps
    last_move: int | None  # the step after which it stayed in one cell, if it ever moved

    def __str__(self) -> str:
        rows = (
            [
                f"{each.first_step:,}",
                counted(each.last_step - each.first_step + 1, "step"),
                str(each.cell),
                each.words,
                figure(each.reward) * bool(each.reward),
            ]
            for each in self.happenings
        )
        moved = (
            f"It last moved in step {self.last_move:,}." if self.last_move else "It never moved."
        )
        return (
            f"{self.agent} in episode {self.episode:,}, steps {self.first_step:,} to "
            f"{self.last_step:,}:\n"
            f"{columns(('step', 'for', 'cell', 'it', 'paying'), rows, left=(2, 3))}\n{moved}"
        )


def listing_events(timeline: Timeline) -> Job[list[Lane]]:
    """Return each agent's lane for the episode on show, as far as the run has played it."""
    present, episode, world = timeline.step, timeline.simulation.episode, timeline.simulation.world
    start, end = yield from finding_episodes(timeline, episode, episode)
    start = max(start, min(present - LANE_STEPS // 2, end - LANE_STEPS))
    stretch, parts = Stretch(start, min(end, start + LANE_STEPS)), list[Columns]()

    def taps(simulation: Simulation) -> Taps:
        return world_taps(simulation, "step") | agent_taps(simulation, "events", "cell", "paid")

    def take(_: Simulation, seen: Columns) -> None:
        parts.append({name: each.copy() for name, each in seen.items()})

    yield from replaying(timeline, stretch, taps, take)
    seen = {name: np.concatenate([each[name] for each in parts]) for name in parts[0]}
    lanes = []
    for agent in range(seen["cell"].shape[1]):
        lanes.append(lane_of(world, agent, episode, seen))
        yield 1.0
    return lanes


def _payees(paid: Floats, agent: int) -> NDArray[np.int64]:
    """Return whom each step paid or cost most: another before the agent itself, and else NONE."""
    to_others = np.abs(paid)
    to_others[:, agent] = 0
    itself = np.where(paid[:, agent] > 0, agent, NONE)
    return np.where(to_others.any(axis=1), to_others.argmax(axis=1), itself)


def lane_of(world: AnyWorld, agent: int, episode: int, seen: Columns) -> Lane:
    """Return a lane from some steps' `step`, and all agents' `events`, `cell` and `paid`."""
    steps, events, cells = seen["step"].tolist(), seen["events"][:, agent], seen["cell"][:, agent]
    paid, found = seen["paid"][:, agent], []
    totals, payees = paid.sum(axis=1).tolist(), _payees(paid, agent).tolist()
    ever = int(np.bitwise_or.reduce(events)) & ~MOVED
    for bit, event in world.event_bits().items():
        if ever & bit:
            edges = np.flatnonzero(np.diff(events & bit, prepend=0, append=0)).reshape(-1, 2)
            found += [
                Happening(
                    *(event.name, event.words, steps[first], steps[after - 1]),
                    *(position(cells[first]), sum(totals[first:after]), payees[first]),
                )
                for first, after in edges.tolist()
            ]
    found.sort(key=lambda each: each.first_step)
    last_move = int(seen["step"][events & MOVED != 0].max(initial=0)) or None
    return Lane(agent_label(agent), episode, steps[0], steps[-1], found, last_move)


@dataclass(frozen=True)
class EventCounts(Printed):
    """How often each event befell one agent. One that never did is listed too."""

    agent: str
    episodes: tuple[int, int]
    counts: dict[str, int]  # of steps, by the event's name
    last_steps: dict[str, int | None]
    rewards: dict[str, float]  # the agent's mixed reward, summed over those steps
    gains: float  # the sum of its mixed reward in all steps where that was above 0
    payees: dict[str, int]  # whom most of those steps paid, as in a happening

    def __str__(self) -> str:
        rows = (
            [name, f"{count:,}", f"{self.last_steps[name]:,}" if count else "never"]
            for name, count in self.counts.items()
        )
        return f"What happened to {self.agent} in {episode_range(*self.episodes)}:\n" + columns(
            ("event", "times", "last in step"), rows, left=(0,)
        )


def counting_events(timeline: Timeline, agent: int, episodes: tuple[int, int]) -> Job[EventCounts]:
    names = {bit: each.name for bit, each in timeline.simulation.world.event_bits().items()}
    counts = dict.fromkeys(names.values(), 0)
    last_steps: dict[str, int | None] = dict.fromkeys(counts)
    rewards, gains = dict.fromkeys(counts, 0.0), list[float]()
    payees = {name: Counter({NONE: 0}) for name in counts}

    def taps(simulation: Simulation) -> Taps:
        return world_taps(simulation, "step") | {
            "events": simulation.agents["events"][agent, ...],
            "reward": simulation.turns["reward"][agent, ...],
            "paid": simulation.agents["paid"][agent],
        }

    def take(_: Simulation, seen: Columns) -> None:
        gains.append(float(np.maximum(seen["reward"], 0).sum()))
        for bit, name in names.items():
            if len(lines := np.flatnonzero(seen["events"] & bit)):
                counts[name] += len(lines)
                rewards[name] += float(seen["reward"][lines].sum())
                whom, times = np.unique(_payees(seen["paid"][lines], agent), return_counts=True)
                payees[name].update(dict(zip(whom.tolist(), times.tolist(), strict=True)))
                last_steps[name] = int(seen["step"][lines[-1]])

    stretch = yield from finding_episodes(timeline, *episodes)
    yield from replaying(timeline, stretch, taps, take)
    usual = {name: each.most_common(1)[0][0] for name, each in payees.items()}
    return EventCounts(agent_label(agent), episodes, counts, last_steps, rewards, sum(gains), usual)
