"""The names of a learner's tables, and their keys in another scenario."""

from typing import Any

import numpy as np

from sim.engine import layout
from sim.engine.layout import NONE
from sim.engine.tables import Rows, row_type, table_number, table_parts
from sim.learners.base import Learner
from sim.scenarios.scenario import Scenario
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


def carried_rows(rows: Rows, before: Scenario, after: Scenario) -> Rows:
    """Return those of `rows`, which come table by table, that fit another scenario."""
    parts: list[Any] = [np.zeros(0, row_type(after.world.action_count))]
    numbers, firsts = np.unique(rows["table"], return_index=True)
    for number, table in zip(numbers.tolist(), np.split(rows, firsts[1:]), strict=False):
        if (new := new_table_number(number, before, after)) != NONE:
            table["table"], views = new, (table_parts(each)[2] for each in (number, new))
            parts.append(rekeyed(table, before.world, after.world, *views))
    return np.concatenate(parts)


def new_table_number(number: int, before: Scenario, after: Scenario) -> int:
    """Return a table's number in another scenario, or NONE where its states mean something else."""
    learner, agent, view = table_parts(number)
    old = list(before.learners.values())[learner]
    new, worlds = after.learners[old.name], (before.world, after.world)
    views = {name: each for each, name in view_names(after.world, new.code).items()}
    found = views.get(view_names(before.world, old.code)[view], NONE)
    fits = found != NONE and agent < (1 if new.code.shared_tables else len(after.agents))
    if not fits or worlds[0].action_names != worlds[1].action_names:
        return NONE
    is_side_table = layout.FIRST_SIDE_VIEW <= view < layout.MADE_VIEW
    if new.code.tables != old.code.tables and not is_side_table:
        used = new.code.table_views(after.world, lambda name: after.value(name, agent, new.name))
        if found not in used:
            return NONE
    if view >= layout.FIRST_SIDE_VIEW:
        # A side table may be keyed by any view's states, which must then all have kept their keys.
        plans = [each.plan.sensing for each in worlds]
        fits = view == layout.MADE_VIEW or plans[0].packings() == plans[1].packings()
    else:
        fits = worlds[0].plan.sensing.can_rekey(view, worlds[1].plan.sensing, found)
    return table_number(list(after.learners).index(old.name), agent, found) if fits else NONE
