"""What an agent would make of each cell if it stood there now, all else being as it is."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from sim import worlds
from sim.engine import grid
from sim.engine.compiled import entry_point
from sim.engine.layout import MAX_ACTIONS, NONE, State
from sim.engine.tables import slot_of, table_number, view_of
from sim.running.simulation import Simulation
from sim.running.state import copy_records


class Survey(NamedTuple):
    values: NDArray[np.float64]  # (rows, columns, tables, actions); −∞ in walls, and if not legal
    visits: NDArray[np.int64]  # (rows, columns, tables): choices made in that state


def survey(simulation: Simulation, agent: int) -> Survey:
    state, layout = simulation.state, simulation.scenario.map
    shape = layout.height, layout.width
    tables = int(simulation.mind(agent).table_count)
    # Stored with the cells last, as numpy is slow to reduce over a short last axis.
    values = np.full((tables, MAX_ACTIONS, *shape), -np.inf)
    visits = np.zeros((tables, *shape), np.int64)
    terrain = state.terrain._replace(cells=state.terrain.cells.copy())
    with np.errstate(over="ignore"):
        _stand_everywhere(
            state._replace(agents=copy_records(state.agents), terrain=terrain),
            agent,
            values,
            visits,
        )
    return Survey(values.transpose(2, 3, 0, 1), visits.transpose(1, 2, 0))


@entry_point
def _stand_everywhere(
    state: State, index: int, values: NDArray[np.float64], visits: NDArray[np.int64]
) -> None:
    world, agent, tables = state.world[0], state.agents[index], state.tables
    mind = state.minds[index, agent.learner]
    state.terrain.cells[agent.cell] &= grid.CONTENT
    agent.goal = agent.searched_from = NONE
    for row in range(visits.shape[1]):
        for column in range(visits.shape[2]):
            agent.cell = grid.cell_at(row, column)
            if state.terrain.cells[agent.cell] == grid.OBSTACLE:
                continue
            worlds.sense(world, state.agents, state.terrain, agent)
            for table in range(mind.table_count):
                view = view_of(mind.first_view, table)
                number = table_number(agent.learner, index, view)
                found = tables.slots[
                    slot_of(tables, number, agent.keys[view, 0], agent.keys[view, 1])
                ]
                if found != NONE:
                    visits[table, row, column] = tables.rows[found].visits
                for action in range(MAX_ACTIONS):
                    if agent.legal >> action & 1:
                        value = (
                            mind.initial_value
                            if found == NONE
                            else tables.rows[found].values[action]
                        )
                        values[table, action, row, column] = value
