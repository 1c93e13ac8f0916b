"""Every dialog has the same frame: a veil, a title and a button that closes it."""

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
    command = ""  # the one that opens it, and closes it again
    closed = False  # it has done its work
    field: TextField | None = None  # that has the focus

    @property
    def typing(self) -> bool:
        """Return whether a text field has the focus."""
        return self.field is not None

    def write(self, typed: str) -> None:
        """Take text, which an input method may have put together from several keys."""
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
        """Return whether this key was for the dialog, and so is no command."""
        # Keys that people press in a form, and that would change the run behind it.
        return key == "Backspace" or key.isdigit()


def draw_footer(canvas: Canvas, box: Box, words: str, color: Color | None = None) -> Box:
    """Draw words on as many lines as they need at the foot, and return the room above them."""
    footer, rest = box.cut_bottom(len(canvas.wrap(words, box.width)) * BODY.line_height, 6)
    canvas.paragraph(words, footer, BODY, color or canvas.theme.muted)
    return rest
