"""Mistakes that a user can mend, and the wording that they share."""

import unicodedata
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from difflib import get_close_matches
from pathlib import Path
from textwrap import shorten

_SHARING_VIOLATION = 32  # Windows' code for a file that cannot be moved or removed, as it is open


class UserError(ValueError):
    """Bad input. The message names the place, the cause and the cure."""


class LearnerError(UserError):
    """A learner written in Python failed. The simulation is whole, at its last complete step."""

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
    """Put `place` in front of any mistake, or failure of the file system, in the block."""
    try:
        yield
    except (LearnerError, NotReplacedError):
        raise  # they name their own places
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
    """A user's value, short enough for a message."""
    text = repr(value)
    return text if len(text) <= width else text[: width - 1] + "…"


def known_name(kind: str, name: object, names: Collection[str]) -> str:
    """The one of `names` that `name` spells, whatever its case or its dashes."""
    spellings = {_plain(known): known for known in names}
    typed = _plain(str(name))
    if typed in spellings:
        return spellings[typed]
    nearest = get_close_matches(typed[:80], spellings, n=1)
    cure = (
        f"Did you mean {spellings[nearest[0]]!r}?"
        if nearest
        else f"Choose from {shorten(', '.join(names), 400, placeholder=' …')}."
    )
    raise UserError(f"unknown {kind} {quoted(name)}. {cure}")


def _plain(name: str) -> str:
    # NFKC reads full-width letters and no-break spaces as the plain ones.
    name = unicodedata.normalize("NFKC", name)
    return name.strip().casefold().replace("-", "_").replace(" ", "_")
