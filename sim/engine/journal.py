"""The journal keeps rows as they were, so that steps can be taken back without a copy."""

from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np
from numpy.typing import NDArray

from sim.compiling.hooks import run_compiled
from sim.engine.tables import KEPT, Tables, words_of

_JOURNAL_ROWS = 1 << 14


def open_journal(tables: Tables, step_rows: int) -> None:
    """Start keeping old rows, with room for some steps of `step_rows` each."""
    size = max(_JOURNAL_ROWS, 2 * step_rows)
    if len(tables.journal) < size:
        tables.journal = np.empty((size, words_of(tables.rows).shape[1]), np.int64)
    tables.guarded = True


def changed_rows(tables: Tables) -> NDArray[np.int64]:
    """Return the rows that have been kept since the journal was opened, as they are now."""
    numbers = np.asarray(tables.journal)[: tables.kept_count, KEPT]
    return words_of(tables.rows).take(numbers, axis=0)


def close_journal(tables: Tables, *, undo: bool) -> None:
    """Stop keeping old rows. Those that an undone step added may stay, as they have no visits."""
    kept, words = np.asarray(tables.journal)[: tables.kept_count], words_of(tables.rows)
    if undo:
        words[kept[:, KEPT]] = kept
    elif tables.past is not None:
        tables.past.append(kept.copy())
    words[kept[:, KEPT], KEPT] = 0
    tables.guarded, tables.kept_count = False, 0


@contextmanager
def changing(tables: Tables, row: int) -> Iterator[None]:
    """Let a row be changed from outside the engine, so that `take_back` undoes that too."""
    open_journal(tables, 1)
    try:
        tables.keep(row)
        yield
    finally:
        close_journal(tables, undo=False)


def take_back(tables: Tables, used: int) -> None:
    """Put the tables back as they were when their `past` began, with `used` rows."""
    words = words_of(tables.rows)
    while tables.past:
        kept = tables.past.pop()
        numbers = kept[:, KEPT].copy()
        kept[:, KEPT] = 0
        words[numbers] = kept
    tables.indexed, tables.used = tables.used, used
    run_compiled(tables, "index_rows")
    words[used : tables.indexed] = 0
