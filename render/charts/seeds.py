"""This module describes charts of samples. A sample is one set-up, trained on many seeds."""

import math
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from render.charts.measure import (
    Baselines,
    counts_steps,
    measure_axis,
    optimum_line,
    random_line,
    unit_of,
    written,
)
from render.charts.runs import board_color, learner_episodes, learner_line, stretch_of
from render.drawing.theme import Color, Theme
from render.worlds.built_in import look_of
from sim.charts.axis import Axis
from sim.charts.description import Band, CurveChart, DotChart, DotRow, EndResult, Line, thinned
from sim.engine.curves import Floats
from sim.experiments.samples import USUAL_PERCENTILES, Sample
from sim.history.comparison import Comparison
from sim.history.timeline import Timeline
from sim.running.outcomes import group_values, headline_of

_OVERRUN = 1.02  # a run may be this many times as long as the seeds before the axis grows


class ShownSample(NamedTuple):
    """A sample, with the name and the colour that it has in a chart."""

    sample: Sample
    name: str
    color: Color
    revealed: int | None = None  # how many of its episodes are shown; None shows them all


@lru_cache(maxsize=16)
def _spread(sample: Sample, count: int, stretch: float) -> Floats:
    """Return four rows for the first `count` runs: episodes, mean, and the band's two edges.

    The rows are empty unless there are two runs and two points.
    """
    if count > 1:
        tally, runs = headline_of(sample.scenario.world), sample.runs[:count]
        curves = np.array([group_values(tally, run.curve) for run in runs])
        episodes, curves = thinned(runs[0].curve.episodes, curves, stretch)
        if len(episodes) > 1:
            low, high = np.percentile(curves, USUAL_PERCENTILES, axis=0)
            return np.array([episodes, curves.mean(axis=0), low, high])
    return np.zeros((4, 0))


def board_bands(
    run: Comparison, samples: Sequence[Sample], theme: Theme, stretch: float
) -> list[Band]:
    """Return the band of the usual seeds for each board whose sample has enough runs."""
    bands = []
    for number, sample in enumerate(samples):
        x, _, low, high = _spread(sample, len(sample.runs), stretch)
        if len(x):
            bands.append(Band(board_color(run, number, theme), x, low, high))
    return bands


def mean_and_band(shown: ShownSample, stretch: float) -> tuple[Line, Band]:
    """Return a sample's mean curve and the band of its usual seeds, as far as they are revealed.

    Both are empty if they would have fewer than two points.
    """
    sample, name, color, revealed = shown
    spread = _spread(sample, len(sample.runs), stretch)
    count = len(spread[0]) if revealed is None else np.searchsorted(spread[0], revealed, "right")
    x, mean, low, high = spread[:, : count if count > 1 else 0]
    end = None
    if len(x):
        result = sample.mean if revealed is None else float(mean[-1])
        span = int(sample.scenario.value("outcome_episodes")) if revealed is None else 0
        end = EndResult(float(x[-1]), result, span, written(sample.scenario.world, result))
    return Line(name, color, x, mean, end, bold=True), Band(color, x, low, high)


def seeds_chart(
    shown: Sequence[ShownSample],
    run: Timeline | None,
    theme: Theme,
    width: float,
    baselines: Baselines,
) -> CurveChart:
    """Describe the samples' curves, and the curve of `run`, for a plot that is `width` wide."""
    sampled = max(each.sample.episodes for each in shown)
    played = learner_episodes(run.simulation) if run else 0
    episodes = played if played > sampled * _OVERRUN else sampled
    stretch = stretch_of(sampled, width)
    means, bands = zip(*(mean_and_band(each, stretch) for each in shown), strict=True)
    own = [learner_line(run, theme.text, stretch_of(episodes, width))] if run else []
    best = baselines.optimum
    reference = optimum_line(best) if best and best.steps else None
    # The axis has room for what is not yet revealed, so that it stays still while the bands grow.
    edges = (_spread(each.sample, len(each.sample.runs), stretch)[2:].ravel() for each in shown)
    values = np.concatenate([[reference.at if reference else 0], *(line.y for line in own), *edges])
    level = random_line(baselines, episodes, theme, values)
    values = np.concatenate([values, *(line.y for line in level)])
    return CurveChart(
        Axis("episodes", 0, episodes),
        measure_axis(shown[0].sample.scenario.world, values),
        [*means, *level, *own],
        [band for band in bands if len(band.x)],
        reference=reference,
    )


def results_axis(samples: Sequence[Sample]) -> Axis:
    """Return one axis that has room for the result of every seed of these samples."""
    world = samples[0].scenario.world
    most = look_of(type(world)).upper_bound(world)
    values = [value for sample in samples for value in sample.values]
    if most and max(values, default=0) <= most:
        return Axis("", 0, most)
    if counts_steps(world) and values:
        low, high = max(math.ceil(min(values)) - 1, 1), math.floor(max(values)) + 1
        return Axis("", low, high, logarithmic=True)
    axis = measure_axis(world, values)
    return axis.between(axis.ticks(6))


def differences_chart(shown: Sequence[ShownSample], title: str) -> DotChart:
    """Describe how far the mean of each later sample lies from the mean of the first."""
    first, *others = shown
    rows = [_difference_row(each, first.sample) for each in others]
    ends = [0.0, *(end for row in rows for end in row.interval or ())]
    low, high = min(ends), max(ends)
    return DotChart(Axis("", low, high if high > low else low + 1), rows, 0, title)


def _difference_row(shown: ShownSample, baseline: Sample) -> DotRow:
    mean, low, high, _, runs = shown.sample.difference_from(baseline)
    if mean is None or low is None or high is None:
        return DotRow(shown.name, shown.color)
    world = shown.sample.scenario.world
    text, lower, upper = (written(world, value, signed=True) for value in (mean, low, high))
    hint = f"{text} {unit_of(world)}, from {lower} to {upper}, over {runs} seeds."
    return DotRow(shown.name, shown.color, None, mean, (low, high), text, hint)
