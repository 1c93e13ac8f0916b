"""This module makes calls on a Dask cluster, as `sim.support.pool` does on this machine's cores.

It uses Dask directly, because joblib's backend waits for ever for a task that Dask has given up.
"""

import logging
import time
from collections.abc import Callable, Generator, Iterator, Sequence
from concurrent.futures import CancelledError
from contextlib import contextmanager
from importlib import import_module
from typing import Any, TypeVar

from sim.support.errors import UserError, quoted

Result = TypeVar("Result")

CONNECT_SECONDS = 10
_POLL_SECONDS = 0.02
_SECONDS_BETWEEN_WORKER_COUNTS = 1.0


class DaskCluster:
    def __init__(self, client: Any, notify: Callable[[str], None]) -> None:
        self._client, self._notify = client, notify

    def thread_count(self) -> int:
        try:
            return int(sum(self._client.nthreads().values()))
        except (OSError, AttributeError):  # The client has lost its scheduler.
            raise CancelledError from None

    def share(self, calls: Sequence[Callable[[], Result]]) -> Generator[Result, None, None]:
        """Make the calls on the cluster, and yield their results in the order they finish."""
        client = self._client
        pending = import_module("distributed").as_completed(loop=client.loop, with_results=True)
        for call in calls:
            pending.add(client.submit(call, pure=False))
        had_workers, counted_at = True, time.monotonic()
        while not pending.is_empty():
            if pending.has_ready():
                _, result = next(pending)
                if isinstance(result, BaseException):
                    raise result
                yield result
            elif time.monotonic() < counted_at + _SECONDS_BETWEEN_WORKER_COUNTS:
                time.sleep(_POLL_SECONDS)
            else:
                counted_at, has_workers = time.monotonic(), self.thread_count() > 0
                if has_workers and not had_workers:
                    self._notify("The cluster has workers again.")
                elif had_workers and not has_workers:
                    self._notify(
                        "Waiting for workers: the cluster has none left. "
                        "Start one with `dask worker`, or press Ctrl+C."
                    )
                had_workers = has_workers


@contextmanager
def open_cluster(address: str, module: str, notify: Callable[[str], None]) -> Iterator[DaskCluster]:
    """Connect to a scheduler, and check that it and all its workers can import our `module`."""
    try:
        dask = import_module("distributed")
    except ImportError:
        raise UserError("--cluster needs Dask. Run: pip install 'dask[distributed]'") from None
    # Dask would log a traceback for the failures that the messages below explain.
    logging.getLogger("distributed.client").setLevel(logging.CRITICAL)
    try:
        if not address.strip():
            raise ValueError(address)
        client = dask.Client(address, timeout=CONNECT_SECONDS)
    except (OSError, ValueError, RuntimeError):
        raise UserError(
            f"--cluster: no Dask scheduler answers at {quoted(address)}. "
            "Start one with `dask scheduler`, and give the address that it prints."
        ) from None
    with client:
        try:
            client.wait_for_workers(1, timeout=CONNECT_SECONDS)
        except TimeoutError:
            raise UserError(
                "--cluster: it has no workers. Start some with `dask worker`."
            ) from None
        try:
            # This is sent as text, as a process without symbiolab cannot unpickle our functions.
            # symbiolab comes first, as it finds `sim` even beside a user's module of that name.
            for run in client.run_on_scheduler, client.run:
                run(exec, f"import symbiolab, {module}", {})
        except ImportError as error:
            raise UserError(
                f"--cluster: {error}. Install symbiolab for the scheduler and every worker."
            ) from None
        try:
            yield DaskCluster(client, notify)
        except (dask.KilledWorker, dask.comm.CommClosedError, CancelledError):
            raise UserError(
                "--cluster: it stopped answering, or its workers keep dying. "
                "Restart it, and run the command again."
            ) from None
