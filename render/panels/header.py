"""The header has the main controls. In a clip, a caption takes the place of controls."""

from render.commands import command_button
from render.drawing import widgets
from render.drawing.box import Box
from render.drawing.canvas import CENTER, Canvas
from render.drawing.text import BOLD, Style
from render.session.session import Session
from render.session.view import WINDOW_LAYOUTS
from sim.engine.layout import agent_label

_TABS_WIDTH = 265
_CAPTION = Style(20, BOLD)


def draw_header(canvas: Canvas, box: Box, session: Session, height: float, gap: float) -> Box:
    """Draw the header at the top of the box, and return the room below it."""
    simulation, view, player = session.simulation, session.view, session.player
    # As wide in pixels in every layout, so that the pointer stays on the one that was clicked.
    row, box = box.cut_top(height, gap)
    tabs, row = row.cut_left(_TABS_WIDTH * (0.8 if view.for_a_hall else 1), 10)
    for name, seat in zip(WINDOW_LAYOUTS, tabs.columns(len(WINDOW_LAYOUTS), 2), strict=True):
        widgets.button(
            canvas, seat, command_button(name, active=name == view.layout)._replace(key="")
        )
    in_use = {simulation.learner(agent).name for agent in session.targets}
    learners = list(simulation.learners.values())[:9]
    target = f"Agent {agent_label(view.agent)}" if view.only_that_agent else "All agents"
    left = [
        command_button("world", simulation.scenario.world_plugin.title),
        *(
            command_button(f"learner-{number}", each.title, each.name in in_use)._replace(
                hint=each.idea
            )
            for number, each in enumerate(learners, 1)
        ),
    ]
    right = [command_button("find")]
    # These go in if there is room at the usual text size. All are in the list that Find opens.
    usual, room = canvas.usual(), row.width + canvas.lost_width
    for side, button in (
        (right, command_button("help")),
        (left, command_button("target", target, view.only_that_agent)),
        (right, command_button("outcome", active=bool(player.outcomes))),
        (right, command_button("new")),
    ):
        if button.active or widgets.row_width(usual, [*left, *right, button]) <= room:
            side.insert(len(left) * (side is left), button)
    if widgets.row_width(canvas, left + right) <= row.width:
        widgets.button_row(canvas, widgets.button_row(canvas, row, right, from_right=True), left)
    elif widgets.least_row_width(canvas, left + right, 3) <= row.width:
        widgets.button_row(canvas, row, left + right, gap=3)
    else:
        widgets.button_row(canvas, row, right, from_right=True)
        row, box = box.cut_top(height - 4, gap)
        widgets.button_row(canvas, row, left)
    return box


def draw_caption(canvas: Canvas, box: Box, caption: str) -> None:
    """Draw a caption, centred and as large as fits."""
    style = _CAPTION
    while (height := len(canvas.wrap(caption, box.width, style)) * style.line_height) > box.height:
        if style.size <= 10:
            break
        style = style._replace(size=style.size - 1)
    area = Box.around(box.center, box.width, min(height, box.height))
    canvas.paragraph(caption, area, style, align=CENTER)
