"""A window locks the files that it is using, so that other windows leave them alone.

The system drops a lock when its process ends, so a killed window leaves no file locked.
"""

import hashlib
from contextlib import suppress
from pathlib import Path

from filelock import BaseFileLock, FileLock, Timeout


class FileLocks:
    def __init__(self, folder: Path) -> None:
        """Keep the lock files in `folder`, which all of a user's windows share."""
        self._folder = folder
        self._held: dict[Path, BaseFileLock] = {}

    @property
    def held(self) -> list[Path]:
        return list(self._held)

    def take(self, path: Path) -> bool:
        """Lock a file. Return False if any window, this one included, has locked it already."""
        lock = _lock(self._folder / hashlib.sha256(bytes(path.absolute())).hexdigest()[:24])
        try:
            self._folder.mkdir(parents=True, exist_ok=True)
            lock.acquire()
        except Timeout:
            return False
        except (OSError, NotImplementedError):
            pass  # Where no lock can be made, work goes on without one.
        return self._held.setdefault(path, lock) is lock

    def release(self, path: Path) -> None:
        if (lock := self._held.pop(path, None)) and lock.is_locked:
            _remove(lock)

    def release_all(self) -> None:
        for path in self.held:
            self.release(path)

    def sweep(self) -> None:
        """Remove the lock files that killed windows have left behind."""
        for lock in map(_lock, self._folder.glob("*")):
            with suppress(OSError, NotImplementedError):
                lock.acquire()
                _remove(lock)


def _lock(path: Path) -> BaseFileLock:
    return FileLock(path, timeout=0, thread_local=False)


def _remove(lock: BaseFileLock) -> None:
    lock.release()
    with suppress(OSError):
        Path(lock.lock_file).unlink()
