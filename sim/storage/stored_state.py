"""Turns a state into named arrays and back. The names let later releases change the layout."""

import hashlib
import io
from collections.abc import Callable, Iterable, Iterator
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from sim.compiling.primitives import SETTING_PREFIX
from sim.engine.curves import Floats
from sim.engine.layout import NONE
from sim.engine.tables import Rows, build_tables, rows_at, table_number, table_parts, used_rows
from sim.records.record import Record, column
from sim.running.learner_arrays import ArraysKey, check_arrays, starting_records, user_of
from sim.running.simulation import Simulation
from sim.running.state import State
from sim.running.table_keys import view_names
from sim.scenarios.scenario import Scenario
from sim.storage.state_checks import (
    GROUP_TABLES,
    check_state,
    in_range,
    record_parts,
    require,
    saved_fields,
)
from sim.worlds.contract.new_maps import draw_map_again

Columns = dict[str, NDArray[Any]]  # arrays of equal length, by name

_ROW_COLUMNS = ("key", "visits", "values", "written")
_PIECE_ROWS = 1 << 15
_LONGEST_HEADER = 1 << 22  # bytes, for a learner with thousands of named numbers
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
        name: {field: column(kind, data, field) for field in saved_fields(kind)}
        for name, (kind, data) in record_parts(state).items()
    }
    parts |= {name: _curve_columns(state, getattr(state, name)) for name in ("curve", "recent")}
    parts |= {name: _group_columns(state, getattr(state, name)) for name in GROUP_TABLES}
    parts["terrain"] = {"content": state.world.contents}
    files: dict[str, Iterable[bytes]]
    files = {name: [_npy_file(columns)] for name, columns in parts.items() if columns}
    names: dict[tuple[type[Record], bytes], str] = {}
    for key, record in state.arrays.items():
        kind, data = type(record), record._bytes[None]
        if fields := saved_fields(kind):
            if (same := (kind, data.tobytes())) not in names:
                content = _npy_file({name: column(kind, data, name) for name in fields})
                names[same] = COMMON_FOLDER + hashlib.sha256(content).hexdigest()[:32]
                files[names[same]] = [content]
            entry.setdefault("arrays", []).append(key._asdict() | {"file": names[same]})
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
    for name, (kind, data) in record_parts(state).items():
        optional = "/" in name  # The file may be older than a learner or a strategy.
        columns = (stored.read_part(name) or {}) if optional else _required_part(stored, name)
        for field in (saved_fields(kind).keys() & columns.keys()) - fixed:
            _assign(column(kind, data, field), columns[field], field)
    require(state.world._seed == seed, "seed")  # It has placed the population by now.
    for name in GROUP_TABLES if scenario.is_crowd else ():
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
    check_state(state, rows)
    _restore_arrays(simulation, stored)
    state.tables = build_tables(rows)
    simulation.kept_plain = frozenset(map(str, entry["plain"]))
    state.world._assume_any_cell_changed()
    simulation.refresh()
    return simulation


def _restore_arrays(simulation: Simulation, stored: StoredState) -> None:
    state, scenario = simulation.state, simulation.scenario
    entries = stored.entry.get("arrays", ())
    files = {ArraysKey(*(it[name] for name in ArraysKey._fields)): it["file"] for it in entries}
    require(all(user_of(scenario, key) != NONE for key in files), "arrays")
    check_arrays(scenario, files)
    missing = [key for key in files if key not in state.arrays]
    made = state.arrays | starting_records(scenario, simulation.seed, missing)
    state.arrays, checked = {key: made[key] for key in files}, dict[object, Record]()
    for key, record in state.arrays.items():
        kind = type(record)
        # A crowd's records are often equal, and are then read and checked once.
        first = checked.setdefault((key.learner, kind, files[key]), record)
        columns = _required_part(stored, files[key]) if first is record else {}
        for name, field in saved_fields(kind).items():
            if first is not record:
                record[name] = first[name]
                continue
            values = column(kind, record._bytes[None], name)
            _assign(values, columns[name], name)
            require(not scenario.learners[key.learner].built_in or np.isfinite(values).all(), name)
            require(in_range(state, field, values, {}), name)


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
