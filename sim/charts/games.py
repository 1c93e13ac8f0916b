"""These descriptions are the charts of a game with two strategies. See description.py."""

from collections.abc import Hashable, Sequence
from typing import NamedTuple

from sim.charts.axis import Axis
from sim.charts.description import RGB


class Named(NamedTuple):
    name: str
    color: RGB


class Payoff(NamedTuple):
    """A payoff is one player's mean reward in one set-up."""

    value: float | None  # None until it has been measured
    interval: tuple[float, ...]  # its two ends, or nothing
    text: str  # the value, as it is written
    interval_text: str
    set_up: Hashable  # what a click on it plays


class SwitchArrow(NamedTuple):
    """An arrow points to the strategy with which one player earns more."""

    direction: int  # 1 points to the second strategy, −1 to the first, and 0 is no arrow
    sign: str  # stands where there is no arrow, such as "?"
    hint: str


class PayoffCell(NamedTuple):
    payoffs: Sequence[Payoff]  # one for each player
    framed: bool  # Each player would lose by switching alone.


class PayoffMatrix(NamedTuple):
    """The first player's strategy picks the row, and the second player's picks the column."""

    players: Sequence[Named]
    strategies: Sequence[Named]
    cells: Sequence[Sequence[PayoffCell]]
    arrows: Sequence[Sequence[SwitchArrow]]  # by the player, and then by the other's strategy
    note: str


class SchellingLine(NamedTuple):
    name: str
    color: RGB
    payoffs: Sequence[Payoff]
    uniform: int  # the index of the point at which all players have this strategy
    uniform_name: str


class SchellingDiagram(NamedTuple):
    """It shows what one player earns with each strategy, by how many others play the first."""

    x_axis: Axis
    y_axis: Axis
    x: Sequence[int]
    lines: tuple[SchellingLine, SchellingLine]
    arrows: Sequence[SwitchArrow]  # one for each x
    note: str


GameChart = PayoffMatrix | SchellingDiagram


def key_of(chart: GameChart) -> str:
    """Explain the marks that a chart has."""
    if isinstance(chart, PayoffMatrix):
        arrows = [each for row in chart.arrows for each in row]
        framed = any(cell.framed for row in chart.cells for cell in row)
    else:
        arrows, framed = list(chart.arrows), False
    parts = {
        "An arrow points to the choice that earns more.": any(each.direction for each in arrows),
        "In a frame, neither would switch.": framed,
        "? is too close to call.": any(each.sign == "?" for each in arrows),
    }
    return " ".join(words for words, needed in parts.items() if needed)
