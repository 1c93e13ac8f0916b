"""A sweep's figures: the first factor across, the second as lines, and the rest as panels."""

from collections.abc import Sequence
from textwrap import fill
from typing import TYPE_CHECKING

import numpy as np

from sim.experiments.design import Condition, show_factors
from sim.experiments.figures import COLOURS, MARKERS, draw_curve, draw_optimum, panel_axes
from sim.experiments.measures import Measure, main_measure
from sim.experiments.results import Results

if TYPE_CHECKING:
    from matplotlib.artist import Artist
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

MOST_SERIES = len(COLOURS)
_MOST_PANELS = 24
_LINE = 90  # characters across a figure
_WIDE_RANGE = 50  # from the least value to the greatest, beyond which the axis is logarithmic
Panel = dict[str, list[Condition]]  # its lines, by name


def effects_caption(conditions: Sequence[Condition]) -> str:
    caption = "Means over seeds. A bar, given two seeds, is a 95% interval."
    if (count := len(_panels(conditions))) > _MOST_PANELS:
        caption += f" These are the first {_MOST_PANELS} panels of {count:,}; the table has all."
    return caption


def effects(figure: "Figure", results: Results, measure: Measure) -> None:
    panels = list(_panels(results.experiment.conditions).items())[:_MOST_PANELS]
    widest = max(each.name.count("=") - len(each.factors) for each in results.experiment.conditions)
    grid = panel_axes(figure, len(panels), (4.2 if len(panels) == 1 else 3.2) + 0.17 * widest)
    for axes, (title, lines) in zip(grid, panels, strict=True):
        _draw_panel(axes, results, measure, lines)
        axes.set_title(fill(title, _LINE // min(len(panels), 2)))
    for axes in grid[::2]:
        axes.set_ylabel(measure.label)
        if measure.share:
            axes.yaxis.set_major_formatter("{x:.0%}")
    first = results.experiment.conditions[0]
    count = len(first.seeds)
    source = f"means of {count:,} seeds, with 95% intervals" if count > 1 else "one seed"
    if results.failure_count:
        source += f"; failed runs left out: {results.failure_count:,}"
    figure.supxlabel(f"{first.scenario.name[:60]}: {source}", fontsize="small")
    if any(name for _, lines in panels for name in lines):
        handles, labels = grid[0].get_legend_handles_labels()
        _draw_legend(figure, handles, labels)


def curves(figure: "Figure", results: Results) -> None:
    (axes,) = panel_axes(figure, 1, 4.2)
    conditions = results.finished
    for series, condition in enumerate(conditions):
        episodes, parts = results.curves(condition)
        draw_curve(axes, episodes, parts.sum(axis=2), series, condition.name)
    if not any(each.scenario.world.is_left_to_chance for each in conditions):
        draw_optimum(axes, conditions[0].scenario)
    axes.set_ylabel(main_measure(conditions[0].scenario).label)
    _draw_legend(figure, *axes.get_legend_handles_labels())


def _draw_legend(figure: "Figure", handles: Sequence["Artist"], labels: Sequence[str]) -> None:
    """Draw a legend in as many columns as fit, and make the figure taller by its height."""
    columns = min(max(_LINE // (max(map(len, labels)) + 8), 1), 3)
    wrapped = [fill(label, _LINE) for label in labels]
    legend = figure.legend(handles, wrapped, loc="outside upper left", ncols=columns)
    figure.set_figheight(figure.get_figheight() + legend.get_window_extent().height / figure.dpi)


def _panels(conditions: Sequence[Condition]) -> dict[str, Panel]:
    """Group conditions by panel. A second factor with too many values for lines gets panels too."""
    seconds = {tuple(each.factors.values())[1:2] for each in conditions}
    split = 2 if len(seconds) <= MOST_SERIES else 1
    panels: dict[str, Panel] = {}
    for condition in conditions:
        factors = list(condition.labels.items())
        title, line = show_factors(dict(factors[split:])), show_factors(dict(factors[1:split]))
        panels.setdefault(title, {}).setdefault(line, []).append(condition)
    return panels


def _draw_panel(axes: "Axes", results: Results, measure: Measure, lines: Panel) -> None:
    first = next(iter(lines.values()))
    across = next(iter(first[0].factors))
    values = [each.factors[across] for each in first]
    numeric = not isinstance(values[0], str | bool)
    places = np.array(values if numeric else range(len(values)), float)
    order = np.argsort(places)
    for series, (name, conditions) in enumerate(lines.items()):
        found = [results.estimate(each, measure.name)[:3] for each in conditions]
        mean, low, high = np.array(found, float)[order].T
        # Named values have no order, so they get no line, and stand side by side.
        shift = 0 if numeric else 0.08 * (series - (len(lines) - 1) / 2)
        style = MARKERS[series] + "-" * numeric
        axes.plot(places[order] + shift, mean, style, color=COLOURS[series], label=name)
        axes.vlines(places[order] + shift, low, high, color=COLOURS[series])
    axes.set_xlabel(across)
    if not numeric:
        tilt = {"rotation": 25, "ha": "right"} if len(values) > 3 else {}
        # What a learner brings with it goes under its name, an item to a line.
        names = [each.labels[across].replace(" (", "\n(").replace(", ", ",\n") for each in first]
        axes.set_xticks(places, names, minor=False, **tilt)
        axes.set_xlim(-0.5, len(values) - 0.5)
    elif places.min() > 0 and places.max() >= _WIDE_RANGE * places.min():
        axes.set_xscale("log")
        axes.xaxis.set_major_formatter("{x:g}")
