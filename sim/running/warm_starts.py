"""Takes what agents have learned as warm starts, gives those to a scenario, and checks them."""

import hashlib
from collections.abc import Iterable, Mapping, Sequence
from copy import copy
from dataclasses import replace
from functools import cache, partial
from typing import Any

import numpy as np

from sim.compiling.primitives import SETTING_PREFIX
from sim.engine.layout import AGENT_NAMES, NONE
from sim.engine.tables import Rows, table_number, table_parts, visited_rows
from sim.learners.contract.arrays import SHARED
from sim.learners.contract.base import SHARING
from sim.learners.contract.building import learner_settings
from sim.records.fields import Role
from sim.records.record import fields_of
from sim.running.alike import firsts, models
from sim.running.learner_arrays import (
    ArraysKey,
    array_fields,
    arrays_keys,
    fits,
    learned_arrays,
    sharers,
)
from sim.running.simulation import Simulation
from sim.running.table_keys import new_table_number, owned_by
from sim.scenarios.pretrained import LEARNER, network_start
from sim.scenarios.scenario import PRETRAINED, AgentPlan, Scenario, WarmStart
from sim.support.errors import UserError, counted
from sim.support.settings import Value


def warm_start(simulation: Simulation, agent: int, source: str = "") -> WarmStart:
    """Return what an agent has learned with its present learner."""
    return warm_starts(simulation, [agent], source)[agent]


def warm_starts(run: Simulation, agents: Sequence[int], source: str = "") -> dict[int, WarmStart]:
    """Return the warm start of each of some agents. What they share is held once."""
    if source == PRETRAINED:
        network = run.state.arrays_of(LEARNER, agents[0])[SHARED]
        arrays = {name: network[name] for name in fields_of(type(network))}
        start = network_start(run.scenario.world_name, arrays, _settings(run, agents[0]))
        return dict.fromkeys(agents, start)
    scenario, all_rows = run.scenario, visited_rows(run.state.tables)
    table_numbers = np.ascontiguousarray(all_rows["table"])

    @cache
    def learned_in(learner: str, fixed: tuple[tuple[str, Value], ...]) -> Scenario:
        """Return a scenario with the world as it was first built, and no other learner's code."""
        own = scenario.learners[learner]
        return replace(
            scenario,
            agents=(AgentPlan(learner, None, dict(fixed)),) * len(scenario.agents),
            settings={name: scenario.value(name) for name in scenario.world_settings},
            loaded=tuple(each for each in scenario.loaded if each == own or each.kind == "world"),
        )

    @cache
    def rows_of(learner: int, owner: int, number: int, heading: str) -> tuple[Rows, Any]:
        """Return one owner's rows, as those of learner `number`, and a hash that has read them."""
        first_table = table_number(learner, owner, 0)
        first, last = table_numbers.searchsorted([first_table, table_number(learner, owner + 1, 0)])
        rows, content = all_rows[first:last].copy(), hashlib.sha256(heading.encode())
        views = rows["table"] - first_table
        rows["table"], rows["written"] = table_number(number, owner, 0) + views, 0
        _hash(content, [views, rows["key"], rows["visits"], rows["values"]])
        return rows, content

    @cache
    def arrays_of(key: ArraysKey) -> tuple[dict[str, Any], bytes]:
        arrays = {name: copy(it) for name, it in learned_arrays(run.state.arrays[key], key.part)}
        return arrays, _hash(hashlib.sha256(), arrays.values()).digest()

    starts, picture = {}, str(scenario.map)
    for agent in agents:
        learner, settings, kept = run.learner(agent), _settings(run, agent), run.memory(agent)
        fixed = (each.name for each in learner_settings(learner.code) if each.fixed)
        origin = learned_in(learner.name, tuple((name, settings[name]) for name in fixed))
        number = list(origin.learners).index(learner.name)
        heading = repr((learner.name, picture, settings))
        owner = 0 if learner.code.shared_tables else agent
        rows, content = rows_of(run.turns[agent].learner, owner, number, heading)
        memory = {
            name: copy(kept[name])
            for name, each in fields_of(type(kept)).items()
            # A field that holds a step number would mean nothing in another run.
            if each.role is Role.STATE and each.high != "step"
        }
        content = _hash(content.copy(), memory.values())
        for arrays, hashed in map(arrays_of, arrays_keys(scenario, learner.name, agent)):
            memory |= arrays
            content.update(hashed)
        leaning = 0 if run.world.ties_in_reading_order else run.agents[agent]._leaning
        starts[agent] = WarmStart(
            learner.name, content.hexdigest(), source, origin, rows, memory, settings, leaning
        )
    return starts


def _settings(run: Simulation, agent: int) -> dict[str, Value]:
    record, declared = run.learner_state(agent), learner_settings(run.learner(agent).code)
    return {each.name: record[SETTING_PREFIX + each.name] for each in declared}


def _hash(content: Any, arrays: Iterable[Any]) -> Any:
    for numbers in arrays:
        content.update(np.ascontiguousarray(numbers).tobytes())
    return content


def with_start(scenario: Scenario, agent: int, start: WarmStart) -> Scenario:
    return with_warm_starts(scenario, {agent: start})


def with_warm_starts(scenario: Scenario, starts: Mapping[int, WarmStart]) -> Scenario:
    """Return the scenario with a warm start for each of some agents, in place of any they had."""
    plans, default = list(scenario.agents), cache(scenario.default)
    seen: dict[str, list[WarmStart]] = {}  # up to two starts of a learner, whose arrays differ

    def differs(start: WarmStart) -> bool:
        others = seen.setdefault(start.learner, [])
        if len(others) < 2 and not (others and same_arrays(others[0], start)):
            others.append(start)
        return len(others) > 1

    for agent, start in scenario.starts.items():
        if agent not in starts:
            differs(start)
    for agent, start in starts.items():
        # Fixed settings go into the scenario, where a saved run finds them even after a `Forget`.
        fixed = {
            name: value
            for name, value in start.learned_in.agents[0].settings.items()
            if name not in scenario.settings and value != default(name, start.learner)
        }
        if differs(start):  # Agents that bring different arrays cannot share them.
            fixed[SHARING.name] = False
        settings = {**fixed, **plans[agent].settings}
        plans[agent] = replace(plans[agent], learner=start.learner, start=start, settings=settings)
    return replace(scenario, agents=tuple(plans))


def same_arrays(start: WarmStart, other: WarmStart) -> bool:
    """Say whether two warm starts of one learner bring the same shared arrays."""
    shared = (name for name in start.memory if name.startswith(f"{SHARED}/"))
    return start is other or all(_equal(start.memory[it], other.memory[it]) for it in shared)


def _equal(first: Any, second: Any) -> bool:
    return first is second or np.array_equal(first, second)


def check_starts(scenario: Scenario) -> list[str]:
    """Raise if a warm start is of no use here. Return a notice for each that loses some tables."""
    notices, starts, first_users = [], scenario.starts, dict[str, int]()
    # A crowd's warm starts are too many to list, so the first speaks for all that are like it.
    kinds = firsts((models(scenario)[at], *_kind_of(it)) for at, it in starts.items())
    for number, (agent, start) in enumerate(starts.items()):
        plan, who = scenario.agents[agent], f"{AGENT_NAMES[agent]} from {start.name}"
        if plan.learner != start.learner:
            raise UserError(
                f"{who} learned with {start.learner}, which {plan.learner} cannot use. "
                "Give it that learner, or start only the other agents from the run."
            )
        if kinds[number] != number:
            continue
        if first_users.setdefault(plan.learner, agent) == agent:
            _check_shared_tables(scenario, start)
        for part, fields in array_fields(scenario, agent, start.learner).items():
            if not fits(fields, part, start.memory):
                raise UserError(
                    f"the arrays of {who} do not fit {scenario.name}, where it has other inputs. "
                    "Keep the settings that shape its senses and its arrays."
                )
        if others := kinds.count(number) - 1:
            who = f"{who}, like {counted(others, 'other')},"
        notices += _check_tables(scenario, agent, start, who)
    for learner in first_users:
        _check_shared_arrays(scenario, learner)
    return notices


def _kind_of(start: WarmStart) -> tuple[object, ...]:
    views = np.unique(table_parts(start.rows["table"])[2]).tolist() if len(start.rows) else []
    return start.source, id(start.learned_in), *views


def _check_shared_tables(scenario: Scenario, start: WarmStart) -> None:
    others = (each.start for each in scenario.agents if each.learner == start.learner)
    same_rows = (each and _equal(each.rows, start.rows) for each in others)
    if scenario.learners[start.learner].code.shared_tables and not all(same_rows):
        raise UserError(
            f"all agents with {start.learner} share their tables. Start them from one run, "
            "in their own seats or in each other's."
        )


def _check_shared_arrays(scenario: Scenario, learner: str) -> None:
    """Raise if the arrays that a warm start brings would reach other agents."""
    plans = (scenario.agents[each] for each in sharers(scenario, learner))
    starts = [plan.start for plan in plans if plan.learner == learner]
    first = next(filter(None, starts), None)
    if first and not all(each and same_arrays(first, each) for each in starts):
        raise UserError(
            f"all agents with {learner} share their arrays. Start them from one run, "
            f"or set {SHARING.name}=false."
        )


def _check_tables(scenario: Scenario, agent: int, start: WarmStart, who: str) -> list[str]:
    """Raise if none of a warm start's tables fits. Return a notice if some do not."""
    code = scenario.learners[start.learner].code
    if code.tables == "none":
        return []
    tables = np.unique(owned_by(start, 0 if code.shared_tables else agent)["table"]).tolist()
    moved = (new_table_number(each, start.learned_in, scenario) for each in tables)
    used = code.table_views(scenario.world, partial(scenario.value, agent=agent))
    views = [table_parts(each)[2] for each in moved if each != NONE]
    if not tables:
        return [f"{who} has learned nothing with {start.learner} yet."]
    if not set(views) & set(used):
        raise UserError(
            f"no table of {who} fits {scenario.name}, where it senses other things. "
            "Keep the number of agents, and the settings that shape its tables."
        )
    if lost := len(tables) - len(views):
        return [
            f"{who} loses {lost} of its {len(tables)} tables, which do not fit {scenario.name}."
        ]
    return []
