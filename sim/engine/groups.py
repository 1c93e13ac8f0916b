"""A crowd's results by strategy, which stay true while its agents change their weights.

An agent's *group* is the first named stance that its weights match, or else one for all other
weights. An agent whose weights a strategy adapts may instead be in a group for that strategy.
A row has the size of each group in an episode, and then the total reward of each.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from sim.engine.curves import Floats
from sim.records.fields import Span


def stance_group(own: float, others: float, stances: Span[float]) -> int:
    """Return the number of the row of `stances` that has these weights, or else the next number."""
    for group in range(len(stances)):
        if stances[group, 0] == own and stances[group, 1] == others:
            return group
    return len(stances)


@dataclass(frozen=True)
class GroupRows:
    """Means per episode, with a row for each stretch of episodes and a column for each group."""

    episodes: NDArray[np.int64]  # how many episodes had ended by the end of each stretch
    names: Sequence[str]
    sizes: Floats
    rewards: Floats  # the group's total, unmixed

    @classmethod
    def of(cls, episodes: NDArray[np.int64], table: Floats, names: Sequence[str]) -> "GroupRows":
        return cls(episodes, names, table[:, : len(names)], table[:, len(names) :])
