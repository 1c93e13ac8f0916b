"""The chart on show is exported as a figure for slides and papers."""

from collections.abc import Callable
from pathlib import Path

from render.charts.export import FIGURE_THEME, runs_figure, seeds_figure
from render.panels.seeds_chart import bands_of
from render.session.session import Session
from render.session.verdicts import board_names
from render.session.view import COMPARE
from sim.charts.drawer import FIGURE_FORMATS as FIGURE_FORMATS  # SHIM
from sim.support.errors import UserError


def figure_of(session: Session) -> Callable[[Path], None]:
    """Return a function that writes the figure as it is now, from any thread."""
    view, seeds = session.view, session.seeds
    if view.for_a_hall and all(sample.done for sample in seeds.on_show):
        run = None if view.layout == COMPARE else session.timeline
        return seeds_figure(bands_of(session, FIGURE_THEME.boards), run)
    if view.for_a_hall and seeds.wanted and seeds.sampler.busy:
        raise UserError("The seeds are still being trained. Try again in a moment.")
    names = [name.title for name in board_names(session)] if session.run.forked else []
    return runs_figure(session.run, names)
