"""All of a simulation's value tables, stored together.

The store has one row for each table and state that has been seen, and a hash index to find it.
A state is a key of two 64-bit words, `low` and `high`.
"""

from collections.abc import Callable, Collection
from functools import cache
from typing import Any, TypeVar, cast

import numpy as np
from numpy.typing import NDArray

from sim.compiling.hooks import run_compiled
from sim.compiling.primitives import copy_row, lowest_bit, prefetch, refusal, signed, unsigned
from sim.engine.layout import FIXED, MAX_AGENTS, NONE, VIEW_BITS
from sim.engine.streams import GOLDEN
from sim.records.fields import Span, field, link
from sim.records.record import Record
from sim.support.errors import UserError
from sim.support.slicing import waited

Rows = NDArray[Any]
Result = TypeVar("Result")

# The columns of a row. From VALUES on, it has each action's value, and then for each action the
# step that last wrote the value, or 0.
TABLE, LOW, HIGH, VISITS, JOURNALED, VALUES = range(6)
_LOW_FACTOR, _HIGH_FACTOR = signed(GOLDEN), signed(0xC2B2AE3D27D4EB4F)  # large and odd
_FEWEST_SLOTS = 1 << 10
_SLOTS_PER_ROW = 4  # this makes collisions rare, and a slot is much smaller than a row
LARGE = 2**23  # bytes; copying more rows than this makes the window pause


class TablesFullError(UserError):
    """The tables have reached `memory_limit`. The simulation can go on if the limit is raised."""


class NoRoomError(BaseException):
    """A step needed more rows than were free. It will be undone, and run again with more room."""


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
    head = [("table", whole), ("key", whole, (2,)), ("visits", whole), ("journaled", whole)]
    return np.dtype([*head, ("values", np.float64, each_action), ("written", whole, each_action)])


class Tables(Record):
    """The store of rows. While `journaling`, a row is copied to the journal before it changes."""

    used: int = field(0)  # how many rows are in use
    action_count: int = field(0)
    journaling: bool = field(False, role=FIXED)
    journal_count: int = field(0)
    indexed: int = field(0)  # how many rows the index holds when `index_rows` is called
    wholes: Span[int] = link(np.int64, 2)  # the rows as integers, in the order first seen
    reals: Span[float] = link(np.float64, 2)  # the same bytes as floats
    slots: Span[int] = link(np.int32, 1)  # a hash index into the rows
    journal: Span[int] = link(np.int64, 2)  # old rows, each with its number under JOURNALED
    rows: Rows  # the same bytes with named columns, for Python
    past: list[NDArray[np.int64]] | None  # earlier journals for `take_back`; None keeps none

    def first_slot(self, table: int, low: int, high: int) -> int:
        """Return the slot at which the search for this state begins."""
        mixed = unsigned((low ^ (high ^ table << 8) * _HIGH_FACTOR) * _LOW_FACTOR)
        return signed(mixed >> unsigned(64 - lowest_bit(len(self.slots))))  # the highest bits

    def slot_of(self, table: int, low: int, high: int) -> int:
        """Return the slot that points to this state's row, or the empty slot where it belongs."""
        slots, wholes, slot = self.slots, self.wholes, self.first_slot(table, low, high)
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
        """Return this state's row, or NONE."""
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

    def prefetch_row(self, row: int) -> None:
        """Have the processor fetch a row's key and values. NONE does no harm."""
        count = self.action_count
        first = row * (VALUES + 2 * count)
        prefetch(self.wholes, first, 1)
        prefetch(self.wholes, first + VALUES + count - 1, 1)

    def back_up(self, row: int) -> None:
        """Copy a row to the journal, if one is open. Call this before changing the row."""
        if self.journaling and not self.wholes[row, JOURNALED]:
            entry = self.journal_count
            if entry == len(self.journal):
                _no_room()
            copy_row(self.journal, entry, self.wholes, row)
            self.journal[entry, JOURNALED] = row
            self.wholes[row, JOURNALED] = 1
            self.journal_count += 1

    def index_rows(self) -> None:
        """Make the index hold exactly the first `used` rows."""
        for row in range(self.indexed, self.used):
            self.slots[self._slot_of_row(row)] = row
        # Removing the newest first is safe, because no older row was placed behind a newer one.
        for row in range(self.indexed - 1, self.used - 1, -1):
            self.slots[self._slot_of_row(row)] = NONE

    def _slot_of_row(self, row: int) -> int:
        wholes = self.wholes
        return self.slot_of(wholes[row, TABLE], wholes[row, LOW], wholes[row, HIGH])


def build_tables(rows: Rows) -> Tables:
    """Return a store that holds a copy of `rows`."""
    return _run_slow(rows, lambda: _holding(_copied(rows, len(rows)), len(rows)), "Building")


def used_rows(tables: Tables) -> Rows:
    return tables.rows[: tables.used]


def visited_rows(tables: Tables) -> Rows:
    """Return the rows in which an agent has chosen, sorted by table and state."""
    rows = used_rows(tables)
    words = words_of(rows)
    chosen = np.flatnonzero(words[:, VISITS])
    order = np.lexsort([words[chosen, column] for column in (LOW, HIGH, TABLE)])
    return rows_at(tables, chosen[order])


def rows_at(tables: Tables, numbers: NDArray[np.intp]) -> Rows:
    return words_of(tables.rows)[numbers].view(tables.rows.dtype).reshape(-1)


def copy_tables(tables: Tables) -> Tables:
    """Return a copy. A large copy has spare rows, which take no memory until they are used."""
    rows = used_rows(tables)
    capacity = len(tables.rows if rows.nbytes > LARGE else rows)

    def copy() -> Tables:
        return _holding(_copied(rows, capacity), len(rows), np.array(tables.slots))

    return _run_slow(rows, copy, "Copying")


def tables_bytes(tables: Tables) -> int:
    return used_rows(tables).nbytes + np.asarray(tables.slots).nbytes


def make_room(tables: Tables, extra_rows: int, megabytes: int) -> None:
    """Grow the store until `extra_rows` more rows fit, or raise if that passes the limit."""
    needed, rows = tables.used + extra_rows, used_rows(tables)
    if needed <= len(tables.wholes):
        return
    most = megabytes * 2**20 // (rows.itemsize + _SLOTS_PER_ROW * 4)
    if needed > most:
        raise TablesFullError(
            f"The tables have filled their {megabytes:,} MB: the agents keep meeting new states, "
            "as Q-learning's full view grows exponentially with their number. "
            "Set view=own, use another learner or raise memory_limit."
        )
    room = min(most, 1 << needed.bit_length())
    # Go to the full capacity early, so that memory never holds two nearly full stores at once.
    capacity = most if rows.nbytes > LARGE and room > most // 8 else room

    def grow() -> None:
        stored = tables.rows if room <= len(tables.rows) else _copied(rows, capacity)
        _install(tables, stored, len(rows), room, np.asarray(tables.slots))

    _run_slow(rows, grow, "Growing")


def without_tables(tables: Tables, first_tables: Collection[int]) -> Tables:
    """Return a copy without the tables of the learner states that have these `first_table`s."""
    rows = used_rows(tables)

    def filtered() -> Tables:
        owners = [first >> VIEW_BITS for first in first_tables]
        kept = np.flatnonzero(~np.isin(rows["table"] >> VIEW_BITS, owners))
        stored = np.zeros(len(rows) + 1, rows.dtype)
        np.take(words_of(rows), kept, axis=0, out=words_of(stored[: len(kept)]), mode="clip")
        return _holding(stored, len(kept))

    return _run_slow(rows, filtered, "Clearing")


def words_of(rows: Rows) -> NDArray[np.int64]:
    # numpy copies plain numbers many times faster than records.
    return rows.view(np.int64).reshape(len(rows), rows.itemsize // 8)


def _run_slow(rows: Rows, work: Callable[[], Result], doing: str) -> Result:
    """Do some work on the rows, and let the window draw meanwhile if they are large."""
    return waited(work, f"{doing} the tables…") if rows.nbytes > LARGE else work()


def _copied(rows: Rows, capacity: int) -> Rows:
    stored = np.zeros(max(capacity, 1), rows.dtype)
    words_of(stored)[: len(rows)] = words_of(np.ascontiguousarray(rows))
    return stored


def _holding(stored: Rows, used: int, slots: NDArray[np.int32] | None = None) -> Tables:
    tables = Tables._over()
    tables.past = None
    _install(tables, stored, used, max(used, 1), slots)
    return tables


def _install(
    tables: Any, stored: Rows, used: int, room: int, slots: NDArray[np.int32] | None
) -> None:
    """Give `tables` the `stored` rows, of which the engine may fill the first `room`."""
    words = words_of(stored[:room])
    count = max(_FEWEST_SLOTS, 1 << (room * (_SLOTS_PER_ROW - 1)).bit_length())
    if slots is None or len(slots) < count:
        slots, draft = np.full(count, NONE, np.int32), Tables._over()
        draft.used, draft.wholes, draft.slots = used, cast(Any, words), cast(Any, slots)
        if used:
            run_compiled(draft, "index_rows")
    # This comes last, so that Ctrl+C during the slow work above leaves the old store intact.
    tables.rows, tables.wholes, tables.reals = stored, words, words.view(np.float64)
    tables.slots, tables.journal = slots, words[:1].copy()
    tables.used, tables.action_count = used, stored.dtype["values"].shape[0]
