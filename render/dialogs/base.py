"""Every dialog dims the window, and has a title and a button that closes it."""

from collections.abc import Iterator, Sequence

from render.commands.table import command_button
from render.dialogs.text_field import TextField
from render.drawing import widgets
from render.drawing.box import Box
from render.drawing.canvas import Canvas, Region
from render.drawing.text import BODY, HEADING
from render.drawing.theme import Color


class Dialog:
    title = ""
    size: tuple[float, float] = (1160, 640)
    command = ""  # the command that opens it, and closes it again
    closed = False  # A dialog sets this when it has done its work.
    field: TextField | None = None  # the text field that has the focus

    @property
    def typing(self) -> bool:
        return self.field is not None

    def write(self, typed: str) -> None:
        """Take typed text. It may be one character that was made with several keys."""
        if self.field:
            self.field.write(typed)

    def draw(self, canvas: Canvas) -> None:
        canvas.veil(canvas.box, canvas.theme.background, 0.8)
        canvas.texts.clear()
        canvas.regions.append(Region(canvas.box, command="escape"))
        room = canvas.box.inset(4)
        box = Box.around(room.center, min(self.size[0], room.width), min(self.size[1], room.height))
        canvas.regions.append(Region(box))
        row, body = widgets.panel(canvas, box, canvas.theme.line).inset(10, 8).cut_top(30, 14)
        row = widgets.button_row(canvas, row, [command_button("escape")], from_right=True)
        canvas.text(self.title, row, HEADING)
        self.draw_body(canvas, body)

    def draw_body(self, canvas: Canvas, box: Box) -> None:
        raise NotImplementedError

    def takes(self, key: str, typed: str) -> bool:
        """Handle a key. Return False to let the key run its usual command."""
        # People press these keys in forms, and they must not change the run behind the dialog.
        return key == "Backspace" or key.isdigit()


class ListDialog(Dialog):
    """This dialog has a list. The arrows and the wheel choose a row, and Enter acts on it."""

    _row = 0

    @property
    def items(self) -> Sequence[object]:
        raise NotImplementedError

    def enter(self, number: int) -> None:
        raise NotImplementedError

    @property
    def chosen(self) -> int:
        return max(min(self._row, len(self.items) - 1), 0)

    def choose(self, number: int) -> None:
        self._row = number

    def takes_list_key(self, key: str) -> bool:
        if key in ("Up", "Down"):
            self.choose(self.chosen + (1 if key == "Down" else -1))
        elif key == "Enter" and self.items:
            self.enter(self.chosen)
        return key in ("Up", "Down", "Enter")

    def rows(self, canvas: Canvas, box: Box, height: float) -> Iterator[tuple[int, Box]]:
        """Yield the number and the box of each visible row. The chosen row is near the middle."""
        wheel = Region(box, wheel=lambda _, notches: self.choose(self.chosen - round(notches)))
        canvas.regions.append(wheel)
        count, chosen, room = len(self.items), self.chosen, max(int(box.height // height), 1)
        first = max(min(chosen - room // 2, count - room), 0)
        if count > room:
            widgets.scroll_bar(canvas, box, first, room, count)
        for number, row in zip(range(first, count), box.rows(room), strict=False):
            if number == chosen:
                canvas.rect(row, canvas.theme.raised, 6)
            yield number, row


def draw_footer(canvas: Canvas, box: Box, words: str, color: Color | None = None) -> Box:
    """Draw a paragraph at the bottom of a box, and return the room above it."""
    footer, rest = box.cut_bottom(len(canvas.wrap(words, box.width)) * BODY.line_height, 6)
    canvas.paragraph(words, footer, BODY, color or canvas.theme.muted)
    return rest
