"""A rehearsal plays a storyboard ahead of the audience, and keeps the start of each scene.

So going on or back only takes a run that is ready. It draws nothing, and works between frames.
"""

from collections.abc import Sequence
from time import perf_counter
from typing import NamedTuple

from render.layouts.frame import prepare_frame
from render.session import Session
from render.video.playback import acting, show_words, starting
from render.video.scenes import Scene
from sim.experiments.samples import Sample
from sim.support.errors import UserError, within
from sim.support.slicing import Job

_MOST_BYTES = 2**29  # of the runs that are kept. Those furthest behind are made again if wanted.


class Stage(NamedTuple):
    """A stage is a whole scene, or a third of a question's."""

    number: int  # of its scene, from 0
    scene: Scene


class ReadyStage(NamedTuple):
    session: Session
    scene: Scene  # what is left to play
    size: int  # in bytes


class Rehearsal:
    def __init__(self, first: Session, stages: Sequence[Stage]) -> None:
        self._first, self._stages = first, stages
        self._ready: dict[int, ReadyStage] = {}
        self._wanted = 0  # the place of the stage that the audience needs, or is at
        self._reached = 0  # the place of the stage that is being made ready
        self._charts: list[Sample] = []  # A scene draws these, but need not wait for them.
        self._error: UserError | None = None
        self._job: Job[None] | None = self._rehearsing()

    @property
    def busy(self) -> bool:
        return self._job is not None and not self._is_far_ahead

    @property
    def lead(self) -> float:
        """Return how many seconds of scenes are ready after the one on show."""
        return sum(each.scene.seconds for each in self._stages[self._wanted + 1 : self._reached])

    def take(self, place: int) -> tuple[Session, Scene] | None:
        """Return a session at a stage's start and the scene to play, or None until it is ready."""
        self._wanted = place
        if ready := self._ready.get(place):
            session, scene, _ = ready
            # A scene that holds still leaves its run as it is, with Debug's answers in it.
            return session.copy_as_shown() if scene.acts else session, scene
        if place < self._reached:
            self._reached, self._error, self._job = 0, None, self._rehearsing()
        if self._error:
            raise self._error
        return None

    def work(self, budget: float, *, until: int | None = None) -> None:
        """Work for about `budget` seconds, or `until` that stage is ready."""
        deadline = perf_counter() + budget
        self._charts = [each for each in self._charts if not (each.done or each.error)]
        self._first.seeds.sampler.want(self, self._charts, waiting=True)
        while self._job and self.busy and until not in self._ready:
            try:
                next(self._job)
            except StopIteration:
                self._job = None
            except UserError as error:  # It is told when the audience comes to that scene.
                self._job, self._error = None, error
            if perf_counter() > deadline:
                break

    @property
    def _is_far_ahead(self) -> bool:
        ahead = sum(each.size for place, each in self._ready.items() if place >= self._wanted)
        return self._reached > self._wanted + 1 and ahead > _MOST_BYTES

    def _rehearsing(self) -> Job[None]:
        session = self._first.copy_as_shown()
        for place, (number, stage) in enumerate(self._stages):
            with within(f"scene {number + 1}"):
                scene = yield from starting(session, stage)
                show_words(session, scene)
                twin = session.copy_as_shown()
                yield from _answering(twin, scene)
                self._keep(place, twin, scene)
                seeds = session.seeds
                has_learned = scene.train or session.simulation.episodes
                if session.view.is_presentation and seeds.wanted and has_learned:
                    self._charts += seeds.on_show
                yield 0
                yield from acting(session, scene, 1, live=True)

    def _keep(self, place: int, session: Session, scene: Scene) -> None:
        size = sum(board.simulation.state.size for board in session.run.boards)
        self._ready[place], self._reached = ReadyStage(session, scene, size), place + 1
        for behind in sorted(each for each in self._ready if each < self._wanted):
            if sum(each.size for each in self._ready.values()) > _MOST_BYTES:
                del self._ready[behind]


def _answering(session: Session, scene: Scene) -> Job[None]:
    """Work out the answers that a scene's picture shows, if it holds still."""
    if scene.acts:
        return
    prepare_frame(session)
    while session.questions.busy:
        session.questions.work(0)
        yield 0
        if not session.questions.busy:
            prepare_frame(session)  # One answer can lead to another question.
