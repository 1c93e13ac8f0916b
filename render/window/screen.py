"""The screen draws the app: first what belongs in pictures and clips, and then the chrome."""

from time import perf_counter

import pygame

from render.dialogs.menu import Menu
from render.drawing import fallback
from render.drawing.box import Point
from render.drawing.canvas import Canvas
from render.layouts.drawing import draw_frame, new_canvas
from render.layouts.frame import Frame, prepare_frame
from render.panels.question import CHOICES
from render.state.view import VALUES
from render.window import chrome
from render.window.app import App
from render.window.glossary.hover import hint_at_pointer, underline_terms
from render.window.guide import Hint, hint_about
from render.window.lessons.foot import draw_foot, foot_lines
from sim.inspection.present.choices import gives_values
from sim.inspection.present.survey import survey

_HINT_AFTER = 0.45  # seconds for which the pointer must rest before its hint appears
_HIDE_AFTER = 4  # seconds of rest after which a lesson's foot names only its main keys


class Screen:
    def __init__(self, app: App) -> None:
        self.app = app
        self.canvas: Canvas | None = None  # of the last frame. The next click goes to its regions.
        self.pointer: Point | None = None  # in pixels
        self.pointer_rested = 0.0  # seconds
        self.draw_seconds = 0.0  # for the slowest of the last few frames
        self._surveyed: set[object] = set()

    @property
    def hint_pending(self) -> bool:
        return self.pointer is not None and self.pointer_rested < _HINT_AFTER

    def point_at(self, pointer: Point | None) -> None:
        self.pointer, self.pointer_rested = pointer, 0.0

    @fallback.without_waiting()
    def show(self, surface: pygame.Surface) -> Canvas:
        """Prepare the next frame and draw it, and hand it to any picture or recording."""
        self._compile_overlay()
        began, frame = perf_counter(), prepare_frame(self.app.session)
        canvas = self.draw(surface, frame)
        self.app.exporter.capture(surface, frame)
        self.draw_chrome(canvas)
        self.canvas = canvas
        self.draw_seconds = max(perf_counter() - began, self.draw_seconds * 0.9)
        return canvas

    def draw(self, surface: pygame.Surface, frame: Frame) -> Canvas:
        """Draw the run or the editor, and any dialog over it. A menu is part of the chrome."""
        app, view = self.app, frame.session.view
        pointer = (
            None
            if app.dialog or (app.presenting and not frame.session.slide.card)
            else self.pointer
        )
        if app.editor:
            app.editor.draw(canvas := new_canvas(surface, view, frame.layers, pointer))
        else:
            canvas = draw_frame(surface, frame, pointer, foot_lines(app.lesson))
        if app.dialog and not isinstance(app.dialog, Menu):
            app.dialog.draw(canvas := new_canvas(surface, view, frame.layers, self.pointer))
        elif app.presenting:  # Only a question's options and the foot take the mouse.
            canvas.regions[:] = [each for each in canvas.regions if each.command in CHOICES]
            canvas.pointer = self.pointer and canvas.to_units(self.pointer)
        return canvas

    def draw_chrome(self, canvas: Canvas) -> None:
        app, session = self.app, self.app.session
        captioned, notice_place = session.view.caption is not None, None
        pointer_moved = self.pointer is not None and self.pointer_rested < _HIDE_AFTER
        if not (captioned or app.dialog or app.editor):
            underline_terms(canvas, session.simulation.world)
        if captioned:  # The caption has the foot, so a notice goes above it.
            notice_place = canvas.box.inset(canvas.box.width / 5, 120).cut_bottom(20)[0]
        if canvas.guide and not captioned:
            hint = Hint("") if app.presenting else hint_about(session, app.advice)
            notice_place = chrome.draw_guide(canvas, canvas.guide, session, hint)
        if app.lesson and not (app.editor or (app.dialog and not isinstance(app.dialog, Menu))):
            draw_foot(canvas, app.lesson, pointer_moved=pointer_moved)
        if app.exporter.recording:
            chrome.draw_recording(canvas, app.exporter.recorded_seconds)
        if export := app.exporter.export:
            chrome.draw_export(canvas, app.exporter.exported.name, export.progress)
        if notice := session.notices.current:
            chrome.draw_notice(canvas, notice, session.notices.clear, notice_place)
        if isinstance(app.dialog, Menu):
            canvas.pointer = self.pointer and canvas.to_units(self.pointer)
            app.dialog.draw(canvas)
        if not self.hint_pending:
            chrome.draw_hint(canvas, hint_at_pointer(canvas, session))
        if app.quitting:
            chrome.draw_wait(canvas, "Saving your work", 0.5)

    def _compile_overlay(self) -> None:
        """Compile what the overlay of values needs now, while the last frame is still whole."""
        run, view = self.app.session.run, self.app.session.view
        for board in run.boards if view.overlay == VALUES else ():
            simulation, agent = board.simulation, view.focus(board.simulation).agent
            pairing = type(simulation.world), simulation.learner(agent)
            if pairing not in self._surveyed and gives_values(pairing[1].code):
                self._surveyed.add(pairing)
                survey(simulation, agent, (slice(1), slice(1)))
