"""This dialog lists every key, to read or to click, and the guided tours."""

import math
from collections.abc import Callable, Sequence
from functools import partial

from assets import built_in
from render.commands.table import Command, command_button, offered
from render.dialogs.base import Dialog, draw_footer
from render.drawing import widgets
from render.drawing.box import Box
from render.drawing.canvas import Canvas
from render.drawing.text import STRONG, TITLE
from render.drawing.widgets import Button
from render.video.storyboard import Storyboard, load_storyboard

_COLUMN = 270  # the least width of one


class HelpDialog(Dialog):
    title = "Press a key, or click its line"
    command = "help"

    def __init__(self, learners: Sequence[str], start_tour: Callable[[Storyboard], None]) -> None:
        self._learners, self._start_tour = learners, start_tour
        self._tours = [load_storyboard(name) for name in built_in("storyboards")]

    def takes(self, key: str, typed: str) -> bool:
        return False

    def draw_body(self, canvas: Canvas, box: Box) -> None:
        row, box = box.cut_top(30, 8)
        label, row = row.cut_left(110)
        canvas.text("Guided tours", label, TITLE)
        tours = [
            Button(each.title, action=partial(self._start_tour, each), active=True)
            for each in self._tours
        ]
        row = widgets.button_row(
            canvas, row, [command_button("find", "All commands")], from_right=True
        )
        widgets.button_row(canvas, row, tours)
        mouse = (
            "Click an agent to inspect it, a value to see its life, or the curve "
            "to go there. The wheel zooms the board and the timeline. Drop a file here to open it."
        )
        box = draw_footer(canvas, box, mouse)

        groups = offered(self._learners)
        lines: list[tuple[Command | None, str]] = []
        for group, commands in groups.items():
            lines += [(None, group), *(each for each in commands if each[0].keys)]
        columns = int(box.width // _COLUMN)
        depth = math.ceil(len(lines) / columns)
        rows = (row for column in box.columns(columns, 8) for row in column.rows(depth))
        for (command, words), row in zip(lines, rows, strict=False):
            if command is None:
                canvas.text(words, row.inset(4, 0), STRONG, canvas.theme.accent)
                continue
            button = command_button(command.name)
            widgets.list_row(canvas, row, command=command.name)
            cap, row = row.inset(4, 0).cut_left(76)
            widgets.key_cap(canvas, cap, button.key)
            canvas.text(words, row)
