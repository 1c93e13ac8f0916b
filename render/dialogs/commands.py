"""These dialogs list the commands. One searches them by name, and one shows all their keys."""

import math
from collections.abc import Callable, Sequence
from functools import partial
from typing import NamedTuple

from assets import built_in
from render.commands.table import Command, command_button, key_label, offered
from render.dialogs.base import Dialog, ListDialog, draw_footer
from render.dialogs.text_field import TextField
from render.drawing import widgets
from render.drawing.box import Box
from render.drawing.canvas import CENTER, Canvas
from render.drawing.text import BODY, SMALL, STRONG, TITLE, Style
from render.drawing.widgets import Button
from render.video.storyboard import Storyboard, load_storyboard

_ROW = 36
_ENTRY = Style(16)
_NARROWEST_COLUMN = 270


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


class HelpDialog(Dialog):
    title = "Press a key, or click its line"
    command = "help"

    def __init__(self, learners: Sequence[str], start_tour: Callable[[Storyboard], None]) -> None:
        self._learners, self._start_tour = learners, start_tour
        self._tours = [load_storyboard(name) for name in built_in("storyboards")]

    def takes(self, key: str, typed: str) -> bool:
        return False

    def draw_body(self, canvas: Canvas, box: Box) -> None:
        row, box = box.cut_top(30, 8)
        label, row = row.cut_left(110)
        canvas.text("Guided tours", label, TITLE)
        tours = [
            Button(each.title, action=partial(self._start_tour, each), active=True)
            for each in self._tours
        ]
        find = command_button("find", "All commands")
        row = widgets.button_row(canvas, row, [find], from_right=True)
        widgets.button_row(canvas, row, tours)
        mouse = (
            "Click an agent to inspect it, a value to see its life, or the curve "
            "to go there. The wheel zooms the board and the timeline. Drop a file here to open it."
        )
        box = draw_footer(canvas, box, mouse)

        lines: list[tuple[Command | None, str]] = []
        for group, commands in offered(self._learners).items():
            lines += [(None, group), *(each for each in commands if each[0].keys)]
        columns = int(box.width // _NARROWEST_COLUMN)
        depth = math.ceil(len(lines) / columns)
        rows = (row for column in box.columns(columns, 8) for row in column.rows(depth))
        for (command, words), row in zip(lines, rows, strict=False):
            if command is None:
                canvas.text(words, row.inset(4, 0), STRONG, canvas.theme.accent)
                continue
            widgets.list_row(canvas, row, command=command.name)
            cap, row = row.inset(4, 0).cut_left(76)
            widgets.key_cap(canvas, cap, command_button(command.name).key)
            canvas.text(words, row)
