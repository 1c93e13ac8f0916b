"""Keeps a loop in users' code from holding the program, whether it is compiled or not.

Ten times a second a thread asks compiled loops to call Python, which then acts on Ctrl+C. If there
is a limit, that thread also stops any step that has gone on for longer.
"""

import ctypes
import os
import sys
import threading
import time
from collections.abc import Callable
from functools import cache
from itertools import count

from sim.compiling.hooks import PlainHook
from sim.compiling.sources import is_ours, is_users
from sim.compiling.symbols import SIGNALS
from sim.support.errors import UserError

_TICK = 0.1  # seconds

limit: float | None = None  # seconds for one step. Only the window sets one: a script can wait.


class StuckError(UserError):
    def __str__(self) -> str:
        return f"one step was still running here after {limit:g} seconds. Does this loop ever end?"


class Watched:
    """Use this in a `with` block round users' code. `progress` must change with every step."""

    def __init__(self, progress: Callable[[], object] = int) -> None:
        self.progress = progress
        self.last: tuple[object, float] | None = None  # the progress, and since when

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
    """Return what was raised when this thread's machine code last called Python, if anything."""
    errors = _request(threading.get_ident())[1].errors
    return errors.pop() if errors else None


def interrupt_others() -> None:
    """Pass Ctrl+C on to the users' code that other threads are running."""
    for thread in _watched.keys() - {threading.get_ident()}:
        _raise_in(thread, KeyboardInterrupt)


@cache
def _request(thread: int) -> tuple[ctypes.Array[ctypes.c_uint64], PlainHook]:
    """Return the words that sim.compiling.exact.runtime reads, and the hook that it then calls."""
    hook = PlainHook(lambda: setattr(SIGNALS, "request", None))
    this_thread = ctypes.cast(ctypes.pythonapi.PyThread_get_thread_ident, ctypes.c_void_p)
    return (ctypes.c_uint64 * 3)(thread, this_thread.value or 0, hook.address), hook


@cache
def _start(process: int) -> None:
    """Start one thread in each process, a forked one too."""
    threading.Thread(target=_watch, name="watchdog", daemon=True).start()


def _watch() -> None:
    for tick in count():
        time.sleep(_TICK)
        slow, now = [], time.monotonic()
        for thread, each in _watched.copy().items():
            last, progress = each.last, each.progress()
            slow += [thread] if last else []
            if last is None or last[0] != progress:
                each.last = progress, now
            elif limit and now - last[1] > limit and _is_in_rules(thread):
                each.last = None
                _raise_in(thread, StuckError)
        SIGNALS.request = ctypes.addressof(_request(slow[tick % len(slow)])[0]) if slow else None


def _is_in_rules(thread: int) -> bool:
    """Say no while it is in a library, which may be a debugger, an import or a large model."""
    frame = sys._current_frames().get(thread)
    if frame is None or sys.modules.get("pydevd"):
        return False
    if is_ours(frame.f_code.co_filename) or is_users(frame.f_code.co_filename):
        return True
    return frame.f_back is not None and is_ours(frame.f_back.f_code.co_filename)


def _raise_in(thread: int, error: type[BaseException]) -> None:
    if thread in _watched:
        ctypes.pythonapi.PyThreadState_SetAsyncExc(ctypes.c_ulong(thread), ctypes.py_object(error))
