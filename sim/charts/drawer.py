"""This module draws the description of a chart with matplotlib, which is loaded only to draw."""

from collections.abc import Sequence
from pathlib import Path
from textwrap import fill
from typing import TYPE_CHECKING, Any

import numpy as np

from sim.charts.curves import joined_to_end
from sim.charts.description import RGB, CurveChart, DotChart, end_label
from sim.support.files import replacing

if TYPE_CHECKING:
    from matplotlib.axes import Axes

FIGURE_FORMATS = {".svg": {"Date": None}, ".pdf": {"CreationDate": None}}  # with no dates
INK, MUTED, FAINT = "#1c2430", "#5b6675", "#e3e7ed"
STYLE: dict[Any, Any] = {
    "axes.edgecolor": MUTED,
    "axes.grid": True,
    "axes.axisbelow": True,
    "axes.spines.right": False,
    "axes.spines.top": False,
    "axes.titlelocation": "left",
    "axes.titlesize": 11,
    "figure.constrained_layout.use": True,
    "font.size": 10,
    "grid.color": FAINT,
    "legend.frameon": False,
    "pdf.fonttype": 42,  # journals refuse Type 3 fonts
    "savefig.dpi": 200,
    "svg.hashsalt": "symbiolab",  # the same figure gives the same file
    "text.color": INK,
    "text.parse_math": False,  # users' names are text
}
_CLEAR = {"color": "white", "pad": 0}  # behind a number, so that no line runs through it


def save_slide(curves: CurveChart, below: Sequence[DotChart], muted: RGB, path: Path) -> None:
    """Write a figure in large type: a chart of curves, over a row of dot charts."""
    import matplotlib.style
    from matplotlib.figure import Figure

    ending = path.suffix.lower()
    with matplotlib.style.context(["default", STYLE, {"font.size": 13, "axes.titlesize": 14}]):
        figure = Figure((10, 7.5 if below else 5.2))
        places = [["curve", "curve"], ["0", "1"]] if below else [["curve", "curve"]]
        axes = figure.subplot_mosaic(places, height_ratios=[2, 1][: len(places)])  # type: ignore[arg-type]
        _draw_curves(axes["curve"], curves, _ink(muted))
        for number, chart in enumerate(below):
            _draw_dots(axes[str(number)], chart, _ink(muted))
        with replacing(path) as draft:
            figure.savefig(draft, format=ending[1:], metadata=FIGURE_FORMATS[ending])


def wrapped(name: str, width: int = 24) -> str:
    return fill(name, width, max_lines=3, placeholder="…")


def _ink(color: RGB) -> str:
    return f"#{bytes(color).hex()}"


def _draw_curves(axes: "Axes", chart: CurveChart, muted: str) -> None:
    axes.set(xlabel=chart.x_axis.label, yscale="log" if chart.y_axis.logarithmic else "linear")
    axes.set_title(chart.title, weight="bold", pad=24)
    axes.text(0, 1.02, chart.note, size=11, c=muted, transform=axes.transAxes)
    axes.xaxis.set_major_formatter("{x:,.0f}")
    axes.yaxis.set_major_formatter("{x:g}")
    for line in chart.lines:
        ink = _ink(line.color)
        axes.plot(*joined_to_end(line), c=ink, lw=2 if line.bold else 1.3)
        if end := line.end:
            axes.plot([max(end.x - end.span, 0), end.x], [end.value] * 2, c=ink, ls=":", lw=1)
            axes.plot(end.x, end.value, "o", c=ink, clip_on=False)
    for band in chart.bands:
        axes.fill_between(band.x, band.low, band.high, color=_ink(band.color), alpha=0.17, lw=0)
    for at, label in chart.marks:
        axes.axvline(at, c=muted, ls=":", lw=1)
        axes.annotate(
            label, (at, 0), (3, 4), ("data", "axes fraction"), "offset points", rotation=90, size=10
        )
    axes.set_xlim(chart.x_axis.low, chart.x_axis.high)
    if not chart.y_axis.logarithmic and axes.get_ylim()[0] > 0:
        axes.set_ylim(bottom=0)
    scale, last = axes.yaxis.get_transform(), -1.0
    low, high = scale.transform(axes.get_ylim())
    ends = [(line, line.end) for line in chart.lines if line.end]
    for line, end in sorted(ends, key=lambda each: each[1].value):
        label = end_label(line.name, end.text)
        half = 0.03 * len(label.splitlines())
        middle = max((scale.transform([end.value])[0] - low) / (high - low), last + half)
        last = middle + half
        ink = _ink(line.color)
        axes.text(1.01, middle, label, c=ink, va="center", weight="bold", transform=axes.transAxes)


def _draw_dots(axes: "Axes", chart: DotChart, muted: str) -> None:
    for place, row in enumerate(chart.rows):
        ink = _ink(row.color)
        if row.values:
            lanes = np.arange(len(row.values)) % 5 - 2
            axes.scatter(row.values, place + 0.1 * lanes, s=22, c=ink, alpha=0.7, lw=0)
        if row.mean is not None and row.interval:
            axes.plot(row.interval, [place, place], c=ink, lw=2.5)
            axes.plot(row.mean, place, "o", c=ink)
            axes.annotate(
                row.text,
                (row.mean, place),
                (0, 6),
                textcoords="offset points",
                ha="center",
                size=11,
                bbox=_CLEAR,
            )
    if chart.reference is not None:
        axes.margins(x=0.2)
        axes.axvline(chart.reference, c=muted, lw=1)
    axes.set(title=chart.title, xlabel=chart.axis.label)
    axes.set_yticks(range(len(chart.rows)), [row.name for row in chart.rows])
    axes.set_ylim(len(chart.rows) - 0.5, -0.5)
