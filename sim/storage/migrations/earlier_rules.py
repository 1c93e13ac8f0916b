"""Lets a saved run go on under the earlier rules of its world and its learners."""

from collections.abc import Iterable, Mapping
from dataclasses import replace

from sim.learners.contract.base import VIEW, Learner
from sim.plugins.built_in import LEARNERS
from sim.records.record import extended
from sim.running.edits import Edit, SwapLearner
from sim.scenarios.scenario import Scenario
from sim.storage.compatibility import ENGINE, OWN_WORLDS
from sim.support.memo import memoized
from sim.support.settings import Value
from sim.worlds.commons.world import Commons
from sim.worlds.contract.building import AnyWorld

_EARLIER_TEAM_SETTINGS = {1: {"own_condition": False, "stranding_ends": False}}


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
    learners |= {
        scenario.find_learner(edit.learner) for edit in edits if isinstance(edit, SwapLearner)
    }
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
    """Return the settings that make a learner behave as each earlier version of it did.

    A user's learner can declare them itself, as `earlier_rules`.
    """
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
