"""A timeline is a run that can go back in time, be edited at any step, and undo its edits.

A method whose name ends in -ing returns a job: see sim/support/slicing.py.
"""

from collections import deque
from copy import copy
from time import thread_time
from typing import NamedTuple

from sim.engine.watches import NO_WATCHES, Watches
from sim.history.branches import Bookmarks, Branch, outside, with_branches
from sim.history.playhead import Log, LogEntry, Playhead
from sim.history.snapshots import Snapshot, Snapshots
from sim.running.edits import Edit, check_edit, overrides
from sim.running.simulation import FOREVER, Simulation
from sim.support.errors import UserError
from sim.support.slicing import Job, SliceSizer, finish

LONGEST_CAPTION = 240
UNDO_DEPTH = 1000  # A future that undo can no longer reach is still kept as a branch.
_CHECKS = 16  # of the time that a crowd has taken, between two of its rewind points


class RestorePoint(NamedTuple):
    """A step on a branch, to which undo or redo can go."""

    branch: Branch
    step: int
    bookmark: tuple[int, str | None] | None = None  # a step, and the caption to put back there


class Timeline:
    def __init__(
        self,
        simulation: Simulation,
        log: Log = (),
        applied: int = 0,
        snapshots: Snapshots | None = None,
    ) -> None:
        """Start from `simulation`, to which the first `applied` entries of `log` have led."""
        self.log = log
        self.playhead = Playhead(simulation, applied)
        self.snapshots = snapshots or Snapshots([Snapshot.holding(self.playhead.copy(), log)])
        self.end = simulation.step  # the furthest step that has been played
        self.bookmarks: Bookmarks = {}  # Forks share this dict, so replace it and never change it.
        self.branches: tuple[Branch, ...] = ()  # the other futures, oldest first
        self._undo_stack: deque[RestorePoint] = deque(maxlen=UNDO_DEPTH)
        self._redo_stack: deque[RestorePoint] = deque(maxlen=UNDO_DEPTH)
        self.playhead.advance(log, 0)

    @property
    def simulation(self) -> Simulation:
        """Return the present simulation. Do not keep it, because a seek replaces it."""
        return self.playhead.simulation

    @property
    def step(self) -> int:
        return self.playhead.step

    @property
    def origin(self) -> Snapshot:
        """Return the snapshot at which the history starts."""
        return self.snapshots.origin(self.log)

    @property
    def start(self) -> int:
        return self.origin.step

    @property
    def branch(self) -> Branch:
        """Return the branch that the present is on."""
        return Branch(self.log, self.end, self.bookmarks)

    @property
    def furthest_simulation(self) -> Simulation:
        """Return the latest state that needs no replay. Only read it: it may lack its tables."""
        latest = self.snapshots.latest(self.log, self.end)
        return latest.playhead.simulation if latest.step > self.step else self.simulation

    # Moving in time

    def advance(
        self, steps: int, last_episode: int = FOREVER, watches: Watches = NO_WATCHES
    ) -> bool:
        """Step as Simulation.advance does, and apply the edits that lie ahead."""
        try:
            return self._advance(self.playhead, self.log, steps, last_episode, watches)
        finally:
            self._extend_end()

    def seek(self, step: int) -> None:
        finish(self.seeking(step))

    def seeking(self, step: int, episode: int = FOREVER) -> Job[None]:
        """Go to `step`, or to the last state of `episode` if that comes first."""
        if self.can_rewind(step, episode):
            self.rewind(step, episode)
        else:
            self.move_to((yield from self.visiting(step, episode)))

    def training(self, episodes: int) -> Job[None]:
        return self.seeking(FOREVER, self.simulation.episodes + episodes)

    def can_rewind(self, step: int, episode: int = FOREVER) -> bool:
        """Return whether the target is so close behind that `rewind` can go there with no copy."""
        behind = step < self.step or episode <= self.simulation.episodes
        return behind and self.playhead.rewind_step(self.log, step, episode) is not None

    def rewind(self, step: int, episode: int = FOREVER) -> None:
        step = min(step, self.step)
        self._snapshot_the_end()
        self.playhead.rewind(self.log, step, episode)
        self.playhead.advance(self.log, step - self.step, episode)

    def visiting(self, step: int, episode: int = FOREVER, log: Log | None = None) -> Job[Playhead]:
        """Return a copy of the run at the place where `seeking` would go. The present stays."""
        log = self.log if log is None else log
        step = max(step, self.start)
        playhead = self._nearest_copy(log, step, episode)
        first_step, first_episode = playhead.step, playhead.simulation.episodes
        # A person who seeks often steps back next, so set a rewind point just before the target.
        # The step at which an episode ends is not known, but it is usually near the present.
        likely_end = self.step if step == FOREVER else step
        rewind_point = max(likely_end - playhead.rewind_steps, first_step)
        sizer = SliceSizer()
        while True:
            if playhead.step == rewind_point and playhead.needs_rewind_point:
                playhead.set_rewind_point(log)
            stop = rewind_point if playhead.step < rewind_point else step
            with sizer.slice() as steps:
                self._advance(playhead, log, min(steps, stop - playhead.step), episode, goal=step)
            if playhead.step >= step or playhead.simulation.episodes >= episode:
                return playhead
            yield max(
                (playhead.step - first_step) / (step - first_step),
                (playhead.simulation.episodes - first_episode) / (episode - first_episode),
            )

    def _nearest_copy(self, log: Log, step: int, episode: int) -> Playhead:
        """Return a copy of the latest known state on the way to `step`, or `episode`'s end."""
        nearest = self.snapshots.before(log, step, episode).playhead
        if log is self.log and nearest.step <= self.step:
            if self.step <= step and self.simulation.episodes < episode:
                return self.playhead.copy()
            if nearest.step < (self.playhead.rewind_step(log, step, episode) or 0):
                return self.playhead.rewound_copy(log, step, episode)
        return nearest.copy()

    def move_to(self, playhead: Playhead) -> None:
        """Make a playhead that `visiting` returned the present."""
        self._snapshot_the_end()
        self.playhead = playhead
        self._extend_end()

    def searching_back(self, watches: Watches) -> Job[int | None]:
        """Return the latest step before the present at which any of `watches` holds."""
        watches = watches.copy()
        watches["stops"], watches["hit_step"] = False, 0
        present, sizer = self.step, SliceSizer()
        upper = present - 1
        while upper > self.start and len(watches):
            playhead = self.snapshots.before(self.log, upper - 1).playhead.copy()
            lower = playhead.step
            while playhead.step < upper:
                with sizer.slice() as steps:
                    playhead.advance(self.log, min(steps, upper - playhead.step), watches=watches)
                yield (present - upper + playhead.step - lower) / (present - self.start)
            if hit := int(watches["hit_step"].max()):
                return hit
            upper = lower
        return None

    def _advance(
        self,
        playhead: Playhead,
        log: Log,
        steps: int,
        episode: int,
        watches: Watches = NO_WATCHES,
        goal: int | None = None,
    ) -> bool:
        """Advance a playhead, and take the snapshots and rewind points that become due on the way.

        `goal` is the step at which it will come to rest, if that is later than after `steps`.
        """
        target = playhead.step + steps
        while True:
            due, last = self.snapshots.next_due(playhead.step, log), episode
            stop = min(due, target)
            if playhead.simulation.scenario.is_crowd and steps:
                near = (goal or target) - 2 * playhead.rewind_steps
                if playhead.step >= near or playhead.simulation.episodes + 1 >= episode:
                    if playhead.needs_rewind_point:
                        playhead.set_rewind_point(log)
                    stop = min(stop, playhead.step + 1 + playhead.rewind_steps // _CHECKS)
                else:
                    stop, last = min(stop, near), episode - 1
            first, began = playhead.step, thread_time()
            watched = playhead.advance(log, stop - first, last, watches)
            self.snapshots.note_time(playhead.step - first, thread_time() - began)
            if playhead.step == due:
                self.snapshots.take(playhead, log)
            if watched or playhead.step >= target or playhead.simulation.episodes >= episode:
                return watched

    def _extend_end(self) -> None:
        """Move the end up to the present, and merge any branch that the run has now repeated."""
        old_end, self.end = self.end, max(self.end, self.step)
        passed = (each for each in self.branches if old_end < each.end <= self.end)
        if repeated := list(filter(self.branch.contains, passed)):
            self.bookmarks = self.branch.with_missing_bookmarks(repeated).bookmarks
            self.branches = outside(self.branches, repeated)

    def _snapshot_the_end(self) -> None:
        if self.step == self.end:
            self.snapshots.take_end(self.playhead, self.log)

    # Edits and bookmarks

    def edit(self, edit: Edit, *, continuing: bool = False) -> None:
        """Change the run at the present step. The old future is kept as a branch.

        A `continuing` edit is undone together with the edit before it, as when a slider is dragged.
        """
        check_edit(self.simulation, edit)
        old, past = self.branch, self.log[: self.playhead.applied]
        if not continuing:
            self.offer_to_undo(old, self.step)
        elif past and past[-1].step == self.step and overrides(edit, past[-1].edit):
            past = past[:-1]
        self._redo_stack.clear()
        entry = LogEntry(self.step, self.simulation.episodes, edit)
        self.log, self.playhead.applied = (*past, entry), len(past)
        self.end = self.step
        self.bookmarks = {step: words for step, words in old.bookmarks.items() if step <= self.end}
        self._keep_branches([old])
        self.playhead.advance(self.log, 0)

    def bookmark(
        self, caption: str = "", step: int | None = None, *, continuing: bool = False
    ) -> None:
        """Bookmark `step`, or else the present. If this replaces a caption, undo brings it back.

        A `continuing` change is undone together with the change before it, as in typing.
        """
        if not isinstance(caption, str) or len(caption) > LONGEST_CAPTION:
            raise UserError(f"a caption is text of at most {LONGEST_CAPTION} characters.")
        step, caption = self.step if step is None else step, caption.strip()
        if not continuing and caption != self.bookmarks.get(step):
            self._offer_caption(step, self.bookmarks.get(step))
        self._set_bookmark(step, caption)

    def toggle_bookmark(self) -> None:
        if self.step in self.bookmarks:
            self._offer_caption(self.step, self.bookmarks[self.step])
            self._set_bookmark(self.step, None)
        else:
            self.bookmark()

    def _set_bookmark(self, step: int, caption: str | None) -> None:
        """Set or clear a bookmark on every branch that shares this step with the present one."""
        present = self.branch
        self.bookmarks = present.with_bookmark(step, caption).bookmarks
        self.branches = tuple(
            each.with_bookmark(step, caption) if present.last_shared_step(each) >= step else each
            for each in self.branches
        )

    # Undo and branches

    @property
    def next_undo(self) -> RestorePoint | None:
        return self._undo_stack[-1] if self._undo_stack else None

    def offer_to_undo(self, branch: Branch, step: int) -> None:
        """Make the next undo go to a step of a branch."""
        self._undo_stack.append(RestorePoint(branch, step))

    def undoing(self, *, redo: bool = False) -> Job[None]:
        """Undo or redo the last edit. The future that is left behind is kept as a branch."""
        source, target = self._undo_stack, self._redo_stack
        if redo:
            source, target = target, source
        if not source:
            raise UserError(f"There is nothing to {'redo' if redo else 'undo'}.")
        target.append((yield from self._restoring(source[-1])))
        source.pop()

    def switching(self, branch: Branch, step: int) -> Job[None]:
        """Go to a step of another branch. Undo comes back to the present."""
        point = RestorePoint(branch, min(step, branch.end))
        self._undo_stack.append((yield from self._restoring(point)))
        self._redo_stack.clear()

    def _offer_caption(self, step: int, caption: str | None) -> None:
        """Make the next undo put back a caption that is about to be lost, unless it is empty."""
        if caption:
            self._undo_stack.append(RestorePoint(self.branch, self.step, (step, caption)))
            self._redo_stack.clear()

    def _restoring(self, point: RestorePoint) -> Job[RestorePoint]:
        """Go to a restore point, and return the restore point that leads back."""
        target = point.branch
        playhead = yield from self.visiting(point.step, log=target.log)
        self._snapshot_the_end()
        back = RestorePoint(self.branch, self.step)
        for kept in *self.branches, back.branch:
            # The same edits may have been played further since the restore point was made.
            if kept.log == target.log and kept.end >= target.end:
                target = kept._replace(log=target.log)
        target = target.with_missing_bookmarks(filter(target.contains, self.branches))
        self.log, self.end, self.bookmarks = target.with_bookmarks_of(back.branch)
        self.playhead = playhead
        self.branches = outside(self.branches, [self.branch])
        self._keep_branches([back.branch])
        if point.bookmark:
            step, caption = point.bookmark
            back = back._replace(bookmark=(step, self.bookmarks.get(step)))
            self._set_bookmark(step, caption)
        return back

    def _keep_branches(self, branches: list[Branch]) -> None:
        self.branches = with_branches(self.branches, outside(branches, [self.branch]))

    # Forks

    def fork(self) -> "Timeline":
        """Return a second run with the same past, future and random streams."""
        twin = self.shallow_fork()
        twin.playhead = self.playhead.copy()
        return twin

    def shallow_fork(self) -> "Timeline":
        """Return a fork that shares the present simulation, so it must undo or switch first."""
        twin = copy(self)
        twin.snapshots = self.snapshots.copy()
        twin._undo_stack, twin._redo_stack = self._undo_stack.copy(), self._redo_stack.copy()
        return twin

    def absorb(self, other: "Timeline") -> None:
        """Keep the branches of a fork that is being closed, and let undo go back to that fork."""
        shared = self.branch.last_shared_step(other.branch)
        self.bookmarks = self.branch.with_missing_bookmarks([other.branch]).bookmarks
        self._keep_branches([*other.branches, other.branch])
        for step, caption in other.bookmarks.items():
            if step <= shared and caption != self.bookmarks[step]:
                self._offer_caption(step, caption)
        if other.log != self.log:
            self.offer_to_undo(other.branch, other.step)
