"""Shapes are drawn large, scaled down to be smooth, and cached. Their alpha is premultiplied."""

import math
from collections.abc import Callable, Sequence
from functools import lru_cache
from itertools import pairwise
from typing import Any

import pygame

from render.drawing.box import Point
from render.drawing.theme import Color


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
    pen.angle = 180 if name in ("back", "previous-episode") else 0
    if name == "play":
        pen.polygon(color, [(-0.55, -0.9), (0.95, 0), (-0.55, 0.9)])
    elif name in ("step", "back"):
        pen.polygon(color, [(-0.5, -0.7), (0.7, 0), (-0.5, 0.7)])
    else:
        pen.polygon(color, [(-0.75, -0.7), (0.4, 0), (-0.75, 0.7)])
        pen.slab(color, (0.45, -0.7), (0.72, 0.7), 0.05)


def post(pen: Pen, color: Color) -> None:
    pen.slab(color, (-0.25, -1), (0.25, 1), 0.1)
