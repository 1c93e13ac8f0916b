"""Checks that every number in a state from a file is within its declared range.

Compiled code does not check its indices, so a number that is out of range could crash it.
"""

from collections.abc import Mapping
from typing import Any

import numpy as np

from sim.compiling.primitives import SETTING_PREFIX, setting_of
from sim.engine import grid
from sim.engine.layout import NONE, view_of
from sim.engine.tables import Rows
from sim.learners.contract.building import learner_settings
from sim.records.fields import Field
from sim.records.record import Bytes, Record, column, fields_of
from sim.running.state import State
from sim.running.table_keys import view_names
from sim.support.errors import UserError
from sim.worlds.contract.sensing import Sensing

OPEN_CELL = "open cell"


def require(holds: object, name: str) -> None:
    """Raise an error that names a part of the file, unless the condition holds."""
    if not holds:
        raise UserError(f"its {name.removeprefix(SETTING_PREFIX)!r} is out of range")


def check_state(state: State, parts: Mapping[str, tuple[type[Record], Bytes]], rows: Rows) -> None:
    """Raise unless a restored state, and the rows for its tables, are safe to run."""
    world, scenario = state.world, state.scenario
    contents, walls = world.contents, scenario.world.contents == grid.WALL
    require(np.array_equal(contents == grid.WALL, walls), "terrain")
    require(contents.max() < world._CODES[-1], "terrain")
    # A field may give one of these names as its limit.
    limits: dict[str, Any] = {
        "step": world.step,
        "last agent": world.agent_count - 1,
        "last goal": world.goal_count - 1,
        "last action": world.action_count - 1,
        "every action": (1 << world.action_count) - 1,
        "last learner": len(scenario.learners) - 1,
        "last strategy": len(scenario.adaptations) - 1,
        "last table": np.maximum(state.turns["table_count"] - 1, 0),
    }
    for part, (kind, data) in parts.items():
        built_in = not any(
            part.endswith(f"/{each.name}") or each.kind == "world" for each in scenario.loaded
        )
        for name, field in fields_of(kind).items():
            if field.role.is_saved:
                values = column(kind, data, name)
                # Users' code may store an infinity, for example as the least cost so far.
                require(not built_in or np.isfinite(values).all(), name)
                require(_in_range(state, field, values, limits), name)
    require(np.isfinite(rows["values"]).all(), "values")
    require(np.isfinite(state.curve).all(), "curve")
    require(np.isfinite(state.recent).all(), "recent")
    require(((rows["written"] >= 0) & (rows["written"] <= world.step)).all(), "written")
    require((rows["visits"] > 0).all(), "visits")
    _check_turns(state)
    for name, setting in scenario.world_settings.items():
        setting.parse(setting_of(world, name))
    for name, learner in scenario.learners.items():
        for learner_state in state.learner_states(name):
            for setting in learner_settings(learner.code):
                setting.parse(setting_of(learner_state, setting.name))


def _in_range(state: State, field: Field, values: Any, limits: Mapping[str, Any]) -> bool:
    if field.low == OPEN_CELL:
        cells = [cell for cell in values.ravel().tolist() if cell != NONE or field.start != NONE]
        return all(state.scenario.map.is_open(*grid.position(cell)) for cell in cells)

    def limit(given: Any, otherwise: float) -> Any:
        if isinstance(given, str):
            return limits[given] if given in limits else setting_of(state.world, given)
        return otherwise if given is None else given

    if field.low is None and field.high is None:
        return True
    inside = (limit(field.low, -np.inf) <= values) & (values <= limit(field.high, np.inf))
    return bool((inside | (values == field.start)).all())


def _can_be_sensed(sensing: Sensing, words: Any, views: list[int]) -> bool:
    """Say whether each sense that is packed in `words` is within its range."""
    return all(
        sensing.senses[key].low <= value <= sensing.senses[key].high
        for view in sensing.views.keys() & views
        for key, value in sensing.read(words, view).items()
    )


def _check_turns(state: State) -> None:
    learners, taken_goals = list(state.scenario.learners.values()), 0
    for agent, turn in zip(state.agents, state.turns, strict=True):
        require(turn.learner != NONE, "learner")
        if agent.goal != NONE:
            taken_goals |= 1 << agent.goal
        if turn.chooser != NONE:
            known = view_names(state.world, learners[turn.chooser].code)
            views = [view_of(turn.views, table) for table in range(turn.table_count)]
            require(views and known.keys() >= set(views), "views")
            for action in agent.action, turn.best_action:
                require(turn.allowed >> action & 1, "allowed")
            # A user's world may have other senses by now. If that fails, the error names the line.
            if state.scenario.world_plugin.built_in:
                require(_can_be_sensed(state.world.spec.sensing, turn.words, views), "words")
            require(0 <= turn.made[2] <= 8, "made")
    require(state.world.taken_goals == taken_goals, "goals")
