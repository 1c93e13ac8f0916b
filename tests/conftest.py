import gc
import os

import pytest
from hypothesis import HealthCheck, settings

# Seeded, and with no deadline, as the first example may have to compile the engine.
settings.register_profile(
    "symbiolab", derandomize=True, deadline=None, suppress_health_check=[HealthCheck.too_slow]
)
settings.load_profile("symbiolab")
os.environ["SDL_VIDEODRIVER"] = "dummy"
gc.set_threshold(20_000)  # each full collection goes through the compiler and every test's leavings


@pytest.fixture(autouse=True)
def state_folder(tmp_path, monkeypatch):
    """Keep the window's recovery copies and preferences out of the user's own."""
    monkeypatch.setenv("XDG_STATE_HOME", str(tmp_path / "state"))


@pytest.fixture(autouse=True)
def steady_snapshots(monkeypatch):
    """Keep the spacing of snapshots from depending on how fast this machine is."""
    monkeypatch.setattr("sim.history.timeline.thread_time", lambda: 0.0)


@pytest.fixture
def worker_processes(monkeypatch):
    """Have even a tiny experiment go to other processes, and check that one did."""
    asked = []
    monkeypatch.setattr("sim.experiments.workload._BATCH_SECONDS", 0)
    monkeypatch.setattr("sim.experiments.workers._threads_will_do", lambda *_: asked.append(1))
    yield
    assert asked
