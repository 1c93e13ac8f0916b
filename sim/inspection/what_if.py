"""What an agent believes of each action, beside what really follows from it."""

import math
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field
from itertools import groupby, pairwise
from typing import NamedTuple

import numpy as np

from sim.engine.curves import Floats
from sim.engine.grid import position
from sim.engine.layout import agent_label
from sim.history.timeline import Timeline
from sim.inspection.choices import last_turn
from sim.inspection.rollouts import ChoicePoint, Rollouts
from sim.inspection.wording import Printed, columns, counted, figure
from sim.running.simulation import Simulation
from sim.support.errors import UserError
from sim.support.intervals import FEWEST_ALIKE, mean_interval
from sim.support.settings import Setting
from sim.support.slicing import Job, part_of, silently
from sim.worlds.building import AnyWorld
from sim.worlds.maps import Position

USUAL_REPLAYS = 200
REPLAYS = Setting("the number of replays", "", USUAL_REPLAYS, 1, 100_000)
_PATHS = 5


class Interval(NamedTuple):
    """A mean with its 95% interval. It has no bounds if the samples do not show the spread."""

    mean: float
    low: float
    high: float

    @classmethod
    def of(cls, samples: Floats) -> "Interval":
        mean = float(samples.mean() if np.ptp(samples) else samples[0])
        low, high = mean_interval(samples).tolist()
        return cls(mean, -math.inf, math.inf) if math.isnan(low) else cls(mean, low, high)

    def __str__(self) -> str:
        return f"{figure(self.mean)} [{figure(self.low)}, {figure(self.high)}]"


@dataclass(frozen=True)
class Path:
    cells: list[Position]  # from where it chose, over the first steps, with no cell twice in a row
    share: float  # of the replays


class Flow(NamedTuple):
    origin: Position
    destination: Position
    share: float  # of the replays that made this move


@dataclass(frozen=True)
class Prospect:
    """What one action is believed to be worth, and its discounted mixed reward in fact."""

    believed: float
    mean: float
    low: float
    high: float
    paths: list[Path]  # the likeliest first
    events: dict[str, float]  # by name, the share of replays in which each befell the agent
    moves: list[Flow] = field(repr=False)  # over the same first steps, the likeliest first


@dataclass(frozen=True)
class WhatIf(Printed):
    step: int  # in which the choice is made
    agent: str
    replays: int
    prospects: dict[str, Prospect]  # of each legal action
    chosen: str  # the action taken; for a coming step, the one that it believes to be best
    best: str  # in fact; the chosen one, unless another is clearly better
    regret: Interval  # how much more the best one brings, replay by replay
    verdict: str

    def __str__(self) -> str:
        events = list(
            dict.fromkeys(name for each in self.prospects.values() for name in each.events)
        )
        rows = (
            [
                action,
                figure(each.believed),
                str(Interval(each.mean, each.low, each.high)),
                *(f"{each.events.get(name, 0):.0%}" for name in events),
                ", ".join(["chosen"] * (action == self.chosen) + ["best"] * (action == self.best)),
            ]
            for action, each in self.prospects.items()
        )
        header = ["", "believed", "in fact [95%]", *events, ""]
        return (
            f"Was {self.agent} right in step {self.step:,}? "
            f"{counted(self.replays, 'replay')} of each action:\n"
            f"{columns(header, rows, left=(0, len(header) - 1))}\n{self.verdict}"
        )


def judging_coming_choice(
    simulation: Simulation, agent: int, replays: int = USUAL_REPLAYS
) -> Job[WhatIf]:
    """Try each action of the agent's next step, which may be the first of a new episode."""
    return (yield from _judging(simulation.copy(), agent, replays, None))


def judging_last_choice(
    timeline: Timeline, agent: int, replays: int = USUAL_REPLAYS
) -> Job[WhatIf]:
    """Try each action that the agent could have taken in the step on show."""
    last_turn(timeline.simulation, agent)
    taken = timeline.simulation.agents[agent].action
    before = yield from silently(copying_before(timeline, timeline.step))
    return (yield from _judging(before, agent, replays, taken))


def copying_before(timeline: Timeline, step: int) -> Job[Simulation]:
    """Return a copy of the run as it was about to take a step."""
    if step <= timeline.start:
        raise UserError(f"this run's history starts at step {timeline.start:,}. Take a step first.")
    playhead = yield from timeline.visiting(step - 1)
    playhead.drop_mark()
    return playhead.simulation


def _judging(copy: Simulation, agent: int, replays: int, taken: int | None) -> Job[WhatIf]:
    replays, point, played = int(REPLAYS.parse(replays)), ChoicePoint(copy, agent), {}
    for number, action in enumerate(point.legal):
        played[action] = yield from part_of(
            point.playing(action, replays), number, len(point.legal)
        )
    chosen = max(point.legal, key=point.believed.__getitem__) if taken is None else taken
    best, regret = clearly_best({action: each.returns for action, each in played.items()}, chosen)
    names, who = copy.world.action_names, agent_label(agent)
    prospects = {
        names[action]: _prospect(copy.world, point, action, each) for action, each in played.items()
    }
    held = prospects[names[chosen]]
    verdict = (
        f"{who} takes “{names[chosen]}” to be worth {figure(held.believed)}, "
        f"and it is really worth {figure(held.mean)}. "
    ) + (
        "No other action is clearly better."
        if best == chosen
        else f"“{names[best].capitalize()}” brings {regret} more."
    )
    return WhatIf(point.step, who, replays, prospects, names[chosen], names[best], regret, verdict)


def clearly_best(returns: Mapping[int, Floats], chosen: int) -> tuple[int, Interval]:
    """Return the action that clearly brings more than the chosen one, and how much more.

    Of several rivals, one is often ahead by luck. So the leader of half of the replays must also
    beat the chosen action in the other half.
    """

    def lead(picking: slice, judging: slice) -> tuple[int, Interval]:
        leader = max(returns, key=lambda action: returns[action][picking].mean())
        return leader, Interval.of((returns[leader] - returns[chosen])[judging])

    best, regret = lead(slice(None), slice(None))
    half = len(returns[chosen]) // 2
    clear = regret.low > 0
    if clear and len(returns) > 2 and half >= FEWEST_ALIKE:
        clear = lead(slice(half), slice(half, None))[1].low > 0
    return (best, regret) if clear else (chosen, Interval(0.0, 0.0, 0.0))


def _prospect(world: AnyWorld, point: ChoicePoint, action: int, played: Rollouts) -> Prospect:
    replays, paths = len(played.returns), Counter[tuple[int, ...]]()
    for cells in played.cells.tolist():
        paths[tuple(cell for cell, _ in groupby([point.cell, *cells]) if cell)] += 1
    moves = Counter[tuple[int, int]]()
    for cells, count in paths.items():
        moves.update(dict.fromkeys(pairwise(cells), count))
    shares = {
        event.name: np.count_nonzero(played.events & bit) / replays
        for bit, event in world.event_bits().items()
        if event in world.events and event.stops
    }
    return Prospect(
        point.believed[action],
        *Interval.of(played.returns),
        paths=[
            Path([position(cell) for cell in cells], count / replays)
            for cells, count in paths.most_common(_PATHS)
        ],
        events={name: float(share) for name, share in shares.items() if share},
        moves=[Flow(position(a), position(b), n / replays) for (a, b), n in moves.most_common()],
    )
