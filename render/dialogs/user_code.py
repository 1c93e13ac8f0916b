"""These dialogs tell users that their own code has failed, or could not be compiled."""

import re

from render.dialogs.base import Dialog
from render.drawing.box import Box
from render.drawing.canvas import Canvas
from render.drawing.text import BODY, FIGURES, SMALL
from sim.support.errors import LearnerError

_PAUSED = "The run is paused at its last whole step. Mend the file, rewind, or swap the learner."
_LETTERS_IN_A_LINE = 105  # at least this many fit


class FailureDialog(Dialog):
    title = "Your code raised an exception"
    size = 1000, 520

    def __init__(self, error: LearnerError, note: str = _PAUSED) -> None:
        self.error, self._note = error, note

    def draw_body(self, canvas: Canvas, box: Box) -> None:
        box = canvas.paragraph(self._note, box, BODY, canvas.theme.muted).cut_top(10)[1]
        canvas.rect(box, canvas.theme.background, 8)
        box = box.inset(14, 12)
        # Show the end of the traceback, which is the most useful part.
        lines = canvas.wrap(self.error.traceback[-4000:], box.width, FIGURES)
        canvas.paragraph("\n".join(lines[-int(box.height // FIGURES.line_height) :]), box, FIGURES)


class SlowCodeDialog(Dialog):
    title = "This code could not be compiled"

    def __init__(self, notice: str) -> None:
        places = re.split(r" (?=\S+, line \d)", notice)
        self._words = "\n".join(places)
        lines = sum(len(each) // _LETTERS_IN_A_LINE + 1 for each in places)
        self.size = 860, min(120 + lines * BODY.line_height, 700)

    def takes(self, key: str, typed: str) -> bool:
        return False  # The user did not ask for this dialog, so keys still control the run.

    def draw_body(self, canvas: Canvas, box: Box) -> None:
        footer, box = box.cut_bottom(18, 4)
        canvas.paragraph(self._words, box)
        words = "It works as it is. Save the file, and the window offers to reload it."
        canvas.text(words, footer, SMALL, canvas.theme.muted)
