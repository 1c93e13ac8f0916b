"""A sweep's figures: the first factor across, the second as lines, and the rest as panels."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np

from sim.experiments.design import Condition, show_factors, show_value
from sim.experiments.figures import COLOURS, MARKERS, draw_curve, draw_yardstick, panel_axes
from sim.experiments.measures import Measure, main_measure
from sim.experiments.results import Results

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

MOST_SERIES = len(COLOURS)
_MOST_PANELS = 24
_WIDE_RANGE = 50  # from the least value to the greatest, beyond which the axis is logarithmic
Panel = dict[str, list[Condition]]  # its lines, by name


def effects_caption(conditions: Sequence[Condition]) -> str:
    caption = "Means over seeds. A bar, given two seeds, is a 95% interval."
    if (count := len(_panels(conditions))) > _MOST_PANELS:
        caption += f" These are the first {_MOST_PANELS} panels of {count:,}; the table has all."
    return caption


def effects(figure: "Figure", results: Results, measure: Measure) -> None:
    panels = list(_panels(results.experiment.conditions).items())[:_MOST_PANELS]
    grid = panel_axes(figure, len(panels), 4.2 if len(panels) == 1 else 3.2)
    for axes, (title, lines) in zip(grid, panels, strict=True):
        _draw_panel(axes, results, measure, lines)
        axes.set_title(title)
    for axes in grid[::2]:
        axes.set_ylabel(measure.label)
        if measure.share:
            axes.yaxis.set_major_formatter("{x:.0%}")
    first = results.experiment.conditions[0]
    count = len(first.seeds)
    source = f"means of {count:,} seeds, with 95% intervals" if count > 1 else "one seed"
    figure.supxlabel(f"{first.scenario.name[:60]}: {source}", fontsize="small")
    if any(name for _, lines in panels for name in lines):
        handles, labels = grid[0].get_legend_handles_labels()
        figure.legend(handles, labels, loc="outside upper left", ncols=3)


def curves(figure: "Figure", results: Results) -> None:
    (axes,) = panel_axes(figure, 1, 4.2)
    conditions = results.experiment.conditions
    for series, condition in enumerate(conditions):
        episodes, parts = results.curves(condition)
        draw_curve(axes, episodes, parts.sum(axis=2), series, condition.name)
    draw_yardstick(axes, conditions[0].scenario)
    axes.set_ylabel(main_measure(conditions[0].scenario).label)
    figure.legend(loc="outside upper left", ncols=2)


def _panels(conditions: Sequence[Condition]) -> dict[str, Panel]:
    """A second factor with more values than there are colours is spread over panels too."""
    seconds = {tuple(each.factors.values())[1:2] for each in conditions}
    split = 2 if len(seconds) <= MOST_SERIES else 1
    panels: dict[str, Panel] = {}
    for condition in conditions:
        factors = list(condition.factors.items())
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
        axes.set_xticks(places, [show_value(value) for value in values], minor=False, **tilt)
        axes.set_xlim(-0.5, len(values) - 0.5)
    elif places.min() > 0 and places.max() >= _WIDE_RANGE * places.min():
        axes.set_xscale("log")
        axes.xaxis.set_major_formatter("{x:g}")
