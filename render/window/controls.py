"""Keys and the mouse, turned into commands and into clicks on the last frame's regions."""

from pathlib import Path
from time import perf_counter

import pygame

from render.commands import BY_KEY
from render.drawing.box import Point
from render.drawing.canvas import Canvas, Region
from render.window.app import App
from render.window.keys import key_name
from sim.worlds import garbage, goals

_REPEAT_AFTER, _REPEAT_EVERY = 0.35, 0.06  # seconds
_STEERING = {
    "goals": {
        "Up": goals.UP,
        "Down": goals.DOWN,
        "Left": goals.LEFT,
        "Right": goals.RIGHT,
        "Enter": goals.STAY,
    },
    "garbage": {
        "Up": garbage.FORWARD,
        "Left": garbage.TURN_LEFT,
        "Right": garbage.TURN_RIGHT,
        "Down": garbage.WAIT,
        "Enter": garbage.WAIT,
    },
}


class Controls:
    def __init__(self, app: App) -> None:
        self.app = app
        self._dragged: Region | None = None
        self._held: tuple[int, str] | None = None  # a key, and the command that it repeats
        self._repeat_at = 0.0

    @property
    def busy(self) -> bool:
        return self._held is not None

    def handle(self, event: pygame.Event, pixels_per_point: float = 1) -> None:
        """A high-DPI window gives the mouse's place in points, and is drawn in pixels."""
        app = self.app
        if event.type in (pygame.MOUSEMOTION, pygame.MOUSEBUTTONDOWN, pygame.MOUSEBUTTONUP):
            app.point_at((event.pos[0] * pixels_per_point, event.pos[1] * pixels_per_point))
        with app.reporting():
            if event.type in (pygame.QUIT, pygame.WINDOWCLOSE):
                app.quit()
            elif event.type == pygame.WINDOWLEAVE:
                app.point_at(None)
            elif event.type == pygame.KEYDOWN:
                self._dragged = None
                self._press(event)
            elif event.type == pygame.DROPFILE:
                self._dragged = None
                app.open(Path(event.file))
            elif event.type == pygame.MOUSEBUTTONUP:
                self._dragged = None
            elif app.canvas and app.pointer:
                self._use_mouse(event, app.canvas, app.canvas.to_units(app.pointer))

    def repeat(self) -> None:
        if self._held and not pygame.key.get_pressed()[self._held[0]]:
            self._held = None
        if self._held and perf_counter() >= self._repeat_at and not self.app.session.job:
            self._repeat_at = perf_counter() + _REPEAT_EVERY
            with self.app.reporting():
                self.app.perform(self._held[1])

    def _press(self, event: pygame.Event) -> None:
        app, key = self.app, key_name(event)
        self._held = None
        if app.dialog and app.dialog.takes(key, getattr(event, "unicode", "")):
            return
        steering = _STEERING[app.session.simulation.scenario.world_name]
        if app.editor and not app.dialog and app.editor.takes(key):
            return
        if (
            app.session.controlled is not None
            and key in steering
            and not (app.dialog or app.editor)
        ):
            app.session.steer(steering[key])
        elif command := BY_KEY.get(key):
            if command.repeats:
                self._held, self._repeat_at = (
                    (event.key, command.name),
                    perf_counter() + _REPEAT_AFTER,
                )
            app.perform(command.name)

    def _use_mouse(self, event: pygame.Event, canvas: Canvas, point: Point) -> None:
        if event.type == pygame.MOUSEMOTION and self._dragged and self._dragged.drag:
            self._dragged.drag(point, True)
        elif event.type == pygame.MOUSEWHEEL:
            under = (region for region in reversed(canvas.regions) if region.box.holds(point))
            if wheel := next((region.wheel for region in under if region.wheel), None):
                wheel(point, event.y)
        elif event.type == pygame.MOUSEBUTTONDOWN and event.button == pygame.BUTTON_LEFT:
            region = canvas.region_at(point) or Region(canvas.box)
            if region.command:
                self.app.perform(region.command)
            elif region.click:
                region.click(point)
            elif region.drag:
                self._dragged = region
                region.drag(point, False)
