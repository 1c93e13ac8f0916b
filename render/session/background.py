"""Long work goes on between frames, and can be dropped at any moment."""

from time import perf_counter

from sim.history.timeline import Job


class SlicedJob:
    """A sliced job runs on the drawing thread, for a few milliseconds a frame."""

    def __init__(self, label: str, job: Job[object]) -> None:
        self.label = label
        self.progress = 0.0
        self.done = False
        self._job = job

    def work(self, budget: float) -> None:
        began = perf_counter()
        deadline = began + budget
        self.done = True  # and it stays so if the job fails
        for progress in self._job:
            self.progress, now = progress, perf_counter()
            if now + (now - began) > deadline:  # another slice like the last would not fit
                self.done = False
                return
            began = now

    def cancel(self) -> None:
        self.done = True
        self._job.close()
