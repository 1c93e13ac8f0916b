"""Snapshots are copies of the past to replay from, and lie densest near the present.

They are only a cache. Any but an origin can go, and the run can still be rebuilt.
"""

from collections.abc import Iterable
from dataclasses import dataclass

from sim.history.playhead import Log, Playhead
from sim.running.simulation import FOREVER

MOST_SNAPSHOTS = 128
MOST_BYTES = 192 * 2**20
# Within this many steps, the gaps are kept to about a twentieth of a second of replay.
_RECENT_STEPS = 10_000_000
_RECENT_GAP = 200_000
_LEAST_SPACING = 50_000
# Copying this many bytes takes about a twentieth of the time of a step.
_BYTES_PER_STEP = 16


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

    def copy(self) -> "Snapshots":
        return Snapshots(self.origins, self._others)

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
        """Return the step of the next snapshot. Large states are copied less often."""
        latest = self.before(log, step)
        spacing = max(_LEAST_SPACING, latest.size // _BYTES_PER_STEP)
        return max(step + 1, latest.step + spacing // latest.playhead.simulation.step_cost)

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


def _loss(line: list[Snapshot], index: int, present: int) -> float:
    """Return the gap that dropping a snapshot would leave, over the gap that is fine there."""
    step, gap = line[index].step, line[index + 1].step - line[index - 1].step
    distance = min(abs(step - present), line[-1].step - step)
    recent = distance <= _RECENT_STEPS + gap
    return gap / (1 + (min(distance / 2, _RECENT_GAP) if recent else distance / 4))
