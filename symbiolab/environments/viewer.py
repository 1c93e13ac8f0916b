"""The plain window of an environment's "human" mode."""

import pygame

from symbiolab.drawing import Size


class Viewer:
    def __init__(self, title: str, size: Size) -> None:
        pygame.display.init()
        self.window: pygame.Window | None = pygame.Window(title, size)
        self._clock = pygame.Clock()

    def show(self, picture: pygame.Surface, frames_per_second: float) -> None:
        """Once its user has closed the window, the caller's loop goes on unseen."""
        if self.window is None:
            return
        self.window.get_surface().blit(picture)
        self.window.flip()
        self._clock.tick(frames_per_second)
        for event in pygame.event.get():
            if event.type == pygame.WINDOWCLOSE and event.window is self.window:
                self.close()

    def close(self) -> None:
        if self.window is not None:
            self.window.destroy()
            self.window = None
