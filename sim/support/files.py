"""Reading users' text files, and writing files without losing any."""

import itertools
import os
import re
import tomllib
import uuid
from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager
from importlib.resources.abc import Traversable
from pathlib import Path
from typing import Any

from sim.support.errors import UserError, known_name, quoted, within

MAX_TEXT_BYTES = 1_000_000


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
    try:
        return tomllib.loads(text)
    except (ValueError, RecursionError) as error:
        # Quoting shows what the eye misses, such as a no-break space.
        found = re.search(r"at line (\d+)", str(error))
        line = text.split("\n")[int(found[1]) - 1].removesuffix("\r") if found else ""
        cure = f" Mend {quoted(line, 60)}." if line else ""
        raise UserError(f"this is not valid TOML: {error}.{cure}") from None


def named_entries(table: object, kind: str, names: Collection[str]) -> dict[str, Any]:
    """A table's entries under their proper names. No key is ignored, and none counts twice."""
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
    value = entries.get(name, default)
    if value is None:
        raise UserError(f'{name} is missing. Add {name} = "…" above any [section].')
    if not isinstance(value, str):
        raise UserError(f"{name} must be text in quotes, not {quoted(value)}.")
    return value


def check_output(path: Path, force: bool) -> None:
    """Refuse, before any work is done, a file that must not or cannot be written."""
    with within(path):
        if path.is_dir():
            raise UserError("this is a folder. Name a file.")
        if path.exists() and not force:
            raise UserError("the file exists. Add --force to replace it.")
        path.parent.mkdir(parents=True, exist_ok=True)
        if not os.access(path.parent, os.W_OK):
            raise UserError("its folder cannot be written to. Choose another.")


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """A draft to write to, which takes the place of `path` only once it is whole."""
    draft = path.with_name(f".{uuid.uuid4().hex}{path.suffix}")
    with within(path):
        path.parent.mkdir(parents=True, exist_ok=True)
        try:
            yield draft
            with draft.open("rb+") as file:
                os.fsync(file.fileno())
            draft.replace(path)
        finally:
            draft.unlink(missing_ok=True)


def reserve(folder: Path, stem: str, suffix: str) -> Path:
    """Create an empty file under a name that nothing else has, even in another process."""
    stem = "".join(letter if letter.isalnum() else "-" for letter in stem[:80])
    with within(folder):
        folder.mkdir(parents=True, exist_ok=True)
        names = (f"{stem}-{number:03}{suffix}" for number in itertools.count(1))
        while True:
            path = folder / next(names)
            try:
                path.touch(exist_ok=False)
            except FileExistsError:
                continue
            return path
