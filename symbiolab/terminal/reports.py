"""This module prints an experiment's report in the terminal."""

import io
from collections.abc import Collection
from typing import TYPE_CHECKING, Any

from sim.experiments.report.contents import Judgement, Report, ResultTable, Section

if TYPE_CHECKING:
    from rich.console import Console

_TEXT_WIDTH = 100
_VERDICT_STYLES = {"holds": "bold green", "does not hold": "bold red"}


def report_text(report: Report) -> str:
    from rich.console import Console

    plain: dict[str, Any] = dict.fromkeys(("markup", "highlight", "emoji", "force_jupyter"), False)
    print_report(Console(file=(text := io.StringIO()), width=_TEXT_WIDTH, **plain), report)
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
