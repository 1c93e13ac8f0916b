"""A playhead is a simulation that follows a log of edits."""

from dataclasses import dataclass
from typing import NamedTuple

from sim.engine.watches import NO_WATCHES, Watches
from sim.running.edits import Edit, apply_edit
from sim.running.simulation import FOREVER, Simulation


class Entry(NamedTuple):
    """An entry is an edit made after `step` steps, when `episodes` had ended."""

    step: int
    episodes: int
    edit: Edit


Log = tuple[Entry, ...]


@dataclass
class Playhead:
    simulation: Simulation
    applied: int = 0  # how many of the log's entries

    @property
    def step(self) -> int:
        return self.simulation.step

    def copy(self) -> "Playhead":
        return Playhead(self.simulation.copy(), self.applied)

    def advance(
        self, log: Log, steps: int, last_episode: int = FOREVER, watches: Watches = NO_WATCHES
    ) -> bool:
        """Step as Simulation.advance does. The state at a step includes the edits made there."""
        target, watched = self.step + steps, False
        while True:
            while self.applied < len(log) and log[self.applied].step <= self.step:
                apply_edit(self.simulation, log[self.applied].edit)
                self.applied += 1
            if watched or self.step >= target or self.simulation.episodes >= last_episode:
                return watched
            stop = min(target, log[self.applied].step) if self.applied < len(log) else target
            watched = self.simulation.advance(stop - self.step, last_episode, watches)
