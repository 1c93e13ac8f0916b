"""These functions name, write and scale a world's main measure for the charts."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from render.drawing.theme import Theme
from render.worlds.built_in import look_of
from sim.charts.axis import Axis
from sim.charts.description import EndResult, Line, ReferenceLine
from sim.engine.curves import Floats
from sim.running.outcomes import describe_figure, headline_of
from sim.worlds.contract.building import AnyWorld
from sim.worlds.contract.declarations import Optimum

RANDOM = "random"
_FARTHEST_RANDOM = 20  # times as far from 0 as the curves


class Baselines(NamedTuple):
    """Curves are drawn against these results, as far as they are known."""

    optimum: Optimum | None = None
    random_play: float | None = None


def curve_title(world: AnyWorld) -> str:
    label = headline_of(world).label
    return world.curve_title or f"{label[:1].upper()}{label[1:]} per episode"


def written(world: AnyWorld, value: float, *, signed: bool = False) -> str:
    """Write a value of the main measure with the few digits that a chart shows."""
    return describe_figure(headline_of(world), value, signed=signed)


def unit_of(world: AnyWorld) -> str:
    return look_of(type(world)).unit(world)


def counts_steps(world: AnyWorld) -> bool:
    """Say whether the main measure is steps. Then fewer is better, and an optimum may be known."""
    return world.headline == "steps"


def measure_axis(world: AnyWorld, values: Sequence[float] | Floats) -> Axis:
    """Return an axis for the main measure that reaches 0 and all of these values."""
    low, high = float(np.min(values, initial=0)), float(np.max(values, initial=0))
    return Axis("", low, high, counts_steps(world), fractional=world.headline == "reward")


def optimum_line(best: Optimum | None) -> ReferenceLine | None:
    """Return the line of the fewest possible steps. If no plan succeeds, it is only a label."""
    return ReferenceLine(best.steps or 0, str(best)) if best else None


def random_line(baselines: Baselines, episodes: int, theme: Theme, values: Floats) -> list[Line]:
    """Return a level line at the result of random play, unless it would flatten these values."""
    result, reach = baselines.random_play, np.abs(values).max(initial=0)
    if result is None or 0 < _FARTHEST_RANDOM * reach < abs(result):
        return []
    x, end = np.array([0.0, episodes]), EndResult(episodes, result, 0, "", optional=True)
    return [Line(RANDOM, theme.muted, x, np.full(2, result), end)]
