"""A spotlight dims a board except for a few places, rings them, and labels the first."""

from functools import lru_cache

import pygame

from render.board.geometry import Geometry
from render.drawing.box import Box, Point
from render.drawing.canvas import CENTER, Canvas
from render.drawing.text import BOLD, Style
from render.drawing.theme import mix

_DIMMING = 0.55
_RADIUS, _LEAST_RADIUS = 0.86, 15  # in agents' sizes, and in layout units
_OTHERS = 0.78  # of the first place's radius
_TIGHTEST = 0.6  # of the usual radius
_MOST_RINGED = 4  # With more places than this, only the first has a ring.
_LABEL = Style(17, BOLD)


def draw_spotlight(canvas: Canvas, geometry: Geometry) -> None:
    """Draw the camera's light. While the camera eases, the light glides, or fades in or out."""
    camera, share = geometry.camera, geometry.camera.eased
    new, old = camera.light, camera.before.light if camera.before else None
    if not (light := new or old):
        return
    radius, strength = max(geometry.figure * _RADIUS, _LEAST_RADIUS), 1.0
    first, others = light.places[0], [(each, 1.0) for each in light.places[1:]]
    label, clarity = light.label, 1.0
    if new and old:
        if new.subject != old.subject:
            (x, y), (to_x, to_y) = old.places[0], first
            first = x + (to_x - x) * share, y + (to_y - y) * share
        others = [(each, 1.0 if each in old.places[1:] else share) for each in new.places[1:]]
        others += [(each, 1 - share) for each in old.places[1:]]
        label, clarity = (new if share > 0.5 else old).label, abs(2 * share - 1)
        if (new.subject, new.wording) == (old.subject, old.wording):
            label, clarity = new.label, 1.0
    else:
        strength = clarity = share if new else 1 - share
    center = geometry.center(first[1], first[0])
    # At an edge the ring is drawn tighter, to stay clear of the heading and of the next board.
    (x, y), window = center, geometry.window
    to_edge = min(x - window.x, window.right - x, y - window.y, window.bottom - y)
    radius = min(radius, max(to_edge, radius * _TIGHTEST, _LEAST_RADIUS))
    holes = [(geometry.center(y, x), radius * _OTHERS * size) for (x, y), size in others]
    theme, scale = canvas.theme, canvas.scale
    with canvas.clipped(window):
        _dim(canvas, window, [(center, radius), *holes], strength)
    if not new:  # The run may have jumped, and so an old ring and label may no longer be true.
        return
    # The ring may stick out of the map, so that an agent on the edge has all of it.
    with canvas.clipped(geometry.room.inset(-radius / 4)):
        if strength > 0.1:
            color = mix(theme.floor, theme.mark, strength)
            few = holes[: len(new.places) - 1] if len(new.places) <= _MOST_RINGED else []
            for middle, size in (center, radius), *few:
                width = round((2.5 if middle == center else 1) * scale)
                if window.holds(middle):
                    pixels = _pixels(canvas, middle)
                    pygame.draw.aacircle(canvas.surface, color, pixels, size * scale, width)
    if label and clarity > 0.3 and window.holds(center):
        _draw_label(canvas, geometry.room, label, center, radius, clarity)


def _pixels(canvas: Canvas, point: Point) -> Point:
    return point[0] * canvas.scale, point[1] * canvas.scale


@lru_cache(maxsize=1)
def _sheet(size: tuple[int, int]) -> pygame.Surface:
    return pygame.Surface(size, pygame.SRCALPHA)


def _dim(canvas: Canvas, box: Box, holes: list[tuple[Point, float]], strength: float) -> None:
    area, sheet = canvas.to_pixels(box), _sheet(canvas.surface.size)
    sheet.fill((*canvas.theme.background, round(255 * _DIMMING * strength)), area)
    for center, radius in holes:
        pygame.draw.circle(sheet, (0, 0, 0, 0), _pixels(canvas, center), radius * canvas.scale - 1)
    canvas.surface.blit(sheet, area, area)


def _draw_label(
    canvas: Canvas, room: Box, words: str, center: Point, radius: float, clarity: float
) -> None:
    """Put the label below the ring or, if there is no room for it there, above."""
    theme, height = canvas.theme, _LABEL.size * 1.9
    width, away = min(canvas.width_of(words, _LABEL) + 28, room.width), radius + 7 + height / 2
    fits_below = center[1] + away + height / 2 <= room.bottom
    middle = center[0], center[1] + (away if fits_below else -away)
    box, color = Box.around(middle, width, height).kept_in(room), theme.mark
    color = mix(theme.background, color, clarity)
    canvas.rect(box, theme.background, 8, color)
    canvas.text(words, box.inset(10, 0), _LABEL, color, CENTER)
