"""Finds the visits to one state in a replay: the choices made there, and their updates."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from sim.engine.curves import Floats
from sim.engine.layout import RATE
from sim.running.addresses import Address
from sim.running.recording import Columns, Taps, field_taps
from sim.running.simulation import Simulation


class Visits(NamedTuple):
    """Columns with one line for each choice made in a state, in the order of the updates."""

    steps: NDArray[np.int64]
    agents: NDArray[np.int64]  # Several agents may share the table.
    cells: NDArray[np.int64]
    actions: NDArray[np.int64]
    events: NDArray[np.int64]
    updated: NDArray[np.bool_]  # whether the table was updated, at a rate other than 0
    returned: NDArray[np.bool_]  # whether the step led to the same state again
    updates: Floats  # (visits, the columns of a turn's `updates`)

    def updating(self, action: int) -> "Visits":
        """Return only the visits that updated the value of `action`."""
        wanted = self.updated & (self.actions == action)
        return Visits._make(each[wanted] for each in self)


def visit_taps(simulation: Simulation, state: Address) -> Taps:
    """Return what must be recorded for `visits_in`."""
    turns = simulation.turns
    taps = field_taps(simulation, "step", agents="cell_before action events", turns="updated")
    for agent, place in state.readers(simulation):
        taps[f"row {agent} {place}"] = turns["rows"][agent, place, ...]
        taps[f"next {agent} {place}"] = turns["next_rows"][agent, place, ...]
        taps[f"update {agent} {place}"] = turns["updates"][agent, place]
    return taps


def visits_in(simulation: Simulation, state: Address, seen: Columns) -> Visits:
    """Return the visits in a slice that was recorded with `visit_taps`."""
    row, parts = state.find(simulation), [no_visits()]
    for agent, place in state.readers(simulation):
        lines = np.flatnonzero(seen[f"row {agent} {place}"] == row)
        updates = seen[f"update {agent} {place}"][lines]
        updated = (seen["updated"][lines, agent] >> place & 1 != 0) & (updates[:, RATE] != 0)
        of_agent = (seen[name][lines, agent] for name in ("cell_before", "action", "events"))
        steps, agents = seen["step"][lines], np.full(len(lines), agent)
        returned = seen[f"next {agent} {place}"][lines] == row
        parts.append(Visits._make([steps, agents, *of_agent, updated, returned, updates]))
    return joined_visits(parts)


def no_visits() -> Visits:
    none: Any = np.zeros(0, np.int64)
    return Visits(none, none, none, none, none, none != 0, none != 0, np.zeros((0, 8)))


def joined_visits(parts: list[Visits]) -> Visits:
    whole = Visits._make(map(np.concatenate, zip(*parts, strict=True)))
    order = np.argsort(whole.steps, kind="stable")
    return Visits._make(each[order] for each in whole)


def surviving_shares(rates: Floats) -> Floats:
    """Return how much of a value is left at the end, from before each of a series of updates.

    An update at rate α keeps 1 − α of the old value. The last item, for after all updates, is 1.
    """
    return np.append(np.cumprod(1 - rates[::-1])[::-1], 1.0)
