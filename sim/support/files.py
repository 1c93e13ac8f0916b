"""Reading users' text files, and writing files without losing any."""

import re
import sys
import tomllib
from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager
from importlib.resources.abc import Traversable
from pathlib import Path
from typing import Any

from sim.support.draft_files import drafting
from sim.support.errors import UserError, known_name, quoted, within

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
        # Quoting shows what the eye misses, such as a no-break space.
        found = re.search(r"at line (\d+)", str(error))
        line = text.split("\n")[int(found[1]) - 1].removesuffix("\r") if found else ""
        cure = f" Mend {quoted(line, 60)}." if line else ""
        raise UserError(f"this is not valid TOML: {error}.{cure}") from None
    _check_depth(document)
    return document


def _check_dotted_keys(text: str) -> None:
    """Refuse a key of very many parts, on which tomllib would spend gigabytes."""
    bare = _STRINGS_AND_COMMENTS.sub(lambda found: "x" + "\n" * found[0].count("\n"), text)
    for number, line in enumerate(bare.split("\n"), 1):
        for key in re.split("[=,]", line):
            if sum(bool(part.strip()) for part in key.split(".")) > _DEEPEST:
                raise UserError(f"line {number} has a dotted key that is {_TOO_DEEP}")


def _check_depth(document: dict[str, Any]) -> None:
    """Refuse nesting that would overflow the stack of whatever reads or quotes the document."""
    level: list[Any] = [document]
    for _ in range(_DEEPEST):
        inner = (each.values() if isinstance(each, dict) else each for each in level)
        level = [item for items in inner for item in items if isinstance(item, dict | list)]
    if level:
        raise UserError(f"a table or list is {_TOO_DEEP}")


def named_entries(table: object, kind: str, names: Collection[str]) -> dict[str, Any]:
    """Return a table's entries under their proper names. No key is ignored or counts twice."""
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
        try:
            check_writable(path.parent)
        except OSError as error:
            cause = error.strerror or error
            raise UserError(f"its folder cannot be written to: {cause}. Choose another.") from None
        check_not_open(path)


def check_not_open(path: Path) -> None:
    """Raise OSError if another program has the file open, so that Windows would not replace it."""
    if sys.platform == "win32" and path.exists():
        path.rename(path)  # changes nothing, but needs the same access


def check_writable(folder: Path) -> None:
    """Make `folder`, and raise OSError unless a file can be created in it.

    It tries, since on Windows os.access ignores a denial and tempfile retries almost for ever.
    """
    folder.mkdir(parents=True, exist_ok=True)
    with drafting(folder, None):
        pass


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yield a draft, which takes the place of `path` only once it is whole.

    The draft's name says nothing, so tell a library which format to write.
    """
    with within(path):
        path.parent.mkdir(parents=True, exist_ok=True)
        with drafting(path.parent, path.name) as draft:
            yield draft
