"""A window claims the files that it is using, so that other windows leave them alone.

A claim is a lock that the system drops with the process, so a kill leaves none in force.
"""

import hashlib
import sys
from contextlib import suppress
from pathlib import Path
from typing import BinaryIO

if sys.platform == "win32":
    import msvcrt

    def _lock(file: BinaryIO) -> None:
        file.seek(0)
        msvcrt.locking(file.fileno(), msvcrt.LK_NBLCK, 1)

else:
    import fcntl

    def _lock(file: BinaryIO) -> None:
        fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)


class Claims:
    def __init__(self, folder: Path) -> None:
        """Keep the locks in `folder`, which all of a user's windows share."""
        self._folder = folder
        self._held: dict[Path, BinaryIO | None] = {}

    @property
    def held(self) -> list[Path]:
        return list(self._held)

    def take(self, path: Path) -> bool:
        """Claim a file, and return False if any window, this one included, already has."""
        if path in self._held:
            return False
        file = None
        # Where no lock can be made, work goes on without one.
        with suppress(OSError):
            self._folder.mkdir(parents=True, exist_ok=True)
            file = self._lock_path(path).open("ab", buffering=0)
            try:
                _lock(file)
            except (BlockingIOError, PermissionError):
                file.close()
                return False
            file.write(bytes(path) + b"\n")  # for whoever wonders what the file is
        self._held[path] = file
        return True

    def release(self, path: Path) -> None:
        if file := self._held.pop(path, None):
            file.close()
            with suppress(OSError):
                self._lock_path(path).unlink()

    def release_all(self) -> None:
        for path in self.held:
            self.release(path)

    def sweep(self) -> None:
        """Remove the lock files that killed windows have left."""
        for path in self._folder.glob("*"):
            with suppress(OSError):
                with path.open("ab") as file:
                    _lock(file)
                path.unlink()

    def _lock_path(self, path: Path) -> Path:
        return self._folder / hashlib.sha256(bytes(path.absolute())).hexdigest()[:24]
