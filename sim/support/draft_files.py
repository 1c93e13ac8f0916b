"""Drafts of files, which leave nothing behind if their writer fails or is killed."""

import os
import platform
import sys
import time
import uuid
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from itertools import count
from pathlib import Path
from typing import BinaryIO

from sim.support.errors import NotReplacedError

_ENDING = ".symbiolab-draft"
_MACHINE = f"{zlib.crc32(os.fsencode(platform.node())):08x}"  # as others may share the folder
_OPEN_FILES = Path("/proc/self/fd")
_TRIES, _PAUSE_SECONDS = 10, 0.1


@contextmanager
def drafting(folder: Path, target: str | None) -> Iterator[Path]:
    """Yield a path to write to. Afterwards it becomes `target` in `folder`, or is dropped if None.

    On Linux a draft has no name until it is whole, so it ends with its process. Elsewhere it is a
    hidden file, and one that a kill leaves is removed by the next write to the same folder.
    """
    _remove_abandoned(folder)
    hidden = folder / f".{_MACHINE}-{os.getpid()}-{uuid.uuid4().hex[:12]}{_ENDING}"
    nameless = _open_nameless(folder)
    try:
        with nameless or hidden.open("xb") as file:
            yield _OPEN_FILES / str(file.fileno()) if nameless else hidden
            if target is None:
                return
            os.fsync(file.fileno())
            if nameless:
                # Only with a descriptor does Python follow the link. An absolute path ignores it.
                os.link(_OPEN_FILES / str(file.fileno()), hidden, src_dir_fd=file.fileno())
        _put_in_place(hidden, folder / target)
    finally:
        with suppress(OSError):
            hidden.unlink()


def _put_in_place(draft: Path, target: Path) -> None:
    """Windows replaces no file that is open. A finished draft is then kept under another name."""
    for _ in range(_TRIES):
        try:
            draft.replace(target)
            return
        except OSError as error:
            if not target.is_file():
                raise
            cause = error.strerror or error
        time.sleep(_PAUSE_SECONDS)  # A virus scanner, or another process of ours, soon lets go.
    names = (target.with_stem(f"{target.stem}-new-{number}") for number in count(1))
    kept = next(name for name in names if not name.exists())
    draft.rename(kept)
    raise NotReplacedError(
        f"{target} could not be replaced ({cause}), so the new file is saved as {kept.name}. "
        "Close any program that has the old one open, and rename the new one.",
        kept,
    )


def _open_nameless(folder: Path) -> BinaryIO | None:
    if sys.platform == "linux" and _OPEN_FILES.is_dir():
        with suppress(OSError):  # Some file systems have no such files.
            return os.fdopen(os.open(folder, os.O_TMPFILE | os.O_WRONLY, 0o666), "wb")
    return None


def _remove_abandoned(folder: Path) -> None:
    with suppress(OSError, ValueError):
        for draft in folder.glob(f".{_MACHINE}-*{_ENDING}"):
            if _may_have_ended(int(draft.name.split("-")[1])):
                with suppress(OSError):
                    draft.unlink()


def _may_have_ended(process: int) -> bool:
    if sys.platform == "win32":
        # There, os.kill would end the process, but a draft that is still open cannot be removed.
        return process != os.getpid()
    try:
        os.kill(process, 0)
    except OSError as error:
        return isinstance(error, ProcessLookupError)
    return False
