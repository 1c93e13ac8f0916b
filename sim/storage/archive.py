"""The zip file of a saved run: writing it, opening it, and the limits on its size."""

import json
import zipfile
import zlib
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

from sim.scenarios.reading import MissingCodeError
from sim.storage.compatibility import TOO_NEW, RefusalError
from sim.storage.manifest import Manifest
from sim.storage.migrations.format_1 import upgrade_manifest
from sim.storage.stored_state import COMMON_FOLDER
from sim.support.errors import LearnerError, UserError, within
from sim.support.files import replacing

FORMAT_VERSION = 2

_MAX_BYTES = 2**31  # unpacked
_MAX_MANIFEST_BYTES = 2**26
_MANIFEST = "run.json"
_ERRORS_FROM_DAMAGE = (
    *(zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, OSError),
    *(ValueError, LookupError, TypeError, AttributeError, OverflowError),
)


class Archive:
    """A saved run that is open for reading."""

    def __init__(self, file: zipfile.ZipFile) -> None:
        _check_sizes({member.filename: member.file_size for member in file.infolist()})
        self._file = file
        self.manifest = _parse_manifest(file.read(_MANIFEST))

    def read(self, folder: str, name: str) -> bytes | None:
        """Return a member's bytes, or None if there is no such member."""
        member = self._file.NameToInfo.get(member_name(folder, name))
        return self._file.read(member) if member else None


def member_name(folder: str, name: str) -> str:
    """Return where one file of the state in `folder` lies in the archive."""
    return name if name.startswith(COMMON_FOLDER) else f"{folder}/{name}"


@contextmanager
def open_archive(path: Path) -> Iterator[Archive]:
    """Open a saved run. An error in the block that bad data can cause is reported as damage."""
    with within(path), path.open("rb") as file:
        _check_sizes({"": path.stat().st_size})
        try:
            with zipfile.ZipFile(file) as zipped:
                yield Archive(zipped)
        except (RefusalError, MissingCodeError, LearnerError):
            raise
        except _ERRORS_FROM_DAMAGE as error:
            cause = f" ({str(error).rstrip('.')})" if isinstance(error, UserError) else ""
            raise UserError(
                f"this is not a whole saved run: the file is cut short, damaged or of another "
                f"kind{cause}. Use another copy."
            ) from None


def write_archive(path: Path, manifest: Manifest, members: Mapping[str, Iterable[bytes]]) -> None:
    """Write the manifest, and then each member piece by piece."""
    members = {_MANIFEST: [manifest.model_dump_json().encode()], **members}
    sizes = dict.fromkeys(members, 0)
    with (
        replacing(path) as draft,
        zipfile.ZipFile(draft, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as zipped,
    ):
        for name, pieces in members.items():
            with zipped.open(name, "w", force_zip64=True) as member:
                for piece in pieces:
                    sizes[name] += len(piece)
                    _check_sizes(sizes)
                    member.write(piece)


def _check_sizes(sizes: Mapping[str, int]) -> None:
    if sum(sizes.values()) > _MAX_BYTES or sizes.get(_MANIFEST, 0) > _MAX_MANIFEST_BYTES:
        raise RefusalError("the run is larger than the limit of 2 GB, with 64 MB for its edits.")


def _parse_manifest(text: bytes) -> Manifest:
    document = json.loads(text)
    if document["format"] > FORMAT_VERSION:
        raise RefusalError(TOO_NEW)
    if document["format"] == 1:
        return Manifest.model_validate(upgrade_manifest(document))
    # Unlike `json`, this parser refuses text that could not be saved again.
    return Manifest.model_validate_json(text)
