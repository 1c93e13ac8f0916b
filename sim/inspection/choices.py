"""What an agent believed as it chose, and where in its tables that is written."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from sim.engine.curves import Floats
from sim.engine.layout import COMBINED, NONE, Turn, agent_label
from sim.running.addresses import Address
from sim.running.recording import Columns
from sim.running.simulation import Simulation
from sim.scenarios.scenario import Scenario
from sim.support.errors import UserError, known_name


def last_turn(simulation: Simulation, agent: int) -> Turn:
    """Return the trace of the agent's last choice, or refuse if it has made none."""
    if (turn := simulation.turns[agent]).chooser == NONE:
        raise UserError(f"{agent_label(agent)} has made no choice yet. Take a step first.")
    return turn


def consulted_states(simulation: Simulation, agent: int) -> list[Address]:
    """Return the state of the agent's last choice, in each table that it consulted."""
    tables = range(last_turn(simulation, agent).table_count)
    return [Address.of_choice(simulation, agent, table) for table in tables]


def chosen_states(simulation: Simulation, agent: int, table: str | None = None) -> list[Address]:
    """Return that state in a named table, or in the one it acted on, or in all that it combined."""
    states, turn = consulted_states(simulation, agent), simulation.turns[agent]
    if table is None:
        return states if turn.combined else [states[turn.table]]
    named = {each.table_name(simulation): each for each in states}
    return [named[known_name("table", table, named)]]


def senses_alike(first: Scenario, second: Scenario) -> bool:
    """Say whether an address means the same on two maps."""
    meanings = [
        (len(each.agents), each.world.plan.tasks, each.world.plan.sensing.packings())
        for each in (first, second)
    ]
    return meanings[0] == meanings[1]


def choice_taps(simulation: Simulation, agent: int) -> dict[str, NDArray[Any]]:
    """Return what `beliefs` needs to have recorded of the agent's coming choices."""
    turns, actions = simulation.turns, simulation.world.action_count
    return {
        "values": turns["values"][agent, : simulation.mind(agent).table_count, :actions],
        "means": turns["values"][agent, COMBINED, :actions],
        **{name: turns[name][agent, ...] for name in ("combined", "aim", "table", "best_action")},
    }


def beliefs(seen: Columns) -> Floats:
    """Return what the agent took each action to be worth, as (steps, actions).

    That is its combined value, or its value in the one table that it kept to, as for an aim. Where
    the tables competed, it is the highest in any of them.
    """
    steps, best = np.arange(len(seen["table"])), seen["best_action"]
    winning, highest = seen["values"][steps, seen["table"]], seen["values"].max(axis=1)
    kept_to_one = (seen["aim"] != NONE) | (winning[steps, best] < highest[steps, best])
    own = np.where(kept_to_one[:, None], winning, highest)
    return np.where(seen["combined"][:, None] != 0, seen["means"], own)
