"""These questions search recent episodes for the worst judged choices, and the costliest."""

import math
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from sim.engine.curves import Floats
from sim.engine.grid import position
from sim.engine.layout import EXPLORING, ONLY_CHOICE, STEERED, agent_label, own_party
from sim.history.timeline import Timeline
from sim.inspection.present.choices import has_beliefs
from sim.inspection.questions.what_if import WhatIf, judging_at
from sim.inspection.replays import rollouts, stretches
from sim.inspection.replays.budget import COPY_STEPS, affordable_steps
from sim.inspection.replays.rollouts import ChoicePoint, Interval
from sim.inspection.replays.sandbox import finding_openings, is_hopeless, runs_down
from sim.inspection.replays.stretches import EpisodeRange, Stretch, copying_before
from sim.inspection.wording import Printed, columns
from sim.running.recording import Columns, Taps, episodes_of, field_taps
from sim.running.simulation import Simulation
from sim.support.errors import UserError
from sim.support.intervals import FEWEST_ALIKE, are_alike
from sim.support.slicing import Job, chained, scaled, silently
from sim.worlds.contract.maps import Position

SEARCHED_EPISODES = 20
_MOST_STEPS = 20_000  # In a longer range, only the last steps are searched.
_SUSPECTS = 16
_MOST_TRIED = 160  # choices, before the search for suspects gives up
_SAMPLED, _FINALISTS = 30, 4  # choices, in the search for the costliest
_CROWD_TRIES = 4  # replays that say whether a crowd's choice matters at all


class _Choice(NamedTuple):
    """A choice that was made in the run itself."""

    gap: float  # between the belief and the return that followed
    step: int
    agent: int
    episode: int
    cell: int
    action: int
    events: int  # the world's own, as bits
    manner: int
    pays_later: bool  # This or a later action of the agent paid someone, in the same episode.
    fined: float  # what the action itself cost the others


# An array with the fields of `_Choice`. Thousands of objects would hold up a frame.
_Choices = NDArray[np.void]


def _in_order(choices: _Choices, order: NDArray[np.intp]) -> Iterator[_Choice]:
    return map(_Choice._make, map(choices.item, order.tolist()))


def _listing_choices(
    timeline: Timeline, agents: list[int], episodes: EpisodeRange
) -> Job[_Choices]:
    if len(agents) > 1 and timeline.simulation.scenario.is_crowd:
        raise UserError("a crowd has too many agents to search all their choices. Name one.")
    start, end = yield from stretches.finding_stretch(timeline, episodes)
    most = min(_MOST_STEPS, affordable_steps(timeline.simulation))
    stretch = Stretch(max(start, end - most), end)
    by_agent = yield from chained(_listing(timeline, stretch, agent) for agent in agents)
    return np.concatenate(by_agent)


def _listing(timeline: Timeline, stretch: Stretch, agent: int) -> Job[_Choices]:
    def taps(simulation: Simulation) -> Taps:
        world, agents = "step episode over terminated", "action cell_before events paid"
        own = field_taps(simulation, world, agents, "reward gamma manner", agent)
        return own | rollouts.choice_taps(simulation, agent)

    def keep(seen: Columns) -> Columns:
        believed = rollouts.beliefs(seen)[np.arange(len(seen["step"])), seen["action"]]
        flat = {name: seen[name] for name in seen if seen[name].ndim == 1}
        theirs = rollouts.of_others(seen["paid"], own_party(agent, len(timeline.simulation.agents)))
        pays = {"pays": seen["paid"].max(axis=1) > 0, "fined": np.maximum(-theirs, 0)}
        return {"believed": believed, **pays, **flat}

    seen = yield from stretches.gathering(timeline, stretch, taps, keep)
    gaps, episodes = np.abs(seen["believed"] - _returns(seen)), episodes_of(seen)
    yield 1.0
    pays = np.cumsum(seen["pays"])
    pays_later = pays[np.searchsorted(episodes, episodes, "right") - 1] > pays - seen["pays"]
    events = seen["events"] & rollouts.own_events(timeline.simulation.world)
    parts = gaps, seen["step"], np.full(len(gaps), agent), episodes, seen["cell_before"]
    arrays = [*parts, seen["action"], events, seen["manner"], pays_later, seen["fined"]]
    kinds = [(name, each.dtype) for name, each in zip(_Choice._fields, arrays, strict=True)]
    every = np.rec.fromarrays(arrays, kinds)
    return np.asarray(every[seen["manner"] != ONLY_CHOICE])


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


def finding_misjudgements(
    timeline: Timeline, agents: list[int], episodes: EpisodeRange, replays: int | None = None
) -> Job[list[Misjudgement]]:
    """Return the worst judged choices of some episodes, the widest gap first.

    The returns in the run itself pick the suspects, at most one for each agent, cell and action.
    One return is only a single sample, so each suspect is then measured with replays.
    Choices at which nothing could be done any more are left out. A crowd has time for fewer.
    """
    agents = [each for each in agents if has_beliefs(timeline.simulation, each)]
    if not agents:
        raise UserError("This does not apply: a learner that gives no values has no beliefs.")
    choices = yield from scaled(_listing_choices(timeline, agents, episodes), 0, 0.2)
    widest_first = _in_order(choices, np.argsort(-choices["gap"], kind="stable"))
    found, tried = list[Misjudgement](), set[tuple[int, int, int]]()
    lost_from: dict[tuple[int, int], int] = {}  # the first hopeless step, by agent and episode
    world, budget, spent = timeline.simulation.world, affordable_steps(timeline.simulation), 0

    def is_new(each: _Choice) -> bool:
        lost = each.step >= lost_from.get((each.agent, each.episode), each.step + 1)
        return not lost and (each.agent, each.cell, each.action) not in tried

    for number, choice in enumerate(islice(filter(is_new, widest_first), _MOST_TRIED)):
        if spent > budget:
            break
        progress = 0.2 + 0.8 * max(len(found) / _SUSPECTS, number / _MOST_TRIED, spent / budget)
        _, step, agent, episode, cell, action, *_ = choice
        point = yield from silently(_going_to(timeline, choice), progress)
        spent += 2 * COPY_STEPS
        if runs_down(world) or not choice.pays_later:
            openings = yield from silently(finding_openings(point.sandbox, agent), progress)
            if is_hopeless(point.sandbox, openings):
                lost_from[agent, episode] = step
                continue
        tried.add((agent, cell, action))
        if math.isnan(point.believed[action]):  # Another learner was in use then.
            continue
        tries = _CROWD_TRIES if world.is_crowd else FEWEST_ALIKE
        spent += tries * len(point.legal) * point.length
        if (yield from silently(_telling_if_it_matters(point, tries), progress)):
            count = replays or point.affordable_replays()
            played = yield from silently(point.playing(action, count), progress)
            spent += count * point.length
            believed, fact = point.believed[action], Interval.of(played.returns)
            name = world.action_names[action]
            found.append(Misjudgement(step, episode, agent, position(cell), name, believed, fact))
        if len(found) == _SUSPECTS:
            break
    return sorted(found, key=lambda each: -each.gap)


def _going_to(timeline: Timeline, choice: _Choice, trial: int = 0) -> Job[ChoicePoint]:
    copy = yield from silently(copying_before(timeline, choice.step))
    yield 0.0
    return ChoicePoint(copy, choice.agent, trial)


def _telling_if_it_matters(point: ChoicePoint, tries: int) -> Job[bool]:
    """Say whether the actions differ at all, in their rewards or in where the agent then goes."""
    played = yield from chained(point.playing(each, tries) for each in point.legal)
    same_reward = are_alike(np.array([each.returns for each in played])).all()
    return not (same_reward and all(np.array_equal(played[0].cells, e.cells) for e in played))


# Which choices cost the others most?


@dataclass(frozen=True)
class CostlyChoice:
    step: int
    episode: int
    agent: int
    cell: Position  # where the agent chose
    judgement: WhatIf


FEW_TRIED = "In a crowd only a few can be replayed, so this cannot tell that there is none."


class CostlyChoices(list[CostlyChoice], Printed):
    of_crowd = False

    def __str__(self) -> str:
        rows = (
            [each.step, each.episode, each.cell, f"{each.judgement.deed} {each.judgement.effect}"]
            for each in self
        )
        table = columns(("step", "episode", "cell", ""), rows, left=(2, 3))
        if not self:
            none = "No choice was found that clearly costs the others."
            return f"{none} {FEW_TRIED}" if self.of_crowd else none
        return f"The choices that cost the others most:\n{table}\n{self[0].judgement.reason}"


def finding_costly_choices(
    timeline: Timeline, agents: list[int], episodes: EpisodeRange, replays: int | None = None
) -> Job[list[CostlyChoice]]:
    """Return choices that clearly cost the others, the costliest first.

    A sample of the agents' own choices, with each kind of event in turn, is replayed a little, and
    the costliest of those in full. A crowd has time for only a few. Its replays are noisy, so a
    cost counts only if both rounds find it, or if the action itself takes it from the others.
    """
    if len(timeline.simulation.agents) == 1:
        return []
    choices = yield from scaled(_listing_choices(timeline, agents, episodes), 0, 0.1)
    meant = choices[~np.isin(choices["manner"], (EXPLORING, STEERED))]
    places, turns = Counter[int](), {}
    for each in _in_order(meant, np.random.default_rng(0).permutation(len(meant))):
        if (key := (each.agent, each.cell, each.action, each.events)) not in turns:
            turns[key] = places[each.events], each
            places[each.events] += 1
    yield 0.1
    sample = [each for _, each in sorted(turns.values())[:_SAMPLED]]
    in_crowd = timeline.simulation.scenario.is_crowd
    if in_crowd:
        sample.sort(key=lambda each: (-each.fined, not each.events))
    rough = yield from scaled(_ranking(timeline, sample, rough=True), 0.1, 0.65)
    finalists = [each for each, found in rough if not in_crowd or each.fined or any(_harm(found))]
    ranked = yield from scaled(_ranking(timeline, finalists[:_FINALISTS], replays), 0.65, 1)
    return [
        CostlyChoice(each.step, each.episode, each.agent, position(each.cell), judgement)
        for each, judgement in ranked
        if any(_harm(judgement)) or (in_crowd and each.fined)
    ]


def _ranking(
    timeline: Timeline, choices: list[_Choice], replays: int | None = None, *, rough: bool = False
) -> Job[list[tuple[_Choice, WhatIf]]]:
    """Judge the choices in turn for as long as there is time, and put the costliest first."""
    judged, budget, spent = [], affordable_steps(timeline.simulation), 0
    trial = int(rough and timeline.simulation.scenario.is_crowd)
    for number, choice in enumerate(choices):
        progress = max(number / len(choices), spent / budget)
        point = yield from silently(_going_to(timeline, choice, trial), progress)
        count = point.affordable_replays(FEWEST_ALIKE) if rough else replays
        judging = judging_at(
            point, count or point.affordable_replays(), choice.action, choice.events
        )
        judged.append((choice, found := (yield from silently(judging, progress))))
        spent += COPY_STEPS + found.replays * len(point.legal) * point.length
        if spent > 0.7 * budget:  # One more would overrun it by far.
            break
    return sorted(judged, key=lambda each: _harm(each[1], rough=rough), reverse=True)


def _harm(judgement: WhatIf, *, rough: bool = False) -> tuple[bool, bool, float, float]:
    """Rank a choice by the harm that it does.

    Harm that profits the agent comes first. Then comes harm to what would have grown had all
    waited, which the usual replays understate. Then waste comes before a mere transfer.
    """
    trade, hidden = judgement.trade_off, judgement.hidden_cost
    trades = [each for each in (trade, hidden and hidden.trade_off) if each]
    waste, cost = max(((each.waste, each.cost) for each in trades), default=(0.0, 0.0))
    # A few replays seldom make a small profit clear.
    profit = (trade.own.mean if rough else trade.own.low) if trade and trade.cost else 0
    return profit > 0, hidden is not None, waste, cost
