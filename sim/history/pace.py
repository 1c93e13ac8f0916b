"""A compiled call cannot be interrupted, so long work goes in slices of a few milliseconds."""

from collections.abc import Iterator
from contextlib import contextmanager
from time import perf_counter

_SECONDS = 0.004
_MOST_STEPS = 50_000


class Pace:
    """A pace finds how many steps fill a slice, whether the learner is quick or slow."""

    def __init__(self, seconds: float | None = None) -> None:
        self._seconds, self._steps = seconds or _SECONDS, 64

    @contextmanager
    def slice(self) -> Iterator[int]:
        began = perf_counter()
        yield self._steps
        growth = min(self._seconds / max(perf_counter() - began, 1e-9), 8)
        self._steps = min(max(int(self._steps * growth), 8), _MOST_STEPS)
