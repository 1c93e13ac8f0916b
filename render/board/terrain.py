"""The floor, and what stands on it."""

from collections.abc import Iterable, Sequence
from typing import Any

import pygame

from render.board import sprites
from render.board.geometry import Geometry
from render.drawing import shapes
from render.drawing.canvas import Canvas
from render.drawing.text import BOLD, Style
from sim.engine.layout import agent_label
from sim.worlds import maps
from sim.worlds.maps import Position


def stamp(
    canvas: Canvas,
    geometry: Geometry,
    cells: Iterable[Sequence[int]],
    shape: shapes.Shape,
    *style: Any,
) -> None:
    """One shape on many cells."""
    picture = shapes.picture(shape, geometry.pixels, *style)
    left, top = geometry.corner_pixel(0, 0)
    pixels = geometry.pixels
    canvas.surface.fblits(
        [(picture, (left + column * pixels, top + row * pixels)) for row, column in cells],
        pygame.BLEND_PREMULTIPLIED,
    )


def draw_floor(canvas: Canvas, geometry: Geometry) -> None:
    canvas.rect(geometry.window, canvas.theme.panel)
    cells = ((row, column) for row in geometry.rows for column in geometry.columns)
    stamp(canvas, geometry, cells, sprites.tile, canvas.theme.floor)
    stamp(canvas, geometry, geometry.layout.find(maps.WALL), sprites.wall, canvas.theme)


def draw_chargers(canvas: Canvas, geometry: Geometry) -> None:
    stamp(canvas, geometry, geometry.layout.find(maps.CHARGER), sprites.charger, canvas.theme)


def draw_goal(
    canvas: Canvas,
    geometry: Geometry,
    world: str,
    goal: int,
    cell: Position,
    holder: int | None = None,
) -> None:
    """A collecting place, or a goal that is free or has a `holder`."""
    theme, size = canvas.theme, geometry.figure
    x, y = center = geometry.center(*cell)
    if not geometry.shows(*cell):
        return
    if world == "garbage":
        canvas.shape(sprites.place, center, size, theme, theme.agents[goal])
        label, center = agent_label(goal), (x, y + size * 0.08)
    elif holder is None:
        canvas.shape(sprites.free_goal, center, size, theme)
        label, center = str(goal + 1), (x, y - size * 0.1)
    else:
        canvas.shape(sprites.claimed_goal, center, size, theme, theme.agents[holder])
        return
    canvas.label(label, center, Style(max(size * 0.28, 7.5), BOLD), theme.on_color)
