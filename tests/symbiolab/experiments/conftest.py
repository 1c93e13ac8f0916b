import pytest

from sim.experiments.figures import STYLE


@pytest.fixture
def no_figures(monkeypatch):
    """Drawing takes most of a small report's time."""
    monkeypatch.setattr("sim.experiments.report._render", lambda _: {"svg": b""})


@pytest.fixture(autouse=True)
def _small_figures(monkeypatch):
    monkeypatch.setitem(STYLE, "savefig.dpi", 40)
