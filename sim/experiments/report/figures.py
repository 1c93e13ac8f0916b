"""These figures show learning curves, and the paths and maps of the papers' experiments."""

import math
from collections.abc import Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from sim.charts.axis import Axis
from sim.charts.description import Band, CurveChart, Line, ReferenceLine
from sim.charts.drawer import COLOURS, DASHES, INK, MUTED, draw, rgb
from sim.engine.curves import Floats
from sim.engine.grid import position
from sim.engine.layout import agent_label
from sim.experiments.analysis.measures import (
    Limits,
    curve_parts,
    limits_of,
    main_measure,
    measures_of,
)
from sim.experiments.analysis.results import ResultSet
from sim.experiments.analysis.statistics import band, mean_curve
from sim.experiments.design.conditions import Condition
from sim.plugins.failures import running_code_of
from sim.running.simulation import Simulation
from sim.scenarios.scenario import Scenario
from sim.worlds.contract.optimum import optimum
from sim.worlds.maps import WALL, Map

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

MARKERS = "os^Dv<>P"
WIDTH = 9.0  # inches
_MOST_RULED = 32  # a map with more cells than this along a side has no lines between its cells
CURVE_CAPTION = "Mean over seeds while learning. A band, given two seeds, is its 95% interval."
PATHS_CAPTION = (
    "The outcome episode of the first seed that has each method's commonest outcome. "
    "Circles are starts, squares are goals, and each dot is a step."
)


def panel_axes(figure: "Figure", count: int, height: float, columns: int = 2) -> list["Axes"]:
    """Fill a figure with a grid of panels, each `height` inches high, that share a y axis."""
    columns = min(count, columns)
    rows = math.ceil(count / columns)
    figure.set_size_inches(WIDTH, height * rows)
    grid = list(figure.subplots(rows, columns, sharey=True, squeeze=False).flat)
    for spare in grid[count:]:
        spare.remove()
    return grid[:count]


class SeedCurves(NamedTuple):
    """This holds the learning curve of one measure on each seed."""

    name: str
    episodes: Floats
    values: Floats  # (seeds, points)
    limits: Limits
    reported: float | None = None  # the result that a paper gives


def curves_chart(
    title: str,
    curves: Sequence[SeedCurves],
    conditions: Iterable[Condition],
    reference: ReferenceLine | None,
) -> CurveChart:
    """Describe each curve's mean and interval, with a mark wherever a condition makes a change."""
    lines, bands = [], []
    for number, (name, episodes, values, limits, reported) in enumerate(curves):
        color = rgb(COLOURS[number])
        lines.append(Line(name, color, episodes, mean_curve(values), reported=reported))
        bands.append(Band(color, episodes, *band(values, limits)))
    changes = {change.after for condition in conditions for change in condition.schedule.changes}
    marks = [ReferenceLine(after) for after in changes]
    return CurveChart(
        Axis("episode"), Axis(), lines, bands, marks, reference=reference, title=title
    )


def best_steps_line(scenario: Scenario) -> ReferenceLine | None:
    """Return the line of the best possible number of steps, if the scenario has one."""
    best = optimum(scenario.world)
    return ReferenceLine(best.steps, str(best)) if best and best.steps else None


def learning_curves(
    figure: "Figure",
    results: ResultSet,
    panels: Mapping[str, Condition],
    reported: Mapping[str, Mapping[str, str]] | None = None,
) -> None:
    """Draw a panel for each condition. `reported` has a paper's results, by panel and measure."""
    grid = panel_axes(figure, len(panels), 3.6)
    scenario = next(iter(panels.values())).scenario
    names, headline = curve_parts(scenario), main_measure(scenario)
    measures, best = measures_of(scenario), best_steps_line(scenario)
    for axes, (title, condition) in zip(grid, panels.items(), strict=True):
        episodes, parts = results.curves(condition)
        paper, curves = (reported or {}).get(title, {}), []
        for part, name in enumerate(names):
            limits = limits_of(condition.scenario, name)
            level = float(paper[name]) if paper.get(name) else None
            curves.append(
                SeedCurves(measures[name].label, episodes, parts[..., part], limits, level)
            )
        draw(axes, curves_chart(title, curves, [condition], best))
        if best:
            handles = [line for line in axes.lines if line.get_label() == best.label]
            axes.legend(handles=handles, loc="upper right")
    grid[0].set_ylim(bottom=0 if all(axes.dataLim.y0 >= 0 for axes in grid) else None)
    if names == [headline.name]:
        grid[0].set_ylabel(headline.label)
    else:
        grid[0].set_ylabel(f"{headline.name} per episode")
        grid[0].legend(loc="upper left", ncols=2)


def outcome_paths(figure: "Figure", results: ResultSet, panels: Mapping[str, Condition]) -> None:
    """Draw, for each condition, the agents' paths in an episode with its commonest outcome."""
    grid = panel_axes(figure, len(panels), 3.2)
    for axes, (title, condition) in zip(grid, panels.items(), strict=True):
        runs = results.runs(condition)
        outcomes = [str(run.outcome) for run in runs]
        commonest = max(dict.fromkeys(outcomes), key=outcomes.count)
        seed = runs[outcomes.index(commonest)].seed
        played = Simulation(condition.scenario, seed).train().outcome_copy()
        cells = [played.agents["cell"].tolist()]
        while not played.world.over:
            played.advance(1)
            cells.append(played.agents["cell"].tolist())
        _draw_board(axes, played, np.array([[position(cell) for cell in row] for row in cells]))
        share = f"{outcomes.count(commonest):,} of {len(runs):,} runs; seed {seed}"
        with running_code_of(played.world.name):
            axes.set_title(f"{title}\n{played.world.describe_episode()}")
        axes.set_xlabel(share, color=MUTED)


def map_scatter(figure: "Figure", panels: Mapping[str, Mapping[str, Floats]]) -> None:
    """Plot, in each panel, one method's mean on each map against another's."""
    top = 1.05 * max(1, *(each.max() for panel in panels.values() for each in panel.values()))
    grid = panel_axes(figure, len(panels), 4.4)
    for axes, (title, panel) in zip(grid, panels.items(), strict=True):
        (across, before), (up, after) = panel.items()
        axes.plot([0, top], [0, top], color=MUTED, linewidth=1)
        ahead = after > before
        for series, chosen in enumerate([ahead, ~ahead]):
            axes.plot(before[chosen], after[chosen], MARKERS[series], c=COLOURS[series], alpha=0.8)
        axes.set(xlabel=across, ylabel=up, xlim=(0, top), ylim=(0, top), aspect="equal")
        axes.set_title(f"{title}: ahead on {ahead.sum()} of {len(ahead)} maps")


def draw_walls(axes: "Axes", layout: Map) -> None:
    edges = np.arange(layout.width + 1) - 0.5, np.arange(layout.height + 1) - 0.5
    small = max(layout.width, layout.height) <= _MOST_RULED
    cells: dict[str, Any] = {"ec": "white", "linewidth": 1.5} if small else {"rasterized": True}
    axes.pcolormesh(*edges, layout.picture == WALL, cmap="Greys", vmin=-0.15, vmax=1.5, **cells)
    axes.set(xticks=[], yticks=[], aspect="equal", ylim=(layout.height - 0.5, -0.5))
    axes.spines[:].set_visible(False)


def _draw_board(axes: "Axes", played: Simulation, paths: Floats) -> None:
    """Draw the map and the agents' `paths`, whose shape is (steps, agents, 2)."""
    layout = played.scenario.map
    draw_walls(axes, layout)
    for number, (row, column) in enumerate(layout.goals, 1):
        axes.plot(column, row, "s", markersize=27, color="white", mec=INK)
        axes.text(column - 0.27, row - 0.27, str(number), ha="left", va="top", size=8)
    for agent, (row, column) in enumerate(layout.starts):
        # Each path is moved a little, so that two paths through the same cells both show.
        rows, columns = (paths[:, agent] + 0.12 * (agent - (len(layout.starts) - 1) / 2)).T
        colour = COLOURS[agent]
        axes.plot(columns, rows, c=colour, ls=DASHES[agent % len(DASHES)], marker="o", lw=2, ms=5)
        axes.plot(column, row, "o", markersize=22, color=colour)
        label = agent_label(agent)
        axes.text(column, row, label, ha="center", va="center", color="white", weight="bold")
