"""While a thread does slow work, the window shows its last frame and saves the keys pressed."""

from collections import deque
from collections.abc import Callable
from concurrent.futures import Future, wait
from time import perf_counter
from typing import Any

import pygame

from render.commands.table import BY_KEY
from render.drawing.canvas import Canvas
from render.window import chrome
from render.window.input.keys import key_name
from render.window.screen import Screen
from sim.compiling.hooks import is_compiling
from sim.support import pool

_FRAME = 0.08  # seconds. More frames would take time from the compiler.
_LEAST_WAIT = 0.03
_COMPILE = "Compiling…"
_FIRST_COMPILE = f"{_COMPILE} This takes a few seconds, the first time only"


class Waiting:
    def __init__(self, screen: Screen, window: pygame.Window) -> None:
        self._screen, self._window = screen, window
        self.typed: deque[pygame.Event] = deque()  # to be acted on in turn
        self.urgent: list[pygame.Event] = []  # to be acted on at once
        self.asked_to_quit = False
        self._flipped = perf_counter()

    def until_done(self, work: Callable[[], Any], words: str) -> Any:
        """Return the result of `work`. The run may be in mid-step meanwhile, so it is not drawn."""
        return self.start(work, words).result()

    def start(
        self, work: Callable[[], Any], words: str = "", *, may_quit: bool = False
    ) -> Future[Any]:
        """Wait until `work` is done or, with `may_quit`, until the person asks to quit.

        `words` are shown meanwhile. Without any, the work is taken to be a compile.
        """
        future = pool.submit(work)
        frame, shown, self.asked_to_quit = None, words, False
        while not (may_quit and self.asked_to_quit):
            # The time counts from the last frame, as several short waits can come in a row.
            if wait([future], max(self._flipped + _FRAME - perf_counter(), _LEAST_WAIT)).done:
                break
            frame = frame or self._window.get_surface().copy()
            if words:
                pygame.event.pump()
            else:
                shown = (_FIRST_COMPILE if may_quit else _COMPILE) if is_compiling() else shown
                self._keep_events()
            self._draw(frame, shown)
            self.flip()
        if frame:
            self._draw(frame, "")  # Another wait may follow before the next frame.
        return future

    def flip(self) -> None:
        self._window.flip()
        self._flipped = perf_counter()

    def _draw(self, frame: pygame.Surface, words: str) -> None:
        surface, last = self._window.get_surface(), self._screen.canvas
        same = frame.size == surface.size
        surface.blit(frame if same else pygame.transform.scale(frame, surface.size))
        if words and last:
            canvas = Canvas(surface, last.theme, last.scale)
            chrome.draw_wait(canvas, words, abs(perf_counter() % 2 - 1))

    def _keep_events(self) -> None:
        for event in pygame.event.get():
            key = key_name(event) if event.type == pygame.KEYDOWN else ""
            closing = event.type in (pygame.QUIT, pygame.WINDOWCLOSE)
            quits = closing or BY_KEY.get(key) is BY_KEY["Ctrl+Q"]
            self.asked_to_quit |= quits
            if quits or event.type == pygame.MOUSEBUTTONUP:
                self.urgent.append(event)
            elif event.type in (pygame.KEYDOWN, pygame.DROPFILE):
                self.typed.append(event)
        self.asked_to_quit |= not self._screen.app.running  # as after a signal
