"""Results go to standard output; progress and notices go to standard error."""

import json
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from typing import TYPE_CHECKING, Any

from sim.history.timeline import Job, Result

if TYPE_CHECKING:
    from rich.console import Console


def console(*, stderr: bool = False) -> "Console":
    from rich.console import Console

    # Users' names and paths are text, never markup.
    return Console(stderr=stderr, markup=False, highlight=False, emoji=False)


def notify(message: str) -> None:
    if message:
        console(stderr=True).print(message, soft_wrap=True)


def print_json(result: dict[str, Any]) -> None:
    print(json.dumps(result, allow_nan=False))


@contextmanager
def progress_bar(description: str, total: float = 1.0) -> Iterator[Callable[[float], None]]:
    """Gives a function to call with how much of `total` is done."""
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
