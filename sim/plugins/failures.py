"""Turns an exception from users' code into an error that names the file and the line."""

import re
import sys
import threading
import traceback
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TypeVar

from sim.compiling.reflection import is_installed, is_users
from sim.compiling.watchdog import StuckError, Watched
from sim.engine.layout import MAX_AGENTS, MAX_PARTIES
from sim.plugins.built_in import LEARNERS, WORLDS
from sim.records.fields import RULES_RUNNING
from sim.support.errors import LearnerError, UserError

Result = TypeVar("Result")

_TOO_SHORT = re.compile(f"with size {MAX_PARTIES}$")  # the end of NumPy's message


class _PrintingAside:
    """Sends what users' code prints to standard error, because the output may have to be JSON."""

    def __init__(self) -> None:
        # Swap only once: if two threads each swapped the stream, it could be left swapped.
        self._lock, self._depth, self._output = threading.Lock(), 0, sys.stdout

    def __enter__(self) -> None:
        with self._lock:
            if not self._depth:
                self._output, sys.stdout = sys.stdout, sys.stderr
            self._depth += 1

    def __exit__(self, *details: object) -> None:
        with self._lock:
            self._depth -= 1
            if not self._depth:
                sys.stdout = self._output


PRINTING_ASIDE = _PrintingAside()


@contextmanager
def running_code_of(name: str) -> Iterator[None]:
    """Run some code of the class `name` in Python. Watch a user's code, and locate its errors."""
    if name in WORLDS or name in LEARNERS:
        yield
        return
    try:
        with PRINTING_ASIDE, Watched(), RULES_RUNNING:
            yield
    except BaseException as error:
        raise located(name, error)  # noqa: B904  # `located` sets the cause


def is_mistake(error: BaseException) -> bool:
    """Say whether an error can be ignored in a trial run, since the real run soon raises it too."""
    return isinstance(error, UserError) and not isinstance(error.__cause__, StuckError)


def located(
    name: str, error: BaseException, place: tuple[str, int] | None = None, *, in_crowd: bool = False
) -> BaseException:
    """Return the error to raise for an exception from the class `name`.

    For compiled code, `place` gives the file and line. Ctrl+C stays a KeyboardInterrupt, with a
    note of the line.
    """
    if isinstance(error, LearnerError):
        return error
    report = traceback.TracebackException.from_exception(error)
    if place:
        report.stack[:] = [traceback.FrameSummary(*place, name)]
    # If the class is in an installed package, its file is the first installed file that we call.
    called = (each.filename for each in report.stack if is_installed(each.filename))
    first = next(called, None)
    theirs = [each for each in report.stack if is_users(each.filename)]
    theirs = theirs or [each for each in report.stack if each.filename == first]
    where = f"{Path(theirs[-1].filename).name}, line {theirs[-1].lineno}" if theirs else ""
    if not isinstance(error, Exception | SystemExit):
        if isinstance(error, KeyboardInterrupt) and where:
            error.add_note(f"{name} was stopped in {where}.")
        return error
    del report.stack[: report.stack.index(theirs[0]) if theirs else -1]
    cause = str(error) if isinstance(error, UserError) else f"{type(error).__name__}: {error}"
    if in_crowd and isinstance(error, IndexError) and _TOO_SHORT.search(str(error)):
        cause += (
            f". The likely cause is the crowd, which has over {MAX_PARTIES} agents. "
            f"Make room for {MAX_AGENTS}, or keep one entry for each party."
        )
    cause = f"{where}: {cause}" if where else cause
    is_only_ours = isinstance(error, UserError) and not theirs  # It would look like our crash.
    lines = () if is_only_ours else report.format()
    failure = LearnerError(f"{name} failed: {cause}", "".join(lines))
    failure.__cause__ = error
    return failure


def result_or_error(name: str, call: Callable[[], Result]) -> Result | str:
    """Return the result of a call into the class `name`, or an error message to show instead."""
    try:
        with running_code_of(name):
            return call()
    except UserError as error:
        return str(error)
