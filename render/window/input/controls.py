"""Controls turn keys and the mouse into commands, and into clicks on the last frame's regions."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from time import perf_counter
from typing import NamedTuple

import pygame

from render.commands.table import BY_KEY
from render.dialogs.prompt import PromptDialog
from render.drawing.box import Point
from render.drawing.canvas import Canvas, Region
from render.window.input.actions import perform
from render.window.input.keys import key_name
from render.window.screen import Screen

_REPEAT_AFTER, _REPEAT_EVERY = 0.35, 0.06  # seconds
_STEER_EVERY = 0.16  # slow enough to stop on a cell


class _HeldKey(NamedTuple):
    key: int
    action: Callable[[], None]
    every: float  # seconds


class Controls:
    def __init__(self, screen: Screen) -> None:
        self.app, self._screen = screen.app, screen
        self._dragged: Region | None = None
        self._held: _HeldKey | None = None
        self._repeat_at = 0.0
        self.text_input = False  # When on, the system sends typed text as separate events.

    @property
    def busy(self) -> bool:
        return self._held is not None

    def handle(self, event: pygame.Event, pixels_per_point: float = 1) -> None:
        """Act on an event. A high-DPI window gives the mouse's place in points, not pixels."""
        app, screen = self.app, self._screen
        if app.quitting:
            return
        if event.type in (pygame.MOUSEMOTION, pygame.MOUSEBUTTONDOWN, pygame.MOUSEBUTTONUP):
            screen.point_at((event.pos[0] * pixels_per_point, event.pos[1] * pixels_per_point))
        with app.reporting():
            if event.type in (pygame.QUIT, pygame.WINDOWCLOSE):
                app.quit()
            elif event.type == pygame.WINDOWLEAVE:
                screen.point_at(None)
            elif event.type == pygame.KEYDOWN:
                self._dragged = None
                self._press(event)
            elif event.type == pygame.TEXTINPUT:
                if app.dialog:
                    app.dialog.write(event.text)
            elif event.type == pygame.TEXTEDITING:
                if app.dialog and app.dialog.field:
                    app.dialog.field.compose(event.text, event.start, event.length)
            elif event.type == pygame.DROPFILE:
                self._dragged = None
                app.open(Path(event.file))
            elif event.type == pygame.MOUSEBUTTONUP:
                self._dragged = None
            elif screen.canvas and screen.pointer:
                self._use_mouse(event, screen.canvas, screen.canvas.to_units(screen.pointer))
        if app.dialog and app.dialog.closed:
            app.dialog = None
        session = app.session
        session.fit_view()
        if prompt := session.notices.prompt:
            anchor = 0.5, 0.5
            if screen.canvas and screen.pointer:
                anchor = screen.canvas.box.fractions(screen.canvas.to_units(screen.pointer))
            app.dialog, session.notices.prompt = PromptDialog(prompt, anchor), None

    def repeat(self) -> None:
        """Perform the command of a key that is held down, if it is time to."""
        if self._held and (self.app.quitting or not pygame.key.get_pressed()[self._held.key]):
            self._held = None
        if self._held and perf_counter() >= self._repeat_at and not self.app.session.player.job:
            self._repeat_at = perf_counter() + self._held.every
            with self.app.reporting():
                self._held.action()

    def _press(self, event: pygame.Event) -> None:
        app, key = self.app, key_name(event)
        self._held = None
        if app.dialog and app.dialog.field and app.dialog.field.leaves_to_input_method(key):
            return
        typed = getattr(event, "unicode", "")
        if (dialog := app.dialog) and dialog.takes(key, typed):
            # A quick typist's first letters come before text input has been turned on.
            if typed.isprintable() and typed and not (self.text_input or key.startswith("Ctrl+")):
                dialog.write(typed)
            return
        if app.editor and not app.dialog and app.editor.takes(key):
            return
        if not (app.dialog or app.editor) and app.session.steering.takes(key):
            self._held = _HeldKey(event.key, lambda: app.session.steering.repeat(), _STEER_EVERY)
        elif command := BY_KEY.get(key):
            if command.repeats and not app.presenting:  # A held arrow must not skip scenes.
                self._held = _HeldKey(event.key, partial(perform, app, command.name), _REPEAT_EVERY)
            perform(app, command.name)
        self._repeat_at = perf_counter() + _REPEAT_AFTER

    def _use_mouse(self, event: pygame.Event, canvas: Canvas, point: Point) -> None:
        if event.type == pygame.MOUSEMOTION and self._dragged and self._dragged.drag:
            self._dragged.drag(point, True)
        elif event.type == pygame.MOUSEWHEEL:
            under = (region for region in reversed(canvas.regions) if region.box.holds(point))
            if wheel := next((region.wheel for region in under if region.wheel), None):
                wheel(point, event.y)
        elif event.type == pygame.MOUSEBUTTONDOWN and event.button == pygame.BUTTON_LEFT:
            region = canvas.region_at(point) or Region(canvas.box)
            lesson = self.app.lesson
            if lesson and not (region.command or self.app.dialog):
                lesson.touched = True
                if lesson.paused and not (lesson.explored or region.click):
                    lesson.explore()
            if region.command:
                perform(self.app, region.command)
            elif region.click:
                region.click(point)
            elif region.drag:
                self._dragged = region
                region.drag(point, False)
