"""Checks the numbers of a state from a file. Compiled code does not check its indices."""

from collections.abc import Mapping
from itertools import pairwise
from typing import Any

import numpy as np

from sim.compiling.primitives import SETTING_PREFIX, setting_of
from sim.engine import grid
from sim.engine.layout import MAX_AGENTS, NONE, view_of
from sim.engine.tables import Rows
from sim.learners.contract.building import learner_settings
from sim.records.fields import Field, Role
from sim.records.record import Bytes, Record, column, fields_of
from sim.running.alike import grouped
from sim.running.state import State
from sim.running.table_keys import view_names
from sim.support.errors import UserError
from sim.worlds.contract.building import AnyWorld
from sim.worlds.contract.maps import WALL
from sim.worlds.contract.sensing import Sensing

OPEN_CELL = "open cell"
GROUP_TABLES = ("group_curve", "group_recent")


def record_parts(state: State) -> dict[str, tuple[type[Record], Bytes]]:
    """Return the class and the bytes of each part of a state, with a row for each record."""
    count, kinds = len(state.agents), state.blueprint.kinds
    each = {name: (kind, state.part(name).reshape(count, -1)) for name, kind in kinds.items()}
    return {"world": (type(state.world), state.part("world")[None]), **each}


def saved_fields(kind: type[Record]) -> Mapping[str, Field]:
    return {name: each for name, each in fields_of(kind).items() if each.role.is_saved}


def require(holds: object, name: str) -> None:
    """Raise an error that names a part of the file, unless the condition holds."""
    if not holds:
        raise UserError(f"its {name.removeprefix(SETTING_PREFIX)!r} is out of range")


def check_state(state: State, rows: Rows) -> None:
    """Raise unless a restored state, and the rows for its tables, are safe to run."""
    world, scenario = state.world, state.scenario
    contents, walls = world.contents, world.layout.picture == WALL
    require(np.array_equal(contents == grid.WALL, walls), "terrain")
    require(contents.max() < world._CODES[-1], "terrain")
    if scenario.world_plugin.built_in:
        _check_numbered_things(world)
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
    for part, (kind, data) in record_parts(state).items():
        built_in = not any(
            part.endswith(f"/{each.name}") or each.kind == "world" for each in scenario.loaded
        )
        for name, field in saved_fields(kind).items():
            values = column(kind, data, name)
            # Users' code may store an infinity, for example as the least cost so far.
            require(not built_in or np.isfinite(values).all(), name)
            require(in_range(state, field, values, limits), name)
    require(np.isfinite(rows["values"]).all(), "values")
    for name in "curve", "recent", *GROUP_TABLES:
        require(np.isfinite(getattr(state, name)).all(), name)
    for groups in state.group_history(), state.recent_groups():
        # Each agent is in one group, though a run's earlier episodes may have had other agents.
        sizes = groups.sizes
        require((sizes >= 0).all() and (sizes.sum(axis=1) < MAX_AGENTS + 1).all(), "groups")
    leanings = {world._rules_leaning, *state.agents["_leaning"].tolist()}
    require(leanings <= set(grid.LEANINGS), "leaning")
    require(((rows["written"] >= 0) & (rows["written"] <= world.step)).all(), "written")
    require((rows["visits"] > 0).all(), "visits")
    _check_turns(state)
    for name, setting in scenario.world_settings.items():
        setting.parse(setting_of(world, name))
    for name, learner in scenario.learners.items():
        for agent, *_ in grouped(state.setting_keys(name)):
            learner_state = state.learner_states(name)[agent]
            for setting in learner_settings(learner.code):
                setting.parse(setting_of(learner_state, setting.name))
    for name, owners in scenario.strategies_by_setting.items():
        for strategy in (each for owner in owners for each in state.strategies(owner)):
            scenario.catalog[name].parse(setting_of(strategy, name))


def _check_numbered_things(world: AnyWorld) -> None:
    """Raise if a cell holds a thing of an owner, or with a number, that the run does not have."""
    contents = world.contents
    for thing, (first, last) in zip(world.legend, pairwise(world._CODES), strict=True):
        if thing.is_numbered:
            count = world.agent_count if thing.owned else world.starting_count(thing.name)
            require(not ((first + count <= contents) & (contents < last)).any(), "terrain")


def in_range(state: State, field: Field, values: Any, limits: Mapping[str, Any]) -> bool:
    if field.low == OPEN_CELL:
        cells = [cell for cell in values.ravel().tolist() if cell != NONE or field.start != NONE]
        layout = state.world.layout
        # A wall may since have been built where an agent stood.
        fits = layout.has_cell if field.role is Role.TRACE else layout.is_open
        return all(fits(*grid.position(cell)) for cell in cells)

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
        if agent.goal != NONE and not state.scenario.is_crowd:
            taken_goals |= 1 << agent.goal
        if turn.chooser != NONE:
            known = view_names(state.world, learners[turn.chooser].code)
            views = [view_of(turn.views, table) for table in range(turn.table_count)]
            require(views and known.keys() >= set(views), "views")
            for action in agent.action, turn.best_action:
                require(turn.allowed >> action & 1, "allowed")
            # A user's world may have other senses by now. If that fails, the error names the line.
            if state.scenario.world_plugin.built_in:
                require(_can_be_sensed(state.world.plan.sensing, turn.words, views), "words")
            require(0 <= turn.made[2] <= 8, "made")
    require(state.world.taken_goals == taken_goals, "goals")
