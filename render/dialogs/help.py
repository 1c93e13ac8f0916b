"""This dialog lists every command, to read or to click, and the guided tours."""

from collections.abc import Callable
from functools import partial

from assets import built_in
from render.commands import GROUPS, command_button
from render.dialogs.base import Dialog
from render.drawing import widgets
from render.drawing.box import Box
from render.drawing.canvas import Canvas
from render.drawing.text import BODY, STRONG, TITLE
from render.drawing.widgets import Button
from render.session.session import Session
from render.video.storyboard import Storyboard, load_storyboard

_ROW = 29


class HelpDialog(Dialog):
    title = "Press a key, or click its line"
    command = "help"

    def __init__(self, session: Session, start_tour: Callable[[Storyboard], None]) -> None:
        self._session, self._start_tour = session, start_tour
        self._tours = [load_storyboard(name) for name in built_in("storyboards")]

    def takes(self, key: str, typed: str) -> bool:
        return False

    def draw_body(self, canvas: Canvas, box: Box) -> None:
        row, box = box.cut_top(32, 14)
        label, row = row.cut_left(110)
        canvas.text("Guided tours", label, TITLE)
        tours = [
            Button(each.title, action=partial(self._start_tour, each), active=True)
            for each in self._tours
        ]
        widgets.button_row(canvas, row, tours)
        footer, box = box.cut_bottom(20, 4)
        mouse = (
            "Click an agent to inspect it, a value to see where it was learned, or the curve "
            "to go there. The wheel zooms the board and the timeline. Drop a file here to open it."
        )
        canvas.text(mouse, footer, BODY, canvas.theme.muted)

        learners = dict(enumerate(self._session.simulation.learners.values(), 1))
        for (group, commands), column in zip(
            GROUPS.items(), box.columns(len(GROUPS), 8), strict=True
        ):
            row, column = column.cut_top(_ROW)
            canvas.text(group, row.inset(4, 0), STRONG, canvas.theme.accent)
            lines = [
                (command, f"Swap to {learners[int(key)].title}" if key.isdigit() else command.help)
                for command in commands
                if not (key := "".join(command.keys)).isdigit() or int(key) in learners
            ]
            for command, words in lines:
                row, column = column.cut_top(min(_ROW, (box.height - _ROW) / len(lines)))
                button = command_button(command.name)
                widgets.list_row(canvas, row, button._replace(hint=""))
                cap, row = row.inset(4, 0).cut_left(76)
                if button.key:
                    widgets.key_cap(canvas, cap, button.key)
                canvas.text(words, row)
