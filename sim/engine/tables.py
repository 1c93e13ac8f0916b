"""All of a simulation's value tables, as one store of the rows that were seen."""

from functools import cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from sim.compiling.fields import Span, field, link
from sim.compiling.hooks import run_compiled
from sim.compiling.primitives import copy_row, refusal, signed, unsigned
from sim.compiling.records import Record
from sim.engine.layout import FIXED, MAX_AGENTS, NONE, VIEW_BITS
from sim.engine.streams import GOLDEN
from sim.support.errors import UserError

Rows = NDArray[Any]

# A row's columns. Its values come last, and then the step that last wrote each, or 0.
TABLE, LOW, HIGH, VISITS, KEPT, VALUES = range(6)
_LOW_FACTOR, _HIGH_FACTOR = signed(GOLDEN), signed(0xC2B2AE3D27D4EB4F)  # large and odd
_FEWEST_SLOTS = 1 << 10
_SLOTS_PER_ROW = 4  # collisions are rare at this load, and a slot is small beside a row
_JOURNAL_ROWS = 1 << 14


class TablesFullError(UserError):
    """The tables have reached `memory_limit`. The simulation is whole, and can go on if raised."""


class NoRoomError(BaseException):
    """A step wrote more rows than there was room for. It is taken back and run with more."""


@refusal
def _no_room() -> None:
    raise NoRoomError


def table_number(learner: int, agent: int, view: int) -> int:
    return (learner * MAX_AGENTS + agent) << VIEW_BITS | view


def table_parts(number: Any) -> tuple[Any, Any, Any]:
    """Return the learner, the agent and the view of a table's number, or of an array of them."""
    return *divmod(number >> VIEW_BITS, MAX_AGENTS), number & (1 << VIEW_BITS) - 1


@cache
def row_type(action_count: int) -> np.dtype[Any]:
    whole, each_action = np.int64, (action_count,)
    head = [("table", whole), ("key", whole, (2,)), ("visits", whole), ("kept", whole)]
    return np.dtype([*head, ("values", np.float64, each_action), ("written", whole, each_action)])


class Tables(Record):
    """While users' code runs, a row goes into the journal before it first changes."""

    used: int = field(0)
    action_count: int = field(0)
    guarded: bool = field(False, role=FIXED)
    kept_count: int = field(0)
    wholes: Span[int] = link(np.int64, 2)  # the rows, in the order first seen
    reals: Span[float] = link(np.float64, 2)  # the same bytes
    slots: Span[int] = link(np.int32, 1)  # a hash index into the rows
    journal: Span[int] = link(np.int64, 2)  # old rows, each with its number under KEPT
    rows: Rows

    def slot_of(self, table: int, low: int, high: int) -> int:
        """Return the slot that points to this state's row, or the empty one that would."""
        mixed = unsigned(low * _LOW_FACTOR ^ (high ^ table << 8) * _HIGH_FACTOR)
        slots, wholes = self.slots, self.wholes
        slot = signed((mixed ^ mixed >> 32) * GOLDEN >> 32) & len(slots) - 1
        while slots[slot] != NONE:
            row = slots[slot]
            if (
                wholes[row, LOW] == low
                and wholes[row, TABLE] == table
                and wholes[row, HIGH] == high
            ):
                break
            slot = slot + 1 & len(slots) - 1
        return slot

    def find(self, table: int, low: int, high: int) -> int:
        return self.slots[self.slot_of(table, low, high)]

    def row_for(self, table: int, low: int, high: int, initial_value: float) -> int:
        """Return this state's row, which is added if it is new."""
        slot = self.slot_of(table, low, high)
        row = self.slots[slot]
        if row == NONE:
            row, wholes = self.used, self.wholes
            if row == len(wholes):
                _no_room()
            wholes[row, TABLE], wholes[row, LOW], wholes[row, HIGH] = table, low, high
            for action in range(self.action_count):
                self.reals[row, VALUES + action] = initial_value
            self.slots[slot] = row
            self.used += 1
        return row

    def keep(self, row: int) -> None:
        """Call this before changing a row."""
        if self.guarded and not self.wholes[row, KEPT]:
            entry = self.kept_count
            if entry == len(self.journal):
                _no_room()
            copy_row(self.journal, entry, self.wholes, row)
            self.journal[entry, KEPT] = row
            self.wholes[row, KEPT] = 1
            self.kept_count += 1

    def index_rows(self) -> None:
        for row in range(self.used):
            table, low, high = (
                self.wholes[row, TABLE],
                self.wholes[row, LOW],
                self.wholes[row, HIGH],
            )
            self.slots[self.slot_of(table, low, high)] = row


def build_tables(rows: Rows, capacity: int = 0) -> Tables:
    """Return a store that holds a copy of `rows`, with room for `capacity` rows in all."""
    tables = Tables._over()
    _fill(tables, rows, max(capacity, len(rows)))
    return tables


def used_rows(tables: Tables) -> Rows:
    return tables.rows[: tables.used]


def visited_rows(tables: Tables) -> Rows:
    """Return the rows that count as content, in an order that does not depend on the storage."""
    rows = used_rows(tables)
    words = _words(rows)
    chosen = np.flatnonzero(words[:, VISITS])
    order = np.lexsort([words[chosen, column] for column in (LOW, HIGH, TABLE)])
    return words[chosen[order]].view(rows.dtype).reshape(-1)


def copy_tables(tables: Tables) -> Tables:
    """Return a copy without the spare room."""
    twin = Tables._over()
    _fill(twin, used_rows(tables), tables.used, np.array(tables.slots))
    return twin


def tables_bytes(tables: Tables) -> int:
    return tables.rows.nbytes + np.asarray(tables.slots).nbytes


def make_room(tables: Tables, extra_rows: int, megabytes: int) -> None:
    needed = tables.used + extra_rows
    if needed <= len(tables.rows):
        return
    most = megabytes * 2**20 // (tables.rows.itemsize + _SLOTS_PER_ROW * 4)
    if needed > most:
        raise TablesFullError(
            f"The tables have filled their {megabytes:,} MB: the agents keep meeting new states, "
            "as Q-learning's full view grows exponentially with their number. "
            "Set view=own, use another learner or raise memory_limit."
        )
    indexed = len(tables.slots) // _SLOTS_PER_ROW
    if needed > indexed:
        _fill(tables, used_rows(tables), min(most, 1 << needed.bit_length()))
    else:
        _fill(tables, used_rows(tables), min(most, indexed), np.asarray(tables.slots))


def without_tables(tables: Tables, first_table: int) -> Tables:
    """Return a store without the tables of one agent's learner."""
    rows = used_rows(tables)
    return build_tables(rows[rows["table"] >> VIEW_BITS != first_table >> VIEW_BITS])


def open_journal(tables: Tables, step_rows: int) -> None:
    """Start keeping old rows, with room for some steps of `step_rows` each."""
    size = max(_JOURNAL_ROWS, 2 * step_rows)
    if len(tables.journal) < size:
        tables.journal = np.empty((size, _words(tables.rows).shape[1]), np.int64)
    tables.guarded = True


def close_journal(tables: Tables, *, undo: bool) -> None:
    """Stop keeping old rows. Those that an undone step added may stay, as they have no visits."""
    kept, words = np.asarray(tables.journal)[: tables.kept_count], _words(tables.rows)
    if undo:
        words[kept[:, KEPT]] = kept
    words[kept[:, KEPT], KEPT] = 0
    tables.guarded, tables.kept_count = False, 0


def _words(rows: Rows) -> NDArray[np.int64]:
    # numpy copies plain numbers many times faster than records.
    return rows.view(np.int64).reshape(len(rows), rows.itemsize // 8)


def _fill(tables: Any, rows: Rows, capacity: int, slots: NDArray[np.int32] | None = None) -> None:
    stored = np.zeros(max(capacity, 1), rows.dtype)
    words = _words(stored)
    words[: len(rows)] = _words(np.ascontiguousarray(rows))
    if slots is None:
        count = max(_FEWEST_SLOTS, 1 << (capacity * _SLOTS_PER_ROW - 1).bit_length())
        slots, draft = np.full(count, NONE, np.int32), type(tables)._over()
        draft.used, draft.wholes, draft.slots = len(rows), words, slots
        if len(rows):
            run_compiled(draft, "index_rows")
    # Last, so that Ctrl+C during the long work above leaves the old store whole.
    tables.rows, tables.wholes, tables.reals = stored, words, words.view(np.float64)
    tables.slots, tables.journal = slots, words[:1].copy()
    tables.used, tables.action_count = len(rows), rows.dtype["values"].shape[0]
