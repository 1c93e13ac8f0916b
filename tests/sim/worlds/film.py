"""Film strips: an action for each agent, then the board that must result."""

from sim.engine import grid
from sim.engine.layout import AGENT_LETTERS
from tests.helpers import steer


def board(run):
    marks = ".#" + "".join(each.characters or "o" * each.kinds(False) for each in run.world.legend)
    rows = [[marks[content] for content in row] for row in run.world.contents]
    for agent in run.agents:
        row, column = grid.position(agent.cell)
        rows[row][column] = (
            "&" if rows[row][column] in AGENT_LETTERS else AGENT_LETTERS[agent.index]
        )
    return "/".join("".join(row) for row in rows)


def check_film(run, *frames):
    """Each frame is (actions, board, rewards), with / between the board's rows."""
    for actions, expected, rewards in frames:
        steer(run, actions)
        assert (actions, board(run), run.agents["reward"].tolist()) == (actions, expected, rewards)
