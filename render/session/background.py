"""Long work goes on between frames, and can be dropped at any moment."""

from collections.abc import Iterator
from threading import Thread
from time import perf_counter

from sim.engine.curves import Measures
from sim.history.timeline import Job
from sim.support.errors import UserError


class SlicedJob:
    """A sliced job runs on the drawing thread, for a few milliseconds a frame."""

    def __init__(self, label: str, job: Job[object]) -> None:
        self.label = label
        self.progress = 0.0
        self.done = False
        self._job = job

    def work(self, budget: float) -> None:
        deadline = perf_counter() + budget
        self.done = True  # and it stays so if the job fails
        for progress in self._job:
            self.progress = progress
            if perf_counter() > deadline:
                self.done = False
                return

    def cancel(self) -> None:
        self.done = True
        self._job.close()


class Band:
    """A band gathers other seeds' curves on a thread, as the engine leaves the interpreter free."""

    def __init__(self, curves: Iterator[Measures | None]) -> None:
        self.curves: list[Measures] = []
        self.error: UserError | None = None
        self._wanted = True
        self._thread = Thread(target=self._gather, args=(curves,), daemon=True)
        self._thread.start()

    @property
    def busy(self) -> bool:
        return self._thread.is_alive()

    def cancel(self) -> None:
        self._wanted = False

    def _gather(self, curves: Iterator[Measures | None]) -> None:
        try:
            for curve in curves:
                if not self._wanted:
                    return
                if curve:
                    self.curves.append(curve)
        except UserError as error:
            self.error = error
