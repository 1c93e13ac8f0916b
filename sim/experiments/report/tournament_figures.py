"""These figures show the payoffs of a tournament, and those of cross-play."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np

from sim.charts.drawer import COLOURS, INK, MUTED, draw_swarm
from sim.engine.curves import Floats
from sim.experiments.analysis.games import Game
from sim.experiments.report.figures import panel_axes

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

_MOST_WRITTEN = 10  # a heat map with more rows has no room for numbers in its cells
_FRAME = 0.46 * np.array([[-1, 1, 1, -1, -1], [-1, -1, 1, 1, -1]])  # around a cell: x, then y


def short(payoff: float) -> str:
    """Write a payoff with about two digits."""
    return f"{payoff:.0f}" if abs(payoff) >= 10 else f"{payoff:.2g}"


def heat_maps(
    figure: "Figure", game: Game, names: Sequence[str], players: Sequence[str], kind: str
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
        axes.set(xlabel=f"{kind} of {players[1]}")
        axes.set_title(f"reward of {players[player]}")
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


def front(figure: "Figure", game: Game, names: Sequence[str], players: Sequence[str]) -> None:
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
