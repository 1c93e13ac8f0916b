"""Writes the `[agents]` tables of a scenario's document. A crowd's share an `[agents.all]`."""

from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Any

from sim.engine.layout import AGENT_NAMES, is_crowd
from sim.plugins.mixes import mix_text

ALL = "all"
MIXED_KEYS = ("learner", "strategy")  # In `[agents.all]`, these can be mixes by counts.


def agent_tables(tables: Sequence[Mapping[str, Any]]) -> dict[str, Any]:
    """Return the tables by name, given each agent's whole table.

    Those of up to eight agents are not shortened, as stored results are found by their hash.
    """
    if not is_crowd(len(tables)):
        return dict(zip(AGENT_NAMES, tables, strict=False))
    shared = {}
    # An agent's own table cannot take a key away, so only the keys that all have are shared.
    for key in (key for key in tables[0] if all(key in table for table in tables)):
        values = [table[key] for table in tables]
        shared[key] = mix_text(values) if key in MIXED_KEYS else Counter(values).most_common()[0][0]

    def is_shared(key: str, value: object) -> bool:
        return key in shared and (key in MIXED_KEYS or value == shared[key])

    rest = (dict(item for item in table.items() if not is_shared(*item)) for table in tables)
    return {ALL: shared} | {name: own for name, own in zip(AGENT_NAMES, rest, strict=False) if own}
