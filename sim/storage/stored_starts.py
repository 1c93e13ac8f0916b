"""A saved run holds each warm start as a state of its home, in which no other agent has learned.

So it needs none of the runs that it began from, and a start is checked as any state is.
"""

from collections.abc import Callable, Iterable, Sequence

from sim.running.simulation import Simulation
from sim.running.warm_starts import warm_start
from sim.scenarios.reading import read_scenario
from sim.scenarios.scenario import Scenario
from sim.storage.manifest import StoredStart
from sim.storage.ranges import require
from sim.storage.stored_state import restore, store, unpacked


def store_starts(scenario: Scenario) -> tuple[list[StoredStart], dict[str, Iterable[bytes]]]:
    """Return what the manifest says of each start, and their members."""
    starts = []
    members: dict[str, Iterable[bytes]] = {}
    for agent, start in scenario.starts.items():
        facts, files = store(Simulation(start.home.with_plan(agent, start=start)))
        home = start.home.to_document()
        starts.append(StoredStart(agent=agent, source=start.source, scenario=home, state=facts))
        members |= {_folder(agent) + name: data for name, data in files.items()}
    return starts, members


def with_stored_starts(
    scenario: Scenario,
    starts: Sequence[StoredStart],
    reader: Callable[[str], Callable[[str], bytes | None]],
) -> Scenario:
    """Give the scenario its starts. `reader` returns what reads the members of a folder."""
    for each in starts:
        code = [
            plugin for plugin in scenario.loaded if plugin.name in each.scenario.get("code", ())
        ]
        home = read_scenario(each.scenario, loaded=code)
        require(home.world_name == scenario.world_name, "starts")
        learned = restore(home, 0, unpacked(each.state, reader(_folder(each.agent))))
        scenario = scenario.with_plan(
            each.agent, start=warm_start(learned, each.agent, each.source)
        )
    return scenario


def _folder(agent: int) -> str:
    return f"starts/{agent}/"
