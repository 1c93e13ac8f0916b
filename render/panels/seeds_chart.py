"""This chart has a band for each set-up over many seeds, named at its end with its value."""

from collections.abc import Hashable, Sequence
from functools import partial
from typing import NamedTuple

import numpy as np

from render.drawing import widgets
from render.drawing.box import Box
from render.drawing.canvas import RIGHT, Canvas, Region
from render.drawing.text import BODY, KEY
from render.drawing.theme import Color
from render.panels import plot as plots
from render.session.seeds import learner_episodes
from render.session.session import Session
from render.session.verdicts import board_names, figure, revealed
from render.session.view import COMPARE
from sim.engine.curves import Floats
from sim.experiments.samples import Sample
from sim.history.timeline import Timeline
from sim.running.edits import Forget, SwapLearner
from sim.running.headline import headline_of, latest_result, of_group
from sim.running.map_edit import ChangeMap
from sim.worlds.declarations import Optimum

_THIS_RUN = "this run"
_BREAKS = SwapLearner | Forget | ChangeMap  # after which earlier episodes are not on the curve
_STRATEGY_COLORS = {"Selfish": 0, "Mutualist": 1}
_LONGEST_NAME, _FIGURE_WIDTH = 130, 46
_OVERHANG = 1.02  # a run may play on this far past the seeds before the axis grows


class Band(NamedTuple):
    sample: Sample
    name: str
    color: Color
    revealed: int | None = None  # episodes, if not all are on show


def bands_of(session: Session, colors: Sequence[Color]) -> list[Band]:
    """Return the set-ups on show. In Watch, a name has the colour that Compare gives it."""
    seeds, samples = session.seeds, session.seeds.on_show
    if session.view.layout == COMPARE:
        reach = (revealed(session, number) for number in range(len(samples)))
        return list(
            map(Band, samples, (each.title for each in board_names(session)), colors, reach)
        )
    names = [each.title for each in seeds.names(samples)]
    learners = [each.title for each in session.simulation.learners.values()]
    usual = {name: place % len(colors) for place, name in enumerate(learners)} | _STRATEGY_COLORS
    places = [usual.get(name, place) for place, name in enumerate(names)]
    places[0] = (places[0] + (places[0] in places[1:])) % len(colors)
    *earlier, present = map(Band, samples, names, (colors[each] for each in places))
    return [*earlier, present._replace(revealed=revealed(session, session.run.current))]


def draw_curve_alone(canvas: Canvas, box: Box, session: Session) -> None:
    title = plots.curve_title(session.simulation.world)
    beside, body = widgets.heading(canvas, box, title)
    if count := min(len(each.runs) for each in session.seeds.on_show):
        canvas.text(
            f"mean and middle 80% of {count} seeds", beside, BODY, canvas.theme.muted, RIGHT
        )
    draw_seeds_chart(canvas, body.inset(-6, 0), session)


def draw_seeds_chart(canvas: Canvas, box: Box, session: Session) -> None:
    """Draw the bands and, in Watch, the run's own curve with its present learner."""
    bands = bands_of(session, canvas.theme.boards)
    run = None if session.view.layout == COMPARE else session.timeline
    best = plots.optimum_to_draw(bands[0].sample.scenario.world)
    counts = [len(band.sample.runs) for band in bands]
    moment = run and (run.simulation.episodes, run.log, run.playhead.applied)
    draw = partial(_draw, canvas, box, bands, counts, run, best)
    key: Hashable = (*bands, *counts, moment, best)
    if lapse := session.player.lapse:
        key = lapse, lapse.picture(0.9)
    canvas.layer("seeds", key, box, draw)
    hint = (
        f"Each line is the mean of {min(counts)} seeds, trained from the start, and its "
        "band holds the middle 80% of them. A dot and its figure are a mean of the last episodes."
    )
    canvas.regions.append(Region(box, hint))


def _draw(
    canvas: Canvas,
    box: Box,
    bands: Sequence[Band],
    counts: list[int],
    run: Timeline | None,
    best: Optimum | None,
) -> None:
    theme, first = canvas.theme, bands[0].sample
    canvas.rect(box, theme.panel)
    names = [*(band.name for band in bands), *[_THIS_RUN] * bool(run)]
    room = min(max(canvas.width_of(name, KEY) for name in names), _LONGEST_NAME) + _FIGURE_WIDTH
    plot = Box(box.x + 36, box.y + 8, box.width - 36 - 8 - room, box.height - 8 - 21)
    sampled = max(band.sample.episodes for band in bands)
    played = learner_episodes(run.simulation) if run else 0
    episodes = played if played > sampled * _OVERHANG else sampled
    stretch = plots.stretch_of(sampled, plot)
    found = (
        plots.spread_of(band.sample, count, stretch)
        for band, count in zip(bands, counts, strict=True)
    )
    spreads = [(band, each) for band, each in zip(bands, found, strict=True) if each]
    own = (
        learner_curve(run, plots.stretch_of(episodes, plot)) if run else (np.zeros(0), np.zeros(0))
    )
    edges = (edge for _, each in spreads for edge in (each.low, each.high))
    values = np.concatenate([[(best and best.steps) or 0], own[1], *edges])
    scale = plots.Scale.over(first.scenario.world, values, max(int(plot.height // 30), 3))
    axes = plots.Axes(plot, episodes, scale)
    plots.draw_grid(canvas, axes, room)
    cut = ((band, each.until(band.revealed)) for band, each in spreads)
    spreads = [(band, each) for band, each in cut if len(each.episodes) > 1]
    for band, spread in spreads:
        plots.draw_band(canvas, axes, spread, band.color)
    if best and best.steps:
        plots.draw_optimum(canvas, axes, best)
    lines = [
        (band.name, band.color, each.episodes, each.mean, band_result(band, each), 2)
        for band, each in spreads
    ]
    if run and len(own[0]):
        lines.append((_THIS_RUN, theme.text, *own, own_result(run, own[1]), 1))
    labels = []
    for name, color, ends, values, result, width in lines:
        points = axes.points(*plots.ending_in(np.minimum(ends, episodes), values, result))
        canvas.curves(plot.inset(-2), [(points, color)], width)
        plots.draw_result(canvas, axes, ends[-1], result, color, 7)
        short = canvas.shortened(name, room - _FIGURE_WIDTH, KEY)
        labels.append((result.value, plots.end_label(short, figure(first, result.value)), color))
    plots.draw_ends(canvas, axes, labels, room)


def band_result(band: Band, shown: plots.Spread) -> plots.Result:
    """Return the figure for as much of a band as is on show."""
    if band.revealed is not None:
        return plots.Result(float(shown.mean[-1]), 0)
    return plots.Result(band.sample.mean, int(band.sample.scenario.value("outcome_episodes")))


def own_result(run: Timeline, values: Floats) -> plots.Result:
    """Return the figure for a `learner_curve`. The last episodes may have been another's."""
    simulation, made = run.simulation, run.log[: run.playhead.applied]
    breaks = (each.episodes for each in made if isinstance(each.edit, _BREAKS))
    count = simulation.episodes - max(breaks, default=0)
    if not count:
        return plots.Result(float(values[-1]), 0)
    return plots.Result(latest_result(simulation, count), min(count, len(simulation.state.recent)))


def learner_curve(run: Timeline, stretch: float) -> tuple[Floats, Floats]:
    """Return the curve of the episodes that the first agent's learner remembers of this map."""
    simulation = run.simulation
    curve = simulation.state.learning_curve()
    learner, present = simulation.first_scenario.agents[0].learner, simulation.learner(0).name
    starts = np.concatenate([[0], curve.episodes[:-1]])[: len(curve.episodes)]
    counts = np.full(len(starts), learner == present)
    for _, episodes, edit in run.log[: run.playhead.applied]:
        if isinstance(edit, SwapLearner) and 0 in edit.agents:
            learner = edit.learner
            counts[curve.episodes > episodes] = learner == present
            counts[(starts < episodes) & (curve.episodes > episodes)] = False  # it holds both
        elif isinstance(edit, ChangeMap) or (
            isinstance(edit, Forget) and 0 in edit.agents and learner == present
        ):
            counts[starts < episodes] = False
    values = of_group(headline_of(simulation.world), curve)[counts]
    ends, values = plots.thinned(np.cumsum((curve.episodes - starts)[counts]), values, stretch)
    return ends + max(learner_episodes(simulation) - ends.max(initial=0), 0), values
