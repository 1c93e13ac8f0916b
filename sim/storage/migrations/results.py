"""Reads old results folders.

Release 0.1.0 hashed states in another way, and kept a curve only for the main measure. In format 1,
a condition's key depended on the user's source code, and a run had no stamp of its rules and code.
"""

from collections.abc import Mapping, Sequence
from typing import Any, Protocol

import numpy as np

from sim.engine.curves import Floats
from sim.scenarios.scenario import Scenario

FIRST_RELEASE = "0.1.0"
OTHER_DIGESTS_NOTICE = "Runs stored by 0.1.0 keep its digests, so their commands print others."


class RunWithCurve(Protocol):
    @property
    def steps(self) -> int: ...
    @property
    def curve(self) -> Floats: ...


def same_without_digest(new: RunWithCurve, stored: RunWithCurve) -> bool:
    """Return whether a new run repeats a stored run whose digest cannot be compared."""
    return new.steps == stored.steps and np.allclose(new.curve, stored.curve)


def main_curves_only(main: str, part_names: Sequence[str], parts: Floats) -> dict[str, Floats]:
    """Return the curves of the main measure and of its `parts`, shaped (seeds, points, parts)."""
    return {main: parts.sum(axis=2)} | {name: parts[..., at] for at, name in enumerate(part_names)}


class KeyedCondition(Protocol):
    """What this module needs of an experiment's `Condition`, which it may not import."""

    @property
    def scenario(self) -> Scenario: ...
    @property
    def key(self) -> str: ...
    @property
    def stamp(self) -> str: ...
    @property
    def rules(self) -> Mapping[str, int]: ...
    def key_with(self, code: Mapping[str, object]) -> str: ...


def upgrade_conditions(
    held: Sequence[dict[str, Any]], wanted: Sequence[KeyedCondition], *, same_rules: bool
) -> dict[str, tuple[str, str]]:
    """Give the conditions `held` in a folder today's keys. Return {old key: (key, stamp)}.

    The stamp is empty unless the runs were surely made by today's rules and code. The folder kept
    one number for the rules of all its conditions, so `same_rules` counts only if the `wanted`
    conditions are exactly those held.
    """
    by_key, found = {each["key"]: each for each in held}, dict[str, KeyedCondition]()
    tables = {repr(code): code for each in held if (code := each["scenario"].get("code"))}
    for condition in wanted:
        names = {each.name for each in condition.scenario.loaded}
        for code in [each for each in tables.values() if each.keys() == names] or [{}]:
            if code.keys() == names and (old := condition.key_with(code)) in by_key:
                found[old] = condition
    same_rules = same_rules and len(found) == len(by_key) == len({each.key for each in wanted})
    upgraded = {}
    for old, condition in found.items():
        same_code = sources(by_key[old]["scenario"]) == sources(condition.scenario.to_document())
        never_changed = max(condition.rules.values()) == 1
        sure = same_code and (same_rules or never_changed)
        upgraded[old] = condition.key, condition.stamp if sure else ""
    for each in held:
        if each["key"] in found:
            each["key"] = found[each["key"]].key
    return upgraded


def sources(scenario: Mapping[str, Any]) -> dict[str, str]:
    """Return the hash of each of the users' classes that a scenario's document names."""
    return {name: each["sha256"] for name, each in scenario.get("code", {}).items()}
