"""The sampler decides which seeds to train next, and trains them in the background."""

import os
import traceback
from collections.abc import Sequence
from concurrent.futures import Future, wait
from threading import Lock
from weakref import WeakKeyDictionary

from sim.experiments.samples import Sample
from sim.scenarios.scenario import Scenario
from sim.support import pool
from sim.support.errors import UserError

_MOST_KEPT = 24
_MOST_THREADS = 4
_MOST_CELLS = 32 * 32  # On a larger map, each run's tables can fill the memory limit.


def is_large(scenario: Scenario) -> bool:
    return scenario.map.width * scenario.map.height > _MOST_CELLS


class Sampler:
    def __init__(self) -> None:
        self._kept: list[Sample] = []  # The most recently used is last.
        self._wanted: WeakKeyDictionary[object, list[Sample]] = WeakKeyDictionary()
        self._training: dict[tuple[Sample, int], Future[None]] = {}  # by sample and seed
        self._threads = 1  # how many seeds may train at once
        self._lock = Lock()

    @property
    def busy(self) -> bool:
        with self._lock:
            return bool(self._training)

    def sample_of(self, set_up: Scenario) -> Sample:
        """Return the sample of a set-up, with any runs that were trained for it before."""
        known = (each for each in self._kept if each.scenario == set_up)
        sample = next(known, None) or Sample(set_up, set_up.episodes)
        self._kept = [*(each for each in self._kept[-_MOST_KEPT:] if each is not sample), sample]
        return sample

    def want(self, asker: object, samples: Sequence[Sample], *, waiting: bool = False) -> None:
        """Train these samples in place of the samples that `asker` wanted before.

        One core is left free for drawing, unless the caller is `waiting` for the samples.
        """
        cores = os.cpu_count() or 1
        with self._lock:
            self._wanted[asker] = list(samples)
            self._threads = min(cores if waiting else max(cores - 1, 1), _MOST_THREADS)
            self._start_seeds()

    def wait(self, seconds: float | None = None) -> None:
        """Wait until nothing is training, or give the seeds in training this long to finish."""
        while True:
            with self._lock:
                training = list(self._training.values())
            wait(training, seconds)
            if seconds is not None or not training:
                return

    def close(self) -> None:
        with self._lock:
            self._wanted.clear()
        self.wait(1)

    def _unfinished(self) -> list[Sample]:
        wanted = (each for samples in self._wanted.values() for each in samples)
        return [each for each in dict.fromkeys(wanted) if not (each.done or each.error)]

    def _start_seeds(self) -> None:
        """Give each free thread a seed, so that all samples fill at the same pace."""
        samples = self._unfinished()
        threads = 1 if any(is_large(each.scenario) for each in samples) else self._threads
        untrained = [
            (place, sample, seed)
            for sample in samples
            for finished in [{run.seed for run in sample.runs}]
            for place, seed in enumerate(sample.seeds)
            if seed not in finished and (sample, seed) not in self._training
        ]
        for _, sample, seed in sorted(untrained, key=lambda each: each[0]):
            if len(self._training) >= threads:
                break
            self._training[sample, seed] = pool.submit(self._train, sample, seed, low_priority=True)

    def _train(self, sample: Sample, seed: int) -> None:
        def wanted() -> bool:
            with self._lock:
                return sample in self._unfinished()

        try:
            sample.train(seed, wanted)
        except Exception as error:
            sample.error = f"Seed {seed} failed: {str(error) or 'there is too little memory.'}"
            if not isinstance(error, UserError | MemoryError):
                traceback.print_exc()  # This is a fault of ours, so keep the details.
        with self._lock:
            del self._training[sample, seed]
            self._start_seeds()
