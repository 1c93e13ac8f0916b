"""Work that cannot be sliced goes through a waiter, with which a window can stay responsive."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any

from sim.support.slicing import Result

Waiter = Callable[[Callable[[], Any], str], Any]  # takes the work, and the words to show meanwhile

_waiter: ContextVar[Waiter] = ContextVar("waiter", default=lambda work, _: work())


@contextmanager
def waiting_through(waiter: Waiter) -> Iterator[None]:
    """Hand this thread's slow work to `waiter`, which may do it on another."""
    token = _waiter.set(waiter)
    try:
        yield
    finally:
        _waiter.reset(token)


def waited(work: Callable[[], Result], words: str = "") -> Result:
    result: Result = _waiter.get()(work, words)
    return result
