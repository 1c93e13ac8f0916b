"""Drafts of files, which leave nothing behind if their writer fails or is killed."""

import os
import platform
import sys
import uuid
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

_ENDING = ".symbiolab-draft"
_MACHINE = f"{zlib.crc32(os.fsencode(platform.node())):08x}"  # as others may share the folder
_OPEN_FILES = Path("/proc/self/fd")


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
        hidden.replace(folder / target)
    finally:
        with suppress(OSError):
            hidden.unlink()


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
