"""What did a learner with no tables see as it chose, and which of its inputs swayed the choice?

Each group of inputs is turned off in turn, to see how much of the best action's lead goes with it.
"""

from dataclasses import dataclass, field, replace
from typing import NamedTuple

import numpy as np

from sim.engine import grid
from sim.engine.layout import agent_label
from sim.history.timeline import Timeline
from sim.inspection.present.choices import chooser, gives_values, last_turn
from sim.inspection.present.explanation import Explanation, explain
from sim.inspection.present.perception import Perception, Sway
from sim.inspection.replays.stretches import copying_before
from sim.inspection.wording import Printed, columns
from sim.running.simulation import Simulation
from sim.support.errors import UserError
from sim.support.slicing import Job, silently
from sim.worlds.contract.maps import Position

Offset = tuple[int, int]  # how far ahead of the agent, and to its right
_NEAREST = "nearest "


class Influence(NamedTuple):
    """One group of inputs that was on."""

    words: str  # such as "wall 1 ahead" or "nearest trash: 2 ahead, 1 left"
    lead: float  # what it adds to the best action's lead. If negative, it spoke against that.
    instead: str  # the action that would be best without it, if that is another
    offset: Offset | None  # of what it tells of, if that has a place
    cell: Position | None  # the same place, on the map


class ViewedCell(NamedTuple):
    offset: Offset
    cell: Position | None  # None beyond the map's edge
    sight: str
    code: int  # what the cell held
    agent: int | None  # who stood there


@dataclass(frozen=True)
class Sways(Printed):
    agent: str
    action: str  # the one with the highest value
    sentence: str
    influences: list[Influence]  # the greatest lead first
    origin: Position  # where it chose
    turned: bool  # The view is turned as the agent faced. Otherwise ahead is up.
    view: list[list[ViewedCell]] = field(repr=False)  # the first row is the farthest ahead

    @property
    def strongest(self) -> float:
        return max((abs(each.lead) for each in self.influences), default=0.0)

    def __str__(self) -> str:
        rows = ([each.words, each.lead, each.instead] for each in self.influences)
        header = f"{self.agent} saw", f"adds to the lead of “{self.action}”", "without it"
        return f"{columns(header, rows, left=(0, 2))}\n{self.sentence}"


def has_inputs(simulation: Simulation, agent: int) -> bool:
    """Say whether the agent's last choice was by values that its learner worked out itself."""
    learner = chooser(simulation, agent)
    return learner is not None and learner.code.tables == "none" and gives_values(learner.code)


def explaining(timeline: Timeline, agent: int) -> Job[Explanation | None]:
    """Explain the agent's last step, with the inputs that were on if it has no tables."""
    found = explain(timeline.simulation, agent)
    if found and has_inputs(timeline.simulation, agent) and timeline.step > timeline.start:
        influences = (yield from finding_sways(timeline, agent)).influences
        return replace(found, saw=[each.words for each in influences if each.lead])
    return found


def finding_sways(timeline: Timeline, agent: int) -> Job[Sways]:
    """Ask about the agent's last choice."""
    now, who = timeline.simulation, agent_label(agent)
    action = int(last_turn(now, agent).best_action)
    if not has_inputs(now, agent):
        raise UserError(f"this does not apply to {who}, whose learner gets no values from inputs.")
    names = now.world.action_names
    before = yield from silently(copying_before(timeline, timeline.step))
    yield 0.3
    seen = _Surroundings(before, agent)
    yield 0.6
    influences = [seen.influence(each, action, names) for each in seen.sways(action)]
    sides = range(-seen.inputs.radius, seen.inputs.radius + 1)
    view = [
        [seen.viewed((-behind, right), sight) for right, sight in zip(sides, row, strict=True)]
        for behind, row in zip(sides, seen.view(), strict=True)
    ]
    sentence = _describe(names[action], influences)
    return Sways(who, names[action], sentence, influences, seen.origin, seen.inputs.turns, view)


def _describe(action: str, influences: list[Influence]) -> str:
    if not any(each.lead for each in influences):
        return "Turning these inputs off changes nothing: it may read senses or cells directly."
    first = influences[0]
    if first.lead <= 0:
        return f"No single input speaks for “{action}”."
    words = f"What spoke most for “{action}” was the input “{first.words}”."
    return f"{words} Without that, it would prefer “{first.instead}”." if first.instead else words


class _Surroundings(Perception):
    """A perception that also knows where on the map each sight lies."""

    @property
    def origin(self) -> Position:
        return grid.position(self._state.agents[self._agent].cell)

    def influence(self, sway: Sway, action: int, names: tuple[str, ...]) -> Influence:
        (name, _, _, offset), words = sway.seen
        if offset:
            phrase = f"{' and '.join(words)} {name}"
        else:
            if name.startswith(_NEAREST):
                observation = self._binding.observations[self._agent]
                ahead, right = observation.offset_to(name.removeprefix(_NEAREST))
                offset = int(ahead), int(right)
                words = [each for each in words[:2] if not each.startswith("0 ")] or ["here"]
            phrase = f"{name}: {', '.join(words)}"
        best = int(np.argmax(sway.values_without))
        changes = sway.values_without[best] > sway.values_without[action]
        cell = self._cell_at(offset) if offset else None
        return Influence(phrase, sway.lead, names[best] if changes else "", offset, cell)

    def viewed(self, offset: Offset, sight: str) -> ViewedCell:
        cell, state = self._cell_at(offset), self._state
        cells = state.agents["cell"]
        there = np.flatnonzero(cells == grid.cell_at(*cell)).tolist() if cell else []
        agent = self._agent if self._agent in there else next(iter(there), None)
        code = int(state.world.contents[cell]) if cell else grid.WALL
        return ViewedCell(offset, cell, sight, code, agent)

    def _cell_at(self, offset: Offset) -> Position | None:
        down, across = -offset[0], offset[1]
        for _ in range(self._state.agents[self._agent].heading if self.inputs.turns else 0):
            down, across = across, -down
        row, column = self.origin[0] + down, self.origin[1] + across
        height, width = self._state.world.contents.shape
        return (row, column) if 0 <= row < height and 0 <= column < width else None
