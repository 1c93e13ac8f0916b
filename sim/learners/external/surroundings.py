"""Draws what each agent sees round it as planes. `Observation` decides what it sees."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from sim.compiling.hooks import run_compiled
from sim.engine import grid
from sim.engine.layout import NONE
from sim.engine.senses import HIGH, LOW, read_sense
from sim.learners.contract.inputs import SLOT, Inputs
from sim.learners.contract.observation import Observation
from sim.records.fields import Span, field, link
from sim.records.record import Record, Records
from sim.worlds.contract.building import AnyWorld

_SIDES = 4


class _Viewpoint(Observation):
    """One agent's picture, as a row of planes for each cell of its view."""

    planes: Span[float] = link(np.float32, 1)
    room: Span[int] = link(np.int64, 1)
    depth: int = field(0)  # the planes in a cell

    def draw(self) -> None:
        planes, sights = self.planes, self._agent_sight
        for place in range(len(planes)):
            planes[place] = 0.0
        for each in range(self._write_view(self.room, 0, 0)):
            planes[self.room[each] // sights * self.depth + self.room[each] % sights] = 1.0

        place = (len(planes) - self.depth) // 2 + sights  # The rest goes in its own cell.
        for sight in range(grid.FIRST_THING, sights + 1):
            cell = self._nearest_cell(sight, NONE)
            if cell != NONE:
                ahead, right = self._offset_of(cell)
                if ahead:
                    planes[place + (ahead < 0)] = 1 / abs(ahead)
                if right:
                    planes[place + 2 + (right < 0)] = 1 / abs(right)
            place += _SIDES
        plan = self._world.sense_plan
        for each in range(len(self._local_senses)):
            slot = self._local_senses[each, SLOT]
            value = read_sense(plan, self._agent.words, slot) - plan[slot, LOW]
            planes[place + each] = value / max(plan[slot, HIGH] - plan[slot, LOW], 1)


class _Viewpoints(Record):
    members: Records[_Viewpoint] = link(_Viewpoint, 1)
    start: int = field(0)
    stop: int = field(0)

    def draw(self) -> None:
        for agent in range(self.start, self.stop):
            self.members[agent].draw()


class Surroundings:
    """Gives agents' views as (rows, columns, planes). The first row is the farthest ahead."""

    def __init__(self, world: AnyWorld, radius: int, sense_names: list[str]) -> None:
        inputs = Inputs(world, radius)
        sides = ("ahead", "behind") if inputs.turns else ("up", "down")
        things = inputs.sights[grid.FIRST_THING :]
        ways = [
            f"nearest {thing}: {side}" for thing in things for side in (*sides, "right", "left")
        ]
        self.names = [*inputs.sights[grid.WALL :], *ways, *sense_names]
        self.shape = (2 * radius + 1, 2 * radius + 1, len(self.names))
        self._planes = np.zeros((world.agent_count, *self.shape), np.float32)
        self._all: Any = _Viewpoints._over()
        self._all.members = Records.new(_Viewpoint, world.agent_count)
        room = np.zeros(inputs.most_on, np.int64)
        for each, agent, planes in zip(self._all.members, world.agents, self._planes, strict=True):
            each._fit(inputs)
            each._world, each._agent, each.room = world, agent, room
            each.planes, each.depth = planes.reshape(-1), len(self.names)

    def read(self, agents: range) -> NDArray[np.float32]:
        self._all.start, self._all.stop = agents.start, agents.stop
        run_compiled(self._all, "draw")
        return self._planes[agents.start : agents.stop].copy()
