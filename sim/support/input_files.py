"""Reads a user's text and TOML files, with clear errors and with limits on size and depth."""

import re
import tomllib
from collections.abc import Collection, Mapping
from importlib.resources.abc import Traversable
from typing import Any

from sim.support.errors import UserError, known_name, quoted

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
