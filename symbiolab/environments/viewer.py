"""The plain window of an environment's "human" mode."""

import os

import pygame

from symbiolab.api.drawing import Size

_NO_HANDLERS = "SDL_NO_SIGNAL_HANDLERS"


class Viewer:
    def __init__(self, title: str, size: Size) -> None:
        self.window: pygame.Window | None = None
        self._title, self._size = title, size
        self._dismissed = False

    def show(self, picture: pygame.Surface, frames_per_second: float) -> None:
        """Show a picture. Once its user has closed the window, the caller goes on unseen."""
        if self._dismissed:
            return
        window = self.window if self.window and pygame.display.get_init() else self._open()
        window.get_surface().blit(picture)
        window.flip()
        self._clock.tick(frames_per_second)
        for event in pygame.event.get():
            if event.type == pygame.WINDOWCLOSE and event.window is self.window:
                self._dismissed = True
                self.close()

    def close(self) -> None:
        if self.window is not None:
            self.window.destroy()
            self.window = None

    def _open(self) -> pygame.Window:
        self.close()
        # Else SDL turns SIGTERM into an event, and the caller's program can no longer be stopped.
        given = _NO_HANDLERS in os.environ
        os.environ.setdefault(_NO_HANDLERS, "1")
        try:
            pygame.display.init()
        finally:
            if not given:
                del os.environ[_NO_HANDLERS]
        pygame.display.set_allow_screensaver(True)
        pygame.register_quit(self.close)  # Another library may call pygame.quit().
        self.window, self._clock = pygame.Window(self._title, self._size), pygame.Clock()
        return self.window
