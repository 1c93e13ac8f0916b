"""Lets a saved run go on under earlier rules, and tells which runs each change of rules affects."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from types import FunctionType

from sim.compiling.primitives import setting_of
from sim.compiling.reflection import file_of, is_users, names_in, reachable
from sim.engine.layout import FULL_VIEW, LearnerState
from sim.learners.contract.base import VIEW, Learner
from sim.plugins.built_in import LEARNERS
from sim.plugins.plugin import AnyPlugin
from sim.records.record import extended
from sim.running.edits import ChangeSetting, Edit, SwapLearner
from sim.running.simulation import Simulation
from sim.scenarios.scenario import Scenario
from sim.storage.compatibility import ENGINE, OWN_WORLDS, names_used, rules_of
from sim.support.memo import memoized
from sim.support.settings import Value
from sim.worlds.commons.world import Commons
from sim.worlds.contract.building import AnyWorld

_EARLIER_TEAM_SETTINGS = {1: {"own_condition": False, "stranding_ends": False}}
# Since format 1, a pooling `team` learns more cautiously if a setting is above its limit here.
_TEAM_LIMITS = {"alpha": 0.25, "gamma": 0.97, "epsilon": 0.1}


class _FirstCommons(Commons):
    """Apples grow back only while their grove has some left."""

    rules_version = 1
    ties_in_reading_order = True

    def _grow(self, cell: int, grove: int) -> None:
        """Count a new apple at once, so that it raises the chances of the trees after it."""
        self.put(cell, "apple")
        self.grove_apples[grove] += 1


def under_saved_rules(
    scenario: Scenario, saved: Mapping[str, int], edits: Iterable[Edit]
) -> tuple[Scenario, dict[str, int]]:
    """Make a scenario follow the `saved` versions of its rules, as far as those are still kept.

    Also return the versions to compare with today's. A rule that was brought back counts as equal.
    """
    learners = {scenario.learners[plan.learner] for plan in scenario.agents}
    swaps = (edit for edit in edits if isinstance(edit, SwapLearner))
    learners |= {scenario.find_learner(edit.learner) for edit in swaps}
    if _ran_in_first_world(scenario, saved):
        scenario = replace(scenario, earlier_world=_first_world)
    versions = {OWN_WORLDS: 1, **saved}
    for learner in learners:
        settings = earlier_settings(learner.code).get(saved.get(learner.name, saved[ENGINE]))
        if settings is not None:
            versions[learner.name] = learner.rules_version
            for name, value in settings.items():
                if scenario.default(name, learner.name) != value:
                    scenario = scenario.with_setting(name, value)
    return scenario, versions


def earlier_settings(learner: type[Learner]) -> Mapping[int, Mapping[str, Value]]:
    """Return the settings that bring back each earlier version of our learner or a user's."""
    return _EARLIER_TEAM_SETTINGS if is_team(learner) else learner.earlier_rules


def is_team(learner: type[Learner]) -> bool:
    return issubclass(learner, LEARNERS["team"].code)


def _ran_in_first_world(scenario: Scenario, saved: Mapping[str, int]) -> bool:
    world = scenario.world_plugin
    if world.built_in:
        return world.code is Commons and saved.get(world.name) == _FirstCommons.rules_version
    return saved.get(OWN_WORLDS, 1) == 1


@memoized
def _first_world(world: type[AnyWorld]) -> type[AnyWorld]:
    """Return the first version of the commons, or of a user's world.

    In a user's world, `nearest` then broke ties in reading order, and a learner with one table had
    the full view even if that view was empty.
    """
    if world is Commons:
        return _FirstCommons
    defaults = {**world.setting_defaults, VIEW.name: "full"}
    return extended(world, ties_in_reading_order=True, setting_defaults=defaults)


# Some changes affect only some runs. A saved run or a result that none affects stays valid.
_TEAM_LIMITS |= {"epsilon_decay": 0.999, "trace_decay": 0.95}
_TEAM_SETTINGS = ("pooling", *_TEAM_LIMITS)


def rules_in_play(scenario: Scenario) -> dict[str, int]:
    """Return the oldest version of each rule that gives the same runs of a scenario as today's."""
    names = {name for plan in scenario.agents for name in (plan.learner, plan.adaptation) if name}
    versions = rules_of(scenario, sorted(names))  # sorted, as workers compare the result as text
    if OWN_WORLDS in versions and not _differs_from_first_world(scenario):
        versions[OWN_WORLDS] = 1
    for name in names.intersection(scenario.learners):
        versions[name] = _oldest_equal_version(scenario, name)
    for agent, plan in enumerate(scenario.agents):
        learner = scenario.learners[plan.learner]
        if scenario.value("credit", agent) == "caused" and _mentions(learner, "rewards"):
            versions["step.rewards"] = 2
        if is_team(learner.code):
            settings = {name: scenario.value(name, agent) for name in _TEAM_SETTINGS}
            if _makes_team_cautious(settings):
                versions[f"{plan.learner} on these settings"] = 2
    return versions


def change_since_format_1(states: Sequence[Simulation], edits: Sequence[Edit]) -> str:
    """Return the words for a change that affects a run of format 1, or "" if there is none."""
    changes = [{edit.name: edit.value} for edit in edits if isinstance(edit, ChangeSetting)]
    if _read_caused_rewards(states, changes):
        return "What step.rewards holds has been mended"
    learners = states[0].learners
    teams = (name for name, learner in learners.items() if is_team(learner.code))
    for team in sorted(names_used(states, edits).intersection(teams)):
        for record in _learner_states(states, team):
            settings = {name: setting_of(record, name) for name in _TEAM_SETTINGS}
            if any(_makes_team_cautious(settings | change) for change in ({}, *changes)):
                return f"A rule of {team} has been mended, for these settings,"
    return ""


def _makes_team_cautious(settings: Mapping[str, Value]) -> bool:
    above = (float(settings[name]) > limit for name, limit in _TEAM_LIMITS.items())
    return bool(settings["pooling"]) and any(above)


def _read_caused_rewards(
    states: Sequence[Simulation], changes: Iterable[Mapping[str, Value]]
) -> bool:
    """Say whether a user's learner read `step.rewards` while `credit` could be "caused".

    In format 1, `step.rewards` then held only the rewards that the agent had caused.
    """
    credit_changed = any("credit" in change for change in changes)
    for plugin in states[0].scenario.loaded:
        if _mentions(plugin, "rewards"):
            records = _learner_states(states, plugin.name)
            if credit_changed or any(record.counts_caused for record in records):
                return True
    return False


def _learner_states(states: Sequence[Simulation], learner: str) -> Iterator[LearnerState]:
    for simulation in states:
        yield from simulation.state.learner_states(learner)


def _differs_from_first_world(scenario: Scenario) -> bool:
    """Say whether a user's world gives other runs than under the first rules for such worlds."""
    world = scenario.world
    if _mentions(scenario.world_plugin, "nearest") and not world.ties_in_reading_order:
        return True
    return not world.plan.sensing.views[FULL_VIEW] and any(
        scenario.learners[plan.learner].code.tables == "one"
        and VIEW.name not in {**scenario.settings, **plan.settings}
        for plan in scenario.agents
    )


def _oldest_equal_version(scenario: Scenario, learner: str) -> int:
    """Return the oldest version of a learner that behaves as today's does in this scenario."""
    code = scenario.learners[learner].code
    agents = [agent for agent, plan in enumerate(scenario.agents) if plan.learner == learner]
    for version, settings in sorted(earlier_settings(code).items()):
        if all(scenario.value(name, at) == settings[name] for name in settings for at in agents):
            return version
    return code.rules_version


def _mentions(plugin: AnyPlugin, name: str) -> bool:
    """Say whether the code of a user's class uses an attribute or a global with this name."""
    functions = (each for each in reachable(plugin.code) if isinstance(each, FunctionType))
    users_functions = (each for each in functions if is_users(file_of(each)))
    return not plugin.built_in and any(name in names_in(each.__code__) for each in users_functions)
