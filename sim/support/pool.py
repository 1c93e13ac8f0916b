"""This module is the one way to send work to other threads and processes.

- `submit` runs one call in the background.
- `on_threads` and `on_processes` share many calls among the cores.
- `in_new_process` runs one call in a fresh interpreter.

Compiled code releases the GIL, so threads are enough to keep every core busy with training.
"""

import os
import pickle
import signal
import subprocess
import sys
import threading
import time
import warnings
from collections import deque
from collections.abc import Callable, Generator, Iterator, Mapping, Sequence
from concurrent.futures import Future, wait
from contextlib import contextmanager, redirect_stdout, suppress
from pathlib import Path
from queue import Empty, SimpleQueue
from typing import Any, TypeVar

Result = TypeVar("Result")

_ROOT = Path(__file__).parents[2]
_POLL_SECONDS = 0.1  # On Windows, Ctrl+C cannot interrupt a wait that has no time limit.


def core_count() -> int:
    """Return how many cores this program may use."""
    import joblib  # It is slow to load, and most commands never need it.

    return int(joblib.cpu_count())


def submit(
    work: Callable[..., Result],
    *args: object,
    after: Future[Any] | None = None,
    must_finish: bool = False,
    low_priority: bool = False,
) -> Future[Result]:
    """Call `work(*args)` on a new thread, so that it never queues behind other work.

    The call starts at once, or when the future `after` is done, even if that one failed.
    The program can quit in the middle of the call, unless `must_finish` is set.
    """
    future: Future[Result] = Future()
    earlier = [after] if after else []

    def run() -> None:
        if low_priority and sys.platform == "linux":  # Only there has a thread its own priority.
            with suppress(OSError):
                os.setpriority(os.PRIO_PROCESS, threading.get_native_id(), 10)
        wait(earlier)
        _fulfil(future, work, *args)

    threading.Thread(target=run, daemon=not must_finish).start()
    return future


def _fulfil(future: Future[Result], work: Callable[..., Result], *args: object) -> None:
    if future.set_running_or_notify_cancel():
        try:
            future.set_result(work(*args))
        except BaseException as error:
            future.set_exception(error)


def on_threads(calls: Sequence[Callable[[], Result]], count: int) -> Generator[Result, None, None]:
    """Make the calls on `count` threads, and yield their results in the order they finish.

    Closing the generator drops the calls that have not started.
    """
    waiting = deque(calls)
    finished: SimpleQueue[Future[Result]] = SimpleQueue()

    def take_calls() -> None:
        with suppress(IndexError):  # No call is left.
            while True:
                future: Future[Result] = Future()
                _fulfil(future, waiting.popleft())
                finished.put(future)

    def next_finished() -> Future[Result]:
        while True:
            with suppress(Empty):
                return finished.get(timeout=_POLL_SECONDS)

    try:
        for _ in range(count):
            submit(take_calls)
        for _ in calls:
            yield next_finished().result()
    finally:
        waiting.clear()


def on_processes(
    calls: Sequence[Callable[[], Result]], count: int
) -> Generator[Result, None, None]:
    """Make the calls in `count` processes, and yield their results in the order they finish.

    Closing the generator early kills the processes. If one dies, this raises `BrokenExecutor`.
    """
    import joblib

    # symbiolab comes first, as it finds `sim` even beside a user's module of that name.
    start = f"import symbiolab, {__name__}; {__name__}._start_worker({os.getpid()})"
    with (
        joblib.parallel_config("loky", initializer=exec, initargs=(start, {})),
        warnings.catch_warnings(),
    ):
        warnings.filterwarnings("ignore", ".*tasks.* (cancelled|not used)")
        parallel = joblib.Parallel(count, batch_size=1, return_as="generator_unordered")
        yield from parallel(joblib.delayed(call)() for call in calls)


def _start_worker(parent: int) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # The parent takes Ctrl+C, and stops its workers.
    end_with(parent)


def portable(value: object) -> object:
    """Wrap an argument of `in_new_process` that may hold classes from a script or a notebook."""
    import joblib

    return joblib.wrap_non_picklable_objects(value, keep_wrapper=False)


@contextmanager
def in_new_process(
    work: Callable[..., Result],
    *args: object,
    environment: Mapping[str, str] | None = None,
    low_priority: bool = False,
) -> Iterator[Future[Result]]:
    """Call `work(*args)` in a fresh interpreter, which is killed when the block ends.

    This raises `OSError` if the process cannot start, and so does the future if the call fails.
    """
    if getattr(sys, "frozen", False):
        raise OSError("A bundled program has no interpreter to start.")
    request = pickle.dumps((work, args))
    # Our packages are imported from our own folder, whatever else has their names.
    program = (
        f"import sys; sys.path.insert(0, sys.argv[1]); import symbiolab, {__name__}, "
        f"{work.__module__.partition('.')[0]}; del sys.path[0]; "
        f"{__name__}._answer({os.getpid()}, {low_priority})"
    )
    child = subprocess.Popen(
        [sys.executable, "-P", "-c", program, str(_ROOT)],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL,
        env={**os.environ, **(environment or {})},
        creationflags=getattr(subprocess, "BELOW_NORMAL_PRIORITY_CLASS", 0) if low_priority else 0,
    )
    try:
        # On a thread, as a long request fills the pipe before the child starts to read.
        yield submit(_ask, child, request)
    finally:
        child.kill()
        child.wait()


def _ask(child: "subprocess.Popen[bytes]", request: bytes) -> Any:
    """Send a pickled call to the new process, and return its result."""
    assert child.stdin
    assert child.stdout
    with child.stdout:
        with child.stdin:
            child.stdin.write(request)
        printed = child.stdout.read()
    try:
        return pickle.loads(bytes.fromhex(printed.split()[-1].decode()))
    except (IndexError, ValueError, pickle.UnpicklingError):
        raise ChildProcessError("The process ended without a result.") from None


def _answer(parent: int, low_priority: bool) -> None:
    """In the new process, make the call that `_ask` sent, and print its result last."""
    if low_priority and hasattr(os, "nice"):
        os.nice(5)
    request = sys.stdin.buffer.read()
    end_with(parent)
    with redirect_stdout(sys.stderr):
        work, args = pickle.loads(request)
        result = work(*args)
    print(f"\n{pickle.dumps(result).hex()}", flush=True)


# A helper process must not outlive the program that started it, even one that is killed.

if sys.platform == "win32":
    import _winapi

    def _wait_for(parent: int) -> None:
        # On Windows, getppid() still names the parent after it has died. We cannot wait for the
        # end of standard input either, as some libraries cannot load while a thread reads it.
        with suppress(OSError):  # It has ended already.
            handle = _winapi.OpenProcess(_winapi.SYNCHRONIZE, False, parent)
            _winapi.WaitForSingleObject(handle, _winapi.INFINITE)

else:

    def _wait_for(parent: int) -> None:
        while os.getppid() == parent:
            time.sleep(0.1)


def end_with(parent: int) -> None:
    """End this process as soon as its parent, which has this process id, has ended."""

    def watch() -> None:
        _wait_for(parent)
        os._exit(1)

    threading.Thread(target=watch, daemon=True).start()
