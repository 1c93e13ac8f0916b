"""The sampler trains samples on threads, as the engine leaves the interpreter free."""

import os
import sys
import threading
from collections.abc import Sequence
from contextlib import suppress
from weakref import WeakKeyDictionary

from sim.experiments.samples import Sample
from sim.scenarios.scenario import Scenario
from sim.support.errors import UserError

_MOST_KEPT = 24
_MOST_THREADS = 4
_MOST_CELLS = 32 * 32  # on a larger map, each run's tables can fill the memory limit


def is_large(scenario: Scenario) -> bool:
    return scenario.map.width * scenario.map.height > _MOST_CELLS


class Sampler:
    def __init__(self) -> None:
        self._kept: list[Sample] = []  # the last asked for comes last
        self._wanted: WeakKeyDictionary[object, list[Sample]] = WeakKeyDictionary()
        self._under_way: set[tuple[Sample, int]] = set()
        self._threads: list[threading.Thread] = []
        self._lock = threading.Lock()

    @property
    def busy(self) -> bool:
        return bool(self._threads)

    def sample_of(self, set_up: Scenario) -> Sample:
        """Return a set-up's sample, with whatever runs it has from before."""
        known = (each for each in self._kept if each.scenario == set_up)
        sample = next(known, None) or Sample(set_up, set_up.episodes)
        self._kept = [*(each for each in self._kept[-_MOST_KEPT:] if each is not sample), sample]
        return sample

    def want(self, asker: object, samples: Sequence[Sample], *, waiting: bool = False) -> None:
        """Work on these in place of those that `asker` wanted before.

        One core is left for the frames, unless they are `waiting` for the samples.
        """
        with self._lock:
            self._wanted[asker] = list(samples)
            unfinished = self._unfinished()
            large = any(is_large(each.scenario) for each in unfinished)
            spare_cores = max((os.cpu_count() or 1) - (not waiting), 1)
            count = 1 if large else min(spare_cores, _MOST_THREADS)
            while len(self._threads) < min(count, len(self._jobs())):
                self._threads.append(threading.Thread(target=self._work, daemon=True))
                self._threads[-1].start()

    def wait(self, seconds: float | None = None) -> None:
        for thread in self._threads[:]:
            thread.join(seconds)

    def close(self) -> None:
        with self._lock:
            self._wanted.clear()
        self.wait(1)

    def _unfinished(self) -> list[Sample]:
        wanted = (each for samples in self._wanted.values() for each in samples)
        return [each for each in dict.fromkeys(wanted) if not (each.done or each.error)]

    def _jobs(self) -> list[tuple[Sample, int]]:
        """Return the runs that nobody has begun, so that all samples fill at one pace."""
        jobs = [
            (place, sample, seed)
            for sample in self._unfinished()
            for finished in [{run.seed for run in sample.runs}]
            for place, seed in enumerate(sample.seeds)
            if seed not in finished and (sample, seed) not in self._under_way
        ]
        return [(sample, seed) for _, sample, seed in sorted(jobs, key=lambda job: job[0])]

    def _work(self) -> None:
        if sys.platform == "linux":  # where a thread has a priority of its own
            with suppress(OSError):
                os.setpriority(os.PRIO_PROCESS, threading.get_native_id(), 10)
        while job := self._take_job():
            try:
                self._train(*job)
            finally:
                self._under_way.discard(job)

    def _take_job(self) -> tuple[Sample, int] | None:
        with self._lock:
            if jobs := self._jobs():
                self._under_way.add(jobs[0])
                return jobs[0]
            self._threads.remove(threading.current_thread())
            return None

    def _train(self, sample: Sample, seed: int) -> None:
        def wanted() -> bool:
            with self._lock:
                return sample in self._unfinished()

        try:
            sample.train(seed, wanted)
        except (UserError, MemoryError) as error:
            sample.error = f"Seed {seed} failed: {str(error) or 'there is too little memory.'}"
