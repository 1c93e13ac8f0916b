"""The values that an agent would see in each cell, if it stood there and nothing else changed."""

from contextlib import suppress
from typing import Any, NamedTuple, cast

import numpy as np
from numpy.typing import NDArray

from sim.compiling.hooks import run_compiled
from sim.compiling.primitives import HookError, call_hook
from sim.engine import grid
from sim.engine.layout import NONE, view_of
from sim.engine.loop import Controller, Engine
from sim.engine.senses import key_of
from sim.engine.tables import VALUES, VISITS
from sim.inspection.present.choices import gives_values
from sim.records.fields import Span, field, link
from sim.records.record import Record
from sim.running.simulation import Simulation
from sim.running.stepping.binding import EngineBinding, active_plugins
from sim.support.errors import UserError

_OWN_HOOKS = {"make_state", "action_values"}


class Survey(NamedTuple):
    values: NDArray[np.float64]  # (rows, columns, tables, actions); −∞ in a wall, or if not legal
    visits: NDArray[np.int64]  # (rows, columns, tables): how often the agent chose in that state


class _Surveyor(Record):
    """The compiled loop of a survey. It puts the agent in each cell, and looks up its values."""

    engine: Engine = link(Engine)
    controller: Controller = link(Controller)
    cells: Span[int] = link(np.int64, 2)  # each open cell, and its place in the arrays below
    values: Span[float] = link(np.float64, 2)  # (tables × actions, places)
    visits: Span[int] = link(np.int64, 2)  # (tables, places)
    done: int = field(0)  # how many cells have been surveyed
    end: int = field(0)

    def stand_everywhere(self) -> None:
        world, tables = self.engine.world, self.engine.tables
        agent, turn = self.controller.agent, self.controller.turn
        learner_state = self.controller.learner_state
        while self.done < self.end:
            agent.cell, place = self.cells[self.done, 0], self.cells[self.done, 1]
            agent.goal, agent.stale = NONE, True
            self.done += 1
            call_hook(self.engine.sense)
            if self.controller.make_state[0]:
                call_hook(self.controller.make_state)
            if self.controller.action_values[0]:
                call_hook(self.controller.action_values)
                for action in range(world.action_count):
                    if agent.legal >> action & 1:
                        self.values[action, place] = turn.values[0, action]
            for table in range(learner_state.table_count):
                view = view_of(learner_state.views, table)
                low, high = key_of(world, agent.words, turn.next_made, view)
                row = tables.find(learner_state.first_table | view, low, high)
                self.visits[table, place] = 0 if row == NONE else tables.wholes[row, VISITS]
                for action in range(world.action_count):
                    if agent.legal >> action & 1:
                        value = learner_state.setting_initial_value
                        if row != NONE:
                            value = tables.reals[row, VALUES + action]
                        self.values[table * world.action_count + action, place] = value


def survey(
    simulation: Simulation, agent: int, part: tuple[slice, slice] = (slice(None), slice(None))
) -> Survey:
    """Survey the whole map, or the part with these rows and columns.

    A learner with no tables has its `action_values` in place of one table, with no visits.
    """
    if not gives_values((learner := simulation.learner(agent)).code):
        raise UserError(f"{learner.title} gives its actions no values, so there are none to show.")
    state = simulation.state.copy(sharing_tables=True, only=agent)
    world, count = state.world, max(simulation.learner_state(agent).table_count, 1)
    contents = world.contents[part]
    shape = contents.shape
    # The cells are the last axes, because NumPy is slow to reduce over a short last axis.
    values = np.full((count, world.action_count, *shape), -np.inf)
    visits = np.zeros((count, *shape), np.int64)
    places = np.flatnonzero(contents != grid.WALL)
    # Only the world's code is needed, and the agent's learner if that makes its state or values.
    own = active_plugins(state, agent)
    in_play = [use for use in own if use.kept is None or use.hooks.keys() & _OWN_HOOKS]
    binding = EngineBinding(state, in_play, simulation.kept_plain, only=agent)
    surveyor: Any = _Surveyor._over()
    rows, columns = cast(Any, np.divmod(places, shape[1]))
    rows = np.arange(world.layout.height)[part[0]][rows]
    columns = np.arange(world.layout.width)[part[1]][columns]
    surveyor.cells = np.column_stack([grid.cell_at(rows, columns), places])
    surveyor.values = values.reshape(-1, contents.size)
    surveyor.visits = visits.reshape(count, -1)
    world.stale, state.agents["stale"][:] = False, False

    def stand_until(binding: EngineBinding, end: int) -> bool:
        """Survey the cells before `end`. Return False if a hook failed or bailed out."""
        surveyor.engine, surveyor.controller = binding.engine, binding.engine.controllers[agent]
        surveyor.end = end
        with suppress(HookError):
            run_compiled(surveyor, "stand_everywhere")
            return True
        if isinstance(error := binding.take_error(), KeyboardInterrupt):
            raise error
        return False

    while not stand_until(binding, len(places)):
        # Try that cell again in plain Python. If the rules fail there too, the cell stays blank.
        surveyor.done -= 1
        stand_until(binding.in_plain_python(), surveyor.done + 1)
    return Survey(values.transpose(2, 3, 0, 1), visits.transpose(1, 2, 0))
