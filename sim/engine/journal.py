"""An undo log for the tables. It holds old rows, so steps can be undone without a full copy."""

from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np
from numpy.typing import NDArray

from sim.compiling.hooks import run_compiled
from sim.engine.tables import JOURNALED, Tables, words_of

_JOURNAL_ROWS = 1 << 14


def open_journal(tables: Tables, step_rows: int) -> None:
    """Start logging old rows, with room for at least two steps that each change `step_rows`."""
    size = max(_JOURNAL_ROWS, 2 * step_rows)
    if len(tables.journal) < size:
        tables.journal = np.empty((size, words_of(tables.rows).shape[1]), np.int64)
    tables.journaling = True


def changed_rows(tables: Tables) -> NDArray[np.int64]:
    """Return the present content of every row that is in the journal."""
    numbers = np.asarray(tables.journal)[: tables.journal_count, JOURNALED]
    return words_of(tables.rows).take(numbers, axis=0)


def close_journal(tables: Tables, *, undo: bool) -> None:
    """Stop logging. After an undo, newly added rows remain, but with no visits they do no harm."""
    old_rows, words = np.asarray(tables.journal)[: tables.journal_count], words_of(tables.rows)
    if undo:
        words[old_rows[:, JOURNALED]] = old_rows
    elif tables.past is not None:
        tables.past.append(old_rows.copy())
    words[old_rows[:, JOURNALED], JOURNALED] = 0
    tables.journaling, tables.journal_count = False, 0


@contextmanager
def changing(tables: Tables, row: int) -> Iterator[None]:
    """Let a row be changed from outside the engine, so that `take_back` undoes that too."""
    open_journal(tables, 1)
    try:
        tables.back_up(row)
        yield
    finally:
        close_journal(tables, undo=False)


def take_back(tables: Tables, used: int) -> None:
    """Undo every journal in `tables.past`, and drop all but the first `used` rows."""
    words = words_of(tables.rows)
    while tables.past:
        old_rows = tables.past.pop()
        numbers = old_rows[:, JOURNALED].copy()
        old_rows[:, JOURNALED] = 0
        words[numbers] = old_rows
    tables.indexed, tables.used = tables.used, used
    run_compiled(tables, "index_rows")
    words[used : tables.indexed] = 0
