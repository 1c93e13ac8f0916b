"""Each `--versus` adds a board, in the window and in `record`."""

import re
from typing import TYPE_CHECKING, Annotated

import typer

from sim.engine.layout import AGENT_NAMES
from sim.support.errors import UserError, known_name, quoted, within

if TYPE_CHECKING:
    from render.session.session import Session

Versus = Annotated[
    list[str] | None,
    typer.Option(
        metavar="NAME=VALUE",
        help="Add a board with another learner, strategy or setting, up to three times. "
        "Put commas between several changes to one board.",
    ),
]
_NEXT_CHANGE = re.compile(r",(?=[^,=]*=)")


def add_boards(session: "Session", options: list[str] | None) -> None:
    """Fork the current board once for each option, and make that option's changes to the fork."""
    from render.session import boards

    model, view = session.run.current, session.view
    with within("--versus"):
        for option in options or ():
            boards.switch(session, model)
            boards.add(session)
            for assignment in _NEXT_CHANGE.split(option):
                _change(session, assignment)
            view.only_that_agent = False


def _change(session: "Session", assignment: str) -> None:
    from render.video.storyboard import Scene

    name, equals, value = assignment.partition("=")
    if not equals:
        raise UserError(f"{quoted(assignment)} has no value. Write NAME=VALUE.")
    scenario = session.simulation.scenario
    agent, name = scenario.split_agent(name.strip())
    name = known_name("setting", name, ["learner", "strategy", *scenario.catalog])
    changes: dict[str, object] = (
        {"set": {name: value}} if name in scenario.catalog else {name: value}
    )
    whom = {} if agent is None else {"agent": AGENT_NAMES[agent]}
    Scene(0, changes=whom | changes).make_changes(session)
