"""A canvas draws on a surface in layout units, and notes where the controls are as it goes."""

import math
from collections.abc import Callable, Hashable, Iterator, Sequence
from contextlib import contextmanager
from functools import lru_cache
from itertools import pairwise
from typing import Any, NamedTuple

import pygame

from render.drawing import fallback, shapes, text
from render.drawing.box import Box, Point
from render.drawing.text import BODY, Style
from render.drawing.theme import Color, Theme
from sim.support.east_asian import rejoined

LEFT, CENTER, RIGHT = 0.0, 0.5, 1.0
_SMALL = 36  # Rectangles up to this height are drawn often, so their pictures are cached.
Line = tuple[str, Box]  # some text, and where it went
# By name: a key, the pixels for that key, and the face of each line of text in them.
Layers = dict[Hashable, tuple[Hashable, pygame.Surface, dict[Line, str]]]
Outline = tuple[Sequence[Point], Color]
Ink = Color | None  # the colour of some text; None means the usual colour


class Region(NamedTuple):
    """A region is where the mouse does something. The last one drawn is on top."""

    box: Box
    hint: str = ""
    command: str = ""  # a name from render/commands/table.py
    click: Callable[[Point], object] | None = None
    drag: Callable[[Point, bool], None] | None = None  # the flag is False for the first press
    wheel: Callable[[Point, float], None] | None = None


@lru_cache(maxsize=256)
def _dotted(width: int, dot: int, color: Color) -> pygame.Surface:
    picture = pygame.Surface((width, dot), pygame.SRCALPHA)
    for x in range(0, width, 3 * dot):
        picture.fill(color, (x, 0, dot, dot))
    return picture


class Canvas:
    def __init__(
        self,
        surface: pygame.Surface,
        theme: Theme,
        scale: float,
        layers: Layers | None = None,
        pointer: Point | None = None,
    ) -> None:
        """Take `layers`, which the caller keeps from frame to frame, and `pointer` in pixels."""
        self.surface, self.theme, self.scale = surface, theme, scale
        self.box = Box(0, 0, surface.width / scale, surface.height / scale)
        self.pointer = pointer and self.to_units(pointer)
        self.regions: list[Region] = []
        self.texts: list[Line] = []  # all the text drawn, for the glossary and for tests
        self.has_controls = True  # if not, buttons are left out
        self.least_text = 0.0  # smaller styles are raised to this size
        self.enlarged = 1.0  # how many times its usual size the text is, if it is larger
        self.guide: Box | None = None  # left free for the window's hints and notices
        self.typing_at: Box | None = None  # where the text that is being typed goes
        self._layers = {} if layers is None else layers
        self._faces: dict[Line, str] = {}
        self._covered = 0  # So many texts were drawn before the last rectangle under the pointer.

    @property
    def lost_width(self) -> float:
        """Return how much wider the canvas would be with text at its usual size."""
        return self.box.width * (self.enlarged - 1)

    def usual(self) -> "Canvas":
        """Return a canvas whose text has the usual size. It is only for measuring text."""
        twin = Canvas(self.surface, self.theme, self.scale / self.enlarged)
        twin.least_text = self.least_text
        return twin

    def to_units(self, pixel: Point) -> Point:
        return pixel[0] / self.scale, pixel[1] / self.scale

    def to_pixels(self, box: Box) -> pygame.Rect:
        scale = self.scale
        left, top = round(box.x * scale), round(box.y * scale)
        right, bottom = round(box.right * scale), round(box.bottom * scale)
        return pygame.Rect(left, top, right - left, bottom - top)

    def hovering(self, box: Box) -> bool:
        return self.pointer is not None and box.holds(self.pointer)

    def region_at(self, point: Point) -> Region | None:
        return next((region for region in reversed(self.regions) if region.box.holds(point)), None)

    def line_under_pointer(self) -> Line | None:
        """Return the text that the pointer is on, unless something has been drawn over it."""
        lines = reversed(self.texts[self._covered :])
        return next((line for line in lines if self.hovering(line[1].inset(-2))), None)

    def part_of(self, line: Line, start: int, end: int) -> Box:
        """Return where some of a line's letters went."""
        (words, box), face = line, self._faces[line]
        pixels = round(box.height * self.scale)
        left, right = (text.width_of(words[:at], face, pixels) / self.scale for at in (start, end))
        return box._replace(x=box.x + left, width=right - left)

    def rect(self, box: Box, color: Color, radius: float = 0, border: Color | None = None) -> None:
        if self.hovering(box):
            self._covered = len(self.texts)
        area, corner = self.to_pixels(box), round(radius * self.scale)
        edge = max(1, round(self.scale))
        if corner and 0 < area.height <= _SMALL * self.scale and area.width > 0:
            picture = shapes.round_rect_picture(area.size, color, corner, border, edge)
            self.surface.blit(picture, area, special_flags=pygame.BLEND_PREMULTIPLIED)
        else:
            shapes.round_rect(self.surface, area, color, corner, border, edge)

    def veil(self, box: Box, color: Color, opacity: float) -> None:
        area = self.to_pixels(box).clip(self.surface.get_rect())
        sheet = pygame.Surface(area.size)
        sheet.fill(color)
        sheet.set_alpha(round(255 * opacity))
        self.surface.blit(sheet, area)

    def shape(self, shape: shapes.Shape, center: Point, size: float, *arguments: Any) -> None:
        self.stamp(self.picture(shape, size, *arguments), center)

    def picture(self, shape: shapes.Shape, size: float, *arguments: Any) -> pygame.Surface:
        return shapes.picture(shape, round(size * self.scale), *arguments)

    def stamp(self, picture: pygame.Surface, center: Point) -> None:
        half = picture.width / 2
        corner = round(center[0] * self.scale - half), round(center[1] * self.scale - half)
        self.surface.blit(picture, corner, special_flags=pygame.BLEND_PREMULTIPLIED)

    def line(self, points: Sequence[Point], color: Color, width: float = 1) -> None:
        thickness = max(1, round(width * self.scale))
        scaled = [(x * self.scale, y * self.scale) for x, y in points]
        for (x, y), (to_x, to_y) in pairwise(scaled):
            if x == to_x or y == to_y:  # A rectangle is sharper than a smoothed line.
                corner = round(min(x, to_x) - thickness / 2), round(min(y, to_y) - thickness / 2)
                size = round(abs(to_x - x)) + thickness, round(abs(to_y - y)) + thickness
                shapes.fill(self.surface, pygame.Rect(corner, size), color)
            else:
                pygame.draw.aaline(self.surface, color, (x, y), (to_x, to_y), thickness)

    def curves(self, box: Box, lines: Sequence[Outline], width: float | None) -> None:
        """Draw smooth lines with many corners. With no `width`, fill each as a polygon."""
        # They are drawn on a larger sheet, which is then scaled down.
        area, scale, zoom = self.to_pixels(box), self.scale, 3 if self.scale < 1.2 else 2
        area.size = max(area.width, 1), max(area.height, 1)
        large = pygame.Surface((area.width * zoom, area.height * zoom), pygame.SRCALPHA)
        for points, color in lines:
            placed = [((x * scale - area.x) * zoom, (y * scale - area.y) * zoom) for x, y in points]
            if width is None:
                pygame.draw.polygon(large, color, placed)
            elif len(points) > 1:
                pygame.draw.lines(large, color, False, placed, round(width * (scale * zoom)))
        small = pygame.transform.smoothscale(large, area.size)
        self.surface.blit(small, area, special_flags=pygame.BLEND_PREMULTIPLIED)

    def polygons(self, box: Box, outlines: Sequence[Outline]) -> None:
        self.curves(box, outlines, None)

    def wash(self, box: Box, points: Sequence[Point], color: Color, opacity: float) -> None:
        """Fill an outline so that what lies under it shows through."""
        area, scale = self.to_pixels(box), self.scale
        sheet = pygame.Surface(area.size, pygame.SRCALPHA)
        placed = [(x * scale - area.x, y * scale - area.y) for x, y in points]
        pygame.draw.polygon(sheet, (*color, round(255 * opacity)), placed)
        self.surface.blit(sheet, area)

    def dashes(self, start: Point, end: Point, color: Color, width: float = 1) -> None:
        count = min(200, max(1, round(math.dist(start, end) / (4 + 4 * width))))
        across, down = (end[0] - start[0]) / count, (end[1] - start[1]) / count
        for dash in range(count):
            ends = [(start[0] + at * across, start[1] + at * down) for at in (dash, dash + 0.45)]
            self.line(ends, color, width)

    def dots(self, under: Box, color: Color) -> None:
        """Underline some text with dots."""
        area, dot = self.to_pixels(under), max(1, round(self.scale))
        self.surface.blit(_dotted(area.width, dot, color), (area.x, area.bottom + dot))

    def width_of(self, words: str, style: Style = BODY) -> float:
        words = text.for_now(words, style.face)
        return text.width_of(words, style.face, self._pixels(style)) / self.scale

    def fits(self, words: str, box: Box, style: Style = BODY) -> bool:
        """Say whether `text` would show all of a line."""
        return self._fitted(words, box, style)[0] == text.for_now(words, style.face)

    def first_that_fits(self, lines: Sequence[str], box: Box, style: Style = BODY) -> str:
        """Return the first line that fits the box whole, or else the last line."""
        return next((each for each in lines if self.fits(each, box, style)), lines[-1])

    def text(
        self, words: str, box: Box, style: Style = BODY, color: Ink = None, align: float = LEFT
    ) -> Box:
        """Draw one line, centred in height and fitted in width, and return where it went."""
        words, pixels = self._fitted(words, box, style)
        picture = text.picture_of(words, style.face, pixels, color or self.theme.text)
        width = picture.width / self.scale
        x, y = box.x + (box.width - width) * align, box.center[1]
        corner = round(x * self.scale), round(y * self.scale - picture.height / 2)
        self.surface.blit(picture, corner)
        placed = Box.around((x + width / 2, y), width, pixels / self.scale)
        self.texts.append((words, placed))
        self._faces[words, placed] = style.face
        return placed

    def text_or_hint(
        self, words: str, box: Box, style: Style = BODY, color: Ink = None, align: float = LEFT
    ) -> Box:
        """Draw one line as `text` does. If it is cut short, hovering over it shows it whole."""
        if not self.fits(words, box, style):
            self.regions.append(Region(box, words))
        return self.text(words, box, style, color, align)

    def shortened(self, words: str, width: float, style: Style = BODY) -> str:
        return self._fitted(words, Box(0, 0, width, 0), style)[0]

    def label(self, words: str, center: Point, style: Style = BODY, color: Ink = None) -> Box:
        return self.text(words, Box.around(center, self.width_of(words, style), 0), style, color)

    def letter(self, words: str, center: Point, size: float, color: Ink = None) -> None:
        """Draw a letter that is part of a picture. It may be smaller than `least_text`."""
        least, self.least_text = self.least_text, 0
        self.label(words, center, Style(size, text.BOLD), color or self.theme.on_color)
        self.least_text = least

    def wrap(self, words: str, width: float, style: Style = BODY) -> tuple[str, ...]:
        words = text.for_now(words, style.face)
        return text.wrapped(words, style.face, self._pixels(style), max(1, int(width * self.scale)))

    def paragraph(
        self, words: str, box: Box, style: Style = BODY, color: Ink = None, align: float = LEFT
    ) -> Box:
        """Draw wrapped lines from the top of the box, and return the room below them."""
        lines = self.wrap(words, box.width, style)
        room = max(1, int(box.height / style.line_height + 0.01))
        if len(lines) > room:
            lines = (*lines[: room - 1], rejoined(lines[room - 1 :]))
        for line in lines:
            row, box = box.cut_top(style.line_height)
            self.text(line, row, style, color, align)
        return box

    @contextmanager
    def clipped(self, box: Box) -> Iterator[None]:
        before = self.surface.get_clip()
        self.surface.set_clip(self.to_pixels(box).clip(before))
        try:
            yield
        finally:
            self.surface.set_clip(before)

    def layer(self, name: Hashable, key: Hashable, box: Box, draw: Callable[[], None]) -> None:
        """Call `draw` if `key` has changed. If not, reuse the pixels that it drew last time."""
        area = self.to_pixels(box).clip(self.surface.get_rect())
        key = key, tuple(area), self.scale, self.theme, fallback.has_searched()
        kept = self._layers.get(name)
        if kept and kept[0] == key:
            self.surface.blit(kept[1], area)
            self.texts += kept[2]
            self._faces |= kept[2]
        elif area:
            earlier = len(self.texts)
            with self.clipped(box):
                draw()
            faces = {line: self._faces[line] for line in self.texts[earlier:]}
            self._layers[name] = key, self.surface.subsurface(area).copy(), faces

    def _fitted(self, words: str, box: Box, style: Style) -> tuple[str, int]:
        room = max(0, math.ceil(box.width * self.scale) + 1)
        least = round(self.least_text * self.scale)
        words = text.for_now(words, style.face)
        return text.fitted(words, style.face, self._pixels(style), room, least)

    def _pixels(self, style: Style) -> int:
        return max(2, round(max(style.size, self.least_text) * self.scale))
