"""The sampler decides which seeds to train next, and trains them in the background."""

import os
import traceback
from collections.abc import Sequence
from concurrent.futures import Future, wait
from contextlib import suppress
from threading import Lock
from weakref import WeakKeyDictionary, WeakSet

from render.seeds.pretrained import pretrained_agents, sampled_episodes
from sim.experiments.samples import Sample
from sim.scenarios.scenario import Scenario
from sim.support import pool
from sim.support.errors import UserError

_MOST_KEPT = 24
_MOST_THREADS = 4
_MOST_CELLS = 32 * 32  # On a larger map, each run's tables can fill the memory limit.


def is_large(scenario: Scenario) -> bool:
    has_tables = len(pretrained_agents(scenario)) < len(scenario.agents)
    return has_tables and scenario.map.width * scenario.map.height > _MOST_CELLS


class Sampler:
    def __init__(self) -> None:
        self._kept: list[Sample] = []  # The most recently used is last.
        self._wanted: WeakKeyDictionary[object, list[Sample]] = WeakKeyDictionary()
        self._waiting: WeakSet[object] = WeakSet()  # the askers that a person is waiting for
        self._read: WeakSet[Sample] = WeakSet()  # Their runs on disk have been read.
        # By sample and seed. None stands for the one job that reads from the disk.
        self._jobs: dict[tuple[Sample, int] | None, Future[None]] = {}
        self._lock = Lock()

    @property
    def busy(self) -> bool:
        with self._lock:
            return bool(self._jobs)

    def sample_of(self, set_up: Scenario) -> Sample:
        """Return the sample of a set-up, with any runs that were trained for it before."""
        known = (each for each in self._kept if each.scenario == set_up)
        sample = next(known, None) or Sample(set_up, sampled_episodes(set_up))
        self._kept = [*(each for each in self._kept[-_MOST_KEPT:] if each is not sample), sample]
        return sample

    def want(self, asker: object, samples: Sequence[Sample], *, waiting: bool = False) -> None:
        """Train these samples in place of the samples that `asker` wanted before.

        One core is left free for drawing, unless the caller is `waiting` for the samples.
        They then also go before all others.
        """
        with self._lock:
            self._wanted[asker] = list(samples)
            (self._waiting.add if waiting else self._waiting.discard)(asker)
            self._start_jobs()

    def wait(self, seconds: float | None = None) -> None:
        """Wait until nothing is training, or give the seeds in training this long to finish."""
        while True:
            with self._lock:
                jobs = list(self._jobs.values())
            wait(jobs, seconds)
            if seconds is not None or not jobs:
                return

    def stop(self) -> None:
        """Stop all training, until somebody asks again."""
        with self._lock:
            self._wanted.clear()

    def close(self) -> None:
        self.stop()
        self.wait(1)

    def _unfinished(self, *, awaited: bool = False) -> list[Sample]:
        wanted = (
            each
            for asker, samples in self._wanted.items()
            if asker in self._waiting or not awaited
            for each in samples
        )
        return [each for each in dict.fromkeys(wanted) if not (each.done or each.error)]

    def _start_jobs(self) -> None:
        """Look on the disk first. Then give each free thread a seed, so all samples fill evenly."""
        unread = [each for each in self._unfinished() if each not in self._read]
        if unread and None not in self._jobs:
            self._jobs[None] = pool.submit(self._read_kept, unread)
        awaited = self._unfinished(awaited=True)
        samples = [each for each in awaited or self._unfinished() if each in self._read]
        free = _thread_count(samples, bool(awaited)) - len(self._jobs)
        if free <= 0:
            return
        untrained = [
            (sample, seed)
            for sample in samples
            for finished in [{run.seed for run in sample.runs}]
            for seed in sample.seeds
            if seed not in finished and (sample, seed) not in self._jobs
        ]
        for job in sorted(untrained, key=lambda job: job[1] - job[0].first_seed)[:free]:
            self._jobs[job] = pool.submit(self._train, *job, low_priority=True)

    def _read_kept(self, samples: list[Sample]) -> None:
        for sample in samples:
            with suppress(Exception):  # Training will meet the same error, and report it.
                sample.read_kept()
        with self._lock:
            self._read.update(samples)
            del self._jobs[None]
            self._start_jobs()

    def _train(self, sample: Sample, seed: int) -> None:
        def wanted() -> bool:
            with self._lock:
                return any(sample in each for each in self._wanted.values()) and not sample.error

        try:
            sample.train(seed, wanted)
        except Exception as error:
            sample.error = f"Seed {seed} failed: {str(error) or 'there is too little memory.'}"
            if not isinstance(error, UserError | MemoryError):
                traceback.print_exc()  # This is a fault of ours, so keep the details.
        with self._lock:
            del self._jobs[sample, seed]
            self._start_jobs()


def _thread_count(samples: Sequence[Sample], awaited: bool) -> int:
    """Return how many seeds may train at once. Plain Python can use only one core."""
    scenarios = [each.scenario for each in samples]
    if any(is_large(each) or any(code.runs_plain for code in each.loaded) for each in scenarios):
        return 1
    cores = os.cpu_count() or 1
    return min(cores if awaited else max(cores - 1, 1), _MOST_THREADS)
