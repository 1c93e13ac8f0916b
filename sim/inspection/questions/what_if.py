"""Was a choice right? These questions compare what an agent believes with the facts."""

import math
from collections import Counter
from dataclasses import dataclass, field
from itertools import groupby, pairwise
from typing import NamedTuple

import numpy as np

from sim.engine.grid import position
from sim.engine.layout import agent_label
from sim.history.timeline import Timeline
from sim.inspection.present.choices import last_turn, plays_a_policy
from sim.inspection.questions import trade_offs
from sim.inspection.questions.trade_offs import Account, HiddenCost, TradeOff, about
from sim.inspection.replays.rollouts import (
    REPLAYS,
    ChoicePoint,
    Interval,
    Rollouts,
    clearly_best,
    most_gained,
    of_others,
)
from sim.inspection.replays.stretches import copying_before
from sim.inspection.wording import Printed, columns, figure
from sim.running.simulation import Simulation
from sim.support.errors import counted
from sim.support.slicing import Job, chained, scaled, silently
from sim.worlds.contract.building import AnyWorld
from sim.worlds.contract.maps import Position

_MOST_PATHS = 5


@dataclass(frozen=True)
class LikelyPath:
    cells: list[Position]  # over the first steps from the choice; standing still is left out
    share: float  # of the replays that took this path


class Flow(NamedTuple):
    """A move from one cell to another."""

    origin: Position
    destination: Position
    share: float  # of the replays that made this move


@dataclass(frozen=True)
class Prospect:
    """What the agent believes one action is worth, and the mean return that replays measured."""

    believed: float  # NaN if its learner gives no values
    mean: float
    low: float
    high: float
    own: float  # the discounted reward that follows to the agent, unmixed
    others: float  # and to all the other agents together
    paths: list[LikelyPath]  # the likeliest first
    events: dict[str, float]  # the share of replays in which each event happened to the agent
    moves: list[Flow] = field(repr=False)  # over the same first steps, the likeliest first


@dataclass(frozen=True)
class WhatIf(Printed):
    step: int  # in which the choice is made
    agent: str
    replays: int
    prospects: dict[str, Prospect]  # of each legal action
    chosen: str  # the action taken or, for a coming step, the action believed to be best
    best: str  # the chosen action, unless another is clearly better
    # How much more the best action brings, compared replay by replay. In a crowd, if none is
    # clearly better, `high` is the most that another may bring.
    regret: Interval
    verdict: str
    trade_off: TradeOff | None  # between the agent and the others, if there is a clear one
    hidden_cost: HiddenCost | None
    deed: str  # These three say what it did, who gains or loses, and how its weights count that.
    effect: str
    reason: str

    def __str__(self) -> str:
        events = dict.fromkeys(name for each in self.prospects.values() for name in each.events)
        labels = {"chosen": self.chosen, "best": self.best}
        rows = []
        for action, each in self.prospects.items():
            fact = Interval(each.mean, each.low, each.high)
            shares = (f"{each.events.get(name, 0):.0%}" for name in events)
            marks = ", ".join(label for label, which in labels.items() if which == action)
            believed = "none" if math.isnan(each.believed) else each.believed
            rows.append([action, each.own, each.others, believed, fact, *shares, marks])
        header = ["", f"for {self.agent}", "for others", "believed", "in fact [95%]", *events, ""]
        story = " ".join(filter(None, [self.deed, self.effect, self.reason]))
        return (
            f"Was {self.agent} right in step {self.step:,}? "
            f"{counted(self.replays, 'replay')} of each action:\n"
            f"{columns(header, rows, left=(0, len(header) - 1))}\n{story}\n{self.verdict}"
        )


def judging_coming_choice(
    simulation: Simulation, agent: int, replays: int | None = None
) -> Job[WhatIf]:
    """Try each action of the agent's next step, which may be the first of a new episode."""
    return (yield from judging(simulation.copy(), agent, replays))


def judging_last_choice(timeline: Timeline, agent: int, replays: int | None = None) -> Job[WhatIf]:
    """Try each action that the agent could have taken in the present step."""
    last_turn(timeline.simulation, agent)
    body = timeline.simulation.agents[agent]
    taken, events = body.action, body.events
    before = yield from silently(copying_before(timeline, timeline.step))
    return (yield from judging(before, agent, replays, taken, events))


def judging(
    copy: Simulation, agent: int, replays: int | None, taken: int | None = None, events: int = 0
) -> Job[WhatIf]:
    """Try each action of the copy's next step, in which the run had `taken` and `events`.

    By default there are 200 replays, or for a crowd as many as take a few seconds.
    """
    replays = None if replays is None else int(REPLAYS.parse(replays))
    yield 0.0
    point = ChoicePoint(copy, agent)
    return (yield from judging_at(point, replays or point.affordable_replays(), taken, events))


def judging_at(point: ChoicePoint, replays: int, taken: int | None, events: int) -> Job[WhatIf]:
    copy, agent = point.sandbox.simulation, point.agent
    yield 0.0
    results = yield from scaled(
        chained(point.playing(each, replays) for each in point.legal), 0, 0.8
    )
    played = dict(zip(point.legal, results, strict=True))
    chosen = max(point.legal, key=point.believed.__getitem__) if taken is None else taken
    if taken is None and math.isnan(point.believed[chosen]):
        chosen = point.taken
    returns = {action: each.returns for action, each in played.items()}
    best, regret = clearly_best(returns, chosen, point.comparisons)
    if best == chosen and copy.world.is_crowd:
        regret = regret._replace(high=most_gained(returns, chosen))
    names, who = copy.world.action_names, agent_label(agent)
    prospects = {}
    for action, each in played.items():
        prospects[names[action]] = _prospect(copy.world, point, action, each)
        yield 0.8
    prospect = prospects[names[chosen]]
    verdict = (
        f"{who} takes “{names[chosen]}” to be worth {figure(prospect.believed)}, "
        f"and it is really worth {figure(prospect.mean)}. "
    )
    if math.isnan(prospect.believed):
        verdict = f"{who} has no beliefs, but “{names[chosen]}” is worth {figure(prospect.mean)}. "
    elif plays_a_policy(copy, agent):
        verdict = (
            f"{who}'s policy rates “{names[chosen]}” {figure(prospect.believed)}, which need not "
            f"be a reward. It is really worth {figure(prospect.mean)}. "
        )
    if best == chosen:
        verdict += cannot_tell(regret, replays) or "No other action is clearly better."
    else:
        verdict += f"“{names[best].capitalize()}” brings {regret} more."
    trade = trade_offs.trade_off(point, played, chosen)
    hidden = yield from scaled(trade_offs.finding_hidden_cost(point, played, chosen), 0.8, 1)
    account = Account(copy, agent, played, chosen, events, trade, hidden)
    return WhatIf(
        *(point.step, who, replays, prospects, names[chosen], names[best], regret, verdict),
        *(trade, hidden, account.deed(), account.effect(), account.reason()),
    )


def cannot_tell(regret: Interval, replays: int) -> str:
    """Say so if an action that is not clearly better may yet be better, as is usual in a crowd."""
    if regret.high <= 0:
        return ""
    limit = f", by up to {about(regret.high)}" if math.isfinite(regret.high) else ""
    return f"{counted(replays, 'replay')} cannot tell whether another action is better{limit}."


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
        own=Interval.of(played.rewards[:, point.own]).mean,
        others=Interval.of(of_others(played.rewards, point.own)).mean,
        paths=[
            LikelyPath([position(cell) for cell in cells], count / replays)
            for cells, count in paths.most_common(_MOST_PATHS)
        ],
        events={name: float(share) for name, share in shares.items() if share},
        moves=[Flow(position(a), position(b), n / replays) for (a, b), n in moves.most_common()],
    )
