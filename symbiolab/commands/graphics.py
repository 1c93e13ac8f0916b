"""This module has what the commands that draw have in common."""

import re
from importlib import metadata
from typing import TYPE_CHECKING

from render.video.encoding.sizes import LARGEST, at_most_4k
from sim.plugins.loading import load_listed
from sim.plugins.plugin import AnyPlugin
from sim.support.errors import UserError, quoted, within
from symbiolab.commands.options import SetUp, load_code, option

if TYPE_CHECKING:
    from render.session import Session
    from render.video.storyboard import Storyboard

SIZE_HELP = "In pixels, as in 1280x720."
THEME = option("NAME", "dark or light.")
VERSUS = option(
    "NAME=VALUE",
    "Add a board with another learner, strategy or setting, up to three times. "
    "Put commas between several changes to one board.",
)
_PLAYER = re.compile(r"\b(learner|strategy)\s*=([^,]*)", re.IGNORECASE)


def require_pygame_ce() -> None:
    """Refuse to go on beside plain pygame, which installs over pygame-ce and breaks it."""
    try:
        metadata.version("pygame")
    except metadata.PackageNotFoundError:
        return
    raise UserError(
        "plain pygame is installed, and symbiolab needs pygame-ce in its place. Repair it with:\n"
        "  python -m pip uninstall -y pygame pygame-ce\n"
        "  python -m pip install pygame-ce"
    )


def parse_size(text: str, smallest: tuple[int, int]) -> tuple[int, int]:
    match = re.fullmatch(r"\s*(\d{1,9})\s*[x×]\s*(\d{1,9})\s*", text, re.IGNORECASE)
    if not match:
        raise UserError(f"--size must be WIDTHxHEIGHT, as in 1280x720, not {quoted(text)}.")
    width, height = int(match[1]), int(match[2])
    too_large = at_most_4k((width, height)) != (width, height)
    if width < smallest[0] or height < smallest[1] or too_large:
        raise UserError(
            f"--size must be from {smallest[0]}x{smallest[1]} to {LARGEST[0]}x{LARGEST[1]}, "
            f"not {width}x{height}."
        )
    return width, height


def open_storyboard(source: str, given: SetUp, others: dict[str, object]) -> "Storyboard":
    """Load a storyboard. It says itself what is run, so the options may only supply code.

    `others` has the values of the command's other options that a storyboard does not take.
    """
    from render.video.storyboard import load_storyboard

    def refusal(name: str) -> str:
        return f"{source}: a storyboard takes no {name}. Put that in the file."

    for name, value in others.items():
        if value is not None:
            raise UserError(refusal(name))
    return load_storyboard(source, load_code(given, refusal)[1])


def new_run_options(given: SetUp) -> dict[str, object]:
    return {
        "--seed": given.seed,
        "--set": given.assignments or None,
        "--from": given.starts or None,
    }


def load_versus(versus: list[str] | None) -> tuple[list[str], list[AnyPlugin]]:
    """Load each FILE.py:Class in --versus, and return the options with the classes' names."""
    loaded: list[AnyPlugin] = []

    def bare(found: re.Match[str]) -> str:
        name, code = load_listed(found[1].lower(), found[2])
        loaded.extend(code)
        return f"{found[1]}={name}"

    with within("--versus"):
        return [_PLAYER.sub(bare, each) for each in versus or ()], loaded


def add_boards(session: "Session", versus: list[str]) -> None:
    from render.video import scenes

    with within("--versus"):
        scenes.add_boards(session, versus)
