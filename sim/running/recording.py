"""Records any numbers of a simulation after every step, at nearly the engine's own speed."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from sim.compiling.fields import WORD
from sim.compiling.records import column
from sim.engine.recorder import Recorder
from sim.engine.tables import words_of
from sim.running.simulation import Simulation

Taps: TypeAlias = Mapping[str, NDArray[Any]]  # views of the state or of the tables' rows
Columns: TypeAlias = dict[str, NDArray[Any]]  # each tap, with the steps as a first axis

_TAPE_WORDS = 1 << 18  # so that a tape stays in the processor's cache


def world_taps(simulation: Simulation, *names: str) -> dict[str, NDArray[Any]]:
    """Return a view of each of the world's fields that is named."""
    kind, data = type(simulation.world), simulation.state.part("world")[None]
    return {name: column(kind, data, name)[0, ...] for name in names}


def agent_taps(simulation: Simulation, *names: str) -> dict[str, NDArray[Any]]:
    """Return a view of each named field, over all agents."""
    return {name: simulation.agents[name] for name in names}


def episodes_of(columns: Columns) -> NDArray[np.int64]:
    """Return the episode of each step, counted from 1, by the taps `episode` and `over`."""
    return np.asarray(columns["episode"] + 1 - columns["over"])


class Recording:
    """A recording holds until the simulation's next edit, which may move what it taps."""

    def __init__(self, simulation: Simulation, taps: Taps) -> None:
        self._simulation = simulation
        state, rows = simulation.state.data.view(np.int64), words_of(simulation.state.tables.rows)
        of_tables = [name for name, view in taps.items() if np.may_share_memory(view, rows)]
        of_state = [name for name in taps if name not in of_tables]
        self._taps = {name: taps[name] for name in of_state + of_tables}
        places, entries = (
            np.concatenate(
                [np.zeros(0, np.int64), *(places_in(taps[name], base).ravel() for name in names)]
            )
            for names, base in ((of_state, state), (of_tables, rows))
        )
        width = len(places) + len(entries)
        self._tape = np.empty((max(_TAPE_WORDS // width, 1), width), np.int64)
        self._lines = 0
        self._recorder: Any = Recorder._over()
        self._recorder.state, self._recorder.places = state, places
        self._recorder.entries = np.column_stack(np.divmod(entries, rows.shape[1]))
        self._recorder.tape = self._tape

    @property
    def room(self) -> int:
        """Return how many more steps the tape holds. Machine code does not check."""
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
    """Return the number, among the words of `base`, of each word that `view` shows."""
    places = np.array(view.ctypes.data - base.ctypes.data)
    for length, stride in zip(view.shape, view.strides, strict=True):
        places = np.add.outer(places, np.arange(length) * stride)
    found = np.asarray(places // WORD)
    assert ((found >= 0) & (found < base.size)).all()
    return found
