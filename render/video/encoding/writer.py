"""A writer encodes frames on a thread of its own, so that drawing never waits for it."""

from concurrent.futures import wait
from contextlib import closing, suppress
from pathlib import Path
from queue import Empty, Queue
from threading import Event, Semaphore, main_thread

import av
import numpy as np
import pygame

from render.drawing.theme import Theme
from render.video.encoding.formats import Gif, LazyFile, Mp4, defragment
from render.video.encoding.sizes import Size, at_most_4k
from render.video.encoding.subtitles import Subtitles, subtitles_of
from sim.support import pool
from sim.support.errors import NotReplacedError, UserError, within
from sim.support.files import replacing

_FORMATS: dict[str, type[Mp4 | Gif]] = {".mp4": Mp4, ".gif": Gif}
_WAITING_FRAMES = 4
_BGR_MASKS = 0xFF0000, 0xFF00, 0xFF


class _CutShortError(Exception):
    """The clip was stopped before its end, and so must not replace another."""


class VideoWriter:
    """A new clip goes straight to its path, so that it survives a crash.

    A clip that replaces a file is first written beside it, so that the old one is safe.
    """

    def __init__(self, path: Path, size: Size, rate: int, theme: Theme) -> None:
        self.path = path
        self._format = _FORMATS[path.suffix.lower()]
        self._drawn_size = size = at_most_4k(size)
        # H.264 needs even sides.
        self._size = (size[0] + size[0] % 2, size[1] + size[1] % 2) if self._format is Mp4 else size
        self._rate, self._theme = rate, theme
        self._queue: Queue[tuple[pygame.Surface, int]] = Queue()
        self._room = Semaphore(_WAITING_FRAMES)  # A frame is copied only once there is room for it.
        self._closing, self._complete = Event(), False
        self._replacing = path.is_file() and path.stat().st_size > 0
        self._saved = False
        self._subtitles = Subtitles(rate)
        self._encoding = pool.submit(self._work, must_finish=True)

    def offer(
        self, surface: pygame.Surface, number: int, caption: str = "", patience: float = 0
    ) -> bool:
        """Queue a frame. Return False if the queue is still full after `patience` seconds."""
        self._check()
        if not self._room.acquire(timeout=patience):
            return False
        self._queue.put((surface.copy(), number))
        self._subtitles.add(number, caption)
        return True

    def close(self, *, complete: bool = True) -> None:
        """End the clip. Unless it is `complete`, it replaces no file."""
        self._complete = complete
        self._closing.set()

    def wait(self, seconds: float | None = None) -> bool:
        """Wait for up to `seconds`, and return whether the file is finished."""
        finished = bool(wait([self._encoding], seconds).done)
        self._check()
        return finished

    def _check(self) -> None:
        failure = self._encoding.exception() if self._encoding.done() else None
        if isinstance(failure, OSError | av.FFmpegError):
            failure = UserError(f"{self.path}: {failure.strerror or failure}")
        if isinstance(failure, UserError) and not self._saved:
            kept = "the old file" if self._replacing else "what was written"
            ending = f"; {kept} is kept" if self.path.exists() else ""
            raise UserError(f"{failure}. The recording stopped{ending}.")
        if failure:
            raise failure

    def _work(self) -> None:
        try:
            if self._replacing:
                with suppress(_CutShortError):
                    self._replace()
            elif self._write(self.path):
                self._finish(self.path)
        finally:
            with suppress(OSError):
                if not self.path.stat().st_size:  # The disk had no room even for its first bytes.
                    self.path.unlink()

    def _replace(self) -> None:
        try:
            with replacing(self.path) as draft:
                if not (self._write(draft) and self._complete):
                    raise _CutShortError
        except NotReplacedError as error:
            self._finish(error.kept)
            raise
        self._finish(self.path)

    def _finish(self, clip: Path) -> None:
        """Give an MP4 its index and its subtitles, and remove those of an earlier clip."""
        self._saved = True
        if self._format is not Mp4:
            return
        # If it is open in a player, or there is no room for a copy, the fragmented one still plays.
        try:
            defragment(clip)
        except NotReplacedError as error:
            error.kept.unlink()
        except (UserError, av.FFmpegError):
            pass
        subtitles = subtitles_of(clip)
        try:
            with within(subtitles):
                subtitles.unlink(missing_ok=True)
        finally:  # Even if the old ones are in use, the new ones are kept.
            self._subtitles.save(subtitles)

    def _write(self, path: Path) -> bool:
        """Encode frames until the clip or the program ends. Return whether there were any."""
        has_frames, queue = False, self._queue
        with (
            closing(LazyFile(path)) as file,
            closing(self._format(file, self._size, self._rate, self._theme)) as stream,
        ):
            while (main_thread().is_alive() and not self._closing.is_set()) or not queue.empty():
                with suppress(Empty):
                    surface, number = queue.get(timeout=0.02)
                    self._room.release()
                    stream.add(self._frame(surface), number)
                    has_frames = True
        return has_frames

    def _frame(self, surface: pygame.Surface) -> av.VideoFrame:
        if surface.size != self._size or surface.get_masks()[:3] != _BGR_MASKS:
            surface = self._padded(surface)
        frame, height = av.VideoFrame(*self._size, "bgr0"), self._size[1]
        pixels = np.asarray(surface.get_view("0"), np.uint8).reshape(height, -1)
        # The frame's rows may be padded.
        np.asarray(frame.planes[0], np.uint8).reshape(height, -1)[:, : pixels.shape[1]] = pixels
        return frame

    def _padded(self, surface: pygame.Surface) -> pygame.Surface:
        """Pad a frame to the clip's size. If the window was resized, also scale it to fit."""
        padded = pygame.Surface(self._size, 0, 32, (*_BGR_MASKS, 0))
        padded.fill(self._theme.background)
        area = surface.get_rect()
        if surface.size != self._drawn_size:
            area = area.fit(padded.get_rect())
            surface = pygame.transform.smoothscale(surface, area.size)
        padded.blit(surface, area)
        return padded
