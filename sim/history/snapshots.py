"""Snapshots are copies of the past to replay from, and lie densest near the present.

They are only a cache. Any but an origin can go, and the run can still be rebuilt.
"""

from collections.abc import Iterable
from copy import copy
from dataclasses import dataclass
from functools import cached_property

from sim.engine.tables import LARGE, build_tables
from sim.history.playhead import Log, Playhead
from sim.running.simulation import FOREVER

MOST_SNAPSHOTS = 128
MOST_BYTES = 192 * 2**20
# Within this many steps, the gaps are kept to about a twentieth of a second of replay.
_RECENT_STEPS = 10_000_000
_RECENT_GAP = 200_000
_LEAST_SPACING = 50_000
# Copying this many bytes takes about a twentieth of the time of a step with six tables.
_BYTES_PER_STEP, _USUAL_TABLES = 16, 6
_USUAL_STEP_SECONDS = 2e-7
_LEAST_TIMED, _LEAST_MEASURED_COST = 100, 8  # less may be the time of a call, or a busy machine
# A copy of a larger end would push out the snapshots before it, which going back needs.
LARGEST_END = MOST_BYTES // 8


@dataclass(frozen=True, eq=False)
class Snapshot:
    playhead: Playhead
    log: Log  # the edits that led to it
    step: int
    episodes: int
    size: int

    @classmethod
    def of(cls, playhead: Playhead, log: Log) -> "Snapshot":
        return cls.holding(playhead.copy(), log[: playhead.applied])

    @classmethod
    def holding(cls, playhead: Playhead, log: Log) -> "Snapshot":
        """Make a snapshot of a playhead that nothing else will move."""
        simulation = playhead.simulation
        return cls(playhead, log, playhead.step, simulation.episodes, simulation.state.size)

    @cached_property
    def step_cost(self) -> int:
        """Return how many usual steps one of its own is likely to cost."""
        simulation = self.playhead.simulation
        tables = sum(simulation.mind(agent).table_count for agent in range(len(simulation.agents)))
        return simulation.step_cost * max(tables // _USUAL_TABLES, 1)

    def fits(self, log: Log) -> bool:
        """Return whether `log` leads here. Logs share entries only up to where they branch."""
        applied = self.playhead.applied
        if applied > len(log) or (applied and log[applied - 1] is not self.log[-1]):
            return False
        return applied == len(log) or log[applied].step >= self.step


class Snapshots:
    def __init__(self, origins: list[Snapshot], others: Iterable[Snapshot] = ()) -> None:
        """Take the states at which history starts: one, or one a board if the past was lost."""
        self.origins = origins
        self._others = list(others)  # oldest first
        self._end: Snapshot | None = None  # without its tables: only to show what lies ahead
        self._costs = 1, 1  # of a step, in the last two stretches that were timed

    def copy(self) -> "Snapshots":
        twin = copy(self)
        twin._others = list(self._others)
        return twin

    @property
    def size(self) -> int:
        return sum(snapshot.size for snapshot in self._others)

    def origin(self, log: Log) -> Snapshot:
        return next((each for each in self.origins[1:] if each.fits(log)), self.origins[0])

    def along(self, log: Log) -> list[Snapshot]:
        """Return the snapshots that `log` leads to, in order."""
        fitting = (snapshot for snapshot in self._others if snapshot.fits(log))
        return [self.origin(log), *sorted(fitting, key=lambda snapshot: snapshot.step)]

    def before(self, log: Log, step: int, episode: int = FOREVER) -> Snapshot:
        """Return the latest snapshot from which to reach `step`, or the end of `episode`."""
        best = self.origin(log)
        for snapshot in self._others:
            if best.step < snapshot.step <= step and snapshot.episodes < episode:
                best = snapshot if snapshot.fits(log) else best
        return best

    def next_due(self, step: int, log: Log) -> int:
        """Return the step of the next snapshot: later for a large state, sooner for slow steps."""
        latest, measured = self.before(log, step), min(self._costs)
        # More copies of a large state would cost more memory than the time is worth.
        counts = measured >= _LEAST_MEASURED_COST and latest.size <= LARGE
        cost = max(latest.step_cost, measured * counts)
        spacing = max(_LEAST_SPACING, latest.size // _BYTES_PER_STEP) // cost
        return max(step + 1, latest.step + spacing)

    def note_time(self, steps: int, seconds: float) -> None:
        """Learn how slow steps really are, as a world's own rules can take any time."""
        if steps >= _LEAST_TIMED:
            # The lesser of two counts, as one can include a compile.
            self._costs = self._costs[1], int(seconds / steps / _USUAL_STEP_SECONDS)

    def furthest(self, log: Log, end: int) -> Snapshot:
        """Return the latest snapshot up to `end`, to look at. It may lack its tables."""
        latest, shown = self.before(log, end), self._end
        return shown if shown and latest.step < shown.step <= end and shown.fits(log) else latest

    def take_end(self, playhead: Playhead, log: Log) -> None:
        if playhead.simulation.state.size <= LARGEST_END:
            self.take(playhead, log)
            return
        shown = Playhead(playhead.simulation.copy(sharing_tables=True), playhead.applied)
        state = shown.simulation.state
        state.tables = build_tables(state.tables.rows[:0])
        self._end = Snapshot.holding(shown, log[: playhead.applied])

    def take(self, playhead: Playhead, log: Log) -> None:
        if self.before(log, playhead.step).step < playhead.step:
            self._others.append(Snapshot.of(playhead, log))
            self._thin(log, playhead.step)

    def _thin(self, log: Log, present: int) -> None:
        line = self.along(log)
        # Those of futures that were left behind make undo quick, and get a quarter of the room.
        foreign = [snapshot for snapshot in self._others if not snapshot.fits(log)]
        while (
            len(foreign) > MOST_SNAPSHOTS // 4
            or sum(each.size for each in foreign) > MOST_BYTES // 4
        ):
            self._others.remove(foreign.pop(0))
        while len(line) > MOST_SNAPSHOTS or self.size > MOST_BYTES:
            # The one at the present stays, or it would fall due again at once.
            spare = [index for index in range(1, len(line) - 1) if line[index].step != present]
            if not spare:
                break
            index = min(spare, key=lambda index: _loss(line, index, present))
            self._others.remove(line.pop(index))
        # The last one makes the end quick to reach, and stays unless memory is short.
        limit = int(line[-1].playhead.simulation.value("memory_limit")) * 2**20
        if self.size > max(MOST_BYTES, limit) and len(line) > 1 and line[-1].step != present:
            self._others.remove(line[-1])


def _loss(line: list[Snapshot], index: int, present: int) -> float:
    """Return the gap that dropping a snapshot would leave, over the gap that is fine there."""
    step, gap = line[index].step, line[index + 1].step - line[index - 1].step
    distance = min(abs(step - present), line[-1].step - step)
    recent = distance <= _RECENT_STEPS + gap
    return gap / (1 + (min(distance / 2, _RECENT_GAP) if recent else distance / 4))
