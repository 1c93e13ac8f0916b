"""Names a learner's tables, and converts them for another scenario.

A table's key packs the senses of one view into bits. Another map can need another packing.
"""

from typing import Any

import numpy as np

from sim.engine import layout
from sim.engine.layout import NONE
from sim.engine.tables import Rows, row_type, table_number, table_parts
from sim.learners.contract.base import Learner
from sim.scenarios.scenario import Scenario, WarmStart
from sim.worlds.contract.building import AnyWorld


def view_names(world: AnyWorld, learner: type[Learner]) -> dict[int, str]:
    """Return the name of every view that a learner could have a table on, by its number."""
    names = {view: task.name for view, task in enumerate(world.plan.tasks)}
    names |= {layout.FULL_VIEW: "full view", layout.OWN_VIEW: "own cell"}
    names[layout.SELF_VIEW] = "own condition"
    for view, name in enumerate(learner.side_tables, layout.FIRST_SIDE_VIEW):
        names[view] = f"side table {name}"
    return names | {layout.MADE_VIEW: "own values" if learner.tables == "none" else "own state"}


def _rekeyed(rows: Rows, old: AnyWorld, new: AnyWorld, old_view: int, new_view: int) -> Rows:
    """Pack a table's keys as the new world does. Drop the rows whose senses do not fit."""
    if old_view >= layout.FIRST_SIDE_VIEW:
        return rows
    before, after = old.plan.sensing.packing(old_view), new.plan.sensing.packing(new_view)
    if before == after:
        return rows
    keys, fits = np.zeros_like(rows["key"]), np.ones(len(rows), bool)
    for sense, (word, shift, mask, bias) in before.items():
        values = (rows["key"][:, word] >> shift & mask) - bias
        word, shift, mask, bias = after[sense]
        fits &= (values + bias >= 0) & (values + bias <= mask)
        keys[:, word] |= (values + bias) << shift
    rows["key"] = keys
    return rows[fits]


def carried_rows(rows: Rows, before: Scenario, after: Scenario) -> Rows:
    """Convert rows, sorted by table, for another scenario. Drop those that do not fit it."""
    parts: list[Any] = [np.zeros(0, row_type(after.world.action_count))]
    numbers, firsts = np.unique(rows["table"], return_index=True)
    for number, table in zip(numbers.tolist(), np.split(rows, firsts[1:]), strict=False):
        if (new := new_table_number(number, before, after)) != NONE:
            table["table"] = new
            old_view, new_view = table_parts(number)[2], table_parts(new)[2]
            parts.append(_rekeyed(table, before.world, after.world, old_view, new_view))
    return np.concatenate(parts)


def starting_rows(scenario: Scenario) -> Rows:
    """Return the rows that agents bring from their warm starts."""
    brought: dict[tuple[str, int], Rows] = {}
    for agent, start in scenario.starts.items():
        owner = 0 if scenario.learners[start.learner].code.shared_tables else agent
        if len(start.rows) and (start.learner, owner) not in brought:
            rows = owned_by(start, owner)
            brought[start.learner, owner] = carried_rows(rows, start.learned_in, scenario)
    return np.concatenate([np.zeros(0, row_type(scenario.world.action_count)), *brought.values()])


def owned_by(start: WarmStart, owner: int) -> Rows:
    """Return a copy of a warm start's rows for one agent. In a crowd, it can go to any seat."""
    rows = start.rows.copy()
    learners, _, views = table_parts(rows["table"])
    rows["table"] = table_number(learners, owner, views)
    return rows


def new_table_number(number: int, before: Scenario, after: Scenario) -> int:
    """Return a table's number in another scenario, or NONE if the table does not fit it."""
    learner, agent, view = table_parts(number)
    old = list(before.learners.values())[learner]
    new = after.learners[old.name]
    views = {name: each for each, name in view_names(after.world, new.code).items()}
    new_view = views.get(view_names(before.world, old.code)[view], NONE)
    fits = new_view != NONE and agent < (1 if new.code.shared_tables else len(after.agents))
    if not fits or before.world.action_names != after.world.action_names:
        return NONE
    senses = before.world.plan.sensing.senses
    names_agents = any(
        senses[key].agent for key in before.world.plan.sensing.views.get(view, senses)
    )
    if before.is_crowd != after.is_crowd and names_agents:  # A party then means another thing.
        return NONE
    is_side_table = layout.FIRST_SIDE_VIEW <= view < layout.MADE_VIEW
    if new.code.tables != old.code.tables and not is_side_table:
        used = new.code.table_views(after.world, lambda name: after.value(name, agent, new.name))
        if new_view not in used:
            return NONE
    old_sensing, new_sensing = before.world.plan.sensing, after.world.plan.sensing
    if is_side_table:
        # A side table may use the keys of any view, so every view must be packed as before.
        fits = old_sensing.packings() == new_sensing.packings()
    else:
        fits = view == layout.MADE_VIEW or old_sensing.can_rekey(view, new_sensing, new_view)
    return table_number(list(after.learners).index(old.name), agent, new_view) if fits else NONE
