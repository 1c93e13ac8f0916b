"""The chart shows the learning curve of each board."""

import math
from bisect import bisect_left
from typing import NamedTuple

import numpy as np

from render.board.overlays import compact
from render.commands import command_button
from render.drawing import shapes, widgets
from render.drawing.box import Box, Point
from render.drawing.canvas import CENTER, RIGHT, Canvas, Region
from render.drawing.text import BODY, KEY
from render.drawing.theme import Color, Theme, mix
from render.panels.marks import LABEL, Mark, draw_labels, edit_marks
from render.session import navigation
from render.session.background import Band
from render.session.measures import headline_of, of_group
from render.session.session import Session
from render.session.view import EVERYTHING, board_name
from sim.engine.curves import Floats, Measures
from sim.engine.layout import agent_label
from sim.history.band import BAND_SEEDS
from sim.worlds.building import AnyWorld
from sim.worlds.declarations import Optimum
from sim.worlds.optimum import optimum_so_far

_POINT_SPACING = 5
_BAND_PERCENTILES = 10, 90
_BAND_OPACITY = 0.16
_OPTIMUM_SLICES = 4  # a frame: on a large map, the line comes a few frames late


class Series(NamedTuple):
    name: str
    color: Color
    episodes: Floats
    values: Floats
    reached: int  # the episodes that have ended; the rest lies in the future


class Axes(NamedTuple):
    plot: Box
    episodes: int
    ticks: list[float]
    logarithmic: bool

    def x(self, episode: float) -> float:
        return self.plot.x + episode / self.episodes * self.plot.width

    def y(self, value: float) -> float:
        low, high = self.ticks[0], self.ticks[-1]
        value = min(max(value, low), high)
        share = (
            math.log(value / low, high / low) if self.logarithmic else (value - low) / (high - low)
        )
        return self.plot.bottom - share * self.plot.height

    def points(self, episodes: Floats, values: Floats) -> list[Point]:
        return [
            (self.x(x), self.y(y)) for x, y in zip(episodes.tolist(), values.tolist(), strict=True)
        ]


def shows_optimum(world: AnyWorld) -> bool:
    return world.headline == "steps"


def draw_chart(canvas: Canvas, box: Box, session: Session) -> None:
    world = session.simulation.scenario.world
    bands, buttons = session.bands, []
    if session.view.layout == EVERYTHING:
        label = f"{BAND_SEEDS} seeds"
        if any(band.busy for band in bands):
            label = f"{min(len(band.curves) for band in bands)} of {label}"
        buttons = [command_button("band", label, bool(bands))]
    label = headline_of(world).label
    title = world.curve_title or f"{label[:1].upper()}{label[1:]} per episode"
    _, body = widgets.heading(canvas, widgets.panel(canvas, box), title, buttons)
    if bands:
        key_row, body = body.cut_bottom(12, 4)
        _draw_band_key(canvas, key_row, session)
    body = body.inset(-6, -4)
    plot = Box(body.x + 38, body.y + 18, body.width - 38 - 44, body.height - 18 - 20)
    boards = session.run.boards
    episodes = max(*(board.furthest.episodes for board in boards), 10)
    episodes = max([episodes, *(int(band.curves[0].episodes[-1]) for band in bands if band.curves)])

    best = optimum_so_far(world, _OPTIMUM_SLICES) if shows_optimum(world) else None

    def draw() -> None:
        canvas.rect(body, canvas.theme.panel)
        _draw_plot(canvas, plot, session, episodes, best)

    state = [(board.simulation.episodes, board.log, id(board)) for board in boards]
    key = (*state, episodes, session.run.parting, *(len(band.curves) for band in bands), best)
    canvas.layer("chart", key, body, draw)

    def seek(point: Point, continuing: bool) -> None:
        episode = round(plot.fractions(point)[0] * episodes)
        navigation.seek_episode(session, min(episode, session.timeline.furthest.episodes))

    hint = ""
    if canvas.pointer:
        hint = f"Click to go to episode {round(plot.fractions(canvas.pointer)[0] * episodes):,}"
    canvas.regions.append(Region(plot, hint, drag=seek))


def _draw_plot(
    canvas: Canvas, plot: Box, session: Session, episodes: int, best: Optimum | None
) -> None:
    theme, simulation = canvas.theme, session.simulation
    stretch = episodes * _POINT_SPACING / plot.width
    series = _series(canvas, session, stretch)
    spreads = (_spread(session, band, stretch) for band in session.bands)
    bands = [(_board_color(theme, number), *each) for number, each in enumerate(spreads) if each]
    logarithmic = simulation.world.headline == "steps"
    values = np.concatenate(
        [
            [0, (best and best.steps) or 0],
            *(each.values for each in series),
            *(edge for band in bands for edge in band[2:]),
        ]
    )
    lowest, highest = float(values.min()), float(values.max())
    most = max(int(plot.height // 36), 3)
    if logarithmic:
        ticks = _powers(max(highest, 1), most)
    else:
        # Counts go by whole steps, but rewards can be of any size.
        small = simulation.world.headline == "reward" and 1e-9 < highest - lowest < 1
        unit = 10.0 ** math.floor(math.log10(highest - lowest)) if small else 1
        top = highest if lowest else max(highest, unit)
        ticks = [unit * each for each in _round_steps(top / unit, min(most, 6), lowest / unit)]
    axes = Axes(plot, episodes, ticks, logarithmic)
    edges = [(color, axes.points(x, low), axes.points(x, high)) for color, x, low, high in bands]
    for color, lower, upper in edges:
        canvas.polygon(lower + upper[::-1], mix(theme.panel, color, _BAND_OPACITY))
    if len(edges) > 1:
        # One band can hide another, so each shows its edges.
        lines = [(line, mix(theme.panel, color, 0.5)) for color, *pair in edges for line in pair]
        canvas.curves(plot.inset(-2), lines, 0.8)
    for tick in ticks:
        canvas.line([(plot.x, axes.y(tick)), (plot.right, axes.y(tick))], theme.line)
        canvas.text(compact(tick), Box(plot.x - 40, axes.y(tick), 32, 0), LABEL, theme.muted, RIGHT)
    for tick in _round_steps(episodes, int(plot.width // 70)):
        if tick <= episodes and axes.x(tick) < plot.right - 34:
            words = f"{tick:,.0f}" if episodes < 100_000 else compact(tick)
            canvas.label(words, (axes.x(tick), plot.bottom + 12), LABEL, theme.muted)
    canvas.text("episode", Box(plot.right - 8, plot.bottom + 12, 48, 0), LABEL, theme.muted, RIGHT)
    if not bands and not any(len(each.values) for each in series):
        words = "The curve starts when the first episode ends."
        canvas.paragraph(words, Box.around(plot.center, plot.width, 56), BODY, theme.muted, CENTER)
    elif best:
        _draw_optimum(canvas, axes, best)

    _draw_marks(canvas, axes, session)
    futures, pasts = [], []
    for each in series:
        points = axes.points(each.episodes, each.values)
        past = int(np.searchsorted(each.episodes, each.reached, side="right"))
        futures.append((points[max(past - 1, 0) :], mix(theme.panel, each.color, 0.3)))
        pasts.append((points[:past], each.color))
    canvas.curves(plot.inset(-2), futures + pasts, 1.7)
    for points, color in pasts:
        if points:
            canvas.shape(shapes.disc, points[-1], 6, color)
    _draw_names(canvas, axes, series)


def _board_color(theme: Theme, number: int) -> Color:
    return (theme.text, theme.good, theme.mark, theme.accent)[number]


def _draw_band_key(canvas: Canvas, row: Box, session: Session) -> None:
    theme, count = canvas.theme, len(session.bands)
    used = canvas.text("shaded: the middle 80% of other seeds", row, LABEL, theme.muted)
    for number in range(count) if count > 1 else ():
        swatch, row = row.cut_left(used.right - row.x, 10)[1].cut_left(12, 4)
        color = _board_color(theme, number)
        canvas.rect(swatch, mix(theme.panel, color, _BAND_OPACITY), 2, color)
        used = canvas.text(board_name(number, count), row, LABEL, color)


def _draw_optimum(canvas: Canvas, axes: Axes, best: Optimum) -> None:
    """Draw the optimum as a line. Its words go under it if they fit, where no curve can be."""
    plot, color = axes.plot, canvas.theme.mark
    y = axes.y(best.steps or 1)
    if best.steps:
        canvas.dashes((plot.x, y), (plot.right, y), color)
    height = LABEL.line_height
    top = y + 1 if y + height <= plot.bottom + 3 else y - height - 1
    canvas.text(str(best), Box(plot.x + 4, top, plot.width - 8, height), LABEL, color)


def _draw_marks(canvas: Canvas, axes: Axes, session: Session) -> None:
    theme, plot, run = canvas.theme, axes.plot, session.run
    marks = edit_marks(session, plot, lambda entry: axes.x(entry.episodes))
    if origin := session.timeline.origin.episodes:
        marks.insert(0, Mark(axes.x(origin), 0, "history starts"))
    for mark in marks:
        canvas.dashes((mark.x, plot.y), (mark.x, plot.bottom), theme.muted)
    draw_labels(canvas, Box(plot.x - 2, plot.y - 18, plot.width + 42, 16), marks, theme.muted)
    if run.parting:
        x = axes.x(run.parting.episodes)
        canvas.line([(x, plot.y), (x, plot.bottom)], theme.bad)


def _draw_names(canvas: Canvas, axes: Axes, series: list[Series]) -> None:
    """Name each line at its end, pushing the names apart. A lone line gives its value."""
    ends = sorted(
        (axes.y(each.values[-1]), each.name or compact(each.values[-1]), each.color)
        for each in series
        if len(each.values)
    )
    plot, lowest = axes.plot, -math.inf
    for place, (y, name, color) in enumerate(ends):
        lowest = min(
            max(y, lowest + KEY.size + 0.5),
            plot.bottom - (len(ends) - 1 - place) * (KEY.size + 0.5),
        )
        canvas.text(name, Box(plot.right + 8, lowest, 36, 0), KEY, color)


def _series(canvas: Canvas, session: Session, stretch: float) -> list[Series]:
    theme, run = canvas.theme, session.run
    series = []
    for number, board in enumerate(run.boards):
        curve, reached = board.furthest.state.learning_curve(), board.simulation.episodes
        tally = headline_of(board.simulation.world)
        whole, parts = of_group(tally, curve), curve.parts(tally.name).T
        if run.forked:
            lines = [(board_name(number, len(run.boards)), _board_color(theme, number), whole)]
        elif len(parts) == 1 or tally.per or not tally.each:
            lines = [("", theme.text, whole)]
        else:
            lines = [
                (tally.line.replace("{}", agent_label(agent)), theme.agents[agent], each)
                for agent, each in enumerate(parts)
            ] + [("all", theme.text, whole)]
        for name, color, values in lines:
            series.append(Series(name, color, *_thinned(curve, values, stretch), reached))
    return series


def _thinned(curve: Measures, values: Floats, stretch: float) -> tuple[Floats, Floats]:
    """Return means over at least `stretch` episodes, so that the points can be told apart."""
    if not len(values):
        return values, values
    group = math.ceil(stretch / curve.episodes[0])
    starts, sizes = np.arange(0, len(values), group), np.diff(curve.episodes, prepend=0)
    totals = np.add.reduceat(sizes, starts)
    return np.cumsum(totals, dtype=float), np.add.reduceat(values * sizes, starts) / totals


def _spread(session: Session, band: Band, stretch: float) -> tuple[Floats, Floats, Floats] | None:
    """Return the episodes of a band with its lower and upper edges, once it has enough seeds."""
    curves, tally = list(band.curves), headline_of(session.simulation.world)
    lines = [_thinned(each, of_group(tally, each), stretch) for each in curves]
    if len(lines) < 2 or len(lines[0][0]) < 2:
        return None
    low, high = np.percentile([values for _, values in lines], _BAND_PERCENTILES, axis=0)
    return lines[0][0], low, high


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
