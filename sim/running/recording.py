"""Records chosen numbers of a simulation after every step, at nearly the engine's full speed.

A *tap* is a NumPy view of the numbers to record. The *tape* has one line for each recorded step.
"""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from sim.engine.layout import NONE
from sim.engine.tables import words_of
from sim.engine.watches import Recorder
from sim.records.fields import WORD
from sim.records.record import column
from sim.running.simulation import Simulation

Taps: TypeAlias = Mapping[str, NDArray[Any]]  # views of the state or of the tables' rows
Columns: TypeAlias = dict[str, NDArray[Any]]  # each tap's values, with the step as first axis

_TAPE_WORDS = 1 << 18  # so that a tape stays in the processor's cache


def field_taps(
    simulation: Simulation, world: str = "", agents: str = "", turns: str = "", agent: int = NONE
) -> Columns:
    """Return a tap for each named field of the world, of the agents and of their turns.

    Spaces part the names, which are those of `WorldState`, `Agent` and `Turn` in engine/layout.py.
    A tap covers all agents, unless `agent` picks one.
    """
    kind, data = type(simulation.world), simulation.state.part("world")[None]
    taps = {name: column(kind, data, name)[0, ...] for name in world.split()}
    for records, names in (simulation.agents, agents), (simulation.turns, turns):
        for name in names.split():
            taps[name] = records[name] if agent == NONE else records[name][agent, ...]
    return taps


def episodes_of(columns: Columns) -> NDArray[np.int64]:
    """Return the episode of each step, counted from 1. It needs the taps `episode` and `over`."""
    return np.asarray(columns["episode"] + 1 - columns["over"])


class Recording:
    """A recording is valid until the next edit, as an edit may move the tapped numbers."""

    def __init__(self, simulation: Simulation, taps: Taps) -> None:
        self._simulation = simulation
        state, rows = simulation.state.data.view(np.int64), words_of(simulation.state.tables.rows)
        of_tables = [name for name, view in taps.items() if np.may_share_memory(view, rows)]
        of_state = [name for name in taps if name not in of_tables]
        self._taps = {name: taps[name] for name in of_state + of_tables}
        places = _all_places([taps[name] for name in of_state], state)
        entries = _all_places([taps[name] for name in of_tables], rows)
        width = len(places) + len(entries)
        self._tape = np.empty((max(_TAPE_WORDS // width, 1), width), np.int64)
        self._lines = 0
        self._recorder: Any = Recorder._over()
        self._recorder.state, self._recorder.places = state, places
        self._recorder.entries = np.column_stack(np.divmod(entries, rows.shape[1]))
        self._recorder.tape = self._tape

    @property
    def room(self) -> int:
        """Return how many more steps fit on the tape. The engine does not check this."""
        return len(self._tape) - self._lines

    @contextmanager
    def running(self) -> Iterator[None]:
        """Add the steps that are taken in the block to the tape, which must have room."""
        engine, first = self._simulation.prepare().engine, self._simulation.step
        self._recorder.first_step = first + 1 - self._lines
        engine.recorder, engine.recording = self._recorder, True
        try:
            yield
        finally:
            engine.recording = False
            self._lines += self._simulation.step - first

    def take(self) -> Columns:
        """Return what is on the tape, as views that the next recorded steps will overwrite."""
        columns, start = {}, 0
        for name, view in self._taps.items():
            part = self._tape[: self._lines, start : start + view.size]
            columns[name] = part.view(view.dtype).reshape(self._lines, *view.shape)
            start += view.size
        self._lines = 0
        return columns


def places_in(view: NDArray[Any], base: NDArray[np.int64]) -> NDArray[np.int64]:
    """Return the index in the flattened `base` of each element of `view`."""
    places = np.array(view.ctypes.data - base.ctypes.data)
    for length, stride in zip(view.shape, view.strides, strict=True):
        places = np.add.outer(places, np.arange(length) * stride)
    found = np.asarray(places // WORD)
    assert ((found >= 0) & (found < base.size)).all()
    return found


def _all_places(views: list[NDArray[Any]], base: NDArray[np.int64]) -> NDArray[np.int64]:
    return np.concatenate([np.zeros(0, np.int64), *(places_in(v, base).ravel() for v in views)])
