"""A world's declarations say how its agents' parts of a measure add up."""

import numpy as np

from sim.engine.curves import Floats, Measures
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


def describe_mean(tally: Tally, measures: Measures) -> str:
    """Return the group's figure over all the episodes, as a caption shows it."""
    if tally.per:
        part, whole = (measures.parts(each).sum(keepdims=True) for each in (tally.name, tally.per))
        return f"{_ratio(part, whole).item():.0%}"
    mean = of_group(tally, measures).sum() / max(len(measures.episodes), 1)
    return f"{mean:.0%}" if tally.share else f"{mean:z.1f}".replace("-", "−")


def _ratio(part: Floats, whole: Floats) -> Floats:
    return np.asarray(np.divide(part, whole, out=np.zeros_like(part), where=whole != 0))
