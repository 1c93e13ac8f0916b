"""The trained network that comes with each built-in world. pretraining.py makes them."""

from functools import cache
from pathlib import Path

import assets
from sim.learners.contract.arrays import SHARED
from sim.plugins.built_in import WORLDS
from sim.running.edits import Agents, UsePretrained
from sim.running.learner_arrays import array_fields, shares
from sim.running.simulation import Simulation
from sim.running.transfer import PRETRAINED, warm_start
from sim.scenarios.reading import load_scenario
from sim.scenarios.scenario import Scenario
from sim.storage.saved_runs import open_run
from sim.support.errors import UserError
from sim.support.files import RUN_SUFFIX

LEARNER = "neural"


def pretrained_path(world: str) -> Path:
    return Path(assets.__file__).with_name(PRETRAINED) / f"{world}{RUN_SUFFIX}"


def has_pretrained(scenario: Scenario) -> bool:
    """Say whether a network comes with the scenario's world, and fits its settings."""
    if not (scenario.world_plugin.built_in and scenario.find_learner(LEARNER).built_in):
        return False
    usual = _usual_shapes(scenario.world_name)
    return all(_shapes(scenario, agent) == usual for agent in range(len(scenario.agents)))


def is_pretrained(scenario: Scenario, agent: int) -> bool:
    """Say whether an agent's network started as the pretrained one, and was not forgotten since."""
    start = scenario.agents[agent].start
    return bool(start and start.source == PRETRAINED)


def pretrained_run(world: str) -> Simulation:
    """Return the run that holds a world's network."""
    if world not in WORLDS:
        raise UserError(
            f"only the built-in worlds have a {PRETRAINED} network. "
            f"Train one for {world}, with --learner {LEARNER} --set new_maps=true."
        )
    return _opened(world).copy()


def to_pretrained(simulation: Simulation, agents: Agents) -> UsePretrained:
    """Return the edit that gives the world's network to agents, and to any who share theirs."""
    scenario, everyone = simulation.scenario, range(len(simulation.agents))
    users = (
        each for each in everyone if each in agents or simulation.learner(each).name == LEARNER
    )
    sharers = {each for each in users if shares(scenario, each, LEARNER)}
    reached = sharers.union(agents) if sharers.intersection(agents) else agents
    start = warm_start(pretrained_run(scenario.world_name), 0)
    return UsePretrained.of(start, tuple(sorted(reached)))


@cache
def _opened(world: str) -> Simulation:
    return open_run(pretrained_path(world), check=False).timeline.simulation


@cache
def _usual_shapes(world: str) -> list[tuple[int, ...]]:
    return _shapes(load_scenario(world), 0)


def _shapes(scenario: Scenario, agent: int) -> list[tuple[int, ...]]:
    return [each.shape for each in array_fields(scenario, agent, LEARNER)[SHARED].values()]
