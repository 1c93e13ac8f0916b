"""This module draws the description of a chart with matplotlib, which is loaded only to draw."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from itertools import cycle
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from sim.charts.description import RGB, Chart, CurveChart, DotChart, DotRow, end_label
from sim.charts.figure_fonts import add_fonts
from sim.engine.curves import Floats
from sim.support.files import replacing

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

FIGURE_FORMATS = {".svg": {"Date": None}, ".pdf": {"CreationDate": None}}  # with no dates
# Colour-blind readers can tell Okabe and Ito's colours apart. Lines also differ in their dashes.
COLOURS = ("#0072b2", "#e69f00", "#009e73", "#cc79a7", "#d55e00", "#56b4e9", "#7a6a00", "#444444")
DASHES = ("-", "--", "-.", ":")
INK, MUTED, _FAINT = "#1c2430", "#5b6675", "#e3e7ed"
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
    "grid.color": _FAINT,
    "legend.frameon": False,
    "pdf.fonttype": 42,  # journals refuse Type 3 fonts
    "savefig.dpi": 200,
    "svg.hashsalt": "symbiolab",  # the same figure gives the same file
    "text.color": INK,
    "text.parse_math": False,  # users' names are text
}
PERCENT = "{x:.0%}"
_MOST_VECTOR_DOTS = 500  # in one swarm; more would make an SVG or a PDF very large
_GOLDEN_RATIO = 0.618033988749895


def code_of(color: RGB) -> str:
    return f"#{bytes(color).hex()}"


def jitter(count: int) -> Floats:
    """Return offsets from −1 to 1 that spread dots evenly, and are the same every time."""
    return np.asarray(2 * ((0.5 + _GOLDEN_RATIO * np.arange(count)) % 1) - 1)


def draw_swarm(axes: "Axes", x: Floats, y: Floats, colour: str) -> None:
    """Draw small dots. The more there are, the fainter each is."""
    opacity = float(np.clip(3 / np.sqrt(max(len(y), 1)), 0.12, 0.5))
    many = len(y) > _MOST_VECTOR_DOTS
    axes.plot(x, y, "o", ms=4, mew=0, color=colour, alpha=opacity, rasterized=many)


def _draw_report_row(axes: "Axes", row: DotRow, y: int) -> None:
    values = np.asarray(row.values)
    draw_swarm(axes, values, y + 0.28 * jitter(len(values)), code_of(row.color))
    mean, low, high = np.array([row.mean, *(row.interval or (None, None))], float)
    axes.hlines(y, low, high, color=INK, linewidth=2, zorder=3)
    axes.plot(mean, y, "D", color=COLOURS[1], mec=INK, zorder=4)


def _draw_slide_row(axes: "Axes", row: DotRow, y: int) -> None:
    colour = code_of(row.color)
    if row.values is not None:
        lanes = np.arange(len(row.values)) % 5 - 2
        axes.scatter(row.values, y + 0.1 * lanes, s=22, c=colour, alpha=0.7, lw=0)
    if row.mean is not None and row.interval:
        axes.plot(row.interval, [y, y], c=colour, lw=2.5)
        axes.plot(row.mean, y, "o", c=colour)
        clear = {"color": "white", "pad": 0}  # so that no line runs through the number
        above: dict[str, Any] = {"xytext": (0, 6), "textcoords": "offset points", "ha": "center"}
        axes.annotate(row.text, (row.mean, y), size=11, bbox=clear, **above)


class FigureStyle(NamedTuple):
    """A style says how the parts of a chart look. The defaults are those of reports."""

    line_width: float = 1.5
    dashes: Sequence[str] = DASHES  # the lines take these in turn
    band_opacity: float = 0.2
    muted: str = MUTED  # the colour of marks and of the note
    mark_dashes: str = "--"
    zero_colour: str = INK  # of a dot chart's reference line
    zero_order: int = 1  # matplotlib's zorder for that line
    draw_row: Callable[["Axes", DotRow, int], None] = _draw_report_row


_REPORT = FigureStyle()
_SLIDE = FigureStyle(1.3, ["-"], 0.17, mark_dashes=":", zero_order=2, draw_row=_draw_slide_row)


def draw(axes: "Axes", chart: Chart, style: FigureStyle = _REPORT) -> None:
    """Draw a chart on matplotlib's axes, which find their own ranges and ticks."""
    if isinstance(chart, CurveChart):
        _draw_curve_chart(axes, chart, style)
    else:
        _draw_dot_chart(axes, chart, style)
    axes.set_title(chart.title)


def _draw_curve_chart(axes: "Axes", chart: CurveChart, style: FigureStyle) -> None:
    axes.set(xlabel=chart.x_axis.label, ylabel=chart.y_axis.label)
    if chart.y_axis.logarithmic:
        axes.set_yscale("log")
    if chart.note:
        axes.text(0, 1.02, chart.note, size=11, c=style.muted, transform=axes.transAxes)
    for line, dashes in zip(chart.lines, cycle(style.dashes)):
        colour, width = code_of(line.color), 2 if line.bold else style.line_width
        marker = "o" if len(line.x) == 1 and not line.end else ""  # else, nothing would show
        x, y = line.joined_to_end()
        axes.plot(x, y, c=colour, lw=width, ls=dashes, marker=marker, label=line.name)
        if end := line.end:
            axes.plot([max(end.x - end.span, 0), end.x], [end.value] * 2, c=colour, ls=":", lw=1)
            axes.plot(end.x, end.value, "o", c=colour, clip_on=False)
        if line.reported is not None:
            axes.plot(x[-1], line.reported, "D", color=colour, mec=INK)
    for color, x, low, high in chart.bands:
        axes.fill_between(x, low, high, color=code_of(color), alpha=style.band_opacity, lw=0)
    if chart.reference:
        axes.axhline(chart.reference.at, c=INK, lw=1, ls=":", label=chart.reference.label)
    for at, label in chart.marks:
        axes.axvline(at, c=style.muted, ls=style.mark_dashes, lw=1)
        if label:
            units = "data", "axes fraction"
            axes.annotate(label, (at, 0), (3, 4), units, "offset points", rotation=90, size=10)


def _draw_dot_chart(axes: "Axes", chart: DotChart, style: FigureStyle) -> None:
    for y, row in enumerate(chart.rows):
        style.draw_row(axes, row, y)
    axes.set_yticks(range(len(chart.rows)), [row.name for row in chart.rows])
    axes.set(xlabel=chart.axis.label, ylim=(len(chart.rows) - 0.5, -0.5))
    if chart.axis.percent:
        axes.xaxis.set_major_formatter(PERCENT)
    if chart.reference is not None:
        axes.axvline(chart.reference, c=style.zero_colour, lw=1, zorder=style.zero_order)


@contextmanager
def slide(path: Path) -> Iterator["Figure"]:
    """Yield a figure in large type, and write it to an SVG or PDF file when the block ends."""
    import matplotlib.style
    from matplotlib.figure import Figure

    ending = path.suffix.lower()
    with matplotlib.style.context(["default", STYLE, {"font.size": 13, "axes.titlesize": 14}]):
        yield (figure := Figure())
        add_fonts(figure)
        with replacing(path) as draft:
            figure.savefig(draft, format=ending[1:], metadata=FIGURE_FORMATS[ending])


def save_slide(curves: CurveChart, below: Sequence[DotChart], muted: RGB, path: Path) -> None:
    """Write a curve chart, over a row of dot charts if there are any."""
    style = _SLIDE._replace(muted=code_of(muted), zero_colour=code_of(muted))
    with slide(path) as figure:
        figure.set_size_inches(10, 7.5 if below else 5.2)
        heights = [2, 1] if below else [1]
        grid = figure.add_gridspec(len(heights), 2, height_ratios=heights)
        top = figure.add_subplot(grid[0, :])
        draw(top, curves, style)
        _frame_curves(top, curves)
        _name_ends(top, curves)
        for column, chart in enumerate(below):
            axes = figure.add_subplot(grid[1, column])
            if chart.reference is not None:
                axes.margins(x=0.2)  # room for the numbers over the means
            draw(axes, chart, style)


def _frame_curves(axes: "Axes", chart: CurveChart) -> None:
    """Give a slide's curve chart its heading, its ranges and its number formats."""
    axes.set_title(chart.title, weight="bold", pad=24)
    axes.xaxis.set_major_formatter("{x:,.0f}")
    axes.yaxis.set_major_formatter("{x:g}")
    axes.set_xlim(chart.x_axis.low, chart.x_axis.high)
    if not chart.y_axis.logarithmic and axes.get_ylim()[0] > 0:
        axes.set_ylim(bottom=0)


def _name_ends(axes: "Axes", chart: CurveChart) -> None:
    """Write each line's name and result beside its end, clear of the name below."""
    scale, last = axes.yaxis.get_transform(), -1.0
    low, high = scale.transform(axes.get_ylim())
    ends = [(line, line.end) for line in chart.lines if line.end]
    for line, end in sorted(ends, key=lambda each: each[1].value):
        label, colour = end_label(line.name, end.text), code_of(line.color)
        half = 0.03 * len(label.splitlines())
        y = max((scale.transform([end.value])[0] - low) / (high - low), last + half)
        last = y + half
        axes.text(1.01, y, label, c=colour, va="center", weight="bold", transform=axes.transAxes)
