"""Each control draws itself and leaves a region for the mouse. None keeps any state."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple, TypeVar

from render.drawing import shapes
from render.drawing.box import Box, Point
from render.drawing.canvas import CENTER, Canvas, Region
from render.drawing.text import BODY, KEY, SMALL, STRONG, TITLE, Style
from render.drawing.theme import Color, mix
from sim.engine.layout import AGENT_NAMES

Item = TypeVar("Item")

PADDING = 16
GAP = 12
NARROW_GAP = 7  # in Watch and Compare, whose layout units are larger
BUTTON_HEIGHT = 30
_CHEVRON = 16
_SPARE_PADDING = 9  # how much narrower a button can get before its label is squeezed


class Button(NamedTuple):
    label: str
    key: str = ""
    hint: str = ""
    command: str = ""
    action: Callable[[], object] | None = None  # for a button that has no command
    active: bool = False
    menu: bool = False  # It opens a menu, and shows a chevron.

    def region(self, box: Box) -> Region:
        action = self.action
        click = None if action is None else lambda point: action()
        return Region(box, self.hint, self.command, click)

    def width(self, canvas: Canvas) -> float:
        # Measure the bold label of an active button, so that a click never moves its neighbours.
        key = canvas.width_of(self.key, KEY) + 8 if self.key else 0
        return key + canvas.width_of(self.label, STRONG) + 22 + _CHEVRON * self.menu


@dataclass
class Scroll:
    """A scroll says how far a list has been scrolled. The list's owner keeps it."""

    first_row: int = 0


def choices(
    options: Mapping[str, Item],
    chosen: object,
    choose: Callable[[Item], object],
    hint: Callable[[str], str] = lambda label: "",
) -> list[Button]:
    """Return a button for each label and value. The button of the `chosen` value is active."""
    return [
        Button(label, hint=hint(label), action=partial(choose, value), active=value == chosen)
        for label, value in options.items()
    ]


def panel(canvas: Canvas, box: Box, border: Color | None = None) -> Box:
    """Draw a panel, and return the room inside it."""
    canvas.rect(box, canvas.theme.panel, 12, border)
    return box.inset(PADDING, 10)


def heading(
    canvas: Canvas, box: Box, title: str, buttons: Sequence[Button] = ()
) -> tuple[Box, Box]:
    """Draw a panel's first row, and return the room beside its title and the room below it."""
    row, rest = box.cut_top(26, 6)
    row = button_row(canvas, row, buttons, from_right=True)
    return row.cut_left(canvas.text(title, row, TITLE).width, GAP)[1], rest


def key_width(canvas: Canvas, key: str) -> float:
    return max(18, canvas.width_of(key, KEY) + 10)


def key_cap(canvas: Canvas, box: Box, key: str) -> Box:
    """Draw a key at the left of the box, and return the room beside it."""
    cap, rest = box.cut_left(key_width(canvas, key), 7)
    face = Box.around(cap.center, cap.width, min(18, box.height - 1))
    canvas.rect(face, canvas.theme.background, 4)
    canvas.label(key, cap.center, KEY, canvas.theme.muted)
    return rest


def button(canvas: Canvas, box: Box, spec: Button) -> None:
    theme = canvas.theme
    fill = theme.hover if canvas.hovering(box) else theme.panel
    if spec.active:
        fill = mix(fill, theme.accent, 0.22)
    canvas.rect(box, fill, 8, theme.accent if spec.active else theme.line)
    inside = box.inset(6, 0)
    if spec.menu:
        mark, inside = inside.cut_right(_CHEVRON)
        canvas.shape(shapes.chevron, mark.center, 12, theme.muted)
    if spec.key:
        key, inside = inside.cut_left(canvas.width_of(spec.key, KEY) + 10)
        canvas.label(spec.key, key.center, KEY, theme.muted)
    style = STRONG if spec.active else BODY
    canvas.text(spec.label, inside, style, align=CENTER)
    canvas.regions.append(spec.region(box))


def row_width(canvas: Canvas, specs: Sequence[Button], gap: float = 6) -> float:
    return sum(spec.width(canvas) + gap for spec in specs) - gap if specs else 0


def without_keys(specs: Sequence[Button]) -> list[Button]:
    """Return narrower buttons, which name their keys only in their hints."""
    return [spec._replace(key="") for spec in specs]


def least_row_width(canvas: Canvas, specs: Sequence[Button], gap: float = 6) -> float:
    return row_width(canvas, without_keys(specs), gap) - len(specs) * _SPARE_PADDING


def button_row(
    canvas: Canvas, box: Box, specs: Sequence[Button], *, from_right: bool = False, gap: float = 6
) -> Box:
    """Draw buttons side by side, squeezed if they must be, and return the room that is left."""
    if not canvas.has_controls:
        return box
    if row_width(canvas, specs, gap) - box.width > len(specs) * _SPARE_PADDING / 3:
        specs = without_keys(specs)
    excess = max(row_width(canvas, specs, gap) - box.width, 0) / max(len(specs), 1)
    widths = [spec.width(canvas) - min(excess, _SPARE_PADDING) for spec in specs]
    squeeze = min(1, (box.width - gap * (len(specs) - 1)) / max(sum(widths), 1))
    placed = list(zip(specs, widths, strict=True))
    for spec, width in reversed(placed) if from_right else placed:
        piece, box = (box.cut_right if from_right else box.cut_left)(width * squeeze, gap)
        button(canvas, piece, spec)
    return box


def tabs(canvas: Canvas, box: Box, specs: Sequence[Button]) -> Box:
    """Draw small joined buttons at the right of the box, and return the room that is left."""
    widths = [canvas.width_of(spec.label, SMALL) + 16 for spec in specs]
    strip, rest = box.cut_right(sum(widths) + 4, 8)
    canvas.rect(strip, canvas.theme.background, 7)
    strip = strip.inset(2)
    for spec, width in zip(specs, widths, strict=True):
        tab, strip = strip.cut_left(width)
        if spec.active:
            canvas.rect(tab, mix(canvas.theme.panel, canvas.theme.accent, 0.25), 5)
        ink = canvas.theme.text if spec.active or canvas.hovering(tab) else canvas.theme.muted
        canvas.label(spec.label, tab.center, SMALL, ink)
        canvas.regions.append(spec.region(tab))
    return rest


def slider(
    canvas: Canvas, box: Box, share: float, move: Callable[[float, bool], None], hint: str = ""
) -> None:
    """Draw a slider. `move` is given the new share, and whether the drag had already begun."""
    track = Box.around(box.center, box.width - 14, 4)
    canvas.rect(track, canvas.theme.line, 2)
    canvas.rect(track._replace(width=track.width * share), canvas.theme.accent, 2)
    canvas.shape(shapes.disc, track.at(share, 0.5), 14, canvas.theme.text)
    region = Region(box, hint, drag=lambda at, continuing: move(track.fractions(at)[0], continuing))
    canvas.regions.append(region)


def meter(canvas: Canvas, box: Box, share: float, color: Color | None = None) -> None:
    """Draw a bar that is filled to `share` of its width."""
    canvas.rect(box, canvas.theme.line, box.height / 2)
    filled = box._replace(width=box.width * min(share, 1))
    canvas.rect(filled, color or canvas.theme.accent, box.height / 2)


def badge(
    canvas: Canvas, center: Point, size: float, agent: int, color: Color | None = None
) -> None:
    """Draw an agent's letter or number on a disc. An agent of a crowd needs its `color`."""
    name = AGENT_NAMES[agent].upper()
    canvas.shape(shapes.disc, center, size, color or canvas.theme.agents[agent])
    canvas.letter(name, center, size * 0.64 / len(name) ** 0.4)


def pill_box(canvas: Canvas, words: str, center: Point, style: Style = STRONG) -> Box:
    return Box.around(center, canvas.width_of(words, style) + style.size * 1.4, style.size * 1.75)


def pill(canvas: Canvas, box: Box, words: str, color: Color, style: Style = STRONG) -> None:
    canvas.rect(box, color, box.height / 2)
    canvas.text(words, box.inset(style.size / 2, 0), style, canvas.theme.on_color, CENTER)


def scroll_bar(canvas: Canvas, beside: Box, first: int, room: int, count: int) -> Box:
    """Draw a scroll bar for a list that has `room` for only some items. Return its track."""
    track = Box(beside.right + 6, beside.y, 4, beside.height)
    length = max(track.height * room / count, 16)
    top = track.y + (track.height - length) * first / (count - room)
    canvas.rect(track, canvas.theme.raised, 2)
    canvas.rect(track._replace(y=top, height=length), canvas.theme.muted, 2)
    return track


def scrolled(
    canvas: Canvas, box: Box, scroll: Scroll, items: Sequence[Item], height: float
) -> list[tuple[Item, Box]]:
    """Return the items on show with their rows. The wheel and a bar at the right scroll them."""
    room = max(int(box.height // height), 1)
    last, used = max(len(items) - room, 0), box._replace(height=room * height)
    first = min(scroll.first_row, last)
    if last:

        def scroll_to(row: float) -> None:
            scroll.first_row = min(max(round(row), 0), last)

        def drag(point: Point, _: bool) -> None:
            scroll_to(track.fractions(point)[1] * len(items) - room / 2)

        def wheel(_: Point, notches: float) -> None:
            scroll_to(min(scroll.first_row, last) - notches)

        canvas.regions.append(Region(box, wheel=wheel))
        track = scroll_bar(canvas, used, first, room, len(items))
        canvas.regions.append(Region(track.inset(-6, 0), "Drag, or use the wheel", drag=drag))
    return list(zip(items[first:], used.rows(room), strict=False))


def hotspot(canvas: Canvas, box: Box, hint: str, action: Callable[[], object]) -> None:
    """Make a box clickable, without drawing anything."""
    canvas.regions.append(Button("", hint=hint, action=action).region(box))


def list_row(
    canvas: Canvas,
    box: Box,
    hint: str = "",
    action: Callable[[], object] | None = None,
    command: str = "",
) -> None:
    """Make a row clickable, and light it up under the mouse."""
    if canvas.hovering(box):
        canvas.rect(box, canvas.theme.hover, 6)
    canvas.regions.append(Button("", "", hint, command, action).region(box))
