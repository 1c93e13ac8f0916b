import pytest

from sim.charts.drawer import STYLE
from sim.experiments.report import writing


@pytest.fixture
def no_figures(monkeypatch):
    """Drawing takes most of a small report's time."""
    monkeypatch.setattr(writing, "render_picture", lambda _: {"svg": b""})


@pytest.fixture(autouse=True)
def _quick_figures(monkeypatch, request):
    """Draw small, and write PDF, which is slowest, only for a test that asks for it."""
    monkeypatch.setitem(STYLE, "savefig.dpi", 40)
    if "with_pdf" not in request.fixturenames:
        monkeypatch.setattr(writing, "FIGURE_FORMATS", {"png": {}, "svg": {}})


@pytest.fixture
def with_pdf():
    pass
