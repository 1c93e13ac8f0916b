"""Under each board in Compare, a strip has a dot for each seed's result."""

from functools import partial

from render.charts.panels import draw_differences as draw_differences  # SHIM
from render.charts.panels import draw_seed_dots
from render.charts.seeds import results_axis as results_axis  # SHIM
from render.drawing.box import Box
from render.drawing.canvas import Canvas
from render.session import showcase
from render.session.session import Session
from sim.charts.axis import Axis

scale_of = results_axis  # SHIM


def draw_dots(canvas: Canvas, box: Box, session: Session, number: int, axis: Axis) -> None:
    sample, color = session.seeds.sample(number), canvas.theme.boards[number]
    seed = session.run.boards[number].simulation.seed
    playing = seed if session.seeds.plays_sampled(number) else None
    show_seed = partial(showcase.show_seed, session, number)
    draw_seed_dots(canvas, box, sample, color, axis, playing, show_seed)
