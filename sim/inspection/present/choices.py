"""Finds the states in which an agent made its last choice, and describes states in words."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from sim.engine.layout import MADE_VIEW, NONE, Turn, agent_label, party_label
from sim.engine.senses import key_of
from sim.engine.tables import table_number
from sim.learners.contract.base import Learner
from sim.learners.contract.observation import MADE_BITS
from sim.learners.external.policy import Policy
from sim.plugins.plugin import LearnerPlugin
from sim.running.addresses import Address, tables_in_use
from sim.running.simulation import Simulation
from sim.support.errors import UserError, known_name
from sim.worlds.contract.building import AnyWorld


def actions_in(bits: int, world: AnyWorld) -> list[int]:
    """Return the actions in a set that has one bit for each, such as a turn's `allowed`."""
    return [action for action in range(world.action_count) if bits >> action & 1]


def party_labels(simulation: Simulation, agent: int) -> list[str]:
    """Return the name of each party that an agent has a weight on."""
    count = len(simulation.agents)
    return [party_label(party, agent, count) for party in range(simulation.world.party_count)]


def chooser(simulation: Simulation, agent: int) -> LearnerPlugin | None:
    """Return the learner that made the agent's last choice, or None if it has made none."""
    number = simulation.turns[agent].chooser
    return None if number == NONE else list(simulation.learners.values())[number]


def keeps_tables(code: type[Learner]) -> bool:
    """Say whether a learner has values in tables. A policy has a table, but never writes in it."""
    learns = (code.learn, code.end_episode) != (Policy.learn, Policy.end_episode)
    return code.tables != "none" and learns


def gives_values(code: type[Learner]) -> bool:
    """Say whether a learner has values to show, in tables or from its own `action_values`."""
    own = code.tables == "none" and code.action_values is not Learner.action_values
    return own or keeps_tables(code)


def has_beliefs(simulation: Simulation, agent: int) -> bool:
    """Say whether an agent has values, or gave numbers of its own for its last choice."""
    return gives_values(simulation.learner(agent).code) or bool(simulation.turns[agent].combined)


def plays_a_policy(simulation: Simulation, agent: int) -> bool:
    """Say whether an agent plays a policy, which heeds no weights and at most rates actions."""
    code = (chooser(simulation, agent) or simulation.learner(agent)).code
    return issubclass(code, Policy) and not gives_values(code)


def chose_by_tables(simulation: Simulation, agent: int) -> bool:
    learner = chooser(simulation, agent)
    return learner is not None and keeps_tables(learner.code)


def without_tables(learner: LearnerPlugin) -> str:
    """Return why questions about tables do not apply to a learner, or "" if they do."""
    words = f"This does not apply to {learner.title}, which keeps no tables of values."
    return "" if keeps_tables(learner.code) else words


def table_names(simulation: Simulation, agent: int) -> dict[str, int]:
    """Return the number of each table of the agent's present learner, by the table's name."""
    if problem := without_tables(simulation.learner(agent)):
        raise UserError(problem)
    numbers = tables_in_use(simulation, agent)
    return {Address(number, 0, 0).table_name(simulation): number for number in numbers}


def goal_costs(simulation: Simulation, agent: int) -> dict[str, float]:
    """Return what each goal now costs the group, if the agent's learner picks its aim by that."""
    name, world = simulation.learner(agent).code.goal_costs, simulation.world
    costs = np.ravel(simulation.memory(agent)[name])[: world.goal_count].tolist() if name else []
    return {world.goal_name(goal): cost for goal, cost in enumerate(costs)}


def last_turn(simulation: Simulation, agent: int) -> Turn:
    """Return the trace of the agent's last choice. Raise if the agent has not chosen yet."""
    if (turn := simulation.turns[agent]).chooser == NONE:
        raise UserError(f"{agent_label(agent)} has made no choice yet. Take a step first.")
    return turn


def consulted_states(simulation: Simulation, agent: int) -> list[Address]:
    """Return the state of the agent's last choice in each table that the agent consulted."""
    tables, learner = range(last_turn(simulation, agent).table_count), chooser(simulation, agent)
    if learner and (problem := without_tables(learner)):
        raise UserError(problem)
    return [Address.of_choice(simulation, agent, table) for table in tables]


def chosen_states(simulation: Simulation, agent: int, table: str | None = None) -> list[Address]:
    """Return the state of the last choice in the named table, or in the tables that decided."""
    states, turn = consulted_states(simulation, agent), simulation.turns[agent]
    if table is None:
        return states if turn.combined else [states[turn.table]]
    named = {each.table_name(simulation): each for each in states}
    return [named[known_name("table", table, named)]]


def chosen_row(
    simulation: Simulation, agent: int, view: int, keyed_as: int, part: str
) -> list[Any]:
    """Return the "values" or "written" of the last choice's state in a table, or else zeros.

    `view` picks the table. `keyed_as` is the view that makes the key, and differs for a side table.
    """
    turn, tables = simulation.turns[agent], simulation.state.tables
    shared = list(simulation.learners.values())[turn.chooser].code.shared_tables
    key = key_of(simulation.world, turn.words, turn.made, keyed_as)
    number = tables.find(table_number(turn.chooser, 0 if shared else agent, view), *key)
    row = np.zeros((), tables.rows.dtype) if number == NONE else tables.rows[number]
    return list(row[part].tolist())


def describe_view(world: AnyWorld, view: int, words: list[int]) -> list[str]:
    """Describe an agent's senses in one view, or the state that its learner made."""
    if view == MADE_VIEW:
        return describe_made_state(words[:2], words[2])
    return world.describe_senses(world.plan.sensing.read(words, view))


def describe_made_state(key: Sequence[int], length: int | None) -> list[str]:
    """Describe a state that a learner made from `length` numbers, which `key` packs together."""
    numbers = np.array(key, "<i8").view(f"<i{MADE_BITS // 8}")[:length].tolist()
    return [f"its own state {tuple(numbers)}"] if numbers else []  # A network has no state.
