"""This module draws the description of a chart with pygame."""

import math
from collections.abc import Iterable, Sequence
from itertools import cycle
from typing import NamedTuple

import numpy as np

from render.drawing import shapes
from render.drawing.box import Box, Point
from render.drawing.canvas import CENTER, LEFT, RIGHT, Canvas, Region
from render.drawing.text import BODY, KEY, STRONG, Style
from render.drawing.theme import Color, mix
from sim.charts.axis import Axis, compact, whole_ticks
from sim.charts.description import MOST_JOINED, CurveChart, DotChart, DotRow, Line, end_label
from sim.engine.curves import Floats

LABEL = Style(11)
BAND_OPACITY = 0.17
POINT_SPACING = 5  # the least distance between the points of a line, so that they look apart
_BOLD_WIDTH = 2
_NAME_HEIGHT, _NAME_GAP = 11.5, 8
_LONGEST_NAME, _RESULT_WIDTH = 130, 46
DOT_SIZE = 8
_LANES = 0, -1, 1, -0.5, 0.5  # dots take these heights in turn, so that equal values all show


class CurveStyle(NamedTuple):
    """A style gives the sizes of a curve chart's parts, in layout units."""

    left: float  # the margins around the plot
    top: float
    bottom: float
    names_width: float | None  # at the right; None makes room for the lines' names
    overhang: float  # how much further than those names the x axis's label may reach
    tick_spacing: float  # the least distance between horizontal grid lines
    line_width: float
    dot_size: float
    one_pass: bool  # draws all the lines at one width, which is faster when there are many


# Debug's chart is dense. Watch and Compare have large type and few lines.
DENSE = CurveStyle(38, 18, 20, 64, 6, tick_spacing=36, line_width=1.7, dot_size=6, one_pass=True)
ROOMY = CurveStyle(36, 8, 21, None, 0, tick_spacing=30, line_width=1, dot_size=7, one_pass=False)


class Mark(NamedTuple):
    """A mark is a label at a place along a chart or the timeline."""

    x: float
    step: int  # of the run; a click on the timeline's mark goes there
    label: str


# Curve charts


class Plot(NamedTuple):
    """A plot is a box with two axes. It turns values into places on the canvas."""

    box: Box
    x_axis: Axis
    y_axis: Axis

    def x(self, value: float) -> float:
        low, high = self.x_axis.low, self.x_axis.high
        return self.box.x + (value - low) / (high - low) * self.box.width

    def y(self, value: float) -> float:
        return self.box.bottom - self.y_axis.share(value) * self.box.height

    def points(self, x: Floats, y: Floats) -> list[Point]:
        return list(zip(map(self.x, x.tolist()), map(self.y, y.tolist()), strict=True))


def plot_box(canvas: Canvas, box: Box, style: CurveStyle, names: Iterable[str] = ()) -> Box:
    """Return the part of a chart's box that lies between its axes, given its lines' names."""
    width = box.width - style.left - _NAME_GAP - _names_width(canvas, style, names)
    return Box(box.x + style.left, box.y + style.top, width, box.height - style.top - style.bottom)


def _names_width(canvas: Canvas, style: CurveStyle, names: Iterable[str]) -> float:
    if style.names_width is not None:
        return style.names_width
    widest = max((canvas.width_of(name, KEY) for name in names), default=0)
    return min(widest, _LONGEST_NAME) + _RESULT_WIDTH


def draw_curve_chart(canvas: Canvas, box: Box, chart: CurveChart, style: CurveStyle) -> None:
    theme, names = canvas.theme, [line.name for line in chart.lines]
    area, names_width = plot_box(canvas, box, style, names), _names_width(canvas, style, names)
    ticks = chart.y_axis.ticks(max(int(area.height // style.tick_spacing), 3))
    plot = Plot(area, chart.x_axis, chart.y_axis.between(ticks))

    canvas.rect(box, theme.panel)
    for tick in ticks:
        y = plot.y(tick)
        canvas.line([(area.x, y), (area.right, y)], theme.line)
        canvas.text(compact(tick), Box(area.x - 40, y, 34, 0), LABEL, theme.muted, RIGHT)
    _draw_x_ticks(canvas, plot, names_width + style.overhang)
    for band in chart.bands:
        outline = plot.points(band.x, band.low) + plot.points(band.x, band.high)[::-1]
        canvas.wash(area.inset(-1), outline, band.color, BAND_OPACITY)
    if chart.placeholder:
        middle = Box.around(area.center, area.width, 56)
        canvas.paragraph(chart.placeholder, middle, BODY, theme.muted, CENTER)
    elif chart.reference:
        _draw_reference(canvas, plot, *chart.reference)
    _draw_marks(canvas, plot, chart)
    if style.one_pass:
        _draw_lines(canvas, plot, chart.lines, style.line_width, style.dot_size)
    else:
        for line in chart.lines:
            width = _BOLD_WIDTH if line.bold else style.line_width
            _draw_lines(canvas, plot, [line], width, style.dot_size)
    _draw_names(canvas, plot, chart.lines, style, names_width)


def _draw_x_ticks(canvas: Canvas, plot: Plot, room: float) -> None:
    """Draw the ticks. The last one has the axis's label, and may reach `room` past the plot."""
    axis, area, color = plot.x_axis, plot.box, canvas.theme.muted

    def written(value: float) -> str:
        return f"{value:,.0f}" if axis.high < 100_000 else compact(value)

    words, y = f"{written(axis.high)} {axis.label}", area.bottom + 12
    width = canvas.width_of(words, LABEL)
    x = min(area.right - canvas.width_of(written(axis.high), LABEL) / 2, area.right + room - width)
    last = canvas.text(words, Box(x, y, width, 0), LABEL, color)
    for tick in whole_ticks(axis.low, axis.high, max(int(area.width // 70), 1)):
        if plot.x(tick) + canvas.width_of(written(tick), LABEL) / 2 < last.x - 8:
            canvas.label(written(tick), (plot.x(tick), y), LABEL, color)


def _draw_reference(canvas: Canvas, plot: Plot, value: float, label: str) -> None:
    """Draw the line, with its label under it if there is room, or else at the top of the plot."""
    area, color, y = plot.box, canvas.theme.mark, plot.y(value)
    if value >= plot.y_axis.low:
        canvas.dashes((area.x, y), (area.right, y), color)
    under = y + LABEL.line_height <= area.bottom + 3
    row = Box(area.x + 4, y + 1 if under else area.y, area.width - 8, LABEL.line_height)
    canvas.text(label, row, LABEL, color, LEFT if under else RIGHT)


def _draw_marks(canvas: Canvas, plot: Plot, chart: CurveChart) -> None:
    theme, area = canvas.theme, plot.box
    marks = [Mark(plot.x(at), 0, label) for at, label in chart.marks]
    for mark in marks:
        canvas.dashes((mark.x, area.y), (mark.x, area.bottom), theme.muted)
    draw_labels(canvas, Box(area.x - 2, area.y - 18, area.width + 42, 16), marks, theme.muted)
    if chart.alert is not None:
        x = plot.x(chart.alert)
        canvas.line([(x, area.y), (x, area.bottom)], theme.bad)


def draw_labels(
    canvas: Canvas, row: Box, marks: list[Mark], color: Color, taken: list[Box] | None = None
) -> None:
    """Draw each label centred on its mark. Of two labels that would overlap, the later is drawn.

    Labels keep clear of the boxes in `taken`, and their own boxes are added to that list.
    """
    taken = [] if taken is None else taken
    for mark in reversed(marks):
        width = min(canvas.width_of(mark.label, LABEL), row.width)
        box = Box.around((mark.x, row.center[1]), width, row.height).kept_in(row)
        if not any(map(box.inset(-5, 1).overlaps, taken)):
            taken.append(box)
            canvas.text(mark.label, box, LABEL, color)


def _draw_lines(
    canvas: Canvas, plot: Plot, lines: Sequence[Line], width: float, dot_size: float
) -> None:
    inside = [line._replace(x=np.minimum(line.x, plot.x_axis.high)) for line in lines]
    curves = [(plot.points(*line.joined_to_end()), line.color) for line in inside if len(line.x)]
    if curves:
        canvas.curves(plot.box.inset(-2), curves, width)
    for line in lines:
        if end := line.end:
            dot = plot.x(min(end.x, plot.x_axis.high)), plot.y(end.value)
            start = plot.x(max(end.x - end.span, plot.x_axis.low))
            if dot[0] - start > MOST_JOINED * POINT_SPACING:  # Show the stretch that it averages.
                canvas.dashes((start, dot[1]), dot, line.color)
            canvas.shape(shapes.disc, dot, dot_size, line.color)


def _draw_names(
    canvas: Canvas, plot: Plot, lines: Sequence[Line], style: CurveStyle, width: float
) -> None:
    """Write each line's name and result beside its end. Names that would overlap move apart."""

    def label(name: str, result: str) -> str:
        if style.names_width is None:
            return end_label(canvas.shortened(name, width - _RESULT_WIDTH, KEY), result)
        return f"{name} {result}".strip()

    area, ends = plot.box, [(line, line.end) for line in lines if line.end]
    if len(ends) * _NAME_HEIGHT > area.height:
        ends = [(line, end) for line, end in ends if not end.optional]
    names = [(plot.y(end.value), label(line.name, end.text), line.color) for line, end in ends]
    y, pitch = -math.inf, max(KEY.size, canvas.least_text) + 0.5
    for place, (wanted, words, color) in enumerate(sorted(names)):
        lowest = area.bottom - 2 - (len(names) - 1 - place) * pitch
        y = min(max(wanted, y + pitch), lowest)
        canvas.text(words, Box(area.right + _NAME_GAP, y, width, 0), KEY, color)


# Dot charts


def draw_dots(canvas: Canvas, box: Box, axis: Axis, row: DotRow) -> tuple[Box, list[Point]]:
    """Draw one row of dots. Return the strip that they lie in, and their centres."""
    theme = canvas.theme
    low = canvas.text(compact(axis.low), box, BODY, theme.muted)
    high = canvas.text(compact(axis.high), box, BODY, theme.muted, RIGHT)
    strip = Box(low.right + 10, box.y, high.x - low.right - 20, box.height)
    canvas.line([strip.at(0, 0.5), strip.at(1, 0.5)], theme.line)
    reach = 0.5 - DOT_SIZE / 2 / box.height
    lanes = zip(() if row.values is None else row.values, cycle(_LANES))
    dots = [strip.at(axis.share(value), 0.5 + reach * lane) for value, lane in lanes]

    def draw_beads() -> None:
        fill = mix(theme.panel, row.color, 0.75)
        for center in dots:
            canvas.shape(shapes.bead, center, DOT_SIZE + 1, fill, theme.panel)
        if row.highlighted is not None:
            canvas.shape(shapes.bead, dots[row.highlighted], DOT_SIZE + 6, row.color, theme.text)

    if dots:
        canvas.layer(("dots", row.color), (*dots, row.highlighted), strip.inset(-8, -3), draw_beads)
    return strip.inset(-8, 0), dots


def draw_means(canvas: Canvas, box: Box, chart: DotChart) -> None:
    """Draw a mean and its interval in each row."""
    heading, box = box.cut_top(20, 2)
    canvas.text(chart.title, heading, STRONG)
    box = Box.around(box.center, box.width, min(box.height, 28 * len(chart.rows)))
    widest = max(canvas.width_of(row.name) for row in chart.rows)
    names, rest = box.cut_left(min(widest + 2, box.width * 0.42), 12)
    numbers, area = rest.cut_right(48, 10)
    x = Plot(area, chart.axis, Axis()).x

    if chart.reference is not None:
        at = x(chart.reference)
        canvas.line([(at, area.y), (at, area.bottom)], canvas.theme.muted)
    for row, place in zip(chart.rows, box.rows(len(chart.rows)), strict=True):
        canvas.text_or_hint(row.name, place._replace(width=names.width), BODY, row.color)
        if row.mean is None or row.interval is None:
            continue
        y = place.center[1]
        canvas.line([(x(end), y) for end in row.interval], row.color, 2.5)
        canvas.shape(shapes.disc, (x(row.mean), y), 9, row.color)
        canvas.text(row.text, place._replace(x=numbers.x, width=numbers.width), STRONG, align=RIGHT)
        canvas.regions.append(Region(place, row.hint))
