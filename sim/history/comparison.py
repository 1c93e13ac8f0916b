"""A run, or a run and its fork, kept at the same step."""

from sim.engine.layout import Records
from sim.engine.watches import NO_WATCHES
from sim.history.pace import Pace
from sim.history.playhead import Playhead
from sim.history.timeline import Job, Timeline, finish
from sim.running.edits import Edit
from sim.running.simulation import FOREVER, Simulation


class Comparison:
    def __init__(self, timeline: Timeline) -> None:
        self.boards = [timeline]
        self.current = 0  # the one that edits go to
        self.parted_at: int | None = None  # the first step in which any agent acted differently
        self.parted_after_episodes = 0
        self._alike_until = 0

    @property
    def timeline(self) -> Timeline:
        return self.boards[self.current]

    @property
    def simulation(self) -> Simulation:
        return self.timeline.simulation

    @property
    def forked(self) -> bool:
        return len(self.boards) > 1

    def fork(self) -> None:
        """Split here. Edits go to the new side."""
        self.boards, self.current = [self.timeline, self.timeline.fork()], 1
        self.parted_at, self._alike_until = None, self.timeline.step

    def keep(self, side: int) -> None:
        """Close the other side. Undo brings it back."""
        self.boards[side].shelve(self.boards[1 - side])
        self.boards, self.current, self.parted_at = [self.boards[side]], 0, None

    def edit(self, edit: Edit, *, continuing: bool = False) -> None:
        self.timeline.edit(edit, continuing=continuing)
        self._doubt_from(self.timeline.step)

    def advance(
        self, steps: int, last_episode: int = FOREVER, watches: Records = NO_WATCHES
    ) -> bool:
        """`last_episode` is the current side's. A watch on either side stops both."""
        try:
            watched = self.timeline.advance(steps, last_episode, watches)
            for other in self._others:
                watched |= other.advance(self.timeline.step - other.step, watches=watches)
        finally:
            step = min(side.step for side in self.boards)
            for side in self.boards:
                if side.step > step:
                    side.seek(step)
        self._compare()
        return watched

    def seeking(self, step: int, episode: int = FOREVER) -> Job[None]:
        playheads = {self.timeline: (yield from self.timeline.visiting(step, episode))}
        for other in self._others:
            playheads[other] = yield from other.visiting(playheads[self.timeline].step)
        for side, playhead in playheads.items():
            side.move_to(playhead)
        self._compare()

    def searching_back(self, watches: Records) -> Job[bool]:
        """Go to the latest earlier step at which a watch held on either side, if there is one."""
        hits = []
        for side in self.boards:
            hits.append((yield from side.searching_back(watches)))
        if step := max(hit or 0 for hit in hits):
            yield from self.seeking(step)
        return bool(step)

    def searching_forward(self, watches: Records) -> Job[None]:
        """Go to the next step at which a watch holds on either side. There may never be one."""
        scouts, pace, hits = [side.fork() for side in self.boards], Pace(), list[int]()
        while not hits:
            yield 0.0
            with pace.slice() as steps:
                hits = [scout.step for scout in scouts if scout.advance(steps, watches=watches)]
        for side, scout in zip(self.boards, scouts, strict=True):
            side.snapshots = scout.snapshots
        yield from self.seeking(min(hits))

    def undoing(self, *, redo: bool = False) -> Job[None]:
        # On a fork of the side, so that a job that is dropped leaves the sides in step.
        changed, before = self.timeline.fork(), self.timeline.log
        yield from changed.redoing() if redo else changed.undoing()
        playheads = {}
        for other in self._others:
            playheads[other] = yield from other.visiting(changed.step)
        self.boards[self.current] = changed
        for other, playhead in playheads.items():
            other.move_to(playhead)
        altered = set(before) ^ set(changed.log)
        self._doubt_from(min((entry.step for entry in altered), default=changed.step))
        self._compare()

    @property
    def _others(self) -> list[Timeline]:
        return [side for side in self.boards if side is not self.timeline]

    def _doubt_from(self, step: int) -> None:
        self._alike_until = min(self._alike_until, step)
        if self.parted_at is not None and self.parted_at > step:
            self.parted_at = None

    def _compare(self) -> None:
        upper = self.timeline.step
        if not self.forked or self.parted_at is not None:
            return
        if _alike([side.playhead for side in self.boards]):
            self._alike_until = max(self._alike_until, upper)
            return
        lower = [finish(side.visiting(self._alike_until)) for side in self.boards]
        while upper - lower[0].step > 1:
            middle = [playhead.copy() for playhead in lower]
            for side, playhead in zip(self.boards, middle, strict=True):
                playhead.advance(side.log, (upper - playhead.step) // 2)
            if _alike(middle):
                lower = middle
            else:
                upper = middle[0].step
        self.parted_at, self._alike_until = upper, upper - 1
        self.parted_after_episodes = lower[0].simulation.episodes


def _alike(playheads: list[Playhead]) -> bool:
    return len({int(playhead.simulation.world.moves) for playhead in playheads}) == 1
