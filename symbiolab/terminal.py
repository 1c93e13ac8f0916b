"""This module prints in the terminal, for both the commands and the Python API.

Results go to standard output. Progress and notices go to standard error.
"""

import io
import json
import sys
from collections.abc import Callable, Collection, Iterator
from contextlib import closing, contextmanager
from typing import TYPE_CHECKING, Any

from sim.experiments.report.contents import Judgement, Report, ResultTable, Section
from sim.support.slicing import Job, Result

if TYPE_CHECKING:
    from rich.console import Console

NOTICES: dict[str, None] = {}  # The running command's notices in order, for its JSON and report.
_TEXT_WIDTH = 100
_VERDICT_STYLES = {"holds": "bold green", "does not hold": "bold red"}


def console(**options: Any) -> "Console":
    from rich.console import Console

    # Users' names and paths are text, never markup.
    return Console(markup=False, highlight=False, emoji=False, **options)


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


def report_text(report: Report) -> str:
    text = io.StringIO()
    print_report(console(file=text, width=_TEXT_WIDTH, force_jupyter=False), report)
    return "\n".join(line.rstrip() for line in text.getvalue().splitlines()).rstrip()


def print_report(screen: "Console", report: Report, shown: Collection[str] = ()) -> None:
    """Print the report, except the sections whose titles are in `shown` already."""
    gap = "\n" if shown else ""
    screen.print(gap + _printable(report.title), style="bold")
    for section in report.sections:
        if section.title not in shown:
            print_section(screen, section)


def print_section(screen: "Console", section: Section) -> None:
    from rich.padding import Padding
    from rich.text import Text

    if section.title:
        screen.print(f"\n{section.title}", style="bold cyan")
    for part in section.parts:
        if isinstance(part, str):
            screen.print(part)
        elif isinstance(part, ResultTable):
            _print_table(screen, part)
        elif isinstance(part, Judgement):
            style = _VERDICT_STYLES.get(part.verdict, "bold yellow")
            screen.print(Text.assemble(part.claim, " ", (part.verdict.upper(), style)))
            screen.print(Padding(part.evidence, (0, 0, 0, 2), expand=False), style="dim")


def _print_table(screen: "Console", table: ResultTable) -> None:
    from rich import box
    from rich.table import Table

    grid = Table(box=box.SIMPLE_HEAD, pad_edge=False, collapse_padding=True, show_edge=False)
    for number, heading in enumerate(table.header):
        words = number < table.text_columns
        grid.add_column(heading, justify="left" if words else "right", overflow="fold")
    width = sum(2 + max(map(len, column)) for column in zip(table.header, *table.rows, strict=True))
    # If the table is too wide, each interval goes under its mean, so that it is not split in two.
    bracket = "\n[" if width - 2 > screen.width else " ["
    for row in table.rows:
        grid.add_row(*(_printable(cell).replace(" [", bracket) for cell in row))
    screen.print("", grid, sep="")
    screen.print(table.note, style="dim")


def _printable(text: str) -> str:
    """Blank out control characters, so that a scenario's name cannot control the terminal."""
    return "".join(letter if letter.isprintable() else " " for letter in text)
