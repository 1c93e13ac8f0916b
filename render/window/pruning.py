"""Old recovery copies make room for newer ones, but never for much shorter ones."""

import os
from collections.abc import Collection
from contextlib import suppress
from functools import lru_cache
from pathlib import Path

from render.window.claims import Claims
from sim.storage.run_file import furthest_step
from sim.support.errors import UserError
from sim.support.files import RUN_SUFFIX

MOST_COPIES = 40
_MOST_BYTES = 2**30
_ALWAYS_KEPT = 4  # however large they are
_COMPARABLE = 10  # a run can push out one that is at most this many times as long


def newest_first(folder: Path, suffixes: Collection[str]) -> dict[Path, os.stat_result]:
    found = {}
    for path in folder.glob("[!.]*"):
        with suppress(OSError):  # another window may be pruning
            if path.suffix in suffixes:
                found[path] = path.stat()
    return dict(sorted(found.items(), key=lambda each: each[1].st_mtime_ns, reverse=True))


def prune(folder: Path, claims: Claims) -> None:
    """Delete each run that newer ones of comparable length have crowded out, unless it is open."""
    copies = newest_first(folder, [RUN_SUFFIX])
    if not _crowded([status.st_size for status in copies.values()]):
        return
    newer: list[tuple[int, int]] = []
    for path, status in copies.items():
        steps = _steps(path, status.st_mtime_ns)
        if steps is None:
            continue
        rivals = [size for length, size in newer if length * _COMPARABLE >= steps]
        if _crowded([*rivals, status.st_size]) and claims.take(path):
            with suppress(OSError):
                path.unlink()
            claims.release(path)
        else:
            newer.append((steps, status.st_size))


def _crowded(sizes: list[int]) -> bool:
    return len(sizes) > MOST_COPIES or (sum(sizes) > _MOST_BYTES and len(sizes) > _ALWAYS_KEPT)


@lru_cache(maxsize=1024)
def _steps(path: Path, changed: int) -> int | None:
    """Return a copy's length, or None if it cannot be read: a newer release may have saved it."""
    try:
        return furthest_step(path)
    except UserError:
        return None
