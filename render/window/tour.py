"""A tour plays a storyboard in the window, on a run of its own."""

from copy import copy
from dataclasses import replace
from time import perf_counter

from render.session.notice import Notice
from render.session.sampler import Sampler
from render.session.session import Session
from render.session.view import DEBUG, WINDOW, WINDOW_LAYOUTS, View
from render.video.draft import Draft
from render.video.performance import performing
from sim.experiments.samples import SAMPLE_SEEDS

_RATE = 60
_PATIENCE = 0.4  # seconds with no new frame, after which it says what it waits for


class Tour:
    def __init__(
        self, draft: Draft, window: View, sampler: Sampler, scene: int | None = None
    ) -> None:
        """Play all of a draft or, to preview it, one scene."""
        storyboard = draft.result()
        self.draft, self.previewing = draft, scene is not None
        self.session = storyboard.new_session(sampler)
        self.session.view.look_like(window)
        if storyboard.start.notice:
            self.session.say(storyboard.start.notice)
        self.aside: Session | None = None  # while it is paused: a copy for the person to explore
        self.over = False
        skipped = draft.place_among_kept(scene or 0)
        scenes = storyboard.scenes[: skipped + 1] if self.previewing else storyboard.scenes
        self._frames = performing(self.session, scenes, _RATE, skipped=skipped, live=True)
        self._due = 1.0  # frames
        self._waited = 0.0

    @property
    def shown(self) -> Session:
        return self.aside or self.session

    @property
    def aside_was_changed(self) -> bool:
        runs = self.session.run.boards, self.shown.run.boards
        played, explored = ([(each.log, each.bookmarks) for each in boards] for boards in runs)
        return played != explored

    def toggle_pause(self) -> None:
        session = self.session
        if self.aside:
            session.view.look_like(self.aside.view)
            self.aside.seeds.stop()
            self.aside = None
            return
        view = replace(session.view, camera=copy(session.view.camera))
        self.aside = aside = Session(session.run.copy(), view, session.seeds.sampler)
        aside.seeds.follow(session.seeds)
        aside.player.outcomes = [each.copy() for each in session.player.outcomes]
        aside.player.trails = [each.copy() for each in session.player.trails]

    def open_up(self) -> None:
        """Give a paused tour the window's controls, in place of its caption."""
        if self.aside:
            view = self.aside.view
            view.caption, view.title_card, view.only = None, "", WINDOW
            view.layout = view.layout if view.layout in WINDOW_LAYOUTS else DEBUG

    def update(self, seconds: float, budget: float) -> None:
        deadline = perf_counter() + budget
        # After a long computation it goes on from there, and skips nothing.
        self._due = min(self._due + seconds * _RATE, 4)
        while self._due >= 1 and not self.over and perf_counter() < deadline:
            self.over = True  # and it stays so if the scene fails
            ready = next(self._frames, None)
            self.over = ready is None
            self._due -= bool(ready)
            self._waited = 0.0 if ready else self._waited
        self._waited += seconds
        if self._waited > _PATIENCE and self.session.seeds.sampler.busy:
            count = min(len(each.runs) for each in self.session.seeds.of_boards)
            words = f"Finding the typical run: {count} of {SAMPLE_SEEDS} seeds are trained."
            self.session.notice = Notice(words, seconds=_PATIENCE)
