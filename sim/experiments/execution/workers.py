"""Where runs are trained: in this process, on this machine's cores, or on a Dask cluster."""

import logging
import time
from collections.abc import Callable, Generator, Iterator, Sequence
from concurrent.futures import BrokenExecutor, CancelledError
from contextlib import closing, contextmanager
from functools import partial
from importlib import import_module
from typing import Any, NamedTuple

from sim.experiments.analysis.records import Failure, RunRecord, train_run, version
from sim.experiments.design.conditions import Schedule
from sim.experiments.execution.timing import Batch, expected_seconds
from sim.scenarios.scenario import Scenario
from sim.storage.compatibility import rules_in_play
from sim.support import pool
from sim.support.errors import UserError, quoted

_LOCKED_SECONDS_PER_RUN = 0.003  # spent in Python, holding the GIL
_PROCESS_START_SECONDS = 1.5
_CONNECT_SECONDS = 10
_POLL_SECONDS, _ROLL_CALL_SECONDS = 0.02, 1.0
# symbiolab comes first, as it finds `sim` even beside a user's module of that name.
_IMPORT = f"import symbiolab, {__name__}"
_MOST_PER_CORE = 2  # more would only fill the memory


class BatchResult(NamedTuple):
    number: int
    runs: list[RunRecord]
    failures: list[Failure]
    seconds: float


Finished = Generator[BatchResult, None, None]


class Workers(NamedTuple):
    size: int
    client: Any = None  # of a Dask cluster

    def finish(
        self,
        batches: Sequence[Batch],
        keep: Callable[[BatchResult], None],
        report: Callable[[float], None],
        notify: Callable[[str], None],
    ) -> None:
        """Hand each batch to `keep` as it ends. `report` hears the share done."""
        total, done = sum(batch.seconds for batch in batches), 0.0

        def report_part(seconds: float) -> None:
            report((done + seconds) / total)

        count = min(self.size, len(batches))
        if self.client:
            finished = _finish_on_cluster(batches, self.client, notify)
        elif count == 1:
            finished = _finish_here(batches, report_part)
        else:
            finished = _finish_on_cores(batches, count)
        with closing(finished):
            for result in finished:
                keep(result)
                done += batches[result.number].seconds
                report_part(0)


@contextmanager
def open_workers(jobs: int | None = None, cluster: str | None = None) -> Iterator[Workers]:
    """Yield all cores, `jobs` of them, or the Dask cluster whose scheduler is at `cluster`."""
    if cluster is None:
        cores = pool.core_count()
        yield Workers(min(jobs or cores, cores * _MOST_PER_CORE))
        return
    if jobs is not None:
        raise UserError("--jobs counts this machine's cores. With --cluster, leave it out.")
    with _client(cluster) as client:
        yield Workers(sum(client.nthreads().values()), client)


@contextmanager
def _client(address: str) -> Iterator[Any]:
    try:
        dask = import_module("distributed")
    except ImportError:
        raise UserError("--cluster needs Dask. Run: pip install 'dask[distributed]'") from None
    # It would log a traceback for the failures that the messages below explain.
    logging.getLogger("distributed.client").setLevel(logging.CRITICAL)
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
            # By name, as a process without symbiolab could not even unpickle one of its functions.
            for run in client.run_on_scheduler, client.run:
                run(exec, _IMPORT, {})
        except ImportError as error:
            raise UserError(
                f"--cluster: {error}. Install symbiolab for the scheduler and every worker."
            ) from None
        try:
            yield client
        except (dask.KilledWorker, dask.comm.CommClosedError, CancelledError):
            raise UserError(
                "--cluster: it stopped answering, or its workers keep dying. "
                "Restart it, and run the command again."
            ) from None


def _finish_here(batches: Sequence[Batch], report: Callable[[float], None]) -> Finished:
    for number, batch in enumerate(batches):

        def report_share(share: float, seconds: float = batch.seconds) -> None:
            report(share * seconds)

        yield _train(
            number, batch.condition.scenario, batch.condition.course, batch.seeds, report_share
        )


def _finish_on_cores(batches: Sequence[Batch], count: int) -> Finished:
    share = pool.on_threads if _threads_will_do(batches, count) else pool.on_processes
    try:
        yield from share([partial(_train_batch, *order) for order in _orders(batches)], count)
    except BrokenExecutor:
        raise UserError(
            "a worker was lost, perhaps for lack of memory. "
            "Run the command again, with fewer --jobs if it keeps happening."
        ) from None


def _threads_will_do(batches: Sequence[Batch], count: int) -> bool:
    """Return whether threads, which start at once and share memory, would seldom await the GIL."""
    loaded = (plugin for batch in batches for plugin in batch.condition.scenario.loaded)
    if any(plugin.runs_plain for plugin in loaded):
        return False
    locked = _LOCKED_SECONDS_PER_RUN * sum(len(batch.seeds) for batch in batches)
    return locked < max(_PROCESS_START_SECONDS, expected_seconds(batches, count) / 4)


def _finish_on_cluster(
    batches: Sequence[Batch], client: Any, notify: Callable[[str], None]
) -> Finished:
    """Train on Dask itself, as joblib's backend waits for ever on a task that Dask gave up."""
    pending = import_module("distributed").as_completed(loop=client.loop, with_results=True)
    for order in _orders(batches):
        pending.add(client.submit(partial(_train_batch, *order), pure=False))
    staffed, roll_call = True, time.monotonic()
    while not pending.is_empty():
        if pending.has_ready():
            _, result = next(pending)
            if isinstance(result, BaseException):
                raise result
            yield result
        elif time.monotonic() < roll_call + _ROLL_CALL_SECONDS:
            time.sleep(_POLL_SECONDS)
        else:
            roll_call = time.monotonic()
            if staffed != (staffed := _has_workers(client)):
                notify(
                    "The cluster has workers again."
                    if staffed
                    else "Waiting for workers: the cluster has none left. "
                    "Start one with `dask worker`, or press Ctrl+C."
                )


def _has_workers(client: Any) -> bool:
    try:
        return bool(client.nthreads())
    except (OSError, AttributeError):  # The client has lost its scheduler.
        raise CancelledError from None


def _orders(batches: Sequence[Batch]) -> Iterator[tuple[int, Scenario, Schedule, list[int], str]]:
    for number, batch in enumerate(batches):
        scenario = batch.condition.scenario
        yield number, scenario, batch.condition.course, batch.seeds, _build(scenario)


def _train_batch(
    number: int, scenario: Scenario, course: Schedule, seeds: list[int], build: str
) -> BatchResult:
    if build != _build(scenario):
        raise UserError(
            f"a worker has symbiolab {_build(scenario)}, not {build}. Install the same on all."
        )
    return _train(number, scenario, course, seeds, lambda _: None)


def _train(
    number: int,
    scenario: Scenario,
    course: Schedule,
    seeds: list[int],
    report: Callable[[float], None],
) -> BatchResult:
    start = time.perf_counter()
    runs: list[RunRecord] = []
    failures: list[Failure] = []

    def report_share(share: float) -> None:
        report((len(runs) + len(failures) + share) / len(seeds))

    for seed in seeds:
        try:
            runs.append(train_run(scenario, seed, report_share, course))
        except Exception as error:
            failures.append(Failure.of(seed, error))
    return BatchResult(number, runs, failures, time.perf_counter() - start)


def _build(scenario: Scenario) -> str:
    return f"{version()} (rules {rules_in_play(scenario)})"
