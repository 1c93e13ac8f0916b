"""Setting and reading the values that an agent is about to choose by."""

import numpy as np

from sim.compiling.hooks import run_compiled
from sim.engine.tables import make_room


def rows_here(run, agent=0):
    """Return the agent's row in each of its tables, for the state that it is in."""
    if run.world.over:
        run.begin_episode()
    make_room(run.state.tables, 1000, 100)
    run_compiled(run.prepare().engine, "observe")
    numbers = run.turns["next_rows"][agent, : run.learner_state(agent).table_count]
    return [run.state.tables.rows.view(np.recarray)[number] for number in numbers]


def written(run, agent=0):
    """Return the value of the action just taken, in each table."""
    rows = run.state.tables.rows[run.turns["rows"][agent, : run.turns[agent].table_count]]
    return rows["values"][:, run.agents[agent].action].tolist()
