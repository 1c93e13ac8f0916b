"""Agents with the pretrained network need no training, so the window treats them apart."""

from sim.running.simulation import Simulation
from sim.scenarios.pretrained import LEARNER
from sim.scenarios.scenario import Scenario
from sim.storage.pretrained import is_pretrained


def uses_pretrained(simulation: Simulation, agent: int) -> bool:
    return simulation.learner(agent).name == LEARNER and is_pretrained(simulation.scenario, agent)


def all_use_pretrained(simulation: Simulation) -> bool:
    scenario, everyone = simulation.scenario, range(len(simulation.agents))
    alike = list(simulation.state.users()) == [LEARNER]
    return alike and all(is_pretrained(scenario, agent) for agent in everyone)


def pretrained_agents(set_up: Scenario) -> tuple[int, ...]:
    users = (agent for agent, plan in enumerate(set_up.agents) if plan.learner == LEARNER)
    return tuple(agent for agent in users if is_pretrained(set_up, agent))


def sampled_episodes(set_up: Scenario) -> int:
    """Return how long a set-up's seeds run. With nothing to train, that is as long as a result."""
    if len(pretrained_agents(set_up)) < len(set_up.agents):
        return set_up.episodes
    return min(int(set_up.value("outcome_episodes")), set_up.episodes)
