"""Starting again from a run: with its set-up alone, or with what it learned, on other terms."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from sim.compiling.fields import Role
from sim.compiling.primitives import SETTING_PREFIX
from sim.compiling.records import Record, fields_of
from sim.engine.layout import AGENT_NAMES, NONE
from sim.engine.tables import build_tables, visited_rows
from sim.learners.building import learner_settings
from sim.plugins.failures import running_code_of
from sim.plugins.plugin import AnyPlugin
from sim.running.simulation import Simulation
from sim.running.state import adaptation_number, set_weights
from sim.running.views import carried_rows, new_table_number
from sim.scenarios.reading import read_map
from sim.scenarios.scenario import AgentPlan, Scenario
from sim.strategies.weights import Weights, stance_of
from sim.support.settings import Value
from sim.worlds.maps import Map


def current_scenario(simulation: Simulation) -> Scenario:
    """Return the scenario with the learners, strategies and settings now in use."""
    scenario, agents = simulation.scenario, range(len(simulation.agents))
    plans = (
        replace(plan, learner=simulation.learner(agent).name, strategy=None, adaptation="")
        for agent, plan in enumerate(scenario.agents)
    )
    scenario = fresh = replace(scenario, agents=tuple(plans))
    for agent in agents:
        if adaptation := simulation.adaptation(agent):
            scenario = scenario.with_strategy(agent, *scenario.read_strategy(adaptation, agent))
        elif simulation.weights(agent) != fresh.weights(agent):
            # The usual one is left open, so that another learner would get its own.
            scenario = scenario.with_strategy(agent, simulation.weights(agent))
    for name in scenario.world_settings:
        if (value := simulation.value(name)) != fresh.value(name):
            scenario = scenario.with_setting(name, value)
    for agent in agents:
        for setting in learner_settings(simulation.learner(agent).code):
            value = simulation.value(setting.name, agent)
            decays = setting.scheduled and simulation.value(f"{setting.name}_decay", agent) != 1
            if value != fresh.value(setting.name, agent) and not decays:
                scenario = scenario.with_setting(f"{AGENT_NAMES[agent]}.{setting.name}", value)
    return scenario


def with_map(scenario: Scenario, picture: Map) -> Scenario:
    """Return the scenario on another map. An agent that the map adds learns as the last does."""
    scenario, picture = scenario.without_starts(), read_map(str(picture), scenario.world_plugin)
    count, plans = len(picture.starts), list[AgentPlan]()
    for agent in range(count):
        model = min(agent, len(scenario.agents) - 1)
        plan = scenario.agents[model]
        plans.append(
            replace(plan, strategy=plan.strategy and resized(plan.strategy, model, agent, count))
        )
    return replace(scenario, map=picture, agents=tuple(plans), description="")


def with_code(scenario: Scenario, plugin: AnyPlugin) -> Scenario:
    """Return the scenario with a new version of a class, and the settings that still hold."""
    scenario = scenario.without_starts()
    loaded = [plugin if each.name == plugin.name else each for each in scenario.loaded]
    changed = replace(scenario, loaded=(), earlier_world=None).with_loaded(loaded)

    def kept(settings: Mapping[str, Value]) -> dict[str, Value]:
        known = {name: changed.catalog[name] for name in settings if name in changed.catalog}
        return {name: setting.parse(settings[name]) for name, setting in known.items()}

    plans = (
        replace(
            each,
            settings=kept(each.settings),
            adaptation=each.adaptation * (each.adaptation in changed.adaptations),
        )
        for each in changed.agents
    )
    picture = read_map(str(changed.map), changed.world_plugin)
    return replace(changed, map=picture, agents=tuple(plans), settings=kept(changed.settings))


def lost_tables(simulation: Simulation, scenario: Scenario) -> int:
    """Return how many tables with anything in them would not fit `scenario`."""
    rows = simulation.state.tables.rows[: simulation.state.tables.used]
    numbers = np.unique(rows["table"][rows["visits"] > 0]).tolist()
    return sum(new_table_number(each, simulation.scenario, scenario) == NONE for each in numbers)


def carried_over(simulation: Simulation, scenario: Scenario) -> Simulation:
    """Return the run in `scenario`, with all that it has learned which still fits.

    With the same world and map, the episode goes on. Otherwise a new one begins.
    """
    moved, before = Simulation(scenario, simulation.seed), simulation.scenario
    old, new = simulation.state, moved.state
    both = min(len(old.agents), len(new.agents))
    same_world = (before.world_plugin.code, before.map) == (
        scenario.world_plugin.code,
        scenario.map,
    )
    if same_world:
        for part in "world", "agents", "cells":
            new.part(part)[:] = old.part(part)
        del new.world  # its links were overwritten
    for name in "stream", "step", "episode", "moves", "_leanings":
        new.world[name] = old.world[name]
    new.turns["stream"][:both] = old.turns["stream"][:both]
    for part in old.blueprint.kinds.keys() & new.blueprint.kinds.keys():
        if part.startswith(("learners/", "strategies/")):
            for source, target in zip(old.records(part), new.records(part), strict=False):
                _copy_fields(source, target)
    for name in before.learners:
        for agent in range(both):
            _carry_mind(simulation, moved, name, agent)
            if not same_world:
                with running_code_of(name):
                    new.memories(name)[agent].adapt_to_map(new.world)
    _carry_curves(simulation, moved, both)
    new.tables = build_tables(carried_rows(visited_rows(old.tables), before, scenario))
    moved.kept_plain = simulation.kept_plain & {
        each.name for each in scenario.loaded if each in before.loaded
    }
    moved.refresh()
    return moved


def _carry_mind(old: Simulation, new: Simulation, learner: str, agent: int) -> None:
    source, target = (each.state.minds(learner)[agent] for each in (old, new))
    before = {each.name: each for each in learner_settings(old.learners[learner].code)}
    for setting in learner_settings(new.learners[learner].code):
        if before.get(setting.name) == setting:  # else the new declaration's default holds
            target[SETTING_PREFIX + setting.name] = source[SETTING_PREFIX + setting.name]
    target.episodes, target.last_step = source.episodes, source.last_step
    target.aim = source.aim if source.aim < new.world.goal_count else NONE
    weights = tuple(source.weights.tolist()[: len(old.agents)])
    set_weights(target, resized(weights, agent, agent, len(new.agents)))
    name = "" if source.strategy == NONE else list(old.scenario.adaptations)[source.strategy]
    target.strategy = adaptation_number(new.scenario, name * (name in new.scenario.adaptations))


def _copy_fields(source: Record, target: Record) -> None:
    had = fields_of(type(source))
    for name, each in fields_of(type(target)).items():
        alike = name in had and (had[name].dtype, had[name].shape) == (each.dtype, each.shape)
        if alike and each.role is Role.STATE:
            target[name] = source[name]


def _carry_curves(old: Simulation, new: Simulation, both: int) -> None:
    for table in "curve", "recent":
        source, target = (each.state.columns(getattr(each.state, table)) for each in (old, new))
        target.steps[:], target.score[:, :both] = source.steps, source.score[:, :both]
        target.earned[:, :both, :both] = source.earned[:, :both, :both]
        for name in source.tallies.keys() & target.tallies.keys():
            target.tallies[name][:, :both] = source.tallies[name][:, :both]


def resized(weights: Weights, owner: int, agent: int, count: int) -> Weights:
    return weights if len(weights) == count else stance_of(weights, owner).weights(agent, count)
