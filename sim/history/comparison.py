"""A comparison holds a run and up to three forks of it, called *boards*, all at the same step."""

from collections.abc import Sequence
from copy import copy
from operator import is_
from typing import Any, NamedTuple

from sim.engine.watches import NO_WATCHES, Watches
from sim.history.branches import Branch, outside, with_branches
from sim.history.playhead import Playhead
from sim.history.timeline import RestorePoint, Timeline
from sim.running.edits import Edit
from sim.running.simulation import FOREVER, Simulation
from sim.support.errors import UserError
from sim.support.slicing import Job, SliceSizer, chained, finish, waited

MOST_BOARDS = 4


class Divergence(NamedTuple):
    """The first step in which any agent acts differently on two of the boards."""

    step: int
    episodes: int  # how many had ended before that step


class _BranchCache(NamedTuple):
    """The merged branches of all boards. Merging them again in every frame would be slow."""

    sources: tuple[object, ...]  # the branches and the log of each board when they were merged
    branches: tuple[Branch, ...]
    ahead: list[Branch]  # the branches that a board will contain if it plays far enough


class Comparison:
    def __init__(
        self, *boards: Timeline, current: int = 0, divergence: Divergence | None = None
    ) -> None:
        """The boards must be at one step. Unless told otherwise, they have acted alike so far."""
        self.boards = list(boards)
        self.current = current  # the number of the board that edits go to
        self.divergence = divergence
        # Edits of something that is made from the run. They are copied and saved, and never read.
        self.attached_edits: tuple[Any, ...] = ()
        self._alike_until = divergence.step - 1 if divergence else self.timeline.step
        self._undos_after_showing: list[RestorePoint | None] = []
        self._cache = _BranchCache((), (), [])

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
    def _others(self) -> list[Timeline]:
        return [board for board in self.boards if board is not self.timeline]

    def copy(self) -> "Comparison":
        twin = copy(self)
        twin.boards = [board.fork() for board in self.boards]
        return twin

    # Moving in time

    def advance(
        self, steps: int, last_episode: int = FOREVER, watches: Watches = NO_WATCHES
    ) -> bool:
        """Step all boards, until the current one ends `last_episode` or a watch holds on any."""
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
                    board.end = max(end, step)  # Nobody saw the steps that this board ran ahead.
        self._compare()
        return watched

    def seeking(self, step: int, episode: int = FOREVER) -> Job[None]:
        """Go to `step`, or to the end of the current board's `episode` if that comes first."""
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
        """Go back to the latest step at which a watch held on any board. Return whether one did."""
        hits = yield from chained(board.searching_back(watches) for board in self.boards)
        if step := max(hit or 0 for hit in hits):
            yield from self.seeking(step)
        return bool(step)

    def searching_forward(self, watches: Watches) -> Job[None]:
        """Go to the next step at which a watch holds on any board. This job may never end."""
        forks, sizer, hits = [board.fork() for board in self.boards], SliceSizer(), list[int]()
        while not hits:
            yield 0.0
            with sizer.slice() as steps:
                hits = [fork.step for fork in forks if fork.advance(steps, watches=watches)]
        for board, fork in zip(self.boards, forks, strict=True):
            board.snapshots = fork.snapshots
        yield from self.seeking(min(hits))

    def _bringing_others_to(self, step: int) -> Job[None]:
        playheads = yield from chained(other.visiting(step) for other in self._others)
        for other, playhead in zip(self._others, playheads, strict=True):
            other.move_to(playhead)

    # Boards

    def fork(self) -> None:
        """Add a copy of the current board, and make the copy current."""
        if len(self.boards) == MOST_BOARDS:
            raise UserError(f"A comparison holds at most {MOST_BOARDS} boards.")
        if not self.forked:
            self._alike_until = self.timeline.step
        self.boards.append(self.timeline.fork())
        self.current = len(self.boards) - 1

    def close(self, number: int) -> None:
        """Close one of several boards. Its future is kept as a branch, which undo brings back."""
        current, closed = self.timeline, self.boards.pop(number)
        self.current = max(number - 1, 0) if closed is current else self.boards.index(current)
        self.timeline.absorb(closed)
        self.divergence = None
        self._compare()

    def keep(self, number: int) -> None:
        """Close every board except the one with this number."""
        kept = self.boards[number]
        for board in self.boards:
            if board is not kept:
                kept.absorb(board)
        self.boards, self.current, self.divergence = [kept], 0, None

    def showing(self, model: Timeline, branches: Sequence[Branch], step: int) -> Job[None]:
        """Replace all boards by one board for each branch, at `step`. Undo goes back to `model`."""
        boards = [model.shallow_fork() for _ in branches]
        pairs = zip(boards, branches, strict=True)
        yield from chained(board.switching(branch, step) for board, branch in pairs)
        self.boards, self.current = boards, min(self.current, len(boards) - 1)
        self.divergence, self._alike_until = None, model.start
        self._undos_after_showing = [board.next_undo for board in boards]
        self._compare()

    # Edits, undo and branches

    def edit(self, edit: Edit, *, continuing: bool = False) -> None:
        self.timeline.edit(edit, continuing=continuing)
        self._forget_comparison_after(self.timeline.step)

    def undoing(self, *, redo: bool = False) -> Job[None]:
        """Undo or redo on the current board. Boards that `showing` added are undone together."""
        next_undos = [board.next_undo for board in self.boards]
        undoes_showing = not redo and _identical(next_undos, self._undos_after_showing)
        twin = self.timeline.shallow_fork()
        yield from twin.undoing(redo=redo)
        if undoes_showing and self.forked:
            closed = *self.branches, *(board.branch for board in self.boards)
            twin.branches = outside(with_branches(twin.branches, closed), [twin.branch])
            self.boards, self.current, self.divergence = [twin], 0, None
        else:
            yield from self._replacing_current(twin)

    @property
    def branches(self) -> tuple[Branch, ...]:
        """Return the kept futures that no board shows, oldest first."""
        sources = tuple(part for board in self.boards for part in (board.branches, board.log))
        if not _identical(sources, self._cache.sources):
            first, *rest = self.boards
            kept = with_branches(first.branches, (e for board in rest for e in board.branches))
            endless = [board.branch._replace(end=FOREVER) for board in self.boards]
            ahead = [each for each in kept if any(future.contains(each) for future in endless)]
            self._cache = _BranchCache(sources, kept, ahead)
        _, kept, ahead = self._cache
        reached = [e for e in ahead if any(board.branch.contains(e) for board in self.boards)]
        return outside(kept, reached) if reached else kept

    def switching(self, branch: Branch, step: int, model: Timeline | None = None) -> Job[None]:
        """Put a branch on the current board, and take all boards to `step`.

        Undo goes back to `model`, which by default is the current board.
        """
        twin = (model or self.timeline).shallow_fork()
        yield from twin.switching(branch, step)
        yield from self._replacing_current(twin)

    def delete(self, branch: Branch) -> None:
        """Stop keeping a branch. Undo can still go to the branch until the run is closed."""
        for board in self.boards:
            board.branches = outside(board.branches, [branch])
        self.timeline.offer_to_undo(branch, branch.end)

    def _replacing_current(self, twin: Timeline) -> Job[None]:
        """Replace the current board by a changed fork. Until then, a job can still be dropped."""
        yield from self._bringing_others_to(twin.step)
        self._forget_comparison_after(twin.branch.last_shared_step(self.timeline.branch))
        self.boards[self.current] = twin
        self._compare()

    # Finding where the boards diverge

    def _forget_comparison_after(self, step: int) -> None:
        self._alike_until = min(self._alike_until, step)
        if self.divergence and self.divergence.step > step:
            self.divergence = None

    def _compare(self) -> None:
        if not self.forked or self.divergence:
            return
        if _have_acted_alike([board.playhead for board in self.boards]):
            self._alike_until = max(self._alike_until, self.timeline.step)
        else:
            waited(self._find_divergence, "Finding where the boards part…")

    def _find_divergence(self) -> None:
        """Bisect the steps. Boards usually diverge soon, so the first strides are short."""
        upper = self.timeline.step
        lower = [finish(board.visiting(self._alike_until)) for board in self.boards]
        stride = 64
        while upper - lower[0].step > 1:
            middle = [playhead.copy() for playhead in lower]
            stride = min(2 * stride, (upper - lower[0].step) // 2)
            for board, playhead in zip(self.boards, middle, strict=True):
                playhead.advance(board.log, stride)
            if _have_acted_alike(middle):
                lower = middle
            else:
                upper = middle[0].step
        self.divergence = Divergence(upper, lower[0].simulation.episodes)
        self._alike_until = upper - 1


def _identical(first: Sequence[object], second: Sequence[object]) -> bool:
    return len(first) == len(second) and all(map(is_, first, second))


def _have_acted_alike(playheads: list[Playhead]) -> bool:
    """Compare the hash that each world keeps of all actions so far."""
    return len({int(playhead.simulation.world.moves) for playhead in playheads}) == 1
