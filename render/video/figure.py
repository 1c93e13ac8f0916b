"""The curve on show, or a whole comparison, is drawn as a figure for slides and papers."""

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from textwrap import fill
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from render.drawing.theme import THEMES, Color
from render.panels import plot as plots
from render.panels.chart import series_of
from render.panels.seeds_chart import Band, band_result, bands_of, learner_curve, own_result
from render.session import verdicts
from render.session.session import Session
from render.session.view import COMPARE
from sim.engine.curves import Floats
from sim.experiments.samples import SAMPLE_SEEDS
from sim.experiments.statistics import CONFIDENCE
from sim.running.edits import MomentaryEdit, describe_edit
from sim.running.headline import describe_figure, headline_of
from sim.support.errors import UserError
from sim.support.files import replacing

if TYPE_CHECKING:
    from matplotlib.axes import Axes

FIGURE_FORMATS = {".svg": {"Date": None}, ".pdf": {"CreationDate": None}}  # with no dates
_THEME = THEMES["light"]
_POINTS = 120  # on a curve
_MOST_MARKS = 8
_CLEAR = {"color": "white", "pad": 0}  # behind a figure, so that no line runs through it


class _Line(NamedTuple):
    label: str
    color: Color
    episodes: Floats
    values: Floats
    result: plots.Result
    edges: tuple[Floats, Floats] | None = None


class _Curve(NamedTuple):
    title: str
    note: str
    lines: list[_Line]
    marks: dict[int, str]  # by episode
    logarithmic: bool


def figure_of(session: Session) -> Callable[[Path], None]:
    """Return a function that writes the figure as it is now, from any thread."""
    simulation, compared = session.simulation, list[Band]()
    world, marks = simulation.world, dict[int, list[str]]()
    if session.view.for_a_hall and all(each.done for each in session.seeds.on_show):
        bands = bands_of(session, _THEME.boards)
        note = f"mean and middle 80% of {SAMPLE_SEEDS} seeds"
        lines = [line for band in bands if (line := _band_line(band))]
        if session.view.layout == COMPARE:
            compared = bands
        elif len((own := learner_curve(session.timeline, simulation.episodes / _POINTS))[0]):
            result = own_result(session.timeline, own[1])
            label = f"this run {verdicts.figure(bands[0].sample, result.value)}"
            lines.append(_Line(label, _THEME.muted, *own, result))
    elif session.view.for_a_hall and session.seeds.wanted and session.seeds.sampler.busy:
        raise UserError("The seeds are still being trained. Try again in a moment.")
    else:
        stretch = max(board.furthest.episodes for board in session.run.boards) / _POINTS
        note, tally = f"{simulation.scenario.name}, one run", headline_of(world)
        lines = [
            _Line(plots.end_label(name, describe_figure(tally, end.value)), color, x, y, end)
            for name, color, x, y, _, end in series_of(session, _THEME, stretch, for_export=True)
            if len(y)
        ]
        for _, episodes, edit in session.timeline.log:
            if episodes and not isinstance(edit, MomentaryEdit):
                marks.setdefault(episodes, []).append(describe_edit(simulation, edit))
    if not lines:
        raise UserError("There is no curve until an episode has ended. Train first.")
    named = {at: ", ".join(each[:2]) for at, each in list(marks.items())[-_MOST_MARKS:]}
    curve = _Curve(plots.curve_title(world), note, lines, named, plots.shows_optimum(world))
    return partial(_save, curve, compared)


def _band_line(band: Band) -> _Line | None:
    sample = band.sample
    spread = plots.spread_of(sample, len(sample.runs), sample.episodes / _POINTS)
    label = plots.end_label(_wrapped(band.name), verdicts.figure(sample, sample.mean))
    if not spread:
        return None
    result = band_result(band._replace(revealed=None), spread)
    return _Line(label, band.color, spread.episodes, spread.mean, result, (spread.low, spread.high))


def _save(curve: _Curve, compared: Sequence[Band], path: Path) -> None:
    import matplotlib.style  # slow to load
    from matplotlib.figure import Figure

    from sim.experiments.figures import STYLE

    ending = path.suffix.lower()
    own = {"font.size": 13, "axes.titlesize": 14, "pdf.fonttype": 42}
    with matplotlib.style.context(["default", STYLE, own]):
        figure = Figure((10, 7.5 if compared[1:] else 5.2))
        places = [["curve", "curve"], *[["seeds", "differences"]] * bool(compared[1:])]
        axes = figure.subplot_mosaic(places, height_ratios=[2, 1][: len(places)])  # type: ignore[arg-type]
        _draw_curve(axes["curve"], curve)
        if compared[1:]:
            _draw_comparison(axes["seeds"], axes["differences"], compared)
        with replacing(path) as draft:
            figure.savefig(draft, format=ending[1:], metadata=FIGURE_FORMATS[ending])


def _wrapped(name: str, width: int = 24) -> str:
    return fill(name, width, max_lines=3, placeholder="…")


def _ink(color: Color) -> str:
    return f"#{bytes(color).hex()}"


def _draw_curve(axes: "Axes", curve: _Curve) -> None:
    axes.set(xlabel="episode", yscale="log" if curve.logarithmic else "linear")
    axes.set_title(curve.title, weight="bold", pad=24)
    axes.text(0, 1.02, curve.note, size=11, c=_ink(_THEME.muted), transform=axes.transAxes)
    axes.xaxis.set_major_formatter("{x:,.0f}")
    axes.yaxis.set_major_formatter("{x:g}")
    for line in curve.lines:
        ink, end, (value, count) = _ink(line.color), line.episodes[-1], line.result
        points = plots.ending_in(line.episodes, line.values, line.result)
        axes.plot(*points, c=ink, lw=2 if line.edges else 1.3)
        axes.plot([max(end - count, 0), end], [value, value], c=ink, ls=":", lw=1)
        axes.plot(end, value, "o", c=ink, clip_on=False)
        if line.edges:
            axes.fill_between(line.episodes, *line.edges, color=ink, alpha=0.17, lw=0)
    for episode, words in curve.marks.items():
        axes.axvline(episode, c=_ink(_THEME.muted), ls=":", lw=1)
        axes.annotate(
            words,
            (episode, 0),
            (3, 4),
            ("data", "axes fraction"),
            "offset points",
            rotation=90,
            size=10,
        )
    axes.set_xlim(0, max(line.episodes[-1] for line in curve.lines))
    if not curve.logarithmic and axes.get_ylim()[0] > 0:
        axes.set_ylim(bottom=0)
    # Each name goes at its line's end, pushed clear of the one below.
    scale, last = axes.yaxis.get_transform(), -1.0
    low, high = scale.transform(axes.get_ylim())
    for line in sorted(curve.lines, key=lambda line: line.result.value):
        half = 0.03 * len(line.label.splitlines())
        middle = max((scale.transform([line.result.value])[0] - low) / (high - low), last + half)
        last = middle + half
        axes.text(
            1.01,
            middle,
            line.label,
            c=_ink(line.color),
            va="center",
            weight="bold",
            transform=axes.transAxes,
        )


def _draw_comparison(seeds: "Axes", differences: "Axes", bands: Sequence[Band]) -> None:
    first = bands[0]
    for row, band in enumerate(bands):
        ink, values = _ink(band.color), sorted(band.sample.values)
        seeds.scatter(
            values, row + 0.1 * (np.arange(len(values)) % 5 - 2), s=22, c=ink, alpha=0.7, lw=0
        )
        mean, low, high, *_ = band.sample.difference_from(first.sample)
        if row and mean is not None and low is not None and high is not None:
            differences.plot([low, high], [row, row], c=ink, lw=2.5)
            differences.plot(mean, row, "o", c=ink)
            words = verdicts.figure(band.sample, mean, signed=True)
            differences.annotate(
                words,
                (mean, row),
                (0, 6),
                textcoords="offset points",
                ha="center",
                size=11,
                bbox=_CLEAR,
            )
    differences.margins(x=0.2)
    differences.axvline(0, c=_ink(_THEME.muted), lw=1)
    seeds.set(title="Each seed", xlabel=verdicts.unit(first.sample))
    differences.set(
        title=_wrapped(f"Against {first.name}", 32),
        xlabel=f"difference, with its {CONFIDENCE:.0%} interval",
    )
    for axes in seeds, differences:
        axes.set_yticks(
            range(len(bands)), [_wrapped(band.name) * (axes is seeds) for band in bands]
        )
        axes.set_ylim(len(bands) - 0.5, -0.5)
