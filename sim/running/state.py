"""Building, copying and hashing a simulation's state."""

import hashlib
from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np

from sim import worlds
from sim.engine import grid
from sim.engine import layout as records
from sim.engine.curves import empty_curves
from sim.engine.layout import NONE, Field, Record, Records, State, Terrain, field_names, record_type
from sim.engine.tables import ROW, build_tables, copy_tables, table_number, visited_rows
from sim.learners import LEARNERS
from sim.learners.base import Learner
from sim.scenarios.catalog import AGENT_SETTINGS, WORLD_SETTINGS, learner_settings, world_settings
from sim.scenarios.scenario import Scenario
from sim.support.settings import Setting
from sim.worlds import maps

LEARNER_LIST = list(LEARNERS.values())
LEARNER_TRACE = [field for learner in LEARNER_LIST for field in learner.trace]
LEARNER_TRACE += records.PYTHON_TRACE
# Digests and saved runs number Python learners from here, however many are built in.
_FIRST_LASTING_NUMBER = 64
# These say how long to run and what to report, not what happens in a step.
_NOT_SIMULATED = ("episodes", "outcome_episodes", "memory_limit")


def setting_fields(settings: Iterable[Setting]) -> list[Field]:
    return [setting.field for setting in settings]


WORLD = record_type(
    records.WORLD_SHAPE,
    records.WORLD_CONTENT,
    records.WORLD_TRACE,
    records.WORLD_SCRATCH,
    setting_fields(WORLD_SETTINGS.values()),
)
AGENT = record_type(
    records.AGENT_CONTENT,
    records.AGENT_TRACE,
    records.AGENT_SENSES,
    records.AGENT_SCRATCH,
    LEARNER_TRACE,
)
MIND = record_type(
    records.MIND_CONTENT,
    records.MIND_SHAPE,
    setting_fields(AGENT_SETTINGS.values()),
    *(learner.memory for learner in LEARNER_LIST),
    records.OWN_SETTINGS,
)


def initial_state(scenario: Scenario, seed: int) -> State:
    count, learners = len(scenario.agents), scenario.learners
    streams = np.random.SeedSequence(seed).generate_state(1 + count, np.uint64)
    world = _initial_world(scenario)
    world["stream"] = streams[0]
    agents = np.zeros(count, AGENT)
    agents["index"] = range(count)
    agents["stream"] = streams[1:]
    agents["learner"] = [list(learners).index(plan.learner) for plan in scenario.agents]
    agents["steered"] = agents["chooser"] = NONE
    minds = np.zeros((count, len(learners)), MIND)
    views = [learner.views for learner in LEARNER_LIST]
    minds["views_of"] = [views.index(learner.views) for learner in learners.values()]
    for index in range(count):
        for learner, mind in zip(learners.values(), minds[index], strict=True):
            mind.weights[:count] = scenario.weights(index, learner.name)
            for setting in learner_settings(learner):
                setting.write(mind, scenario.value(setting.name, index, learner.name))
    state = State(
        world,
        agents,
        minds,
        _initial_terrain(scenario.map),
        build_tables(np.zeros(0, ROW)),
        *empty_curves(count, int(scenario.value("outcome_episodes"))),
        _initial_memory(scenario),
    )
    worlds.reset(world[0], agents, state.terrain)
    agents["cell_before"] = agents["cell"]
    refresh(state)
    return state


def refresh(state: State) -> None:
    """Bring what is derived up to date, after a change from outside the engine."""
    world = state.world[0]
    for minds in state.minds:
        for mind in minds:
            views = LEARNER_LIST[mind["views_of"]].views(world, mind)
            mind.first_view, mind.table_count = views.start, len(views)
    state.agents["searched_from"] = NONE
    world.stale = True


def copy_state(state: State) -> State:
    return State(
        copy_records(state.world),
        copy_records(state.agents),
        copy_records(state.minds),
        state.terrain._replace(cells=state.terrain.cells.copy()),
        copy_tables(state.tables),
        state.curve.copy(),
        state.recent.copy(),
        state.memory.copy(),
    )


def state_bytes(state: State) -> int:
    arrays = (*state[:3], state.terrain.cells, *state.tables, state.curve, state.recent)
    return sum(array.nbytes for array in (*arrays, state.memory))


def mind_fields(learner: Learner) -> list[str]:
    """All that one learner keeps in a mind."""
    settings = setting_fields(learner_settings(learner))
    return field_names(records.MIND_CONTENT, settings, learner.memory)


def memory_of(state: State, scenario: Scenario, agent: int, learner: int) -> Records:
    """(1,): a Python learner's named arrays, in place."""
    place = learner - len(LEARNERS)
    layout = scenario.loaded[place].starting_memory.dtype
    return np.ndarray(1, layout, state.memory[agent, place].data)


def lasting(numbers: Any, *, of_tables: bool = False, back: bool = False) -> Records:
    """Learners' numbers, or their tables', as digests and saved runs have them."""
    unit = table_number(1, 0, 0) if of_tables else 1
    old, new = len(LEARNERS) * unit, _FIRST_LASTING_NUMBER * unit
    if back:
        old, new = new, old
    return np.asarray(np.where(numbers >= old, numbers - old + new, numbers), np.int64)


def digest(state: State, scenario: Scenario) -> str:
    """A hash of the content alone: storage, traces and learners never used leave it alone."""
    result = hashlib.sha256(f"{scenario.world_name}\n{scenario.map}".encode())
    for part in _content(state, scenario):
        result.update(np.ascontiguousarray(part).data)
    return result.hexdigest()


def _content(state: State, scenario: Scenario) -> Iterator[Records]:
    settings = [each for each in world_settings(scenario.world) if each.name not in _NOT_SIMULATED]
    yield from (state.world[name] for name in field_names(records.WORLD_CONTENT))
    yield from (state.world[name] for name in field_names(setting_fields(settings)))
    for name in field_names(records.AGENT_CONTENT):
        yield lasting(state.agents[name]) if name == "learner" else state.agents[name]
    yield state.terrain.cells[state.terrain.trash]
    learners = list(scenario.learners.values())
    for (index, learner), last_step in np.ndenumerate(state.minds["last_step"]):
        if last_step or state.agents["learner"][index] == learner:
            yield np.array([index, lasting(learner)], np.int64)
            mind = state.minds[index, learner]
            yield from (mind[name] for name in mind_fields(learners[learner]))
            if learner >= len(LEARNERS):
                yield np.frombuffer(memory_of(state, scenario, index, learner).tobytes(), np.uint8)
    rows = visited_rows(state.tables)
    yield from (lasting(rows["table"], of_tables=True), rows["key"], rows["values"])


def copy_records(array: Records) -> Records:
    return array.view(np.uint8).copy().view(array.dtype)


def _initial_world(scenario: Scenario) -> Records:
    array = np.zeros(1, WORLD)
    world: Record = array[0]
    layout = scenario.map
    world.kind = list(worlds.WORLDS).index(scenario.world_name)
    world.agent_count = len(layout.starts)
    world.goal_count = len(layout.goals)
    world.task_count = len(scenario.world.task_names(layout))
    world.action_count = len(scenario.world.actions)
    world.starts[: world.agent_count] = _cells(layout.starts)
    world.goal_cells[: world.goal_count] = _cells(layout.goals)
    for setting in world_settings(scenario.world):
        setting.write(world, scenario.value(setting.name))
    return array


def _initial_memory(scenario: Scenario) -> Records:
    starts = [learner.starting_memory.tobytes() for learner in scenario.loaded]
    shape = len(scenario.agents), len(starts), max(map(len, starts), default=0)
    memory = np.zeros(shape, np.uint8)
    for place, start in enumerate(starts):
        memory[:, place, : len(start)] = np.frombuffer(start, np.uint8)
    return memory


def _initial_terrain(layout: maps.Map) -> Terrain:
    picture = np.full((layout.height + 2, grid.STRIDE), grid.OBSTACLE, np.uint8)
    picture[1:-1, 1 : layout.width + 1] = grid.NOTHING
    terrain = Terrain(
        picture.ravel(), _cells(layout.find(maps.TRASH)), _cells(layout.find(maps.CHARGER))
    )
    terrain.cells[_cells(layout.find(maps.WALL))] = grid.OBSTACLE
    terrain.cells[terrain.chargers] = grid.CHARGER
    terrain.cells[_cells(layout.goals)] = grid.FIRST_GOAL + np.arange(len(layout.goals))
    return terrain


def _cells(positions: list[maps.Position]) -> Records:
    return np.array([grid.cell_at(*position) for position in positions], np.int64)
