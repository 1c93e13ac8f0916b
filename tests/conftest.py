import gc
import os
import sys
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

from tests.user_folders import user_folders

# Seeded, and with no deadline, as the first example may have to compile the engine.
settings.register_profile(
    "symbiolab", derandomize=True, deadline=None, suppress_health_check=[HealthCheck.too_slow]
)
settings.load_profile("symbiolab")
os.environ["SDL_VIDEODRIVER"] = "dummy"
gc.set_threshold(20_000)  # Full collections are slow, as the compiler keeps many objects.

# Machine code and the list of fonts are slow to make, so all tests share them, from run to run.
_SHARED = Path(__file__).parents[1] / ".tests_cache" / sys.platform
os.environ |= user_folders(_SHARED)
os.environ["SYMBIOLAB_KEEP_SEEDS"] = "0"  # No test may get its runs from another.
os.environ |= {"NUMBA_CACHE_DIR": str(_SHARED), "MPLCONFIGDIR": str(_SHARED / "matplotlib")}


@pytest.fixture(autouse=True)
def own_folders(tmp_path, monkeypatch):
    """Give each test its own recovery copies, preferences and documents."""
    for name, folder in user_folders(tmp_path).items():
        monkeypatch.setenv(name, folder)


@pytest.fixture
def keeping_seeds(own_folders, monkeypatch):
    """Keep finished seeds, in this test's own cache folder."""
    monkeypatch.delenv("SYMBIOLAB_KEEP_SEEDS")


@pytest.fixture(autouse=True)
def steady_snapshots(monkeypatch):
    """Keep the spacing of snapshots from depending on how fast this machine is."""
    monkeypatch.setattr("sim.history.timeline.thread_time", lambda: 0.0)


@pytest.fixture(autouse=True)
def no_system_fonts(monkeypatch):
    """Keep tests from depending on which fonts this machine has."""
    monkeypatch.setattr("sim.charts.system_fonts.font_files", list)


@pytest.fixture
def worker_processes(monkeypatch):
    """Send even a tiny experiment to other processes, and check that the test ran one."""
    asked = []
    monkeypatch.setattr("sim.experiments.execution.workload.BATCH_SECONDS", 0)
    monkeypatch.setattr(
        "sim.experiments.execution.workers.threads_will_do", lambda *_: asked.append(1)
    )
    yield
    assert asked
