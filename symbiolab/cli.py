"""The command line."""

import io
import sys
from collections import Counter
from collections.abc import Callable
from pathlib import Path
from typing import Any

import typer
from typer.core import TyperCommand, TyperOption

from assets import built_in
from sim.plugins import plugin
from sim.scenarios.reading import built_in_scenarios
from sim.support.errors import LearnerError, UserError, known_name, quoted
from symbiolab.commands import (
    experiments,
    explain,
    import_map,
    log,
    record,
    replay,
    settings,
    storyboard,
    window,
)
from symbiolab.commands.output import NOTICES, warn


class _Command(TyperCommand):
    """A command that says so when only the last of a repeated option counts."""

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        values, _, given = self.make_parser(ctx).parse_args(list(args))
        for option, count in Counter(given).items():
            single = isinstance(option, TyperOption) and not (option.multiple or option.is_flag)
            if single and count > 1:
                name, last = max(option.opts, key=len), quoted(values[str(option.name)], 80)
                warn(f"{name} is given {count} times, and only the last counts: {last}.")
        return super().parse_args(ctx, args)


app = typer.Typer(
    help="Watch, question and film agents learning to cooperate. "
    "With no command, it opens the window: see `window --help`.",
    add_completion=False,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"]},
)
COMMANDS: dict[str, Callable[..., None]] = {
    "window": window.window,
    **experiments.COMMANDS,
    "replay": replay.replay,
    "record": record.record,
    "storyboard": storyboard.storyboard,
    "explain": explain.explain,
    "log": log.log,
    "import-map": import_map.import_map,
    "settings": settings.settings,
}
for _name, _command in COMMANDS.items():
    app.command(_name, cls=_Command)(_command)


def main(arguments: list[str] | None = None) -> None:
    for stream in sys.stdout, sys.stderr:
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")
    NOTICES.clear()
    try:
        with plugin.notices_to(warn):
            app(_with_command(sys.argv[1:] if arguments is None else arguments))
    except UserError as error:
        if isinstance(error, LearnerError):
            print(error.traceback, end="", file=sys.stderr)
        print(f"symbiolab: {error}", file=sys.stderr)
        raise SystemExit(2) from None


def _with_command(arguments: list[str]) -> list[str]:
    """Put `window` in front of arguments that name no command."""
    first = arguments[0] if arguments else ""
    if first in (*COMMANDS, "-h", "--help"):
        return arguments
    if first.replace("-", "").isalpha() and not first.startswith("-") and not Path(first).is_file():
        names = [*COMMANDS, *built_in_scenarios(), *built_in("storyboards")]
        if (name := known_name("command or scenario", first, names)) in COMMANDS:
            return [name, *arguments[1:]]
    return ["window", *arguments]
