"""Where runs are trained: in this process, on this machine's cores, or on a Dask cluster."""

import os
import signal
import threading
import time
import warnings
from collections.abc import Callable, Generator, Iterator, Sequence
from concurrent.futures import BrokenExecutor, CancelledError
from contextlib import closing, contextmanager
from typing import Any, NamedTuple

import joblib

from sim.errors import UserError, quoted, within
from sim.experiments.design import Condition
from sim.experiments.runs import Run, train_run, version
from sim.experiments.workload import Batch
from sim.history.run_file import RULES_VERSION
from sim.scenario import Scenario

# A process takes a second to start. The engine releases the GIL, so threads serve shorter jobs.
_WORTH_PROCESSES_SECONDS = 10.0
_CONNECT_SECONDS = 10
_MOST_PER_CORE = 2  # more would only fill the memory


class Workers(NamedTuple):
    size: int
    backend: dict[str, Any]  # for joblib.parallel_config

    def finish(
        self,
        batches: Sequence[Batch],
        keep: Callable[[Condition, list[Run]], None],
        report: Callable[[float], None],
    ) -> None:
        """Hand each batch's runs to `keep` as they finish. `report` hears the share done."""
        total, done = sum(batch.seconds for batch in batches), 0.0

        def report_part(seconds: float) -> None:
            report((done + seconds) / total)

        backend = self.backend
        local = backend["backend"] == "loky"
        compiled = not any(batch.condition.scenario.loaded for batch in batches)
        if local and compiled and total < _WORTH_PROCESSES_SECONDS:
            backend = {"backend": "threading"}
        if local and min(self.size, len(batches)) == 1:
            finished = _finish_here(batches, report_part)
        else:
            finished = self._finish_away(batches, backend)
        with closing(finished):
            for number, runs in finished:
                keep(batches[number].condition, runs)
                done += batches[number].seconds
                report_part(0)

    def _finish_away(
        self, batches: Sequence[Batch], backend: dict[str, Any]
    ) -> Generator[tuple[int, list[Run]], None, None]:
        calls = (
            joblib.delayed(_train_batch)(
                number, each.condition.name, each.condition.scenario, each.seeds, _build()
            )
            for number, each in enumerate(batches)
        )
        # joblib takes one job to mean this process, even if it is given a cluster.
        jobs = max(2, min(self.size, len(batches)))
        with joblib.parallel_config(**backend), warnings.catch_warnings():
            warnings.filterwarnings("ignore", ".*tasks.* (cancelled|not used)")
            try:
                yield from joblib.Parallel(jobs, batch_size=1, return_as="generator_unordered")(
                    calls
                )
            except (BrokenExecutor, CancelledError):
                raise UserError(
                    "a worker was lost, perhaps for lack of memory. "
                    "Run the command again, with fewer --jobs if it keeps happening."
                ) from None


@contextmanager
def hired(jobs: int | None = None, cluster: str | None = None) -> Iterator[Workers]:
    """All cores, `jobs` of them, or the Dask cluster whose scheduler is at `cluster`."""
    if cluster is None:
        cores = joblib.cpu_count()
        backend = {"backend": "loky", "initializer": _serve, "initargs": (os.getpid(),)}
        yield Workers(min(jobs or cores, cores * _MOST_PER_CORE), backend)
        return
    if jobs is not None:
        raise UserError("--jobs counts this machine's cores. With --cluster, leave it out.")
    with _client(cluster) as client:
        yield Workers(sum(client.nthreads().values()), {"backend": "dask"})


@contextmanager
def _client(address: str) -> Iterator[Any]:
    try:
        import distributed
    except ImportError:
        raise UserError("--cluster needs Dask. Run: pip install 'dask[distributed]'") from None
    dask: Any = distributed
    try:
        if not address.strip():
            raise ValueError(address)
        client = dask.Client(address, timeout=_CONNECT_SECONDS)
    except (OSError, ValueError, RuntimeError):
        raise UserError(
            f"--cluster: no Dask scheduler answers at {quoted(address)}. "
            "Start one with `dask scheduler`, and give the address that it prints."
        ) from None
    with client:
        try:
            client.wait_for_workers(1, timeout=_CONNECT_SECONDS)
        except TimeoutError:
            raise UserError(
                "--cluster: it has no workers. Start some with `dask worker`."
            ) from None
        try:
            # By name, as a worker without symbiolab could not even unpickle one of its functions.
            client.run(exec, f"import {__name__}", {})
        except ImportError as error:
            raise UserError(f"--cluster: {error}. Install symbiolab on every worker.") from None
        try:
            yield client
        except (dask.KilledWorker, dask.comm.CommClosedError):
            raise UserError(
                "--cluster: it stopped answering, or its workers keep dying. "
                "Restart it, and run the command again."
            ) from None


def _finish_here(
    batches: Sequence[Batch], report: Callable[[float], None]
) -> Generator[tuple[int, list[Run]], None, None]:
    for number, (condition, seeds, seconds) in enumerate(batches):

        def report_share(share: float, seconds: float = seconds) -> None:
            report(share * seconds)

        yield number, _train(condition.name, condition.scenario, seeds, report_share)


def _train_batch(
    number: int, name: str, scenario: Scenario, seeds: list[int], build: str
) -> tuple[int, list[Run]]:
    if build != _build():
        raise UserError(f"a worker has symbiolab {_build()}, not {build}. Install the same on all.")
    return number, _train(name, scenario, seeds, lambda _: None)


def _train(
    name: str, scenario: Scenario, seeds: list[int], report: Callable[[float], None]
) -> list[Run]:
    runs: list[Run] = []
    for seed in seeds:
        with within(f"{name}, seed {seed}"):
            runs.append(
                train_run(scenario, seed, lambda share: report((len(runs) + share) / len(seeds)))
            )
    return runs


def _build() -> str:
    return f"{version()} (rules {RULES_VERSION})"


def _serve(parent: int) -> None:
    """Leave Ctrl+C to the parent, which stops its workers, and do not outlive a killed one."""

    def watch() -> None:
        while os.getppid() == parent:
            time.sleep(0.5)
        os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    # Windows goes on naming a dead parent. There, joblib ends a worker that stays idle.
    if os.name == "posix":
        threading.Thread(target=watch, daemon=True).start()
