"""Pictures for Python callers. pygame is loaded only when one is asked for."""

from typing import TYPE_CHECKING, TypeAlias

import numpy as np
from numpy.typing import NDArray

from sim.running.simulation import Simulation
from sim.support.settings import Setting
from symbiolab.packages import import_ours

if TYPE_CHECKING:
    import pygame

Size: TypeAlias = tuple[int, int]  # (width, height)

_BOARD_SIZE, _FRAME_SIZE = (640, 640), (1280, 720)
_SIDE = Setting("a picture's side in pixels", "", 640, 64, 8192)


def picture(
    simulation: Simulation, size: Size | None = None, panels: bool = False
) -> "pygame.Surface":
    import_ours("render")
    from render.video.export import board_picture, frame_picture

    width, height = size or (_FRAME_SIZE if panels else _BOARD_SIZE)
    draw = frame_picture if panels else board_picture
    return draw(simulation, (int(_SIDE.parse(width)), int(_SIDE.parse(height))))


def pixels(surface: "pygame.Surface") -> NDArray[np.uint8]:
    import pygame

    return np.ascontiguousarray(pygame.surfarray.array3d(surface).swapaxes(0, 1))


def png(surface: "pygame.Surface") -> bytes:
    from render.video.export import png_of

    return png_of(surface)
