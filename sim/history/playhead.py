"""A playhead is a simulation that follows a log of edits."""

from dataclasses import dataclass, field
from typing import NamedTuple

from sim.engine.journal import take_back
from sim.engine.watches import NO_WATCHES, Watches
from sim.running.edits import Edit, apply_edit
from sim.running.simulation import FOREVER, Simulation


class Entry(NamedTuple):
    """An entry is an edit made after `step` steps, when `episodes` had ended."""

    step: int
    episodes: int
    edit: Edit


Log = tuple[Entry, ...]

# A mark is laid this many steps before a seek's end. Replaying them takes a few milliseconds.
_LEAD = 1500


class _Mark(NamedTuple):
    """A mark is an earlier playhead on the same tables, whose journals lead back to it."""

    playhead: "Playhead"
    rows: int
    last_entry: Entry | None


@dataclass
class Playhead:
    simulation: Simulation
    applied: int = 0  # how many of the log's entries
    _mark: _Mark | None = field(default=None, repr=False)

    @property
    def step(self) -> int:
        return self.simulation.step

    def copy(self) -> "Playhead":
        return Playhead(self.simulation.copy(), self.applied)

    @property
    def lead(self) -> int:
        return max(_LEAD // self.simulation.step_cost, 50)

    def mark(self, log: Log) -> None:
        """Make it cheap to come back here from the next steps, however large the tables are."""
        tables, here = self.simulation.state.tables, self._sharing_tables()
        self._mark = _Mark(here, tables.used, log[self.applied - 1] if self.applied else None)
        tables.past = []

    def can_rewind(self, log: Log, step: int, episode: int = FOREVER) -> bool:
        """Say whether its mark lies before `step` and the end of `episode`."""
        if self._mark is None or self._mark.playhead.applied > len(log):
            return False
        marked, _, last_entry = self._mark
        # An edit at the mark's own step can have replaced one that the mark holds.
        fits = last_entry is None or log[marked.applied - 1] is last_entry
        return fits and marked.step <= step and marked.simulation.episodes < episode

    def rewind(self) -> None:
        """Go back to the mark, which stays."""
        assert self._mark
        take_back(self.simulation.state.tables, self._mark.rows)
        marked = self._mark.playhead._sharing_tables()
        self.simulation, self.applied = marked.simulation, marked.applied

    def _sharing_tables(self) -> "Playhead":
        return Playhead(self.simulation.copy(sharing_tables=True), self.applied)

    def drop_mark(self) -> None:
        """Stop keeping the journals that lead back to the mark."""
        if self._mark:
            self._mark.playhead.simulation.state.tables.past = None
            self._mark = None

    def _drop_useless_mark(self) -> None:
        if self._mark:
            marked = self._mark.playhead
            far = self.step > marked.step + 2 * self.lead
            if far or marked.simulation.state.tables is not self.simulation.state.tables:
                self.drop_mark()

    def advance(
        self, log: Log, steps: int, last_episode: int = FOREVER, watches: Watches = NO_WATCHES
    ) -> bool:
        """Step as Simulation.advance does. The state at a step includes the edits made there."""
        target, watched = self.step + steps, False
        while True:
            while self.applied < len(log) and log[self.applied].step <= self.step:
                apply_edit(self.simulation, log[self.applied].edit)
                self.applied += 1
            self._drop_useless_mark()
            if watched or self.step >= target or self.simulation.episodes >= last_episode:
                return watched
            stop = min(target, log[self.applied].step) if self.applied < len(log) else target
            stop = min(stop, self.step + self.lead) if self._mark else stop
            watched = self.simulation.advance(stop - self.step, last_episode, watches)
