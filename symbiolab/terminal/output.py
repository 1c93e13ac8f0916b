"""Results go to standard output; progress and notices go to standard error."""

import json
import sys
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from typing import TYPE_CHECKING, Any

from sim.support.slicing import Job, Result

if TYPE_CHECKING:
    from rich.console import Console

NOTICES: dict[str, None] = {}  # The running command's notices in order, for its JSON and report.


def console(*, stderr: bool = False) -> "Console":
    from rich.console import Console

    # Users' names and paths are text, never markup.
    return Console(stderr=stderr, markup=False, highlight=False, emoji=False)


def notify(message: str) -> None:
    """Print a message that is not part of the result."""
    if message:
        print(message, file=sys.stderr)  # A progress bar moves what is printed above itself.


def warn(*notices: str) -> None:
    """Show each new notice at once, and keep it for the command's result."""
    for notice in notices:
        if notice and notice not in NOTICES:
            NOTICES[notice] = None
            notify(notice)


def print_json(result: dict[str, Any]) -> None:
    notices = {"notices": list(NOTICES)} if NOTICES else {}
    print(json.dumps(result | notices, allow_nan=False))


@contextmanager
def progress_bar(description: str, total: float = 1.0) -> Iterator[Callable[[float], None]]:
    """Yield a function to call with how much of `total` is done."""
    from rich import progress

    with progress.Progress(
        progress.TextColumn("{task.description}", markup=False),
        progress.BarColumn(),
        progress.TaskProgressColumn(),
        progress.TimeRemainingColumn(elapsed_when_finished=True),
        console=console(stderr=True),
        redirect_stdout=False,
    ) as bar:
        task = bar.add_task(description, total=total)
        yield lambda done: bar.update(task, completed=done)
        bar.update(task, completed=total)


def run_job(description: str, job: Job[Result]) -> Result:
    with closing(job), progress_bar(description) as report:
        while True:
            try:
                report(next(job))
            except StopIteration as end:
                result: Result = end.value
                return result
