"""The loop drives the real window. Each turn takes the input, updates the app, and draws."""

import gc
import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from itertools import zip_longest
from operator import le
from time import perf_counter

import pygame

from render.drawing import fallback, shapes
from render.drawing.theme import DEFAULT_THEME
from render.video.encoding.sizes import Size
from render.window.app import App
from render.window.input.controls import Controls
from render.window.input_method import CandidateList, allow_candidates
from render.window.screen import Screen
from render.window.waiting import Waiting
from sim.compiling import watchdog
from sim.support.errors import UserError
from sim.support.slicing import waiting_through

SMALLEST = 1024, 600
_USUAL = 1280, 720
_FRAME_RATE = 60
_BUDGET, _LEAST_BUDGET = 0.012, 0.003  # seconds of computing and drawing in a frame
_RUSH_BUDGET = 0.080  # Flat out, fewer frames leave more time to the engine.
_WAIT_BUDGET = 0.025
_IDLE_MILLISECONDS = 250
_KEY_REPEAT = 400, 40  # in a field: milliseconds to the first repeat, and between


def first_size(desktop: tuple[int, int]) -> tuple[int, int]:
    """Return a size that leaves room for a title bar and a task bar, and grows with the desktop."""
    room = min((desktop[0] - 40) / _USUAL[0], (desktop[1] - 100) / _USUAL[1])
    scale = min(room, max(1, room * 0.7))
    return max(int(_USUAL[0] * scale), SMALLEST[0]), max(int(_USUAL[1] * scale), SMALLEST[1])


def has_room_for_a_frame() -> bool:
    """Say whether the smallest window fits the desktop together with its title bar."""
    return pygame.display.get_desktop_sizes()[0][1] >= SMALLEST[1] + 40


def open_window(
    title: str, size: Size | None = None, remembered: Size | None = None
) -> pygame.Window:
    """Open a window of the given size, or else of the remembered size if that fits the desktop."""
    os.environ.setdefault("SDL_WINDOWS_DPI_SCALING", "1")
    allow_candidates()
    try:
        pygame.display.init()
        unseen = pygame.display.get_driver() in ("dummy", "offscreen")
    except pygame.error:
        unseen = True
    if unseen and not (os.environ.get("SDL_VIDEODRIVER") and pygame.display.get_init()):
        raise UserError(
            "there is no display to open a window on. The other commands need none: "
            "train, reproduce, record and the rest."
        )
    desktop = pygame.display.get_desktop_sizes()[0]
    fits = remembered and all(map(le, SMALLEST, remembered)) and all(map(le, remembered, desktop))
    size = size or (fits and remembered) or first_size(desktop)
    window = pygame.Window(title, size, resizable=True, allow_high_dpi=True)
    pygame.key.stop_text_input()  # An input method would swallow the letter keys.
    pygame.display.set_allow_screensaver(True)
    window.minimum_size = SMALLEST
    window.set_icon(shapes.picture(shapes.robot, 64, DEFAULT_THEME, DEFAULT_THEME.accent, 0))
    return window


class Loop:
    def __init__(self, app: App, window: pygame.Window) -> None:
        self.app, self.window = app, window
        self.screen = Screen(app)
        self.controls = Controls(self.screen)
        self.frames = 0
        self.quit_while_compiling = False
        self._clock = pygame.Clock()
        self._last_tick = perf_counter()
        self._stale = True
        self._fullscreen = False
        self.windowed_size = window.size  # kept while it is full screen
        self._waiting = Waiting(self.screen, window)
        self._candidates = CandidateList(window)

    @property
    def has_saved_keys(self) -> bool:
        """Say whether keys that were pressed during a compile have yet to act."""
        return bool(self._waiting.typed)

    @property
    def _rushing(self) -> bool:
        """Say whether computing matters more than smooth frames."""
        app = self.app
        return app.session.player.rushing or bool(app.exporter.export and not app.playing)

    @property
    def budget(self) -> float:
        """Return the seconds that the next frame has for computing."""
        if self._rushing:
            return _RUSH_BUDGET
        drawing, session = self.screen.draw_seconds, self.app.session
        left = max(_BUDGET - drawing, _LEAST_BUDGET)
        if (lesson := self.app.lesson) and lesson.busy and lesson.is_still:
            return _WAIT_BUDGET
        # While someone waits in Debug or for a crowd, a frame shows nothing new but the progress.
        waiting = (session.player.job or session.questions.busy) and not self.app.playing
        is_crowd = session.run.simulation.scenario.is_crowd
        if waiting and (is_crowd or not session.view.is_presentation):
            return max(left, min(4 * drawing, _WAIT_BUDGET))
        return left

    def wait_for_engine(self) -> None:
        """Show the window while the code that the opening run needs is loaded or compiled."""
        self.screen.show(self.window.get_surface())
        self.window.flip()
        trials = [board.simulation.copy() for board in self.app.session.run.boards]

        def take_a_step() -> None:
            for trial in trials:
                with suppress(UserError):  # The run itself will say what is wrong.
                    trial.advance(1)

        work = self._waiting.start(take_a_step, may_quit=True)
        self.quit_while_compiling = not work.done()
        if work.done():
            work.result()
        self.app.running &= not self._waiting.asked_to_quit
        gc.freeze()  # Else each full collection would spend frames on the compiler's objects.
        self._last_tick = perf_counter()

    @contextmanager
    def responsive(self) -> Iterator[None]:
        """Keep the window alive whenever the block compiles, works on large tables or hangs."""
        usual, watchdog.stops = watchdog.stops, True
        try:
            with waiting_through(self._waiting.until_done):
                yield
        finally:
            watchdog.stops = usual

    def run(self, frames: int | None = None) -> None:
        while self.app.running and self.frames != frames:
            self.tick(may_sleep=frames is None)
            if not self._rushing:
                self._clock.tick(_FRAME_RATE)

    def tick(self, *, may_sleep: bool = False) -> None:
        """Take the events, let the time pass, and draw if anything can have changed."""
        with self.responsive():
            self._tick(may_sleep)

    def _take_events(self) -> list[pygame.Event]:
        """Return the new events. Keys saved during a compile are replayed one at a time, first."""
        waiting, session = self._waiting, self.app.session
        events, waiting.urgent = waiting.urgent + pygame.event.get(), []
        if waiting.typed and not (session.player.training or session.player.job):
            waiting.typed += [each for each in events if each.type == pygame.KEYDOWN]
            others = (each for each in events if each.type != pygame.KEYDOWN)
            return [waiting.typed.popleft(), *others]
        return events

    def _tick(self, may_sleep: bool) -> None:
        app, window = self.app, self.window
        pending = self.controls.busy or self.screen.hint_pending or self.has_saved_keys
        active = app.needs_frames or pending or fallback.blanks_shown()
        events = self._take_events()
        if may_sleep and not (events or active or self._stale):
            events = [event] if (event := pygame.event.wait(_IDLE_MILLISECONDS)) else []
        now = perf_counter()
        # A long wait, as for a compile, must not use up the time that a notice is shown for.
        seconds, self._last_tick = min(now - self._last_tick, 1.0), now
        if not active and events:
            seconds = min(seconds, 1 / _FRAME_RATE)  # The idle time must not count as play.

        # Input
        for event, following in zip_longest(events, events[1:]):
            # Of several moves in a row only the last matters, and each could start a seek.
            if not (following and event.type == following.type == pygame.MOUSEMOTION):
                self.controls.handle(event, window.get_surface().width / window.size[0])
        if events:  # An event may have compiled, and that time must not use up its notice.
            self._last_tick = perf_counter()
        self.controls.repeat()

        # Update
        self.screen.pointer_rested += seconds
        shown = app.session.notices.current, app.dialog
        app.update(seconds, self.budget)
        news = shown[0] is not app.session.notices.current or shown[1] is not app.dialog

        # Draw
        if events or active or self._stale or news or not may_sleep:
            if window.title != app.title:
                window.title = app.title
            self.screen.show(window.get_surface())
            self._waiting.flip()
            self.frames += 1
        self._stale = active
        self._tell_the_system()

    def _tell_the_system(self) -> None:
        """Ask for text input only in a field, and hold off the screensaver during a show."""
        self._candidates.follow(self.screen.canvas)
        typing = bool(self.app.dialog and self.app.dialog.typing)
        if typing != self.controls.text_input:
            self.controls.text_input = typing
            pygame.key.set_repeat(*(_KEY_REPEAT if typing else ()))
            (pygame.key.start_text_input if typing else pygame.key.stop_text_input)()
        if self.app.fullscreen != self._fullscreen:
            self._fullscreen, self._stale = self.app.fullscreen, True
            if self._fullscreen:
                self.window.set_fullscreen(desktop=True)
            else:
                self.window.set_windowed()
                self.window.size = self.windowed_size
        elif not self._fullscreen:
            self.windowed_size = self.window.size
        resting = not (self.app.playing or self.app.presenting or self.app.exporter.recording)
        if resting != pygame.display.get_allow_screensaver():
            pygame.display.set_allow_screensaver(resting)
