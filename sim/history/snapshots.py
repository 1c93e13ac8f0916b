"""Snapshots are copies of past states to replay from. They lie closest together near the present.

They are only a cache. The run can be rebuilt from its origin, the snapshot of its first state.
"""

from collections.abc import Iterable
from copy import copy
from dataclasses import dataclass
from functools import cached_property

from sim.engine.tables import LARGE, build_tables
from sim.history.playhead import MOST_REWIND_BYTES, Log, Playhead
from sim.running.simulation import FOREVER

MOST_SNAPSHOTS = 128
MOST_BYTES = 192 * 2**20
# A larger copy of the run's last state would push out the snapshots that going back needs.
LARGEST_END = MOST_BYTES // 8

# In the last _RECENT_STEPS, a gap between snapshots should take about 1/20 s to replay.
_RECENT_STEPS, _RECENT_GAP = 10_000_000, 200_000
_LEAST_SPACING = 50_000
# A usual step has six tables. Copying _BYTES_PER_STEP takes about 1/20 of its time.
_USUAL_TABLES, _USUAL_STEP_SECONDS, _BYTES_PER_STEP = 6, 2e-7, 16
# With fewer steps or a lower cost, we may only have timed the call itself, or a busy machine.
_FEWEST_TIMED_STEPS, _LEAST_MEASURED_COST = 100, 8


@dataclass(frozen=True, eq=False)
class Snapshot:
    playhead: Playhead
    log: Log  # the edits that led to this state
    step: int
    episodes: int
    size: int  # in bytes

    @classmethod
    def holding(cls, playhead: Playhead, log: Log) -> "Snapshot":
        """Make a snapshot from the playhead itself, which must never move again."""
        simulation, past = playhead.simulation, log[: playhead.applied]
        return cls(playhead, past, playhead.step, simulation.episodes, simulation.state.size)

    @cached_property
    def step_cost(self) -> int:
        """Estimate how many usual steps take as long as one step from this state."""
        simulation = self.playhead.simulation
        counts = simulation.state.present("table_count")
        # A crowd's cost already counts its agents.
        tables = int(2 * counts.mean() if simulation.scenario.is_crowd else counts.sum())
        return simulation.step_cost * max(tables // _USUAL_TABLES, 1)

    def fits(self, log: Log) -> bool:
        """Return whether a run that follows `log` passes through this state."""
        applied = self.playhead.applied
        if applied > len(log) or (applied and log[applied - 1] is not self.log[-1]):
            return False
        return applied == len(log) or log[applied].step >= self.step


class Snapshots:
    """The snapshots of all branches of a timeline. It decides when to take and to drop them."""

    def __init__(self, origins: list[Snapshot], others: Iterable[Snapshot] = ()) -> None:
        """There is one origin, or one for each board if a saved run has lost its past."""
        self.origins = origins
        self._others = list(others)  # in the order in which they were taken
        self._end_without_tables: Snapshot | None = None
        self._measured_costs = 1, 1  # of a step, in usual steps, at the last two timings

    def copy(self) -> "Snapshots":
        twin = copy(self)
        twin._others = list(self._others)
        return twin

    @property
    def size(self) -> int:
        return sum(snapshot.size for snapshot in self._others)

    # Finding a snapshot

    def origin(self, log: Log) -> Snapshot:
        return next((each for each in self.origins[1:] if each.fits(log)), self.origins[0])

    def along(self, log: Log) -> list[Snapshot]:
        """Return the snapshots that fit `log`, in the order of their steps."""
        fitting = (snapshot for snapshot in self._others if snapshot.fits(log))
        return [self.origin(log), *sorted(fitting, key=lambda snapshot: snapshot.step)]

    def before(self, log: Log, step: int, episode: int = FOREVER) -> Snapshot:
        """Return the latest snapshot from which to reach `step`, or the end of `episode`."""
        best = self.origin(log)
        for snapshot in self._others:
            if best.step < snapshot.step <= step and snapshot.episodes < episode:
                best = snapshot if snapshot.fits(log) else best
        return best

    def latest(self, log: Log, end: int) -> Snapshot:
        """Return the latest snapshot up to `end`. It may lack its tables, so do not replay it."""
        whole, bare = self.before(log, end), self._end_without_tables
        return bare if bare and whole.step < bare.step <= end and bare.fits(log) else whole

    # Taking snapshots

    def next_due(self, step: int, log: Log) -> int:
        """Return the step of the next snapshot: later for a large state, sooner for slow steps."""
        latest = self.before(log, step)
        cost = latest.step_cost
        measured = min(self._measured_costs)  # One of the timings may include a compile.
        # More copies of a large state would cost more memory than the saved time is worth.
        if measured >= _LEAST_MEASURED_COST and latest.size <= LARGE:
            cost = max(cost, measured)
        spacing = max(_LEAST_SPACING, latest.size // _BYTES_PER_STEP) // cost
        return max(step + 1, latest.step + spacing)

    def note_time(self, steps: int, seconds: float) -> None:
        """Record how long some steps took. A user's rules can be much slower than we estimate."""
        if steps >= _FEWEST_TIMED_STEPS:
            cost = int(seconds / steps / _USUAL_STEP_SECONDS)
            self._measured_costs = self._measured_costs[1], cost

    def take(self, playhead: Playhead, log: Log) -> None:
        if self.before(log, playhead.step).step < playhead.step:
            self._others.append(Snapshot.holding(playhead.copy(), log))
            self._thin_out(log, playhead.step, _room(playhead))

    def take_end(self, playhead: Playhead, log: Log) -> None:
        """Keep the run's last state. If that is large, leave out its tables."""
        if playhead.simulation.state.size <= LARGEST_END:
            self.take(playhead, log)
            return
        bare = playhead.copy(sharing_tables=True)
        state = bare.simulation.state
        state.tables = build_tables(state.tables.rows[:0])
        self._end_without_tables = Snapshot.holding(bare, log)

    def _thin_out(self, log: Log, present: int, room: int) -> None:
        """Drop the least useful snapshots until their number and size are within the limits."""
        # The snapshots of other branches make undo quick. They may use a quarter of the room.
        others = [snapshot for snapshot in self._others if not snapshot.fits(log)]
        while len(others) > MOST_SNAPSHOTS // 4 or sum(e.size for e in others) > room // 4:
            self._others.remove(others.pop(0))
        line = self.along(log)
        while len(line) > MOST_SNAPSHOTS or self.size > room:
            # The snapshot of the present stays. Otherwise it would be due again at once.
            spare = [index for index in range(1, len(line) - 1) if line[index].step != present]
            if not spare:
                break
            index = min(spare, key=lambda index: _cost_of_dropping(line, index, present))
            self._others.remove(line.pop(index))
        # The last snapshot makes the end quick to reach, so it stays unless memory is short.
        limit = int(line[-1].playhead.simulation.value("memory_limit")) * 2**20
        if self.size > max(MOST_BYTES, limit) and len(line) > 1 and line[-1].step != present:
            self._others.remove(line[-1])


def _room(playhead: Playhead) -> int:
    """Return the bytes that snapshots may take. A crowd needs some for its rewind points."""
    return MOST_BYTES - MOST_REWIND_BYTES if playhead.simulation.scenario.is_crowd else MOST_BYTES


def _cost_of_dropping(line: list[Snapshot], index: int, present: int) -> float:
    """Return the gap that dropping a snapshot would leave, divided by the gap allowed there."""
    step, gap = line[index].step, line[index + 1].step - line[index - 1].step
    distance = min(abs(step - present), line[-1].step - step)
    recent = distance <= _RECENT_STEPS + gap
    allowed = min(distance / 2, _RECENT_GAP) if recent else distance / 4
    return gap / (1 + allowed)
