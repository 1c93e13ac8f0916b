"""Saves a scenario's warm starts, as states in which only the agents that bring them have learned.

So a file does not need the runs that its agents came from, and a start is checked like any state.
"""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from sim.running.learner_arrays import sharers
from sim.running.simulation import Simulation
from sim.running.warm_starts import same_arrays, warm_starts
from sim.scenarios.reading import read_scenario
from sim.scenarios.scenario import PRETRAINED, Scenario, WarmStart
from sim.storage.archive import Archive
from sim.storage.manifest import StoredStart
from sim.storage.migrations.leanings import with_leanings_moved
from sim.storage.state_checks import require
from sim.storage.stored_state import restore, unpacked

Seats = dict[int, int]  # for each of some agents, its seat in the state that holds its warm start


def start_groups(scenario: Scenario) -> list[Seats]:
    """Share out the agents that have warm starts among as few states as can hold those."""
    groups: list[tuple[Seats, dict[int, WarmStart]]] = []  # each with the start in each seat
    placed: dict[int, tuple[Seats, int]] = {}  # by the id of a start
    for agent, start in scenario.starts.items():
        if id(start) not in placed:
            seat = min(agent, len(start.learned_in.agents) - 1)
            # A state grows with its agents, so a crowd cannot afford one for each start.
            roomy = (it for it in groups if scenario.is_crowd and _can_join(start, seat, it[1]))
            if (group := next(roomy, None)) is None:
                groups.append(group := ({}, {}))
            group[1][seat], placed[id(start)] = start, (group[0], seat)
        seats, seat = placed[id(start)]
        seats[agent] = seat
    return [seats for seats, _ in groups]


def _can_join(start: WarmStart, seat: int, seated: dict[int, WarmStart]) -> bool:
    other = next(iter(seated.values()))
    if seat in seated or start.source != other.source or start.source == PRETRAINED:
        return False
    if start.learned_in is not other.learned_in and start.learned_in != other.learned_in:
        return False
    if start.learned_in.learners[start.learner].code.shared_tables:
        return np.array_equal(start.rows, other.rows) and same_arrays(start, other)
    return not sharers(start.learned_in, start.learner) or same_arrays(start, other)


def stored_start(
    scenario: Scenario, seats: Seats, add_state: Callable[[str, Simulation], dict[str, Any]]
) -> StoredStart:
    """Return the entry for one of the `start_groups`. `add_state` stores a state in a folder."""
    starts, first = scenario.starts, next(iter(seats))
    learned_in, plans = starts[first].learned_in, list(starts[first].learned_in.agents)
    for agent, seat in seats.items():
        plans[seat] = replace(plans[seat], start=starts[agent])
    return StoredStart(
        agent=first,
        seats=[] if seats == {first: first} else list(seats.items()),
        source=starts[first].source,
        scenario=learned_in.to_document(),
        state=add_state(f"starts/{first}", Simulation(replace(learned_in, agents=tuple(plans)))),
    )


def with_stored_starts(archive: Archive, scenario: Scenario) -> Scenario:
    """Return the scenario with the warm starts that the file holds."""
    plans = list(scenario.agents)
    for stored in archive.manifest.starts:
        code = [each for each in scenario.loaded if each.name in stored.scenario.get("code", ())]
        learned_in = read_scenario(stored.scenario, loaded=code)
        seats = dict(stored.seats) or {stored.agent: stored.agent}
        require(learned_in.world_name == scenario.world_name, "starts")
        require(max(seats) < len(plans) and max(seats.values()) < len(learned_in.agents), "starts")
        state = unpacked(stored.state, partial(archive.read, f"starts/{stored.agent}"))
        run = restore(learned_in, 0, with_leanings_moved(state))
        starts = warm_starts(run, sorted(set(seats.values())), stored.source)
        for agent, seat in seats.items():
            plans[agent] = replace(plans[agent], start=starts[seat])
    return replace(scenario, agents=tuple(plans))
