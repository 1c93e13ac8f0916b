"""This dialog shows the traceback of an exception in a user's own code."""

from render.dialogs.base import Dialog
from render.drawing.box import Box
from render.drawing.canvas import Canvas
from render.drawing.text import BODY, FIGURES
from sim.support.errors import LearnerError

_PAUSED = "The run is paused at its last whole step. Mend the file, rewind, or swap the learner."


class FailureDialog(Dialog):
    title = "Your code raised an exception"
    size = 1000, 520

    def __init__(self, error: LearnerError, note: str = _PAUSED) -> None:
        self.error, self._note = error, note

    def draw_body(self, canvas: Canvas, box: Box) -> None:
        box = canvas.paragraph(self._note, box, BODY, canvas.theme.muted).cut_top(10)[1]
        canvas.rect(box, canvas.theme.background, 8)
        box = box.inset(14, 12)
        # The end of a traceback says most.
        lines = canvas.wrap(self.error.traceback[-4000:], box.width, FIGURES)
        canvas.paragraph("\n".join(lines[-int(box.height // FIGURES.line_height) :]), box, FIGURES)
