"""The figures of a tournament, and of cross-play."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np

from sim.engine.curves import Floats
from sim.experiments.figures import COLOURS, INK, MUTED, panel_axes
from sim.experiments.games import Game
from sim.experiments.seed_figures import draw_dots

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

_MOST_WRITTEN = 10  # rows of a heat map whose cells have room for their numbers
_FRAME = 0.46 * np.array([[-1, 1, 1, -1, -1], [-1, -1, 1, 1, -1]])


def short(payoff: float) -> str:
    return f"{payoff:.0f}" if abs(payoff) >= 10 else f"{payoff:.2g}"


def heat_maps(
    figure: "Figure", game: Game, names: Sequence[str], players: Sequence[str], kind: str
) -> None:
    grid = panel_axes(figure, 2, 4.7)
    low, high = min(game.payoffs.min(), 0), game.payoffs.max()
    high = high if high > low else low + 1
    for player, axes in enumerate(grid):
        _draw_cells(axes, game.payoffs[:, :, player], names, low, high)
        for cell in game.cells:
            row, column = cell
            if cell in game.pareto_front:
                axes.plot(column + 0.28, row - 0.28, "*", ms=10, c=COLOURS[1], mec=INK, mew=0.4)
            if cell in game.equilibria:
                dashes = (0, (2, 1)) if cell in game.uncertain_equilibria else "-"
                axes.plot(column + _FRAME[0], row + _FRAME[1], c=COLOURS[4], ls=dashes, lw=2)
        axes.set(xlabel=f"{kind} of {players[1]}")
        axes.set_title(f"reward of {players[player]}")
    grid[0].set_ylabel(f"{kind} of {players[0]}")


def cross_play(figure: "Figure", totals: Floats, names: Sequence[str]) -> None:
    (axes,) = panel_axes(figure, 1, 5.5)
    low, high = min(totals.min(), 0), totals.max()
    high = high if high > low else low + 1
    _draw_cells(axes, totals, names, low, high)
    figure.colorbar(axes.collections[0], ax=axes, label="total reward per episode")
    axes.set(xlabel="run of the rest", ylabel="run of A", aspect="equal")


def _draw_cells(
    axes: "Axes", values: Floats, names: Sequence[str], low: float, high: float
) -> None:
    edges = np.arange(len(names) + 1) - 0.5
    axes.pcolormesh(edges, edges, values, cmap="Blues", vmin=low, vmax=high, ec="white")
    for (row, column), value in np.ndenumerate(values) if len(names) <= _MOST_WRITTEN else ():
        colour = "white" if value - low > 0.6 * (high - low) else INK
        axes.text(column, row, short(value), ha="center", va="center", color=colour)
    axes.set_xticks(range(len(names)), names, rotation=35, ha="right", rotation_mode="anchor")
    axes.set_yticks(range(len(names)), names)
    axes.set_ylim(edges[-1], edges[0])
    axes.grid(visible=False)
    axes.spines[:].set_visible(False)
    axes.tick_params(length=0)


def front(figure: "Figure", game: Game, names: Sequence[str], players: Sequence[str]) -> None:
    (axes,) = panel_axes(figure, 1, 4.6)
    seeds = game.samples.reshape(-1, 2)
    draw_dots(axes, seeds[:, 0], seeds[:, 1], COLOURS[5])
    axes.plot(*game.payoffs.reshape(-1, 2).T, "o", color=MUTED, alpha=0.8)
    # Pairs that pay exactly alike share a star.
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
