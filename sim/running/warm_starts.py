"""A warm start lets an agent begin with what it learned in another run."""

import hashlib
from collections.abc import Iterable
from copy import copy
from dataclasses import replace
from functools import partial

import numpy as np

from sim.engine.layout import AGENT_NAMES, NONE
from sim.engine.tables import table_number, table_parts, visited_rows
from sim.learners.contract.building import learner_settings
from sim.records.fields import Role
from sim.records.record import fields_of
from sim.running.simulation import Simulation
from sim.running.table_keys import new_table_number
from sim.running.transfer import current_scenario, resized_weights
from sim.scenarios.plans import AgentPlan, WarmStart
from sim.scenarios.scenario import Scenario
from sim.support.errors import UserError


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
    rows["table"] = (
        table_number(list(learned_in.learners).index(learner.name), owner, 0) + views[own]
    )
    rows["written"] = 0
    kept = simulation.memory(agent)
    memory = {
        name: copy(kept[name])
        for name, each in fields_of(type(kept)).items()
        # A field that holds a step number would mean nothing in another run.
        if each.role is Role.STATE and each.high != "step"
    }
    content = hashlib.sha256(repr((learner.name, str(learned_in.map), settings)).encode())
    for part in views[own], rows["key"], rows["visits"], rows["values"], *memory.values():
        content.update(np.ascontiguousarray(part).tobytes())
    world, digest = simulation.world, content.hexdigest()
    leaning = 0 if world.ties_in_reading_order else world._leanings[agent]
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
    now = current_scenario(run)
    for agent in agents:
        if agent >= len(run.agents):
            raise UserError(
                f"it has no agent {AGENT_NAMES[agent]}. Name those that are to start from it, "
                "as in a=RUN."
            )
        theirs = now.agents[agent]
        scenario = scenario.with_loaded(
            each for each in now.loaded if each.name in (theirs.learner, theirs.adaptation)
        )
        if scenario.agents[agent].strategy is None and theirs.strategy:
            weights = resized_weights(theirs.strategy, agent, agent, len(scenario.agents))
            scenario = scenario.with_strategy(agent, weights, theirs.adaptation)
        scenario = with_start(scenario, agent, warm_start(run, agent, source))
    return scenario


def with_start(scenario: Scenario, agent: int, start: WarmStart) -> Scenario:
    """Return the scenario with a warm start for one agent."""
    plan = scenario.agents[agent]
    # Fixed settings go into the scenario, where a saved run finds them even after a `Forget`.
    fixed = {
        name: value
        for name, value in start.learned_in.agents[agent].settings.items()
        if name not in scenario.settings and value != scenario.default(name, start.learner)
    }
    settings = {**fixed, **plan.settings}
    return scenario.with_plan(agent, learner=start.learner, start=start, settings=settings)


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
        if code.shared_tables and not all(
            each and np.array_equal(each.rows, start.rows) for each in sharers
        ):
            raise UserError(
                f"all agents with {plan.learner} share their tables. Start them from one run."
            )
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
