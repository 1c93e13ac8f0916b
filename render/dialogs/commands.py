"""This dialog finds any command by its name."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import NamedTuple

from render.commands.table import key_label
from render.dialogs.base import ListDialog
from render.dialogs.text_field import TextField
from render.drawing import widgets
from render.drawing.box import Box
from render.drawing.canvas import CENTER, Canvas
from render.drawing.text import BODY, SMALL, Style

_ROW = 36
_ENTRY = Style(16)


class Findable(NamedTuple):
    words: str
    other_words: str  # these find it too, but are not shown
    action: Callable[[], object]
    keys: Sequence[str] = ()


class FindDialog(ListDialog):
    title = "Find a command"
    command = "find"
    size = 680, 600

    def __init__(self, choices: Sequence[Findable]) -> None:
        self._choices = choices
        self.field: TextField = TextField()

    @property
    def items(self) -> list[Findable]:
        """Return the commands that have every typed word, with the best matches first."""
        wanted, ranked = self.field.words.casefold().split(), []
        for choice in self._choices:
            words = " ".join([" " + choice.words, choice.other_words, *choice.keys]).casefold()
            if all(each in words for each in wanted):
                inside = len([each for each in wanted if f" {each}" not in words])
                unseen = len([each for each in wanted if each not in choice.words.casefold()])
                ranked.append((unseen, inside, words.find(wanted[0]) if wanted else 0, choice))
        return [choice for *_, choice in sorted(ranked, key=lambda each: each[:-1])]

    def draw_body(self, canvas: Canvas, box: Box) -> None:
        theme, found = canvas.theme, self.items
        field, box = box.cut_top(36, 8)
        self.field.draw(canvas, field, "Type a word, such as compare, seed or save")
        footer, box = box.cut_bottom(20, 4)
        words = f"{len(found)} found. ↑ and ↓ choose, and Enter does it."
        canvas.text(words, footer, SMALL, theme.muted)
        if not found:
            canvas.text("No command has all those words.", box, BODY, theme.muted, CENTER)
        for number, row in self.rows(canvas, box, _ROW):
            widgets.list_row(canvas, row, "", partial(self._do, found[number]))
            row = row.inset(10, 0)
            for key in map(key_label, reversed(found[number].keys)):
                cap, row = row.cut_right(widgets.key_width(canvas, key), 6)
                widgets.key_cap(canvas, cap, key)
            canvas.text(found[number].words, row, _ENTRY)

    def write(self, typed: str) -> None:
        self.field.write(typed)
        self.choose(0)

    def takes(self, key: str, typed: str) -> bool:
        if self.takes_list_key(key):
            return True
        self.choose(0)
        return self.field.takes(key)

    def enter(self, number: int) -> None:
        self._do(self.items[number])

    def _do(self, choice: Findable) -> None:
        self.closed = True
        choice.action()
