"""While a person steers in a world with actions that have no key, every action has a button."""

import math
from functools import partial

from render.commands import key_label
from render.drawing import widgets
from render.drawing.box import Box
from render.drawing.canvas import Canvas
from render.drawing.widgets import Button
from render.session import changes
from render.session.session import Session

_MOST_ROWS = 6


def needs_buttons(session: Session) -> bool:
    actions = session.simulation.world.actions
    return session.controlled is not None and not all(each.keys for each in actions)


def draw_actions(canvas: Canvas, box: Box, session: Session) -> None:
    actions, box = session.simulation.world.actions, widgets.panel(canvas, box)
    across = max(math.ceil(len(actions) / _MOST_ROWS), 4)
    down = math.ceil(len(actions) / across)
    grid = Box.around(box.center, box.width, min(box.height, down * 34))
    seats = (seat for row in grid.rows(down, 3) for seat in row.columns(across, 4))
    for number, (action, seat) in enumerate(zip(actions, seats, strict=False)):
        key = key_label(action.keys[0]) if action.keys else ""
        steer = partial(changes.steer, session, number)
        widgets.button(canvas, seat, Button(action.name, key, action.name, action=steer))
