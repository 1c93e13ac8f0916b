"""The camera moves by these rules, whether the window or a scene points it."""

import math

import numpy as np

from render.board.crowd import positions
from render.drawing.box import Point
from sim.worlds.contract.building import AnyWorld

_CATCH_UP = 4  # Each second, the gap between the camera and its subject shrinks by e to this power.
_CLOSE_ROWS, _CLOSE_ROWS_IN_CROWD = 4.5, 9
_LEAST_CLOSE = 1.4


def agent_place(world: AnyWorld, phase: float, agent: int) -> Point:
    """Return an agent's column and row, on its way from its last cell to its present one."""
    column, row = positions(world, max(phase, 0))[agent].tolist()
    return column, row


def centered_on(world: AnyWorld, place: Point) -> Point:
    """Return the `center` of a camera that looks straight at a column and a row."""
    return (place[0] + 0.5) / world.column_count, (place[1] + 0.5) / world.row_count


def catch_up(center: Point, target: Point, seconds: float, speed: float) -> Point:
    """Move towards a target. Lagging a little evens out the stop and go of an agent's steps.

    The lag is about a cell and a half at any `speed`, which is in steps a second.
    """
    gap = np.subtract(target, center)
    # A camera that never quite arrived would have the ground drawn again in every frame.
    if np.abs(gap).max() < 1e-4:
        return target
    rate = min(max(_CATCH_UP, speed * 0.7), 1000)
    across, down = (center + gap * (1 - math.exp(-rate * seconds))).tolist()
    return across, down


def close_zoom(world: AnyWorld) -> float:
    """Return the zoom that shows one agent large, with its neighbourhood."""
    rows = _CLOSE_ROWS_IN_CROWD if world.is_crowd else _CLOSE_ROWS
    return max(max(world.row_count, world.column_count / 2) / rows, _LEAST_CLOSE)
