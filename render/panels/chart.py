"""Debug's chart shows the learning curve of each board."""

from functools import partial

from render.charts.measure import curve_title
from render.charts.panels import draw_run_curves
from render.commands import command_button
from render.drawing import widgets
from render.drawing.box import Box
from render.drawing.canvas import Canvas
from render.panels.marks import short_names
from render.panels.plot import optimum_to_draw
from render.session import navigation
from render.session.session import Session
from render.session.view import DEBUG
from sim.experiments.samples import SAMPLE_SEEDS


def draw_chart(canvas: Canvas, box: Box, session: Session) -> None:
    """Draw the chart with its heading, inside a panel."""
    run, world = session.run, session.simulation.scenario.world
    samples, buttons = session.seeds.bands, []
    if session.view.layout == DEBUG:
        label = f"{SAMPLE_SEEDS} seeds"
        if not all(sample.done for sample in samples):
            label = f"{min(len(sample.runs) for sample in samples)} of {label}"
        buttons = [command_button("band", label, bool(samples))]
    _, body = widgets.heading(canvas, box, curve_title(world), buttons)
    best, seek = optimum_to_draw(world), partial(navigation.seek_episode, session)
    draw_run_curves(canvas, body, run, short_names(run), samples, session.view.agent, best, seek)
