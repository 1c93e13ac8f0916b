"""A shape is a function that draws with a pen. `picture` turns it into a smooth, cached image.

The images have premultiplied alpha, so they are copied with BLEND_PREMULTIPLIED.
"""

import math
from collections.abc import Callable, Sequence
from functools import lru_cache
from itertools import pairwise
from typing import Any

import pygame

from render.drawing.box import Point
from render.drawing.theme import Color, Theme, mix

BLACK = 0, 0, 0


class Pen:
    """A pen draws in a square from −1 to 1, turned clockwise by `angle` degrees."""

    def __init__(self, surface: pygame.Surface, pixels: int) -> None:
        self.pixel = 2 / pixels  # the width of one pixel of the finished picture
        self._surface = surface
        self._half = surface.width / 2
        self.angle = 0.0

    def polygon(self, color: tuple[int, ...], points: Sequence[Point]) -> None:
        pygame.draw.polygon(self._surface, color, [self._place(point) for point in points])

    def disc(self, color: Color, center: Point, radius: float, width: float = 0) -> None:
        ring = math.ceil(width * self._half)
        pygame.draw.circle(self._surface, color, self._place(center), radius * self._half, ring)

    def stroke(self, color: Color, points: Sequence[Point], width: float) -> None:
        """Draw a line with round ends and corners."""
        for point in points:
            self.disc(color, point, width / 2)
        for (x, y), (to_x, to_y) in pairwise(points):
            scale = width / 2 / math.dist((x, y), (to_x, to_y))
            across, down = (y - to_y) * scale, (to_x - x) * scale
            sides = (x, y, 1), (to_x, to_y, 1), (to_x, to_y, -1), (x, y, -1)
            self.polygon(color, [(a + side * across, b + side * down) for a, b, side in sides])

    def slab(self, color: tuple[int, ...], corner: Point, opposite: Point, radius: float) -> None:
        """Draw a rectangle with round corners."""
        (left, top), (right, bottom) = corner, opposite
        left, top, right, bottom = left + radius, top + radius, right - radius, bottom - radius
        centers = (right, bottom), (left, bottom), (left, top), (right, top)
        outline = []
        for quarter, (x, y) in enumerate(centers):
            for part in range(9):
                turn = (quarter + part / 8) * math.pi / 2
                outline.append((x + radius * math.cos(turn), y + radius * math.sin(turn)))
        self.polygon(color, outline)

    def _place(self, point: Point) -> Point:
        sine, cosine = math.sin(math.radians(self.angle)), math.cos(math.radians(self.angle))
        x, y = point[0] * cosine - point[1] * sine, point[0] * sine + point[1] * cosine
        return (1 + x) * self._half, (1 + y) * self._half


Shape = Callable[..., None]  # takes a pen, and then any hashable arguments


@lru_cache(maxsize=768)
def picture(shape: Shape, pixels: int, *arguments: Any) -> pygame.Surface:
    pixels = max(pixels, 1)
    side = pixels * (4 if pixels < 128 else 2)
    large = pygame.Surface((side, side), pygame.SRCALPHA)
    shape(Pen(large, pixels), *arguments)
    return pygame.transform.smoothscale(large, (pixels, pixels))


def fill(surface: pygame.Surface, area: pygame.Rect, color: Color) -> None:
    # Clip it first, because pygame moves a rectangle that starts outside the surface.
    surface.fill(color, area.clip(surface.get_clip()))


def round_rect(
    surface: pygame.Surface,
    area: pygame.Rect,
    color: Color,
    radius: int,
    border: Color | None = None,
    edge: int = 0,
) -> None:
    if border:
        round_rect(surface, area, border, radius)
        area, radius = area.inflate(-2 * edge, -2 * edge), radius - edge
    if area.width <= 0 or area.height <= 0:
        return
    radius = max(0, min(radius, area.width // 2, area.height // 2))
    fill(surface, area.inflate(0, -2 * radius), color)
    if not radius:
        return
    corners = picture(disc, 2 * radius, color)
    for top, from_top in (area.top, 0), (area.bottom - radius, radius):
        fill(surface, pygame.Rect(area.left + radius, top, area.width - 2 * radius, radius), color)
        for left, from_left in (area.left, 0), (area.right - radius, radius):
            quarter = from_left, from_top, radius, radius
            surface.blit(corners, (left, top), quarter, pygame.BLEND_PREMULTIPLIED)


@lru_cache(maxsize=256)
def round_rect_picture(size: tuple[int, int], *style: Any) -> pygame.Surface:
    surface = pygame.Surface(size, pygame.SRCALPHA)
    round_rect(surface, surface.get_rect(), *style)
    return surface


# Icons and marks


def disc(pen: Pen, color: Color) -> None:
    pen.disc(color, (0, 0), 1)


def ring(pen: Pen, color: Color, width: float) -> None:
    pen.disc(color, (0, 0), 1, width)


def bead(pen: Pen, color: Color, rim: Color) -> None:
    pen.disc(rim, (0, 0), 1)
    pen.disc(color, (0, 0), 0.76)


def diamond(pen: Pen, color: Color) -> None:
    pen.polygon(color, [(0, -1), (0.8, 0), (0, 1), (-0.8, 0)])


def ribbon(pen: Pen, color: Color) -> None:
    pen.polygon(color, [(-0.65, -1), (0.65, -1), (0.65, 1), (0, 0.4), (-0.65, 1)])


def tick(pen: Pen, color: Color) -> None:
    pen.stroke(color, [(-0.55, 0.05), (-0.15, 0.45), (0.55, -0.4)], 0.28)


def chevron(pen: Pen, color: Color) -> None:
    pen.stroke(color, [(-0.7, -0.3), (0, 0.4), (0.7, -0.3)], 0.28)


def arrow(pen: Pen, color: Color, angle: float) -> None:
    """Draw an arrow through the middle of a cell."""
    pen.angle = angle
    pen.stroke(color, [(0, 0.4), (0, -0.2)], 0.12)
    pen.polygon(color, [(-0.27, -0.1), (0.27, -0.1), (0, -0.52)])


def transport(pen: Pen, color: Color, name: str) -> None:
    """Draw the icon of a playback button."""
    if name == "pause":
        pen.slab(color, (-0.65, -0.8), (-0.15, 0.8), 0.1)
        pen.slab(color, (0.15, -0.8), (0.65, 0.8), 0.1)
        return
    pen.angle = 180 if name == "back" else 0
    if name == "play":
        pen.polygon(color, [(-0.55, -0.9), (0.95, 0), (-0.55, 0.9)])
    else:
        pen.polygon(color, [(-0.5, -0.7), (0.7, 0), (-0.5, 0.7)])


def post(pen: Pen, color: Color) -> None:
    pen.slab(color, (-0.25, -1), (0.25, 1), 0.1)


# Shapes that fill one cell of a board


def tile(pen: Pen, color: Color, border: Color | None = None) -> None:
    edge = _tile_edge(pen)
    pen.slab(border or color, (-edge, -edge), (edge, edge), 0.2)
    if border:
        edge -= max(0.06, min(pen.pixel, 0.15))
        pen.slab(color, (-edge, -edge), (edge, edge), 0.15)


def _tile_edge(pen: Pen) -> float:
    """Return where a tile ends. Even small tiles have a visible gap between them."""
    return 1 - max(0.04, min(pen.pixel * 0.6, 0.12))


def wall(pen: Pen, theme: Theme) -> None:
    tile(pen, mix(theme.wall, BLACK, 0.25))
    edge = _tile_edge(pen)
    pen.slab(theme.wall, (-edge, -edge), (edge, 0.7), 0.2)


def veil(pen: Pen, color: Color) -> None:
    opacity = 0.62
    red, green, blue = mix(BLACK, color, opacity)
    pen.slab((red, green, blue, round(255 * opacity)), (-0.84, -0.84), (0.84, 0.84), 0)


def corners(count: int, *radii: float) -> list[Point]:
    """Return points around the middle, starting at the top. They take the radii in turn."""
    turns = ((math.tau * each / count, radii[each % len(radii)]) for each in range(count))
    return [(radius * math.sin(turn), -radius * math.cos(turn)) for turn, radius in turns]


_OUTLINES = {
    "disc": corners(48, 0.44),
    "square": [(-0.42, -0.42), (0.42, -0.42), (0.42, 0.42), (-0.42, 0.42)],
    "diamond": corners(4, 0.56, 0.46),
    "triangle": [(x, y + 0.1) for x, y in corners(3, 0.6)],
    "star": [(x, y + 0.04) for x, y in corners(10, 0.76, 0.36)],
}


def token(pen: Pen, shape: str, color: Color, floor: Color) -> None:
    """Draw one of the shapes that a legend can name, raised a little off the floor."""
    for drop, fill in (0.05, mix(color, floor, 0.55)), (-0.04, color):
        if shape == "ring":
            pen.disc(fill, (0, drop), 0.52, 0.17)
        else:
            points = [(x, y + drop) for x, y in _OUTLINES[shape]]
            pen.polygon(fill, points)
            pen.stroke(fill, [*points, points[0]], 0.09)


def robot(pen: Pen, theme: Theme, color: Color, angle: float) -> None:
    """Draw a robot from above. Its eyes are at the front, between its tracks."""
    pen.angle = angle
    for side in -1, 1:
        left, right = sorted((side * 0.5, side * 0.74))
        pen.slab(mix(theme.wall, color, 0.12), (left, -0.36), (right, 0.58), 0.11)
    pen.polygon(color, [(-0.3, -0.6), (0.3, -0.6), (0, -0.9)])
    pen.slab(color, (-0.55, -0.68), (0.55, 0.56), 0.26)
    pen.slab(mix(color, BLACK, 0.85), (-0.42, -0.6), (0.42, -0.27), 0.16)
    for side in -1, 1:
        pen.disc(mix(color, (255, 255, 255), 0.85), (side * 0.2, -0.45), 0.1)


def walker(pen: Pen, theme: Theme, color: Color) -> None:
    pen.disc(theme.background, (0, 0), 0.61)
    pen.disc(color, (0, 0), 0.55)


def turn(pen: Pen, color: Color, angle: float, side: int) -> None:
    """Draw a hooked arrow that turns to the right (1) or the left (−1) of `angle`."""
    pen.angle = angle
    hook = [(0, 0.22), (0, 0), (side * 0.06, -0.13), (side * 0.2, -0.2), (side * 0.4, -0.2)]
    pen.stroke(color, hook, 0.11)
    pen.polygon(color, [(side * 0.36, -0.42), (side * 0.36, 0.02), (side * 0.7, -0.2)])


def rest(pen: Pen, color: Color) -> None:
    pen.disc(color, (0, 0), 0.19, 0.08)


def other_action(pen: Pen, color: Color) -> None:
    pen.polygon(color, [(x + 0.5, y + 0.5) for x, y in corners(4, 0.22)])


def outline(pen: Pen, color: Color) -> None:
    """Draw four corners, which leave the cell's content in view."""
    for angle in 0, 90, 180, 270:
        pen.angle = angle
        pen.stroke(color, [(-0.88, -0.45), (-0.88, -0.88), (-0.45, -0.88)], 0.09)
