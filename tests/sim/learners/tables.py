"""Setting and reading the values that an agent is about to choose by."""

from sim.engine import loop as engine


def rows_here(run, agent=0):
    """A row for each of its tables, in the state that it is in."""
    run.run_phases(engine.BEGIN)
    count = run.mind(agent).table_count
    return [run.state.tables.rows[row] for row in run.agents[agent].next_rows[:count]]


def written(run, agent=0):
    """The value of the action just taken, in each table."""
    trace = run.agents[agent]
    rows = run.state.tables.rows[trace.rows[: trace.table_count]]
    return rows["values"][:, trace.action].tolist()
