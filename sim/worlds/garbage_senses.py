"""What a robot sees: Mabu's inputs (Table 1), packed into one key, and its views (Table 2).

A task view is the full key with the other inputs blanked.
"""

from numpy import int64
from numpy.typing import NDArray

from sim.engine.compiled import rule
from sim.engine.grid import (
    CELL_BITS,
    CHARGER,
    COLUMNS_AHEAD,
    CONTENT,
    OBSTACLE,
    OCCUPIED,
    ROWS_AHEAD,
    STRIDE,
    TRASH,
    column_of,
    neighbour,
    row_of,
)
from sim.engine.layout import FULL_VIEW, OWN_VIEW, Record, Terrain

AHEAD, BEHIND, RIGHT, LEFT = range(4)
TURNS = (0, 2, 1, 3)  # quarter turns clockwise to face each of those
LOW, MIDDLE, HIGH = range(3)

# Where each input starts in the key. A cell takes four bits, and a direction two.
CELLS_AT, TRASH_AT, CHARGER_AT, ENERGY_AT, HELD_AT, PLACES_AT = 0, 16, 18, 20, 22, 30
_PLACE_INPUTS = 0xFFFF << CELLS_AT | 3 << TRASH_AT | 0xFF << HELD_AT
_CHARGING_INPUTS = 0xFFFF << CELLS_AT | 3 << CHARGER_AT | 3 << ENERGY_AT


@rule
def task_inputs(task: int, place_count: int) -> int:
    """The bits of the key that a task's table sees."""
    return _PLACE_INPUTS | 3 << PLACES_AT + 2 * task if task < place_count else _CHARGING_INPUTS


@rule
def sense(world: Record, terrain: Terrain, agent: Record) -> None:
    # Trash only ever leaves the floor, so the nearest piece holds until it goes or the robot does.
    moved = agent.searched_from != agent.cell
    if moved or terrain.cells[agent.nearest_trash] & CONTENT != TRASH:
        agent.nearest_trash = nearest(terrain, terrain.trash, TRASH, agent.cell)
    if moved:
        agent.nearest_charger = nearest(terrain, terrain.chargers, CHARGER, agent.cell)
    agent.searched_from = agent.cell

    key = agent.held << HELD_AT | energy_level(world, agent.energy) << ENERGY_AT
    for side in range(4):
        content = int64(terrain.cells[neighbour(agent.cell, (agent.heading + TURNS[side]) & 3)])
        key |= (OBSTACLE if content & OCCUPIED else content) << CELLS_AT + 4 * side
    key |= direction(agent.cell, agent.heading, agent.nearest_trash) << TRASH_AT
    key |= direction(agent.cell, agent.heading, agent.nearest_charger) << CHARGER_AT
    for place in range(world.goal_count):
        key |= (
            direction(agent.cell, agent.heading, world.goal_cells[place]) << PLACES_AT + 2 * place
        )

    agent.keys[FULL_VIEW, 0] = key
    agent.keys[OWN_VIEW, 0] = agent.cell | agent.heading << CELL_BITS
    for task in range(world.task_count):
        agent.keys[task, 0] = key & task_inputs(task, world.goal_count)
    agent.legal = (1 << world.action_count) - 1


@rule
def energy_level(world: Record, energy: int) -> int:
    if energy < world.low_energy:
        return LOW
    return HIGH if energy > world.high_energy else MIDDLE


@rule
def direction(cell: int, heading: int, target: int) -> int:
    """By the larger part of the offset in the robot's frame; ahead or behind wins a tie."""
    rows, columns = row_of(target) - row_of(cell), column_of(target) - column_of(cell)
    ahead = rows * ROWS_AHEAD[heading] + columns * COLUMNS_AHEAD[heading]
    right = rows * COLUMNS_AHEAD[heading] - columns * ROWS_AHEAD[heading]
    sideways = abs(right) > abs(ahead)
    # AHEAD or RIGHT, and one more for BEHIND or LEFT.
    return int(RIGHT * sideways + ((right if sideways else ahead) < 0))


@rule
def nearest(terrain: Terrain, candidates: NDArray[int64], content: int, cell: int) -> int:
    """By Manhattan distance, then reading order. With none left it is `cell`, which reads ahead."""
    found = cell
    least = 2 * STRIDE
    for candidate in candidates:
        rows = row_of(candidate) - row_of(cell)
        if rows >= least:
            break
        distance = abs(rows) + abs(column_of(candidate) - column_of(cell))
        if distance < least and terrain.cells[candidate] & CONTENT == content:
            found, least = candidate, distance
    return found
