"""Starting again from a run: with its set-up alone, or with what it learned, on another map."""

from dataclasses import replace

import numpy as np

from sim.engine import curves
from sim.engine.layout import AGENT_NAMES, FULL_VIEW, MAX_AGENTS, OWN_VIEW, Records
from sim.engine.tables import VIEW_BITS, build_tables, visited_rows
from sim.running.simulation import Simulation
from sim.running.state import refresh
from sim.scenarios.catalog import learner_settings, world_settings
from sim.scenarios.scenario import AgentPlan, Scenario
from sim.strategies.weights import STRATEGIES, Weights, stance_of
from sim.worlds.maps import Map

_VIEW = (1 << VIEW_BITS) - 1


def current_scenario(simulation: Simulation) -> Scenario:
    """The scenario with the learners, strategies and settings now in use."""
    scenario, plans = simulation.scenario, []
    for agent, plan in enumerate(scenario.agents):
        learner, weights = simulation.learner(agent), simulation.weights(agent)
        usual = STRATEGIES[learner.default_strategy].weights(agent, len(weights))
        # Left open if it is the usual one, so that another learner would get its own.
        plans.append(
            replace(plan, learner=learner.name, strategy=None if weights == usual else weights)
        )
    scenario = replace(scenario, agents=tuple(plans))
    fresh = Simulation(scenario)
    for setting in world_settings(scenario.world):
        if (value := simulation.value(setting.name)) != fresh.value(setting.name):
            scenario = scenario.with_setting(setting.name, value)
    for agent, letter in enumerate(AGENT_NAMES[: len(scenario.agents)]):
        for setting in learner_settings(simulation.learner(agent)):
            value = simulation.value(setting.name, agent)
            decays = setting.scheduled and simulation.value(f"{setting.name}_decay", agent) != 1
            if value != fresh.value(setting.name, agent) and not decays:
                scenario = scenario.with_setting(f"{letter}.{setting.name}", value)
    return scenario


def with_map(scenario: Scenario, layout: Map) -> Scenario:
    """An agent that the map adds learns as the last one does."""
    scenario.world.check_map(layout)
    count, plans = len(layout.starts), list[AgentPlan]()
    for agent in range(count):
        model = min(agent, len(scenario.agents) - 1)
        plan = scenario.agents[model]
        plans.append(
            replace(plan, strategy=plan.strategy and _resized(plan.strategy, model, agent, count))
        )
    return replace(scenario, map=layout, agents=tuple(plans), description="")


def lost_tables(simulation: Simulation, layout: Map) -> int:
    """How many tables with anything in them would not fit `layout`."""
    numbers = np.unique(visited_rows(simulation.state.tables)["table"])
    return int((_renumbered(numbers, simulation, layout) < 0).sum())


def carried_over(simulation: Simulation, layout: Map) -> Simulation:
    """The run at the start of a new episode on `layout`, with every table that still fits."""
    moved = Simulation(with_map(current_scenario(simulation), layout), simulation.seed)
    old, new = simulation.state, moved.state
    count = len(new.agents)
    both = min(len(old.agents), count)
    for name in "stream", "step", "episode", "moves":
        new.world[name] = old.world[name]
    new.agents["stream"][:both] = old.agents["stream"][:both]
    new.minds[:both], new.memory[:both] = old.minds[:both], old.memory[:both]
    for agent in range(both):
        for mind in new.minds[agent]:
            weights = _resized(tuple(mind.weights[: len(old.agents)].tolist()), agent, agent, count)
            mind.weights[:] = (*weights, *[0] * (MAX_AGENTS - count))
            mind.w[moved.world.goal_count :] = mind.aim = 0
            # Team's latest choices, and its best episode, were made on the old map.
            mind.trail_steps[:] = mind.has_record = False
            mind.plan = min(mind.plan, moved.world.goal_count - 1)
    for source, target in (old.curve, new.curve), (old.recent, new.recent):
        target[:, 0] = source[:, 0]
        blocks = curves.EARNED + (both if target is new.recent else 0)
        for block in range(blocks):
            start, to = curves.column(block, len(old.agents)), curves.column(block, count)
            target[:, to : to + both] = source[:, start : start + both]

    rows = visited_rows(old.tables)
    rows["table"] = _renumbered(rows["table"], simulation, layout)
    moved.state = new._replace(tables=build_tables(rows[rows["table"] >= 0]))
    refresh(moved.state)
    return moved


def _renumbered(numbers: Records, simulation: Simulation, layout: Map) -> Records:
    """Each table's number on the new map, or −1 where its keys would mean something else."""
    old, agents = simulation.scenario.map, len(layout.starts)
    views = np.full(_VIEW + 1, -1)
    shared = min(len(old.goals), len(layout.goals))
    views[:shared], views[OWN_VIEW] = range(shared), OWN_VIEW
    if simulation.world.task_count > len(old.goals):
        views[len(old.goals)] = len(layout.goals)  # charging comes after the places
    if agents == len(old.starts):
        views[FULL_VIEW] = FULL_VIEW
    view = views[numbers & _VIEW]
    fits = (view >= 0) & ((numbers >> VIEW_BITS) % MAX_AGENTS < agents)
    return np.where(fits, numbers & ~_VIEW | view, -1)


def _resized(weights: Weights, owner: int, agent: int, count: int) -> Weights:
    return weights if len(weights) == count else stance_of(weights, owner).weights(agent, count)
