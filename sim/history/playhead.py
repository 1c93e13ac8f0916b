"""A playhead is a simulation that applies the edits of a log as it steps."""

from dataclasses import dataclass, field
from time import thread_time
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from sim.engine.journal import take_back
from sim.engine.tables import Tables
from sim.engine.watches import NO_WATCHES, Watches
from sim.running.edits import Edit, apply_edit
from sim.running.simulation import FOREVER, Simulation

_REWIND_STEPS = 1500  # Replaying this many usual steps takes a few milliseconds.
_FEWEST_REWIND_STEPS = 50
# A crowd is slow to replay, so it leaves rewind points as it plays: after this many usual steps, or
# sooner if its steps have taken this long. It keeps the latest that fit in these bytes, or two.
_CROWD_REWIND_STEPS, _REWIND_SECONDS, MOST_REWIND_BYTES = 150_000, 0.03, 64 * 2**20
_MOST_POINTS = 8


class LogEntry(NamedTuple):
    """An edit, with the numbers of steps and episodes that had ended when it was made."""

    step: int
    episodes: int
    edit: Edit


# Two logs with a common past hold the same entry objects for that past, so `is` compares them.
Log = tuple[LogEntry, ...]


class _RewindPoint(NamedTuple):
    """An earlier state that has no copy of the tables. The tables' journal restores their rows."""

    playhead: "Playhead"
    used_rows: int
    last_entry: LogEntry | None
    journal: list[NDArray[np.int64]]  # the old rows, from this point until the next

    @property
    def size(self) -> int:
        state = self.playhead.simulation.state
        return state.data.nbytes + state.array_bytes + sum(each.nbytes for each in self.journal)

    def leads_to(self, log: Log, step: int, episode: int) -> bool:
        """Say whether this point lies before `step` and the end of `episode`, on a run of `log`."""
        earlier = self.playhead
        if earlier.applied > len(log) or earlier.next_edit_step(log) < earlier.step:
            return False
        # A new edit at the point's own step can have replaced the last edit that the point holds.
        fits = self.last_entry is None or log[earlier.applied - 1] is self.last_entry
        return fits and earlier.step <= step and earlier.simulation.episodes < episode


@dataclass
class Playhead:
    simulation: Simulation
    applied: int = 0  # how many of the log's entries have been applied
    _points: list[_RewindPoint] = field(default_factory=list, repr=False)  # oldest first
    _seconds: float = field(default=0.0, repr=False)  # spent in `advance` since the latest point

    @property
    def step(self) -> int:
        return self.simulation.step

    def copy(self, *, sharing_tables: bool = False) -> "Playhead":
        return Playhead(self.simulation.copy(sharing_tables=sharing_tables), self.applied)

    def next_edit_step(self, log: Log) -> int:
        """Return the step of the first edit that has not been applied, or FOREVER."""
        return log[self.applied].step if self.applied < len(log) else FOREVER

    def advance(
        self, log: Log, steps: int, last_episode: int = FOREVER, watches: Watches = NO_WATCHES
    ) -> bool:
        """Step as Simulation.advance does. The state at a step includes the edits made there."""
        target, watched, began = self.step + steps, False, thread_time()
        while True:
            while self.next_edit_step(log) <= self.step:
                apply_edit(self.simulation, log[self.applied].edit)
                self.applied += 1
            self._drop_stale_rewind_points()
            if watched or self.step >= target or self.simulation.episodes >= last_episode:
                self._seconds += thread_time() - began
                return watched
            stop = min(target, self.next_edit_step(log))
            if self._points:  # so that the journal cannot grow long before the next check
                stop = min(stop, self.step + self.rewind_steps)
            watched = self.simulation.advance(stop - self.step, last_episode, watches)

    # Going a short way back without copying the tables, which can be very large

    @property
    def rewind_steps(self) -> int:
        """Return how many steps before the end of a seek a rewind point should be set."""
        if self.simulation.scenario.is_crowd:
            return max(_CROWD_REWIND_STEPS // self.simulation.step_cost, 2)
        return max(_REWIND_STEPS // self.simulation.step_cost, _FEWEST_REWIND_STEPS)

    @property
    def rewind_bytes(self) -> int:
        return sum(each.size for each in self._points)

    @property
    def needs_rewind_point(self) -> bool:
        """Say whether a replay from the latest rewind point would no longer be instant."""
        if not self._points:
            return True
        steps = self.step - self._points[-1].playhead.step
        return steps >= self.rewind_steps or (steps > 0 and self._seconds >= _REWIND_SECONDS)

    def set_rewind_point(self, log: Log) -> None:
        """Remember this state, and start a journal of the table rows that change after it."""
        state, spare = self.simulation.state, None
        room = MOST_REWIND_BYTES - state.data.nbytes - state.array_bytes
        while len(self._points) >= (2 if self.rewind_bytes > room else _MOST_POINTS):
            spare = self._points.pop(0).playhead.simulation
        if spare:
            twin = Playhead(spare.recycled_as(self.simulation), self.applied)
        else:
            twin = self.copy(sharing_tables=True)
        last_entry = log[self.applied - 1] if self.applied else None
        point = _RewindPoint(twin, state.tables.used, last_entry, [])
        self._points.append(point)
        state.tables.past, self._seconds = point.journal, 0.0

    def rewind_step(self, log: Log, step: int, episode: int = FOREVER) -> int | None:
        """Return the step of the latest rewind point before `step` and the end of `episode`."""
        points = self._points_from(log, step, episode)
        return points[0].playhead.step if points else None

    def rewind(self, log: Log, step: int, episode: int = FOREVER) -> None:
        """Go back to the rewind point at `rewind_step`, which can then be used again."""
        first, *later = points = self._points_from(log, step, episode)
        _take_back(self.simulation.state.tables, points)
        del self._points[len(self._points) - len(later) :]
        self.simulation = self.simulation.recycled_as(first.playhead.simulation)
        self.applied, self._seconds = first.playhead.applied, 0.0

    def rewound_copy(self, log: Log, step: int, episode: int = FOREVER) -> "Playhead":
        """Return a copy of the run at `rewind_step`, with tables of its own."""
        points = self._points_from(log, step, episode)
        earlier = points[0].playhead.copy()
        tables = earlier.simulation.state.tables
        _take_back(tables, [it._replace(journal=list(map(np.copy, it.journal))) for it in points])
        tables.past = None
        return earlier

    def drop_rewind_point(self) -> None:
        """Forget all rewind points, and stop the journal."""
        if self._points:
            self._points[-1].playhead.simulation.state.tables.past = None
            self._points = []

    def _points_from(self, log: Log, step: int, episode: int) -> list[_RewindPoint]:
        """Return the latest point that leads to the target, and those after it."""
        leading = (at for at, each in enumerate(self._points) if each.leads_to(log, step, episode))
        return self._points[max(leading, default=len(self._points)) :]

    def _drop_stale_rewind_points(self) -> None:
        if self._points:
            earlier = self._points[-1].playhead
            too_far = self.step > earlier.step + 2 * self.rewind_steps
            if too_far or earlier.simulation.state.tables is not self.simulation.state.tables:
                self.drop_rewind_point()


def _take_back(tables: Tables, points: list[_RewindPoint]) -> None:
    """Undo the journals of some rewind points, and go on with that of the first."""
    for point in reversed(points):
        tables.past = point.journal
        if tables.used:  # Without rows, this would load machine code for nothing.
            take_back(tables, point.used_rows)
        point.journal.clear()
