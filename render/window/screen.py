"""The screen draws the app: first what belongs in pictures and clips, then what does not."""

from functools import partial
from time import perf_counter

import pygame

from render.drawing.box import Point
from render.drawing.canvas import Canvas
from render.panels.frame import draw_frame, plain_canvas
from render.session.view import VALUES
from render.window import chrome
from render.window.app import App
from render.window.guide import Hint
from render.window.guide_line import draw_guide, notice_box
from sim.inspection.survey import survey

_HINT_AFTER, _HIDE_AFTER = 0.45, 4  # seconds of rest: a hint comes, and a tour's buttons go
_BACK_TO_THE_TOUR = Hint("Space goes on with the tour, and Esc leaves.", "play")


class Screen:
    def __init__(self, app: App) -> None:
        self.app = app
        self.canvas: Canvas | None = None  # of the last frame
        self.pointer: Point | None = None  # in pixels
        self.pointer_rested = 0.0  # seconds
        self.draw_seconds = 0.0  # that the slowest of the last few frames took
        self._surveyed: set[object] = set()

    @property
    def hint_pending(self) -> bool:
        return self.pointer is not None and self.pointer_rested < _HINT_AFTER

    def point_at(self, pointer: Point | None) -> None:
        self.pointer, self.pointer_rested = pointer, 0.0

    def prepare(self) -> None:
        """Compile what an overlay needs now, while the last frame is still whole."""
        session = self.app.session
        for board in session.run.boards if session.view.overlay == VALUES else ():
            simulation, agent = board.simulation, session.view.of_board(board.simulation).agent
            if (
                pairing := (type(simulation.world), simulation.learner(agent))
            ) not in self._surveyed:
                self._surveyed.add(pairing)
                survey(simulation, agent, (slice(1), slice(1)))

    def draw(self, surface: pygame.Surface) -> Canvas:
        began = perf_counter()
        app, pointer = self.app, None if self.app.dialog else self.pointer
        touring = app.tour and not app.tour.aside
        app.session.answers.begin_frame()
        if app.editor:
            canvas = app.editor.draw(surface, pointer)
        else:
            canvas = draw_frame(surface, app.session, None if touring else pointer)
        if app.dialog:
            canvas = plain_canvas(surface, app.session)
        elif touring:
            canvas.regions.clear()
        canvas.pointer = self.pointer and canvas.to_units(self.pointer)
        if app.dialog:
            app.dialog.draw(canvas)
        app.studio.capture(surface, app.session)
        self._draw_chrome(canvas)
        self.canvas = canvas
        self.draw_seconds = max(perf_counter() - began, self.draw_seconds * 0.9)
        return canvas

    def _draw_chrome(self, canvas: Canvas) -> None:
        app, session = self.app, self.app.session
        guide = canvas.guide if session.view.caption is None else None
        if guide:
            draw_guide(
                canvas, guide, session, _BACK_TO_THE_TOUR if app.tour else app.guide.hint(app.runs)
            )
        elif app.tour and not app.dialog and (app.tour.aside or self.pointer_rested < _HIDE_AFTER):
            chrome.draw_tour_controls(canvas, paused=bool(app.tour.aside))
        chrome.draw_studio(canvas, app.studio)
        if notice := session.notice:
            dismiss = partial(setattr, session, "notice", None)
            place = notice_box(canvas, session) if guide else None
            if session.view.caption is not None:  # which has the foot
                place = canvas.box.inset(canvas.box.width / 5, 120).cut_bottom(20)[0]
            chrome.draw_notice(canvas, notice, dismiss, place)
        if not self.hint_pending:
            chrome.draw_hint(canvas)
        if app.quitting:
            chrome.draw_wait(canvas, "Saving your work", 0.5)
