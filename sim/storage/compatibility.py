"""Whether the rules and the code at hand would replay a saved run as it went."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import partial
from types import FunctionType
from typing import Any

from sim.compiling.primitives import setting_of
from sim.compiling.sources import file_of, is_users, names_in, reachable
from sim.engine.layout import FULL_VIEW
from sim.learners.base import VIEW
from sim.plugins.loading import Loaded
from sim.plugins.modules import fingerprint
from sim.plugins.plugin import AnyPlugin
from sim.running.edits import ChangeSetting, Edit, SetStrategy, SwapLearner
from sim.running.simulation import Simulation
from sim.scenarios.scenario import Scenario
from sim.storage.version_1_worlds import OWN_WORLDS, OWN_WORLDS_VERSION, in_saved_world
from sim.support.errors import UserError
from sim.support.settings import Value

ENGINE = "engine"
# Raise this when a change to the engine itself gives other runs. Each plug-in has its own.
ENGINE_RULES_VERSION = 1


class RefusalError(UserError):
    """The file may be whole, but is not for this version or this code to open."""


def rules_of(scenario: Scenario, names: Iterable[str] | None = None) -> dict[str, int]:
    """Return the version of the engine, of the world, and of all or some of the other rules."""
    others: dict[str, AnyPlugin] = {**scenario.learners, **scenario.adaptations}
    found = {ENGINE: ENGINE_RULES_VERSION, scenario.world_name: scenario.world_class.rules_version}
    if not scenario.world_plugin.built_in:
        found[OWN_WORLDS] = 1 if scenario.earlier_world else OWN_WORLDS_VERSION
    return found | {
        name: others[name].rules_version for name in (others if names is None else names)
    }


def names_used(states: Sequence[Simulation], edits: Iterable[Edit]) -> set[str]:
    """Return the learners and strategies that have had a part in a run."""
    names = {edit.learner for edit in edits if isinstance(edit, SwapLearner)}
    names = {states[0].scenario.find_learner(name).name for name in names}
    names |= {edit.adaptation for edit in edits if isinstance(edit, SetStrategy)}
    for simulation in states:
        for agent in range(len(simulation.agents)):
            names |= {simulation.learner(agent).name, simulation.adaptation(agent)}
    return names - {""}


def under_saved_rules(
    scenario: Scenario, then: Mapping[str, int], edits: Iterable[Edit]
) -> tuple[Scenario, dict[str, int]]:
    """Set a run's world and learners to follow the rules that it was saved under, where they can.

    Return the scenario, and the versions that the run then counts as having.
    """
    swaps = (scenario.find_learner(each.learner) for each in edits if isinstance(each, SwapLearner))
    scenario, versions = in_saved_world(scenario, then), {OWN_WORLDS: 1, **then}
    for learner in {*swaps, *(scenario.learners[plan.learner] for plan in scenario.agents)}:
        settings = learner.code.earlier_rules.get(then.get(learner.name, then[ENGINE]))
        if settings is not None:
            versions[learner.name] = learner.rules_version
            for name, value in settings.items():
                if scenario.default(name, learner.name) != value:
                    scenario = scenario.with_setting(name, value)
    return scenario, versions


def mended_rules(then: Mapping[str, int], now: Mapping[str, int]) -> str:
    """Say whose rules have been mended. Format 1 kept one version for all, under the engine."""
    old = {name: then.get(name, then[ENGINE]) for name in now}
    if any(old[name] > version for name, version in now.items()):
        raise RefusalError("a newer symbiolab saved this run. Upgrade to open it.")
    mended = [name for name, version in now.items() if old[name] < version]
    return f"A rule of {' and '.join(mended)} has been mended" if mended else ""


def _first_fingerprint(plugin: AnyPlugin) -> str:
    """Return the hash that format 1 kept of a user's code, which left out imported modules."""
    return fingerprint(plugin.sources[:1]) if isinstance(plugin, Loaded) else plugin.fingerprint


def changed_code(
    code: Mapping[str, Any], loaded: Sequence[AnyPlugin], *, format_1: bool
) -> list[str]:
    """Return the names of users' classes that have changed. Refuse one that keeps other things."""
    changed = []
    for plugin in loaded:
        then, now = code[plugin.name], plugin.identity()
        if then["keeps"] != now["keeps"]:
            raise RefusalError(
                f"{plugin.name} declares other tables, memory or settings than when this run "
                f"was saved. Give --{plugin.kind} the version that it was saved with."
            )
        if then["sha256"] != (_first_fingerprint(plugin) if format_1 else now["sha256"]):
            changed.append(plugin.name)
    return changed


def mended_since_format_1(states: Sequence[Simulation], edits: Sequence[Edit]) -> str:
    """Say what has been mended, among the rules that gave other runs only on some settings."""
    if _read_other_rewards(states, edits):
        return "What step.rewards holds has been mended"
    changes = [(edit.name, edit.value) for edit in edits if isinstance(edit, ChangeSetting)]
    for name in sorted(names_used(states, edits).intersection(states[0].learners)):
        for mind in (mind for each in states for mind in each.state.minds(name)):
            now = partial(setting_of, mind)
            ever = [now, *(partial(_changed, now, dict([change])) for change in changes)]
            if any(map(states[0].learners[name].code.was_mended_for, ever)):
                return f"A rule of {name} has been mended, for these settings,"
    return ""


def _changed(now: Callable[[str], Value], change: Mapping[str, Value], name: str) -> Value:
    return change[name] if name in change else now(name)


def _read_other_rewards(states: Sequence[Simulation], edits: Iterable[Edit]) -> bool:
    """Say whether a format-1 run's learner read `step.rewards` when that gave the caused ones."""
    recredited = any(isinstance(edit, ChangeSetting) and edit.name == "credit" for edit in edits)
    for plugin in (each for each in states[0].scenario.loaded if _reads(each, "rewards")):
        minds = (mind for each in states for mind in each.state.minds(plugin.name))
        if recredited or any(mind.counts_caused for mind in minds):
            return True
    return False


def rules_in_play(scenario: Scenario) -> dict[str, int]:
    """Return the versions of the rules that a run with no edits uses."""
    names = {name for plan in scenario.agents for name in (plan.learner, plan.adaptation) if name}
    found = rules_of(scenario, sorted(names))  # workers compare this as text
    if OWN_WORLDS in found and not _differs_from_first_worlds(scenario):
        found[OWN_WORLDS] = 1
    for name in names.intersection(scenario.learners):
        found[name] = _earliest_version(scenario, name)
    for agent, plan in enumerate(scenario.agents):
        caused = scenario.value("credit", agent) == "caused"
        if caused and _reads(scenario.learners[plan.learner], "rewards"):
            found["step.rewards"] = 2
        if scenario.learners[plan.learner].code.was_mended_for(
            partial(scenario.value, agent=agent)
        ):
            found[f"{plan.learner} on these settings"] = 2
    return found


def _differs_from_first_worlds(scenario: Scenario) -> bool:
    """Say whether what has been mended in all users' worlds has a part in this scenario's runs."""
    world = scenario.world
    if _reads(scenario.world_plugin, "nearest") and not world.ties_in_reading_order:
        return True
    return not world.plan.sensing.views[FULL_VIEW] and any(
        scenario.learners[plan.learner].code.tables == "one"
        and VIEW.name not in {**scenario.settings, **plan.settings}
        for plan in scenario.agents
    )


def _earliest_version(scenario: Scenario, learner: str) -> int:
    """Return the first version of a learner's rules that gives this scenario's runs."""
    code = scenario.learners[learner].code
    users = [agent for agent, plan in enumerate(scenario.agents) if plan.learner == learner]
    alike = (
        version
        for version, settings in code.earlier_rules.items()
        if all(
            scenario.value(name, agent) == settings[name] for name in settings for agent in users
        )
    )
    return min(alike, default=code.rules_version)


def _reads(plugin: AnyPlugin, name: str) -> bool:
    """Say whether a user's class has an attribute or global of this name in its code."""
    functions = (each for each in reachable(plugin.code) if isinstance(each, FunctionType))
    theirs = (each for each in functions if is_users(file_of(each)))
    return not plugin.built_in and any(name in names_in(each.__code__) for each in theirs)
