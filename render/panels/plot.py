"""Every chart of the main measure has these axes, bands and labels."""

import math
from bisect import bisect_left
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from render.board.overlays import compact
from render.drawing import shapes
from render.drawing.box import Box, Point
from render.drawing.canvas import LEFT, RIGHT, Canvas
from render.drawing.text import KEY, Style
from render.drawing.theme import Color
from sim.engine.curves import Floats
from sim.experiments.samples import USUAL_PERCENTILES, Sample
from sim.running.headline import headline_of, of_group
from sim.worlds.building import AnyWorld
from sim.worlds.declarations import Optimum
from sim.worlds.optimum import optimum_so_far

LABEL = Style(11)
BAND_OPACITY = 0.17
_POINT_SPACING = 5
_MOST_MERGED = 8  # points at a curve's end, into its result
_OPTIMUM_SLICES = 4  # a frame: on a large map, the line comes a few frames late


class Scale(NamedTuple):
    """A scale reaches from its first tick to its last."""

    ticks: list[float]
    logarithmic: bool

    @classmethod
    def over(cls, world: AnyWorld, values: Sequence[float] | Floats, most: int) -> "Scale":
        """Return a scale for the main measure, from 0 or 1, with about `most` round steps."""
        lowest, highest = float(np.min(values, initial=0)), float(np.max(values, initial=0))
        if world.headline == "steps":
            return cls(_powers(max(highest, 1), most), True)
        # Counts go by whole steps, but rewards can be of any size.
        small = world.headline == "reward" and 1e-9 < highest - lowest < 1
        unit = 10.0 ** math.floor(math.log10(highest - lowest)) if small else 1
        top = highest if lowest else max(highest, unit)
        steps = _round_steps(top / unit, min(most, 6), lowest / unit)
        return cls([unit * each for each in steps], False)

    def share(self, value: float) -> float:
        low, high = self.ticks[0], self.ticks[-1]
        value = min(max(value, low), high)
        return (
            math.log(value / low, high / low) if self.logarithmic else (value - low) / (high - low)
        )


class Axes(NamedTuple):
    plot: Box
    episodes: int
    scale: Scale

    def x(self, episode: float) -> float:
        return self.plot.x + episode / self.episodes * self.plot.width

    def y(self, value: float) -> float:
        return self.plot.bottom - self.scale.share(value) * self.plot.height

    def points(self, episodes: Floats, values: Floats) -> list[Point]:
        return [
            (self.x(x), self.y(y)) for x, y in zip(episodes.tolist(), values.tolist(), strict=True)
        ]


class Spread(NamedTuple):
    """A spread is a sample's curve: its mean, and the edges of its usual runs."""

    episodes: Floats
    low: Floats
    mean: Floats
    high: Floats

    def until(self, episode: int | None) -> "Spread":
        count = None if episode is None else np.searchsorted(self.episodes, episode, "right")
        return Spread(*(each[:count] for each in self))


class Result(NamedTuple):
    """A result is the figure at a curve's end: the mean of its last so many episodes."""

    value: float
    episodes: int


def curve_title(world: AnyWorld) -> str:
    label = headline_of(world).label
    return world.curve_title or f"{label[:1].upper()}{label[1:]} per episode"


def shows_optimum(world: AnyWorld) -> bool:
    return world.headline == "steps"


def optimum_to_draw(world: AnyWorld) -> Optimum | None:
    return optimum_so_far(world, _OPTIMUM_SLICES) if shows_optimum(world) else None


def stretch_of(episodes: int, plot: Box) -> float:
    """Return how many episodes make one point, so that the points can be told apart."""
    return episodes * _POINT_SPACING / max(plot.width, 1)


def thinned(ends: NDArray[np.int64], values: Floats, stretch: float) -> tuple[Floats, Floats]:
    """Merge a curve's bins, along the last axis, to at least `stretch` episodes each."""
    if not len(ends):
        return values, values
    starts, sizes = np.arange(0, len(ends), math.ceil(stretch / ends[0])), np.diff(ends, prepend=0)
    if len(starts) > 1 and sizes[starts[-1] :].sum() < stretch / 2:
        starts = starts[:-1]  # a few last episodes would make a noisy point
    totals = np.add.reduceat(sizes, starts)
    return np.cumsum(totals, dtype=float), np.add.reduceat(values * sizes, starts, -1) / totals


@lru_cache(maxsize=16)
def spread_of(sample: Sample, count: int, stretch: float) -> Spread | None:
    """Return the spread of a sample's first `count` runs, if they are enough for one."""
    if count < 2:
        return None
    curves, tally = [run.curve for run in sample.runs[:count]], headline_of(sample.scenario.world)
    episodes, lines = thinned(
        curves[0].episodes, np.array([of_group(tally, each) for each in curves]), stretch
    )
    low, high = np.percentile(lines, USUAL_PERCENTILES, axis=0)
    return Spread(episodes, low, lines.mean(axis=0), high) if len(episodes) > 1 else None


def draw_band(canvas: Canvas, axes: Axes, spread: Spread, color: Color) -> None:
    lower, upper = (axes.points(spread.episodes, edge) for edge in (spread.low, spread.high))
    canvas.wash(axes.plot.inset(-1), lower + upper[::-1], color, BAND_OPACITY)


def draw_grid(canvas: Canvas, axes: Axes, room: float) -> None:
    """Draw the ticks. They take 40 units at the left, 20 below, and `room` at the right."""
    theme, plot = canvas.theme, axes.plot
    for tick in axes.scale.ticks:
        canvas.line([(plot.x, axes.y(tick)), (plot.right, axes.y(tick))], theme.line)
        canvas.text(compact(tick), Box(plot.x - 40, axes.y(tick), 34, 0), LABEL, theme.muted, RIGHT)

    def count(episodes: float) -> str:
        return f"{episodes:,.0f}" if axes.episodes < 100_000 else compact(episodes)

    last, y = count(axes.episodes), plot.bottom + 12
    words, x = f"{last} episodes", plot.right - canvas.width_of(last, LABEL) / 2
    width = canvas.width_of(words, LABEL)
    used = canvas.text(
        words, Box(min(x, plot.right + room - width), y, width, 0), LABEL, theme.muted
    )
    for tick in _round_steps(axes.episodes, max(int(plot.width // 70), 1)):
        if axes.x(tick) + canvas.width_of(count(tick), LABEL) / 2 < used.x - 8:
            canvas.label(count(tick), (axes.x(tick), y), LABEL, theme.muted)


def draw_optimum(canvas: Canvas, axes: Axes, best: Optimum) -> None:
    """Draw the optimum as a line. Its words go under it, where no curve can be, or else on top."""
    plot, color = axes.plot, canvas.theme.mark
    y = axes.y(best.steps or 1)
    if best.steps:
        canvas.dashes((plot.x, y), (plot.right, y), color)
    height = LABEL.line_height
    under = y + height <= plot.bottom + 3
    row = Box(plot.x + 4, y + 1 if under else plot.y, plot.width - 8, height)
    canvas.text(str(best), row, LABEL, color, LEFT if under else RIGHT)


def ending_in(episodes: Floats, values: Floats, result: Result) -> tuple[Floats, Floats]:
    """Return a curve that runs into its result, unless that would hide more than a few points."""
    covered = max(int((episodes > episodes[-1] - result.episodes).sum()), 1)
    if covered > _MOST_MERGED or covered > len(episodes) / 4:
        return episodes, values
    return np.append(episodes[:-covered], episodes[-1]), np.append(values[:-covered], result.value)


def draw_result(
    canvas: Canvas, axes: Axes, episode: float, result: Result, color: Color, size: float
) -> None:
    """Draw a dot at the result's height, on a dashed line over the episodes that it sums up."""
    dot = axes.x(min(episode, axes.episodes)), axes.y(result.value)
    start = axes.x(max(episode - result.episodes, 0))
    if dot[0] - start > _MOST_MERGED * _POINT_SPACING:
        canvas.dashes((start, dot[1]), dot, color)
    canvas.shape(shapes.disc, dot, size, color)


def end_label(name: str, figure: str) -> str:
    return f"{name}{':' * name[-1:].isdigit()} {figure}".strip()


def draw_ends(
    canvas: Canvas, axes: Axes, ends: list[tuple[float, str, Color]], room: float
) -> None:
    """Name each line at its last value, pushing the names apart."""
    plot, last, pitch = axes.plot, -math.inf, max(KEY.size, canvas.least_text) + 0.5
    placed = sorted((axes.y(value), name, color) for value, name, color in ends)
    for place, (y, name, color) in enumerate(placed):
        last = min(max(y, last + pitch), plot.bottom - 2 - (len(ends) - 1 - place) * pitch)
        canvas.text(name, Box(plot.right + 8, last, room, 0), KEY, color)


def _round_steps(highest: float, most: int, lowest: float = 0) -> list[float]:
    """Return ticks that reach from `lowest` to `highest`, in about `most` round, whole steps."""
    span = highest - lowest
    power = 10 ** max(math.floor(math.log10(span / most)), 0)
    step = next(power * factor for factor in (1, 2, 4, 5, 10, 20) if power * factor * most >= span)
    counts = range(math.floor(lowest / step), math.ceil(highest / step) + 1)
    return [step * count for count in counts]


def _powers(highest: float, most: int) -> list[float]:
    """Return ticks from 1 to `highest` or just past it, by tens, and by threes if there is room."""
    decades = max(math.ceil(math.log10(highest)), 1)
    factors = (1, 3) if 2 * decades <= most + 1 else (1,)
    ticks: list[float] = [factor * 10**power for power in range(decades + 1) for factor in factors]
    return ticks[: bisect_left(ticks, max(highest, 10)) + 1]
