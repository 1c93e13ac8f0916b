"""Finds the choices where what an agent believed and what really follows differ most."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from sim.engine.curves import Floats
from sim.engine.grid import position
from sim.engine.layout import ONLY_CHOICE, agent_label
from sim.history.replay import Stretch, finding_episodes, replaying
from sim.history.timeline import Timeline
from sim.inspection.choices import beliefs, choice_taps
from sim.inspection.rollouts import ChoicePoint
from sim.inspection.what_if import USUAL_REPLAYS, Interval, copying_before
from sim.inspection.wording import Printed, columns, figure
from sim.running.recording import Columns, Taps, episodes_of, world_taps
from sim.running.simulation import Simulation
from sim.support.slicing import Job, part_of, silently
from sim.worlds.maps import Position

SEARCHED_EPISODES = 20
MOST_STEPS = 20_000  # of a longer range, the last are searched
_SUSPECTS = 16


@dataclass(frozen=True)
class Misjudgement:
    step: int
    episode: int
    agent: int
    cell: Position  # where it chose
    action: str
    believed: float
    fact: Interval

    @property
    def gap(self) -> float:
        return abs(self.believed - self.fact.mean)


class Misjudgements(list[Misjudgement], Printed):
    def __str__(self) -> str:
        rows = (
            [
                *(f"{each.step:,}", f"{each.episode:,}", agent_label(each.agent), str(each.cell)),
                *(each.action, figure(each.believed), str(each.fact)),
            ]
            for each in self
        )
        header = "step", "episode", "agent", "cell", "action", "believed", "in fact [95%]"
        return f"Where belief and fact differ most:\n{columns(header, rows, left=(2, 3, 4))}"


class _Suspect(NamedTuple):
    gap: float  # between its belief and what followed in the run itself
    step: int
    episode: int
    agent: int
    cell: int
    action: int


def finding_misjudgements(
    timeline: Timeline, agents: list[int], episodes: tuple[int, int], replays: int = USUAL_REPLAYS
) -> Job[list[Misjudgement]]:
    """Return the worst judged choices of some episodes, the widest gap first.

    What followed in the run itself picks the suspects, one for each agent, cell and action. That is
    a single sample, so replays then measure each of them.
    """
    start, end = yield from finding_episodes(timeline, *episodes)
    stretch, suspects = Stretch(max(start, end - MOST_STEPS), end), list[_Suspect]()
    for number, agent in enumerate(agents):
        job = _screening(timeline, stretch, agent)
        suspects += yield from part_of(job, number, 4 * len(agents))
    found, suspects = [], sorted(suspects, reverse=True)[:_SUSPECTS]
    for number, (_, step, episode, agent, cell, action) in enumerate(suspects):
        progress = (1 + 3 * number / len(suspects)) / 4
        copy = yield from silently(copying_before(timeline, step), progress)
        point, name = ChoicePoint(copy, agent), copy.world.action_names[action]
        fact = Interval.of((yield from silently(point.playing(action, replays), progress)).returns)
        found.append(
            Misjudgement(step, episode, agent, position(cell), name, point.believed[action], fact)
        )
    return sorted(found, key=lambda each: -each.gap)


def _screening(timeline: Timeline, stretch: Stretch, agent: int) -> Job[list[_Suspect]]:
    parts: list[Columns] = []

    def taps(simulation: Simulation) -> Taps:
        return {
            **choice_taps(simulation, agent),
            **world_taps(simulation, "step", "episode", "over", "terminated"),
            **{name: simulation.turns[name][agent, ...] for name in ("reward", "gamma", "manner")},
            **{name: simulation.agents[name][agent, ...] for name in ("action", "cell_before")},
        }

    def take(_: Simulation, seen: Columns) -> None:
        believed = beliefs(seen)[np.arange(len(seen["step"])), seen["action"]]
        kept = {name: each.copy() for name, each in seen.items() if each.ndim == 1}
        parts.append(kept | {"believed": believed, "episode": episodes_of(seen)})

    yield from replaying(timeline, stretch, taps, take)
    seen = {name: np.concatenate([each[name] for each in parts]) for name in parts[0]}
    gaps = np.abs(seen["believed"] - _returns(seen))
    yield 1.0
    order = np.argsort(-gaps, kind="stable")
    order = order[seen["manner"][order] != ONLY_CHOICE]
    places = seen["cell_before"][order] << 8 | seen["action"][order]
    worst = order[np.sort(np.unique(places, return_index=True)[1])[:_SUSPECTS]]
    return [
        _Suspect(
            float(gaps[at]),
            *(int(seen["step"][at]), int(seen["episode"][at]), agent),
            *(int(seen["cell_before"][at]), int(seen["action"][at])),
        )
        for at in worst
    ]


def _returns(seen: Columns) -> Floats:
    """Return the discounted reward from each step on.

    Where an episode was cut short, the last belief stands in for the rest. Otherwise the choices
    just before a time limit, of which no agent knows, would crowd out all others.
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
