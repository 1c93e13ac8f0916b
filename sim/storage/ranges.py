"""Checks a state from a file against the declared ranges, as machine code checks no bounds."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from sim.compiling.fields import Field
from sim.compiling.primitives import SETTING_PREFIX, setting_of
from sim.compiling.records import Bytes, Record, column, fields_of
from sim.engine import grid
from sim.engine.layout import NONE, view_of
from sim.engine.tables import Rows
from sim.learners.building import learner_settings
from sim.running.state import State
from sim.running.views import view_names
from sim.support.errors import UserError
from sim.worlds.sensing import Sensing

OPEN_CELL = "open cell"


def require(holds: object, name: str) -> None:
    if not holds:
        raise UserError(f"its {name.removeprefix(SETTING_PREFIX)!r} is out of range")


def check_state(state: State, parts: Mapping[str, tuple[type[Record], Bytes]], rows: Rows) -> None:
    world, scenario = state.world, state.scenario
    contents, walls = world.contents, scenario.world.contents == grid.WALL
    require(
        ((contents == grid.WALL) == walls).all() and contents.max() < world._CODES[-1], "terrain"
    )
    limits: dict[Any, Any] = {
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
        ours = not any(
            part.endswith(f"/{each.name}") or each.kind == "world" for each in scenario.loaded
        )
        for name, field in fields_of(kind).items():
            if field.role.is_saved:
                values = column(kind, data, name)
                # Users' code may well keep an infinity, as for the least cost so far.
                require(not ours or np.isfinite(values).all(), name)
                require(_in_range(state, field, values, limits), name)
    for name, values in (
        ("values", rows["values"]),
        ("curve", state.curve),
        ("recent", state.recent),
    ):
        require(np.isfinite(values).all(), name)
    require(((rows["written"] >= 0) & (rows["written"] <= world.step)).all(), "written")
    require((rows["visits"] > 0).all(), "visits")
    _check_turns(state)
    for name, setting in scenario.world_settings.items():
        setting.parse(setting_of(world, name))
    for name, learner in scenario.learners.items():
        for mind in state.minds(name):
            for setting in learner_settings(learner.code):
                setting.parse(setting_of(mind, setting.name))


def _in_range(state: State, field: Field, values: Any, limits: Mapping[Any, Any]) -> bool:
    if field.low == OPEN_CELL:
        cells = [cell for cell in values.ravel().tolist() if not cell == field.start == NONE]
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
    seen = (
        each for view in sensing.views.keys() & views for each in sensing.read(words, view).items()
    )
    return all(sensing.senses[key].low <= it <= sensing.senses[key].high for key, it in seen)


def _check_turns(state: State) -> None:
    learners, settled = list(state.scenario.learners.values()), 0
    for agent, turn in zip(state.agents, state.turns, strict=True):
        require(turn.learner != NONE, "learner")
        settled |= 0 if agent.goal == NONE else 1 << agent.goal
        if turn.chooser != NONE:
            known = view_names(state.world, learners[turn.chooser].code)
            views = [view_of(turn.views, table) for table in range(turn.table_count)]
            require(views and known.keys() >= set(views), "views")
            require(turn.allowed >> agent.action & turn.allowed >> turn.best_action & 1, "allowed")
            # A user's edit of a world may have moved its senses, and its errors get their line.
            if state.scenario.world_plugin.built_in:
                require(_can_be_sensed(state.world.plan.sensing, turn.words, views), "words")
            require(0 <= turn.made[2] <= 8, "made")
    require(state.world.taken_goals == settled, "goals")
