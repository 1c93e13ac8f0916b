"""A cache file holds what could be worked out again. So no trouble with one is an error.

Each file starts with a checksum, and is written completely or not at all. Several programs can
therefore share a cache without locks.
"""

import hashlib
import os
import time
from contextlib import suppress
from pathlib import Path

from sim.support.errors import UserError
from sim.support.files import replacing

_CHECKSUM_BYTES = 32
_KEPT_SECONDS = 30 * 86_400  # how long a file is kept after its last use


def read(path: Path) -> bytes | None:
    """Return what was written to a file, or None if the file is missing or damaged."""
    with suppress(OSError):
        whole = path.read_bytes()
        data = whole[_CHECKSUM_BYTES:]
        if _checksum(path, data) == whole[:_CHECKSUM_BYTES]:
            with suppress(OSError):
                os.utime(path)
            return data
    return None


def write(path: Path, data: bytes) -> None:
    with suppress(OSError, UserError), replacing(path) as draft:
        draft.write_bytes(_checksum(path, data) + data)


def _checksum(path: Path, data: bytes) -> bytes:
    """Hash the data with the file's place, so that a file which was moved counts as damaged."""
    return hashlib.sha256(os.fsencode(f"{path.parent.name}/{path.name}") + data).digest()


def prune(root: Path, most_bytes: float = float("inf")) -> None:
    """Among the files in `root`'s folders, delete the old ones and then the least recently used."""
    files = []
    with suppress(OSError):
        for path in root.glob("*/*"):
            with suppress(OSError):  # Another program may have deleted it.
                found = path.stat()
                files.append((found.st_mtime, found.st_size, path))
    oldest, total = time.time() - _KEPT_SECONDS, 0
    for used, size, path in sorted(files, reverse=True):
        total += size
        if used < oldest or total > most_bytes:
            with suppress(OSError):
                path.unlink()
                path.parent.rmdir()  # This fails unless the folder is empty.
