"""The studio writes what the user keeps from the window: runs, pictures, clips and logs."""

import itertools
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from copy import copy
from dataclasses import replace
from functools import partial
from pathlib import Path
from time import perf_counter
from typing import TYPE_CHECKING

import pygame

from render.drawing.canvas import Layers
from render.panels.frame import draw_frame
from render.session.background import SlicedJob
from render.session.notice import Notice
from render.session.player import SPEEDS
from render.session.session import Session
from render.session.view import BOARDS, WINDOW
from render.video.captions import words_of
from render.video.figure import figure_of
from render.video.performance import FRAME_RATES, filming, save_picture
from render.video.scenes import Scene
from render.video.sizes import Size
from render.video.storyboard import Storyboard
from render.video.subtitles import subtitles_of
from render.window.claims import Claims
from sim.history.timeline import Job
from sim.inspection.step_log import writing_step_log
from sim.storage.run_file import save_run
from sim.support.errors import UserError, within
from sim.support.files import RUN_SUFFIX

if TYPE_CHECKING:
    from render.video.writer import VideoWriter

_RATE = FRAME_RATES[".mp4"]
_FILM_SIZES = {".mp4": (1920, 1080), ".gif": (1024, 576)}


class Studio:
    def __init__(self, folder: Path, claims_folder: Path) -> None:
        self.folder = folder
        self.failed_save: UserError | None = None  # of a run or a storyboard, until one is saved
        self._claims = Claims(claims_folder)
        self.recording: VideoWriter | None = None
        self.export: SlicedJob | None = None
        self.framing = WINDOW  # of pictures and recordings
        self._layers: Layers = {}
        self.size = 0, 0  # of the last frame
        self.exported = Path()
        self._finishing: list[VideoWriter] = []
        self._picture: Path | None = None
        self._saving: list[tuple[Path, Future[None]]] = []
        self._saver = ThreadPoolExecutor(1)
        self._began, self._last_frame = 0.0, -1

    @property
    def busy(self) -> bool:
        return bool(
            self.recording or self.export or self._finishing or self._saving or self._picture
        )

    @property
    def saving(self) -> bool:
        return bool(self._saving)

    @property
    def recorded_seconds(self) -> float:
        return max(self._last_frame, 0) / _RATE

    def new_path(self, session: Session, suffix: str, name: str = "") -> Path:
        """Return a name that no file has. It is claimed, as an empty file would outlast a kill."""
        name = name or session.simulation.scenario.name
        stem = "".join(each if each.isalnum() else "-" for each in name)
        paths = (self.folder / f"{stem[:80]}-{number:03}{suffix}" for number in itertools.count(1))
        with within(self.folder):
            self.folder.mkdir(parents=True, exist_ok=True)
            for written in filter(Path.exists, self._claims.held):
                self._claims.release(written)
            # The second look is for a window that wrote and let go in between.
            return next(
                path
                for path in paths
                if not (path.exists() or (suffix == ".mp4" and subtitles_of(path).exists()))
                and self._claims.take(path)
                and not path.exists()
            )

    def save_run(self, session: Session) -> None:
        try:
            path = self.new_path(session, RUN_SUFFIX)
        except UserError as error:
            self.failed_save = error
            raise
        self.save_later(path, partial(save_run, session.run.copy()))

    def toggle_recording(self, session: Session) -> None:
        from render.video.writer import VideoWriter  # PyAV is slow to load

        if self.recording:
            self.stop_recording()
        else:
            path = self.new_path(session, ".mp4")
            self.recording = VideoWriter(
                path, self._framed_size(session), _RATE, session.view.theme
            )
            self._last_frame = -1

    def stop_recording(self) -> None:
        if self.recording:
            self.recording.close()
            self._finishing.append(self.recording)
            self.recording = None

    def ask_for_picture(self, session: Session) -> None:
        self._picture = self._picture or self.new_path(session, ".png")

    def capture(self, window: pygame.Surface, session: Session) -> None:
        """Take a frame for the picture or the recording, before the chrome is drawn on it."""
        self.size = window.size
        if path := self._picture:
            self._picture = None
            self.save_later(path, partial(save_picture, self._framed(window, session).copy()))
        if writer := self.recording:
            if self._last_frame < 0:
                self._began = perf_counter()
            number = int((perf_counter() - self._began) * _RATE)
            try:
                if number > self._last_frame and writer.offer(
                    self._framed(window, session), number, words_of(session.view)
                ):
                    self._last_frame = number
            except UserError:
                self.stop_recording()  # `update` reports the cause

    def _framed_size(self, session: Session) -> Size:
        (width, height), layout = self.size, session.simulation.scenario.map
        if self.framing != BOARDS or session.run.forked:
            return width, height
        return min(width, round(height * max(layout.width / layout.height, 1))), height

    def _framed(self, window: pygame.Surface, session: Session) -> pygame.Surface:
        """Return the window's frame, or a fresh one with only the part that is wanted."""
        if self.framing == WINDOW:
            return window
        twin, surface = copy(session), pygame.Surface(self._framed_size(session), depth=32)
        twin.view, twin.layers = replace(session.view, only=self.framing), self._layers
        draw_frame(surface, twin)
        return surface

    def export_film(self, session: Session, storyboard: Storyboard, suffix: str) -> None:
        self._check_free()
        path, twin = self.new_path(session, suffix), storyboard.new_session(session.seeds.sampler)
        job = filming(twin, storyboard.scenes, path, _FILM_SIZES[suffix])
        self.export, self.exported = SlicedJob("Exporting", job), path

    def export_figure(self, session: Session, suffix: str) -> None:
        write = figure_of(session)
        self.save_later(self.new_path(session, suffix), write)

    def export_clip(self, session: Session, suffix: str) -> None:
        first, last = self._range(session)
        scene = Scene.playing(last - first, min(session.player.speed, SPEEDS[-2]))
        view = replace(session.view, camera=copy(session.view.camera), only=self.framing)
        twin = Session(session.run.copy(), view, session.seeds.sampler)
        twin.seeds.follow(session.seeds)
        twin.view.range_start = twin.view.range_end = None
        path, size = self.new_path(session, suffix), self._framed_size(session)

        def job() -> Job[None]:
            yield from (0.0 for _ in twin.run.seeking(first))
            yield from filming(twin, [scene], path, size)

        self.export, self.exported = SlicedJob("Exporting", job()), path

    def export_log(self, session: Session) -> None:
        first, last = self._range(session)
        path = self.new_path(session, ".csv")
        job = writing_step_log(session.timeline.fork(), first, last, path)
        self.export, self.exported = SlicedJob("Exporting", job), path

    def cancel_export(self) -> None:
        if self.export:
            self.export.cancel()
            self.export = None

    def update(self, budget: float) -> Notice | None:
        """Go on with what is under way. Return news of a file that is finished."""
        if self.export:
            try:
                self.export.work(budget)
            finally:
                done = self.export.done
                if done:
                    self.export = None
            if done:
                return Notice(f"Saved {self.exported}", seconds=60)  # as people look away
        if self._finishing:
            writer = self._finishing.pop(0)
            if writer.wait(0):
                return Notice(f"Saved {writer.path}")
            self._finishing.insert(0, writer)
        if self._saving and self._saving[0][1].done():
            path, saving = self._saving.pop(0)
            self._claims.release(path)
            if path.suffix in (RUN_SUFFIX, ".toml"):
                failure = saving.exception()
                self.failed_save = failure if isinstance(failure, UserError) else None
            saving.result()
            return Notice(f"Saved {path}")
        return None

    def close(self) -> None:
        """Wait until every file is whole."""
        self.cancel_export()
        self.stop_recording()
        self._saver.shutdown()
        for writer in self._finishing:
            writer.wait()
        self._claims.release_all()

    def save_later(self, path: Path, save: Callable[[Path], None]) -> None:
        self._saving.append((path, self._saver.submit(save, path)))

    def _check_free(self) -> None:
        if self.export:
            raise UserError("An export is under way. Wait for it, or press Esc to stop it.")

    def _range(self, session: Session) -> tuple[int, int]:
        self._check_free()
        first, last = session.marked_range or (0, 0)
        if first == last:
            raise UserError(
                "Mark a range first: go to its start and press I, then to its end and press U."
            )
        return first, last
