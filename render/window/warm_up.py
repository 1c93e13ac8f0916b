"""The engine is loaded, or compiled, on a thread while the window first shows."""

from threading import Thread

from numba.core import event

from sim.engine.tables import build_tables, used_rows
from sim.inspection.survey import survey
from sim.running.simulation import Simulation
from sim.scenarios.reading import DEFAULT_SCENARIO, load_scenario

_COMPILES = event.RecordingListener()  # type: ignore[no-untyped-call]


def is_compiling() -> bool:
    """Return whether the warm-up has had to compile, rather than load from the cache."""
    return bool(_COMPILES.buffer)


def start_warming_up() -> Thread:
    thread = Thread(target=_warm_up, daemon=True)
    thread.start()
    return thread


def _warm_up() -> None:
    """Call each compiled function once, so that none makes the window wait later."""
    with event.install_listener("numba:compile", _COMPILES):
        simulation = Simulation(load_scenario(DEFAULT_SCENARIO))
        simulation.advance(1)
        build_tables(used_rows(simulation.state.tables))
        survey(simulation, 0)
    _COMPILES.buffer.clear()
