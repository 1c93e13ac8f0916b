"""A sweep can vary how many agents there are, and how many have one strategy or one learner."""

from dataclasses import replace

from sim.engine.layout import MAX_AGENTS
from sim.experiments.design.conditions import first_group
from sim.running.transfer import with_population
from sim.scenarios.scenario import PRETRAINED, AgentPlan, Scenario
from sim.strategies.weights import EVERYDAY_NAMES, MUTUALISM, SELFISH
from sim.support.errors import UserError, counted
from sim.support.settings import Setting
from sim.worlds.contract.population import POPULATION


def targets(scenario: Scenario) -> dict[str, Setting]:
    """Return the population, and then the count of each learner and strategy, by name.

    A user's own setting with one of these names keeps it.
    """
    in_mix = {name: Setting(name, "", 0, 0, MAX_AGENTS) for name in _counted(scenario)}
    found = {POPULATION.name: POPULATION} | in_mix
    return {name: each for name, each in found.items() if name not in scenario.catalog}


def counts_a_strategy(scenario: Scenario, target: str) -> bool:
    return target in targets(scenario) and _counted(scenario).get(target) in scenario.strategies


def with_count(scenario: Scenario, target: str, count: int) -> Scenario:
    """Return the scenario with one of the `targets` set.

    The first `count` agents get the strategy or learner. The rest share out the others that the
    scenario has, in the same proportions.
    """
    if target == POPULATION.name:
        return _with_population(scenario, count)
    name, size = _counted(scenario)[target], len(scenario.agents)
    if count > size:
        raise UserError(f"{target}={count} does not fit {counted(size, 'agent')}. Lower it.")
    mix = _with_learner if name in scenario.learners else _with_strategy
    return replace(scenario, agents=tuple(mix(scenario, name, count)))


def _counted(scenario: Scenario) -> dict[str, str]:
    """Return each learner and strategy, by the name of its count."""
    words = {name: EVERYDAY_NAMES.get(name, name) for name in scenario.strategies}
    words = {name: name for name in scenario.learners} | words
    return {f"count_{word.replace('-', '_')}": name for name, word in words.items()}


def _with_population(scenario: Scenario, count: int) -> Scenario:
    saved = [each for each in scenario.starts.values() if each.source != PRETRAINED]
    if saved and count != len(scenario.agents):
        raise UserError(
            f"the agents from {saved[0].name} would lose what they learned. "
            "Give one population with --population, or start from pretrained."
        )
    return with_population(scenario, count)


def _spread(agents: list[int], count: int) -> list[int]:
    """Return `count` of these agents, evenly spaced, with repeats if need be."""
    return [agents[(2 * place + 1) * len(agents) // (2 * count)] for place in range(count)]


def _with_learner(scenario: Scenario, name: str, count: int) -> list[AgentPlan]:
    plans = scenario.agents
    members = [agent for agent, plan in enumerate(plans) if plan.learner == name]
    rest = [agent for agent in range(len(plans)) if agent not in members]
    if not rest and count < len(plans):
        raise UserError(f"all agents have {name}. Give the rest another learner with --learner.")
    learners = [name] * count + [plans[each].learner for each in _spread(rest, len(plans) - count)]
    # What an agent brings is of use only to the learner that learned it.
    return [
        replace(plan, learner=learner, start=plan.start_for(learner))
        for plan, learner in zip(plans, learners, strict=True)
    ]


def _with_strategy(scenario: Scenario, name: str, count: int) -> list[AgentPlan]:
    plans, size = scenario.agents, len(scenario.agents)

    def has_it(agent: int) -> bool:
        return name in (first_group(scenario, agent), plans[agent].adaptation)

    def playing(agent: int, strategy: str) -> AgentPlan:
        weights, adaptation = scenario.read_strategy(strategy, agent)
        had = plans[agent].adaptation  # One that only copies weights, as imitation does, is kept.
        kept = "" if had in (name, first_group(scenario, agent)) else had
        return replace(plans[agent], strategy=weights, adaptation=adaptation or kept)

    def copying(agent: int, model: int) -> AgentPlan:
        weights = scenario.stance(model).weights(agent, size)
        return replace(plans[agent], strategy=weights, adaptation=plans[model].adaptation)

    members = [playing(agent, name) for agent in range(count)]
    if rest := [agent for agent in range(size) if not has_it(agent)]:
        return members + list(map(copying, range(count, size), _spread(rest, size - count)))
    opposite = MUTUALISM if name == SELFISH else SELFISH
    return members + [playing(agent, opposite) for agent in range(count, size)]
