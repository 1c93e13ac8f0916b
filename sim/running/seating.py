"""Lets one agent's policy play in another agent's seat, as if the two had swapped names.

So what A learned about "A's place" holds for "B's place" in B's seat, and the other way round.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np

from sim.compiling.reflection import overrides
from sim.engine.layout import AGENT_NAMES, FIRST_SIDE_VIEW, STATE
from sim.engine.tables import Rows, build_tables, table_number, table_parts, visited_rows
from sim.learners.contract.base import Learner
from sim.learners.external.policy import Policy
from sim.plugins.failures import running_code_of
from sim.records.fields import BoolField, FloatField
from sim.records.record import fields_of
from sim.running.learner_arrays import arrays_keys
from sim.running.simulation import Simulation
from sim.running.state import set_weights
from sim.running.transfer import (
    carried_over,
    check_same_world,
    lost_tables,
    started_from,
    taking_seats,
    with_map,
)
from sim.scenarios.scenario import Scenario
from sim.support.errors import UserError, within
from sim.worlds.contract.building import AnyWorld


def seated_from(
    scenario: Scenario,
    run: Simulation,
    seats: int | Sequence[int],
    named: str | int,
    source: str = "",
) -> Scenario:
    """Warm-start the agents in `seats` from the agent of `run` with this letter or number."""
    agent = int(named) if named in range(len(run.agents)) else run.scenario.agent_index(named)
    check_same_world(scenario, run)
    seats = [seats] if isinstance(seats, int) else seats
    others = [seat for seat in seats if seat != agent]
    if agent in seats:
        scenario = started_from(scenario, run, [agent], source)
    source = source and f"{source}:{AGENT_NAMES[agent]}"
    for seat in others:
        with within(f"{AGENT_NAMES[agent]} cannot take {AGENT_NAMES[seat]}'s seat"):
            if not run.scenario.is_crowd:
                _check_can_move(run, agent)
            is_short = seat >= len(run.agents) or scenario.is_crowd
            moved = _grown(run, scenario) if is_short and not run.scenario.is_crowd else run
            if not moved.scenario.is_crowd:
                moved = _in_seat(moved, agent, seat)
        if moved.scenario.is_crowd:  # What it has learned names nobody, so it suits every seat.
            return taking_seats(scenario, moved, dict.fromkeys(others, agent), source)
        scenario = started_from(scenario, moved, [seat], source)
    return scenario


def _check_can_move(run: Simulation, agent: int) -> None:
    """Raise unless we know every way in which what the agent has learned can name an agent."""
    world, learner = run.world, run.learner(agent)
    if world.interchangeable_agents is not True:
        raise UserError(
            f"the {world.name} world does not say which of its senses and tasks name agents. "
            "Mark any that do with `agent=`, and set interchangeable_agents = True."
        )
    code = learner.code
    if issubclass(code, Policy):
        raise UserError(f"{learner.name} learned elsewhere. Choose the policy in its `act`.")
    own_states = code.tables == "made" or bool(code.side_tables)
    if own_states and _names_agents(world):
        raise UserError(
            f"{learner.name} makes states of its own, which cannot be translated, and the "
            f"{world.name} world's senses or tasks name agents."
        )
    kept = [each for each in fields_of(type(run.memory(agent))).values() if each.role is STATE]
    only_amounts = all(isinstance(each, FloatField | BoolField) for each in kept)
    adapts = overrides(code, Learner, "adapt_to_seat")
    if not adapts and (own_states or code.array_parts() or not only_amounts):
        raise UserError(
            f"what {learner.name} keeps may name agents. Give it the method adapt_to_seat, "
            "which can be empty if nothing does."
        )


def _names_agents(world: AnyWorld) -> bool:
    senses, tasks = world.plan.sensing.senses.values(), world.plan.tasks
    return any(each.agent for each in senses) or any(each.agent is not None for each in tasks)


def _grown(run: Simulation, scenario: Scenario) -> Simulation:
    """Return the run on the scenario's map, which has seats that the run lacks."""
    larger = with_map(run.scenario, scenario.map, len(scenario.agents))
    if lost_tables(run, larger):
        raise UserError(f"with {len(larger.agents)} agents, the run's tables sense other things.")
    grown = carried_over(run, larger)
    grown.turns["learner"][: len(run.agents)] = run.turns["learner"]
    grown.refresh()
    return grown


def _in_seat(run: Simulation, agent: int, seat: int) -> Simulation:
    """Return a copy of the run in which `seat` has the agent's policy. Only that seat is of use."""
    agents = list(range(len(run.agents)))
    agents[agent], agents[seat] = seat, agent
    tasks, learner = _swapped_tasks(run.world, agents), run.learner(agent)
    moved = run.copy(sharing_tables=True)
    state = moved.state
    moved.scenario = state.scenario = run.scenario.with_plan(
        seat, **vars(run.scenario.agents[agent])
    )
    for part in state.blueprint.kinds.keys() - {"agents"}:
        state.records(part).data[seat] = state.records(part).data[agent]
    for part, record in run.state.arrays_of(learner.name, agent).items():
        key = next(it for it in arrays_keys(state.scenario, learner.name, seat) if it.part == part)
        state.arrays[key] = record
    state.agents[seat]._leaning = state.agents[agent]._leaning
    set_weights(moved.learner_state(seat), (run.weights(agent)[each] for each in agents))
    with running_code_of(learner.name):
        if overrides(run.learner(agent).code, Learner, "adapt_to_seat"):
            moved.memory(seat).adapt_to_seat(agents, tasks)

    rows, number = visited_rows(state.tables), run.turns[agent].learner
    old_owner, owner = (0, 0) if learner.code.shared_tables else (agent, seat)
    numbers, owners, views = table_parts(rows["table"])
    own = (numbers == number) & (owners == old_owner)
    parts = [rows[:0]]
    for view in np.unique(views[own]).tolist():
        table, new_view = rows[own & (views == view)], tasks[view] if view < len(tasks) else view
        table["table"] = table_number(number, owner, new_view)
        if view < FIRST_SIDE_VIEW:
            _translate_keys(table, run.world, view, new_view, agents)
        parts.append(table)
    state.tables = build_tables(np.concatenate(parts))
    return moved


def _swapped_tasks(world: AnyWorld, agents: Sequence[int]) -> list[int]:
    """Return the task that each task becomes, if each agent i becomes `agents[i]`."""
    tasks = world.plan.tasks
    swapped = list(range(len(tasks)))
    of_agent = [[n for n in swapped if tasks[n].agent == each] for each in range(len(agents))]
    if len(set(map(len, of_agent))) > 1:
        raise UserError(f"the {world.name} world has more tasks for some agents than for others.")
    for agent, other in enumerate(agents):
        for task, counterpart in zip(of_agent[agent], of_agent[other], strict=True):
            swapped[task] = counterpart
    return swapped


def _translate_keys(
    rows: Rows, world: AnyWorld, view: int, new_view: int, agents: Sequence[int]
) -> None:
    """Change each row's key into the state that is sensed after the agents have swapped names."""
    sensing = world.plan.sensing
    before, after = sensing.packing(view), sensing.packing(new_view)
    if view == new_view and not any(sensing.senses[key].agent for key in before):
        return
    if any(word > 1 for word, *_ in (*before.values(), *after.values())):
        raise UserError("its states are so large that they are hashed, and cannot be translated.")
    keys, renamed = np.zeros_like(rows["key"]), dict(enumerate(agents))
    for (name, index), (word, shift, mask, bias) in before.items():
        sense = sensing.senses[name, index]
        values: Any = (rows["key"][:, word] >> shift & mask) - bias
        if sense.agent == "value":
            first = sense.high + 1 - len(agents)
            values[values >= first] = first + np.take(agents, values[values >= first] - first)
        counterpart = name, renamed.get(index, index) if sense.agent == "index" else index
        if counterpart not in after or len(before) != len(after):
            raise UserError(f"the {world.name} world does not give {name} for both of them alike.")
        word, shift, _, bias = after[counterpart]
        keys[:, word] |= (values + bias) << shift
    rows["key"] = keys
