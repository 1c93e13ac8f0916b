"""A run that can be rewound: a scenario, a seed, a log of edits, and where we are in it.

Whatever may take long is a job: a generator that yields its progress from 0 to 1. A job changes
nothing until its last moment, so dropping it cancels it.
"""

from collections import deque
from collections.abc import Generator
from copy import copy
from typing import NamedTuple, TypeVar

from sim.engine.layout import Records
from sim.engine.watches import NO_WATCHES
from sim.history.pace import Pace
from sim.history.playhead import Entry, Log, Playhead
from sim.history.snapshots import Snapshot, Snapshots
from sim.running.edits import ChangeSetting, Edit, SetStrategy, check_edit
from sim.running.simulation import FOREVER, Simulation
from sim.support.errors import UserError

Result = TypeVar("Result")
Job = Generator[float, None, Result]

_UNDO_DEPTH = 200


def finish(job: Job[Result]) -> Result:
    """Run a job to its end."""
    while True:
        try:
            next(job)
        except StopIteration as end:
            result: Result = end.value
            return result


class Branch(NamedTuple):
    """One version of the run, as undo puts it back."""

    log: Log
    step: int
    end: int
    bookmarks: frozenset[int]


class Timeline:
    def __init__(self, simulation: Simulation, log: Log = (), applied: int = 0) -> None:
        """Start from `simulation`, to which the first `applied` entries of `log` have led."""
        self.log = log
        self.playhead = Playhead(simulation, applied)
        self.snapshots = Snapshots(Snapshot.of(self.playhead, log))
        self.end = simulation.step  # the furthest step reached
        self.bookmarks: frozenset[int] = frozenset()
        self._undone: deque[Branch] = deque(maxlen=_UNDO_DEPTH)
        self._redone: deque[Branch] = deque(maxlen=_UNDO_DEPTH)
        self.playhead.advance(log, 0)

    @property
    def simulation(self) -> Simulation:
        """The present. A seek puts another object here, so do not keep it."""
        return self.playhead.simulation

    @property
    def step(self) -> int:
        return self.playhead.step

    @property
    def start(self) -> int:
        return self.snapshots.origin.step

    @property
    def can_undo(self) -> bool:
        return bool(self._undone)

    @property
    def furthest(self) -> Simulation:
        """The latest state at hand, for showing the future that lies ahead. Do not change it."""
        latest = self.snapshots.before(self.log, self.end)
        return latest.playhead.simulation if latest.step > self.step else self.simulation

    def advance(
        self, steps: int, last_episode: int = FOREVER, watches: Records = NO_WATCHES
    ) -> bool:
        """As Simulation.advance, replaying any edits that lie ahead."""
        try:
            return self._advance(self.playhead, self.log, steps, last_episode, watches)
        finally:
            self.end = max(self.end, self.step)

    def edit(self, edit: Edit, *, continuing: bool = False) -> None:
        """Change the run here. A `continuing` edit is one undo with the last, as in a drag."""
        check_edit(self.simulation, edit)
        kept = self.log[: self.playhead.applied]
        if not continuing:
            self._undone.append(self._branch())
        elif kept and kept[-1].step == self.step and _overrides(edit, kept[-1].edit):
            kept = kept[:-1]
        self._redone.clear()
        entry = Entry(self.step, self.simulation.episodes, edit)
        self.log, self.playhead.applied = (*kept, entry), len(kept)
        self.end = self.step
        self.bookmarks = frozenset(step for step in self.bookmarks if step <= self.step)
        self.playhead.advance(self.log, 0)

    def toggle_bookmark(self) -> None:
        self.bookmarks ^= {self.step}

    def seek(self, step: int) -> None:
        finish(self.seeking(step))

    def seeking(self, step: int, episode: int = FOREVER) -> Job[None]:
        """Go to `step`, or to the last state of `episode` if that comes first."""
        playhead = yield from self.visiting(step, episode)
        self.move_to(playhead)

    def training(self, episodes: int) -> Job[None]:
        return self.seeking(FOREVER, self.simulation.episodes + episodes)

    def visiting(self, step: int, episode: int = FOREVER, log: Log | None = None) -> Job[Playhead]:
        """A copy of the run at another step, leaving the present alone."""
        log = self.log if log is None else log
        step = max(step, self.start)
        playhead = self.snapshots.before(log, step, episode).playhead
        here = self.playhead
        if (
            log is self.log
            and playhead.step <= here.step <= step
            and here.simulation.episodes < episode
        ):
            playhead = here
        playhead = playhead.copy()
        first_step, first_episode = playhead.step, playhead.simulation.episodes
        pace = Pace()
        while True:
            with pace.slice() as steps:
                self._advance(playhead, log, min(steps, step - playhead.step), episode)
            if playhead.step >= step or playhead.simulation.episodes >= episode:
                return playhead
            yield max(
                (playhead.step - first_step) / (step - first_step),
                (playhead.simulation.episodes - first_episode) / (episode - first_episode),
            )

    def move_to(self, playhead: Playhead) -> None:
        self._keep_the_end()
        self.playhead = playhead
        self.end = max(self.end, self.step)

    def searching_back(self, watches: Records) -> Job[int | None]:
        """The latest step before this one at which any of `watches` holds."""
        watches = watches.copy()
        watches["stops"], watches["hit_step"] = False, 0
        present, pace = self.step, Pace()
        upper = present - 1
        while upper > self.start and len(watches):
            playhead = self.snapshots.before(self.log, upper - 1).playhead.copy()
            lower = playhead.step
            while playhead.step < upper:
                with pace.slice() as steps:
                    playhead.advance(self.log, min(steps, upper - playhead.step), watches=watches)
                yield (present - upper + playhead.step - lower) / (present - self.start)
            if hit := int(watches["hit_step"].max()):
                return hit
            upper = lower
        return None

    def fork(self) -> "Timeline":
        """A second run with the same past, future and random streams."""
        twin = copy(self)
        twin.playhead = self.playhead.copy()
        twin.snapshots = self.snapshots.copy()
        twin._undone, twin._redone = self._undone.copy(), self._redone.copy()
        return twin

    def shelve(self, other: "Timeline") -> None:
        """Let undo bring back a fork that is being closed."""
        if other.log != self.log:
            self._undone.append(other._branch())

    def undoing(self) -> Job[None]:
        """Take back the last edit, and bring back the future that it replaced."""
        return self._switching(self._undone, self._redone, "undo")

    def redoing(self) -> Job[None]:
        return self._switching(self._redone, self._undone, "redo")

    def _switching(self, source: deque[Branch], sink: deque[Branch], verb: str) -> Job[None]:
        if not source:
            raise UserError(f"There is nothing to {verb}.")
        branch = source[-1]
        playhead = yield from self.visiting(branch.step, log=branch.log)
        self._keep_the_end()
        source.pop()
        sink.append(self._branch())
        shared = min(branch.step, self.step)
        self.bookmarks = frozenset(
            [step for step in self.bookmarks if step <= shared]
            + [step for step in branch.bookmarks if step > shared]
        )
        self.log, self.playhead, self.end = branch.log, playhead, branch.end

    def _branch(self) -> Branch:
        return Branch(self.log, self.step, self.end, self.bookmarks)

    def _keep_the_end(self) -> None:
        if self.step == self.end:
            self.snapshots.take(self.playhead, self.log)

    def _advance(
        self, playhead: Playhead, log: Log, steps: int, episode: int, watches: Records = NO_WATCHES
    ) -> bool:
        target = playhead.step + steps
        while True:
            due = self.snapshots.next_due(playhead.step, log)
            watched = playhead.advance(log, min(due, target) - playhead.step, episode, watches)
            if playhead.step == due:
                self.snapshots.take(playhead, log)
            if watched or playhead.step >= target or playhead.simulation.episodes >= episode:
                return watched


def _overrides(edit: Edit, earlier: Edit) -> bool:
    """Whether `edit` leaves nothing of `earlier`, as one position of a slider does of the last."""
    if isinstance(edit, ChangeSetting) and isinstance(earlier, ChangeSetting):
        return (edit.agents, edit.name) == (earlier.agents, earlier.name)
    strategies = isinstance(edit, SetStrategy) and isinstance(earlier, SetStrategy)
    return strategies and edit.agents == earlier.agents
