"""Keeps an endless loop in users' code from hanging the program, compiled or not.

Ten times a second, a thread asks compiled loops to call Python, which can then act on Ctrl+C. When
a step takes too long, the thread names the line, and in the window it also stops the step.
"""

import ctypes
import os
import sys
import threading
import time
import traceback
from collections.abc import Callable
from functools import cache
from itertools import count
from pathlib import Path

from sim.compiling.hooks import PlainHook, run_compiled
from sim.compiling.reflection import is_ours, is_users
from sim.compiling.symbols import SIGNALS, last_place
from sim.support.errors import UserError

_TICK = 0.1  # seconds

patience = 10.0  # the seconds that one step may take
stops = False  # whether a longer step is stopped. The window sets this, as it cannot wait.


class StuckError(UserError):
    def __str__(self) -> str:
        return f"one step was still running here after {patience:g} seconds. Does this loop end?"


class Watched:
    """Run users' code in this `with` block. `progress()` must change with every step."""

    def __init__(self, progress: Callable[[], object] = int) -> None:
        self.progress = progress
        self.last: tuple[object, float] | None = None  # the progress, and when it changed

    def __enter__(self) -> None:
        _start(os.getpid())
        self.last, self._outer = None, _watched.get(threading.get_ident())
        _watched[threading.get_ident()] = self

    def __exit__(self, *details: object) -> None:
        if self._outer:
            _watched[threading.get_ident()] = self._outer
        else:
            del _watched[threading.get_ident()]


_watched: dict[int, Watched] = {}  # by thread


def take_error() -> BaseException | None:
    """Return the exception, if any, from when this thread's machine code last called Python."""
    errors = _request(threading.get_ident())[1].errors
    return errors.pop() if errors else None


def interrupt_others() -> None:
    """Pass Ctrl+C on to the users' code that other threads are running."""
    for thread in _watched.keys() - {threading.get_ident()}:
        _raise_in(thread, KeyboardInterrupt)


@cache
def _request(thread: int) -> tuple[ctypes.Array[ctypes.c_uint64], PlainHook]:
    """Return the request that `exact.runtime.poll_python` reads, and the hook that it calls."""
    hook = PlainHook(lambda: setattr(SIGNALS, "request", None))
    this_thread = ctypes.cast(ctypes.pythonapi.PyThread_get_thread_ident, ctypes.c_void_p)
    return (ctypes.c_uint64 * 3)(thread, this_thread.value or 0, hook.address), hook


@cache
def _start(process: int) -> None:
    """Start one watchdog thread in each process, including a forked process."""
    threading.Thread(target=_watch, name="watchdog", daemon=True).start()


def _watch() -> None:
    for tick in count():
        time.sleep(_TICK)
        slow, now = [], time.monotonic()
        for thread, each in _watched.copy().items():
            last, progress = each.last, each.progress()
            if last:  # the thread was already in this block at the previous tick
                slow.append(thread)
            if last is None or last[0] != progress:
                each.last = progress, now
            elif now - last[1] > patience and (place := _place_in_rules(thread)):
                each.last = None
                if stops:
                    _raise_in(thread, StuckError)
                else:
                    _warn(f"{Path(place[0]).name}, line {place[1]}")
        SIGNALS.request = ctypes.addressof(_request(slow[tick % len(slow)])[0]) if slow else None


def _place_in_rules(thread: int) -> tuple[str, int] | None:
    """Return the line of users' code that a thread is at. In a debugger or library, return None."""
    frame = sys._current_frames().get(thread)
    if frame is None or "pydevd" in sys.modules:
        return None
    for each, line in traceback.walk_stack(frame):
        file = each.f_code.co_filename
        if each.f_code is run_compiled.__code__:
            return last_place()
        if not is_ours(file):
            called_by_us = each.f_back is not None and is_ours(each.f_back.f_code.co_filename)
            return (file, line) if is_users(file) or called_by_us else None
    return None


@cache
def _warn(place: str) -> None:
    """Write to the real standard error, because users' code may run with its output hidden."""
    print(f"{place}: {StuckError()} Ctrl+C stops it.", file=sys.__stderr__)


def _raise_in(thread: int, error: type[BaseException]) -> None:
    if thread in _watched:
        ctypes.pythonapi.PyThreadState_SetAsyncExc(ctypes.c_ulong(thread), ctypes.py_object(error))
