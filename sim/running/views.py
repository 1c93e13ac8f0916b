"""The names of a learner's tables, and their keys under another world's packing."""

import numpy as np

from sim.engine import layout
from sim.engine.tables import Rows
from sim.learners.base import Learner
from sim.worlds.building import AnyWorld


def view_names(world: AnyWorld, learner: type[Learner]) -> dict[int, str]:
    """Return the name of every view that a learner could have a table on, by its number."""
    return {
        **{view: task.name for view, task in enumerate(world.plan.tasks)},
        layout.FULL_VIEW: "full view",
        layout.OWN_VIEW: "own cell",
        layout.SELF_VIEW: "own condition",
        **{
            view: f"side table {name}"
            for view, name in enumerate(learner.side_tables, layout.FIRST_SIDE_VIEW)
        },
        layout.MADE_VIEW: "own state",
    }


def rekeyed(rows: Rows, old: AnyWorld, new: AnyWorld, old_view: int, new_view: int) -> Rows:
    """Return one table's rows under another packing, without states that it cannot hold."""
    if old_view >= layout.FIRST_SIDE_VIEW:
        return rows
    before, after = old.plan.sensing.packing(old_view), new.plan.sensing.packing(new_view)
    if before == after:
        return rows
    keys, held = np.zeros_like(rows["key"]), np.ones(len(rows), bool)
    for sense, (word, shift, mask, bias) in before.items():
        values = (rows["key"][:, word] >> shift & mask) - bias
        word, shift, mask, bias = after[sense]
        held &= (values + bias >= 0) & (values + bias <= mask)
        keys[:, word] |= values + bias << shift
    rows["key"] = keys
    return rows[held]
