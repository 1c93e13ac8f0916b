"""Calls a Python method of a world or a learner for steps that were recorded.

The fields that the method's code mentions are recorded after every step. Before a call, they are
put back into a spare copy of the state. A cache makes sure that equal inputs cost only one call.
"""

from array import array
from collections.abc import Callable, Collection
from typing import Any

import numpy as np
from numpy.typing import NDArray

from sim.compiling.reflection import mentioned
from sim.engine import grid
from sim.records.fields import WORD, Role
from sim.records.record import Bytes, Record, column, fields_of
from sim.running.recording import Columns, places_in
from sim.running.state import State

Wholes = NDArray[np.int64]

_DECLARATIONS = ("senses", "tasks")  # These depend only on a world's map and settings.
_TERRAIN = ("_starting_cells", "_places", "_starts")  # With `new_maps`, these follow the cells.
_CACHE_BYTES = 1 << 24
_ENTRY_BYTES = 300  # the size of an entry in the cache, without its key


class RowCache(dict[bytes, Any]):
    """Caches a function's result for each row of whole numbers. It is cleared when it is full."""

    def __init__(self, function: Callable[[list[int]], Any]) -> None:
        self._function = function

    def __missing__(self, key: bytes) -> Any:
        if len(self) * (len(key) + _ENTRY_BYTES) > _CACHE_BYTES:
            self.clear()
        found = self[key] = self._function(array("q", key).tolist())
        return found

    def of(self, *parts: Wholes) -> list[Any]:
        """Join these columns side by side, and return the result for each row."""
        rows = np.ascontiguousarray(np.column_stack(parts))
        if not rows.shape[1]:
            return [self[b""]] * len(rows)
        return list(map(self.__getitem__, rows.view(f"V{rows.shape[1] * WORD}").ravel().tolist()))


class MethodInputs:
    """The inputs of one method: the fields of the world and of `part` that the method may read.

    `part` names a part of the state with a record for each agent. The method belongs to that record
    if the record has such a method, and otherwise to the world.
    """

    def __init__(self, spare: State, method: str, part: str = "") -> None:
        self._method, self._part = method, part
        world, kind = spare.world, spare.blueprint.kinds[part or "agents"]
        self._names = mentioned((kind, type(world), world.agent_class), method, _DECLARATIONS)
        # If the method can tell the agents apart, they cannot share its results.
        self._personal = bool(part) and not self._names.isdisjoint(("agents", "index"))
        self._words = spare.data.view(np.int64)
        places = {name: places_in(each, self._words) for name, each in self.taps(spare).items()}
        self._taps, agents = list(places), np.arange(len(spare.agents))
        lines = {name: each[None] for name, each in places.items()}
        self._places = self.keys(lines, np.zeros_like(agents), agents)

    def taps(self, state: State) -> dict[str, Wholes]:
        """Return views of the inputs, for a `Recording`."""
        world, names = state.world, self._names
        shared = _fields(type(world), state.part("world")[None], names)
        if "agents" in names:
            shared += _fields(world.agent_class, state.agents.data, names)
        if "_cells" in names:
            shared.append(_map_words(world._cells, world.column_count))
        if "_standing" in names and len(world._standing):
            shared += [
                _map_words(it, world.column_count) for it in (world._standing, world._stander)
            ]
        if "_present" in names or (world.setting("new_maps") and not names.isdisjoint(_TERRAIN)):
            grids = sum(
                np.asarray(it).nbytes for it in (world._cells, world._standing, world._stander)
            )
            shared.append(state.part("cells")[grids:].view(np.int64))
        own = []
        if self._part:
            records = state.records(self._part)
            own = _fields(records.kind, records.data, names)
            if self._personal:
                own.append(state.agents["index"])
        return {
            f"{self._method} {self._part} {number} {group}": view
            for group, views in (("shared", shared), ("own", own))
            for number, view in enumerate(views)
        }

    def keys(self, seen: Columns, lines: Wholes, agents: Wholes) -> Wholes:
        """Return a row of recorded inputs for each pair of a line of the tape and an agent."""
        parts = [np.zeros((len(lines), 0), np.int64)]
        for name in self._taps:
            words = seen[name][lines, agents] if name.endswith("own") else seen[name][lines]
            parts.append(words.reshape(len(lines), int(np.prod(words.shape[1:]))))
        return np.hstack(parts)

    def restore(self, key: list[int]) -> int:
        """Put a row of `keys` into the spare state. Return the agent to call the method for."""
        agent = key[-1] if self._personal else 0
        if key:
            self._words[self._places[agent]] = key
        return agent


def _map_words(numbers: Any, columns: int) -> Wholes:
    """Return the words of an array with a number for each cell that lie on the map."""
    rows = np.asarray(numbers).reshape(-1, grid.STRIDE)
    return rows.view(np.int64)[:, : columns * rows.itemsize // WORD + 1]


def _fields(kind: type[Record], data: Bytes, names: Collection[str]) -> list[Wholes]:
    return [
        column(kind, data, name).view(np.int64)
        for name, each in fields_of(kind).items()
        if name in names and each.role is not Role.FIXED
    ]
