"""In which choices was an agent's belief furthest from what really follows?"""

from dataclasses import dataclass
from itertools import chain
from typing import NamedTuple

import numpy as np

from sim.engine.curves import Floats
from sim.engine.grid import position
from sim.engine.layout import ONLY_CHOICE, agent_label
from sim.history.timeline import Timeline
from sim.inspection.replays import rollouts, stretches
from sim.inspection.replays.rollouts import USUAL_REPLAYS, ChoicePoint, Interval
from sim.inspection.replays.stretches import EpisodeRange, Stretch
from sim.inspection.wording import Printed, columns, figure
from sim.running.recording import Columns, Taps, field_taps
from sim.running.simulation import Simulation
from sim.support.slicing import Job, chained, scaled, silently
from sim.worlds.maps import Position

SEARCHED_EPISODES = 20
_MOST_STEPS = 20_000  # In a longer range, only the last steps are searched.
_SUSPECTS = 16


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
    copy = yield from silently(stretches.copying_before(timeline, step))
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
