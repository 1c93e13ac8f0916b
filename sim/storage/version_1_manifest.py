"""A version-1 manifest held one board with one log of edits, and no branches or captions."""

from typing import Any

from sim.storage.compatibility import ENGINE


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
        "rules": {ENGINE: old["rules"]},
        "boards": [board],
        "current": 0,
        "parting": None,
        "branches": [],
        "origins": 1,
        "checkpoints": [
            {
                "last_edit": last_of(each["applied"]),
                "state": each["state"] | {"digest": each["digest"]},
            }
            for each in old["checkpoints"]
        ],
    }
