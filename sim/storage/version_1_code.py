"""Some learners of format 1 must be mended to run today. Their runs open with the mended class."""

from collections.abc import Iterable
from dataclasses import replace

from sim.plugins.plugin import AnyPlugin
from sim.running.edits import ChangeSetting
from sim.storage.manifest import Manifest

_SINCE_TAKEN = (
    "slip",
    "step_reward",
    "random_starts",
    "regrow",
    "own_condition",
    "stranding_ends",
)


def fit_mended_code(manifest: Manifest, loaded: Iterable[AnyPlugin]) -> None:
    """Allow for a setting that had to be renamed, and for whole-number memory made fractional."""
    for plugin in loaded:
        code, keeps = manifest.scenario["code"][plugin.name], plugin.identity()["keeps"]
        (*old, code["memory"]), (*new, memory) = code["keeps"].split("; "), keeps.split("; ")
        renamed = {then: now for then, now in zip(old, new, strict=False) if then != now}
        alike = len(old) == len(new) and _as_floats(code["memory"]) == _as_floats(memory)
        if alike and renamed.keys() <= set(_SINCE_TAKEN):
            code["keeps"] = keeps
            for then, now in renamed.items():
                _rename(manifest, then, now)


def _as_floats(memory: str) -> str:
    return memory.replace("'<i8'", "'<f8'")


def _rename(manifest: Manifest, then: str, now: str) -> None:
    for settings in manifest.scenario["settings"], *manifest.scenario["agents"].values():
        if then in settings:
            settings[now] = settings.pop(then)
    for stored in manifest.edits:
        if isinstance(stored.edit, ChangeSetting) and stored.edit.name == then:
            stored.edit = replace(stored.edit, name=now)
