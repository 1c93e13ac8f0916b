"""Help leads with the ten keys that matter most. One click shows every key."""

import math
from collections.abc import Sequence

from render.commands.table import Command, command_button, key_label, offered
from render.dialogs.base import Dialog, draw_footer
from render.drawing import widgets
from render.drawing.box import Box
from render.drawing.canvas import CENTER, Canvas
from render.drawing.text import BOLD, STRONG, Style
from render.drawing.widgets import Button

_LARGE, _LARGE_KEY = Style(19), Style(17, BOLD)
_NARROWEST_COLUMN = 270
_FIRST_TEN = {
    "play": "Play or pause",
    "mutualism": "Make them selfish, or mutualist",
    "learners": "Try another learner",
    "world": "Go to the next world",
    "train": "Train them some more",
    "control": "Take control, and beat the learner",
    "edit": "Edit the map",
    "back": "Go back a step",
    "undo": "Undo a change",
    "find": "Find any other command",
}


class HelpDialog(Dialog):
    title = "Press a key, or click its line"
    command = "help"
    size = 960.0, 478.0

    def __init__(self, learners: Sequence[str]) -> None:
        self._learners = learners
        self._shows_all = False

    def takes(self, key: str, typed: str) -> bool:
        return False

    def draw_body(self, canvas: Canvas, box: Box) -> None:
        if self._shows_all:
            self._draw_every_key(canvas, box)
            return
        row, box = box.cut_bottom(34, 6)
        every = Button("Every key", action=self._show_all)
        row = widgets.button_row(canvas, row, [every], from_right=True)
        widgets.button_row(canvas, row, [command_button("lessons", active=True)])
        row, box = box.cut_bottom(28, 10)
        canvas.text("Click an agent to ask why it acts.", row, _LARGE, canvas.theme.mark)
        rows = (row for column in box.columns(2, 12) for row in column.rows(5, 4))
        for (name, words), row in zip(_FIRST_TEN.items(), rows, strict=True):
            widgets.list_row(canvas, row, command=name)
            cap, row = row.inset(6, 0).cut_left(88, 14)
            cap = Box.around(cap.center, cap.width, min(cap.height - 4, 38))
            canvas.rect(cap, canvas.theme.raised, 8, canvas.theme.line)
            key = command_button(name).key or f"1 to {min(len(self._learners), 9)}"
            canvas.text(key, cap, _LARGE_KEY, align=CENTER)
            canvas.text(words, row, _LARGE)

    def _show_all(self) -> None:
        self._shows_all, self.size = True, Dialog.size

    def _draw_every_key(self, canvas: Canvas, box: Box) -> None:
        mouse = (
            "Click an agent to inspect it, a value to see its life, or the curve "
            "to go there. The wheel zooms the board and the timeline. Drop a file here to open it."
        )
        box = draw_footer(canvas, box, mouse)
        lines: list[tuple[Command | None, str]] = []
        for group, commands in offered(self._learners).items():
            lines += [(None, group), *(each for each in commands if each[0].keys)]
        columns = int(box.width // _NARROWEST_COLUMN)
        depth = math.ceil(len(lines) / columns)
        rows = (row for column in box.columns(columns, 8) for row in column.rows(depth))
        for (command, words), row in zip(lines, rows, strict=False):
            if command is None:
                canvas.text(words, row.inset(4, 0), STRONG, canvas.theme.accent)
                continue
            widgets.list_row(canvas, row, command=command.name)
            cap, row = row.inset(4, 0).cut_left(76)
            widgets.key_cap(canvas, cap, key_label(command.keys[0]))
            canvas.text(words, row)
