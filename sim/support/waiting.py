"""Runs slow work that cannot be cut into slices, such as a compile or a large copy.

By default the work is simply called. A window installs a waiter, which keeps drawing meanwhile.
"""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any, TypeVar

Result = TypeVar("Result")
Waiter = Callable[[Callable[[], Any], str], Any]  # takes the work, and the words to show meanwhile

_waiter: ContextVar[Waiter] = ContextVar("waiter", default=lambda work, _: work())


@contextmanager
def waiting_through(waiter: Waiter) -> Iterator[None]:
    """Give this thread's slow work to `waiter`, which may run the work on another thread."""
    token = _waiter.set(waiter)
    try:
        yield
    finally:
        _waiter.reset(token)


def waited(work: Callable[[], Result], words: str = "") -> Result:
    """Do the work and return its result. A window shows `words` while it waits."""
    result: Result = _waiter.get()(work, words)
    return result
