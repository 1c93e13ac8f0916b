"""Checks that a saved run would still go as it went: by its rules, its code, and a replay.

The engine and each world, learner and strategy have a version number, which a saved run stores.
"""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

from sim.history.snapshots import Snapshot
from sim.plugins.plugin import AnyPlugin
from sim.running.edits import Edit, SetStrategy, SwapLearner
from sim.running.simulation import Simulation
from sim.scenarios.scenario import Scenario
from sim.support.errors import UserError

# Raise this version when a change to the engine itself gives other runs.
ENGINE, ENGINE_RULES_VERSION = "engine", 1
# This stands for the rules that every user's world inherits from `World`.
OWN_WORLDS, OWN_WORLDS_VERSION = "own worlds", 2
TOO_NEW = "a newer symbiolab saved this run. Upgrade to open it."
LAST_STEPS = 1000
STEP_BUDGET = 5_000_000  # This many compiled steps take about a second.


class RefusalError(UserError):
    """A run is refused for a reason other than damage, such as its size or a newer format."""


def rules_of(scenario: Scenario, names: Iterable[str] | None = None) -> dict[str, int]:
    """Return the versions of the engine, the world, and the named (or all) other classes."""
    others: dict[str, AnyPlugin] = {**scenario.learners, **scenario.adaptations}
    world_version = scenario.world_class.rules_version
    versions = {ENGINE: ENGINE_RULES_VERSION, scenario.world_name: world_version}
    if not scenario.world_plugin.built_in:
        versions[OWN_WORLDS] = 1 if scenario.earlier_world else OWN_WORLDS_VERSION
    for name in others if names is None else names:
        versions[name] = others[name].rules_version
    return versions


def names_used(states: Sequence[Simulation], edits: Iterable[Edit]) -> set[str]:
    """Return the names of the learners and strategies that a run has used at any time."""
    swapped_in = {edit.learner for edit in edits if isinstance(edit, SwapLearner)}
    names = {states[0].scenario.find_learner(name).name for name in swapped_in}
    names |= {edit.adaptation for edit in edits if isinstance(edit, SetStrategy)}
    for simulation in states:
        for agent in range(len(simulation.agents)):
            names |= {simulation.learner(agent).name, simulation.adaptation(agent)}
    return names - {""}


def changed_rules(saved: Mapping[str, int], today: Mapping[str, int]) -> str:
    """Return the words for the rules that have changed since a run was saved, or "" if none has."""
    # A rule with no saved version has the engine's, as format 1 kept one version for all.
    old = {name: saved.get(name, saved[ENGINE]) for name in today}
    if any(old[name] > version for name, version in today.items()):
        raise RefusalError(TOO_NEW)
    changed = [name for name, version in today.items() if old[name] < version]
    return f"A rule of {' and '.join(changed)} has been mended" if changed else ""


def changed_code(saved: Mapping[str, Any], loaded: Iterable[AnyPlugin]) -> list[str]:
    """Return the names of the user's classes whose source has changed since a run was saved.

    Raise if a class's declared state has changed, as the saved state would not fit it.
    """
    changed = []
    for plugin in loaded:
        old, new = saved[plugin.name], plugin.identity()
        if old["keeps"] != new["keeps"]:
            raise RefusalError(
                f"{plugin.name} declares other tables, memory or settings than when this run "
                f"was saved. Give --{plugin.kind} the version that it was saved with."
            )
        if old["sha256"] != new["sha256"]:
            changed.append(plugin.name)
    return changed


# Checking by replay that the history leads to the stored states


def history_holds(
    states: Sequence[Snapshot], origins: int, present: Snapshot, *, in_full: bool
) -> bool:
    """Say whether replaying the edits from each state leads to the next state.

    Unless `in_full` is set, only the shortest stretches are replayed, up to the budget. With users'
    code, the last steps are always replayed, as the code may read a global or a file that changed.
    """
    left, own_code = STEP_BUDGET, bool(present.playhead.simulation.scenario.loaded)
    stretches = _stretches(states, origins)
    for start, end in sorted(stretches, key=lambda pair: pair[1].step - pair[0].step):
        left -= (end.step - start.step) * start.step_cost
        recent = 0 <= present.step - end.step < LAST_STEPS and end.fits(present.log)
        if (in_full or left >= 0 or (own_code and recent)) and not _leads_to(start, end):
            return False
    return True


def _stretches(states: Sequence[Snapshot], origins: int) -> Iterator[tuple[Snapshot, Snapshot]]:
    """Yield (start, end) for each state but the origins. `start` is the last state before it."""
    ordered = sorted(states, key=lambda each: (each.step, len(each.log)))
    for place, end in enumerate(ordered):
        past = [each for each in ordered[:place] if each.fits(end.log)]
        if past and end not in states[:origins]:
            yield past[-1], end


def _leads_to(start: Snapshot, end: Snapshot) -> bool:
    playhead = start.playhead.copy()
    try:
        playhead.advance(end.log, end.step - start.step, end.episodes + 1)
    except UserError:
        return False
    return playhead.simulation.digest() == end.playhead.simulation.digest()
