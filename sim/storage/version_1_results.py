"""A results folder of format 1 had users' source in its keys, and no stamp on its runs."""

from collections.abc import Mapping, Sequence
from typing import Any, Protocol

from sim.scenarios.scenario import Scenario


class Condition(Protocol):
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
    held: Sequence[dict[str, Any]], wanted: Sequence[Condition], *, same_rules: bool
) -> dict[str, tuple[str, str]]:
    """Give the `held` conditions today's keys. Return the key and stamp for each old key.

    The folder summed up all its rules in one number, so `same_rules` speaks only for the very same
    conditions. Runs get no stamp unless their rules and code are surely those of today.
    """
    by_key, found = {each["key"]: each for each in held}, dict[str, Condition]()
    tables = {repr(code): code for each in held if (code := each["scenario"].get("code"))}
    for condition in wanted:
        names = {each.name for each in condition.scenario.loaded}
        for code in [each for each in tables.values() if each.keys() == names] or [{}]:
            if code.keys() == names and (old := condition.key_with(code)) in by_key:
                found[old] = condition
    same_rules &= len(found) == len(by_key) == len({each.key for each in wanted})
    upgraded = {}
    for old, condition in found.items():
        same_code = sources(by_key[old]["scenario"]) == sources(condition.scenario.to_document())
        never_mended = max(condition.rules.values()) == 1
        sure = same_code and (same_rules or never_mended)
        upgraded[old] = condition.key, condition.stamp if sure else ""
    for each in held:
        each["key"] = found[each["key"]].key if each["key"] in found else each["key"]
    return upgraded


def sources(scenario: Mapping[str, Any]) -> dict[str, str]:
    """Return the hash of each of the users' classes that a scenario's document names."""
    return {name: each["sha256"] for name, each in scenario.get("code", {}).items()}
