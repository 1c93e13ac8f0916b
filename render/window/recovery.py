"""Copies of the runs in the window, so that a quit, a crash or a slip loses nothing."""

import uuid
from collections.abc import Iterable
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from datetime import datetime
from pathlib import Path
from weakref import WeakKeyDictionary

from render.session.session import Session
from sim.history.timeline import Timeline
from sim.running.state import state_bytes
from sim.storage.run_file import SUFFIX, save_run
from sim.support.errors import UserError

INTERVAL = 10  # seconds between copies
_BYTES_PER_SECOND = 2**21  # of the interval: large tables are copied less often
MOST_COPIES = 40
_MOST_BYTES = 2**30
_ALWAYS_KEPT = 4  # both sides of both worlds


class Recovery:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self._names: WeakKeyDictionary[Session, str] = WeakKeyDictionary()
        self._kept: dict[Path, object] = {}
        self._saver = ThreadPoolExecutor(1)
        self._saving: list[Future[None]] = []

    @property
    def busy(self) -> bool:
        return not all(saving.done() for saving in self._saving)

    def is_due(self, sessions: Iterable[Session], seconds: float) -> bool:
        size = max(state_bytes(session.simulation.state) for session in sessions)
        return seconds >= max(INTERVAL, size / _BYTES_PER_SECOND) and not self.busy

    def copies(self) -> list[Path]:
        """Newest first."""
        found = []
        for path in self.folder.glob(f"[!.]*{SUFFIX}"):
            with suppress(OSError):  # another window may be pruning
                found.append((path.stat().st_mtime_ns, path))
        return [path for _, path in sorted(found, reverse=True)]

    def keep(self, session: Session) -> None:
        """Write, in the background, whatever has changed. The side in use is written last."""
        started = f"{datetime.now():%Y-%m-%d-%H%M}-{uuid.uuid4().hex[:6]}"
        name = self._names.setdefault(
            session, f"{session.simulation.scenario.world_name}-{started}"
        )
        for side in sorted(session.run.boards, key=lambda side: side is session.timeline):
            path = (
                self.folder / f"{name}{'' if side is session.timeline else '-other-side'}{SUFFIX}"
            )
            version = side.step, side.end, side.log, side.bookmarks
            if (side.end or side.log) and self._kept.get(path) != version:
                self._kept[path] = version
                self._saving.append(self._saver.submit(self._write, side.fork(), path))

    def check(self) -> None:
        """Raise the failure of any copy that has failed."""
        for saving in [saving for saving in self._saving if saving.done()]:
            self._saving.remove(saving)
            saving.result()

    def close(self) -> None:
        self._saver.shutdown()

    def _write(self, timeline: Timeline, path: Path) -> None:
        try:
            save_run(timeline, path)
        except UserError:
            self._kept.pop(path, None)
            raise
        size = 0
        for place, old in enumerate(self.copies()):
            with suppress(OSError):
                size += old.stat().st_size
                if place >= MOST_COPIES or (size > _MOST_BYTES and place >= _ALWAYS_KEPT):
                    old.unlink()
