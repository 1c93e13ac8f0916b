"""A version-1 manifest held one board with one log of edits, and no branches or captions."""

from typing import Any


def upgrade_manifest(old: dict[str, Any]) -> dict[str, Any]:
    """Return the same run in the form of version 2. Its `format` and states stay as they are."""

    def last_of(count: int) -> int | None:
        return count - 1 if count else None

    board = {
        "last_edit": last_of(len(old["edits"])),
        "end": old["end"],
        "bookmarks": [{"step": step, "caption": ""} for step in old["bookmarks"]],
        "present": old["present"],
    }
    return old | {
        "edits": [each | {"after": last_of(number)} for number, each in enumerate(old["edits"])],
        "boards": [board],
        "current": 0,
        "parting": None,
        "branches": [],
        "origins": 1,
        "checkpoints": [
            each | {"last_edit": last_of(each["applied"])} for each in old["checkpoints"]
        ],
    }
