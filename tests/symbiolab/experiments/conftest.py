import pytest

from sim.experiments import report
from sim.experiments.figures import STYLE


@pytest.fixture
def no_figures(monkeypatch):
    """Drawing takes most of a small report's time."""
    monkeypatch.setattr("sim.experiments.report._render", lambda _: {"svg": b""})


@pytest.fixture(autouse=True)
def _quick_figures(monkeypatch, request):
    """Draw small, and write PDF, which is slowest, only for a test that asks for it."""
    monkeypatch.setitem(STYLE, "savefig.dpi", 40)
    if "with_pdf" not in request.fixturenames:
        monkeypatch.setattr(report, "_UNDATED", {"png": {}, "svg": {}})


@pytest.fixture
def with_pdf():
    pass
