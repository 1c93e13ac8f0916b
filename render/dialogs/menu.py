"""A menu is a short list that opens beside its button. The run goes on behind it."""

from collections.abc import Callable, Sequence
from functools import partial
from itertools import accumulate
from typing import NamedTuple

from render.dialogs.base import ListDialog
from render.drawing import shapes, widgets
from render.drawing.box import Box
from render.drawing.canvas import RIGHT, Canvas, Region
from render.drawing.text import BODY, STRONG, Style

_ROW, _LEAST_ROW = 27.0, 22.0
_EDGE, _TICK, _BETWEEN = 6, 26, 18
_WIDEST_LABEL = 260


class MenuItem(NamedTuple):
    label: str
    action: Callable[[], object]
    about: str = ""
    key: str = ""
    ticked: bool = False


class Menu(ListDialog):
    def __init__(self, command: str, *groups: Sequence[MenuItem]) -> None:
        """Take the command of the menu's button, and groups of items with a line between them."""
        self.command = command
        self._items = [item for group in groups for item in group]
        self._group_starts = set(accumulate(map(len, groups))) - {0}
        self.choose(next((at for at, item in enumerate(groups[0]) if item.ticked), 0))

    @property
    def items(self) -> list[MenuItem]:
        return self._items

    def enter(self, number: int) -> None:
        self.closed = True
        self._items[number].action()

    def takes(self, key: str, typed: str) -> bool:
        last = len(self._items) - 1
        jumps = {"Home": 0, "End": last, "Up": self.chosen - 1, "Down": self.chosen + 1}
        if key in jumps:
            self.choose(jumps[key] % len(self._items))
        elif not (self.takes_list_key(key) or key in ("", "Left", "Right", "Backspace")):
            self.closed = True  # The key does its usual job.
            return False
        return True

    def draw(self, canvas: Canvas) -> None:
        """Draw the menu on the canvas of the frame, which knows where its button is."""
        theme, items = canvas.theme, self._items
        widest = max(canvas.width_of(each.label, _style(each)) for each in items)
        labels = min(widest, _WIDEST_LABEL)
        rest = max(_room_for(canvas, each.about) + _room_for(canvas, each.key) for each in items)
        box = self._place(canvas, _TICK + labels + rest + 2 * _EDGE + 12)
        canvas.texts[:] = [each for each in canvas.texts if not each[1].overlaps(box)]
        canvas.regions[:] = [Region(canvas.box, command="escape"), Region(box)]
        canvas.rect(box.inset(-2), theme.background, 12)
        canvas.rect(box, theme.panel, 10, theme.muted)
        inside = box.inset(_EDGE)
        height = max(inside.height / len(items) - 0.01, _LEAST_ROW)
        if height * len(items) > inside.height:
            inside = inside.cut_right(8)[1]  # for the scroll bar
        for number, row in self.rows(canvas, inside, height):
            widgets.list_row(canvas, row, "", partial(self.enter, number))
            if number in self._group_starts:
                canvas.line([row.at(0, 0), row.at(1, 0)], theme.line)
            _draw_item(canvas, row, items[number], labels)

    def _place(self, canvas: Canvas, width: float) -> Box:
        """Return a box under the button, or over it. With no button, it is in the middle."""
        room, height = canvas.box.inset(_EDGE), len(self._items) * _ROW + 2 * _EDGE
        width = min(width, room.width)
        button = next((each.box for each in canvas.regions if each.command == self.command), None)
        if button is None:
            return Box.around(room.center, width, min(height, room.height))
        above, below = button.y - room.y - 4, room.bottom - button.bottom - 4
        height = min(height, max(above, below))
        x = button.x if button.center[0] < room.center[0] else button.right - width
        y = button.bottom + 4 if height <= below else button.y - 4 - height
        return Box(x, y, width, height).kept_in(room)


def _style(item: MenuItem) -> Style:
    return STRONG if item.ticked else BODY


def _room_for(canvas: Canvas, words: str) -> float:
    return canvas.width_of(words) + _BETWEEN if words else 0


def _draw_item(canvas: Canvas, row: Box, item: MenuItem, label_width: float) -> None:
    theme, (tick, rest) = canvas.theme, row.cut_right(10)[1].cut_left(_TICK)
    if item.ticked:
        canvas.shape(shapes.tick, tick.center, 18, theme.accent)
    label, rest = rest.cut_left(label_width, _BETWEEN)
    canvas.text(item.label, label, _style(item))
    if item.key:
        canvas.text(item.key, rest, BODY, theme.muted, RIGHT)
    if item.about:
        about = rest.cut_right(_room_for(canvas, item.key))[1]
        canvas.text(item.about, about, BODY, theme.muted)
        if not canvas.fits(item.about, about):  # The row's own region is the last one.
            canvas.regions[-1] = canvas.regions[-1]._replace(hint=item.about)
