"""The worlds as they were before their rules were mended, for the runs that were saved then."""

from collections.abc import Mapping
from dataclasses import replace

from sim.compiling.records import extended
from sim.learners.base import VIEW
from sim.scenarios.scenario import Scenario
from sim.support.memo import memoized
from sim.worlds.building import AnyWorld
from sim.worlds.commons.world import Commons

# The name and version of the rules that users' worlds inherit. Under the first, `nearest` broke
# ties in reading order, and q had the full view even where that was empty.
OWN_WORLDS, OWN_WORLDS_VERSION = "own worlds", 2


class _FirstCommons(Commons):
    """Apples grow back only while their grove has some left."""

    rules_version = 1
    ties_in_reading_order = True

    def _grow(self, cell: int, grove: int) -> None:
        """Let a new apple raise the chances of the trees that come after it."""
        self.put(cell, "apple")
        self.grove_apples[grove] += 1


def in_saved_world(scenario: Scenario, then: Mapping[str, int]) -> Scenario:
    """Give a saved run's scenario the world that it ran in, going by its rules' versions."""
    plugin = scenario.world_plugin
    if plugin.built_in:
        earlier = plugin.code is Commons and then.get(plugin.name) == _FirstCommons.rules_version
    else:
        earlier = then.get(OWN_WORLDS, 1) == 1
    return replace(scenario, earlier_world=_first_version) if earlier else scenario


@memoized
def _first_version(code: type[AnyWorld]) -> type[AnyWorld]:
    if code is Commons:
        return _FirstCommons
    defaults = {**code.setting_defaults, VIEW.name: "full"}
    return extended(code, ties_in_reading_order=True, setting_defaults=defaults)
