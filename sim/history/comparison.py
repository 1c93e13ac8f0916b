"""A comparison holds a run and up to three forks of it, each a board, at the same step."""

from collections.abc import Sequence
from copy import copy
from operator import is_
from typing import NamedTuple

from sim.engine.watches import NO_WATCHES, Watches
from sim.history.branches import Branch, outside, with_branches
from sim.history.playhead import Playhead
from sim.history.timeline import Timeline, Version
from sim.running.edits import Edit
from sim.running.simulation import FOREVER, Simulation
from sim.support.errors import UserError
from sim.support.slicing import Job, SliceSizer, finish
from sim.support.waiting import waited

MOST_BOARDS = 4


class Parting(NamedTuple):
    """Boards part at the first step in which any agent acts differently on two of them."""

    step: int
    episodes: int  # how many had ended before it


class SceneEdit(NamedTuple):
    """This is how a person changed the scene of the run's film that was planned for a step."""

    step: int
    planned: str  # its caption
    caption: str
    seconds: float  # or 0, if its length is as planned
    dropped: bool


class _Kept(NamedTuple):
    """These are the boards' branches, as they were last put together."""

    sources: tuple[object, ...]  # each board's branches and log
    branches: tuple[Branch, ...]
    ahead: list[Branch]  # those that a board will contain, if it goes on far enough


class Comparison:
    def __init__(self, *boards: Timeline, current: int = 0, parting: Parting | None = None) -> None:
        """Take boards that are at one step. Without a `parting`, they have acted alike so far."""
        self.boards = list(boards)
        self.current = current  # the board that edits go to
        self.parting = parting
        self.scene_edits: tuple[SceneEdit, ...] = ()
        self._together: list[Version | None] = []  # undo's next versions, after `showing`
        self._kept = _Kept((), (), [])
        self._alike_until = parting.step - 1 if parting else self.timeline.step

    @classmethod
    def of(cls, run: "Timeline | Comparison") -> "Comparison":
        return run if isinstance(run, Comparison) else cls(run)

    @property
    def timeline(self) -> Timeline:
        return self.boards[self.current]

    @property
    def simulation(self) -> Simulation:
        return self.timeline.simulation

    @property
    def forked(self) -> bool:
        return len(self.boards) > 1

    @property
    def branches(self) -> tuple[Branch, ...]:
        """Return the futures that are kept and are on no board, oldest first."""
        sources = tuple(part for board in self.boards for part in (board.branches, board.log))
        if not _identical(sources, self._kept.sources):
            first, *rest = self.boards
            kept = with_branches(first.branches, (e for board in rest for e in board.branches))
            endless = [board.branch._replace(end=FOREVER) for board in self.boards]
            ahead = [each for each in kept if any(way.contains(each) for way in endless)]
            self._kept = _Kept(sources, kept, ahead)
        _, kept, ahead = self._kept
        reached = [e for e in ahead if any(board.branch.contains(e) for board in self.boards)]
        return outside(kept, reached) if reached else kept

    def copy(self) -> "Comparison":
        twin = copy(self)
        twin.boards = [board.fork() for board in self.boards]
        return twin

    # Boards and branches

    def fork(self) -> None:
        """Add a copy of the current board. Edits go to the copy."""
        if len(self.boards) == MOST_BOARDS:
            raise UserError(f"A comparison holds at most {MOST_BOARDS} boards.")
        if not self.forked:
            self._alike_until = self.timeline.step
        self.boards.append(self.timeline.fork())
        self.current = len(self.boards) - 1

    def close(self, number: int) -> None:
        """Close one of several boards. Its future stays as a branch, which undo brings back."""
        current, closed = self.timeline, self.boards.pop(number)
        self.current = max(number - 1, 0) if closed is current else self.boards.index(current)
        self.timeline.absorb(closed)
        self.parting = None
        self._compare()

    def keep(self, number: int) -> None:
        """Close every board but one."""
        kept = self.boards[number]
        for board in self.boards:
            if board is not kept:
                kept.absorb(board)
        self.boards, self.current, self.parting = [kept], 0, None

    def delete(self, branch: Branch) -> None:
        """Stop keeping a branch. Until the run is closed, undo can still go to it."""
        for board in self.boards:
            board.branches = outside(board.branches, [branch])
        self.timeline.offer_to_undo(branch, branch.end)

    def edit(self, edit: Edit, *, continuing: bool = False) -> None:
        self.timeline.edit(edit, continuing=continuing)
        self._doubt_from(self.timeline.step)

    # Moving in time

    def advance(
        self, steps: int, last_episode: int = FOREVER, watches: Watches = NO_WATCHES
    ) -> bool:
        """Step all boards. `last_episode` is the current one's, and a watch on any stops all."""
        ends = [board.end for board in self.boards]
        try:
            watched = self.timeline.advance(steps, last_episode, watches)
            target = self.timeline.step
            for other in self._others:
                watched |= other.advance(target - other.step, watches=watches)
                target = other.step
        finally:
            step = min(board.step for board in self.boards)
            for board, end in zip(self.boards, ends, strict=True):
                if board.step > step:
                    board.seek(step)
                    board.end = max(end, step)  # nobody saw the steps that it ran ahead
        self._compare()
        return watched

    def seeking(self, step: int, episode: int = FOREVER) -> Job[None]:
        if all(board.can_rewind(step, episode) for board in self.boards):
            self.timeline.rewind(step, episode)
            for other in self._others:
                other.seek(self.timeline.step)
        else:
            playhead = yield from self.timeline.visiting(step, episode)
            yield from self._bringing_others_to(playhead.step)
            self.timeline.move_to(playhead)
        self._compare()

    def training(self, episodes: int) -> Job[None]:
        return self.seeking(FOREVER, self.simulation.episodes + episodes)

    def searching_back(self, watches: Watches) -> Job[bool]:
        """Go to the latest earlier step at which a watch held on any board, if there is one."""
        hits = []
        for board in self.boards:
            hits.append((yield from board.searching_back(watches)))
        if step := max(hit or 0 for hit in hits):
            yield from self.seeking(step)
        return bool(step)

    def searching_forward(self, watches: Watches) -> Job[None]:
        """Go to the next step at which a watch holds on any board. There may never be one."""
        scouts, sizer, hits = [board.fork() for board in self.boards], SliceSizer(), list[int]()
        while not hits:
            yield 0.0
            with sizer.slice() as steps:
                hits = [scout.step for scout in scouts if scout.advance(steps, watches=watches)]
        for board, scout in zip(self.boards, scouts, strict=True):
            board.snapshots = scout.snapshots
        yield from self.seeking(min(hits))

    def undoing(self, *, redo: bool = False) -> Job[None]:
        twin, nexts = self.timeline.draft(), [board.next_undo for board in self.boards]
        together = _identical(nexts, self._together)
        if together and self.forked and not redo:  # the boards came in one act, and go in one
            yield from twin.undoing()
            left = *self.branches, *(each.branch for each in self.boards)
            twin.branches = outside(with_branches(twin.branches, left), [twin.branch])
            self.boards, self.current, self.parting = [twin], 0, None
            return
        yield from twin.redoing() if redo else twin.undoing()
        yield from self._replacing_current(twin)

    def switching(self, branch: Branch, step: int) -> Job[None]:
        """Put a branch on the current board, and take all boards to `step`."""
        twin = self.timeline.draft()
        yield from twin.switching(branch, step)
        yield from self._replacing_current(twin)

    def showing(self, model: Timeline, branches: Sequence[Branch], step: int) -> Job[None]:
        """Put a board for each branch in place of all, at `step`. Undo goes back to `model`."""
        boards = [model.draft() for _ in branches]
        for number, (board, branch) in enumerate(zip(boards, branches, strict=True)):
            yield from ((number + share) / len(boards) for share in board.switching(branch, step))
        self.boards, self.current = boards, min(self.current, len(boards) - 1)
        self.parting, self._alike_until = None, model.start
        self._together = [board.next_undo for board in boards]
        self._compare()

    @property
    def _others(self) -> list[Timeline]:
        return [board for board in self.boards if board is not self.timeline]

    def _replacing_current(self, twin: Timeline) -> Job[None]:
        """Put a changed fork in the current board's place, so a dropped job changes nothing."""
        yield from self._bringing_others_to(twin.step)
        self._doubt_from(twin.branch.last_shared_step(self.timeline.branch))
        self.boards[self.current] = twin
        self._compare()

    def _bringing_others_to(self, step: int) -> Job[None]:
        playheads = []
        for other in self._others:
            playheads.append((yield from other.visiting(step)))
        for other, playhead in zip(self._others, playheads, strict=True):
            other.move_to(playhead)

    # Finding where the boards part

    def _doubt_from(self, step: int) -> None:
        self._alike_until = min(self._alike_until, step)
        if self.parting and self.parting.step > step:
            self.parting = None

    def _compare(self) -> None:
        if not self.forked or self.parting:
            return
        if _alike([board.playhead for board in self.boards]):
            self._alike_until = max(self._alike_until, self.timeline.step)
            return
        waited(self._find_parting, "Finding where the boards part…")

    def _find_parting(self) -> None:
        upper = self.timeline.step
        lower = [finish(board.visiting(self._alike_until)) for board in self.boards]
        stride = 64  # boards mostly part soon, so the search starts near and widens
        while upper - lower[0].step > 1:
            middle = [playhead.copy() for playhead in lower]
            stride = min(2 * stride, (upper - lower[0].step) // 2)
            for board, playhead in zip(self.boards, middle, strict=True):
                playhead.advance(board.log, stride)
            if _alike(middle):
                lower = middle
            else:
                upper = middle[0].step
        self.parting, self._alike_until = Parting(upper, lower[0].simulation.episodes), upper - 1


def _identical(these: Sequence[object], those: Sequence[object]) -> bool:
    return len(these) == len(those) and all(map(is_, these, those))


def _alike(playheads: list[Playhead]) -> bool:
    return len({int(playhead.simulation.world.moves) for playhead in playheads}) == 1
