import pytest


@pytest.fixture
def no_figures(monkeypatch):
    """Drawing takes most of a small report's time."""
    monkeypatch.setattr("sim.experiments.report._render", lambda _: {"svg": b""})
