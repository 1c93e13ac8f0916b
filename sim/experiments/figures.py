"""The figures of learning and of the papers. Each function draws on the Figure that it is given."""

from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING, Any

import numpy as np

from sim.charts.drawer import INK as INK  # SHIM
from sim.charts.drawer import MUTED as MUTED  # SHIM
from sim.charts.drawer import STYLE as STYLE  # SHIM
from sim.engine.curves import Floats
from sim.engine.grid import position
from sim.engine.layout import agent_label
from sim.experiments.design import Condition
from sim.experiments.measures import Limits, curve_parts, limits_of, main_measure, measures_of
from sim.experiments.results import Results
from sim.experiments.statistics import band, mean_curve
from sim.plugins.failures import running_code_of
from sim.running.simulation import Simulation
from sim.scenarios.scenario import Scenario
from sim.worlds.maps import WALL, Map
from sim.worlds.optimum import optimum

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure
    from matplotlib.lines import Line2D

# Okabe and Ito's colours, which colour-blind readers can tell apart; and never the only cue.
COLOURS = ("#0072b2", "#e69f00", "#009e73", "#cc79a7", "#d55e00", "#56b4e9", "#7a6a00", "#444444")
DASHES = ("-", "--", "-.", ":")
MARKERS = "os^Dv<>P"
WIDTH = 9.0  # inches
_MOST_RULED = 32  # cells along a side of a map whose cells are drawn one by one
CURVE_CAPTION = "Mean over seeds while learning. A band, given two seeds, is its 95% interval."
PATHS_CAPTION = (
    "The outcome episode of the first seed that has each method's commonest outcome. "
    "Circles are starts, squares are goals, and each dot is a step."
)


def panel_axes(figure: "Figure", count: int, height: float, columns: int = 2) -> list["Axes"]:
    """Return a grid of panels on one vertical scale."""
    columns = min(count, columns)
    rows = -(-count // columns)
    figure.set_size_inches(WIDTH, height * rows)
    grid = list(figure.subplots(rows, columns, sharey=True, squeeze=False).flat)
    for spare in grid[count:]:
        spare.remove()
    return grid[:count]


def draw_curve(
    axes: "Axes", episodes: Floats, samples: Floats, limits: Limits, series: int, label: str
) -> None:
    """Draw the mean and interval of `samples`, whose shape is (seeds, points)."""
    colour, marker = COLOURS[series], "o" if len(episodes) == 1 else ""
    dashes = DASHES[series % len(DASHES)]
    axes.plot(episodes, mean_curve(samples), c=colour, ls=dashes, marker=marker, label=label)
    low, high = band(samples, limits)
    axes.fill_between(episodes, low, high, color=colour, alpha=0.2, linewidth=0)
    axes.set_xlabel("episode")


def draw_changes(axes: "Axes", conditions: Iterable[Condition]) -> None:
    """Draw a line at each episode after which something is changed."""
    for after in {change.after for each in conditions for change in each.course.changes}:
        axes.axvline(after, color=MUTED, linewidth=1, linestyle="--")


def draw_optimum(axes: "Axes", scenario: Scenario) -> "Line2D | None":
    """Draw the best possible number of steps as a line, if the scenario has one."""
    found = optimum(scenario.world)
    if not (found and found.steps):
        return None
    return axes.axhline(found.steps, color=INK, linewidth=1, linestyle=":", label=str(found))


def learning_curves(
    figure: "Figure",
    results: Results,
    panels: Mapping[str, Condition],
    reported: Mapping[str, Mapping[str, str]] | None = None,
) -> None:
    grid = panel_axes(figure, len(panels), 3.6)
    scenario = next(iter(panels.values())).scenario
    names, headline = curve_parts(scenario), main_measure(scenario)
    measures = measures_of(scenario)
    for axes, (title, condition) in zip(grid, panels.items(), strict=True):
        episodes, parts = results.curves(condition)
        for part, name in enumerate(names):
            limits = limits_of(condition.scenario, name)
            draw_curve(axes, episodes, parts[:, :, part], limits, part, measures[name].label)
            if level := (reported or {}).get(title, {}).get(name):
                axes.plot(episodes[-1], float(level), "D", color=COLOURS[part], mec=INK)
        if line := draw_optimum(axes, scenario):
            axes.legend(handles=[line], loc="upper right")
        draw_changes(axes, [condition])
        axes.set_title(title)
    grid[0].set_ylim(bottom=0 if all(each.dataLim.y0 >= 0 for each in grid) else None)
    grid[0].set_ylabel(
        headline.label if names == [headline.name] else f"{headline.name} per episode"
    )
    if names != [headline.name]:
        grid[0].legend(loc="upper left", ncols=2)


def outcome_paths(figure: "Figure", results: Results, panels: Mapping[str, Condition]) -> None:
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
        # Set a little apart, so that paths through the same cells both show.
        rows, columns = (paths[:, agent] + 0.12 * (agent - (len(layout.starts) - 1) / 2)).T
        colour = COLOURS[agent]
        axes.plot(columns, rows, c=colour, ls=DASHES[agent % len(DASHES)], marker="o", lw=2, ms=5)
        axes.plot(column, row, "o", markersize=22, color=colour)
        label = agent_label(agent)
        axes.text(column, row, label, ha="center", va="center", color="white", weight="bold")
