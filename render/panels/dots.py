"""A strip has a dot for each seed's result, and a chart gives the differences between boards."""

import math
from collections.abc import Sequence

from render.board.overlays import compact
from render.drawing import shapes
from render.drawing.box import Box, Point
from render.drawing.canvas import RIGHT, Canvas, Region
from render.drawing.text import BODY, STRONG
from render.drawing.theme import mix
from render.panels.plot import Scale
from render.panels.seeds_chart import Band
from render.session import showcase
from render.session.session import Session
from render.session.verdicts import fewer_is_better, figure, unit
from render.worlds.built_in import look_of
from sim.experiments.samples import Sample
from sim.experiments.statistics import CONFIDENCE

_DOT = 8
_LANES = 0, -1, 1, -0.5, 0.5  # that dots take in turn, so that equal results can all be seen


def scale_of(samples: Sequence[Sample]) -> Scale:
    """Return one scale for all the strips."""
    world = samples[0].scenario.world
    most = look_of(type(world)).most(world)
    values = [value for each in samples for value in each.values]
    if most and max(values, default=0) <= most:
        return Scale([0, most], False)
    if fewer_is_better(samples[0]) and values:
        return Scale([max(math.ceil(min(values)) - 1, 1), math.floor(max(values)) + 1], True)
    return Scale.over(world, values, 6)


def draw_dots(canvas: Canvas, box: Box, session: Session, number: int, scale: Scale) -> None:
    theme, sample, color = canvas.theme, session.seeds.sample(number), canvas.theme.boards[number]
    low = canvas.text(compact(scale.ticks[0]), box, BODY, theme.muted)
    high = canvas.text(compact(scale.ticks[-1]), box, BODY, theme.muted, RIGHT)
    strip = Box(low.right + 10, box.y, high.x - low.right - 20, box.height)
    canvas.line([strip.at(0, 0.5), strip.at(1, 0.5)], theme.line)
    runs, reach = (
        sorted(sample.runs, key=lambda run: (run.value, run.seed)),
        0.5 - _DOT / 2 / box.height,
    )
    dots = {
        run.seed: strip.at(scale.share(run.value), 0.5 + reach * _LANES[place % len(_LANES)])
        for place, run in enumerate(runs)
    }
    if not dots:
        return

    def nearest(point: Point) -> int:
        return min(dots, key=lambda seed: math.dist(dots[seed], point))

    playing = session.run.boards[number].simulation.seed
    marked = dots.get(playing) if session.seeds.plays_sampled(number) else None

    def draw() -> None:
        fill = mix(theme.panel, color, 0.75)
        for center in dots.values():
            canvas.shape(shapes.bead, center, _DOT + 1, fill, theme.panel)
        if marked:
            canvas.shape(shapes.bead, marked, _DOT + 6, color, theme.text)

    canvas.layer(("dots", number), (*dots.values(), marked), strip.inset(-8, -3), draw)
    hint, area = "", strip.inset(-8, 0)
    if canvas.pointer and canvas.hovering(area):
        seed = nearest(canvas.pointer)
        canvas.shape(shapes.ring, dots[seed], _DOT + 8, theme.text, 0.2)
        value = next(run.value for run in runs if run.seed == seed)
        hint = f"Seed {seed}: {figure(sample, value)} {unit(sample)}. Click to see that run."
    canvas.regions.append(
        Region(area, hint, click=lambda point: showcase.show_seed(session, number, nearest(point)))
    )


def draw_differences(canvas: Canvas, box: Box, bands: Sequence[Band]) -> None:
    """Draw how far each board's mean lies from the first's."""
    theme, (first, *others) = canvas.theme, bands
    row, box = box.cut_top(20, 2)
    name = canvas.shortened(first.name, row.width - 190, STRONG)
    canvas.text(f"Against {name}, with {CONFIDENCE:.0%} intervals", row, STRONG)
    found = [band.sample.difference_from(first.sample) for band in others]
    ends = [0.0, *(end for each in found for end in (each.low, each.high) if end is not None)]
    low, span = min(ends), (max(ends) - min(ends)) or 1
    box = Box.around(box.center, box.width, min(box.height, 28 * len(others)))
    names, rest = box.cut_left(
        min(max(canvas.width_of(each.name) for each in others) + 2, box.width * 0.42), 12
    )
    figures, plot = rest.cut_right(48, 10)

    def x(value: float) -> float:
        return plot.x + (value - low) / span * plot.width

    canvas.line([(x(0), plot.y), (x(0), plot.bottom)], theme.muted)
    for band, change, row in zip(others, found, box.rows(len(others)), strict=True):
        canvas.text_or_hint(band.name, row._replace(width=names.width), BODY, band.color)
        if change.mean is None or change.low is None or change.high is None:
            continue
        y = row.center[1]
        canvas.line([(x(change.low), y), (x(change.high), y)], band.color, 2.5)
        canvas.shape(shapes.disc, (x(change.mean), y), 9, band.color)
        mean, lower, upper = (
            figure(band.sample, each, signed=True) for each in change[:3] if each is not None
        )
        canvas.text(mean, row._replace(x=figures.x, width=figures.width), STRONG, align=RIGHT)
        hint = f"{mean} {unit(band.sample)}, from {lower} to {upper}, over {change.runs} seeds."
        canvas.regions.append(Region(row, hint))
