"""This dialog says why a user's code runs in plain Python, and how to rewrite it."""

import re

from render.dialogs.base import Dialog
from render.drawing.box import Box
from render.drawing.canvas import Canvas
from render.drawing.text import BODY, SMALL

_WIDTH = 860
_LETTERS_IN_A_LINE = 105  # at the least


class SlowCodeDialog(Dialog):
    title = "This code could not be compiled"

    def __init__(self, notice: str) -> None:
        places = re.split(r" (?=\S+, line \d)", notice)
        self._words = "\n".join(places)
        lines = sum(len(each) // _LETTERS_IN_A_LINE + 1 for each in places)
        self.size = _WIDTH, min(120 + lines * BODY.line_height, 700)

    def takes(self, key: str, typed: str) -> bool:
        return False  # it opens unasked, so keys go on to the run

    def draw_body(self, canvas: Canvas, box: Box) -> None:
        footer, box = box.cut_bottom(18, 4)
        canvas.paragraph(self._words, box)
        words = "It works as it is. Save the file, and the window offers to reload it."
        canvas.text(words, footer, SMALL, canvas.theme.muted)
