"""This dialog has all the ways to take something away from the window."""

from collections.abc import Callable
from functools import partial

from render.commands.table import command_button
from render.dialogs.base import Dialog
from render.drawing import widgets
from render.drawing.box import Box
from render.drawing.canvas import Canvas
from render.drawing.text import BODY, TITLE
from render.drawing.widgets import Button
from render.state.view import FRAMINGS

FRAMING_WORDS = dict(
    zip(
        FRAMINGS,
        ("the whole window", "the layout without controls", "the board", "the curve"),
        strict=True,
    )
)


class OutputDialog(Dialog):
    title = "Film and export"
    command = "output"
    size = 640, 390

    def __init__(self, framing: str, choose: Callable[[str], None]) -> None:
        self._framing, self._choose = framing, choose

    def draw_body(self, canvas: Canvas, box: Box) -> None:
        framings = [
            Button(
                words.removeprefix("the ").capitalize(),
                action=partial(self._pick, name),
                active=name == self._framing,
            )
            for name, words in FRAMING_WORDS.items()
        ]
        parts = (
            (
                "A film of this run",
                "About a minute, with a caption for each change and bookmark.",
                [
                    command_button("film", active=True),
                    *map(command_button, ("film-gif", "scenes", "caption")),
                ],
            ),
            ("R records, and P takes a picture of", "", framings),
            (
                "A figure for slides",
                "The curve on show. In Compare, with every seed and the differences.",
                [command_button("export-svg"), command_button("export-pdf")],
            ),
        )
        for title, about, buttons in parts:
            row, box = box.cut_top(24)
            canvas.text(title, row, TITLE)
            row, box = box.cut_top(22 * bool(about), 6)
            canvas.text(about, row, BODY, canvas.theme.muted)
            row, box = box.cut_top(34, 34)
            widgets.button_row(canvas, row, buttons)

    def _pick(self, framing: str) -> None:
        self._framing = framing
        self._choose(framing)
