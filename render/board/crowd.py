"""From afar, a crowd is drawn all at once, with only each agent's colour, heading and load."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pygame

from render.board.figures import dimmed, eased_phase
from render.board.geometry import Geometry
from render.drawing import shapes
from render.drawing.canvas import Canvas
from render.drawing.theme import Color, mix
from render.state.trail import Motion
from render.worlds.look import Look
from sim.engine.curves import Floats
from sim.engine.grid import column_of, row_of
from sim.worlds.contract.building import AnyWorld

CLOSE = 18  # In cells of this size, an agent is drawn with all its details.
_ENLARGED = 1.45  # From afar it is drawn larger than its cell, to stand out from the things.
_TURN_STEP = 30  # degrees


def positions(world: AnyWorld, phase: float) -> Floats:
    """Return each agent's column and row, on its way from its last cell to its present one."""
    before, now = (_positions(world.agents[name]) for name in ("cell_before", "cell"))
    return before + (now - before) * eased_phase(world, phase)


def distant_size(geometry: Geometry) -> float:
    return max(min(geometry.size * _ENLARGED, CLOSE), geometry.figure)


def draw_distant(
    canvas: Canvas,
    geometry: Geometry,
    world: AnyWorld,
    look: Look,
    motion: Motion,
    colors: Sequence[Color],
) -> None:
    theme, size, agents = canvas.theme, distant_size(geometry), world.agents
    shown, centers = motion.agents(world), _pixels(canvas, geometry, positions(world, motion.phase))
    turned = (agents["heading"] - agents["heading_before"] + 1) % 4 - 1
    angles = 90 * (agents["heading"] - turned * (1 - eased_phase(world, motion.phase)))
    angles = (angles / _TURN_STEP).round() * _TURN_STEP % 360 if look.agents_turn else 0 * angles
    looks = list(zip(colors, look.spent(shown).tolist(), angles.tolist(), strict=True))
    bodies = {
        (color, dim, angle): look.body(canvas, size, dimmed(theme, color, dim), angle)
        for color, dim, angle in set(looks)
    }
    _stamp(canvas, [bodies[each] for each in looks], centers)
    if load := look.load(theme, shown):
        sprite, carriers = load
        picture = canvas.picture(sprite.shape, size * 0.8, *sprite.style)
        corners = centers[carriers] + np.array([0.36, -0.36]) * size * canvas.scale
        _stamp(canvas, [picture] * len(carriers), corners)


def draw_tails(
    canvas: Canvas, geometry: Geometry, world: AnyWorld, motion: Motion, colors: Sequence[Color]
) -> None:
    """Draw a short line behind each agent, in place of the long trails of a few."""
    if not motion.trail:
        return
    past = _positions(np.array([each.agents["cell_before"] for each in motion.trail]))
    points = np.concatenate([past, positions(world, motion.phase)[None]])
    tails = _pixels(canvas, geometry, points).round().astype(int).swapaxes(0, 1)
    faint = {color: mix(canvas.theme.floor, color, 0.38) for color in set(colors)}
    width = round(min(max(geometry.size * 0.14, 1), 3) * canvas.scale)
    for agent in np.flatnonzero((tails != tails[:, :1]).any(axis=(1, 2))).tolist():
        pygame.draw.lines(canvas.surface, faint[colors[agent]], False, tails[agent].tolist(), width)


def draw_picked(
    canvas: Canvas, geometry: Geometry, world: AnyWorld, motion: Motion, agent: int
) -> None:
    """Single out one agent, and the things that it owns."""
    theme, size = canvas.theme, distant_size(geometry)
    for thing in (each.name for each in world.legend if each.owned):
        for row, column, _ in (each for each in world.lying(thing) if each[2] == agent):
            canvas.shape(shapes.ring, geometry.center(row, column), size * 1.25, theme.mark, 0.12)
    column, row = positions(world, motion.phase)[agent].tolist()
    canvas.shape(shapes.outline, geometry.center(row, column), size * 1.5, theme.mark)


def _positions(cells: Any) -> Floats:
    return np.stack([column_of(cells), row_of(cells)], axis=-1).astype(float)


def _pixels(canvas: Canvas, geometry: Geometry, places: Floats) -> Floats:
    return np.asarray((geometry.center(0, 0) + places * geometry.size) * canvas.scale)


def _stamp(canvas: Canvas, pictures: list[pygame.Surface], centers: Floats) -> None:
    """Draw pictures that all have one size."""
    if pictures:
        corners = (centers - pictures[0].width / 2).round().tolist()
        canvas.surface.fblits(list(zip(pictures, corners, strict=True)), pygame.BLEND_PREMULTIPLIED)
