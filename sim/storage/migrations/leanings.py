"""Reads the leanings of a run that kept them in its world: eight agents', and then the rules'."""

from sim.engine.layout import MAX_PARTIES
from sim.storage.state_checks import require
from sim.storage.stored_state import Columns, StoredState

_OLD_FIELD = "_leanings"


def with_leanings_moved(stored: StoredState) -> StoredState:
    """Return a state that has its leanings where today's files have them."""
    if (old := (stored.read_part("world") or {}).get(_OLD_FIELD)) is None:
        return stored
    require(old.shape == (1, MAX_PARTIES + 1), "leanings")

    def read_part(name: str) -> Columns | None:
        columns = stored.read_part(name)
        if columns and name == "world":
            return columns | {"_rules_leaning": old[:, MAX_PARTIES]}
        if columns and name == "agents":
            return columns | {"_leaning": old[0, : min(len(columns["cell"]), MAX_PARTIES)]}
        return columns

    return stored._replace(read_part=read_part)
