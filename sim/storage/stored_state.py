"""A state as a saved run holds it: by field name, so that later layouts can still read it.

Compiled code checks no bounds, so whatever it may index with is checked here.
"""

from collections.abc import Mapping
from typing import Any

import numpy as np

from sim.engine import grid
from sim.engine import layout as records
from sim.engine.layout import NONE, Record, Records, field_names
from sim.engine.tables import ROW, build_tables, visited_rows
from sim.learners.team_pooling import TRAIL
from sim.running.simulation import FOREVER, Simulation
from sim.running.state import (
    LEARNER_TRACE,
    copy_records,
    lasting,
    mind_fields,
    refresh,
    setting_fields,
)
from sim.scenarios.catalog import learner_settings, world_settings
from sim.scenarios.scenario import Scenario
from sim.strategies.weights import WEIGHT
from sim.support.errors import UserError
from sim.worlds import GARBAGE_KIND

# Part of the file format: these stay as they are when the layout in memory changes.
_STORED_ROW = np.dtype(
    [
        ("table", "<i8"),
        ("key", "<i8", (2,)),
        ("values", "<f8", (5,)),
        ("visits", "<i8"),
        ("written", "<i8", (5,)),
    ]
)
_STORED_FLOAT = np.dtype("<f8")

_AGENT_FIELDS = field_names(records.AGENT_CONTENT, records.AGENT_TRACE, LEARNER_TRACE)


def array_names(scenario: Scenario) -> list[str]:
    return ["rows", "curve", "recent", *(["memory"] if scenario.loaded else [])]


def store(simulation: Simulation) -> tuple[dict[str, Any], dict[str, bytes]]:
    """The small parts as JSON values, and the large ones as bytes."""
    state = simulation.state
    agents, rows = copy_records(state.agents), visited_rows(state.tables)
    _renumber(agents, rows)
    small = {
        "world": _fields(simulation.world, _world_fields(simulation.scenario)),
        "agents": [_fields(agent, _AGENT_FIELDS) for agent in agents],
        "minds": [
            {
                name: _fields(minds[number], mind_fields(learner))
                for number, (name, learner) in enumerate(simulation.learners.items())
            }
            for minds in state.minds
        ],
        "trash": (state.terrain.cells[state.terrain.trash] & grid.CONTENT == grid.TRASH).tolist(),
    }
    large = {
        "rows": rows.astype(_STORED_ROW),
        "curve": state.curve.astype(_STORED_FLOAT),
        "recent": state.recent.astype(_STORED_FLOAT),
        "memory": state.memory,
    }
    return small, {name: large[name].tobytes() for name in array_names(simulation.scenario)}


def restore(
    scenario: Scenario, seed: int, small: Mapping[str, Any], large: Mapping[str, bytes]
) -> Simulation:
    """The reverse of `store`. A field or learner that the file lacks keeps its starting value."""
    simulation = Simulation(scenario, seed)
    state = simulation.state
    _assign(simulation.world, small["world"], _world_fields(scenario))
    for agent, fields in zip(state.agents, small["agents"], strict=True):
        _assign(agent, fields, _AGENT_FIELDS)
    for minds, learners in zip(state.minds, small["minds"], strict=True):
        for mind, learner in zip(minds, scenario.learners.values(), strict=True):
            _assign(mind, learners.get(learner.name, {}), mind_fields(learner))
    for name, array in ("curve", state.curve), ("recent", state.recent):
        array[:] = np.frombuffer(large[name], _STORED_FLOAT).reshape(array.shape)
    rows = np.frombuffer(large["rows"], _STORED_ROW).astype(ROW)
    state.memory[:] = np.frombuffer(large.get("memory", b""), np.uint8).reshape(state.memory.shape)
    _renumber(state.agents, rows, back=True)
    _check(simulation, rows)

    cells = state.terrain.cells
    cells &= grid.CONTENT
    lying = np.array(small["trash"], bool).reshape(state.terrain.trash.shape)
    cells[state.terrain.trash[~lying]] = grid.NOTHING
    if simulation.world.kind == GARBAGE_KIND:
        cells[state.agents["cell"]] |= grid.OCCUPIED
    simulation.state = state._replace(tables=build_tables(rows))
    refresh(simulation.state)
    return simulation


def _renumber(agents: Records, rows: Records, *, back: bool = False) -> None:
    for name in "learner", "chooser":
        agents[name] = lasting(agents[name], back=back)
    rows["table"] = lasting(rows["table"], of_tables=True, back=back)


def _world_fields(scenario: Scenario) -> list[str]:
    changing = (setting for setting in world_settings(scenario.world) if not setting.fixed)
    return field_names(records.WORLD_CONTENT, records.WORLD_TRACE, setting_fields(changing))


def _fields(record: Record, names: list[str]) -> dict[str, Any]:
    return {name: record[name].tolist() for name in names}


def _assign(record: Record, fields: Mapping[str, Any], names: list[str]) -> None:
    for name in names:
        if name in fields:
            record[name] = fields[name]
            _require(np.isfinite(record[name]).all(), name)


def _check(simulation: Simulation, rows: Records) -> None:
    state, world, scenario = simulation.state, simulation.world, simulation.scenario
    agents, goals, actions = state.agents, world.goal_count, world.action_count
    ranges = (
        (state.world, ("step",), 0, FOREVER // 2),
        (state.world, ("episode", "episode_step"), 0, world.step + 1),
        (agents, ("learner",), 0, len(scenario.learners)),
        (agents, ("chooser",), NONE, len(scenario.learners)),
        (agents, ("steered",), NONE, actions),
        (agents, ("action", "best_action", "late_action"), 0, actions),
        (agents, ("heading", "heading_before", "aim_reason"), 0, 4),
        (agents, ("energy",), 0, world.energy + 1),
        (agents, ("held",), 0, world.capacity + 1),
        (agents, ("goal", "w_updated"), NONE, goals),
        (agents, ("manner",), 0, records.ONLY_CHOICE + 1),
        (agents, ("table",), 0, np.maximum(agents["table_count"], 1)),
        (agents, ("table_count",), 0, world.task_count + 2),
        (agents, ("first_view",), 0, records.VIEW_COUNT),
        (agents, ("late_step",), 0, world.step + 1),
        (state.minds, ("aim", "plan"), 0, goals),
        (state.minds, ("trail_oldest",), 0, TRAIL),
        (state.minds, ("trail_actions",), 0, actions),
        (state.minds, ("episodes", "last_step", "trail_steps"), 0, world.step + 1),
        (state.minds, ("weights",), WEIGHT.low, np.nextafter(WEIGHT.high, np.inf)),
        (rows, ("written",), 0, world.step + 1),
    )
    for array, names, low, limit in ranges:
        for name in names:
            _require(((low <= array[name]) & (array[name] < limit)).all(), name)
    for name in "cell", "cell_before":
        _require(all(scenario.map.is_open(*grid.position(cell)) for cell in agents[name]), name)
    claimed = [goal for goal in agents["goal"].tolist() if goal != NONE]
    _require(world.free_goals + sum(1 << goal for goal in claimed) == (1 << goals) - 1, "goals")
    _require(len(set(claimed)) == len(claimed), "goals")
    for name, array in ("values", rows["values"]), ("curve", state.curve), ("recent", state.recent):
        _require(np.isfinite(array).all(), name)
    for setting in world_settings(scenario.world):
        setting.parse(setting.read(world))
    for minds in state.minds:
        for learner, mind in zip(scenario.learners.values(), minds, strict=True):
            for setting in learner_settings(learner):
                setting.parse(setting.read(mind))


def _require(holds: object, name: str) -> None:
    if not holds:
        raise UserError(f"its {name!r} is out of range")
