"""The first minute is a storyboard that plays on the person's own run, under the usual controls.

So no key has to wait for it. Once the person takes the run in hand, only its captions go on.
"""

from collections.abc import Iterator
from dataclasses import replace
from functools import cache
from importlib.resources import files
from pathlib import Path

from render.seeds.seeds import PendingSwitch, edits_and_bookmarks, first_error
from render.session import Session
from render.state.view import WATCH
from render.video.playback import starting
from render.video.scenes import Scene
from render.video.storyboard import storyboard_from
from sim.support.files import read_toml
from sim.support.slicing import Job

_FILE = "first-minute.toml"


@cache
def _scenes() -> tuple[Scene, ...]:
    return storyboard_from(read_toml(files("assets") / _FILE), Path(_FILE)).scenes


class FirstMinute:
    def __init__(self, session: Session, *, with_advice: bool) -> None:
        self.session, self.caption = session, ""
        run = session.run
        # Until it is called off, a swap leads to a typical run, and the seeds keep their results.
        self._switch = PendingSwitch(run.timeline.fork(), edits_and_bookmarks(run), opening=True)
        session.seeds.pending = self._switch
        session.swaps.expect_mutualism()
        self._seconds = 0.0  # in the scene on show
        self._script = self._playing([each for each in _scenes() if each.acts or with_advice])
        self.update(0)

    def update(self, seconds: float) -> None:
        self._seconds += seconds
        next(self._script, None)

    def stop(self) -> None:
        if self._has_the_run:
            self.session.seeds.pending = None

    @property
    def _has_the_run(self) -> bool:
        return self.session.seeds.pending is self._switch

    def _playing(self, scenes: list[Scene]) -> Iterator[None]:
        for scene in scenes:
            self._seconds = 0.0
            yield from self._training(scene) if scene.train else self._captioning(scene)
        self.caption = ""

    def _captioning(self, scene: Scene) -> Iterator[None]:
        session = self.session
        while self._seconds < scene.seconds and (self._has_the_run or not scene.acts):
            is_seen = session.view.layout == WATCH or scene.acts
            if session.player.job or session.player.training or not is_seen:
                self.caption, self._seconds = "", 0.0
            elif all(claim.holds(session) for claim in scene.quiz.claims):
                self.caption = scene.caption or ""
            else:
                return
            yield

    def _training(self, scene: Scene) -> Iterator[None]:
        """Let the run play on until the seeds are ready, and then train as long as they have."""
        session, seeds = self.session, self.session.seeds

        def has_seeds() -> bool:
            return seeds.wanted and not first_error(seeds.of_boards)

        def going_there() -> Job[None]:
            asked = seeds.asked
            yield from starting(session, scene if has_seeds() else replace(scene, seed=""))
            seeds.asked, seeds.pending = asked, None

        while self._has_the_run and has_seeds() and not all(e.done for e in seeds.of_boards):
            yield
        if self._has_the_run:
            session.showcase.jump_and_play(going_there(), train=True, unasked=True)
