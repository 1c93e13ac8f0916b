"""These shapes each fill one cell, and any world can use them."""

import math

from render.drawing.box import Point
from render.drawing.shapes import Pen
from render.drawing.theme import Color, Theme, mix

BLACK = 0, 0, 0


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
