"""A description says what a chart shows, in the units of its data. It holds no sizes or fonts."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from sim.charts.axis import Axis
from sim.engine.curves import Floats

RGB = tuple[int, int, int]
MOST_JOINED = 8  # points at the end of a line that its result may replace


def rgb(code: str) -> RGB:
    red, green, blue = bytes.fromhex(code.removeprefix("#"))
    return red, green, blue


class EndResult(NamedTuple):
    """The result at the end of a line is drawn as a dot, and is named beside the plot."""

    x: float
    value: float
    span: float  # the result is a mean over this much of the x axis, up to `x`
    text: str  # the value, as it is written
    optional: bool = False  # if so, its name is left out when the names do not all fit


class Line(NamedTuple):
    """A line goes through the points (x, y). It may have no points yet."""

    name: str
    color: RGB
    x: Floats
    y: Floats
    end: EndResult | None = None
    bold: bool = False
    reported: float | None = None  # a published value, which a figure marks at the line's end

    def joined_to_end(self) -> tuple[Floats, Floats]:
        """Return x and y, with the result in place of the points that the result averages.

        So the line runs into its dot. If that would hide many points, nothing is replaced.
        """
        x, y = self.x, self.y
        if not (self.end and len(x)):
            return x, y
        covered = max(int((x > x[-1] - self.end.span).sum()), 1)
        if covered > MOST_JOINED or covered > len(x) / 4:
            return x, y
        return np.append(x[:-covered], x[-1]), np.append(y[:-covered], self.end.value)


class Band(NamedTuple):
    """A band is the shaded area between two curves."""

    color: RGB
    x: Floats
    low: Floats
    high: Floats


class ReferenceLine(NamedTuple):
    """A reference line runs straight through the whole plot, at one value of an axis.

    If that value lies below the y axis, the window draws only the label.
    """

    at: float
    label: str = ""


class CurveChart(NamedTuple):
    """A curve chart has lines over bands. Later lines are drawn over earlier lines."""

    x_axis: Axis
    y_axis: Axis
    lines: Sequence[Line]
    bands: Sequence[Band] = ()
    marks: Sequence[ReferenceLine] = ()  # vertical, such as the moments of edits
    alert: float | None = None  # the x of a vertical line in the colour of a warning
    reference: ReferenceLine | None = None  # horizontal, such as the best possible value
    title: str = ""
    note: str = ""  # a short remark on the whole chart
    placeholder: str = ""  # shown in the middle of a chart that has no data yet


class DotRow(NamedTuple):
    """A row has a dot for each value, or a mean with its interval, or both."""

    name: str
    color: RGB
    values: Floats | Sequence[float] | None = None
    mean: float | None = None
    interval: tuple[float, float] | None = None
    text: str = ""  # the mean, as it is written
    hint: str = ""  # what the window says while the mouse is over the row
    highlighted: int | None = None  # the index of a value whose dot stands out


class DotChart(NamedTuple):
    """A dot chart has rows, one under another, that share a horizontal axis."""

    axis: Axis
    rows: Sequence[DotRow]
    reference: float | None = None  # the place of a vertical line, such as 0 among differences
    title: str = ""


Chart = CurveChart | DotChart


def end_label(name: str, text: str) -> str:
    """Join a line's name to its result. A colon keeps two numbers apart."""
    return f"{name}: {text}" if name[-1:].isdigit() else f"{name} {text}".strip()


def thinned(ends: NDArray[np.int64], values: Floats, stretch: float) -> tuple[Floats, Floats]:
    """Merge a curve's bins until each has at least `stretch` episodes.

    `ends` has the episode at which each bin ends, and the last axis of `values` has the bins'
    means. Return the ends and the means of the merged bins.
    """
    if not len(ends):
        return values, values
    starts, sizes = np.arange(0, len(ends), math.ceil(stretch / ends[0])), np.diff(ends, prepend=0)
    if len(starts) > 1 and sizes[starts[-1] :].sum() < stretch / 2:
        starts = starts[:-1]  # a few last episodes would make a noisy point
    totals = np.add.reduceat(sizes, starts)
    return np.cumsum(totals, dtype=float), np.add.reduceat(values * sizes, starts, -1) / totals
