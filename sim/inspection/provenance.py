"""Where a value came from."""

from sim.history.timeline import Job, Timeline
from sim.inspection.explanation import explain


def finding_last_write(timeline: Timeline, agent: int, table: int, action: int) -> Job[int | None]:
    """Find the step that wrote a value which the agent chose by in its last step, if any did."""
    # That last step may have written the value again, so ask the tables of the step before.
    before = (yield from timeline.visiting(timeline.step - 1)).simulation
    asked = timeline.simulation.copy(sharing_tables=True)
    asked.state.tables = before.state.tables
    explanation = explain(asked, agent)
    return explanation.tables[table].written[action] if explanation else None
