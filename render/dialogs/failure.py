"""This dialog shows the traceback of an exception in a user's own learner."""

from render.dialogs.base import Dialog
from render.drawing.box import Box
from render.drawing.canvas import Canvas
from render.drawing.text import BODY, FIGURES
from sim.support.errors import LearnerError


class FailureDialog(Dialog):
    title = "The learner raised an exception"
    size = 1000, 520

    def __init__(self, error: LearnerError) -> None:
        self.error = error

    def draw_body(self, canvas: Canvas, box: Box) -> None:
        note = "The run is paused at its last whole step. Save it, rewind it or swap the learner."
        box = canvas.paragraph(note, box, BODY, canvas.theme.muted).cut_top(10)[1]
        canvas.rect(box, canvas.theme.background, 8)
        box = box.inset(14, 12)
        # The end of a traceback says most.
        lines = canvas.wrap(self.error.traceback[-4000:], box.width, FIGURES)
        canvas.paragraph("\n".join(lines[-int(box.height // FIGURES.line_height) :]), box, FIGURES)
