"""This small dialog takes one typed line, beside the control that asked for it."""

from render.commands.table import command_button
from render.dialogs.base import Dialog
from render.dialogs.text_field import TextField
from render.drawing import widgets
from render.drawing.box import Box, Point
from render.drawing.canvas import Canvas, Region
from render.drawing.text import SMALL, TITLE
from render.drawing.widgets import Button
from render.state.notices import Prompt
from sim.support.errors import UserError

_WIDTH = 400
_MOST_LINES = 5


class PromptDialog(Dialog):
    def __init__(self, prompt: Prompt, anchor: Point) -> None:
        """Open beside `anchor`, which is given as fractions of the window's width and height."""
        self._prompt, self._problem = prompt, ""
        self._anchor = anchor
        self.field: TextField = TextField(prompt.words, prompt.longest)
        self.field.takes("Ctrl+A")

    def draw(self, canvas: Canvas) -> None:
        theme, whole = canvas.theme, canvas.box
        words, (x, y) = self._problem or self._prompt.help, whole.at(*self._anchor)
        lines = min(len(canvas.wrap(words, _WIDTH - 2 * widgets.PADDING, SMALL)), _MOST_LINES)
        box = Box(x - _WIDTH / 2, y + 20, _WIDTH, 98 + lines * SMALL.line_height)
        box = box.kept_in(whole.inset(8))
        canvas.veil(whole, theme.background, 0.35)
        canvas.texts.clear()
        canvas.regions += [Region(whole, command="escape"), Region(box)]
        row, body = widgets.panel(canvas, box, theme.accent).cut_top(26, 6)
        row = widgets.button_row(canvas, row, [command_button("escape")], from_right=True)
        canvas.text_or_hint(self._prompt.title, row, TITLE)
        row, body = body.cut_top(34, 8)
        accept = Button("Set", "Enter", action=self._accept, active=True)
        self.field.draw(canvas, widgets.button_row(canvas, row, [accept], from_right=True), "")
        canvas.paragraph(words, body, SMALL, theme.bad if self._problem else theme.muted)

    def takes(self, key: str, typed: str) -> bool:
        if key == "Enter":
            self._accept()
        return key in ("Enter", "Up", "Down") or self.field.takes(key)

    def _accept(self) -> None:
        try:
            self._prompt.accept(self.field.words)
        except UserError as error:
            self._problem = str(error)
        else:
            self.closed = True
