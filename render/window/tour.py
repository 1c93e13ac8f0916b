"""A tour plays a storyboard in the window, on a run of its own."""

from time import perf_counter

from render.seeds.sampler import Sampler
from render.seeds.seeds import edits_and_bookmarks
from render.session import Session
from render.state.view import DEBUG, WINDOW, WINDOW_LAYOUTS, View
from render.video.draft import FilmDraft
from render.video.playback import playing_scenes
from sim.experiments.samples import SAMPLE_SEEDS

_RATE = 60
_PATIENCE = 0.4  # seconds without a new frame, after which the tour says what it waits for


class Tour:
    def __init__(
        self, draft: FilmDraft, window: View, sampler: Sampler, scene: int | None = None
    ) -> None:
        """Play all of a draft or, to preview it, one scene."""
        storyboard = draft.result()
        self.draft, self.previewing = draft, scene is not None
        self.session = storyboard.new_session(sampler)
        self.session.view.take_look(window)
        if storyboard.start.notice:
            self.session.notices.say(storyboard.start.notice)
        self.explored: Session | None = None  # a copy for the person, while the tour is paused
        self.over = False
        skipped = draft.place_among_kept(scene or 0)
        scenes = storyboard.scenes[: skipped + 1] if self.previewing else storyboard.scenes
        self._frames = playing_scenes(self.session, scenes, _RATE, skipped=skipped, live=True)
        self._due = 1.0  # frames
        self._waited = 0.0

    @property
    def shown(self) -> Session:
        return self.explored or self.session

    @property
    def explored_was_changed(self) -> bool:
        return edits_and_bookmarks(self.session.run) != edits_and_bookmarks(self.shown.run)

    def toggle_pause(self) -> None:
        session = self.session
        if self.explored:
            session.view.take_look(self.explored.view)
            self.explored.seeds.stop()
            self.explored = None
            return
        self.explored = session.copy()
        self.explored.player.outcomes = [each.copy() for each in session.player.outcomes]
        self.explored.player.trails = [each.copy() for each in session.player.trails]

    def show_controls(self) -> None:
        """Give a paused tour the window's controls, in place of its caption."""
        if self.explored:
            view = self.explored.view
            view.caption, view.title_card, view.framing = None, "", WINDOW
            view.layout = view.layout if view.layout in WINDOW_LAYOUTS else DEBUG

    def update(self, seconds: float, budget: float) -> None:
        deadline = perf_counter() + budget
        # After a long computation, the tour does not hurry to make up for lost time.
        self._due = min(self._due + seconds * _RATE, 4)
        while self._due >= 1 and not self.over and perf_counter() < deadline:
            self.over = True  # It stays so if the scene fails.
            ready = next(self._frames, None)
            self.over = ready is None
            if ready:
                self._due, self._waited = self._due - 1, 0.0
        self.session.questions.work(deadline - perf_counter())  # for the overlay of routes
        self._waited += seconds
        if self._waited > _PATIENCE and self.session.seeds.sampler.busy:
            count = min(len(each.runs) for each in self.session.seeds.of_boards)
            words = f"Finding the typical run: {count} of {SAMPLE_SEEDS} seeds are trained."
            self.session.notices.say(words, seconds=_PATIENCE)
