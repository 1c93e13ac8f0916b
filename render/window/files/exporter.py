"""The exporter writes what the user keeps from the window: runs, pictures, clips and logs."""

import itertools
from collections.abc import Callable
from concurrent.futures import Future, wait
from functools import partial
from pathlib import Path
from time import perf_counter
from typing import TYPE_CHECKING

import pygame

from render.drawing.canvas import Layers
from render.drawing.theme import Theme
from render.layouts.drawing import draw_frame
from render.layouts.frame import Frame
from render.seeds.sampler import Sampler
from render.session import Session
from render.state.notices import Notices
from render.state.player import SPEEDS
from render.state.view import BOARDS, WINDOW
from render.video.captions import words_of
from render.video.encoding.sizes import Size
from render.video.encoding.subtitles import subtitles_of
from render.video.export import FRAME_RATES, figure_of, save_picture, writing_clip
from render.video.scenes import Scene
from render.video.storyboard import Storyboard
from render.window.files.locks import FileLocks
from sim.history.comparison import Comparison
from sim.inspection.logs.step_log import writing_step_log
from sim.storage.saved_runs import save_run
from sim.support import pool
from sim.support.errors import UserError, within
from sim.support.files import RUN_SUFFIX
from sim.support.slicing import Job, SlicedJob, silently

if TYPE_CHECKING:
    from render.video.encoding.writer import VideoWriter

_RATE = FRAME_RATES[".mp4"]
FILM_SIZES = {".mp4": (1920, 1080), ".gif": (1024, 576)}


class Exporter:
    def __init__(self, folder: Path, locks_folder: Path) -> None:
        self.folder = folder
        self.failed_save: UserError | None = None  # of the last run or storyboard
        self._locks = FileLocks(locks_folder)
        self.recording: VideoWriter | None = None
        self.export: SlicedJob[None] | None = None
        self.framing = WINDOW  # of pictures and recordings
        self._layers: Layers = {}
        self.size = 0, 0  # of the last frame
        self.exported = Path()
        self._finishing: list[VideoWriter] = []
        self._picture: Path | None = None
        self._saving: list[tuple[Path, Future[None]]] = []
        self._began, self._last_frame = 0.0, -1

    @property
    def busy(self) -> bool:
        return any((self.recording, self.export, self._finishing, self._saving, self._picture))

    @property
    def saving(self) -> bool:
        return bool(self._saving)

    @property
    def recorded_seconds(self) -> float:
        return max(self._last_frame, 0) / _RATE

    def new_path(self, run: Comparison, suffix: str, name: str = "") -> Path:
        """Return a path that no file has.

        It is reserved with a lock, because an empty file would be left behind by a crash.
        """
        name = name or run.simulation.scenario.name
        stem = "".join(each if each.isalnum() else "-" for each in name)
        paths = (self.folder / f"{stem[:80]}-{number:03}{suffix}" for number in itertools.count(1))
        with within(self.folder):
            self.folder.mkdir(parents=True, exist_ok=True)
            for written in filter(Path.exists, self._locks.held):
                self._locks.release(written)
            # The second look is in case another window wrote the file and unlocked it meanwhile.
            return next(
                path
                for path in paths
                if not (path.exists() or (suffix == ".mp4" and subtitles_of(path).exists()))
                and self._locks.take(path)
                and not path.exists()
            )

    def save_run(self, run: Comparison) -> None:
        try:
            path = self.new_path(run, RUN_SUFFIX)
        except UserError as error:
            self.failed_save = error
            raise
        self.save_later(path, partial(save_run, run.copy()))

    def toggle_recording(self, run: Comparison, theme: Theme) -> None:
        from render.video.encoding.writer import VideoWriter

        if self.recording:
            self.stop_recording()
        else:
            path = self.new_path(run, ".mp4")
            self.recording = VideoWriter(path, self._framed_size(run), _RATE, theme)
            self._last_frame = -1

    def stop_recording(self) -> None:
        if self.recording:
            self.recording.close()
            self._finishing.append(self.recording)
            self.recording = None

    def ask_for_picture(self, run: Comparison) -> None:
        self._picture = self._picture or self.new_path(run, ".png")

    def capture(self, window: pygame.Surface, frame: Frame) -> None:
        """Take a frame for the picture or the recording, before the chrome is drawn on it."""
        self.size = window.size
        if path := self._picture:
            self._picture = None
            self.save_later(path, partial(save_picture, self._framed(window, frame).copy()))
        if writer := self.recording:
            if self._last_frame < 0:
                self._began = perf_counter()
            number = int((perf_counter() - self._began) * _RATE)
            try:
                if number > self._last_frame and writer.offer(
                    self._framed(window, frame), number, words_of(frame.session)
                ):
                    self._last_frame = number
            except UserError:
                self.stop_recording()  # `update` reports the cause

    def _framed_size(self, run: Comparison) -> Size:
        (width, height), layout = self.size, run.simulation.scenario.map
        if self.framing != BOARDS or run.forked:
            return width, height
        return min(width, round(height * max(layout.width / layout.height, 1))), height

    def _framed(self, window: pygame.Surface, frame: Frame) -> pygame.Surface:
        """Return the window's picture, or a new picture with only the part that is wanted."""
        if self.framing == WINDOW:
            return window
        surface = pygame.Surface(self._framed_size(frame.session.run), depth=32)
        draw_frame(surface, frame._replace(framing=self.framing, layers=self._layers))
        return surface

    def export_film(
        self, run: Comparison, storyboard: Storyboard, suffix: str, sampler: Sampler
    ) -> None:
        self._check_free()
        path, actor = self.new_path(run, suffix), storyboard.new_session(sampler)
        self._start(writing_clip(actor, storyboard.scenes, path, FILM_SIZES[suffix]), path)

    def export_figure(self, session: Session, suffix: str) -> None:
        write = figure_of(session)
        self.save_later(self.new_path(session.run, suffix), write)

    def export_clip(self, session: Session, suffix: str) -> None:
        first, last = self._range(session)
        scene = Scene.playing(last - first, min(session.player.speed, SPEEDS[-2]))
        twin = session.copy()
        twin.view.framing = self.framing
        twin.view.timeline.clear_range()
        path, size = self.new_path(session.run, suffix), self._framed_size(session.run)

        def job() -> Job[None]:
            yield from silently(twin.run.seeking(first))
            yield from writing_clip(twin, [scene], path, size)

        self._start(job(), path)

    def export_log(self, session: Session) -> None:
        first, last = self._range(session)
        path = self.new_path(session.run, ".csv")
        self._start(writing_step_log(session.timeline.fork(), first, last, path), path)

    def cancel_export(self) -> None:
        if self.export:
            self.export.cancel()
            self.export = None

    def update(self, budget: float, notices: Notices) -> None:
        """Go on with what is under way, and announce each file that is finished."""
        if export := self.export:
            self.export = None  # It stays so if the export fails.
            if export.work(budget):
                notices.say(f"Saved {self.exported}", seconds=60)  # People look away meanwhile.
                return
            self.export = export
        if self._finishing:
            writer = self._finishing.pop(0)
            if writer.wait(0):
                notices.say(f"Saved {writer.path}")
                return
            self._finishing.insert(0, writer)
        if self._saving and self._saving[0][1].done():
            path, saving = self._saving.pop(0)
            self._locks.release(path)
            if path.suffix in (RUN_SUFFIX, ".toml"):
                failure = saving.exception()
                self.failed_save = failure if isinstance(failure, UserError) else None
            saving.result()
            notices.say(f"Saved {path}")

    def close(self) -> None:
        """Wait until every file is whole."""
        self.cancel_export()
        self.stop_recording()
        wait([saving for _, saving in self._saving])
        for writer in self._finishing:
            writer.wait()
        self._locks.release_all()

    def save_later(self, path: Path, save: Callable[[Path], None]) -> None:
        """Write a file in the background, after those that were asked for earlier."""
        last = self._saving[-1][1] if self._saving else None
        self._saving.append((path, pool.submit(save, path, after=last, must_finish=True)))

    def _start(self, job: Job[None], path: Path) -> None:
        self.export, self.exported = SlicedJob(job), path

    def _check_free(self) -> None:
        if self.export:
            raise UserError("An export is under way. Wait for it, or press Esc to stop it.")

    def _range(self, session: Session) -> tuple[int, int]:
        self._check_free()
        first, last = session.view.timeline.marked_range(session.timeline) or (0, 0)
        if first == last:
            raise UserError(
                "Mark a range first: go to its start and press I, then to its end and press U."
            )
        return first, last
