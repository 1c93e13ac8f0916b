"""Rulers number a board's rows and columns, so that a cell such as (4, 8) can be found."""

from render.board.geometry import Geometry
from render.drawing.box import Box
from render.drawing.canvas import Canvas
from render.drawing.text import Style
from render.drawing.theme import mix
from sim.worlds.contract.maps import Map

_NUMBERS = Style(10)
_HEIGHT = 12
_SPACING = 20  # the least distance from one number to the next
_STRIDES = (1, 2, 5, 10, 20, 50, 100, 200, 500)


def room_within_rulers(canvas: Canvas, box: Box, layout: Map) -> Box:
    return box.cut_top(_HEIGHT)[1].cut_left(_width(canvas, layout))[1]


def draw_rulers(canvas: Canvas, geometry: Geometry) -> None:
    """Number the rows and columns on show. If cells are small, only round numbers are given."""
    window, left = geometry.window, _width(canvas, geometry.layout)
    faint = mix(canvas.theme.panel, canvas.theme.muted, 0.8)
    spacing = _SPACING + (8 if geometry.layout.width > 100 else 0)
    stride = next((each for each in _STRIDES if each * geometry.size >= spacing), _STRIDES[-1])
    for row in geometry.rows:
        if row % stride == 0 and window.y <= (y := geometry.center(row, 0)[1]) <= window.bottom:
            canvas.label(str(row), (window.x - left / 2, y), _NUMBERS, faint)
    for column in geometry.columns:
        if (
            column % stride == 0
            and window.x <= (x := geometry.center(0, column)[0]) <= window.right
        ):
            canvas.label(str(column), (x, window.y - _HEIGHT / 2 - 1), _NUMBERS, faint)


def _width(canvas: Canvas, layout: Map) -> float:
    return canvas.width_of(str(layout.height - 1), _NUMBERS) + 7
