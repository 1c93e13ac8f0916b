"""Carries what agents have learned to another map, to edited code, or into another run."""

from collections.abc import Iterable, Mapping
from dataclasses import replace

import numpy as np

from sim.compiling.primitives import SETTING_PREFIX
from sim.engine.layout import AGENT_NAMES, NONE, party_count
from sim.engine.tables import build_tables, used_rows, visited_rows
from sim.learners.contract.building import learner_settings
from sim.plugins.failures import running_code_of
from sim.plugins.plugin import AnyPlugin
from sim.records.fields import Role
from sim.records.record import Record, Records, fields_of
from sim.running.alike import grouped, models
from sim.running.learner_arrays import (
    fill,
    learned_arrays,
    sharers,
    starting_arrays,
    user_of,
)
from sim.running.simulation import Simulation
from sim.running.state import adaptation_number, set_weights
from sim.running.table_keys import carried_rows, new_table_number
from sim.running.warm_starts import (
    warm_start,
    warm_starts,
    with_warm_starts,
)
from sim.scenarios.reading import read_map
from sim.scenarios.scenario import PRETRAINED, AgentPlan, Scenario
from sim.strategies.weights import Weights, stance_of
from sim.support.errors import UserError
from sim.support.settings import Value
from sim.worlds.contract.maps import Map
from sim.worlds.contract.population import POPULATION, with_letters_for

_FIRST = "_first_"  # This begins the names of the fields that say how a strategy was started.
_STRATEGY_SET_UP = _FIRST, SETTING_PREFIX


def current_scenario(simulation: Simulation) -> Scenario:
    """Return the scenario with the learners, strategies and settings now in use."""
    state, plans = simulation.state, list(simulation.scenario.agents)
    for name, agents in state.users().items():
        for agent in agents:
            plan = AgentPlan(name, None, plans[agent].settings, "", plans[agent].start)
            plans[agent] = plan.with_learner(name)
    scenario = fresh = replace(simulation.scenario, agents=tuple(plans))
    for name in scenario.world_settings:
        if (value := simulation.value(name)) != fresh.value(name):
            scenario = scenario.with_setting(name, value)
    keys = {name: state.setting_keys(name) for name in state.users()}
    values = (keys[plan.learner][agent] for agent, plan in enumerate(plans))
    for agents in grouped(zip(models(fresh), values, _strategy_keys(simulation), strict=True)):
        if changed := _changed_settings(simulation, fresh, agents[0]):
            for agent in agents:
                plans[agent] = replace(plans[agent], settings={**plans[agent].settings, **changed})
    weights, strategies = state.present("weights").tolist(), state.present("strategy").tolist()
    present = map(tuple, weights), strategies, _strategy_keys(simulation)
    for agents in grouped(zip(models(simulation.scenario), models(fresh), *present, strict=True)):
        strategy, adaptation = simulation.weights(agents[0]), simulation.adaptation(agents[0])
        if adaptation:
            strategy = _first_weights(simulation, agents[0])
        elif strategy == fresh.weights(agents[0]):
            continue  # A default strategy stays unset, so that another learner would get its own.
        for agent in agents:
            plan = plans[agent]
            plans[agent] = AgentPlan(plan.learner, strategy, plan.settings, adaptation, plan.start)
    return replace(scenario, agents=tuple(plans))


def _strategy_keys(simulation: Simulation) -> list[object]:
    """Return, for each agent, a key that differs if its adapting strategy is set up otherwise."""
    keys: list[object] = [None] * len(simulation.agents)
    numbers = simulation.state.present("strategy")
    for number, name in enumerate(simulation.scenario.adaptations):
        records = simulation.state.strategies(name)
        parts = (each for each in fields_of(records.kind) if each.startswith(_STRATEGY_SET_UP))
        table = np.column_stack([records[each] for each in parts])
        for agent in np.flatnonzero(numbers == number):
            keys[agent] = name, table[agent].tobytes()
    return keys


def _first_weights(simulation: Simulation, agent: int) -> Weights:
    """Return the weights that an agent had when it got the strategy that now adapts them."""
    scenario, name = simulation.scenario, simulation.adaptation(agent)
    plan, strategy = scenario.agents[agent], simulation.state.strategies(name)[agent]
    if agent < (count := strategy._first_count):  # An edit gave it the strategy.
        weights = tuple(strategy._first_weights.tolist()[: party_count(count)])
        return resized_weights(weights, (agent, count), agent, len(scenario.agents))
    return (plan.adaptation == name and plan.strategy) or scenario.read_strategy(name, agent)[0]


def _changed_settings(simulation: Simulation, fresh: Scenario, agent: int) -> dict[str, Value]:
    """Return an agent's settings that differ from those in `fresh`, other than by decay."""
    changed = {}
    for setting in fresh.settings_of(simulation.learner(agent).name, simulation.adaptation(agent)):
        value = simulation.value(setting.name, agent)
        decays = setting.scheduled and simulation.value(f"{setting.name}_decay", agent) != 1
        if value != fresh.value(setting.name, agent) and not decays:
            changed[setting.name] = setting.parse(value)
    return changed


def with_population(scenario: Scenario, population: object) -> Scenario:
    """Return the scenario with this many agents, on its own map."""
    count = int(POPULATION.parse(population))
    if count == len(scenario.agents):
        return scenario
    return replace(with_map(scenario, scenario.map, count), description=scenario.description)


def with_map(scenario: Scenario, picture: Map, population: int | None = None) -> Scenario:
    """Return the scenario on another map. An added agent is set up like the last agent.

    It keeps any `population` that it has, unless one is given. With 0, the map's letters decide.
    Warm starts are dropped, except for a pretrained network, which fits any map.
    """
    of_one_map = [agent for agent, each in scenario.starts.items() if each.source != PRETRAINED]
    scenario = scenario.without_starts(of_one_map)
    picture = read_map(str(picture), scenario.world_plugin)
    if population is None:
        population = max(scenario.population, len(picture.starts))
    count, plans = population or len(picture.starts), list[AgentPlan]()
    picture = with_letters_for(picture, scenario.world_class, count)
    for agent in range(count):
        model = min(agent, len(scenario.agents) - 1)
        plan = scenario.agents[model]
        weights = plan.strategy and resized_weights(
            plan.strategy, (model, len(scenario.agents)), agent, count
        )
        plans.append(replace(plan, strategy=weights))
    scenario = replace(scenario, map=picture, agents=tuple(plans), description="")
    scenario.layout(0)  # This raises if the agents do not fit on the map.
    return scenario


def with_code(scenario: Scenario, plugin: AnyPlugin) -> Scenario:
    """Return the scenario with a new version of a class, without settings that are gone."""
    scenario = scenario.without_starts()
    loaded = [plugin if each.name == plugin.name else each for each in scenario.loaded]
    changed = replace(scenario, loaded=(), earlier_world=None).with_loaded(loaded)

    def kept(settings: Mapping[str, Value]) -> dict[str, Value]:
        known = {name: changed.catalog[name] for name in settings if name in changed.catalog}
        return {name: setting.parse(settings[name]) for name, setting in known.items()}

    plans = []
    for plan in changed.agents:
        adaptation = plan.adaptation if plan.adaptation in changed.adaptations else ""
        plans.append(replace(plan, settings=kept(plan.settings), adaptation=adaptation))
    picture = read_map(str(changed.map), changed.world_plugin)
    return replace(changed, map=picture, agents=tuple(plans), settings=kept(changed.settings))


def lost_tables(simulation: Simulation, scenario: Scenario) -> int:
    """Return how many of the tables that are not empty would not fit `scenario`."""
    rows = used_rows(simulation.state.tables)
    numbers = np.unique(rows["table"][rows["visits"] > 0]).tolist()
    return [new_table_number(each, simulation.scenario, scenario) for each in numbers].count(NONE)


def carried_over(simulation: Simulation, scenario: Scenario) -> Simulation:
    """Return a copy of the run in another scenario, with all that was learned and still fits.

    With the same world and map, the episode goes on. Otherwise a new episode begins.
    """
    moved, before = Simulation(scenario, simulation.seed), simulation.scenario
    old, new = simulation.state, moved.state
    common_agents = min(len(old.agents), len(new.agents))
    same_code = before.world_plugin.code is scenario.world_plugin.code
    same_world = same_code and old.world.plan.layout == new.world.plan.layout
    same_world &= before.value("new_maps") == scenario.value("new_maps")
    if same_world:
        for part in "world", "agents", "cells":
            new.part(part)[:] = old.part(part)
        del new.world  # The copy overwrote its pointers, so it must be made again.
    for name in "stream", "step", "episode", "moves", "_rules_leaning":
        new.world[name] = old.world[name]
    new.turns["stream"][:common_agents] = old.turns["stream"][:common_agents]
    new.agents["_leaning"][:common_agents] = old.agents["_leaning"][:common_agents]
    for part in old.blueprint.kinds.keys() & new.blueprint.kinds.keys():
        if part.startswith(("learners/", "strategies/")):
            _copy_fields(old.records(part), new.records(part), common_agents)
    for name in before.learners:
        # An added agent shares what the last agent has learned, so it is as far along too.
        is_shared = any(key.learner == name and key.owner == NONE for key in old.arrays)
        count = len(new.agents) if is_shared else common_agents
        _carry_learner_states(simulation, moved, name, count)
        for agent in range(0 if same_world else common_agents):
            with running_code_of(name):
                new.memories(name)[agent].adapt_to_map(new.world)
    _carry_arrays(simulation, moved)
    _carry_curves(simulation, moved, common_agents)
    new.tables = build_tables(carried_rows(visited_rows(old.tables), before, scenario))
    unchanged = {each.name for each in scenario.loaded if each in before.loaded}
    moved.kept_plain = simulation.kept_plain & unchanged
    moved.refresh()
    return moved


def _carry_learner_states(old: Simulation, new: Simulation, learner: str, count: int) -> None:
    """Give `count` agents their old settings, counts and weights. Added agents get the last's."""
    source, target = (each.state.learner_states(learner) for each in (old, new))
    olds = np.minimum(np.arange(count), len(source) - 1)
    before = learner_settings(old.learners[learner].code)
    # A changed setting gets its new default.
    kept = (each for each in learner_settings(new.learners[learner].code) if each in before)
    for name in "episodes", "last_step", *(SETTING_PREFIX + each.name for each in kept):
        target[name][:count] = source[name][olds]
    aims = source["aim"][olds]
    target["aim"][:count] = np.where(aims < new.world.goal_count, aims, NONE)
    # NONE, which is -1, takes the last item.
    names = [name if name in new.scenario.adaptations else "" for name in old.scenario.adaptations]
    numbers = np.array([adaptation_number(new.scenario, name) for name in (*names, "")])
    target["strategy"][:count] = numbers[source["strategy"][olds]]
    if len(source) == len(target) or (old.scenario.is_crowd and new.scenario.is_crowd):
        target["weights"][:count] = source["weights"][olds]
        return
    for agent, model in enumerate(olds.tolist()):
        weights = tuple(source[model].weights.tolist()[: old.world.party_count])
        set_weights(
            target[agent], resized_weights(weights, (model, len(source)), agent, len(target))
        )


def _carry_arrays(old: Simulation, new: Simulation) -> None:
    for key, record in old.state.arrays.items():
        if user_of(new.scenario, key) != NONE:
            if key not in new.state.arrays:
                new.state.arrays[key] = starting_arrays(new.scenario, new.seed, key)
            fill(new.state.arrays[key], key.part, dict(learned_arrays(record, key.part)))


def _copy_fields(source: Records[Record], target: Records[Record], count: int) -> None:
    """Copy each field of the state that has the same name, type and shape in both records."""
    had = fields_of(source.kind)
    for name, each in fields_of(target.kind).items():
        alike = name in had and (had[name].dtype, had[name].shape) == (each.dtype, each.shape)
        if alike and (each.role is Role.STATE or name.startswith(_FIRST)):
            target[name][:count] = source[name][:count]


def _carry_curves(old: Simulation, new: Simulation, count: int) -> None:
    for table in "curve", "recent":
        source, target = (each.state.columns(getattr(each.state, table)) for each in (old, new))
        target.steps[:], target.score[:, :count] = source.steps, source.score[:, :count]
        if old.scenario.is_crowd == new.scenario.is_crowd:
            target.earned[:, :count, :count] = source.earned[:, :count, :count]
        for name in source.tallies.keys() & target.tallies.keys():
            target.tallies[name][:, :count] = source.tallies[name][:, :count]
    if old.scenario.groups == new.scenario.groups:
        for part in "group_curve", "group_recent":
            new.state.part(part)[:] = old.state.part(part)


def resized_weights(weights: Weights, owner: tuple[int, int], agent: int, count: int) -> Weights:
    """Return weights as `agent` would have them among `count` agents.

    `owner` is the number of the agent that has them now, and how many agents it is among.
    """
    return weights if owner[1] == count else stance_of(weights, *owner).weights(agent, count)


# A warm start lets an agent begin with what it learned in another run.


def started_from(
    scenario: Scenario, run: Simulation, agents: Iterable[int], source: str = ""
) -> Scenario:
    """Warm-start each of `agents` from the agent with the same letter in `run`.

    An agent brings its learner. It brings its strategy and settings too, unless they are set here.
    """
    check_same_world(scenario, run)
    agents = list(agents)
    if source == PRETRAINED:
        return with_warm_starts(scenario, dict.fromkeys(agents, warm_start(run, 0, source)))
    if len(run.agents) < len(scenario.agents) and can_fill_any_seat(run):
        name, run = (
            run.learner(0).name,
            carried_over(run, with_map(run.scenario, scenario.map, len(scenario.agents))),
        )
        run.turns["learner"][:] = list(run.learners).index(name)
        run.refresh()
    if missing := [agent for agent in agents if agent >= len(run.agents)]:
        raise UserError(
            f"it has no agent {AGENT_NAMES[missing[0]]}. Name those that are to start from it, "
            "as in a=RUN."
        )
    return taking_seats(scenario, run, {agent: agent for agent in agents}, source)


def check_same_world(scenario: Scenario, run: Simulation) -> None:
    if run.scenario.world_plugin != scenario.world_plugin:
        raise UserError(
            f"its agents learned in the {run.scenario.world_name} world, and {scenario.name} is in "
            f"another: {scenario.world_name}. Give a scenario of their world."
        )


def taking_seats(
    scenario: Scenario, run: Simulation, seats: Mapping[int, int], source: str
) -> Scenario:
    """Warm-start each seat from one of the run's agents, with nothing renamed."""
    now, plans, agents = current_scenario(run), list(scenario.agents), sorted(set(seats.values()))
    names = {name for at in agents for name in (now.agents[at].learner, now.agents[at].adaptation)}
    for seat, agent in seats.items():
        theirs = now.agents[agent]
        if plans[seat].strategy is None and theirs.strategy:
            weights = resized_weights(theirs.strategy, (agent, len(run.agents)), seat, len(plans))
            plans[seat] = replace(plans[seat], strategy=weights, adaptation=theirs.adaptation)
    scenario = replace(scenario, agents=tuple(plans))
    scenario = scenario.with_loaded(each for each in now.loaded if each.name in names)
    starts = warm_starts(run, agents, source)
    return with_warm_starts(scenario, {seat: starts[agent] for seat, agent in seats.items()})


def can_fill_any_seat(run: Simulation) -> bool:
    """Say whether all of a run's agents share what they learn, so that more can start from it."""
    name, *others = run.state.users()
    return not others and len(sharers(run.scenario, name)) == len(run.agents)
