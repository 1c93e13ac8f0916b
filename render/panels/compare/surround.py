"""Around the boards, Compare states the task and the verdict, and offers ways to get boards."""

from collections.abc import Sequence

from render.commands.table import COMMANDS
from render.drawing import widgets
from render.drawing.box import Box
from render.drawing.canvas import Canvas, Region
from render.drawing.text import BODY, STRONG, TITLE
from render.drawing.widgets import NARROW_GAP, Button

_OFFERS = {
    "compare-learners": "A board for each, on its median seed.",
    "compare-strategies": "Without and with the others' rewards.",
    "fork": "This very run twice. Then change one.",
}


def draw_task_and_verdict(
    canvas: Canvas, box: Box, task: str, verdict: str, buttons: Sequence[Button]
) -> Box:
    """Draw the task above and the verdict below, and return the room between them."""
    room = widgets.button_row(canvas, box.cut_top(24)[0], buttons, from_right=True).inset(4, 0)
    fuller = f"{task} Each dot is one seed's run."
    if canvas.usual().fits(fuller, room._replace(width=room.width + canvas.lost_width)):
        task = fuller
    if canvas.lost_width and not canvas.fits(task, room):
        room = room._replace(y=room.y - 5, height=2 * BODY.line_height)
        canvas.paragraph(task, room, BODY, canvas.theme.muted)
    else:
        canvas.text_or_hint(task, room, BODY, canvas.theme.muted)
    foot, box = box.cut_top(room.bottom - box.y, NARROW_GAP - 2)[1].cut_bottom(20, 3)
    used = canvas.text_or_hint(verdict, foot.inset(4, 0), STRONG).width
    canvas.guide = foot.cut_left(used + 4, 14 if used else 0)[1]
    return box


def draw_offers(canvas: Canvas, box: Box) -> None:
    theme = canvas.theme
    row, box = widgets.panel(canvas, box).cut_top(24, 6)
    canvas.text("What shall it be compared with?", row, TITLE)
    cards = box.rows(len(_OFFERS), NARROW_GAP)
    for (name, about), card in zip(_OFFERS.items(), cards, strict=True):
        canvas.rect(card, theme.hover if canvas.hovering(card) else theme.raised, 8, theme.accent)
        title, words = Box.around(card.center, card.width - 28, min(card.height, 40)).rows(2)
        canvas.text(COMMANDS[name].label, title, TITLE)
        canvas.text_or_hint(about, words, BODY, theme.muted)
        canvas.regions.append(Region(card, command=name))
