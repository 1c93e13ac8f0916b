"""This module draws a payoff matrix or a Schelling diagram with matplotlib."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from sim.charts.drawer import INK, MUTED, code_of, slide
from sim.charts.games import GameChart, PayoffMatrix, SchellingDiagram, SwitchArrow, key_of
from sim.support.east_asian import fill

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

_CENTRED: dict[str, Any] = {"ha": "center", "va": "center"}
_CELL_WIDTH, _CELL_HEIGHT = 0.8, 0.68  # Cells lie one unit apart.
_LINE_LENGTH = 100  # characters
Place = tuple[float, float]


def draw_game(figure: "Figure", chart: GameChart, title: str) -> None:
    figure.set_size_inches(9, 5.4)
    axes = figure.add_subplot()
    if isinstance(chart, PayoffMatrix):
        _draw_matrix(axes, chart)
    else:
        _draw_diagram(axes, chart)
    figure.suptitle(fill(title, _LINE_LENGTH * 3 // 4), weight="bold", size=13)
    figure.supxlabel(f"{chart.note}\n{key_of(chart)}".strip(), color=MUTED, size=10)


def save_game(chart: GameChart, title: str, path: Path) -> None:
    with slide(path) as figure:
        draw_game(figure, chart, title)


def _draw_matrix(axes: "Axes", chart: PayoffMatrix) -> None:
    from matplotlib.patches import Rectangle

    axes.set(xlim=(-0.95, 1.5), ylim=(1.45, -0.65))
    axes.set_axis_off()
    first, second = chart.players
    for place, (name, color) in enumerate(chart.strategies):
        style = {"c": code_of(color), "weight": "bold", "size": 13, "va": "center"}
        axes.text(-0.46, place, f"{first.name} {name}", style, ha="right")
        axes.text(place, -0.48, f"{second.name} {name}", style, ha="center")
    for row, column in np.ndindex(2, 2):
        cell, corner = chart.cells[row][column], (column - _CELL_WIDTH / 2, row - _CELL_HEIGHT / 2)
        edge = INK if cell.framed else "none"
        axes.add_patch(Rectangle(corner, _CELL_WIDTH, _CELL_HEIGHT, fc="#eff2f7", ec=edge, lw=2))
        for payoff, player, side in zip(cell.payoffs, chart.players, (-0.2, 0.2), strict=True):
            x, colour = column + side, code_of(player.color)
            axes.text(x, row - 0.05, payoff.text, _CENTRED, c=colour, size=21, weight="bold")
            axes.text(x, row + 0.16, payoff.interval_text, _CENTRED, c=MUTED, size=10)
    for place, (down, across) in enumerate(zip(*chart.arrows, strict=True)):
        ends = (place - 0.2, _CELL_HEIGHT / 2), (place - 0.2, 1 - _CELL_HEIGHT / 2)
        _draw_arrow(axes, down, *ends, code_of(first.color))
        ends = (_CELL_WIDTH / 2, place), (1 - _CELL_WIDTH / 2, place)
        _draw_arrow(axes, across, *ends, code_of(second.color))


def _draw_diagram(axes: "Axes", chart: SchellingDiagram) -> None:
    x = np.array(chart.x)
    heights = [np.array([each.value for each in line.payoffs], float) for line in chart.lines]
    for line, y, dashes in zip(chart.lines, heights, ("-", "--"), strict=True):
        colour = code_of(line.color)
        low, high = np.array([each.interval or (np.nan,) * 2 for each in line.payoffs]).T
        axes.fill_between(x, low, high, color=colour, alpha=0.17, lw=0)
        axes.plot(x, y, marker="o", c=colour, ls=dashes, lw=2, label=line.name)
        at, text = (x[line.uniform], y[line.uniform]), line.payoffs[line.uniform].text
        axes.plot(*at, "o", ms=15, mfc="none", mec=INK)
        offset, side = ((12, 0), "left") if line.uniform else ((-12, 0), "right")
        label = f"{line.uniform_name}\n{text}"
        axes.annotate(label, at, offset, textcoords="offset points", ha=side, va="center", size=10)
    for at, first, second, arrow in zip(x, *heights, chart.arrows, strict=True):
        _draw_arrow(axes, arrow, (at, first), (at, second), MUTED)
    axes.set(xlabel=chart.x_axis.label, ylabel="reward", xticks=x)
    axes.margins(x=0.2)
    axes.grid(axis="x", visible=False)
    axes.set_ylim(bottom=0 if chart.y_axis.low == 0 else None)
    axes.legend(reverse=True)


def _draw_arrow(axes: "Axes", arrow: SwitchArrow, first: Place, second: Place, colour: str) -> None:
    """Draw an arrow, or its sign, between the places of the two strategies."""
    if arrow.direction:
        start, end = (first, second)[:: arrow.direction]
        style = {"arrowstyle": "-|>", "color": colour, "lw": 1.8, "shrinkA": 6, "shrinkB": 6}
        axes.annotate("", end, start, arrowprops=style)
    else:
        middle = (first[0] + second[0]) / 2, (first[1] + second[1]) / 2
        axes.annotate(arrow.sign, middle, c=colour, size=15, weight="bold", **_CENTRED)
