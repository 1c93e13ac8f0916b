"""A timeline is a run that can be rewound: its edits, its other futures, and the present.

Whatever may take long is a job: a generator that yields its progress from 0 to 1. A job changes
nothing until its last moment, so dropping it cancels it.
"""

from collections import deque
from copy import copy
from time import thread_time
from typing import NamedTuple

from sim.engine.watches import NO_WATCHES, Watches
from sim.history.branches import Bookmarks, Branch, outside, with_branches
from sim.history.playhead import Entry, Log, Playhead
from sim.history.snapshots import Snapshot, Snapshots
from sim.running.edits import Edit, check_edit, overrides
from sim.running.simulation import FOREVER, Simulation
from sim.support.errors import UserError
from sim.support.slicing import Job as Job  # SHIM
from sim.support.slicing import Result as Result  # SHIM
from sim.support.slicing import SliceSizer
from sim.support.slicing import finish as finish  # SHIM

LONGEST_CAPTION = 240
_UNDO_DEPTH = 1000  # a future that undo no longer reaches is still a branch


class Version(NamedTuple):
    """A version is a branch and a step on it, as undo puts them back."""

    branch: Branch
    step: int
    mark: tuple[int, str | None] | None = None  # a bookmark to put back: its step and caption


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
        self.snapshots = snapshots or Snapshots([Snapshot.of(self.playhead, log)])
        self.end = simulation.step  # the furthest step reached
        self.bookmarks: Bookmarks = {}  # replaced and never changed, as forks share it
        self.branches: tuple[Branch, ...] = ()  # the futures that were left, oldest first
        self._undone: deque[Version] = deque(maxlen=_UNDO_DEPTH)
        self._redone: deque[Version] = deque(maxlen=_UNDO_DEPTH)
        self.playhead.advance(log, 0)

    @property
    def simulation(self) -> Simulation:
        """Return the present simulation. A seek puts another here, so do not keep it."""
        return self.playhead.simulation

    @property
    def step(self) -> int:
        return self.playhead.step

    @property
    def origin(self) -> Snapshot:
        """Return the snapshot at which history starts."""
        return self.snapshots.origin(self.log)

    @property
    def start(self) -> int:
        return self.origin.step

    @property
    def branch(self) -> Branch:
        """Return the branch that the present is on."""
        return Branch(self.log, self.end, self.bookmarks)

    @property
    def next_undo(self) -> Version | None:
        return self._undone[-1] if self._undone else None

    @property
    def furthest(self) -> Simulation:
        """Return the latest state at hand, to show the future ahead. Do not change it."""
        latest = self.snapshots.furthest(self.log, self.end)
        return latest.playhead.simulation if latest.step > self.step else self.simulation

    def advance(
        self, steps: int, last_episode: int = FOREVER, watches: Watches = NO_WATCHES
    ) -> bool:
        """Step as Simulation.advance does, replaying any edits that lie ahead."""
        try:
            return self._advance(self.playhead, self.log, steps, last_episode, watches)
        finally:
            self._extend()

    def edit(self, edit: Edit, *, continuing: bool = False) -> None:
        """Change the run here. A `continuing` edit is one undo with the last, as in a drag."""
        check_edit(self.simulation, edit)
        left, kept = self.branch, self.log[: self.playhead.applied]
        if not continuing:
            self.offer_to_undo(left, self.step)
        elif kept and kept[-1].step == self.step and overrides(edit, kept[-1].edit):
            kept = kept[:-1]
        self._redone.clear()
        entry = Entry(self.step, self.simulation.episodes, edit)
        self.log, self.playhead.applied = (*kept, entry), len(kept)
        self.end = self.step
        self.bookmarks = {step: words for step, words in left.bookmarks.items() if step <= self.end}
        self._keep([left])
        self.playhead.advance(self.log, 0)

    def bookmark(
        self, caption: str = "", step: int | None = None, *, continuing: bool = False
    ) -> None:
        """Mark a step, or else the present one. Undo brings back a caption that this replaces.

        A `continuing` change is one undo with the last, as in typing.
        """
        if not isinstance(caption, str) or len(caption) > LONGEST_CAPTION:
            raise UserError(f"a caption is text of at most {LONGEST_CAPTION} characters.")
        step, caption = self.step if step is None else step, caption.strip()
        if not continuing and caption != self.bookmarks.get(step):
            self._offer_caption(step, self.bookmarks.get(step))
        self._mark(step, caption)

    def toggle_bookmark(self) -> None:
        if self.step in self.bookmarks:
            self._offer_caption(self.step, self.bookmarks[self.step])
            self._mark(self.step, None)
        else:
            self.bookmark()

    def seek(self, step: int) -> None:
        finish(self.seeking(step))

    def seeking(self, step: int, episode: int = FOREVER) -> Job[None]:
        """Go to `step`, or to the last state of `episode` if that comes first."""
        if self.can_rewind(step, episode):
            self.rewind(step, episode)
        else:
            self.move_to((yield from self.visiting(step, episode)))

    def can_rewind(self, step: int, episode: int = FOREVER) -> bool:
        """Say whether that lies such a little way back that the present itself can go there."""
        behind = step < self.step or episode <= self.simulation.episodes
        return behind and self.playhead.can_rewind(self.log, step, episode)

    def rewind(self, step: int, episode: int = FOREVER) -> None:
        step = min(step, self.step)
        self._keep_the_end()
        self.playhead.rewind()
        self.playhead.advance(self.log, step - self.step, episode)

    def training(self, episodes: int) -> Job[None]:
        return self.seeking(FOREVER, self.simulation.episodes + episodes)

    def visiting(self, step: int, episode: int = FOREVER, log: Log | None = None) -> Job[Playhead]:
        """Return a copy of the run at another step, leaving the present alone."""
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
        # Whoever seeks is likely to step back next. An episode's end is most often near here.
        sizer, lead = SliceSizer(), playhead.lead
        mark = max((here.step if step == FOREVER else step) - lead, first_step)
        while True:
            if playhead.step == mark:
                playhead.mark(log)
            stop = mark if playhead.step < mark else step
            with sizer.slice() as steps:
                self._advance(playhead, log, min(steps, stop - playhead.step), episode)
            if playhead.step >= step or playhead.simulation.episodes >= episode:
                return playhead
            yield max(
                (playhead.step - first_step) / (step - first_step),
                (playhead.simulation.episodes - first_episode) / (episode - first_episode),
            )

    def move_to(self, playhead: Playhead) -> None:
        self._keep_the_end()
        self.playhead = playhead
        self._extend()

    def searching_back(self, watches: Watches) -> Job[int | None]:
        """Return the latest step before this one at which any of `watches` holds."""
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

    def fork(self) -> "Timeline":
        """Return a second run with the same past, future and random streams."""
        twin = self.draft()
        twin.playhead = self.playhead.copy()
        return twin

    def draft(self) -> "Timeline":
        """Return a twin that shares the present, and so may only undo, redo or switch."""
        twin = copy(self)
        twin.snapshots = self.snapshots.copy()
        twin._undone, twin._redone = self._undone.copy(), self._redone.copy()
        return twin

    def absorb(self, other: "Timeline") -> None:
        """Keep the futures of a fork that is being closed, and let undo bring it back."""
        shared = self.branch.last_shared_step(other.branch)
        self.bookmarks = self.branch.absorbing([other.branch]).bookmarks
        self._keep([*other.branches, other.branch])
        for step, caption in other.bookmarks.items():
            if step <= shared and caption != self.bookmarks[step]:
                self._offer_caption(step, caption)
        if other.log != self.log:
            self.offer_to_undo(other.branch, other.step)

    def offer_to_undo(self, branch: Branch, step: int) -> None:
        """Make the next undo go to a step of a branch."""
        self._undone.append(Version(branch, step))

    def switching(self, branch: Branch, step: int) -> Job[None]:
        """Go to a step of another branch. Undo comes back."""
        self._undone.append((yield from self._going_to(Version(branch, min(step, branch.end)))))
        self._redone.clear()

    def undoing(self) -> Job[None]:
        """Take back the last edit. The future that followed from it stays as a branch."""
        return self._exchanging(self._undone, self._redone, "undo")

    def redoing(self) -> Job[None]:
        return self._exchanging(self._redone, self._undone, "redo")

    def _exchanging(self, source: deque[Version], sink: deque[Version], verb: str) -> Job[None]:
        if not source:
            raise UserError(f"There is nothing to {verb}.")
        sink.append((yield from self._going_to(source[-1])))
        source.pop()

    def _going_to(self, version: Version) -> Job[Version]:
        """Go to a version, and return the one that was left."""
        target = version.branch
        playhead = yield from self.visiting(version.step, log=target.log)
        self._keep_the_end()
        left = Version(self.branch, self.step)
        for kept in *self.branches, left.branch:
            # The same edits may have been played further since the version was noted.
            if kept.log == target.log and kept.end >= target.end:
                target = kept._replace(log=target.log)
        target = target.absorbing(filter(target.contains, self.branches))
        self.log, self.end, self.bookmarks = target.marked_like(left.branch)
        self.playhead = playhead
        self.branches = outside(self.branches, [self.branch])
        self._keep([left.branch])
        if version.mark:
            step = version.mark[0]
            left = left._replace(mark=(step, self.bookmarks.get(step)))
            self._mark(*version.mark)
        return left

    def _offer_caption(self, step: int, caption: str | None) -> None:
        """Make the next undo give a bookmark this caption, if there is one to lose."""
        if caption:
            self._undone.append(Version(self.branch, self.step, (step, caption)))
            self._redone.clear()

    def _mark(self, step: int, caption: str | None) -> None:
        """Set or clear a bookmark on every branch that goes through this step of the run."""
        present = self.branch
        self.bookmarks = present.with_mark(step, caption).bookmarks
        self.branches = tuple(
            each.with_mark(step, caption) if present.last_shared_step(each) >= step else each
            for each in self.branches
        )

    def _extend(self) -> None:
        """Move the end up to the present, and take in any branch that the run has repeated."""
        before, self.end = self.end, max(self.end, self.step)
        reached = (each for each in self.branches if before < each.end <= self.end)
        if repeated := list(filter(self.branch.contains, reached)):
            self.bookmarks = self.branch.absorbing(repeated).bookmarks
            self.branches = outside(self.branches, repeated)

    def _keep(self, branches: list[Branch]) -> None:
        self.branches = with_branches(self.branches, outside(branches, [self.branch]))

    def _keep_the_end(self) -> None:
        if self.step == self.end:
            self.snapshots.take_end(self.playhead, self.log)

    def _advance(
        self, playhead: Playhead, log: Log, steps: int, episode: int, watches: Watches = NO_WATCHES
    ) -> bool:
        target = playhead.step + steps
        while True:
            due = self.snapshots.next_due(playhead.step, log)
            first, began = playhead.step, thread_time()
            watched = playhead.advance(log, min(due, target) - first, episode, watches)
            self.snapshots.note_time(playhead.step - first, thread_time() - began)
            if playhead.step == due:
                self.snapshots.take(playhead, log)
            if watched or playhead.step >= target or playhead.simulation.episodes >= episode:
                return watched
