"""Film strips: an action for each agent, then the board that must result."""

from sim.engine import grid
from sim.engine.layout import AGENT_NAMES
from tests.helpers import steer


def board(run):
    layout, cells = run.scenario.map, run.state.terrain.cells
    rows = [
        [
            ".#*+12345678"[cells[grid.cell_at(row, column)] & grid.CONTENT]
            for column in range(layout.width)
        ]
        for row in range(layout.height)
    ]
    for agent in run.agents:
        row, column = grid.position(agent.cell)
        rows[row][column] = "&" if rows[row][column] in AGENT_NAMES else AGENT_NAMES[agent.index]
    return "/".join("".join(row) for row in rows)


def check_film(run, *frames):
    """Each frame is (actions, board, rewards), with / between the board's rows."""
    for actions, expected, rewards in frames:
        steer(run, actions)
        assert (actions, board(run), run.agents["reward"].tolist()) == (actions, expected, rewards)
