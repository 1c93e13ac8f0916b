"""Reads a user's text and TOML files within limits, and writes files completely or not at all."""

import os
import platform
import re
import sys
import time
import tomllib
import uuid
import zlib
from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager, suppress
from importlib.resources.abc import Traversable
from itertools import count
from pathlib import Path
from typing import Any, BinaryIO

from sim.support.errors import NotReplacedError, UserError, known_name, quoted, within

RUN_SUFFIX = ".symbio"
MAX_TEXT_BYTES = 1_000_000
_DEEPEST = 16  # levels of tables and lists; our formats need five
_TOO_DEEP = f"nested more than {_DEEPEST} levels deep, which no symbiolab file is. Remove it."
# Each closing quote is optional, so that no match fails and the scan takes linear time.
_STRINGS_AND_COMMENTS = re.compile(
    r'"""(?:\\.?|[^\\])*?(?:"{3,5}|\Z)|"(?:\\.|[^"\\\n])*"?'
    r"|'''.*?(?:'{3,5}|\Z)|'[^'\n]*'?|#[^\n]*",
    re.DOTALL,
)
_ENDING = ".symbiolab-draft"
_MACHINE = f"{zlib.crc32(os.fsencode(platform.node())):08x}"  # Machines may share a folder.
OPEN_FILES = Path("/proc/self/fd")  # On Linux, a file without a name can be reached through this.
_TRIES, _PAUSE_SECONDS = 10, 0.1


def read_text(path: Traversable) -> str:
    with path.open("rb") as file:
        data = file.read(MAX_TEXT_BYTES + 1)
    if len(data) > MAX_TEXT_BYTES:
        raise UserError("the file is larger than the limit of 1 MB.")
    try:
        return data.decode("utf-8-sig")
    except UnicodeDecodeError:
        raise UserError("the file is not UTF-8 text. Save it as UTF-8.") from None


def read_toml(path: Traversable) -> dict[str, Any]:
    text = read_text(path)
    _check_dotted_keys(text)
    try:
        document = tomllib.loads(text)
    except (ValueError, RecursionError) as error:
        # Quoting the line shows invisible characters, such as a no-break space.
        found = re.search(r"at line (\d+)", str(error))
        line = text.split("\n")[int(found[1]) - 1].removesuffix("\r") if found else ""
        hint = f" Mend {quoted(line, 60)}." if line else ""
        raise UserError(f"this is not valid TOML: {error}.{hint}") from None
    _check_depth(document)
    return document


def _check_dotted_keys(text: str) -> None:
    """Raise for a dotted key with very many parts, as tomllib would need gigabytes to read it."""
    bare = _STRINGS_AND_COMMENTS.sub(lambda found: "x" + "\n" * found[0].count("\n"), text)
    for number, line in enumerate(bare.split("\n"), 1):
        for key in re.split("[=,]", line):
            if len([part for part in key.split(".") if part.strip()]) > _DEEPEST:
                raise UserError(f"line {number} has a dotted key that is {_TOO_DEEP}")


def _check_depth(document: dict[str, Any]) -> None:
    """Raise for nesting that is deep enough to overflow the stack when it is read or printed."""
    level: list[Any] = [document]
    for _ in range(_DEEPEST):
        inner = (each.values() if isinstance(each, dict) else each for each in level)
        level = [item for items in inner for item in items if isinstance(item, dict | list)]
    if level:
        raise UserError(f"a table or list is {_TOO_DEEP}")


def named_entries(table: object, kind: str, names: Collection[str]) -> dict[str, Any]:
    """Return a table with each key spelt as in `names`. Raise for an unknown or repeated key."""
    if not isinstance(table, Mapping):
        raise UserError(f"expected a table of name = value entries, not {quoted(table)}.")
    entries = {}
    for key, value in table.items():
        name = known_name(kind, key, names)
        if name in entries:
            raise UserError(f"{kind} {name!r} is given twice. Keep only one.")
        entries[name] = value
    return entries


def text_entry(entries: Mapping[str, Any], name: str, default: str | None = None) -> str:
    """Return an entry that must be text. It is required, unless it has a default."""
    value = entries.get(name, default)
    if value is None:
        raise UserError(f'{name} is missing. Add {name} = "…" above any [section].')
    if not isinstance(value, str):
        raise UserError(f"{name} must be text in quotes, not {quoted(value)}.")
    return value


# Data is written to a temporary *draft*, which replaces the real file when it is complete. So the
# real file stays whole even if the program fails or is killed meanwhile.


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yield the path of a draft to write to. It replaces `path` if the block succeeds.

    The draft's name has no useful suffix, so tell any library which format to write.
    """
    with within(path):
        path.parent.mkdir(parents=True, exist_ok=True)
        with _drafting(path.parent, path.name) as draft:
            yield draft


def check_output(path: Path, force: bool) -> None:
    """Raise if a file must not or cannot be written. Call this before doing long work."""
    with within(path):
        if path.is_dir():
            raise UserError("this is a folder. Name a file.")
        if path.exists() and not force:
            raise UserError("the file exists. Add --force to replace it.")
        try:
            # Really try it. On Windows, os.access can be wrong, and tempfile retries for very long.
            path.parent.mkdir(parents=True, exist_ok=True)
            with _drafting(path.parent, None):
                pass
        except OSError as error:
            cause = error.strerror or error
            raise UserError(f"its folder cannot be written to: {cause}. Choose another.") from None
        check_not_open(path)


def check_not_open(path: Path) -> None:
    """Raise OSError if another program has the file open, so that Windows would not replace it."""
    if sys.platform == "win32" and path.exists():
        path.rename(path)  # This changes nothing, but needs the same access as replacing it.


@contextmanager
def _drafting(folder: Path, target: str | None) -> Iterator[Path]:
    """Yield a draft in `folder`. Afterwards it is renamed to `target`, or deleted if that is None.

    On Linux a draft has no name until it is complete, so it vanishes if the process is killed.
    Elsewhere it is a hidden file, which the next write to the same folder then removes.
    """
    _remove_abandoned(folder)
    hidden = folder / f".{_MACHINE}-{os.getpid()}-{uuid.uuid4().hex[:12]}{_ENDING}"
    nameless = _open_nameless(folder)
    try:
        with nameless or hidden.open("xb") as file:
            yield OPEN_FILES / str(file.fileno()) if nameless else hidden
            if target is None:
                return
            os.fsync(file.fileno())
            if nameless:
                # Python follows the link only if it is given `src_dir_fd`, whose value is not used.
                os.link(OPEN_FILES / str(file.fileno()), hidden, src_dir_fd=file.fileno())
        _put_in_place(hidden, folder / target)
    finally:
        with suppress(OSError):
            hidden.unlink()


def _put_in_place(draft: Path, target: Path) -> None:
    """Rename a draft to `target`. If Windows has that file open, use another name and raise."""
    for _ in range(_TRIES):
        try:
            draft.replace(target)
            return
        except OSError as error:
            if not target.is_file():
                raise
            cause = error.strerror or error
        time.sleep(_PAUSE_SECONDS)  # A virus scanner, for example, soon closes the file.
    names = (target.with_stem(f"{target.stem}-new-{number}") for number in count(1))
    kept = next(name for name in names if not name.exists())
    draft.rename(kept)
    raise NotReplacedError(
        f"{target} could not be replaced ({cause}), so the new file is saved as {kept.name}. "
        "Close any program that has the old one open, and rename the new one.",
        kept,
    )


def _open_nameless(folder: Path) -> BinaryIO | None:
    if sys.platform == "linux" and OPEN_FILES.is_dir():
        with suppress(OSError):  # Some file systems have no such files.
            return os.fdopen(os.open(folder, os.O_TMPFILE | os.O_WRONLY, 0o666), "wb")
    return None


def _remove_abandoned(folder: Path) -> None:
    """Delete the drafts that killed processes of this machine have left in a folder."""
    with suppress(OSError, ValueError):
        for draft in folder.glob(f".{_MACHINE}-*{_ENDING}"):
            if _may_have_ended(int(draft.name.split("-")[1])):
                with suppress(OSError):
                    draft.unlink()


def _may_have_ended(process: int) -> bool:
    if sys.platform == "win32":
        # os.kill would really kill it. Guessing is safe, as Windows never deletes an open file.
        return process != os.getpid()
    try:
        os.kill(process, 0)
    except OSError as error:
        return isinstance(error, ProcessLookupError)
    return False
