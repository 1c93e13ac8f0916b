"""The command line."""

import gc
import io
import sys
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext
from importlib import import_module
from pathlib import Path
from typing import Any

import typer
from typer.core import TyperCommand, TyperOption

from assets import built_in
from sim.support.collector import collector_paused
from sim.support.errors import LearnerError, UserError, known_name, quoted

# Each has a module of its own, which is imported only if it is needed.
_SINGLE_COMMANDS = ("replay", "record", "storyboard", "explain", "log", "import-map", "settings")


class _Command(TyperCommand):
    """A command says when only the last of a repeated option counts, and where it was stopped."""

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        values, _, given = self.make_parser(ctx).parse_args(list(args))
        for option, count in Counter(given).items():
            single = isinstance(option, TyperOption) and not (option.multiple or option.is_flag)
            if single and count > 1:
                name, last = max(option.opts, key=len), quoted(values[str(option.name)], 80)
                from symbiolab.commands.output import warn

                warn(f"{name} is given {count} times, and only the last counts: {last}.")
        return super().parse_args(ctx, args)

    def invoke(self, ctx: Any) -> Any:
        try:
            return super().invoke(ctx)
        except KeyboardInterrupt as stop:
            for note in getattr(stop, "__notes__", ()):  # of the line that users' code had come to
                print(f"symbiolab: {note}", file=sys.stderr)
            raise


def application(only: str = "") -> typer.Typer:
    """Return the command line, with one command if `only` names one, and else with all."""
    app = typer.Typer(
        help="Watch, question and film agents learning to cooperate. "
        "With no command, it opens the window: see `window --help`.",
        add_completion=False,
        pretty_exceptions_enable=False,
        context_settings={"help_option_names": ["-h", "--help"]},
    )
    app.callback()(lambda: None)  # so that a lone command is still called by its name
    names = _command_names(only)
    for name in [only] if only in names else names:
        app.command(name, cls=_Command)(_command(name))
    return app


def _command_names(wanted: str) -> list[str]:
    if wanted in ("window", *_SINGLE_COMMANDS):
        return [wanted]
    from symbiolab.commands import experiments

    return ["window", *experiments.COMMANDS, *_SINGLE_COMMANDS]


def _command(name: str) -> Callable[..., None]:
    if name in ("window", *_SINGLE_COMMANDS):
        home = name.replace("-", "_")
        function: Callable[..., None] = getattr(import_module(f"symbiolab.commands.{home}"), home)
        return function
    from symbiolab.commands import experiments

    return experiments.COMMANDS[name]


def main(arguments: list[str] | None = None) -> None:
    for stream in sys.stdout, sys.stderr:
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")
    try:
        with _sparing_the_collector() if arguments is None else nullcontext():
            from sim.plugins.plugin import notices_to
            from symbiolab.commands.output import NOTICES, warn

            arguments = _with_command(sys.argv[1:] if arguments is None else arguments)
            app = application(arguments[0])
        NOTICES.clear()
        with notices_to(warn):
            app(arguments)
    except UserError as error:
        if isinstance(error, LearnerError):
            print(error.traceback, end="", file=sys.stderr)
        print(f"symbiolab: {error}", file=sys.stderr)
        raise SystemExit(2) from None


@contextmanager
def _sparing_the_collector() -> Iterator[None]:
    """What the program imports lasts to its end, so searching that for garbage is wasted time."""
    with collector_paused():
        yield
        gc.freeze()


def _with_command(arguments: list[str]) -> list[str]:
    """Put `window` in front of arguments that name no command."""
    first = arguments[0] if arguments else ""
    if first in ("-h", "--help") or first in (commands := _command_names(first)):
        return arguments
    if first.replace("-", "").isalpha() and not first.startswith("-") and not Path(first).is_file():
        from sim.scenarios.reading import built_in_scenarios

        names = [*commands, *built_in_scenarios(), *built_in("storyboards")]
        if (name := known_name("command or scenario", first, names)) in commands:
            return [name, *arguments[1:]]
    return ["window", *arguments]
