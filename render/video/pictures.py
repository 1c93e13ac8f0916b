"""Still pictures of a simulation need no display."""

import pygame

from render.board.board import draw_board
from render.board.geometry import Geometry
from render.drawing.canvas import Canvas
from render.drawing.theme import DEFAULT_THEME, Theme
from render.layouts.drawing import draw_frame
from render.layouts.frame import prepare_frame
from render.session import Session
from render.state.trail import Motion
from render.state.view import Camera, Focus, View
from sim.history.timeline import Timeline
from sim.running.simulation import Simulation

_BOARD_UNITS = 480


def board_picture(
    simulation: Simulation, size: tuple[int, int], theme: Theme = DEFAULT_THEME
) -> pygame.Surface:
    """Return a picture of the board alone."""
    surface = pygame.Surface(size, depth=32)
    surface.fill(theme.panel)
    canvas = Canvas(surface, theme, min(size) / _BOARD_UNITS)
    geometry = Geometry(canvas.box.inset(8), simulation.scenario.map, Camera(), canvas.scale)
    draw_board(canvas, geometry, simulation, Focus(), Motion())
    return surface


def frame_picture(
    simulation: Simulation, size: tuple[int, int], theme: Theme = DEFAULT_THEME
) -> pygame.Surface:
    """Return a picture of the board with all its panels."""
    surface = pygame.Surface(size, depth=32)
    draw_frame(surface, prepare_frame(Session(Timeline(simulation), View(theme)), wait=True))
    return surface
