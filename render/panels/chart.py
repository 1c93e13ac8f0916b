"""The learning curve."""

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
from render.drawing.theme import Color, mix
from render.panels.marks import LABEL, Mark, draw_labels, edit_marks
from render.session import navigation
from render.session.session import Session
from render.session.view import EVERYTHING, SIDE_NAMES
from sim.engine.curves import Floats, Measures, learning_curve
from sim.engine.layout import agent_label
from sim.history.band import BAND_SEEDS
from sim.running.simulation import Simulation
from sim.worlds.optimum import Yardstick, yardstick_so_far

_POINT_SPACING = 5
_BAND_PERCENTILES = 10, 90
_YARDSTICK_SLICES = 4  # a frame: on a large map, the line comes a few frames late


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
        share = math.log(value / low, high / low) if self.logarithmic else value / high
        return self.plot.bottom - share * self.plot.height

    def points(self, episodes: Floats, values: Floats) -> list[Point]:
        return [
            (self.x(x), self.y(y)) for x, y in zip(episodes.tolist(), values.tolist(), strict=True)
        ]


def draw_chart(canvas: Canvas, box: Box, session: Session) -> None:
    garbage = session.simulation.scenario.world_name == "garbage"
    band, buttons = session.band, []
    if session.view.layout == EVERYTHING:
        label = (
            f"{len(band.curves)} of {BAND_SEEDS} seeds"
            if band and band.busy
            else f"{BAND_SEEDS} seeds"
        )
        buttons = [command_button("band", label, bool(band))]
    title = "Trash delivered per episode" if garbage else "Steps until all have a goal"
    spare, body = widgets.heading(canvas, widgets.panel(canvas, box), title, buttons)
    if band and band.curves and spare.width > 200:
        canvas.text(
            "shaded: the middle 80% of other seeds", spare, LABEL, canvas.theme.muted, RIGHT
        )
    body = body.inset(-6, -4)
    plot = Box(body.x + 38, body.y + 18, body.width - 38 - 44, body.height - 18 - 20)
    sides = session.run.boards
    episodes = max(*(side.furthest.episodes for side in sides), 10)
    if band and band.curves:
        episodes = max(episodes, int(band.curves[0].episodes[-1]))

    best = None if garbage else yardstick_so_far(session.simulation.scenario.map, _YARDSTICK_SLICES)

    def draw() -> None:
        canvas.rect(body, canvas.theme.panel)
        _draw_plot(canvas, plot, session, episodes, best)

    state = [(side.simulation.episodes, side.log, id(side)) for side in sides]
    key = (*state, episodes, session.run.parted_at, band and len(band.curves), best)
    canvas.layer("chart", key, body, draw)

    def seek(point: Point, continuing: bool) -> None:
        episode = round(plot.fractions(point)[0] * episodes)
        navigation.seek_episode(session, min(episode, session.timeline.furthest.episodes))

    hint = ""
    if canvas.pointer:
        hint = f"Click to go to episode {round(plot.fractions(canvas.pointer)[0] * episodes):,}"
    canvas.regions.append(Region(plot, hint, drag=seek))


def _draw_plot(
    canvas: Canvas, plot: Box, session: Session, episodes: int, best: Yardstick | None
) -> None:
    theme, simulation = canvas.theme, session.simulation
    stretch = episodes * _POINT_SPACING / plot.width
    series, band = _series(canvas, session, stretch), _band(session, stretch)
    logarithmic = simulation.scenario.world_name == "goals"
    highest = max(
        [1.0, *(each.values.max(initial=0) for each in series), *(band[2] if band else [])]
    )
    highest = max(highest, (best and best.steps) or 0)
    most = max(int(plot.height // 36), 3)
    ticks = _powers(highest, most) if logarithmic else _round_steps(highest, min(most, 6))
    axes = Axes(plot, episodes, ticks, logarithmic)
    if band:
        outline = axes.points(band[0], band[1]) + axes.points(band[0], band[2])[::-1]
        canvas.polygon(outline, mix(theme.panel, theme.muted, 0.25))
    for tick in ticks:
        canvas.line([(plot.x, axes.y(tick)), (plot.right, axes.y(tick))], theme.line)
        canvas.text(compact(tick), Box(plot.x - 40, axes.y(tick), 32, 0), LABEL, theme.muted, RIGHT)
    for tick in _round_steps(episodes, int(plot.width // 70)):
        if tick <= episodes and axes.x(tick) < plot.right - 34:
            words = f"{tick:,.0f}" if episodes < 100_000 else compact(tick)
            canvas.label(words, (axes.x(tick), plot.bottom + 12), LABEL, theme.muted)
    canvas.text("episode", Box(plot.right - 8, plot.bottom + 12, 48, 0), LABEL, theme.muted, RIGHT)
    if not band and not any(len(each.values) for each in series):
        words = "The curve starts when the first episode ends."
        canvas.paragraph(words, Box.around(plot.center, plot.width, 56), BODY, theme.muted, CENTER)
    elif best:
        _draw_yardstick(canvas, axes, best)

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


def _draw_yardstick(canvas: Canvas, axes: Axes, best: Yardstick) -> None:
    """Its words go under the line if they fit, where no curve can be."""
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
    if origin := session.timeline.snapshots.origin.episodes:
        marks.insert(0, Mark(axes.x(origin), 0, "history starts"))
    for mark in marks:
        canvas.dashes((mark.x, plot.y), (mark.x, plot.bottom), theme.muted)
    draw_labels(canvas, Box(plot.x - 2, plot.y - 18, plot.width + 42, 16), marks, theme.muted)
    if run.parted_at is not None:
        x = axes.x(run.parted_after_episodes)
        canvas.line([(x, plot.y), (x, plot.bottom)], theme.bad)


def _draw_names(canvas: Canvas, axes: Axes, series: list[Series]) -> None:
    """At the lines' ends, pushed apart if they would collide. A lone line gives its value."""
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
    for number, side in enumerate(run.boards):
        curve, reached = learning_curve(side.furthest.state), side.simulation.episodes
        lines = [("all", theme.text, _headline(side.simulation, curve))]
        if run.forked:
            lines = [(SIDE_NAMES[number].lower(), (theme.text, theme.good)[number], lines[0][2])]
        elif side.simulation.scenario.world_name == "goals" or curve.agent_count == 1:
            lines = [("", *lines[0][1:])]
        else:
            places = enumerate(curve.delivered.T)
            lines[:0] = [
                (f"to {agent_label(owner)}", theme.agents[owner], each) for owner, each in places
            ]
        for name, color, values in lines:
            series.append(Series(name, color, *_thinned(curve, values, stretch), reached))
    return series


def _headline(simulation: Simulation, curve: Measures) -> Floats:
    garbage = simulation.scenario.world_name == "garbage"
    return curve.delivered.sum(axis=1) if garbage else curve.steps


def _thinned(curve: Measures, values: Floats, stretch: float) -> tuple[Floats, Floats]:
    """Means over at least `stretch` episodes, so that the points can be told apart."""
    if not len(values):
        return values, values
    group = math.ceil(stretch / curve.episodes[0])
    starts, sizes = np.arange(0, len(values), group), np.diff(curve.episodes, prepend=0)
    totals = np.add.reduceat(sizes, starts)
    return np.cumsum(totals, dtype=float), np.add.reduceat(values * sizes, starts) / totals


def _band(session: Session, stretch: float) -> tuple[Floats, Floats, Floats] | None:
    curves = list(session.band.curves) if session.band else []
    lines = [_thinned(each, _headline(session.simulation, each), stretch) for each in curves]
    if len(lines) < 2 or len(lines[0][0]) < 2:
        return None
    low, high = np.percentile([values for _, values in lines], _BAND_PERCENTILES, axis=0)
    return lines[0][0], low, high


def _round_steps(highest: float, most: int) -> list[float]:
    """From 0 to `highest` or just past it, in at most `most` round, whole steps."""
    power = 10 ** max(math.floor(math.log10(highest / most)), 0)
    step = next(power * factor for factor in (1, 2, 4, 5, 10) if power * factor * most >= highest)
    return [step * count for count in range(math.ceil(highest / step) + 1)]


def _powers(highest: float, most: int) -> list[float]:
    """From 1 to `highest` or just past it, by tens, with threes between if there is room."""
    decades = max(math.ceil(math.log10(highest)), 1)
    factors = (1, 3) if 2 * decades <= most + 1 else (1,)
    ticks: list[float] = [factor * 10**power for power in range(decades + 1) for factor in factors]
    return ticks[: bisect_left(ticks, max(highest, 10)) + 1]
