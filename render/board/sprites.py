"""The things on a board, each as a shape that fills one cell."""

from dataclasses import replace

from render.drawing import shapes
from render.drawing.shapes import Pen
from render.drawing.theme import Color, Theme, mix


def tile(pen: Pen, color: Color, border: Color | None = None) -> None:
    edge = _tile_edge(pen)
    pen.slab(border or color, (-edge, -edge), (edge, edge), 0.2)
    if border:
        edge -= max(0.06, min(pen.pixel, 0.15))
        pen.slab(color, (-edge, -edge), (edge, edge), 0.15)


def _tile_edge(pen: Pen) -> float:
    """Small tiles keep a gap that can be seen."""
    return 1 - max(0.04, min(pen.pixel * 0.6, 0.12))


def wall(pen: Pen, theme: Theme) -> None:
    tile(pen, mix(theme.wall, (0, 0, 0), 0.25))
    edge = _tile_edge(pen)
    pen.slab(theme.wall, (-edge, -edge), (edge, 0.7), 0.2)


def trash(pen: Pen, theme: Theme) -> None:
    pen.disc(theme.trash, (0, 0.14), 0.42)
    pen.slab(theme.trash, (-0.43, 0.08), (0.43, 0.56), 0.2)
    pen.polygon(
        theme.trash, [(-0.25, -0.55), (0, -0.47), (0.25, -0.55), (0.1, -0.24), (-0.1, -0.24)]
    )
    pen.stroke(mix(theme.trash, theme.floor, 0.7), [(-0.12, -0.29), (0.12, -0.29)], 0.06)


def faint_trash(pen: Pen, theme: Theme) -> None:
    """Under an overlay's arrows."""
    trash(pen, replace(theme, trash=mix(theme.floor, theme.trash, 0.35)))


def charger(pen: Pen, theme: Theme) -> None:
    tile(pen, mix(theme.floor, theme.good, 0.14), theme.good)
    bolt = [(0.16, -0.6), (-0.36, 0.1), (-0.04, 0.1), (-0.16, 0.6), (0.36, -0.12), (0.04, -0.12)]
    pen.polygon(theme.good, bolt)


def place(pen: Pen, theme: Theme, color: Color) -> None:
    tile(pen, mix(theme.floor, color, 0.16), color)
    pen.polygon(color, [(-0.44, -0.26), (0.44, -0.26), (0.35, 0.62), (-0.35, 0.62)])
    pen.slab(color, (-0.54, -0.48), (0.54, -0.35), 0.05)
    pen.slab(color, (-0.15, -0.61), (0.15, -0.42), 0.05)


def free_goal(pen: Pen, theme: Theme) -> None:
    tile(pen, mix(theme.floor, theme.mark, 0.08), mix(theme.floor, theme.mark, 0.7))
    pen.stroke(theme.mark, [(-0.44, -0.58), (-0.44, 0.62)], 0.08)
    pen.polygon(
        theme.mark, [(-0.44, -0.58), (0.58, -0.58), (0.4, -0.2), (0.58, 0.18), (-0.44, 0.18)]
    )


def claimed_goal(pen: Pen, theme: Theme, color: Color) -> None:
    tile(pen, mix(theme.floor, color, 0.3), color)


def claim(pen: Pen, theme: Theme) -> None:
    pen.disc(theme.good, (0, 0), 1)
    shapes.tick(pen, theme.on_color)


def robot(pen: Pen, theme: Theme, color: Color, angle: float) -> None:
    pen.angle = angle
    for side in -1, 1:
        left, right = sorted((side * 0.44, side * 0.72))
        pen.slab(mix(theme.wall, color, 0.15), (left, -0.42), (right, 0.46), 0.11)
    pen.polygon(color, [(-0.24, -0.63), (0.24, -0.63), (0, -0.92)])
    walker(pen, theme, color)


def walker(pen: Pen, theme: Theme, color: Color) -> None:
    pen.disc(theme.background, (0, 0), 0.61)
    pen.disc(color, (0, 0), 0.55)


def carried(pen: Pen, theme: Theme) -> None:
    pen.disc(theme.background, (0, 0), 0.8)
    trash(pen, theme)


def turn(pen: Pen, color: Color, angle: float, side: int) -> None:
    """A hooked arrow: turning to the right (1) or the left (−1) of `angle`."""
    pen.angle = angle
    pen.stroke(
        color,
        [(0, 0.22), (0, 0), (side * 0.06, -0.13), (side * 0.2, -0.2), (side * 0.4, -0.2)],
        0.11,
    )
    pen.polygon(color, [(side * 0.36, -0.42), (side * 0.36, 0.02), (side * 0.7, -0.2)])


def rest(pen: Pen, color: Color) -> None:
    pen.disc(color, (0, 0), 0.19, 0.08)


def outline(pen: Pen, color: Color) -> None:
    """Four corners, which leave the cell's content in view."""
    for angle in 0, 90, 180, 270:
        pen.angle = angle
        pen.stroke(color, [(-0.88, -0.45), (-0.88, -0.88), (-0.45, -0.88)], 0.09)


def energy(pen: Pen, theme: Theme) -> None:
    pen.stroke(theme.line, [(-0.8, 0), (0.8, 0)], 0.4)
    pen.stroke(theme.good, [(-0.8, 0), (0.25, 0)], 0.4)
