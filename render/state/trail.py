"""A trail holds the last few steps on a board, to draw the agents' paths and latest rewards."""

import math
from collections import deque
from collections.abc import Sequence
from copy import copy
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from render.worlds.look import ARRIVED
from sim.engine.grid import position
from sim.engine.layout import Agent
from sim.engine.tables import LARGE
from sim.history.playhead import Log, Playhead
from sim.history.timeline import Timeline
from sim.records.record import Records
from sim.running.edits import ChangeMap
from sim.running.simulation import Simulation
from sim.support.slicing import Job, SlicedJob
from sim.worlds.contract.building import AnyWorld
from sim.worlds.contract.maps import Map, Position, map_part, terrain_of

LENGTH = 40
KEPT = 5 * LENGTH  # More are kept than shown, so that stepping back need not replay them.
_MOST_REPLACED = 256
_CROWD_LENGTH = 8


class Footprint(NamedTuple):
    """A footprint is what one step did, as far as drawing needs to know."""

    step: int
    moves: int  # a hash of all moves so far, which differs between branches
    layout: Map  # which differs before and after an edit of the map
    before: list[int]  # each agent's cell
    cells: list[int]
    events: list[int]
    paid: list[list[float]]  # by the agent that earned it, then by the agent that was paid
    replaced: dict[Position, int]  # what each cell that the step changed held before
    agents: Records[Agent]  # a copy, as the step left them


class Motion(NamedTuple):
    """A motion is what a board needs to animate its last steps."""

    phase: float = 1.0  # how far the last step has glided
    trail: Sequence[Footprint] = ()
    reward_life: float = 4.0  # the steps for which a reward stays on show

    def agents(self, world: AnyWorld) -> Records[Agent]:
        """Return the agents to show. A step changes them only when its glide arrives."""
        return self.trail[-2].agents if self.phase < ARRIVED and self.trail[1:] else world.agents


def _length(simulation: Simulation) -> int:
    return _CROWD_LENGTH if simulation.scenario.is_crowd else LENGTH


class Trail:
    def __init__(self) -> None:
        self._prints: deque[Footprint] = deque(maxlen=KEPT)
        self._contents: NDArray[np.uint16] | None = None  # the cells, after the last footprint
        self._replay: tuple[object, SlicedJob[None]] | None = None  # its moment, and its job

    def copy(self) -> "Trail":
        twin = copy(self)
        twin._prints = self._prints.copy()
        return twin

    def note(self, simulation: Simulation) -> None:
        """Record the step that the simulation has just taken."""
        last = self._prints[-1] if self._prints else None
        if last and (last.step, last.layout) != (simulation.step - 1, simulation.scenario.map):
            self._prints.clear()
        agents = simulation.agents
        self._prints.append(
            Footprint(
                simulation.step,
                simulation.world.moves,
                simulation.scenario.map,
                agents["cell_before"].tolist(),
                agents["cell"].tolist(),
                agents["events"].tolist(),
                agents["paid"].tolist(),
                self._replaced(simulation.world),
                Records(agents.kind, agents.data.copy()),
            )
        )
        self._contents = simulation.world.contents.copy()

    def _replaced(self, world: AnyWorld) -> dict[Position, int]:
        """Return what each cell held before, for the cells that the last step changed."""
        before = self._contents
        if self._prints and before is not None and world.episode_step > 1:
            changed = np.flatnonzero(before != world.contents)[:_MOST_REPLACED].tolist()
            cells = [divmod(each, world.layout.width) for each in changed]
        elif world.episode_step == 1:
            # In a first step, compare with the map. Things that `reset` put down are missed.
            before = map_part(terrain_of(world.layout, tuple(world.legend)).cells, world.layout)
            cells = [cell for cell in map(position, world.agents["cell"]) if before[cell]]
        else:
            return {}
        return {cell: int(before[cell]) for cell in cells}

    def recent(self, simulation: Simulation, most: int | None = None) -> list[Footprint]:
        """Return the footprints of the episode on show, oldest first."""
        step, world = simulation.step, simulation.world
        first = step - min(most or _length(simulation), world.episode_step)
        found = [each for each in self._prints if first < each.step <= step]
        current = found and (found[-1].step, found[-1].moves) == (step, world.moves)
        layout = simulation.scenario.map
        return found if current and all(each.layout == layout for each in found) else []

    def catch_up(self, timeline: Timeline, budget: float = math.inf) -> None:
        """After a jump, replay the steps that were missed. A long way there takes several calls."""
        present = timeline.simulation
        length = _length(present)
        wanted = min(length, present.world.episode_step, timeline.step - timeline.start)
        for entry in map(timeline.log.__getitem__, reversed(range(timeline.playhead.applied))):
            if entry.step <= timeline.step - wanted:
                break
            if isinstance(entry.edit, ChangeMap):  # A trail starts again with the walls.
                wanted = timeline.step - entry.step
        if len(self.recent(present)) >= wanted:
            return
        first = max(timeline.step - 2 * length, timeline.start)
        nearest = timeline.snapshots.before(timeline.log, first)
        moment = timeline, timeline.log, first
        if timeline.can_rewind(first):
            step = timeline.step
            timeline.rewind(first)
            self._retrace(timeline.playhead, timeline.log, step)
        elif max(nearest.size, present.state.size) <= LARGE:  # A larger copy would stall the frame.
            if self._replay is None or self._replay[0] != moment:
                self._replay = moment, SlicedJob(self._replaying(timeline, first))
            self._replay[1].work(budget)

    def _replaying(self, timeline: Timeline, first: int) -> Job[None]:
        playhead = yield from timeline.visiting(first)
        self._retrace(playhead, timeline.log, timeline.step)
        self._replay = None

    def _retrace(self, playhead: Playhead, log: Log, step: int) -> None:
        self._prints.clear()
        while playhead.step < step:
            playhead.advance(log, 1)
            self.note(playhead.simulation)
