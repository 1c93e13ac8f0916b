"""This dialog finds a command by any words of its name."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import NamedTuple

from render.commands.table import key_label
from render.dialogs.base import Dialog
from render.dialogs.text_field import TextField
from render.drawing import widgets
from render.drawing.box import Box, Point
from render.drawing.canvas import CENTER, Canvas, Region
from render.drawing.text import BODY, SMALL, Style

_ROW = 36
_ENTRY = Style(16)


class Findable(NamedTuple):
    words: str
    other_words: str  # by which it is found too
    action: Callable[[], object]
    keys: Sequence[str] = ()


class FindDialog(Dialog):
    title = "Find a command"
    command = "find"
    size = 680, 600

    def __init__(self, choices: Sequence[Findable]) -> None:
        self._choices = choices
        self.field: TextField = TextField()
        self._chosen = 0

    @property
    def found(self) -> list[Findable]:
        """Return those that have every typed word. Those that show it early come first."""
        wanted, ranked = self.field.words.casefold().split(), []
        for choice in self._choices:
            words = " ".join([" " + choice.words, choice.other_words, *choice.keys]).casefold()
            if all(each in words for each in wanted):
                inside = sum(f" {each}" not in words for each in wanted)
                unseen = sum(each not in choice.words.casefold() for each in wanted)
                ranked.append((unseen, inside, words.find(wanted[0]) if wanted else 0, choice))
        return [choice for *_, choice in sorted(ranked, key=lambda each: each[:-1])]

    def draw_body(self, canvas: Canvas, box: Box) -> None:
        theme, found = canvas.theme, self.found
        field, box = box.cut_top(36, 8)
        self.field.draw(canvas, field, "Type a word, such as compare, seed or save")
        footer, box = box.cut_bottom(20, 4)
        canvas.text(
            f"{len(found)} found. ↑ and ↓ choose, and Enter does it.", footer, SMALL, theme.muted
        )
        canvas.regions.append(Region(box, wheel=self._scroll))
        if not found:
            canvas.text("No command has all those words.", box, BODY, theme.muted, CENTER)
        for place, row in widgets.scrolled_rows(canvas, box, _ROW, len(found), self._chosen):
            if place == self._chosen:
                canvas.rect(row, theme.raised, 6)
            widgets.list_row(canvas, row, "", partial(self._do, found[place]))
            row = row.inset(10, 0)
            for key in map(key_label, reversed(found[place].keys)):
                cap, row = row.cut_right(widgets.key_width(canvas, key), 6)
                widgets.key_cap(canvas, cap, key)
            canvas.text(found[place].words, row, _ENTRY)

    def write(self, typed: str) -> None:
        self.field.write(typed)
        self._chosen = 0

    def takes(self, key: str, typed: str) -> bool:
        if key in ("Up", "Down"):
            self._scroll((0, 0), 1 if key == "Up" else -1)
        elif key == "Enter":
            for choice in self.found[self._chosen :][:1]:
                self._do(choice)
        else:
            self._chosen = 0
            return self.field.takes(key)
        return True

    def _do(self, choice: Findable) -> None:
        self.closed = True
        choice.action()

    def _scroll(self, point: Point, notches: float) -> None:
        self._chosen = max(min(self._chosen - round(notches), len(self.found) - 1), 0)
