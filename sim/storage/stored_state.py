"""Turns a state into named arrays and back. The names let later releases change the layout."""

import hashlib
import io
from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from sim.compiling.primitives import SETTING_PREFIX, setting_of
from sim.engine import grid
from sim.engine.curves import Floats
from sim.engine.layout import MAX_PARTIES, NONE, view_of
from sim.engine.tables import Rows, build_tables, rows_at, table_number, table_parts, used_rows
from sim.learners.contract.building import learner_settings
from sim.records.fields import Field
from sim.records.record import Bytes, Record, column, fields_of
from sim.running.learner_arrays import ArraysKey, starting_arrays, user_of
from sim.running.simulation import Simulation
from sim.running.state import State
from sim.running.table_keys import view_names
from sim.scenarios.scenario import Scenario
from sim.support.errors import UserError
from sim.worlds.contract.maps import WALL
from sim.worlds.contract.new_maps import draw_map_again
from sim.worlds.contract.sensing import Sensing

Columns = dict[str, NDArray[Any]]  # arrays of equal length, by name

_ROW_COLUMNS = ("key", "visits", "values", "written")
_GROUP_TABLES = ("group_curve", "group_recent")
_PIECE_ROWS = 1 << 15
_LONGEST_HEADER = 1 << 22  # bytes, for a learner with thousands of named numbers
OPEN_CELL = "open cell"
# All states of a file keep their learners' arrays here, so that equal ones are stored once.
COMMON_FOLDER = "arrays/"


class StoredState(NamedTuple):
    entry: dict[str, Any]  # what the manifest says about the state
    read_part: Callable[[str], Columns | None]  # gives None for a part that the file lacks


def store(simulation: Simulation) -> tuple[dict[str, Any], dict[str, Iterable[bytes]]]:
    """Return a state's entry for the manifest, and its .npy files by name, each in pieces.

    The names of learners' arrays begin with COMMON_FOLDER, and are hashes of their content.
    """
    state, scenario = simulation.state, simulation.scenario
    rows, learners = used_rows(state.tables), list(scenario.learners.values())
    visited, tables = np.flatnonzero(rows["visits"]), []
    numbers = rows["table"][visited]
    for number, count in zip(*np.unique(numbers, return_counts=True), strict=True):
        learner, agent, view = table_parts(int(number))
        name = view_names(state.world, learners[learner].code)[view]
        table = {"learner": learners[learner].name, "agent": agent, "view": name}
        tables.append(table | {"rows": int(count)})
    entry: dict[str, Any] = {
        "learners": list(scenario.learners),
        "strategies": list(scenario.adaptations),
        "plain": sorted(simulation.plain),
        "tables": tables,
    }
    parts = {
        name: {field: column(kind, data, field) for field in _saved_fields(kind)}
        for name, (kind, data) in _record_parts(state).items()
    }
    parts |= {name: _curve_columns(state, getattr(state, name)) for name in ("curve", "recent")}
    parts |= {name: _group_columns(state, getattr(state, name)) for name in _GROUP_TABLES}
    parts["terrain"] = {"content": state.world.contents}
    files: dict[str, Iterable[bytes]]
    files = {name: [_npy_file(columns)] for name, columns in parts.items() if columns}
    for key, record in state.arrays.items():
        kind, data = type(record), record._bytes[None]
        if columns := {name: column(kind, data, name) for name in _saved_fields(kind)}:
            content = _npy_file(columns)
            name = COMMON_FOLDER + hashlib.sha256(content).hexdigest()[:32]
            entry.setdefault("arrays", []).append(key._asdict() | {"file": name})
            files[name] = [content]
    files["rows"] = _row_pieces(state, visited[np.argsort(numbers, kind="stable")])
    return entry | {"parts": list(files)}, {f"{name}.npy": each for name, each in files.items()}


def unpacked(entry: dict[str, Any], read: Callable[[str], bytes | None]) -> StoredState:
    """Return a state that `store` wrote. `read` returns the bytes of one of its files."""

    def read_part(name: str) -> Columns | None:
        if (data := read(f"{name}.npy")) is None:
            require(name not in entry["parts"], name)
            return None
        file = io.BytesIO(data)
        require(np.lib.format.read_magic(file) in ((2, 0), (3, 0)), name)
        # The size in the header is not trusted: the array is a view of the bytes that are there.
        _, _, kind = np.lib.format.read_array_header_2_0(file, _LONGEST_HEADER)
        require(not kind.hasobject and kind.names, name)
        table = np.frombuffer(data, kind, offset=file.tell())
        # The header reader above decodes the names as Latin-1, but they are in UTF-8.
        return {each.encode("latin-1").decode(): table[each] for each in kind.names or ()}

    return StoredState(entry, read_part)


def restore(scenario: Scenario, seed: int, stored: StoredState) -> Simulation:
    """Return a simulation in a stored state. What the file lacks keeps its starting value."""
    simulation = Simulation(scenario, seed)
    state, entry = simulation.state, stored.entry
    fixed = {SETTING_PREFIX + name for name, each in scenario.catalog.items() if each.fixed}
    for name, (kind, data) in _record_parts(state).items():
        optional = "/" in name  # The file may be older than a learner or a strategy.
        columns = (stored.read_part(name) or {}) if optional else _required_part(stored, name)
        for field in (_saved_fields(kind).keys() & columns.keys()) - fixed:
            _assign(column(kind, data, field), columns[field], field)
    _restore_old_leanings(state, _required_part(stored, "world"))
    del state.world  # Its map may depend on the seed that it has just been given.
    for name in _GROUP_TABLES if scenario.is_crowd else ():
        columns = _required_part(stored, name)
        for field, target in _group_columns(state, getattr(state, name)).items():
            _assign(target, columns.get(field, target), name)
    for name in "curve", "recent":
        columns = _required_part(stored, name)
        for field, target in _curve_columns(state, getattr(state, name)).items():
            _assign(target, columns.get(field, target), name)
    draw_map_again(state.world)
    _assign(state.world.contents, _required_part(stored, "terrain")["content"], "terrain")
    for field in "learner", "chooser":
        _renumber(state.turns[field], entry["learners"], list(scenario.learners))
    for learner in scenario.learners:
        strategies = state.learner_states(learner)["strategy"]
        _renumber(strategies, entry["strategies"], list(scenario.adaptations))
    rows = _read_rows(state, entry["tables"], _required_part(stored, "rows"))
    _check_state(state, rows)
    _restore_arrays(simulation, stored)
    state.tables = build_tables(rows)
    simulation.kept_plain = frozenset(map(str, entry["plain"]))
    state.world._assume_any_cell_changed()
    simulation.refresh()
    return simulation


def _restore_old_leanings(state: State, world: Columns) -> None:
    """Read the leanings of a file that kept them in its world: eight agents', and the rules'."""
    if "_leanings" in world:
        require(world["_leanings"].shape == (1, MAX_PARTIES + 1), "leanings")
        _assign(state.agents["_leaning"], world["_leanings"][0, : len(state.agents)], "leanings")
        state.world._rules_leaning = int(world["_leanings"][0, -1])


def _restore_arrays(simulation: Simulation, stored: StoredState) -> None:
    scenario, arrays = simulation.scenario, simulation.state.arrays
    arrays.clear()
    for entry in stored.entry.get("arrays", ()):
        key = ArraysKey(*(entry[name] for name in ArraysKey._fields))
        require(user_of(scenario, key) != NONE, "arrays")
        record = arrays[key] = starting_arrays(scenario, simulation.seed, key)
        columns = _required_part(stored, entry["file"])
        for name, field in _saved_fields(type(record)).items():
            values = column(type(record), record._bytes[None], name)
            _assign(values, columns[name], name)
            require(not scenario.learners[key.learner].built_in or np.isfinite(values).all(), name)
            require(_in_range(simulation.state, field, values, {}), name)


def _record_parts(state: State) -> dict[str, tuple[type[Record], Bytes]]:
    """Return the class and the bytes of each part of a state, with a row for each record."""
    count, kinds = len(state.agents), state.blueprint.kinds
    each = {name: (kind, state.part(name).reshape(count, -1)) for name, kind in kinds.items()}
    return {"world": (type(state.world), state.part("world")[None]), **each}


def _saved_fields(kind: type[Record]) -> Mapping[str, Field]:
    return {name: each for name, each in fields_of(kind).items() if each.role.is_saved}


def _curve_columns(state: State, table: Floats) -> Columns:
    measures = state.columns(table)
    earned = {"earned": measures.earned} if measures.earned.size else {}
    tallies = {f"tally_{name}": each for name, each in measures.tallies.items()}
    return {"steps": measures.steps, "score": measures.score, **tallies, **earned}


def _group_columns(state: State, table: Floats) -> Columns:
    names = (f"{what} of {name}" for what in ("size", "reward") for name in state.scenario.groups)
    return dict(zip(names, table.T, strict=True))


def _structured_array(columns: Columns) -> NDArray[Any]:
    kinds = [(name, each.dtype.newbyteorder("<"), each.shape[1:]) for name, each in columns.items()]
    table = np.empty(len(next(iter(columns.values()))), kinds)
    for name, each in columns.items():
        table[name] = each
    return table


def _npy_file(columns: Columns) -> bytes:
    file = io.BytesIO()
    np.lib.format.write_array(file, _structured_array(columns), (3, 0), allow_pickle=False)
    return file.getvalue()


def _row_pieces(state: State, order: NDArray[np.intp]) -> Iterator[bytes]:
    """Yield the .npy file of the tables' rows in pieces, as a whole copy may not fit in memory."""

    def piece(start: int) -> NDArray[Any]:
        rows = rows_at(state.tables, order[start : start + _PIECE_ROWS])
        return _structured_array({name: rows[name] for name in _ROW_COLUMNS})

    header, file = np.lib.format.header_data_from_array_1_0(piece(0)), io.BytesIO()
    np.lib.format.write_array_header_2_0(file, header | {"shape": (len(order),)})
    yield file.getvalue()
    yield from (piece(start).tobytes() for start in range(0, len(order), _PIECE_ROWS))


def _required_part(stored: StoredState, name: str) -> Columns:
    found = stored.read_part(name)
    require(found is not None, name)
    return found or {}


def _assign(target: NDArray[Any], given: NDArray[Any], name: str) -> None:
    require(given.shape == target.shape and np.can_cast(given.dtype, target.dtype), name)
    target[:] = given


def _renumber(numbers: NDArray[Any], saved: list[str], today: list[str]) -> None:
    """Turn indices into the `saved` list of names into indices into today's list."""
    require(((numbers >= NONE) & (numbers < len(saved))).all(), "learner")
    numbers[:] = [NONE if each == NONE else today.index(saved[each]) for each in numbers]


def _read_rows(state: State, tables: list[dict[str, Any]], columns: Columns) -> Rows:
    rows, learners = np.zeros(len(columns["key"]), state.tables.rows.dtype), state.scenario.learners
    for name in _ROW_COLUMNS:
        _assign(rows[name], columns[name], name)
    numbers = []
    for table in tables:
        views = view_names(state.world, learners[table["learner"]].code)
        view = {name: number for number, name in views.items()}[table["view"]]
        agent = range(len(state.agents)).index(table["agent"])
        numbers.append(table_number(list(learners).index(table["learner"]), agent, view))
    counts = [table["rows"] for table in tables]
    require(sum(counts) == len(rows) and min(counts, default=0) >= 0, "rows")
    rows["table"] = np.repeat(np.array(numbers, np.int64), counts)
    return rows


# Checking ranges. Compiled code does not check its indices, so a wrong number could crash it.


def require(holds: object, name: str) -> None:
    """Raise an error that names a part of the file, unless the condition holds."""
    if not holds:
        raise UserError(f"its {name.removeprefix(SETTING_PREFIX)!r} is out of range")


def _check_state(state: State, rows: Rows) -> None:
    """Raise unless a restored state, and the rows for its tables, are safe to run."""
    world, scenario = state.world, state.scenario
    contents, walls = world.contents, world.layout.picture == WALL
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
    for part, (kind, data) in _record_parts(state).items():
        built_in = not any(
            part.endswith(f"/{each.name}") or each.kind == "world" for each in scenario.loaded
        )
        for name, field in _saved_fields(kind).items():
            values = column(kind, data, name)
            # Users' code may store an infinity, for example as the least cost so far.
            require(not built_in or np.isfinite(values).all(), name)
            require(_in_range(state, field, values, limits), name)
    require(np.isfinite(rows["values"]).all(), "values")
    for name in "curve", "recent", *_GROUP_TABLES:
        require(np.isfinite(getattr(state, name)).all(), name)
    require(((rows["written"] >= 0) & (rows["written"] <= world.step)).all(), "written")
    require((rows["visits"] > 0).all(), "visits")
    _check_turns(state)
    for name, setting in scenario.world_settings.items():
        setting.parse(setting_of(world, name))
    for name, learner in scenario.learners.items():
        for learner_state in state.learner_states(name):
            for setting in learner_settings(learner.code):
                setting.parse(setting_of(learner_state, setting.name))
    for name, owners in scenario.strategies_by_setting.items():
        for strategy in (each for owner in owners for each in state.strategies(owner)):
            scenario.catalog[name].parse(setting_of(strategy, name))


def _in_range(state: State, field: Field, values: Any, limits: Mapping[str, Any]) -> bool:
    if field.low == OPEN_CELL:
        cells = [cell for cell in values.ravel().tolist() if cell != NONE or field.start != NONE]
        return all(state.world.layout.is_open(*grid.position(cell)) for cell in cells)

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
