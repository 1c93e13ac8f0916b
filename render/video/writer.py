"""Encoding on a thread of its own, so that drawing never waits for it."""

from contextlib import suppress
from pathlib import Path
from queue import Empty, Full, Queue
from threading import Event, Thread, main_thread

import av
import numpy as np
import pygame

from render.drawing.theme import Theme
from render.video.formats import Gif, Mp4, Size, defragment
from sim.support.errors import UserError

_FORMATS: dict[str, type[Mp4 | Gif]] = {".mp4": Mp4, ".gif": Gif}
_WAITING_FRAMES = 4
_BGR_MASKS = 0xFF0000, 0xFF00, 0xFF


class VideoWriter:
    def __init__(self, path: Path, size: Size, rate: int, theme: Theme) -> None:
        self.path = path
        self._format = _FORMATS[path.suffix.lower()]
        self._drawn_size = size
        # H.264 needs even sides.
        self._size = (size[0] + size[0] % 2, size[1] + size[1] % 2) if self._format is Mp4 else size
        self._rate, self._theme = rate, theme
        self._queue: Queue[tuple[pygame.Surface, int]] = Queue(_WAITING_FRAMES)
        self._closing = Event()
        self._failure: Exception | None = None
        # Not a daemon: the program ends only once the file is whole.
        self._thread = Thread(target=self._work)
        self._thread.start()

    def offer(self, surface: pygame.Surface, number: int, patience: float = 0) -> bool:
        """Hand over frame `number`, unless the encoder is behind for longer than `patience`."""
        self._check()
        if self._queue.full() and not patience:
            return False
        try:
            self._queue.put((surface.copy(), number), timeout=patience)
        except Full:
            return False
        return True

    def close(self) -> None:
        self._closing.set()

    def wait(self, seconds: float | None = None) -> bool:
        """Whether the file is finished."""
        self._thread.join(seconds)
        self._check()
        return not self._thread.is_alive()

    def _check(self) -> None:
        if isinstance(self._failure, OSError | av.FFmpegError):
            cause = self._failure.strerror or self._failure
            raise UserError(
                f"{self.path}: {cause}. The recording stopped; what was written is kept."
            )
        if self._failure:
            raise self._failure

    def _work(self) -> None:
        try:
            with self.path.open("wb", buffering=0) as file:
                stream = self._format(file, self._size, self._rate, self._theme)
                try:
                    frames = self._encode_all(stream)
                finally:
                    stream.close()
            if self._format is Mp4 and frames:
                # With no room for a second copy, the fragmented one still plays.
                with suppress(UserError, av.FFmpegError):
                    defragment(self.path)
        except Exception as error:
            self._failure = error

    def _encode_all(self, stream: Mp4 | Gif) -> int:
        frames = 0
        while (main_thread().is_alive() and not self._closing.is_set()) or not self._queue.empty():
            with suppress(Empty):
                surface, number = self._queue.get(timeout=0.02)
                stream.add(self._frame(surface), number)
                frames += 1
        return frames

    def _frame(self, surface: pygame.Surface) -> av.VideoFrame:
        if surface.size != self._size or surface.get_masks()[:3] != _BGR_MASKS:
            surface = self._mounted(surface)
        frame, height = av.VideoFrame(*self._size, "bgr0"), self._size[1]
        pixels = np.asarray(surface.get_view("0"), np.uint8).reshape(height, -1)
        # The frame's rows may be padded.
        np.asarray(frame.planes[0], np.uint8).reshape(height, -1)[:, : pixels.shape[1]] = pixels
        return frame

    def _mounted(self, surface: pygame.Surface) -> pygame.Surface:
        """Padded to the clip's size and, if the window was resized, scaled without stretching."""
        mount = pygame.Surface(self._size, 0, 32, (*_BGR_MASKS, 0))
        mount.fill(self._theme.background)
        area = surface.get_rect()
        if surface.size != self._drawn_size:
            area = area.fit(mount.get_rect())
            surface = pygame.transform.smoothscale(surface, area.size)
        mount.blit(surface, area)
        return mount
