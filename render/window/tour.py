"""A tour plays a storyboard in the window, on a run of its own."""

from time import perf_counter

from render.drawing.theme import Theme
from render.video.performance import performing
from render.video.storyboard import Storyboard

_RATE = 60


class Tour:
    def __init__(self, storyboard: Storyboard, theme: Theme) -> None:
        self.session = storyboard.new_session()
        self.session.view.theme = theme
        if storyboard.start.notice:
            self.session.say(storyboard.start.notice)
        self.paused = False
        self.over = False
        self._frames = performing(self.session, storyboard.scenes, _RATE)
        self._due = 1.0  # frames

    def update(self, seconds: float, budget: float) -> None:
        deadline = perf_counter() + budget
        # After a long computation it goes on from there, and skips nothing.
        self._due = min(self._due + (0 if self.paused else seconds * _RATE), 4)
        while self._due >= 1 and not self.over and perf_counter() < deadline:
            self.over = True  # and it stays so if the scene fails
            ready = next(self._frames, None)
            self.over = ready is None
            self._due -= bool(ready)
