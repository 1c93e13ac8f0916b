"""Stores machine code on disk. If a file is missing or damaged, the code is compiled again."""

import hashlib
import os
import pickle
import sys
import time
from contextlib import suppress
from functools import cache
from importlib import metadata
from pathlib import Path
from typing import Any

from platformdirs import user_cache_path

from sim.compiling.introspection.owners import OUR_FOLDER
from sim.support.errors import UserError
from sim.support.output_files import replacing

_CHECKSUM_BYTES = 32
_KEPT_SECONDS = 30 * 86_400  # how long a file is kept after its last use


def load(key: str) -> Any:
    """Return what was stored under `key`, or None."""
    with suppress(OSError):
        data = (folder() / key).read_bytes()
        if hashlib.sha256(data[_CHECKSUM_BYTES:]).digest() == data[:_CHECKSUM_BYTES]:
            with suppress(OSError):
                os.utime(folder() / key)
            return pickle.loads(data[_CHECKSUM_BYTES:])
    return None


def store(key: str, value: object) -> None:
    """Store a value with a checksum. If the file cannot be written, do nothing."""
    data = pickle.dumps(value)
    with suppress(OSError, UserError):
        with replacing(folder() / key) as draft:
            draft.write_bytes(hashlib.sha256(data).digest() + data)
        _prune()


@cache
def folder() -> Path:
    """Return a folder whose name is a hash of our sources and of the compilers' versions."""
    versions = sys.version, *map(metadata.version, ("numba", "llvmlite", "numpy"))
    sources = hashlib.sha256(" ".join(versions).encode())
    for path in sorted(OUR_FOLDER.rglob("*.py")):
        sources.update(path.read_bytes())
    chosen = os.environ.get("NUMBA_CACHE_DIR")
    root = Path(chosen) / "symbiolab" if chosen else user_cache_path("symbiolab", appauthor=False)
    return root / "code" / sources.hexdigest()[:16]


def _prune() -> None:
    """Delete the machine code that has not been used for a long time."""
    oldest = time.time() - _KEPT_SECONDS
    for path in list(folder().parent.glob("*/*")):
        if path.stat().st_mtime < oldest:
            path.unlink()
            if not any(path.parent.iterdir()):
                path.parent.rmdir()
