"""The strip of questions over Debug's right column, and the page that each leads to."""

from collections.abc import Callable

from render.board.findings import Findings
from render.commands import command_button
from render.drawing import widgets
from render.drawing.box import Box
from render.drawing.canvas import Canvas
from render.panels.questions.habits import draw_habits
from render.panels.questions.life import draw_life
from render.panels.questions.parts import draw_note
from render.panels.questions.right import draw_right
from render.panels.questions.tables import draw_tables
from render.panels.steering import needs_buttons
from render.session import view as views
from render.session.session import Session

_PAGES: dict[str, Callable[[Canvas, Box, Session], Findings | None]] = {
    views.RIGHT: draw_right,
    views.LIFE: draw_life,
    views.HABITS: draw_habits,
    views.TABLES: draw_tables,
}


def page_on_show(session: Session) -> str:
    return views.STEP if needs_buttons(session) else session.view.page


def draw_strip(canvas: Canvas, box: Box, session: Session) -> None:
    buttons = [command_button(name, active=name == page_on_show(session)) for name in views.PAGES]
    spare = (box.width - widgets.row_width(canvas, buttons, 4)) / len(buttons)
    for button in buttons:
        seat, box = box.cut_left(button.width(canvas) + spare, 4)
        widgets.button(canvas, seat, button)


def draw_page(canvas: Canvas, box: Box, session: Session) -> Findings | None:
    """Draw the page of a question, and return what it wants drawn on the board."""
    if session.player.outcomes:
        words = "This episode is played on a copy. Press Esc to ask about the run itself."
    elif session.timeline.end <= session.timeline.start:
        words = "There is nothing to ask about yet. Press → to take a step, or T to train."
    else:
        return _PAGES[session.view.page](canvas, box, session)
    draw_note(canvas, widgets.panel(canvas, box), words)
    return None
