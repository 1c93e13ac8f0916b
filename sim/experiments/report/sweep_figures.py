"""A sweep's figures put the first factor on the x axis. The second makes lines, others panels."""

from collections.abc import Sequence
from functools import partial
from itertools import takewhile
from typing import TYPE_CHECKING

import numpy as np

from sim.charts.drawer import COLOURS, INK, PERCENT, draw, draw_swarm, jitter
from sim.experiments.analysis.measures import limits_of, measures_of
from sim.experiments.analysis.results import ResultSet
from sim.experiments.design.conditions import Condition, show_factors, show_value
from sim.experiments.design.factors import SCENARIO
from sim.experiments.report import figures
from sim.experiments.report.contents import Picture
from sim.experiments.store import CURVES
from sim.support.east_asian import fill
from sim.worlds.contract.declarations import Measure

if TYPE_CHECKING:
    from matplotlib.artist import Artist
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

_MOST_SERIES = len(COLOURS)
_MOST_PANELS = 24
_TEXT_WIDTH = 90  # characters that fit across a figure
_WIDE_RANGE = 50  # values that differ by this factor or more get a logarithmic axis
_Panel = dict[str, list[Condition]]  # the conditions along each line, by the line's name


def sweep_pictures(results: ResultSet, measure: Measure) -> list[Picture]:
    conditions = results.experiment.conditions
    of_effects = "Each faint dot is a seed. A marker is their mean, and its bar a 95% interval."
    of_effects += _panels_left_out(len(_panels(conditions)), "the table")
    of_curves = figures.CURVE_CAPTION + _panels_left_out(len(_curve_panels(conditions)), CURVES)
    return [
        Picture("sweep", of_effects, partial(_draw_effects, results, measure)),
        Picture("learning-curves", of_curves, partial(_draw_curves, results, measure)),
    ]


def _panels_left_out(count: int, place: str) -> str:
    if count <= _MOST_PANELS:
        return ""
    return f" These are the first {_MOST_PANELS} panels of {count:,}; {place} has all."


def _draw_effects(results: ResultSet, measure: Measure, figure: "Figure") -> None:
    """Draw how a measure's result depends on the factors."""
    panels = list(_panels(results.experiment.conditions).items())[:_MOST_PANELS]
    # The settings that a learner brings are listed under its tick, and each needs a line.
    extra = max(each.name.count("=") - len(each.factors) for each in results.experiment.conditions)
    height = (4.2 if len(panels) == 1 else 3.2) + 0.17 * extra
    grid = figures.panel_axes(figure, len(panels), height)
    for axes, (title, lines) in zip(grid, panels, strict=True):
        _draw_panel(axes, results, measure, lines)
        axes.set_title(fill(title, _TEXT_WIDTH // min(len(panels), 2)))
    _label_rows(grid, measure)
    first = results.experiment.conditions[0]
    count = len(first.seeds)
    source = f"means of {count:,} seeds, with 95% intervals" if count > 1 else "one seed"
    if results.failure_count:
        source += f"; failed runs left out: {results.failure_count:,}"
    where = "" if SCENARIO in first.factors else f"{first.scenario.name[:60]}: "
    figure.supxlabel(where + source, fontsize="small")
    if any(name for _, lines in panels for name in lines):
        _draw_legend(figure, *grid[0].get_legend_handles_labels())


def _draw_curves(results: ResultSet, measure: Measure, figure: "Figure") -> None:
    """Draw a measure's learning curves. If it has none, use the main measure or the reward."""
    panels = _curve_panels(results.finished)[:_MOST_PANELS]
    found = {each: results.measure_curves(each) for _, lines in panels for each in lines}
    names = measure.name, *(each.scenario.world.headline for each in found), "reward"
    name = next(name for name in names if all(name in curves for _, curves in found.values()))
    shown = measures_of(next(iter(found)).scenario)[name]
    grid = figures.panel_axes(figure, len(panels), 4.2 if len(panels) == 1 else 3.2)
    for axes, (title, lines) in zip(grid, panels, strict=True):
        series = []
        for condition, label in lines.items():
            episodes, values = found[condition]
            limits = limits_of(condition.scenario, name)
            series.append(figures.SeedCurves(label, episodes, values[name], limits))
        tasks = {(each.scenario.world_name, each.scenario.map) for each in lines}
        by_chance = any(each.scenario.world.is_left_to_chance for each in lines)
        has_optimum = name == "steps" and len(tasks) == 1 and not by_chance
        best = figures.best_steps_line(next(iter(lines)).scenario) if has_optimum else None
        draw(axes, figures.curves_chart(fill(title, _TEXT_WIDTH // 2), series, lines, best))
    _label_rows(grid, shown)
    if len({title for title, _ in panels}) == len(panels):
        legend: dict[str, Artist] = {}
        for axes in grid:
            handles, labels = axes.get_legend_handles_labels()
            legend.update(zip(labels, handles, strict=True))
        _draw_legend(figure, list(legend.values()), list(legend))
    else:  # one factor has more values than there are colours
        for axes in grid:
            axes.legend(fontsize="x-small", ncols=2)


def _curve_panels(conditions: Sequence[Condition]) -> list[tuple[str, dict[Condition, str]]]:
    """Return each panel's title, and the labels of its curves.

    The first factors make the panels: as few of them as give each curve a colour of its own.
    """
    names = list(conditions[0].factors)
    for split in range(len(names)):
        groups = _grouped(conditions, names[:split])
        if max(map(len, groups.values())) <= _MOST_SERIES:
            break
    lines = _grouped(conditions, names[split:])
    labels = {each: label for label, members in lines.items() for each in members}
    return [
        (title, {each: labels[each] for each in members[first : first + _MOST_SERIES]})
        for title, members in groups.items()
        for first in range(0, len(members), _MOST_SERIES)
    ]


def _label_rows(grid: Sequence["Axes"], measure: Measure) -> None:
    for axes in grid[::2]:
        axes.set_ylabel(measure.label)
        if measure.share:
            axes.yaxis.set_major_formatter(PERCENT)


def _draw_legend(figure: "Figure", handles: Sequence["Artist"], labels: Sequence[str]) -> None:
    """Draw a legend in as many columns as fit, and make the figure taller by its height."""
    columns = min(max(_TEXT_WIDTH // (max(map(len, labels)) + 8), 1), 3)
    wrapped = [fill(label, _TEXT_WIDTH) for label in labels]
    legend = figure.legend(handles, wrapped, loc="outside upper left", ncols=columns)
    figure.set_figheight(figure.get_figheight() + legend.get_window_extent().height / figure.dpi)


def _panels(conditions: Sequence[Condition]) -> dict[str, _Panel]:
    """Group conditions by panel. A second factor with too many values for lines gets panels too."""
    seconds = {tuple(each.factors.values())[1:2] for each in conditions}
    split = 2 if len(seconds) <= _MOST_SERIES else 1
    names = list(conditions[0].factors)
    return {
        title: _grouped(members, names[1:split])
        for title, members in _grouped(conditions, names[split:]).items()
    }


def _grouped(conditions: Sequence[Condition], names: Sequence[str]) -> dict[str, list[Condition]]:
    """Group conditions by their values of the named factors, and give each group a title."""
    groups: dict[tuple[object, ...], list[Condition]] = {}
    for condition in conditions:
        groups.setdefault(tuple(map(condition.factors.get, names)), []).append(condition)
    return {
        show_factors({name: _label(members, name) for name in names}): members
        for members in groups.values()
    }


def _label(conditions: Sequence[Condition], name: str) -> str:
    """Return the label of a value that these conditions share, as far as their labels agree."""
    first, *others = dict.fromkeys(each.labels[name] for each in conditions)
    if not others:
        return first
    parts = zip(*(label.split(", ") for label in (first, *others)), strict=False)
    shared = ", ".join(alike[0] for alike in takewhile(lambda each: len(set(each)) == 1, parts))
    return f"{shared}, …)" if shared else f"{show_value(conditions[0].factors[name])} (…)"


def _draw_panel(axes: "Axes", results: ResultSet, measure: Measure, lines: _Panel) -> None:
    """Draw each condition's seeds, mean and interval, at its value of the first factor."""
    first = next(iter(lines.values()))
    factor = next(iter(first[0].factors))
    values = [each.factors[factor] for each in first]
    numeric = not isinstance(values[0], str | bool)
    places = np.array(values if numeric else range(len(values)), float)
    order = np.argsort(places)
    logarithmic = numeric and places.min() > 0 and places.max() >= _WIDE_RANGE * places.min()
    scaled = np.log(places) if logarithmic else places
    unscaled = np.exp if logarithmic else np.asarray
    # Each line's dots are moved a little aside, by less than the smallest gap between values.
    gap = min(np.diff(scaled[order]), default=1.0)
    room = min(0.16 * gap, 0.6 * gap / len(lines), 0.025 * np.ptp(scaled) if numeric else 1) or 0.1
    for series, (name, conditions) in enumerate(lines.items()):
        found = [results.estimate(each, measure.name)[:3] for each in conditions]
        mean, low, high = np.array(found, float)[order].T
        middles, colour = scaled + room * (series - (len(lines) - 1) / 2), COLOURS[series]
        for middle, condition in zip(middles, conditions, strict=True):
            dots = results.values(condition, measure.name)
            draw_swarm(axes, unscaled(middle + 0.35 * room * jitter(len(dots))), dots, colour)
        # Named values have no order, so they get no line.
        style = figures.MARKERS[series] + ("-" if numeric else "")
        x = unscaled(middles[order])
        axes.vlines(x, low, high, color=INK, zorder=3)
        axes.plot(x, mean, style, color=colour, mec=INK, label=name, zorder=4)
    axes.set_xlabel(factor)
    if not numeric:
        tilt = {"rotation": 25, "ha": "right"} if len(values) > 3 else {}
        # The settings that a learner brings go under its name, one to a line.
        labels = (_label(column, factor) for column in zip(*lines.values(), strict=True))
        names = [label.replace(" (", "\n(").replace(", ", ",\n") for label in labels]
        axes.set_xticks(places, names, minor=False, **tilt)
        axes.set_xlim(-0.5, len(values) - 0.5)
    elif logarithmic:
        axes.set_xscale("log")
        axes.xaxis.set_major_formatter("{x:g}")
