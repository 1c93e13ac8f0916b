"""Carries what agents have learned to another map, to edited code, or into another run."""

import hashlib
from collections.abc import Iterable, Mapping
from copy import copy
from dataclasses import replace
from functools import partial

import numpy as np

from sim.compiling.primitives import SETTING_PREFIX
from sim.engine.layout import AGENT_NAMES, NONE
from sim.engine.tables import build_tables, table_number, table_parts, used_rows, visited_rows
from sim.learners.contract.arrays import SHARED
from sim.learners.contract.base import SHARING
from sim.learners.contract.building import learner_settings
from sim.plugins.failures import running_code_of
from sim.plugins.plugin import AnyPlugin
from sim.records.fields import Role
from sim.records.record import Record, fields_of
from sim.running.learner_arrays import (
    array_fields,
    fill,
    fits,
    learned_arrays,
    shares,
    starting_arrays,
    user_of,
)
from sim.running.simulation import Simulation
from sim.running.state import adaptation_number, set_weights
from sim.running.table_keys import carried_rows, new_table_number
from sim.scenarios.reading import read_map
from sim.scenarios.scenario import AgentPlan, Scenario, WarmStart
from sim.strategies.weights import Weights, stance_of
from sim.support.errors import UserError
from sim.support.settings import Value
from sim.worlds.contract.maps import Map
from sim.worlds.contract.population import POPULATION, with_letters_for

PRETRAINED = "pretrained"  # the source of the warm starts that come with the program


def current_scenario(simulation: Simulation) -> Scenario:
    """Return the scenario with the learners, strategies and settings now in use."""
    scenario, agents = simulation.scenario, range(len(simulation.agents))
    plans = (
        replace(plan, learner=simulation.learner(agent).name, strategy=None, adaptation="")
        for agent, plan in enumerate(scenario.agents)
    )
    scenario = fresh = replace(scenario, agents=tuple(map(_without_idle_network, plans)))
    for agent in agents:
        if adaptation := simulation.adaptation(agent):
            scenario = scenario.with_strategy(agent, *scenario.read_strategy(adaptation, agent))
        elif simulation.weights(agent) != fresh.weights(agent):
            # A default strategy stays unset, so that another learner would get its own default.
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


def _without_idle_network(plan: AgentPlan) -> AgentPlan:
    """Drop a pretrained network from the plan of an agent that now has another learner."""
    is_idle = plan.start and plan.start.source == PRETRAINED and not plan.start_for()
    return replace(plan, start=None) if is_idle else plan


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
    moved: dict[WarmStart, WarmStart] = {}
    for agent in range(count):
        model = min(agent, len(scenario.agents) - 1)
        plan = scenario.agents[model]
        weights = plan.strategy and resized_weights(
            plan.strategy, (model, len(scenario.agents)), agent, count
        )
        if plan.start and plan.start not in moved:
            learned_in = with_map(plan.start.learned_in, picture, count)
            moved[plan.start] = replace(plan.start, learned_in=learned_in)
        plans.append(replace(plan, strategy=weights, start=plan.start and moved[plan.start]))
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
            for source, target in zip(old.records(part), new.records(part), strict=False):
                _copy_fields(source, target)
    for name in before.learners:
        for agent in range(common_agents):
            _carry_learner_state(simulation, moved, name, agent, agent)
            if not same_world:
                with running_code_of(name):
                    new.memories(name)[agent].adapt_to_map(new.world)
        # An added agent shares what the last agent has learned, so it is as far along too.
        if any(key.learner == name and key.owner == NONE for key in old.arrays):
            for agent in range(common_agents, len(new.agents)):
                _carry_learner_state(simulation, moved, name, agent, common_agents - 1)
    _carry_arrays(simulation, moved)
    _carry_curves(simulation, moved, common_agents)
    new.tables = build_tables(carried_rows(visited_rows(old.tables), before, scenario))
    unchanged = {each.name for each in scenario.loaded if each in before.loaded}
    moved.kept_plain = simulation.kept_plain & unchanged
    moved.refresh()
    return moved


def _carry_learner_state(
    old: Simulation, new: Simulation, learner: str, agent: int, model: int
) -> None:
    """Give an agent the settings, counts and weights that the agent `model` had in the old run."""
    source = old.state.learner_states(learner)[model]
    target = new.state.learner_states(learner)[agent]
    before = {each.name: each for each in learner_settings(old.learners[learner].code)}
    for setting in learner_settings(new.learners[learner].code):
        if before.get(setting.name) == setting:  # A changed setting gets its new default.
            target[SETTING_PREFIX + setting.name] = source[SETTING_PREFIX + setting.name]
    target.episodes, target.last_step = source.episodes, source.last_step
    target.aim = source.aim if source.aim < new.world.goal_count else NONE
    weights = tuple(source.weights.tolist()[: old.world.party_count])
    set_weights(target, resized_weights(weights, (model, len(old.agents)), agent, len(new.agents)))
    name = "" if source.strategy == NONE else list(old.scenario.adaptations)[source.strategy]
    kept = name if name in new.scenario.adaptations else ""
    target.strategy = adaptation_number(new.scenario, kept)


def _carry_arrays(old: Simulation, new: Simulation) -> None:
    for key, record in old.state.arrays.items():
        if user_of(new.scenario, key) != NONE:
            new.state.arrays[key] = starting_arrays(new.scenario, new.seed, key)
            fill(new.state.arrays[key], key.part, dict(learned_arrays(record, key.part)))


def _copy_fields(source: Record, target: Record) -> None:
    """Copy each field of the state that has the same name, type and shape in both records."""
    had = fields_of(type(source))
    for name, each in fields_of(type(target)).items():
        alike = name in had and (had[name].dtype, had[name].shape) == (each.dtype, each.shape)
        if alike and each.role is Role.STATE:
            target[name] = source[name]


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


def warm_start(simulation: Simulation, agent: int, source: str = "") -> WarmStart:
    """Return what an agent has learned with its present learner."""
    learner, scenario = simulation.learner(agent), simulation.scenario
    declared = learner_settings(learner.code)
    settings = {each.name: simulation.value(each.name, agent) for each in declared}
    fixed = {each.name: settings[each.name] for each in declared if each.fixed}
    # This scenario has the world as it was first built, and needs no other learner's code.
    learned_in = replace(
        scenario,
        agents=(AgentPlan(learner.name, None, fixed),) * len(scenario.agents),
        settings={name: scenario.value(name) for name in scenario.world_settings},
        loaded=tuple(each for each in scenario.loaded if each == learner or each.kind == "world"),
    )
    rows = visited_rows(simulation.state.tables)
    numbers, owners, views = table_parts(rows["table"])
    owner = 0 if learner.code.shared_tables else agent
    own = (numbers == simulation.turns[agent].learner) & (owners == owner)
    rows = rows[own]
    number = list(learned_in.learners).index(learner.name)
    rows["table"] = table_number(number, owner, 0) + views[own]
    rows["written"] = 0
    kept = simulation.memory(agent)
    memory = {
        name: copy(kept[name])
        for name, each in fields_of(type(kept)).items()
        # A field that holds a step number would mean nothing in another run.
        if each.role is Role.STATE and each.high != "step"
    }
    for part, record in simulation.state.arrays_of(learner.name, agent).items():
        memory |= {name: copy(each) for name, each in learned_arrays(record, part)}
    content = hashlib.sha256(repr((learner.name, str(learned_in.map), settings)).encode())
    for numbers in views[own], rows["key"], rows["visits"], rows["values"], *memory.values():
        content.update(np.ascontiguousarray(numbers).tobytes())
    world, digest = simulation.world, content.hexdigest()
    leaning = 0 if world.ties_in_reading_order else simulation.agents[agent]._leaning
    return WarmStart(learner.name, digest, source, learned_in, rows, memory, settings, leaning)


def started_from(
    scenario: Scenario, run: Simulation, agents: Iterable[int], source: str = ""
) -> Scenario:
    """Warm-start each of `agents` from the agent with the same letter in `run`.

    An agent brings its learner. It brings its strategy and settings too, unless they are set here.
    """
    if run.scenario.world_plugin != scenario.world_plugin:
        raise UserError(
            f"its agents learned in the {run.scenario.world_name} world, and {scenario.name} is in "
            f"another: {scenario.world_name}. Give a scenario of their world."
        )
    if len(run.agents) < len(scenario.agents) and can_fill_any_seat(run):
        name, run = (
            run.learner(0).name,
            carried_over(run, with_map(run.scenario, scenario.map, len(scenario.agents))),
        )
        run.turns["learner"][:] = list(run.learners).index(name)
        run.refresh()
    now = current_scenario(run)
    for agent in agents:
        if agent >= len(run.agents):
            raise UserError(
                f"it has no agent {AGENT_NAMES[agent]}. Name those that are to start from it, "
                "as in a=RUN."
            )
        theirs = now.agents[agent]
        names = theirs.learner, theirs.adaptation
        scenario = scenario.with_loaded(each for each in now.loaded if each.name in names)
        if scenario.agents[agent].strategy is None and theirs.strategy:
            weights = resized_weights(
                theirs.strategy, (agent, len(run.agents)), agent, len(scenario.agents)
            )
            scenario = scenario.with_strategy(agent, weights, theirs.adaptation)
        scenario = with_start(scenario, agent, warm_start(run, agent, source))
    return scenario


def can_fill_any_seat(run: Simulation) -> bool:
    """Say whether all of a run's agents share what they learn, so that more can start from it."""
    agents, name = range(len(run.agents)), run.learner(0).name
    users = (each for each in agents if run.learner(each).name == name)
    return [each for each in users if shares(run.scenario, each, name)] == list(agents)


def with_start(scenario: Scenario, agent: int, start: WarmStart) -> Scenario:
    """Return the scenario with a warm start for one agent."""
    plan = scenario.agents[agent]
    # Fixed settings go into the scenario, where a saved run finds them even after a `Forget`.
    fixed = {
        name: value
        for name, value in start.learned_in.agents[agent].settings.items()
        if name not in scenario.settings and value != scenario.default(name, start.learner)
    }
    # Agents that bring different arrays cannot share them.
    others = (each for other, each in scenario.starts.items() if other != agent)
    if any(each.learner == start.learner and not _same_arrays(each, start) for each in others):
        fixed[SHARING.name] = False
    settings = {**fixed, **plan.settings}
    return scenario.with_plan(agent, learner=start.learner, start=start, settings=settings)


def _same_arrays(start: WarmStart, other: WarmStart) -> bool:
    shared = (name for name in start.memory if name.startswith(f"{SHARED}/"))
    return all(np.array_equal(start.memory[name], other.memory[name]) for name in shared)


def _check_arrays(scenario: Scenario, agent: int, start: WarmStart, who: str) -> None:
    """Raise if the arrays that a warm start brings would be lost, or would reach other agents."""
    name = start.learner
    for part, fields in array_fields(scenario, agent, name).items():
        if not fits(fields, part, start.memory):
            raise UserError(
                f"the arrays of {who} do not fit {scenario.name}, where it has other inputs. "
                "Keep the settings that shape its senses and its arrays."
            )
    for other, plan in enumerate(scenario.agents):
        together = plan.learner == name and shares(scenario, agent, name)
        alike = plan.start and _same_arrays(start, plan.start)
        if together and shares(scenario, other, name) and not alike:
            raise UserError(
                f"all agents with {name} share their arrays. Start them from one run, "
                f"or set {SHARING.name}=false."
            )


def check_starts(scenario: Scenario) -> list[str]:
    """Raise if a warm start is of no use here. Return a notice for each that loses some tables."""
    notices = []
    for agent, start in scenario.starts.items():
        plan, who = scenario.agents[agent], f"{AGENT_NAMES[agent]} from {start.name}"
        if plan.learner != start.learner:
            raise UserError(
                f"{who} learned with {start.learner}, which {plan.learner} cannot use. "
                "Give it that learner, or start only the other agents from the run."
            )
        code = scenario.learners[plan.learner].code
        sharers = (each.start for each in scenario.agents if each.learner == plan.learner)
        same_rows = (each and np.array_equal(each.rows, start.rows) for each in sharers)
        if code.shared_tables and not all(same_rows):
            raise UserError(
                f"all agents with {plan.learner} share their tables. Start them from one run, "
                "in their own seats or in each other's."
            )
        _check_arrays(scenario, agent, start, who)
        if code.tables == "none":
            continue
        tables = np.unique(start.rows["table"]).tolist()
        moved = (new_table_number(each, start.learned_in, scenario) for each in tables)
        used = code.table_views(scenario.world, partial(scenario.value, agent=agent))
        views = [table_parts(each)[2] for each in moved if each != NONE]
        if not tables:
            notices.append(f"{who} has learned nothing with {start.learner} yet.")
        elif not set(views) & set(used):
            raise UserError(
                f"no table of {who} fits {scenario.name}, where it senses other things. "
                "Keep the number of agents, and the settings that shape its tables."
            )
        elif lost := len(tables) - len(views):
            notices.append(
                f"{who} loses {lost} of its {len(tables)} tables, which do not fit {scenario.name}."
            )
    return notices
