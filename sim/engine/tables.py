"""All of a simulation's value tables, as one store of the rows that were seen."""

from collections.abc import Callable, Collection
from functools import cache
from typing import Any, cast

import numpy as np
from numpy.typing import NDArray

from sim.compiling.fields import Span, field, link
from sim.compiling.hooks import run_compiled
from sim.compiling.primitives import copy_row, refusal, signed, unsigned
from sim.compiling.records import Record
from sim.engine.layout import FIXED, MAX_AGENTS, NONE, VIEW_BITS
from sim.engine.streams import GOLDEN
from sim.support.errors import UserError
from sim.support.waiting import Result, waited

Rows = NDArray[Any]

# A row's columns. Its values come last, and then the step that last wrote each, or 0.
TABLE, LOW, HIGH, VISITS, KEPT, VALUES = range(6)
_LOW_FACTOR, _HIGH_FACTOR = signed(GOLDEN), signed(0xC2B2AE3D27D4EB4F)  # large and odd
_FEWEST_SLOTS = 1 << 10
_SLOTS_PER_ROW = 4  # collisions are rare at this load, and a slot is small beside a row
LARGE = 2**23  # bytes of rows: with more, a copy is felt in the window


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
    """While it is `guarded`, a row goes into the journal before it first changes."""

    used: int = field(0)
    action_count: int = field(0)
    guarded: bool = field(False, role=FIXED)
    kept_count: int = field(0)
    indexed: int = field(0)  # the rows in the index, as `index_rows` is called
    wholes: Span[int] = link(np.int64, 2)  # the rows, in the order first seen
    reals: Span[float] = link(np.float64, 2)  # the same bytes
    slots: Span[int] = link(np.int32, 1)  # a hash index into the rows
    journal: Span[int] = link(np.int64, 2)  # old rows, each with its number under KEPT
    rows: Rows
    past: list[NDArray[np.int64]] | None  # the journals since some step, if they are wanted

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
        """Make the index hold the first `used` rows. No row has had to probe past a newer one."""
        for row in range(self.indexed, self.used):
            self.slots[self._slot_of_row(row)] = row
        for row in range(self.indexed - 1, self.used - 1, -1):
            self.slots[self._slot_of_row(row)] = NONE

    def _slot_of_row(self, row: int) -> int:
        wholes = self.wholes
        return self.slot_of(wholes[row, TABLE], wholes[row, LOW], wholes[row, HIGH])


def build_tables(rows: Rows) -> Tables:
    """Return a store that holds a copy of `rows`."""
    return _heavy(rows, lambda: _holding(_copied(rows, len(rows)), len(rows)), "Building")


def used_rows(tables: Tables) -> Rows:
    return tables.rows[: tables.used]


def visited_rows(tables: Tables) -> Rows:
    """Return the rows that count as content, in an order that does not depend on the storage."""
    rows = used_rows(tables)
    words = words_of(rows)
    chosen = np.flatnonzero(words[:, VISITS])
    order = np.lexsort([words[chosen, column] for column in (LOW, HIGH, TABLE)])
    return rows_at(tables, chosen[order])


def rows_at(tables: Tables, numbers: NDArray[np.intp]) -> Rows:
    return words_of(tables.rows)[numbers].view(tables.rows.dtype).reshape(-1)


def copy_tables(tables: Tables) -> Tables:
    """Return a copy. A large one has spare rows, which take no memory until they are used."""
    rows = used_rows(tables)
    capacity = len(tables.rows if rows.nbytes > LARGE else rows)

    def copy() -> Tables:
        return _holding(_copied(rows, capacity), len(rows), np.array(tables.slots))

    return _heavy(rows, copy, "Copying")


def tables_bytes(tables: Tables) -> int:
    return used_rows(tables).nbytes + np.asarray(tables.slots).nbytes


def make_room(tables: Tables, extra_rows: int, megabytes: int) -> None:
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
    # The last move comes early, so that two nearly full stores never lie side by side.
    capacity = most if rows.nbytes > LARGE and room > most // 8 else room

    def grow() -> None:
        stored = tables.rows if room <= len(tables.rows) else _copied(rows, capacity)
        _install(tables, stored, len(rows), room, np.asarray(tables.slots))

    _heavy(rows, grow, "Growing")


def without_tables(tables: Tables, first_tables: Collection[int]) -> Tables:
    """Return a store without the tables of some agents' learners."""
    rows = used_rows(tables)

    def sift() -> Tables:
        owners = [first >> VIEW_BITS for first in first_tables]
        kept = np.flatnonzero(~np.isin(rows["table"] >> VIEW_BITS, owners))
        stored = np.zeros(len(rows) + 1, rows.dtype)
        np.take(words_of(rows), kept, axis=0, out=words_of(stored[: len(kept)]), mode="clip")
        return _holding(stored, len(kept))

    return _heavy(rows, sift, "Clearing")


def words_of(rows: Rows) -> NDArray[np.int64]:
    # numpy copies plain numbers many times faster than records.
    return rows.view(np.int64).reshape(len(rows), rows.itemsize // 8)


def _heavy(rows: Rows, work: Callable[[], Result], doing: str) -> Result:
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
    """Let the engine fill `room` of the rows. They are indexed anew unless `slots` will do."""
    words = words_of(stored[:room])
    count = max(_FEWEST_SLOTS, 1 << (room * (_SLOTS_PER_ROW - 1)).bit_length())
    if slots is None or len(slots) < count:
        slots, draft = np.full(count, NONE, np.int32), Tables._over()
        draft.used, draft.wholes, draft.slots = used, cast(Any, words), cast(Any, slots)
        if used:
            run_compiled(draft, "index_rows")
    # Last, so that Ctrl+C during the long work above leaves the old store whole.
    tables.rows, tables.wholes, tables.reals = stored, words, words.view(np.float64)
    tables.slots, tables.journal = slots, words[:1].copy()
    tables.used, tables.action_count = used, stored.dtype["values"].shape[0]
