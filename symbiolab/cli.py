"""The command line: picks the command, runs it, and prints any error. See commands/ for each."""

import gc
import io
import sys
from collections import Counter
from contextlib import nullcontext
from importlib import import_module
from pathlib import Path
from typing import Any

import typer
from typer.core import TyperCommand, TyperOption

from assets import built_in
from sim.support.collector import collector_paused
from sim.support.errors import LearnerError, UserError, known_name, quoted

# The module in commands/ that has each command's function. Only the one needed is imported.
_MODULES = {
    "window": "window",
    **dict.fromkeys(("train", "reproduce", "sweep", "tournament"), "experiments"),
    **dict.fromkeys(("dilemma", "evaluate"), "experiments"),
    "random-map": "scenarios",
    "replay": "steps",
    "record": "films",
    "storyboard": "films",
    "explain": "explain",
    "log": "steps",
    "import-map": "scenarios",
    "settings": "scenarios",
}


class _Command(TyperCommand):
    """Warns about a repeated option, and says where Ctrl+C stopped a user's code."""

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        values, _, given = self.make_parser(ctx).parse_args(list(args))
        for option, count in Counter(given).items():
            single = isinstance(option, TyperOption) and not (option.multiple or option.is_flag)
            if single and count > 1:
                name, last = max(option.opts, key=len), quoted(values[str(option.name)], 80)
                from symbiolab.terminal import warn

                warn(f"{name} is given {count} times, and only the last counts: {last}.")
        return super().parse_args(ctx, args)

    def invoke(self, ctx: Any) -> Any:
        try:
            return super().invoke(ctx)
        except KeyboardInterrupt as stop:
            for note in getattr(stop, "__notes__", ()):
                print(f"symbiolab: {note}", file=sys.stderr)
            raise


def application(only: str = "") -> typer.Typer:
    """Return the command line, with all commands, or with `only` that one if it is a command."""
    from symbiolab.commands.options import with_groups_spread

    app = typer.Typer(
        help="Watch, question and film agents learning to cooperate. "
        "With no command, it opens the window: see `window --help`.",
        add_completion=False,
        pretty_exceptions_enable=False,
        context_settings={"help_option_names": ["-h", "--help"]},
    )
    app.callback()(lambda: None)  # so that a lone command is still called by its name
    for name in [only] if only in _MODULES else _MODULES:
        module = import_module(f"symbiolab.commands.{_MODULES[name]}")
        app.command(name, cls=_Command)(with_groups_spread(getattr(module, name.replace("-", "_"))))
    return app


def main(arguments: list[str] | None = None) -> None:
    """Run the command line, with the program's own arguments unless others are given."""
    for stream in sys.stdout, sys.stderr:
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")
    is_program = arguments is None
    try:
        # Start-up is quicker if the garbage collector never looks at what the imports make.
        with collector_paused() if is_program else nullcontext():
            from sim.plugins.plugin import notices_to
            from symbiolab.terminal import NOTICES, warn

            arguments = _with_command(sys.argv[1:] if arguments is None else arguments)
            app = application(arguments[0])
            if is_program:
                gc.freeze()
        NOTICES.clear()
        with notices_to(warn):
            app(arguments)
    except UserError as error:
        if isinstance(error, LearnerError):
            print(error.traceback, end="", file=sys.stderr)
        print(f"symbiolab: {error}", file=sys.stderr)
        raise SystemExit(2) from None


def _with_command(arguments: list[str]) -> list[str]:
    """Put `window` in front of arguments that name no command."""
    first = arguments[0] if arguments else ""
    if first in ("-h", "--help") or first in _MODULES:
        return arguments
    if first.replace("-", "").isalpha() and not first.startswith("-") and not Path(first).is_file():
        from sim.scenarios.reading import built_in_scenarios

        names = [*_MODULES, *built_in_scenarios(), *built_in("storyboards")]
        if (name := known_name("command or scenario", first, names)) in _MODULES:
            return [name, *arguments[1:]]
    return ["window", *arguments]
