"""Recovery keeps copies of runs and drawings, so that a quit, a crash or a slip loses nothing."""

import re
import uuid
from collections.abc import Callable, Sequence
from concurrent.futures import Future, wait
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime
from functools import partial
from itertools import count
from pathlib import Path

from render.editor import drawings
from render.editor.editor import Editor
from render.session import Session
from render.window.files.locks import FileLocks
from render.window.files.pruning import newest_first, prune
from sim.storage.saved_runs import save_run
from sim.support import pool
from sim.support.errors import UserError
from sim.support.files import RUN_SUFFIX

INTERVAL = 10  # seconds between copies
_BYTES_PER_SECOND = 2**21  # Large tables are copied less often, so as to write no more than this.
_NAME = re.compile(r"(?P<kind>.+)-\d{4}-\d\d-\d\d-\d{4}-(?P<window>\w{6})-\d+")

Work = Session | Editor


@dataclass
class _Copy:
    path: Path
    version: object = None  # the work's version when its last write began
    writing: Future[None] | None = None

    @property
    def busy(self) -> bool:
        return self.writing is not None and not self.writing.done()

    @property
    def failure(self) -> BaseException | None:
        return self.writing.exception() if self.writing and not self.busy else None


class Recovery:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.locks_folder = folder.with_name(f"{folder.name}-claims")
        self._locks = FileLocks(self.locks_folder)
        self._locks.sweep()
        self._copies: dict[Work, _Copy] = {}
        window = uuid.uuid4().hex[:6]
        self._marks = (f"{window}-{number}" for number in count(1))
        self._last_write: Future[None] | None = None
        self._waited = self._waited_for_runs = 0.0

    @property
    def busy(self) -> bool:
        return any(copy.busy for copy in self._copies.values())

    @property
    def failure(self) -> UserError | None:
        """Return the reason why some work has no copy, if its last write failed."""
        for copy in self._copies.values():
            if isinstance(failure := copy.failure, UserError):
                return failure
            if failure:
                raise failure
        return None

    def newest(self) -> Path | None:
        return next(iter(newest_first(self.folder, (RUN_SUFFIX, drawings.SUFFIX))), None)

    def of_other_worlds(self, newest: Path) -> list[Path]:
        """Return the last run of each other world that was open in the same window."""
        runs = reversed(newest_first(self.folder, [RUN_SUFFIX]))
        ours = _NAME.fullmatch(newest.stem)
        found = {
            name["kind"]: path
            for path in runs
            if ours and (name := _NAME.fullmatch(path.stem)) and name["window"] == ours["window"]
        }
        return [path for path in found.values() if path != newest]

    def update(self, seconds: float, works: Sequence[Work]) -> None:
        """Let `seconds` pass, and write the copies that have fallen due."""
        self._waited += seconds
        self._waited_for_runs += seconds
        if self._waited < INTERVAL or self.busy:
            return
        boards = (board for each in works if isinstance(each, Session) for board in each.run.boards)
        size = sum(board.simulation.state.size for board in boards)
        if self._waited_for_runs >= size / _BYTES_PER_SECOND:
            self.keep(works)
            return
        self._waited = 0.0
        for each in works:
            if isinstance(each, Editor):
                self._write_if_changed(each)

    def keep(self, works: Sequence[Work]) -> None:
        """Write whatever has changed, in order and in the background.

        Work that is no longer among `works` is held on to until its copy is whole.
        """
        self._waited = self._waited_for_runs = 0.0
        for closed in [each for each in self._copies if each not in works]:
            self._write_if_changed(closed)
            if not (self._copies[closed].busy or self._copies[closed].failure):
                self._locks.release(self._copies.pop(closed).path)
        for each in works:
            self._write_if_changed(each)

    def wait(self) -> None:
        wait([self._last_write] if self._last_write else [])

    def close(self) -> None:
        self.wait()
        self._locks.release_all()

    def _write_if_changed(self, work: Work) -> None:
        version = _version(work)
        if version is None and work not in self._copies:
            return
        if work not in self._copies:
            self._copies[work] = _Copy(self.folder / _new_name(work, next(self._marks)))
            self._locks.take(self._copies[work].path)
        copy = self._copies[work]
        if version is None:
            copy.writing = copy.writing if copy.busy else None
        elif version != copy.version or copy.failure or not (copy.busy or copy.path.exists()):
            copy.version = version
            copy.writing = self._last_write = pool.submit(
                self._write, _writer(work), copy.path, after=self._last_write, must_finish=True
            )

    def _write(self, write: Callable[[Path], None], path: Path) -> None:
        write(path)
        with suppress(OSError):
            prune(self.folder, FileLocks(self.locks_folder))


def _new_name(work: Work, mark: str) -> str:
    started = f"{datetime.now():%Y-%m-%d-%H%M}-{mark}"
    if isinstance(work, Editor):
        return f"{drawings.NAME}-{started}{drawings.SUFFIX}"
    return f"{work.simulation.scenario.world_name}-{started}{RUN_SUFFIX}"


def _version(work: Work) -> object:
    """Return a value that changes whenever the work does, or None if it has nothing to lose."""
    if isinstance(work, Editor):
        return work.unsaved_drawing
    boards, branches = [board.branch for board in work.run.boards], work.run.branches
    if not branches and not any(board.end or board.log or board.bookmarks for board in boards):
        return None
    return work.timeline.step, work.run.current, boards, branches, work.run.attached_edits


def _writer(work: Work) -> Callable[[Path], None]:
    """Return a function that writes the work as it is now, from any thread."""
    if isinstance(work, Editor):
        return partial(drawings.save_drawing, work.drawing)
    return partial(save_run, work.run.copy())
