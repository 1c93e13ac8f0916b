"""Which states in an agent's table are the most visited, or have the highest values?"""

from dataclasses import dataclass
from typing import Any, Literal, get_args

import numpy as np
from numpy.typing import NDArray

from sim.engine.layout import MADE_VIEW, agent_label
from sim.engine.tables import Rows, table_parts, used_rows
from sim.inspection.present.choices import describe_made_state, table_names
from sim.inspection.wording import Printed, columns
from sim.plugins.failures import running_code_of
from sim.running.addresses import Address
from sim.running.simulation import Simulation
from sim.support.errors import counted, known_name
from sim.support.settings import Setting
from sim.support.slicing import Job

Order = Literal["visits", "value"]
ORDERS: tuple[Order, ...] = get_args(Order)
USUAL_STATES = 10
STATES = Setting("the number of states", "", USUAL_STATES, 1, 10_000)
ROWS_AT_ONCE = 1 << 15  # in one slice of the job


@dataclass(frozen=True)
class TableRow:
    state: Address
    saw: list[str]
    visits: int
    values: list[float]  # of every action, because a table does not store which are legal
    written: list[int | None]  # the step that last wrote each value


@dataclass(frozen=True)
class TablePage(Printed):
    """The top states of one table."""

    agent: str
    table: str
    actions: tuple[str, ...]
    states: int  # how many the table has met
    written_states: int  # how many of those have a value that was ever written
    entries: list[TableRow]

    def __str__(self) -> str:
        rows = ([each.visits, *each.values, "; ".join(each.saw)] for each in self.entries)
        return (
            f"{self.agent}'s table “{self.table}” has met {counted(self.states, 'state')}, "
            f"and written values in {self.written_states:,}:\n"
            + columns(("visits", *self.actions, "state"), rows, left=(len(self.actions) + 1,))
        )


def browsing(
    simulation: Simulation, agent: int, table: str, order: Order, count: int = USUAL_STATES
) -> Job[TablePage]:
    """Return a table's top states, by their visits or by their highest value."""
    tables, count = table_names(simulation, agent), int(STATES.parse(count))
    name, rows = known_name("table", table, tables), used_rows(simulation.state.tables)
    top, states, written = rows[:0], 0, 0
    for first in range(0, len(rows), ROWS_AT_ONCE):
        part = rows[first : first + ROWS_AT_ONCE]
        part = part[(part["table"] == tables[name]) & (part["visits"] > 0)]
        states, written = states + len(part), written + int(part["written"].any(axis=1).sum())
        top = _top_rows(np.concatenate([top, _top_rows(part, order, count)]), order, count)
        yield first / len(rows)
    entries = []
    for number, key, visits, _, values, steps in top.tolist():
        state, writes = Address(number, *key.tolist()), [step or None for step in steps.tolist()]
        saw = _describe(simulation, agent, state)
        entries.append(TableRow(state, saw, visits, values.tolist(), writes))
        yield 1.0
    actions = simulation.world.action_names
    return TablePage(agent_label(agent), name, actions, states, written, entries)


def _top_rows(rows: Rows, order: Order, count: int) -> Rows:
    """Return the top rows. Keys break ties, so the order does not depend on the storage."""
    merit: NDArray[Any] = rows["visits"] if order == "visits" else rows["values"].max(axis=1)
    if len(rows) > count:
        near = merit >= np.partition(merit, -count)[-count]
        rows, merit = rows[near], merit[near]
    return rows[np.lexsort([*rows["key"].T, -merit])[:count]]


def _describe(simulation: Simulation, agent: int, state: Address) -> list[str]:
    """Return a phrase for each thing that a state's key holds."""
    # Use the scenario's world. The running world might describe the present episode instead.
    world, view, key = simulation.scenario.world, table_parts(state.table)[2], state[1:]
    if view == MADE_VIEW:
        return describe_made_state(key, simulation.turns[agent].made[2] or None)
    packing = world.plan.sensing.packing(view)
    if any(word >= len(key) for word, *_ in packing.values()):
        return ["a state too large to be read back from its key"]
    seen = {
        sense: (key[word] >> shift & mask) - bias
        for sense, (word, shift, mask, bias) in packing.items()
    }
    declared = world.plan.sensing.senses
    if not all(declared[each].low <= seen[each] <= declared[each].high for each in seen):
        return ["a state that only an earlier map had"]
    with running_code_of(world.name):
        return world.describe_senses(seen)
