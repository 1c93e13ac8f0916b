"""The chart shows the learning curve of each board."""

from typing import NamedTuple

import numpy as np

from render.commands import command_button
from render.drawing import widgets
from render.drawing.box import Box, Point
from render.drawing.canvas import CENTER, Canvas, Region
from render.drawing.text import BODY
from render.drawing.theme import Color, Theme, mix
from render.panels.marks import Mark, draw_labels, edit_marks
from render.panels.plot import (
    BAND_OPACITY,
    LABEL,
    Axes,
    Result,
    Scale,
    curve_title,
    draw_band,
    draw_ends,
    draw_grid,
    draw_optimum,
    draw_result,
    ending_in,
    optimum_to_draw,
    spread_of,
    stretch_of,
    thinned,
)
from render.session import navigation
from render.session.session import Session
from render.session.verdicts import board_names
from render.session.view import DEBUG, board_name
from sim.engine.curves import Floats
from sim.engine.layout import agent_label
from sim.experiments.samples import SAMPLE_SEEDS
from sim.running.headline import describe_figure, headline_of, mean_of, of_group
from sim.worlds.declarations import Optimum

_NAMES_WIDTH, _NAME_HEIGHT = 72, 11.5


class Series(NamedTuple):
    name: str
    color: Color
    episodes: Floats
    values: Floats
    reached: int  # the episodes that have ended; the rest lies in the future
    result: Result  # of the last of those


def draw_chart(canvas: Canvas, box: Box, session: Session) -> None:
    """Draw the chart with its heading, inside a panel."""
    world = session.simulation.scenario.world
    bands, buttons = session.seeds.bands, []
    if session.view.layout == DEBUG:
        label = f"{SAMPLE_SEEDS} seeds"
        if not all(band.done for band in bands):
            label = f"{min(len(band.runs) for band in bands)} of {label}"
        buttons = [command_button("band", label, bool(bands))]
    _, body = widgets.heading(canvas, box, curve_title(world), buttons)
    if bands:
        key_row, body = body.cut_bottom(12, 4)
        _draw_band_key(canvas, key_row, session)
    body = body.inset(-6, -4)
    plot = Box(body.x + 38, body.y + 18, body.width - 38 - _NAMES_WIDTH, body.height - 18 - 20)
    boards = session.run.boards
    episodes = max(*(board.furthest.episodes for board in boards), 10)
    episodes = max([episodes, *(band.episodes for band in bands if band.runs)])

    best = optimum_to_draw(world)

    def draw() -> None:
        canvas.rect(body, canvas.theme.panel)
        _draw_plot(canvas, plot, session, episodes, best)

    state = [(board.simulation.episodes, board.log, id(board)) for board in boards]
    key = (
        *state,
        session.view.agent,
        episodes,
        session.run.parting,
        *(len(band.runs) for band in bands),
        best,
    )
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
    stretch = stretch_of(episodes, plot)
    series = series_of(session, theme, stretch)
    spreads = (spread_of(band, len(band.runs), stretch) for band in session.seeds.bands)
    bands = [(each, _board_color(session, number)) for number, each in enumerate(spreads) if each]
    values = np.concatenate(
        [
            [(best and best.steps) or 0],
            *(each.values for each in series),
            [each.result.value for each in series],
            *(edge for spread, _ in bands for edge in (spread.low, spread.high)),
        ]
    )
    axes = Axes(
        plot, episodes, Scale.over(simulation.world, values, max(int(plot.height // 36), 3))
    )
    draw_grid(canvas, axes, _NAMES_WIDTH - 2)
    for spread, color in bands:
        draw_band(canvas, axes, spread, color)
    if not bands and not any(len(each.values) for each in series):
        words = "The curve starts when the first episode ends."
        canvas.paragraph(words, Box.around(plot.center, plot.width, 56), BODY, theme.muted, CENTER)
    elif best:
        draw_optimum(canvas, axes, best)

    _draw_marks(canvas, axes, session)
    futures, pasts = [], []
    ends = [each for each in series if each.reached]
    for each in series:
        past = int(np.searchsorted(each.episodes, each.reached, side="right"))
        ahead = axes.points(each.episodes, each.values)[max(past - 1, 0) :]
        futures.append((ahead, mix(theme.panel, each.color, 0.3)))
        if past:
            so_far = ending_in(each.episodes[:past], each.values[:past], each.result)
            pasts.append((axes.points(*so_far), each.color))
    canvas.curves(plot.inset(-2), futures + pasts, 1.7)
    for each in ends:
        draw_result(canvas, axes, each.reached, each.result, each.color, 6)
    if len(ends) * _NAME_HEIGHT > plot.height and not session.run.forked and len(ends) > 3:
        ends = [ends[min(session.view.agent, len(ends) - 2)], ends[-1]]
    tally = headline_of(simulation.world)
    names = [
        (value, f"{each.name} {describe_figure(tally, value)}".strip(), each.color)
        for each in ends
        for value in [each.result.value]
    ]
    draw_ends(canvas, axes, names, _NAMES_WIDTH - 8)


def _board_color(session: Session, number: int) -> Color:
    theme = session.view.theme
    return theme.boards[number] if session.run.forked else theme.text


def _draw_band_key(canvas: Canvas, row: Box, session: Session) -> None:
    theme, count = canvas.theme, len(session.seeds.bands)
    used = canvas.text("shaded: the middle 80% of other seeds", row, LABEL, theme.muted)
    for number in range(count) if count > 1 else ():
        swatch, row = row.cut_left(used.right - row.x, 10)[1].cut_left(12, 4)
        color = _board_color(session, number)
        canvas.rect(swatch, mix(theme.panel, color, BAND_OPACITY), 2, color)
        used = canvas.text(board_name(number, count), row, LABEL, color)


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


def series_of(
    session: Session, theme: Theme, stretch: float, *, for_export: bool = False
) -> list[Series]:
    """Return a line for each board or, with one board, for each agent's part and the whole.

    A line for export has a long name, and the result at its end rather than at the present.
    """
    run, series = session.run, []
    for number, board in enumerate(run.boards):
        reached = board.furthest if for_export else board.simulation
        curve, recent = board.furthest.state.learning_curve(), reached.state.recent_episodes()
        tally = headline_of(board.simulation.world)
        whole = of_group(tally, curve), mean_of(tally, recent)
        if run.forked:
            name = (
                board_names(session)[number].title
                if for_export
                else board_name(number, len(run.boards))
            )
            lines = [(name, theme.boards[number], *whole)]
        elif curve.parts(tally.name).shape[1] == 1 or tally.per or not tally.each:
            lines = [("", theme.text, *whole)]
        else:
            latest = np.zeros(curve.parts(tally.name).shape[1])
            parts = recent.parts(tally.name).sum(axis=0)[: len(latest)]  # the map may differ now
            latest[: len(parts)] = parts / max(len(recent.steps), 1)
            lines = [
                (
                    tally.line.replace("{}", agent_label(agent)),
                    theme.agents[agent],
                    each,
                    latest[agent],
                )
                for agent, each in enumerate(curve.parts(tally.name).T)
            ] + [("all", theme.text, *whole)]
        for name, color, values, value in lines:
            points, result = (
                thinned(curve.episodes, values, stretch),
                Result(value, len(recent.steps)),
            )
            series.append(Series(name, color, *points, reached.episodes, result))
    return series
