"""A playhead is a simulation that applies the edits of a log as it steps."""

from dataclasses import dataclass, field
from typing import NamedTuple

from sim.engine.journal import take_back
from sim.engine.watches import NO_WATCHES, Watches
from sim.running.edits import Edit, apply_edit
from sim.running.simulation import FOREVER, Simulation

_REWIND_STEPS = 1500  # Replaying this many usual steps takes a few milliseconds.
_FEWEST_REWIND_STEPS = 50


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


@dataclass
class Playhead:
    simulation: Simulation
    applied: int = 0  # how many of the log's entries have been applied
    _rewind_point: _RewindPoint | None = field(default=None, repr=False)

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
        target, watched = self.step + steps, False
        while True:
            while self.next_edit_step(log) <= self.step:
                apply_edit(self.simulation, log[self.applied].edit)
                self.applied += 1
            self._drop_stale_rewind_point()
            if watched or self.step >= target or self.simulation.episodes >= last_episode:
                return watched
            stop = min(target, self.next_edit_step(log))
            if self._rewind_point:  # so that the journal cannot grow long before the next check
                stop = min(stop, self.step + self.rewind_steps)
            watched = self.simulation.advance(stop - self.step, last_episode, watches)

    # Going a short way back without copying the tables, which can be very large

    @property
    def rewind_steps(self) -> int:
        """Return how many steps before the end of a seek a rewind point should be set."""
        return max(_REWIND_STEPS // self.simulation.step_cost, _FEWEST_REWIND_STEPS)

    def set_rewind_point(self, log: Log) -> None:
        """Remember this state, and start a journal of the table rows that change after it."""
        tables = self.simulation.state.tables
        last_entry = log[self.applied - 1] if self.applied else None
        self._rewind_point = _RewindPoint(self.copy(sharing_tables=True), tables.used, last_entry)
        tables.past = []

    def can_rewind(self, log: Log, step: int, episode: int = FOREVER) -> bool:
        """Return whether there is a rewind point before `step` and before the end of `episode`."""
        if self._rewind_point is None or self._rewind_point.playhead.applied > len(log):
            return False
        earlier, _, last_entry = self._rewind_point
        # A new edit at the point's own step can have replaced the last edit that the point holds.
        fits = last_entry is None or log[earlier.applied - 1] is last_entry
        return fits and earlier.step <= step and earlier.simulation.episodes < episode

    def rewind(self) -> None:
        """Go back to the rewind point, which can then be used again."""
        assert self._rewind_point
        take_back(self.simulation.state.tables, self._rewind_point.used_rows)
        earlier = self._rewind_point.playhead.copy(sharing_tables=True)
        self.simulation, self.applied = earlier.simulation, earlier.applied

    def drop_rewind_point(self) -> None:
        """Forget the rewind point, and stop the journal."""
        if self._rewind_point:
            self._rewind_point.playhead.simulation.state.tables.past = None
            self._rewind_point = None

    def _drop_stale_rewind_point(self) -> None:
        if self._rewind_point:
            earlier = self._rewind_point.playhead
            too_far = self.step > earlier.step + 2 * self.rewind_steps
            if too_far or earlier.simulation.state.tables is not self.simulation.state.tables:
                self.drop_rewind_point()
