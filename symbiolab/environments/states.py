"""Gives a world's whole state as one vector, for a centralised critic."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from sim.compiling.primitives import SETTING_PREFIX
from sim.engine import grid
from sim.engine.layout import Agent, agent_label
from sim.learners.external.encodings import ThingPlanes
from sim.records.fields import BoolField, Field, Role
from sim.records.record import Bytes, Record, column, fields_of
from sim.storage.state_checks import OPEN_CELL
from sim.worlds.contract.base import World
from sim.worlds.contract.building import AnyWorld

_LARGEST = float(np.finfo(np.float32).max)


class StateVector:
    """Holds the map's planes and then each field. A field with a range is scaled to 0 to 1."""

    def __init__(self, world: AnyWorld) -> None:
        self._world = world
        owners = range(0 if world.is_crowd else world.agent_count)
        self._things = ThingPlanes(world, list(map(agent_label, owners)))
        self._shape = (1, world.row_count, world.column_count, len(self._things.names))
        fields = [
            *_state_fields(
                world.agent_class, world.agents.data, Agent, ("cell", "heading", "goal")
            ),
            *_state_fields(type(world), world._bytes[None], World, ()),
        ]
        self._cells = [view for field, view in fields if field.low == OPEN_CELL]
        numbers = [(field, view) for field, view in fields if field.low != OPEN_CELL]
        self._numbers = [view for _, view in numbers]
        ranges = np.repeat(
            [self._range(field) for field, _ in numbers], [view.size for _, view in numbers], axis=0
        )
        known = np.isfinite(ranges).all(axis=1)
        self._lows = np.where(known, ranges[:, 0], 0)
        self._spans = np.where(known, np.maximum(ranges[:, 1] - self._lows, 1e-9), 1)
        scaled = np.prod(self._shape) + 2 * sum(view.size for view in self._cells)
        self.low = np.concatenate([np.zeros(scaled), np.where(known, 0, -_LARGEST), [0]], dtype="f")
        self.high = np.where(self.low, _LARGEST, 1).astype(np.float32)

    def read(self) -> NDArray[np.float32]:
        world, planes = self._world, np.zeros(self._shape, np.float32)
        self._things.mark(planes, range(1))
        cells: Any = np.concatenate(self._cells, axis=None)
        parts = (
            planes.ravel(),
            grid.row_of(cells) / max(world.row_count - 1, 1),
            grid.column_of(cells) / max(world.column_count - 1, 1),
            (np.concatenate(self._numbers, axis=None) - self._lows) / self._spans,
            [world.episode_step / world.setting_max_steps],
        )
        # A field may start outside its range, and a user's may hold any float.
        with np.errstate(over="ignore"):
            state = np.concatenate(parts, dtype=np.float32)
        return np.fmin(np.fmax(state, self.low, out=state), self.high, out=state)

    def _range(self, field: Field) -> tuple[float, float]:
        """Return a field's lowest and highest values, with NaN for a limit that is not known."""
        world = self._world
        named = {f"last {each}": world[f"{each}_count"] - 1 for each in ("agent", "goal", "action")}

        def limit(given: float | str | None) -> float:
            if not isinstance(given, str):
                return np.nan if given is None else given
            is_setting = SETTING_PREFIX + given in fields_of(type(world))
            return float(world.setting(given) if is_setting else named.get(given, np.nan))

        return (0, 1) if isinstance(field, BoolField) else (limit(field.low), limit(field.high))


def _state_fields(
    kind: type[Record], data: Bytes, base: type[Record], also: tuple[str, ...]
) -> list[tuple[Field, NDArray[Any]]]:
    """Return (field, view) for each state field that a class adds to `base`, and for `also`."""
    return [
        (field, column(kind, data, name))
        for name, field in fields_of(kind).items()
        if name in also
        or (
            field.role is Role.STATE
            and name not in fields_of(base)
            and not name.startswith(SETTING_PREFIX)
        )
    ]
