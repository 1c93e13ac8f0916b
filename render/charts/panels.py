"""Each function here fills a box with one of the window's charts, and answers the mouse there.

A curve chart is kept in a layer, and is described again only when the layer's key has changed.
"""

import math
from collections.abc import Callable, Hashable, Sequence

from render.charts import drawer
from render.charts.drawer import BAND_OPACITY, DENSE, DOT_SIZE, LABEL, ROOMY, plot_box
from render.charts.measure import Baselines, counts_steps, unit_of, written
from render.charts.runs import THIS_RUN, board_color, runs_chart, stretch_of
from render.charts.seeds import ShownSample, board_bands, differences_chart, seeds_chart
from render.drawing import shapes
from render.drawing.box import Box, Point
from render.drawing.canvas import Canvas, Region
from render.drawing.text import STRONG
from render.drawing.theme import Color, mix
from sim.charts.axis import Axis
from sim.charts.description import DotRow
from sim.experiments.samples import Sample
from sim.history.comparison import Comparison
from sim.history.timeline import Timeline
from sim.support.intervals import CONFIDENCE

_FEWEST_EPISODES = 10  # on the x axis


def draw_run_curves(
    canvas: Canvas,
    box: Box,
    run: Comparison,
    names: list[str],
    samples: Sequence[Sample],
    agent: int,
    baselines: Baselines,
    seek: Callable[[int], object],
) -> None:
    """Draw each board's learning curve, over the band of its sample if `samples` has any.

    `names` are the boards' short names. A click or a drag calls `seek` with an episode.
    """
    theme = canvas.theme
    if samples:
        key_row, box = box.cut_bottom(12, 4)
        _draw_band_key(canvas, key_row, run, names)
    box = box.inset(-6, -4)
    plot = plot_box(canvas, box, DENSE)
    episodes = max(
        _FEWEST_EPISODES,
        *(board.furthest_simulation.episodes for board in run.boards),
        *(sample.episodes for sample in samples if sample.runs),
    )

    def describe_and_draw() -> None:
        bands = board_bands(run, samples, theme, stretch_of(episodes, plot.width))
        chart = runs_chart(run, names, theme, episodes, plot.width, baselines, bands, agent)
        drawer.draw_curve_chart(canvas, box, chart, DENSE)

    moments = [(e.simulation.episodes, e.log, e.playhead.applied, id(e)) for e in run.boards]
    counts = [len(sample.runs) for sample in samples]
    key = *moments, agent, episodes, run.divergence, *counts, baselines
    canvas.layer("chart", key, box, describe_and_draw)

    def episode_at(point: Point) -> int:
        return round(plot.fractions(point)[0] * episodes)

    def drag(point: Point, continuing: bool) -> None:
        seek(min(episode_at(point), run.timeline.furthest_simulation.episodes))

    hint = f"Click to go to episode {episode_at(canvas.pointer):,}" if canvas.pointer else ""
    canvas.regions.append(Region(plot, hint, drag=drag))


def _draw_band_key(canvas: Canvas, row: Box, run: Comparison, names: Sequence[str]) -> None:
    theme = canvas.theme
    used = canvas.text("shaded: the middle 80% of other seeds", row, LABEL, theme.muted)
    if len(names) == 1:
        return
    for number, name in enumerate(names):
        swatch, row = row.cut_left(used.right - row.x, 10)[1].cut_left(12, 4)
        color = board_color(run, number, theme)
        canvas.rect(swatch, mix(theme.panel, color, BAND_OPACITY), 2, color)
        used = canvas.text(name, row, LABEL, color)


def draw_seed_curves(
    canvas: Canvas,
    box: Box,
    shown: Sequence[ShownSample],
    run: Timeline | None,
    baselines: Baselines,
    key: Hashable = None,
) -> None:
    """Draw each sample's mean curve and band, and the curve of `run` if one is given.

    With a `key`, the chart is drawn again only when that key changes. A time-lapse gives one.
    """

    def describe_and_draw() -> None:
        names = [each.name for each in shown] + ([THIS_RUN] if run else [])
        width = plot_box(canvas, box, ROOMY, names).width
        chart = seeds_chart(shown, run, canvas.theme, width, baselines)
        drawer.draw_curve_chart(canvas, box, chart, ROOMY)

    counts = [len(each.sample.runs) for each in shown]
    moment = run and (run.simulation.episodes, run.log, run.playhead.applied)
    canvas.layer("seeds", key or (*shown, *counts, moment, baselines), box, describe_and_draw)
    hint = (
        f"Each line is the mean of {min(counts)} seeds, each from its first episode, and its "
        "band holds the middle 80% of them. A dot and its figure are a mean of the last episodes. "
        "A grey line is what agents get who choose every action at random."
    )
    canvas.regions.append(Region(box, hint))


def draw_seed_dots(
    canvas: Canvas,
    box: Box,
    sample: Sample,
    color: Color,
    axis: Axis,
    playing: int | None,
    show_seed: Callable[[int], object],
) -> None:
    """Draw a dot for each seed's result. The dot of the seed `playing` stands out.

    A click calls `show_seed` with the seed of the nearest dot.
    """
    results = sorted((run.value, run.seed) for run in sample.runs)
    values, seeds = [value for value, _ in results], [seed for _, seed in results]
    highlighted = seeds.index(playing) if playing in seeds else None
    row = DotRow("", color, values, highlighted=highlighted)
    area, dots = drawer.draw_dots(canvas, box, axis, row)
    if not dots:
        return

    def nearest(point: Point) -> int:
        return min(range(len(dots)), key=lambda index: math.dist(dots[index], point))

    hint = ""
    if canvas.pointer and canvas.hovering(area):
        index, world = nearest(canvas.pointer), sample.scenario.world
        canvas.shape(shapes.ring, dots[index], DOT_SIZE + 8, canvas.theme.text, 0.2)
        result = f"{written(world, values[index])} {unit_of(world)}"
        hint = f"Seed {seeds[index]}: {result}. Click to see that run."
    canvas.regions.append(Region(area, hint, click=lambda point: show_seed(seeds[nearest(point)])))


def draw_differences(canvas: Canvas, box: Box, shown: Sequence[ShownSample]) -> None:
    """Draw how far the mean of each later sample lies from the mean of the first."""
    name = canvas.shortened(shown[0].name, box.width - 190, STRONG)
    title = f"Against {name}, with {CONFIDENCE:.0%} intervals"
    if counts_steps(shown[0].sample.scenario.world):
        title = f"Steps against {name}; fewer is better"
    drawer.draw_means(canvas, box, differences_chart(shown, title))
