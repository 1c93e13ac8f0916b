"""An input method composes Japanese, Chinese or Korean from several keys, and lists candidates."""

import os

import pygame

from render.drawing.canvas import Canvas


def allow_candidates() -> None:
    """Let the system show its list of candidates. This must come before the display starts."""
    os.environ.setdefault("SDL_IME_SHOW_UI", "1")


class CandidateList:
    """This tells the system where the typing is, so that its list opens just below."""

    def __init__(self, window: pygame.Window) -> None:
        self._window = window
        self._told: pygame.Rect | None = None

    def follow(self, canvas: Canvas | None) -> None:
        place = None
        if canvas and canvas.typing_at:
            # The system counts in points, which on a high-DPI display are larger than pixels.
            points = self._window.size[0] / canvas.surface.width
            area = canvas.to_pixels(canvas.typing_at)
            place = pygame.Rect([round(each * points) for each in area])
            if place != self._told:
                pygame.key.set_text_input_rect(place)
        self._told = place
