"""A world's declarations say how its agents' parts of a measure add up."""

import numpy as np

from sim.engine.curves import Floats, Measures
from sim.running.simulation import FOREVER, Simulation
from sim.worlds.building import AnyWorld
from sim.worlds.declarations import Tally

_REWARD = Tally("reward", "reward", "{}'s reward")
_STEPS = Tally("steps", "steps")


def tally_named(world: AnyWorld, name: str) -> Tally | None:
    """Return a tally, taking the reward and the steps for two more."""
    return next((each for each in (*world.tallies, _REWARD, _STEPS) if each.name == name), None)


def headline_of(world: AnyWorld) -> Tally:
    return tally_named(world, world.headline) or _REWARD


def of_group(tally: Tally, measures: Measures) -> Floats:
    """Return the whole group's figure for each stretch of episodes."""
    parts = measures.parts(tally.name)
    whole: Floats = parts.mean(axis=1) if tally.share else parts.sum(axis=1)
    return _ratio(whole, measures.parts(tally.per).sum(axis=1)) if tally.per else whole


def mean_of(tally: Tally, measures: Measures) -> float:
    """Return the group's figure over all the episodes."""
    if tally.per:
        part, whole = (measures.parts(each).sum(keepdims=True) for each in (tally.name, tally.per))
        return float(_ratio(part, whole).item())
    return float(of_group(tally, measures).sum() / max(len(measures.episodes), 1))


def latest_result(simulation: Simulation, most: int = FOREVER) -> float:
    """Return the main measure over the last `outcome_episodes` episodes, or `most` of them."""
    return mean_of(headline_of(simulation.world), simulation.state.recent_episodes(most))


def describe_figure(tally: Tally, value: float, *, signed: bool = False) -> str:
    """Return a figure with the few digits that a caption shows."""
    sign, size = "+" * signed, abs(value)
    digits = 0 if size >= 100 else 2 if 0.005 <= size < 0.1 else 1
    form = f"{sign}z.0%" if tally.share or tally.per else f"{sign}z,.{digits}f"
    return format(value, form).replace("-", "−")


def _ratio(part: Floats, whole: Floats) -> Floats:
    return np.asarray(np.divide(part, whole, out=np.zeros_like(part), where=whole != 0))
