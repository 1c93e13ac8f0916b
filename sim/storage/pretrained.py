"""The trained network that comes with each built-in world. pretraining.py makes them."""

from functools import cache

from sim.learners.contract.arrays import SHARED
from sim.running.alike import models
from sim.running.edits import Agents, UsePretrained
from sim.running.learner_arrays import array_fields, sharers
from sim.running.simulation import Simulation
from sim.scenarios.pretrained import (
    LEARNER,
    has_network,
    pretrained_path,
    shipped_start,
    usual_scenario,
)
from sim.scenarios.scenario import Scenario
from sim.storage.saved_runs import open_run


def has_pretrained(scenario: Scenario) -> bool:
    """Say whether a network comes with the scenario's world, and fits its settings."""
    if not (scenario.world_plugin.built_in and scenario.find_learner(LEARNER).built_in):
        return False
    usual = _usual_shapes(scenario.world_name)
    return all(_shapes(scenario, agent) == usual for agent in set(models(scenario)))


def is_pretrained(scenario: Scenario, agent: int) -> bool:
    """Say whether an agent's network started as the pretrained one, and was not forgotten since."""
    return has_network(scenario.agents[agent])


def pretrained_run(world: str) -> Simulation:
    """Return the run that holds a world's network."""
    return _opened(world).copy()


def to_pretrained(simulation: Simulation, agents: Agents) -> UsePretrained:
    """Return the edit that gives the world's network to agents, and to any who share theirs."""
    scenario, users = simulation.scenario, simulation.state.users().get(LEARNER, [])
    sharing = sharers(scenario, LEARNER).intersection([*agents, *users])
    reached = sharing.union(agents) if sharing.intersection(agents) else agents
    return UsePretrained.of(shipped_start(scenario.world_name), tuple(sorted(reached)))


@cache
def _opened(world: str) -> Simulation:
    return open_run(pretrained_path(world), check=False).timeline.simulation


@cache
def _usual_shapes(world: str) -> list[tuple[int, ...]]:
    return _shapes(usual_scenario(world, {}), 0)


def _shapes(scenario: Scenario, agent: int) -> list[tuple[int, ...]]:
    return [each.shape for each in array_fields(scenario, agent, LEARNER)[SHARED].values()]
