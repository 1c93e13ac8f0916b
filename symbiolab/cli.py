"""The command line."""

import io
import sys
from collections.abc import Callable
from pathlib import Path

import typer

from assets import built_in
from sim.support.errors import LearnerError, UserError, known_name
from symbiolab.commands import (
    experiments,
    explain,
    import_map,
    log,
    record,
    replay,
    settings,
    window,
)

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
    "explain": explain.explain,
    "log": log.log,
    "import-map": import_map.import_map,
    "settings": settings.settings,
}
for _name, _command in COMMANDS.items():
    app.command(_name)(_command)


def main(arguments: list[str] | None = None) -> None:
    for stream in sys.stdout, sys.stderr:
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")
    try:
        app(_with_command(sys.argv[1:] if arguments is None else arguments))
    except UserError as error:
        if isinstance(error, LearnerError):
            print(error.traceback, end="", file=sys.stderr)
        print(f"symbiolab: {error}", file=sys.stderr)
        raise SystemExit(2) from None


def _with_command(arguments: list[str]) -> list[str]:
    """The window is the command when none is named."""
    first = arguments[0] if arguments else ""
    if first in (*COMMANDS, "-h", "--help"):
        return arguments
    if first.replace("-", "").isalpha() and not first.startswith("-") and not Path(first).is_file():
        names = [*COMMANDS, *built_in("scenarios"), *built_in("storyboards")]
        if (name := known_name("command or scenario", first, names)) in COMMANDS:
            return [name, *arguments[1:]]
    return ["window", *arguments]
