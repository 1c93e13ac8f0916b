"""Each `--versus` adds a board, in the window and in `record`."""

from typing import TYPE_CHECKING, Annotated

import typer

from sim.support.errors import within

if TYPE_CHECKING:
    from render.session import Session

Versus = Annotated[
    list[str] | None,
    typer.Option(
        metavar="NAME=VALUE",
        help="Add a board with another learner, strategy or setting, up to three times. "
        "Put commas between several changes to one board.",
    ),
]


def add_boards(session: "Session", options: list[str] | None) -> None:
    from render.video import scenes

    with within("--versus"):
        scenes.add_boards(session, options or ())
