"""Upgrades run.json from format 1, which had one board, one log of edits and no captions."""

from collections.abc import Iterable
from dataclasses import replace
from typing import Any

from sim.plugins.loading import Loaded
from sim.plugins.modules import fingerprint
from sim.plugins.plugin import AnyPlugin
from sim.running.edits import ChangeSetting
from sim.storage.compatibility import ENGINE
from sim.storage.manifest import Manifest

# Built-in settings have taken these names since, so users had to rename their own settings.
_TAKEN_NAMES = {"slip", "step_reward", "random_starts", "regrow", "own_condition", "stranding_ends"}


def upgrade_manifest(old: dict[str, Any]) -> dict[str, Any]:
    """Return the same run in the shape of format 2. Its `format` and states stay as they are."""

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


def upgrade_code(manifest: Manifest, loaded: Iterable[AnyPlugin]) -> None:
    """Update the manifest's description of each user's class, so that today's class matches it.

    Two changes that users had to make are accepted: renaming a setting whose name was taken, and
    turning whole numbers in a learner's memory into floats.
    """
    for plugin in loaded:
        saved, keeps = manifest.scenario["code"][plugin.name], plugin.identity()["keeps"]
        # Format 1 hashed only the class's own file, without the modules that the file imports.
        if isinstance(plugin, Loaded) and saved["sha256"] == fingerprint(plugin.sources[:1]):
            saved["sha256"] = plugin.fingerprint
        *old_names, saved["memory"] = saved["keeps"].split("; ")
        *new_names, memory = keeps.split("; ")
        renamed = {old: new for old, new in zip(old_names, new_names, strict=False) if old != new}
        same_memory = _as_floats(saved["memory"]) == _as_floats(memory)
        if same_memory and len(old_names) == len(new_names) and renamed.keys() <= _TAKEN_NAMES:
            saved["keeps"] = keeps
            for old, new in renamed.items():
                _rename_setting(manifest, old, new)


def _as_floats(memory: str) -> str:
    return memory.replace("'<i8'", "'<f8'")


def _rename_setting(manifest: Manifest, old: str, new: str) -> None:
    for settings in manifest.scenario["settings"], *manifest.scenario["agents"].values():
        if old in settings:
            settings[new] = settings.pop(old)
    for stored in manifest.edits:
        if isinstance(stored.edit, ChangeSetting) and stored.edit.name == old:
            stored.edit = replace(stored.edit, name=new)
