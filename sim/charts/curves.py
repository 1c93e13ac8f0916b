"""These functions turn a noisy learning curve into a line that is easy to read."""

import math

import numpy as np
from numpy.typing import NDArray

from sim.charts.description import Line
from sim.engine.curves import Floats

MOST_JOINED = 8  # points at the end of a line that its result may replace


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


def joined_to_end(line: Line) -> tuple[Floats, Floats]:
    """Return a line's x and y, with its result in place of the points that the result averages.

    So the line runs into its dot. If that would hide more than a few points, nothing is replaced.
    """
    x, y = line.x, line.y
    if not (line.end and len(x)):
        return x, y
    covered = max(int((x > x[-1] - line.end.span).sum()), 1)
    if covered > MOST_JOINED or covered > len(x) / 4:
        return x, y
    return np.append(x[:-covered], x[-1]), np.append(y[:-covered], line.end.value)
