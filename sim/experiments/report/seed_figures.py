"""These figures have a row for each condition or comparison, and a dot for each seed."""

from collections.abc import Mapping
from textwrap import fill
from typing import TYPE_CHECKING

from sim.charts.axis import Axis
from sim.charts.description import DotChart, DotRow
from sim.charts.drawer import COLOURS, draw, rgb
from sim.engine.curves import Floats
from sim.experiments.analysis.results import ResultSet
from sim.experiments.analysis.statistics import Estimate
from sim.experiments.design.conditions import Condition, Contrast
from sim.experiments.report.figures import WIDTH
from sim.worlds.contract.declarations import Measure

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

MOST_ROWS = 24
DOTS_CAPTION = "Each dot is a seed. A diamond is their mean, with its 95% interval."
_LABEL_WIDTH = 48  # characters


def conditions(
    figure: "Figure", results: ResultSet, rows: Mapping[str, Condition], measure: Measure
) -> None:
    """Draw each condition's results. `rows` has the conditions by their labels."""
    found = [
        (label, results.values(each, measure.name), results.estimate(each, measure.name))
        for label, each in rows.items()
    ]
    strips(figure, found, measure)


def differences(figure: "Figure", results: ResultSet, measure: Measure) -> None:
    """Draw each comparison's differences, which are taken seed by seed."""
    found = [
        (_contrast(pair), results.gains(pair, measure.name), results.difference(pair, measure.name))
        for pair in results.experiment.contrasts[:MOST_ROWS]
    ]
    strips(figure, found, measure, of_differences=True)


def strips(
    figure: "Figure",
    rows: list[tuple[str, Floats, Estimate]],
    measure: Measure,
    *,
    of_differences: bool = False,
) -> "Axes":
    """Draw a row for each label: its values as dots, and their mean with its interval."""
    dots = []
    for label, values, (mean, low, high, *_) in rows:
        name = "\n".join(fill(line, _LABEL_WIDTH) for line in label.split("\n"))
        interval = None if low is None or high is None else (low, high)
        dots.append(DotRow(name, rgb(COLOURS[0]), values, mean, interval))
    label = f"difference in {measure.label}" if of_differences else measure.label
    lines = max(row.name.count("\n") + 1 for row in dots)
    figure.set_size_inches(WIDTH, 0.9 + len(rows) * max(0.55, 0.19 * lines + 0.15))
    axes = figure.subplots()
    draw(axes, DotChart(Axis(label, percent=measure.share), dots, 0 if of_differences else None))
    axes.grid(visible=False, axis="y")
    return axes


def _contrast(pair: Contrast) -> str:
    """Name the factors in which two conditions differ and, on a second line, those they share."""
    ours, theirs = (each.labels or each.factors for each in pair)
    varied = [name for name in ours if pair.condition.factors[name] != pair.baseline.factors[name]]
    apart = ", ".join(f"{name}: {ours[name]} − {theirs[name]}" for name in varied)
    shared = ", ".join(f"{name}={value}" for name, value in ours.items() if name not in varied)
    return f"{apart}\nat {shared}" if shared else apart
