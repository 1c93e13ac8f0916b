"""This dialog gives a bookmark the caption that a film shows with it."""

from render.dialogs.base import Dialog
from render.dialogs.text_field import TextField
from render.drawing import widgets
from render.drawing.box import Box
from render.drawing.canvas import Canvas
from render.drawing.text import BODY
from render.drawing.widgets import Button
from render.video.captions import drawable, missing_letters
from sim.history.timeline import LONGEST_CAPTION, Timeline


class CaptionDialog(Dialog):
    size = 820, 190

    def __init__(self, timeline: Timeline, step: int) -> None:
        self._timeline, self._step = timeline, step
        self.title = f"Caption for the bookmark at step {step:,}"
        self.field: TextField = TextField(timeline.bookmarks.get(step, ""), LONGEST_CAPTION)
        self._changed = False

    def draw_body(self, canvas: Canvas, box: Box) -> None:
        row, box = box.cut_top(38, 14)
        self.field.draw(canvas, row, "What should the film say here?")
        row = box.cut_top(widgets.BUTTON_HEIGHT)[0]
        row = widgets.button_row(
            canvas,
            row,
            [Button("Done", "Enter", action=self._finish, active=True)],
            from_right=True,
        )
        problem = missing_letters(self.field.words)
        words = (
            f"This cannot be drawn: {problem}"
            if problem
            else f"{len(self.field.words)} of {LONGEST_CAPTION} characters"
        )
        canvas.text(words, row, BODY, canvas.theme.bad if problem else canvas.theme.muted)

    def write(self, typed: str) -> None:
        self.field.write(typed)
        self._store()

    def takes(self, key: str, typed: str) -> bool:
        if key == "Enter":
            self._finish()
        elif self.field.takes(key):
            self._store()
        else:
            return False
        return True

    def _store(self) -> None:
        """Put the words into the run as they are typed, so that no way of leaving loses them."""
        words = drawable(self.field.words)
        if words != self._timeline.bookmarks.get(self._step, ""):
            self._timeline.bookmark(words, self._step, continuing=self._changed)
            self._changed = True

    def _finish(self) -> None:
        if not missing_letters(self.field.words):
            self._timeline.bookmark(self.field.words, self._step, continuing=self._changed)
            self.closed = True
