"""The chart on show is exported as a figure for slides and papers."""

from collections.abc import Callable
from pathlib import Path

from render.charts.export import FIGURE_THEME, runs_figure, seeds_figure
from render.session import Session
from render.state.view import COMPARE
from sim.support.errors import UserError


def figure_of(session: Session) -> Callable[[Path], None]:
    """Return a function that writes the figure as it is now, from any thread."""
    view, seeds = session.view, session.seeds
    if view.is_presentation and all(sample.done for sample in seeds.on_show):
        run = None if view.layout == COMPARE else session.timeline
        return seeds_figure(session.verdicts.shown_samples(FIGURE_THEME.boards), run)
    if view.is_presentation and seeds.wanted and seeds.sampler.busy:
        raise UserError("The seeds are still being trained. Try again in a moment.")
    names = [name.title for name in session.verdicts.board_names()] if session.run.forked else []
    return runs_figure(session.run, names)
