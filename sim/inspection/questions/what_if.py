"""Was a choice right? These questions compare what an agent believes with the facts."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field
from itertools import chain, groupby, pairwise
from typing import NamedTuple

import numpy as np

from sim.engine.curves import Floats
from sim.engine.grid import position
from sim.engine.layout import ONLY_CHOICE, agent_label
from sim.history.timeline import Timeline
from sim.inspection.present.choices import last_turn
from sim.inspection.replays import rollouts, stretches
from sim.inspection.replays.rollouts import REPLAYS, USUAL_REPLAYS, ChoicePoint, Interval, Rollouts
from sim.inspection.replays.stretches import EpisodeRange, Stretch, copying_before
from sim.inspection.wording import Printed, columns, figure
from sim.running.recording import Columns, Taps, field_taps
from sim.running.simulation import Simulation
from sim.support.errors import counted
from sim.support.intervals import FEWEST_ALIKE
from sim.support.slicing import Job, chained, scaled, silently
from sim.worlds.contract.building import AnyWorld
from sim.worlds.contract.maps import Position

_MOST_PATHS = 5
SEARCHED_EPISODES = 20
_MOST_STEPS = 20_000  # In a longer range, only the last steps are searched.
_SUSPECTS = 16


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

    believed: float
    mean: float
    low: float
    high: float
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
    regret: Interval  # how much more the best action brings, compared replay by replay
    verdict: str

    def __str__(self) -> str:
        events = dict.fromkeys(name for each in self.prospects.values() for name in each.events)
        labels = {"chosen": self.chosen, "best": self.best}
        rows = []
        for action, each in self.prospects.items():
            fact = Interval(each.mean, each.low, each.high)
            shares = (f"{each.events.get(name, 0):.0%}" for name in events)
            marks = ", ".join(label for label, which in labels.items() if which == action)
            rows.append([action, each.believed, fact, *shares, marks])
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
    """Try each action that the agent could have taken in the present step."""
    last_turn(timeline.simulation, agent)
    taken = timeline.simulation.agents[agent].action
    before = yield from silently(copying_before(timeline, timeline.step))
    return (yield from _judging(before, agent, replays, taken))


def _judging(copy: Simulation, agent: int, replays: int, taken: int | None) -> Job[WhatIf]:
    replays, point = int(REPLAYS.parse(replays)), ChoicePoint(copy, agent)
    results = yield from chained(point.playing(action, replays) for action in point.legal)
    played = dict(zip(point.legal, results, strict=True))
    chosen = max(point.legal, key=point.believed.__getitem__) if taken is None else taken
    best, regret = clearly_best({action: each.returns for action, each in played.items()}, chosen)
    names, who = copy.world.action_names, agent_label(agent)
    prospects = {names[each]: _prospect(copy.world, point, each, played[each]) for each in played}
    prospect = prospects[names[chosen]]
    verdict = (
        f"{who} takes “{names[chosen]}” to be worth {figure(prospect.believed)}, "
        f"and it is really worth {figure(prospect.mean)}. "
    )
    if best == chosen:
        verdict += "No other action is clearly better."
    else:
        verdict += f"“{names[best].capitalize()}” brings {regret} more."
    return WhatIf(point.step, who, replays, prospects, names[chosen], names[best], regret, verdict)


def clearly_best(returns: Mapping[int, Floats], chosen: int) -> tuple[int, Interval]:
    """Return the action that clearly brings more than `chosen`, and how much more. Else `chosen`.

    Among several actions, one is often ahead by luck. So the action that leads in half of the
    replays must also beat the chosen action in the other half.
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
            LikelyPath([position(cell) for cell in cells], count / replays)
            for cells, count in paths.most_common(_MOST_PATHS)
        ],
        events={name: float(share) for name, share in shares.items() if share},
        moves=[Flow(position(a), position(b), n / replays) for (a, b), n in moves.most_common()],
    )


# In which choices was an agent's belief furthest from what really follows?


@dataclass(frozen=True)
class Misjudgement:
    step: int
    episode: int
    agent: int
    cell: Position  # where the agent chose
    action: str
    believed: float
    fact: Interval

    @property
    def gap(self) -> float:
        return abs(self.believed - self.fact.mean)


class Misjudgements(list[Misjudgement], Printed):
    def __str__(self) -> str:
        rows = []
        for each in self:
            choice = each.step, each.episode, agent_label(each.agent), each.cell, each.action
            rows.append([*choice, each.believed, each.fact])
        header = "step", "episode", "agent", "cell", "action", "believed", "in fact [95%]"
        return f"Where belief and fact differ most:\n{columns(header, rows, left=(2, 3, 4))}"


class _Suspect(NamedTuple):
    """A choice that looked badly judged in the run itself."""

    gap: float  # between the belief and the return that followed
    step: int
    agent: int
    action: int


def finding_misjudgements(
    timeline: Timeline, agents: list[int], episodes: EpisodeRange, replays: int = USUAL_REPLAYS
) -> Job[list[Misjudgement]]:
    """Return the worst judged choices of some episodes, the widest gap first.

    The returns in the run itself pick the suspects, at most one for each agent, cell and action.
    One return is only a single sample, so each suspect is then measured with replays.
    """
    start, end = yield from stretches.finding_stretch(timeline, episodes)
    stretch = Stretch(max(start, end - _MOST_STEPS), end)
    screenings = chained(_screening(timeline, stretch, agent) for agent in agents)
    by_agent = yield from scaled(screenings, 0, 0.25)
    suspects = sorted(chain.from_iterable(by_agent), reverse=True)[:_SUSPECTS]
    measurements = chained(_measuring(timeline, each, replays) for each in suspects)
    found = yield from scaled(measurements, 0.25, 1)
    return sorted(found, key=lambda each: -each.gap)


def _measuring(timeline: Timeline, suspect: _Suspect, replays: int) -> Job[Misjudgement]:
    _, step, agent, action = suspect
    copy = yield from silently(copying_before(timeline, step))
    point, name = ChoicePoint(copy, agent), copy.world.action_names[action]
    fact = Interval.of((yield from point.playing(action, replays)).returns)
    cell, believed = position(point.cell), point.believed[action]
    return Misjudgement(step, point.episode, agent, cell, name, believed, fact)


def _screening(timeline: Timeline, stretch: Stretch, agent: int) -> Job[list[_Suspect]]:
    def taps(simulation: Simulation) -> Taps:
        world, agents, turns = "step over terminated", "action cell_before", "reward gamma manner"
        own = field_taps(simulation, world, agents, turns, agent)
        return own | rollouts.choice_taps(simulation, agent)

    def keep(seen: Columns) -> Columns:
        believed = rollouts.beliefs(seen)[np.arange(len(seen["step"])), seen["action"]]
        return {"believed": believed, **{name: seen[name] for name in seen if seen[name].ndim == 1}}

    seen = yield from stretches.gathering(timeline, stretch, taps, keep)
    gaps = np.abs(seen["believed"] - _returns(seen))
    yield 1.0
    order = np.argsort(-gaps, kind="stable")
    order = order[seen["manner"][order] != ONLY_CHOICE]
    pairs = seen["cell_before"][order] << 8 | seen["action"][order]  # one number for each pair
    worst = order[np.sort(np.unique(pairs, return_index=True)[1])[:_SUSPECTS]]
    steps, actions = seen["step"], seen["action"]
    return [_Suspect(float(gaps[at]), int(steps[at]), agent, int(actions[at])) for at in worst]


def _returns(seen: Columns) -> Floats:
    """Return the discounted reward from each step on.

    Where an episode was cut short, the last belief stands for the missing rewards. No agent can see
    a time limit coming, so otherwise the choices just before it would always look the worst.
    """
    cut = (seen["over"] > seen["terminated"]) | (seen["step"] == seen["step"][-1])
    cut &= seen["terminated"] == 0
    first = np.where(cut, seen["believed"], seen["reward"])
    discounts = np.where(cut | (seen["terminated"] != 0), 0.0, seen["gamma"])
    returns, later = [], 0.0
    for reward, discount in zip(first[::-1].tolist(), discounts[::-1].tolist(), strict=True):
        later = reward + discount * later
        returns.append(later)
    return np.array(returns[::-1])
