"""Long work is done in short slices, so that a window can draw between them.

A job is a generator. After each slice it yields its progress, from 0 to 1, and at the end it
returns its result. A job changes nothing that others can see until its last slice, so dropping a
job cancels it. A function that returns a job has a name that ends in -ing, such as `seeking`.
"""

from collections.abc import Callable, Generator, Iterable, Iterator
from contextlib import closing, contextmanager
from contextvars import ContextVar
from time import perf_counter
from typing import Any, Generic, TypeVar

Result = TypeVar("Result")
Job = Generator[float, None, Result]

SLICE_SECONDS = 0.004
# One step of a large crowd can fill a slice.
_FIRST_STEPS, _FEWEST_STEPS, _MOST_STEPS = 4, 1, 50_000
_MOST_GROWTH = 8  # from one slice to the next
Waiter = Callable[[Callable[[], Any], str], Any]  # takes the work, and the words to show meanwhile

_waiter: ContextVar[Waiter] = ContextVar("waiter", default=lambda work, _: work())


class SliceSizer:
    """Finds how many steps fill a slice of time, whether the steps are quick or slow.

    A compiled call cannot be interrupted, so the number of steps must be chosen before the call.
    """

    def __init__(self, seconds: float | None = None) -> None:
        self._seconds = seconds or SLICE_SECONDS
        self._steps = _FIRST_STEPS

    @contextmanager
    def slice(self) -> Iterator[int]:
        """Give the number of steps to take now, and time them to size the next slice."""
        began = perf_counter()
        yield self._steps
        growth = min(self._seconds / max(perf_counter() - began, 1e-9), _MOST_GROWTH)
        self._steps = min(max(int(self._steps * growth), _FEWEST_STEPS), _MOST_STEPS)


# Running a job


def finish(job: Job[Result], report: Callable[[float], object] = lambda progress: None) -> Result:
    """Run a job to its end and return its result. `report` gets the progress after each slice."""
    with closing(job):
        while True:
            try:
                progress = next(job)
            except StopIteration as end:
                result: Result = end.value
                return result
            report(progress)


class SlicedJob(Generic[Result]):
    """Runs a job a little at a time, such as between frames, and keeps its progress and result."""

    def __init__(self, job: Job[Result], label: str = "") -> None:
        self.label = label  # to show beside the progress
        self.progress = 0.0
        self.done = False  # The job has ended, failed or been cancelled.
        self.result: Result | None = None
        self._job = job

    def work(self, seconds: float) -> bool:
        """Run one slice, and more while they fit in `seconds`. Return whether the job is done.

        An error in the job ends the job, and is raised from here.
        """
        began = perf_counter()
        deadline = began + seconds
        while not self.done:
            try:
                self.progress = next(self._job)
            except StopIteration as end:
                self.done, self.result = True, end.value
            except BaseException:
                self.done = True
                raise
            now = perf_counter()
            if now + (now - began) > deadline:  # Another slice like the last would not fit.
                break
            began = now
        return self.done

    def cancel(self) -> None:
        self.done = True
        self._job.close()


# Running a job inside another job


def scaled(job: Job[Result], start: float, end: float) -> Job[Result]:
    """Run a job as a part of another job, whose progress goes from `start` to `end` meanwhile."""
    with closing(job):
        while True:
            try:
                progress = next(job)
            except StopIteration as stop:
                result: Result = stop.value
                return result
            yield start + (end - start) * progress


def silently(job: Job[Result], progress: float = 0.0) -> Job[Result]:
    """Run a job as a small part of another job, whose progress stays at `progress` meanwhile."""
    return scaled(job, progress, progress)


def part_of(job: Job[Result], number: int, parts: int) -> Job[Result]:
    """Run a job as one of the equal `parts` of another job. The first part has the number 0."""
    return scaled(job, number / parts, (number + 1) / parts)


def chained(jobs: Iterable[Job[Result]]) -> Job[list[Result]]:
    """Run jobs one after another, as equal parts of one job, and return their results."""
    parts, results = list(jobs), []
    for number, job in enumerate(parts):
        results.append((yield from part_of(job, number, len(parts))))
    return results


# Work that cannot be cut into slices, such as a compile or a large copy. By default it is simply
# called. A window installs a waiter, which keeps drawing meanwhile.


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
