"""These figures show learning curves, paths on maps, a dot for each seed, and payoffs."""

import math
from collections.abc import Iterable, Mapping, Sequence
from functools import partial
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from sim.charts.axis import Axis
from sim.charts.description import RGB, Band, CurveChart, DotChart, DotRow, Line, ReferenceLine, rgb
from sim.charts.drawer import COLOURS, DASHES, INK, MUTED, draw, draw_swarm
from sim.engine.curves import Floats
from sim.engine.grid import position
from sim.engine.layout import agent_label
from sim.experiments.analysis import measures
from sim.experiments.analysis.games import Game
from sim.experiments.analysis.results import ResultSet
from sim.experiments.analysis.statistics import Estimate, band, mean_curve
from sim.experiments.design.conditions import Condition, Contrast
from sim.experiments.report.contents import Picture
from sim.plugins.failures import running_code_of
from sim.running.simulation import Simulation
from sim.scenarios.scenario import Scenario
from sim.support.east_asian import fill
from sim.worlds.contract.declarations import Measure
from sim.worlds.contract.maps import WALL, Map
from sim.worlds.contract.optimum import optimum

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

Strip = tuple[str, Floats, Estimate]  # a row of dots: its label, its values and their estimate

MARKERS = "os^Dv<>P"
WIDTH = 9.0  # inches
_MOST_RULED = 32  # a map with more cells than this along a side has no lines between its cells
CURVE_CAPTION = "Mean over seeds while learning. A band, given two seeds, is its 95% interval."
PATHS_CAPTION = (
    "The outcome episode of the first seed that has each method's commonest outcome. "
    "Circles are starts, squares are goals, and each dot is a step."
)
MOST_ROWS = 24
DOTS_CAPTION = "Each dot is a seed. A diamond is their mean, with its 95% interval."
_MAPS_ACROSS = 3
_THING_MARKERS = "shpDv^PX"
_SMALLEST_LABELLED = 11  # A cell that is fewer points across than this gets no letter.
_LABEL_WIDTH = 48  # characters
_MOST_WRITTEN = 10  # a heat map with more rows has no room for numbers in its cells
_FRAME = 0.46 * np.array([[-1, 1, 1, -1, -1], [-1, -1, 1, 1, -1]])  # around a cell: x, then y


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
    limits: measures.Limits
    reported: float | None = None  # the result that a paper gives
    color: RGB | None = None  # Else, the curves take the colours in turn.


def curves_chart(
    title: str, curves: list[SeedCurves], set_ups: Iterable[Condition], best: ReferenceLine | None
) -> CurveChart:
    """Describe each curve's mean and interval, with a mark wherever a condition makes a change."""
    lines, bands = [], []
    for number, (name, episodes, values, limits, reported, own) in enumerate(curves):
        color = own or rgb(COLOURS[number])
        lines.append(Line(name, color, episodes, mean_curve(values), reported=reported))
        bands.append(Band(color, episodes, *band(values, limits)))
    changes = {change.after for condition in set_ups for change in condition.schedule.changes}
    marks = [ReferenceLine(after) for after in changes]
    return CurveChart(Axis("episode"), Axis(), lines, bands, marks, reference=best, title=title)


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
    names, headline = measures.curve_parts(scenario), measures.main_measure(scenario)
    best = best_steps_line(scenario)
    for axes, (title, condition) in zip(grid, panels.items(), strict=True):
        episodes, parts = results.curves(condition)
        paper, curves = (reported or {}).get(title, {}), []
        for part, name in enumerate(names):
            limits = measures.limits_of(condition.scenario, name)
            level = float(paper[name]) if paper.get(name) else None
            label = measures.measures_of(scenario)[name].label
            curves.append(SeedCurves(label, episodes, parts[..., part], limits, level))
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


def maps(figure: "Figure", scenarios: Sequence[Scenario]) -> None:
    """Draw each scenario's map, with a legend of the things on it."""
    columns = min(len(scenarios), _MAPS_ACROSS)
    rows, side = math.ceil(len(scenarios) / columns), 2.6 if columns == _MAPS_ACROSS else 3.6
    figure.set_size_inches(WIDTH, rows * (side + 1.0))
    for number, scenario in enumerate(scenarios, 1):
        axes = figure.add_subplot(rows, columns, number)
        _draw_map(axes, scenario, 72 * side / max(scenario.map.width, scenario.map.height))
        axes.set_title(fill(f"{number}: {scenario.name}", 100 // columns, max_lines=1))


def _draw_map(axes: "Axes", scenario: Scenario, cell: float) -> None:
    """Draw a map whose cells are `cell` points across."""
    layout, size = scenario.map, float(np.clip(0.68 * cell, 4, 24))

    def mark(places: Sequence[tuple[int, int]], marker: str, colour: str, label: str) -> None:
        axes.plot(*np.transpose(places)[::-1], marker, ms=size, c=colour, mew=0, label=label)

    def write(place: tuple[int, int], text: str, colour: str) -> None:
        if cell >= _SMALLEST_LABELLED:
            axes.text(*place[::-1], text, ha="center", va="center", c=colour, size=0.6 * size)

    _draw_walls(axes, layout)
    for kind, thing in enumerate(scenario.world.legend):
        places = {at: letter for letter in thing.characters for at in layout.find(letter)}
        if places:
            marker, colour = _THING_MARKERS[kind % len(_THING_MARKERS)], COLOURS[1 + kind % 7]
            mark(list(places), marker, colour, thing.name)
        for place, letter in places.items() if len(thing.characters) > 1 else ():
            text = agent_label(thing.characters.index(letter)) if thing.owned else letter
            write(place, text, INK)
    mark(layout.starts, "o", COLOURS[0], "start")
    for agent, place in enumerate(layout.starts):
        write(place, agent_label(agent), "white")
    spacing: dict[str, Any] = {"markerscale": 8 / size, "handletextpad": 0, "columnspacing": 0.5}
    axes.legend(loc="upper center", bbox_to_anchor=(0.5, 0), ncols=2, fontsize=9, **spacing)


def _draw_walls(axes: "Axes", layout: Map) -> None:
    edges = np.arange(layout.width + 1) - 0.5, np.arange(layout.height + 1) - 0.5
    small = max(layout.width, layout.height) <= _MOST_RULED
    cells: dict[str, Any] = {"ec": "white", "linewidth": 1.5} if small else {"rasterized": True}
    axes.pcolormesh(*edges, layout.picture == WALL, cmap="Greys", vmin=-0.15, vmax=1.5, **cells)
    axes.set(xticks=[], yticks=[], aspect="equal", ylim=(layout.height - 0.5, -0.5))
    axes.spines[:].set_visible(False)


def _draw_board(axes: "Axes", played: Simulation, paths: Floats) -> None:
    """Draw the map and the agents' `paths`, whose shape is (steps, agents, 2)."""
    layout = played.scenario.map
    _draw_walls(axes, layout)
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


def seed_dots(name: str, results: ResultSet, rows: Mapping[str, Condition]) -> Picture:
    """Return a picture of the main measure on each seed. `rows` has the conditions by label."""
    measure = measures.main_measure(next(iter(rows.values())).scenario)
    found = [
        (label, results.values(each, measure.name), results.estimate(each, measure.name))
        for label, each in rows.items()
    ]
    return Picture(name, DOTS_CAPTION, partial(strips, rows=found, measure=measure))


def difference_dots(figure: "Figure", results: ResultSet, measure: Measure) -> None:
    """Draw each comparison's differences, which are taken seed by seed."""
    found = [
        (_contrast(pair), results.gains(pair, measure.name), results.difference(pair, measure.name))
        for pair in results.experiment.contrasts[:MOST_ROWS]
    ]
    strips(figure, found, measure, gains=True)


def strips(figure: "Figure", rows: list[Strip], measure: Measure, *, gains: bool = False) -> "Axes":
    """Draw each row's values as dots, with their mean. If `gains`, the values are differences."""
    dots = []
    for label, values, (mean, low, high, *_) in rows:
        name = "\n".join(fill(line, _LABEL_WIDTH) for line in label.split("\n"))
        interval = None if low is None or high is None else (low, high)
        dots.append(DotRow(name, rgb(COLOURS[0]), values, mean, interval))
    label = f"difference in {measure.label}" if gains else measure.label
    lines = max(row.name.count("\n") + 1 for row in dots)
    figure.set_size_inches(WIDTH, 0.9 + len(rows) * max(0.55, 0.19 * lines + 0.15))
    axes = figure.subplots()
    draw(axes, DotChart(Axis(label, percent=measure.share), dots, 0 if gains else None))
    axes.grid(visible=False, axis="y")
    return axes


def _contrast(pair: Contrast) -> str:
    """Name the factors in which two conditions differ and, on a second line, those they share."""
    ours, theirs = (each.labels or each.factors for each in pair)
    varied = [name for name in ours if pair.condition.factors[name] != pair.baseline.factors[name]]
    apart = ", ".join(f"{name}: {ours[name]} − {theirs[name]}" for name in varied)
    shared = ", ".join(f"{name}={value}" for name, value in ours.items() if name not in varied)
    return f"{apart}\nat {shared}" if shared else apart


def short(payoff: float) -> str:
    """Write a payoff with about two digits."""
    return f"{payoff:.0f}" if abs(payoff) >= 10 else f"{payoff:.2g}"


def heat_maps(
    figure: "Figure", game: Game, names: list[str], players: Sequence[str], kind: str
) -> None:
    """Draw each player's payoffs. Equilibria are framed, and the Pareto front has stars."""
    grid = panel_axes(figure, 2, 4.7)
    for player, axes in enumerate(grid):
        _draw_cells(axes, game.payoffs[:, :, player], names, game.payoffs)
        for cell in game.cells:
            row, column = cell
            if cell in game.pareto_front:
                axes.plot(column + 0.28, row - 0.28, "*", ms=10, c=COLOURS[1], mec=INK, mew=0.4)
            if cell in game.equilibria:
                dashes = (0, (2, 1)) if cell in game.uncertain_equilibria else "-"
                axes.plot(column + _FRAME[0], row + _FRAME[1], c=COLOURS[4], ls=dashes, lw=2)
        axes.set(xlabel=f"{kind} of {players[1]}", title=f"reward of {players[player]}")
    grid[0].set_ylabel(f"{kind} of {players[0]}")


def cross_play(figure: "Figure", totals: Floats, names: Sequence[str]) -> None:
    """Draw the total reward when agent A of one run plays with the other agents of another."""
    (axes,) = panel_axes(figure, 1, 5.5)
    _draw_cells(axes, totals, names, totals)
    figure.colorbar(axes.collections[0], ax=axes, label="total reward per episode")
    axes.set(xlabel="run of the rest", ylabel="run of A", aspect="equal")


def _draw_cells(axes: "Axes", values: Floats, names: Sequence[str], scale: Floats) -> None:
    """Draw a heat map. Its colours cover the range of the numbers in `scale`."""
    low, high = min(scale.min(), 0), scale.max()
    high = high if high > low else low + 1
    edges = np.arange(len(names) + 1) - 0.5
    axes.pcolormesh(edges, edges, values, cmap="Blues", vmin=low, vmax=high, ec="white")
    if len(names) <= _MOST_WRITTEN:
        for (row, column), value in np.ndenumerate(values):
            colour = "white" if value - low > 0.6 * (high - low) else INK
            axes.text(column, row, short(value), ha="center", va="center", color=colour)
    axes.set_xticks(range(len(names)), names, rotation=35, ha="right", rotation_mode="anchor")
    axes.set_yticks(range(len(names)), names)
    axes.set_ylim(edges[-1], edges[0])
    axes.grid(visible=False)
    axes.spines[:].set_visible(False)
    axes.tick_params(length=0)


def pareto_front(figure: "Figure", game: Game, names: list[str], players: Sequence[str]) -> None:
    """Plot one player's payoffs against the other's, with stars along the Pareto front."""
    (axes,) = panel_axes(figure, 1, 4.6)
    seeds = game.samples.reshape(-1, 2)
    draw_swarm(axes, seeds[:, 0], seeds[:, 1], COLOURS[5])
    axes.plot(*game.payoffs.reshape(-1, 2).T, "o", color=MUTED, alpha=0.8)
    # Pairs with exactly the same payoffs share a star.
    stars: dict[tuple[float, ...], list[str]] = {}
    for row, column in game.pareto_front:
        pair = f"{names[row]} / {names[column]}"
        stars.setdefault(tuple(game.payoffs[row, column]), []).append(pair)
    points = sorted(stars)
    axes.plot(*np.transpose(points), color=COLOURS[1], linewidth=1)
    for number, (across, up) in enumerate(points, 1):
        first, *alike = stars[across, up]
        label = f"{number}  {first}" + (f" and {len(alike)} more" if alike else "")
        axes.plot(across, up, "*", ms=14, color=COLOURS[1], mec=INK, mew=0.5, label=label)
        axes.annotate(str(number), (across, up), xytext=(6, 6), textcoords="offset points")
    axes.margins(0.08)
    axes.set(xlabel=f"reward of {players[0]}", ylabel=f"reward of {players[1]}")
    figure.legend(loc="outside right upper", title=" / ".join(players))
