"""Builds a world that can run, from its class, a map and its settings."""

from collections.abc import Mapping
from functools import cached_property
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from sim.compiling.modes import checks_all_bounds
from sim.compiling.primitives import Names, write_setting
from sim.compiling.reflection import file_of, is_ours, members
from sim.engine.layout import MAX_GOALS, NONE, Agent, is_crowd, party_count, setting_fields
from sim.engine.senses import SHIFT, WORD
from sim.records.fields import link
from sim.records.record import Bytes, Records, extended
from sim.support.errors import UserError, within
from sim.support.memo import memoized
from sim.support.settings import RUN_SETTINGS, Setting, Value
from sim.worlds.contract.base import World, WorldPlan
from sim.worlds.contract.declarations import Task, TooManyError
from sim.worlds.contract.maps import CODE, Map, Terrain, first_codes, floors_of, terrain_of
from sim.worlds.contract.mistakes import check_rules_of, checked_methods, explaining_crowd
from sim.worlds.contract.new_maps import DRAWING_MEMBERS, attach_drawer, room_for_map
from sim.worlds.contract.searching import WINDOW_KEYS
from sim.worlds.contract.sensing import Sensing

AnyWorld: TypeAlias = World[Any]

_TRIAL_MAPS, _TRIAL_CELLS = 100, 20_000  # the most that a user's world is tried on for `new_maps`


def world_settings(code: type[AnyWorld]) -> tuple[Setting, ...]:
    return (*RUN_SETTINGS, *code.settings)


def build_world(
    name: str, code: type[AnyWorld], layout: Map, values: Mapping[str, Value]
) -> AnyWorld:
    """Return the world as it is before its first episode. Each run starts from a copy of it."""
    new_maps, crowd = bool(values["new_maps"]), is_crowd(len(layout.starts))
    # The final class depends on the senses, so a draft is made first to ask for them.
    draft = _with_constants(code, Names(), (), new_maps, crowd)._over()
    vars(draft)["plan"] = WorldPlan(name, layout, (), Sensing(layout, (), ()))
    draft.agent_count, draft.action_count = len(layout.starts), len(code.actions)
    draft.party_count, draft.is_crowd = party_count(draft.agent_count), crowd
    draft.tally_count = len(code.tallies)
    draft.row_count, draft.column_count = layout.height, layout.width
    for setting, value in values.items():
        write_setting(draft, setting, value)
    agents = Records.new(code.agent_class, draft.agent_count)
    agents["index"][:] = range(len(agents))
    cells = cell_memory(draft, layout)
    draft = world_over(draft, draft._bytes, agents, cells)
    draft._list_starting_things()

    with explaining_crowd(draft):
        tasks, sensing = _tasks_and_senses(draft)
    if new_maps and _is_users(code):
        _check_for_new_maps(code, world_over(draft, draft._bytes.copy(), agents, cells.copy()))
    model = _with_constants(code, sensing.names, sensing.words, new_maps, crowd)._over(draft._bytes)
    vars(model)["plan"] = WorldPlan(name, layout, tasks, sensing)
    return world_over(model, model._bytes, agents, cells)


def _tasks_and_senses(draft: AnyWorld) -> tuple[tuple[Task, ...], Sensing]:
    tasks = tuple(draft.tasks())
    goals = [bool(task.goal) for task in tasks]
    if goals != sorted(goals, reverse=True) or sum(goals) > MAX_GOALS:
        error = TooManyError if sum(goals) > MAX_GOALS else UserError
        raise error(f"its tasks with a goal must come first, and be at most {MAX_GOALS}.")
    draft.task_count, draft.goal_count = len(tasks), sum(goals)
    return tasks, Sensing(draft.plan.layout, draft.senses(), tasks)


def cell_memory(model: AnyWorld, layout: Map) -> Bytes:
    """Return the bytes in which a run keeps its cells, as they are before its first episode."""
    parts = _cell_parts(model, terrain_of(layout, tuple(model.legend)))
    memory = np.concatenate([each.view(np.uint8) for each in parts])
    return np.pad(memory, (0, -len(memory) % 8))  # whole words, for what follows it


def _cell_parts(model: AnyWorld, terrain: Terrain) -> list[NDArray[Any]]:
    """Return its cells, the lists of `Searching`, and with `new_maps` room for a map."""
    standing = np.zeros(len(terrain.cells) if model._CROWD else 0, CODE)
    room = room_for_map(terrain) if model.setting("new_maps") else ()
    present = np.resize(terrain.places, model.row_count * model.column_count)
    marks = np.zeros(len(terrain.cells) if model._HAS_MARKS else 0, CODE)
    return [terrain.cells, standing, standing.astype(np.uint8), marks, *room, present]


def world_over(
    model: AnyWorld, data: Bytes, agents: Records[Agent], cells: Bytes, layout: Map | None = None
) -> AnyWorld:
    """Return a world like `model` that keeps its fields, agents and cells in the given memory.

    `layout` may differ from the model's map by where a population has been placed.
    """
    world: Any = type(model)._over(data)
    plan = model.plan._replace(layout=layout) if layout else model.plan
    vars(world).update(plan=plan, _cell_memory=cells)
    terrain, parts, end = terrain_of(plan.layout, tuple(model.legend)), [], 0
    for each in _cell_parts(model, terrain):
        parts.append(cells[end : (end := end + each.nbytes)].view(each.dtype))
    world._cells, world._standing, world._stander, world._marks, *room, world._present = parts
    world._window_keys = WINDOW_KEYS
    if room:
        terrain = attach_drawer(world, room, terrain)
    world.agents, world._starting_cells = agents, terrain.cells
    world._places, world._bounds, world._starts = terrain.places, terrain.bounds, terrain.starts
    world._floors, world._floor_bounds = floors_of(plan.layout)
    world._sense_words, world._sense_shifts = plan.sensing.sense_plan.T[[WORD, SHIFT]].copy()
    world._blank_words = plan.sensing.blank_words
    world.sense_plan, world.view_plan = plan.sensing.sense_plan, plan.sensing.view_plan
    if _is_users(type(world)):
        check_rules_of(world)
    return world  # type: ignore[no-any-return]


def _is_users(code: type[AnyWorld]) -> bool:
    return not code.__module__.startswith("sim.worlds.")


def _check_for_new_maps(code: type[AnyWorld], trial: AnyWorld) -> None:
    """Raise if a user's world keeps facts about one map, or if it refuses some random maps."""
    cure = "Work that out in reset, or turn new_maps off."
    for name, member in members(code).items():
        cached = isinstance(member, cached_property) or hasattr(member, "cache_info")
        if cached or (name == "derive" and not is_ours(file_of(member))):
            raise UserError(f"with new_maps, {name} would keep its results from one map. {cure}")

    def declared() -> dict[str, object]:
        return {"senses": trial.senses(), "tasks": trial.tasks(), "upkeep": trial.needs_upkeep()}

    usual = declared()
    for _ in range(min(_TRIAL_MAPS, 1 + _TRIAL_CELLS // trial.contents.size)):
        trial._reset_cells()
        with within("with new_maps, it refuses a random map"):
            code.check_map(trial.layout)
        for name, found in declared().items():
            if found != usual[name]:
                raise UserError(
                    f"with new_maps, its {name} must not depend on where things lie on the map. "
                    "Use only the map's size and counts, or turn new_maps off."
                )


@memoized
def _with_constants(
    code: type[AnyWorld], senses: Names, words: tuple[int, ...], new_maps: bool, crowd: bool
) -> type[AnyWorld]:
    """Return a subclass with a field for each setting, and the constants that rules read."""
    return extended(
        code,
        setting_fields(code, world_settings(code)),
        agents=link(code.agent_class, 1),
        _THINGS=Names(each.name for each in code.legend),
        _CODES=first_codes(code.legend, crowd),
        _SENSES=senses,
        _WORDS=words,
        _LEANS=not code.ties_in_reading_order,
        _CROWD=crowd,
        _CHECKED=_is_users(code) or checks_all_bounds(),
        _EVENTS=Names(each.name for each in code.events),
        _TALLIES=Names(each.name for each in code.tallies),
        _HEADINGS=tuple(NONE if each.heading is None else each.heading for each in code.actions),
        **(DRAWING_MEMBERS if new_maps else {}),
        **(checked_methods(code) if _is_users(code) else {}),
    )
