"""A run's learning curves in a few points, and the curve of each measure that follows from them."""

import numpy as np

from sim.engine.curves import Floats, Measures
from sim.experiments.analysis.measures import curve_parts, equality, measures_of, own_name
from sim.running.simulation import Simulation
from sim.scenarios.scenario import Scenario

CURVE_POINTS = 64


def short_curves(simulation: Simulation) -> Floats:
    """Return (points, columns): the episodes ended, and then a row of the engine's curve."""
    curve = simulation.state.learning_curve()
    table = np.column_stack([curve.steps, curve.score, *curve.tallies.values()])
    sizes = np.diff(curve.episodes, prepend=0)
    firsts = np.arange(0, len(sizes), -(-len(sizes) // CURVE_POINTS))
    merged = np.add.reduceat(sizes, firsts)
    means = np.add.reduceat(table * sizes[:, None], firsts) / merged[:, None]
    return np.column_stack([merged.cumsum(), means.round(4)])


def headline_curve(scenario: Scenario, curves: Floats) -> Floats:
    """Return (points, 1 + parts): the episodes ended, and then each of `curve_parts`."""
    return np.column_stack([curves[:, 0], _named(scenario, curves).parts(scenario.world.headline)])


def measure_curves(scenario: Scenario, curves: Floats) -> dict[str, Floats]:
    """Return each measure as (seeds, points), from their `short_curves`. NaN is undefined."""
    means = _named(scenario, curves.reshape(-1, curves.shape[-1]))
    found = {"steps": means.steps, "equality": equality(means.score)}
    found |= _by_agent("reward", means.score, means.score.sum(axis=1))
    for tally in scenario.world.tallies:
        own = means.tallies[tally.name]
        if tally.per:
            whole = means.tallies[tally.per]
            total = _ratio(own.sum(axis=1), whole.sum(axis=1))
            found |= _by_agent(tally.name, _ratio(own, whole), total)
        else:
            found |= _by_agent(
                tally.name, own, own.mean(axis=1) if tally.share else own.sum(axis=1)
            )
    names = (name for name in measures_of(scenario) if name in found)
    return {name: found[name].reshape(curves.shape[:2]) for name in names}


def headline_curves(scenario: Scenario, curves: Floats) -> dict[str, Floats]:
    """As `measure_curves`, for runs of an earlier release, which kept only `headline_curve`."""
    parts = {name: curves[..., at] for at, name in enumerate(curve_parts(scenario), 1)}
    return {scenario.world.headline: curves[..., 1:].sum(axis=2)} | parts


def _named(scenario: Scenario, curves: Floats) -> Measures:
    tallies = tuple(each.name for each in scenario.world.tallies)
    return Measures.of(curves[:, 0].astype(int), curves[:, 1:], len(scenario.agents), tallies)


def _by_agent(name: str, each: Floats, total: Floats) -> dict[str, Floats]:
    return {name: total} | {own_name(name, agent): own for agent, own in enumerate(each.T)}


def _ratio(part: Floats, whole: Floats) -> Floats:
    return np.asarray(np.divide(part, whole, out=np.full_like(part, np.nan), where=whole != 0))
