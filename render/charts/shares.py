"""A crowd's chart has its groups' shares over time, above its result in the same episodes."""

from functools import partial

import numpy as np

from render.charts import drawer
from render.charts.measure import Baselines, measure_axis, random_line, written
from render.charts.runs import NO_CURVE_YET, THIS_RUN, stretch_of
from render.drawing.box import Box
from render.drawing.canvas import Canvas, Region
from render.drawing.text import KEY
from render.worlds.colors import group_color
from sim.charts.axis import Axis
from sim.charts.description import CurveChart, EndResult, Line, thinned
from sim.history.timeline import Timeline
from sim.running.groups import present_groups
from sim.running.outcomes import group_values, headline_of, latest_result
from sim.running.simulation import Simulation

_FEWEST_EPISODES = 10  # on the x axis
_SHARES = 0.34  # of the height
_HINT = "Above: the share of the crowd that had each strategy. Below: the result of each episode."


def draw_crowd_chart(canvas: Canvas, box: Box, timeline: Timeline, baselines: Baselines) -> None:
    simulation = timeline.simulation
    key = simulation.episodes, timeline.log, timeline.playhead.applied, simulation.seed, baselines
    canvas.layer("crowd", key, box, partial(_draw, canvas, box, simulation, baselines))
    canvas.regions.append(Region(box, _HINT))


def _draw(canvas: Canvas, box: Box, simulation: Simulation, baselines: Baselines) -> None:
    theme, world = canvas.theme, simulation.world
    strip, rest = box.cut_top(box.height * _SHARES)
    episodes, curve = (
        max(simulation.episodes + 1, _FEWEST_EPISODES),
        simulation.state.learning_curve(),
    )
    area = drawer.plot_box(canvas, rest, drawer.ROOMY, [THIS_RUN])
    x, y = thinned(
        curve.episodes, group_values(headline_of(world), curve), stretch_of(episodes, area.width)
    )
    result, span = latest_result(simulation), len(simulation.state.recent_episodes().steps)
    end = EndResult(x[-1], result, span, written(world, result)) if len(x) else None
    lines = [
        *random_line(baselines, episodes, theme, y),
        Line(THIS_RUN, theme.text, x, y, end, bold=True),
    ]
    y_axis = measure_axis(world, np.concatenate([line.y for line in lines]))
    lines, waiting = (lines, "") if len(x) else ([], NO_CURVE_YET)
    chart = CurveChart(Axis("episodes", 0, episodes), y_axis, lines, placeholder=waiting)
    drawer.draw_curve_chart(canvas, rest, chart, drawer.ROOMY)

    canvas.rect(strip, theme.panel)
    strip = strip._replace(x=area.x, width=area.width).cut_top(5)[1]
    canvas.rect(strip, theme.raised)
    canvas.text(
        "shares",
        Box(strip.right + 8, strip.y, box.right - strip.right - 8, strip.height),
        KEY,
        theme.muted,
    )
    _draw_shares(canvas, drawer.Plot(strip, Axis("", 0, episodes), Axis("", 0, 1)), simulation)


def _draw_shares(canvas: Canvas, plot: drawer.Plot, simulation: Simulation) -> None:
    """Stack the groups' shares in each episode. The episode under way has the present shares."""
    history = simulation.state.group_history()
    now = np.bincount(present_groups(simulation.state), minlength=len(history.names))
    sizes = np.vstack([history.sizes, now])
    ends = np.append(history.episodes, simulation.episodes + 1).astype(float)
    x = np.column_stack([np.append(0, ends[:-1]), ends]).ravel()
    tops = sizes[:, ::-1].cumsum(axis=1)[:, ::-1] / np.maximum(sizes.sum(axis=1), 1)[:, None]
    base = plot.points(x[[-1, 0]], np.zeros(2))
    outlines = [
        (plot.points(x, tops[:, group].repeat(2)) + base, group_color(canvas.theme, name))
        for group, name in enumerate(history.names)
        if sizes[:, group].any()
    ]
    canvas.polygons(plot.box, outlines)
