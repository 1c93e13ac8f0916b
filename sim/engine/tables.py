"""All of a simulation's value tables, as one store of the rows that were seen."""

import numpy as np

from sim.engine.compiled import entry_point, rule
from sim.engine.layout import (
    MAX_ACTIONS,
    MAX_AGENTS,
    NONE,
    VIEW_COUNT,
    Records,
    Tables,
    record_type,
)
from sim.engine.streams import GOLDEN
from sim.support.errors import UserError

ROW = record_type(
    [
        ("table", np.int64),
        ("key", np.int64, (2,)),
        ("values", np.float64, (MAX_ACTIONS,)),
        ("visits", np.int64),
        ("written", np.int64, (MAX_ACTIONS,)),  # the step that last wrote each value, or 0
    ]
)
VIEW_BITS = 4
_ANOTHER_ODD_NUMBER = np.uint64(0xC2B2AE3D27D4EB4F)
_FEWEST_SLOTS = 1 << 10
_SLOTS_PER_ROW = 4  # collisions are rare at this load, and a slot is small beside a row
_ROW_BYTES = ROW.itemsize + _SLOTS_PER_ROW * 4


class TablesFullError(UserError):
    """The tables have reached `memory_limit`. The simulation is whole, and can go on if raised."""


@rule
def view_of(first_view: int, table: int) -> int:
    """A learner's views follow one another, and go on from the last view to the first."""
    view = first_view + table
    return int(view - VIEW_COUNT if view >= VIEW_COUNT else view)


@rule
def table_number(learner: int, agent: int, view: int) -> int:
    return (learner * MAX_AGENTS + agent) << VIEW_BITS | view


@rule
def slot_of(tables: Tables, table: int, low: int, high: int) -> int:
    """The slot that points to this state's row, or the empty one that would."""
    mixed = np.uint64(low) * GOLDEN + np.uint64(high ^ table << 8) * _ANOTHER_ODD_NUMBER
    mixed = (mixed ^ (mixed >> np.uint64(32))) * GOLDEN
    last = len(tables.slots) - 1
    slot = int(np.int64(mixed >> np.uint64(32))) & last
    while tables.slots[slot] != NONE:
        row = tables.rows[tables.slots[slot]]
        if row.key[0] == low and row.table == table and row.key[1] == high:
            break
        slot = (slot + 1) & last
    return slot


@rule
def row_for(tables: Tables, table: int, low: int, high: int, initial_value: float) -> int:
    """This state's row, added if it is new. The engine has made sure that there is room."""
    slot = slot_of(tables, table, low, high)
    if tables.slots[slot] == NONE:
        row = tables.rows[tables.used[0]]
        row.table = table
        row.key[0] = low
        row.key[1] = high
        for action in range(MAX_ACTIONS):
            row.values[action] = initial_value
        tables.slots[slot] = tables.used[0]
        tables.used[0] += 1
    return int(tables.slots[slot])


@entry_point
def _index(tables: Tables) -> None:
    for number in range(tables.used[0]):
        row = tables.rows[number]
        tables.slots[slot_of(tables, row.table, row.key[0], row.key[1])] = number


def build_tables(rows: Records, capacity: int = 0) -> Tables:
    """A store that holds a copy of `rows`, with room for `capacity` rows in all."""
    capacity = max(capacity, len(rows))
    slot_count = max(_FEWEST_SLOTS, 1 << (capacity * _SLOTS_PER_ROW - 1).bit_length())
    tables = Tables(
        np.zeros(capacity, ROW),
        np.full(slot_count, NONE, np.int32),
        np.array([len(rows)], np.int64),
    )
    if len(rows):
        _copy_rows(rows, tables.rows)
        with np.errstate(over="ignore"):
            _index(tables)
    return tables


def used_rows(tables: Tables) -> Records:
    return tables.rows[: tables.used[0]]


def visited_rows(tables: Tables) -> Records:
    """The rows that count as content, in an order that does not depend on the storage."""
    rows = used_rows(tables)
    rows = rows[rows["visits"] > 0]
    return rows[np.lexsort((rows["key"][:, 0], rows["key"][:, 1], rows["table"]))]


def copy_tables(tables: Tables) -> Tables:
    """A copy without the spare room."""
    rows = np.empty(tables.used[0], ROW)
    _copy_rows(used_rows(tables), rows)
    return Tables(rows, tables.slots.copy(), tables.used.copy())


def with_room(tables: Tables, extra_rows: int, megabytes: int) -> Tables:
    needed = int(tables.used[0]) + extra_rows
    most = megabytes * 2**20 // _ROW_BYTES
    if needed > most:
        raise TablesFullError(
            f"The tables have filled their {megabytes:,} MB: the agents keep meeting new states, "
            "as Q-learning's full view grows exponentially with their number. "
            "Set view=own, use another learner or raise memory_limit."
        )
    indexed = len(tables.slots) // _SLOTS_PER_ROW
    if needed > indexed:
        return build_tables(used_rows(tables), min(most, 1 << needed.bit_length()))
    rows = np.zeros(min(most, indexed), ROW)
    _copy_rows(used_rows(tables), rows)
    return tables._replace(rows=rows)


def without_mind(tables: Tables, learner: int, agent: int) -> Tables:
    rows = used_rows(tables)
    owner = table_number(learner, agent, 0) >> VIEW_BITS
    return build_tables(rows[rows["table"] >> VIEW_BITS != owner])


def _copy_rows(source: Records, target: Records) -> None:
    # As bytes, since numpy copies records field by field, many times slower.
    target[: len(source)].view(np.uint8)[:] = source.view(np.uint8)
