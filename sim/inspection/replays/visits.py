"""Finds the visits to one state in a replay: the choices made there, and their updates."""

from itertools import product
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


class VisitFinder:
    """Finds the visits to one state, in the slices that were recorded with its `taps`."""

    def __init__(self, state: Address) -> None:
        self._state = state
        self._first = 0  # the first agent that is recorded
        self._readers: dict[int, list[int]] = {}  # by n, the agents whose nth table has the state

    def taps(self, simulation: Simulation) -> Taps:
        """Return what must be recorded. That is only of the agents that read the state's table."""
        readers, turns = self._state.readers(simulation), simulation.turns
        self._first, last = (readers[0][0], readers[-1][0]) if readers else (0, 0)
        agents, self._readers = slice(self._first, last + 1), {}
        for agent, place in readers:
            self._readers.setdefault(place, []).append(agent - self._first)
        each = field_taps(simulation, agents="cell_before action events", turns="updated")
        taps = field_taps(simulation, "step") | {name: view[agents] for name, view in each.items()}
        for place, name in product(self._readers, ("rows", "next_rows", "updates")):
            taps[f"{name} {place}"] = turns[name][agents, place]
        return taps

    def visits_in(self, simulation: Simulation, seen: Columns) -> Visits:
        row, parts = self._state.find(simulation), [no_visits()]
        for place, readers in self._readers.items():
            lines, which = np.nonzero(seen[f"rows {place}"][:, readers] == row)
            at = lines, np.array(readers)[which]
            updates = seen[f"updates {place}"][at]
            updated = (seen["updated"][at] >> place & 1 != 0) & (updates[:, RATE] != 0)
            of_agent = (seen[name][at] for name in ("cell_before", "action", "events"))
            steps, agents = seen["step"][lines], at[1] + self._first
            returned = seen[f"next_rows {place}"][at] == row
            parts.append(Visits._make([steps, agents, *of_agent, updated, returned, updates]))
        return joined_visits(parts)


def no_visits() -> Visits:
    none: Any = np.zeros(0, np.int64)
    return Visits(none, none, none, none, none, none != 0, none != 0, np.zeros((0, 8)))


def joined_visits(parts: list[Visits]) -> Visits:
    whole = Visits._make(map(np.concatenate, zip(*parts, strict=True)))
    order = np.lexsort([whole.agents, whole.steps])
    return Visits._make(each[order] for each in whole)


def surviving_shares(rates: Floats) -> Floats:
    """Return how much of a value is left at the end, from before each of a series of updates.

    An update at rate α keeps 1 − α of the old value. The last item, for after all updates, is 1.
    """
    return np.append(np.cumprod(1 - rates[::-1])[::-1], 1.0)
