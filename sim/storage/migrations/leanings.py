"""Reads the leanings of a run that kept them in its world: eight agents', and then the rules'."""

from collections.abc import Mapping
from typing import Any

from numpy.typing import NDArray

from sim.engine.layout import MAX_PARTIES

_OLD_FIELD = "_leanings"


def moved_leanings(
    world: Mapping[str, NDArray[Any]], agent_count: int
) -> dict[str, dict[str, NDArray[Any]]]:
    """Return the columns that today's files have in place of the world's old one, by part."""
    if (old := world.get(_OLD_FIELD)) is None:
        return {}
    leanings = old.reshape(MAX_PARTIES + 1)
    return {
        "world": {"_rules_leaning": leanings[MAX_PARTIES:]},
        "agents": {"_leaning": leanings[:MAX_PARTIES][:agent_count]},
    }
