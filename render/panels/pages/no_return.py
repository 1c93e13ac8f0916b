"""This plot shows what a better learner could still earn, at each step of one episode."""

from collections.abc import Callable
from functools import partial

import numpy as np

from render.charts.drawer import DENSE, Plot, draw_curve_chart, plot_box
from render.drawing import shapes
from render.drawing.box import Box, Point
from render.drawing.canvas import Canvas, Region
from render.drawing.text import SMALL
from render.drawing.theme import Color
from render.panels.pages import parts
from sim.charts.axis import Axis
from sim.charts.description import Band, CurveChart, Line, ReferenceLine
from sim.inspection.questions.no_return import NoReturn
from sim.inspection.wording import figure

_STYLE = DENSE._replace(names_width=14, line_width=2)
_LEAST_PLOT = 130


def draw_no_return(
    canvas: Canvas, box: Box, found: NoReturn, color: Color, step: int, seek: Callable[[int], None]
) -> None:
    """Draw the answer and its plot, with a mark at `step`. A click on the plot calls `seek`."""
    theme = canvas.theme
    height = parts.finding_height(canvas, box.width, found.headline, found.detail)
    words, box = box.cut_top(min(height, box.height - _LEAST_PLOT), 8)
    parts.draw_finding(canvas, words, found.headline, found.detail)
    height = len(canvas.wrap(found.method, box.width, SMALL)) * SMALL.line_height
    if box.height - height > _LEAST_PLOT:
        method, box = box.cut_bottom(height, 6)
        canvas.paragraph(found.method, method, SMALL, theme.muted)

    chart = _chart(canvas, found, color)
    key, box = box.cut_top(18, 4)
    canvas.regions.append(Region(key, found.method))
    for line in reversed(chart.lines):
        mark, key = key.cut_left(10, 5)
        canvas.shape(shapes.disc, mark.center, 9, line.color)
        key = key.cut_left(canvas.text(line.name, key, SMALL, theme.muted).width, 16)[1]
    start = found.outlooks[0].step - found.outlooks[0].episode_step
    plot = Plot(plot_box(canvas, box, _STYLE), chart.x_axis, chart.y_axis)
    canvas.layer(
        "no return",
        (found, theme, color),
        box,
        partial(draw_curve_chart, canvas, box, chart, _STYLE),
    )
    area, now = plot.box, plot.x(step - start)
    if step != found.step:
        canvas.line([(now, area.y), (now, area.bottom)], theme.text)

    def step_at(point: Point) -> int:
        wanted = start + round(area.fractions(point)[0] * chart.x_axis.high)
        if found.step and abs(plot.x(found.step - start) - point[0]) < 3:
            return found.step  # One step can be narrower than a pixel.
        return max(wanted, found.outlooks[0].step + 1)

    hint = ""
    if canvas.pointer and canvas.hovering(area):
        wanted = step_at(canvas.pointer)
        near = min(found.outlooks, key=lambda each: abs(each.step - wanted))
        hint = (
            f"After step {near.episode_step:,}, {found.rescuer} could earn {near.possible}, and "
            f"{found.agent} earned {figure(near.actual)}. Click to go to step {wanted - start:,}."
        )
    canvas.regions.append(Region(area, hint, drag=lambda point, _: seek(step_at(point))))


def _chart(canvas: Canvas, found: NoReturn, color: Color) -> CurveChart:
    theme, first = canvas.theme, found.outlooks[0]
    start = first.step - first.episode_step
    rows = [(each.episode_step, *each.possible, each.actual) for each in found.outlooks]
    x, mean, low, high, actual = np.array([*rows, (found.last_step - start, 0, 0, 0, 0)], float).T
    doom = None if found.step is None else found.step - start
    lines = [
        Line(f"what {found.agent} went on to earn", color, x, actual),
        Line(f"what {found.rescuer} could still earn", theme.good, x, mean),
    ]
    least, most = min(low.min(), actual.min()), max(high.max(), actual.max())
    return CurveChart(
        Axis("steps", 0, x[-1]),
        Axis("", least, most if most > least else least + 1, fractional=True),
        lines,
        [Band(theme.good, x, low, high)],
        [] if doom is None else [ReferenceLine(doom, "point of no return")],
        alert=doom,
    )
