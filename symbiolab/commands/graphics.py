"""What the commands that draw have in common."""

import re
from importlib import metadata
from typing import Annotated

import typer

from render.video.sizes import LARGEST, at_most_4k
from sim.plugins.loading import load_listed, names_code
from sim.plugins.plugin import AnyPlugin
from sim.support.errors import UserError, quoted, within

Size = Annotated[str | None, typer.Option(metavar="WxH", help="In pixels, as in 1280x720.")]
Theme = Annotated[str | None, typer.Option(metavar="NAME", help="dark or light.")]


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


def check_storyboard_options(source: str, **given: object) -> None:
    """Refuse each option given, as a storyboard says these things itself."""
    for name, value in given.items():
        if value is not None:
            option = "--" + name.replace("_", "-")
            raise UserError(f"{source}: a storyboard takes no {option}. Put that in the file.")


def storyboard_code(source: str, **given: str | None) -> list[AnyPlugin]:
    """Load the code that each option supplies. A storyboard itself says what is used."""
    loaded: list[AnyPlugin] = []
    for kind, listed in given.items():
        if listed is not None:
            if not all(map(names_code, listed.split(","))):
                check_storyboard_options(source, **{kind: listed})
            with within(f"--{kind}"):
                loaded += load_listed(kind, listed)[1]
    return loaded
