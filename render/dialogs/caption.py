"""This dialog gives a bookmark the caption that a film shows with it."""

from render.dialogs.base import Dialog
from render.dialogs.field import Field
from render.drawing import widgets
from render.drawing.box import Box
from render.drawing.canvas import Canvas
from render.drawing.text import BODY
from render.drawing.widgets import Button
from render.session.session import Session
from render.video.captions import missing_letters
from sim.history.timeline import LONGEST_CAPTION


class CaptionDialog(Dialog):
    size = 820, 190

    def __init__(self, session: Session, step: int) -> None:
        self._timeline, self._step = session.timeline, step
        self.title = f"Caption for the bookmark at step {step:,}"
        self.field: Field = Field(session.timeline.bookmarks.get(step, ""), LONGEST_CAPTION)
        session.halt()

    def draw_body(self, canvas: Canvas, box: Box) -> None:
        row, box = box.cut_top(38, 14)
        self.field.draw(canvas, row, "What should the film say here?")
        row = box.cut_top(widgets.BUTTON_HEIGHT)[0]
        row = widgets.button_row(
            canvas, row, [Button("Keep", "Enter", action=self._keep, active=True)], from_right=True
        )
        problem = missing_letters(self.field.words)
        words = (
            f"This cannot be drawn: {problem}"
            if problem
            else f"{len(self.field.words)} of {LONGEST_CAPTION} characters"
        )
        canvas.text(words, row, BODY, canvas.theme.bad if problem else canvas.theme.muted)

    def takes(self, key: str, typed: str) -> bool:
        if key == "Enter":
            self._keep()
        return key == "Enter" or self.field.takes(key)

    def _keep(self) -> None:
        if not missing_letters(self.field.words):
            self._timeline.bookmarks = {
                **self._timeline.bookmarks,
                self._step: self.field.words.strip(),
            }
            self.closed = True
