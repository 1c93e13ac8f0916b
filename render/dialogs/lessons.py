"""One dialog lists the course. The other ends a lesson, and saves the student's answers."""

from collections.abc import Callable, Sequence
from functools import partial

from render.commands.table import command_button
from render.dialogs.base import Dialog, ListDialog, draw_footer
from render.dialogs.text_field import TextField
from render.drawing import shapes, widgets
from render.drawing.box import Box
from render.drawing.canvas import RIGHT, Canvas
from render.drawing.text import BODY, BOLD, Style
from render.drawing.widgets import Button
from render.video.storyboard import CourseEntry, course

_NAME, _ABOUT = Style(19, BOLD), Style(15)
_ROW, _MARK_ROW = 58, 30
_LONGEST_NOTES = 1000
_MARKS = {True: "", False: "not this time", None: "skipped"}


class LessonsDialog(ListDialog):
    title = "Lessons"
    command = "lessons"

    def __init__(self, start: Callable[[str], None]) -> None:
        self._start, self._course = start, course()
        self.size = 960.0, 125.0 + _ROW * len(self._course)

    @property
    def items(self) -> list[CourseEntry]:
        return self._course

    def enter(self, number: int) -> None:
        self._start(self._course[number].name)

    def takes(self, key: str, typed: str) -> bool:
        for number, entry in enumerate(self._course):
            if entry.lesson and key == str(entry.lesson):
                self.enter(number)
        return self.takes_list_key(key) or super().takes(key, typed)

    def draw_body(self, canvas: Canvas, box: Box) -> None:
        theme = canvas.theme
        words = "Click one, or press its number. To give your own, drop its file on the window."
        for number, row in self.rows(canvas, draw_footer(canvas, box, words), _ROW):
            entry = self._course[number]
            widgets.list_row(canvas, row, "", partial(self.enter, number))
            mark, rest = row.inset(10, 5).cut_left(36, 14)
            if entry.lesson:
                canvas.shape(shapes.disc, mark.center, 34, theme.accent)
                canvas.letter(str(entry.lesson), mark.center, 19)
            else:
                canvas.shape(shapes.transport, mark.center, 26, theme.muted, "play")
            above, below = rest.cut_top(rest.height * (0.55 if entry.about else 1))
            canvas.text(entry.title, above, _NAME)
            canvas.text_or_hint(entry.about, below, _ABOUT, theme.muted)


class AnswersDialog(Dialog):
    command = "answers"

    def __init__(
        self,
        title: str,
        marks: Sequence[tuple[str, bool | None]],
        typed: tuple[str, str],
        keep: Callable[[str, str], object],
        save: Callable[[], object],
    ) -> None:
        """`keep` is given the name and the notes whenever they change."""
        self.title, self._marks, self._keep, self._save = title, marks, keep, save
        self._fields = TextField(typed[0]), TextField(typed[1], _LONGEST_NOTES)
        self.field = self._fields[0] if marks else None
        self._scroll = widgets.Scroll()
        self.size = 900.0, 240.0 + _MARK_ROW * min(len(marks), 10) if marks else 130.0

    def write(self, typed: str) -> None:
        # A speaker's last press of Space is no part of a name.
        if self.field and (self.field.words or typed.strip()):
            self.field.write(typed)
        self._keep(self._fields[0].words, self._fields[1].words)

    def takes(self, key: str, typed: str) -> bool:
        if not self.field or key in ("PageUp", "PageDown", "Shift+Esc"):
            return False
        if key in ("Enter", "Ctrl+S"):
            self._save()
        elif key in ("Tab", "Shift+Tab", "Up", "Down"):
            self.field = self._fields[self.field is self._fields[0]]
        elif not self.field.takes(key):
            return False
        self._keep(self._fields[0].words, self._fields[1].words)
        return True

    def draw_body(self, canvas: Canvas, box: Box) -> None:
        row, box = box.cut_bottom(34, 12)
        if self._marks:
            save = Button("Save my answers", "Enter", action=self._save, active=True)
            row = widgets.button_row(canvas, row, [save], from_right=True)
            for field, prompt in (self._fields[1], "Your notes"), (self._fields[0], "Your name"):
                place, box = box.cut_bottom(38, 8)
                self._draw_field(canvas, place, field, prompt)
            self._draw_marks(canvas, box)
        back = command_button("previous-scene")
        widgets.button_row(canvas, row, [back, *map(command_button, ("lessons", "leave-lesson"))])

    def _draw_field(self, canvas: Canvas, box: Box, field: TextField, prompt: str) -> None:
        if field is self.field:
            field.draw(canvas, box, prompt)
        else:
            canvas.rect(box, canvas.theme.background, 8, canvas.theme.line)
            style, ink = (Style(16), None) if field.words else (BODY, canvas.theme.muted)
            canvas.text(field.words or prompt, box.inset(10, 0), style, ink)
        widgets.hotspot(canvas, box, "", partial(setattr, self, "field", field))

    def _draw_marks(self, canvas: Canvas, box: Box) -> None:
        theme = canvas.theme
        for (words, mark), row in widgets.scrolled(
            canvas, box, self._scroll, self._marks, _MARK_ROW
        ):
            place, rest = row.cut_right(110, 8)
            if mark:
                canvas.shape(shapes.tick, place.cut_right(24)[0].center, 24, theme.good)
            else:
                canvas.text(_MARKS[mark], place, _ABOUT, theme.muted, RIGHT)
            canvas.text_or_hint(" ".join(words.split()), rest, _ABOUT)
