"""Figures in which each seed is a dot."""

from collections.abc import Mapping
from textwrap import fill
from typing import TYPE_CHECKING

import numpy as np

from sim.engine.curves import Floats
from sim.experiments.design import Comparison, Condition
from sim.experiments.figures import COLOURS, INK, WIDTH
from sim.experiments.measures import Measure
from sim.experiments.results import Results
from sim.experiments.statistics import Estimate

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

MOST_ROWS = 24
DOTS_CAPTION = "Each dot is a seed. A diamond is their mean, with its 95% interval."
_LABEL_WIDTH = 48  # characters
_MOST_VECTOR_DOTS = 500  # in one swarm; more would bloat an SVG or a PDF
_GOLDEN = 0.618033988749895


def draw_dots(axes: "Axes", across: Floats, up: Floats, colour: str) -> None:
    faint = float(np.clip(3 / np.sqrt(max(len(up), 1)), 0.12, 0.5))
    many = len(up) > _MOST_VECTOR_DOTS
    axes.plot(across, up, "o", ms=4, mew=0, color=colour, alpha=faint, rasterized=many)


def jitter(count: int) -> Floats:
    """Return offsets from −1 to 1 that spread dots evenly, and are the same every time."""
    return np.asarray(2 * ((0.5 + _GOLDEN * np.arange(count)) % 1) - 1)


def conditions(
    figure: "Figure", results: Results, rows: Mapping[str, Condition], measure: Measure
) -> None:
    found = [
        (label, results.values(each, measure.name), results.estimate(each, measure.name))
        for label, each in rows.items()
    ]
    strips(figure, found, measure).set_xlabel(measure.label)


def differences(figure: "Figure", results: Results, measure: Measure) -> None:
    found = [
        (_contrast(pair), results.gains(pair, measure.name), results.difference(pair, measure.name))
        for pair in results.experiment.comparisons[:MOST_ROWS]
    ]
    axes = strips(figure, found, measure)
    axes.axvline(0, color=INK, linewidth=1, zorder=1)
    axes.set_xlabel(f"difference in {measure.label}")


def strips(figure: "Figure", rows: list[tuple[str, Floats, Estimate]], measure: Measure) -> "Axes":
    """Draw a row of dots for each label, with its mean and interval."""
    labels = ["\n".join(fill(line, _LABEL_WIDTH) for line in row[0].split("\n")) for row in rows]
    lines = max(label.count("\n") + 1 for label in labels)
    figure.set_size_inches(WIDTH, 0.9 + len(rows) * max(0.55, 0.19 * lines + 0.15))
    axes = figure.subplots()
    for place, (_, values, found) in enumerate(rows):
        draw_dots(axes, values, place + 0.28 * jitter(len(values)), COLOURS[0])
        mean, low, high = np.array(found[:3], float)
        axes.hlines(place, low, high, color=INK, linewidth=2, zorder=3)
        axes.plot(mean, place, "D", color=COLOURS[1], mec=INK, zorder=4)
    axes.set_yticks(range(len(rows)), labels)
    axes.set_ylim(len(rows) - 0.5, -0.5)
    axes.grid(visible=False, axis="y")
    if measure.share:
        axes.xaxis.set_major_formatter("{x:.0%}")
    return axes


def _contrast(pair: Comparison) -> str:
    """Say what sets a pair apart, and under it what they share."""
    ours, theirs = (each.labels or each.factors for each in pair)
    varied = [name for name in ours if pair.condition.factors[name] != pair.baseline.factors[name]]
    apart = ", ".join(f"{name}: {ours[name]} − {theirs[name]}" for name in varied)
    shared = ", ".join(f"{name}={value}" for name, value in ours.items() if name not in varied)
    return f"{apart}\nat {shared}" if shared else apart
