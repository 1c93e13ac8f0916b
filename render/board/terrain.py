"""The floor is drawn here, and the things that lie on it."""

from collections.abc import Callable, Mapping
from typing import Any

import numpy as np
import pygame
from numpy.typing import NDArray

from render.board.geometry import Geometry
from render.drawing import shapes
from render.drawing.box import Box
from render.drawing.canvas import Canvas
from render.worlds.look import Look, Sprite
from sim.engine import grid
from sim.engine.layout import MAX_PARTIES
from sim.worlds.contract.declarations import Thing

Codes = NDArray[Any]  # a small whole number for each cell on show
_MOST_BLITS = 3000  # With more cells than this, it is faster to build one image in NumPy.
_SMALLEST_LABELLED = 14


def stamp(canvas: Canvas, geometry: Geometry, codes: Codes, shown: Mapping[int, Sprite]) -> None:
    """Draw each cell whose code has a sprite, without labels."""
    if not (shown and codes.size):
        return
    pixels, size = geometry.pixels, geometry.size
    pictures = {code: shapes.picture(it.shape, pixels, *it.style) for code, it in shown.items()}
    x, y = geometry.center(geometry.rows.start - 0.5, geometry.columns.start - 0.5)
    area = canvas.to_pixels(Box(x, y, codes.shape[1] * size, codes.shape[0] * size))
    has_sprite = np.zeros(max(codes.max(), *shown) + 1, bool)
    has_sprite[list(shown)] = True
    drawn = has_sprite.take(codes)
    if geometry.shrunk or np.count_nonzero(drawn) > _MOST_BLITS:
        whole = _mosaic(codes, pictures, pixels)
        if geometry.shrunk or geometry.pitch != pixels:
            whole = pygame.transform.smoothscale(whole, area.size)
        canvas.surface.blit(whole, area, special_flags=pygame.BLEND_PREMULTIPLIED)
        return
    rows, columns = np.nonzero(drawn)
    # While the camera zooms, the cells are not a whole number of pixels apart.
    pitch, spare = geometry.pitch, (geometry.pitch - pixels) / 2
    lefts = np.rint(x * canvas.scale + spare + columns * pitch).astype(int).tolist()
    tops = np.rint(y * canvas.scale + spare + rows * pitch).astype(int).tolist()
    places = zip(lefts, tops, strict=True)
    # This is lazy, because a list of thousands of pairs would start the slow garbage collector.
    blits = zip(map(pictures.__getitem__, codes[drawn].tolist()), places, strict=True)
    canvas.surface.fblits((each for each in blits), pygame.BLEND_PREMULTIPLIED)


def _mosaic(codes: Codes, pictures: Mapping[int, pygame.Surface], pixels: int) -> pygame.Surface:
    tiles = np.zeros((max(codes.max(), *pictures) + 1, pixels, pixels), np.uint32)
    for code, picture in pictures.items():
        tiles[code].flat = np.frombuffer(pygame.image.tobytes(picture, "BGRA"), np.uint32)
    rows, columns = codes.shape
    whole = np.ascontiguousarray(tiles.take(codes, axis=0).swapaxes(1, 2))
    return pygame.image.frombuffer(whole.data, (columns * pixels, rows * pixels), "BGRA")


def draw_floor(canvas: Canvas, geometry: Geometry, codes: Codes) -> None:
    theme = canvas.theme
    canvas.rect(geometry.window, theme.panel)
    stamp(canvas, geometry, np.zeros_like(codes), {0: Sprite(shapes.tile, (theme.floor,))})
    stamp(canvas, geometry, codes, {grid.WALL: Sprite(shapes.wall, (theme,))})


def draw_things(
    canvas: Canvas,
    geometry: Geometry,
    look: Look,
    codes: Codes,
    sprite_of: Callable[[Thing, int], Sprite | None],
) -> None:
    """Draw each thing that has a sprite. In tiny cells, a rare thing is enlarged to be seen."""
    common = {}
    for code, count in enumerate(np.bincount(codes[codes >= grid.FIRST_THING]).tolist()):
        if count and code in look.things and (sprite := sprite_of(*look.things[code])):
            thing = look.things[code][0]
            alike = not (thing.is_numbered and look.shows_owners)
            # Count them on the map too, so that the last few of many things do not grow.
            on_the_map = geometry.layout.find_each(thing.characters) if alike else ()
            rare = max(count, len(on_the_map)) <= MAX_PARTIES
            if rare or (sprite.label and geometry.size >= _SMALLEST_LABELLED):
                for row, column in np.argwhere(codes == code).tolist():
                    center = geometry.center(geometry.rows[row], geometry.columns[column])
                    sprite.draw(canvas, center, geometry.figure if rare else geometry.size)
            else:
                common[code] = sprite
    stamp(canvas, geometry, codes, common)
