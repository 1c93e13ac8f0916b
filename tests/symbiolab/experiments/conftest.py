import pytest

from sim.experiments.figures import STYLE
from sim.experiments.report import writing as report


@pytest.fixture
def no_figures(monkeypatch):
    """Drawing takes most of a small report's time."""
    monkeypatch.setattr("sim.experiments.report.writing._render", lambda _: {"svg": b""})


@pytest.fixture(autouse=True)
def _quick_figures(monkeypatch, request):
    """Draw small, and write PDF, which is slowest, only for a test that asks for it."""
    monkeypatch.setitem(STYLE, "savefig.dpi", 40)
    if "with_pdf" not in request.fixturenames:
        monkeypatch.setattr(report, "_UNDATED", {"png": {}, "svg": {}})


@pytest.fixture
def with_pdf():
    pass
