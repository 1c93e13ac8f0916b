"""Errors that a user can fix, and the wording that their messages share."""

import unicodedata
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from difflib import get_close_matches
from pathlib import Path
from textwrap import shorten

_SHARING_VIOLATION = 32  # Windows' code for a file that cannot be moved or removed, as it is open


class UserError(ValueError):
    """The input is wrong. The message says where, why, and how to fix it."""


class LearnerError(UserError):
    """A user's Python code failed. The simulation is intact, at its last complete step."""

    def __init__(self, message: str, traceback: str = "") -> None:
        super().__init__(message)
        self.traceback = traceback


class NotReplacedError(UserError):
    """A file could not be replaced, so its new version is `kept` under another name."""

    def __init__(self, message: str, kept: Path) -> None:
        super().__init__(message)
        self.kept = kept


@contextmanager
def within(place: object) -> Iterator[None]:
    """Turn a UserError or OSError in the block into a UserError that starts with `place`."""
    try:
        yield
    except (LearnerError, NotReplacedError):
        raise  # Their messages name the place already.
    except UserError as error:
        raise UserError(f"{place}: {error}") from None
    except OSError as error:
        if getattr(error, "winerror", None) == _SHARING_VIOLATION:
            raise UserError(
                f"{error.filename or place} is open in another program. "
                "Close it there, and try again."
            ) from None
        raise UserError(f"{place}: {error.strerror or error}") from None


def quoted(value: object, width: int = 40) -> str:
    """Return the repr of a user's value, shortened to fit in a message."""
    text = repr(value)
    return text if len(text) <= width else text[: width - 1] + "…"


def counted(count: int, noun: str) -> str:
    """Return words such as "1 step" or "2,000 steps"."""
    return f"1 {noun}" if count == 1 else f"{count:,} {noun}s"


def known_name(kind: str, name: object, names: Collection[str]) -> str:
    """Return the item of `names` that matches `name`, ignoring case and dashes, or raise."""
    spellings = {_normalized(known): known for known in names}
    typed = _normalized(str(name))
    if typed in spellings:
        return spellings[typed]
    nearest = get_close_matches(typed[:80], spellings, n=1)
    hint = (
        f"Did you mean {spellings[nearest[0]]!r}?"
        if nearest
        else f"Choose from {shorten(', '.join(names), 400, placeholder=' …')}."
    )
    raise UserError(f"unknown {kind} {quoted(name)}. {hint}")


def _normalized(name: str) -> str:
    # NFKC reads full-width letters and no-break spaces as the plain ones.
    name = unicodedata.normalize("NFKC", name)
    return name.strip().casefold().replace("-", "_").replace(" ", "_")
