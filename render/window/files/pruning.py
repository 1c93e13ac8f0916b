"""Old recovery copies make room for newer copies, but never for copies with less work in them."""

import os
from collections.abc import Collection
from contextlib import suppress
from functools import cache, lru_cache
from pathlib import Path
from typing import NamedTuple

from render.window.files.locks import FileLocks
from sim.running.edits import ChangeMap, Reseed
from sim.scenarios.reading import built_in_scenarios, load_scenario
from sim.storage.saved_runs import manifest_of
from sim.support.errors import UserError
from sim.support.files import RUN_SUFFIX

MOST_COPIES = 40
_MOST_BYTES = 2**30
_ALWAYS_KEPT = 4  # however large they are
_COMPARABLE = 10  # A run can push out a run that is at most this many times as long.


class _Contents(NamedTuple):
    steps: int
    work: frozenset[str]  # the kinds of work that a person has put into the run

    def can_push_out(self, older: "_Contents") -> bool:
        return self.steps * _COMPARABLE >= older.steps and self.work >= older.work


def newest_first(folder: Path, suffixes: Collection[str]) -> dict[Path, os.stat_result]:
    found = {}
    for path in folder.glob("[!.]*"):
        with suppress(OSError):  # Another window may be pruning.
            if path.suffix in suffixes:
                found[path] = path.stat()
    return dict(sorted(found.items(), key=lambda each: each[1].st_mtime_ns, reverse=True))


def prune(folder: Path, locks: FileLocks) -> None:
    """Delete each copy that too many newer copies can push out, unless a window has it open."""
    copies = newest_first(folder, [RUN_SUFFIX])
    if not _crowded([status.st_size for status in copies.values()]):
        return
    newer: list[tuple[_Contents, int]] = []
    for path, status in copies.items():
        contents = _contents(path, status.st_mtime_ns)
        if contents is None:
            continue
        rivals = [size for rival, size in newer if rival.can_push_out(contents)]
        if _crowded([*rivals, status.st_size]) and locks.take(path):
            with suppress(OSError):
                path.unlink()
            locks.release(path)
        else:
            newer.append((contents, status.st_size))


def _crowded(sizes: list[int]) -> bool:
    return len(sizes) > MOST_COPIES or (sum(sizes) > _MOST_BYTES and len(sizes) > _ALWAYS_KEPT)


@lru_cache(maxsize=1024)
def _contents(path: Path, changed: int) -> _Contents | None:
    """Return what a copy holds, or None if it cannot be read, as when a later release wrote it."""
    try:
        saved = manifest_of(path)
    except UserError:
        return None
    steps = max(each.end for each in (*saved.boards, *saved.branches))
    marks = [mark for each in (*saved.boards, *saved.branches) for mark in each.bookmarks]
    # The window changes the seed by itself, to show a typical run.
    edits = [each.edit for each in saved.edits if not isinstance(each.edit, Reseed)]
    drawn = any(isinstance(edit, ChangeMap) for edit in edits)
    kinds = {
        "edits": bool(edits),
        "bookmarks": bool(marks),
        "captions": any(mark.caption for mark in marks),
        "scene edits": bool(saved.scene_edits),
        "drawing": drawn or saved.scenario.get("map") not in _built_in_maps(),
    }
    return _Contents(steps, frozenset(kind for kind, has in kinds.items() if has))


@cache
def _built_in_maps() -> list[str]:
    return [load_scenario(name).to_document()["map"] for name in built_in_scenarios()]
