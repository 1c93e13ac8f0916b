"""Still pictures of a simulation need no display."""

import pygame

from render.board.board import Motion, draw_board
from render.board.geometry import Geometry
from render.drawing.canvas import Canvas
from render.drawing.theme import DEFAULT_THEME, Theme
from render.panels.frame import draw_frame
from render.session.session import Session
from render.session.view import BOARD, View
from sim.history.timeline import Timeline
from sim.running.simulation import Simulation

_BOARD_UNITS = 480


def board_picture(
    simulation: Simulation, size: tuple[int, int], theme: Theme = DEFAULT_THEME
) -> pygame.Surface:
    """Return a picture of the board alone."""
    surface, view = pygame.Surface(size, depth=32), View(theme, BOARD)
    surface.fill(theme.panel)
    canvas = Canvas(surface, theme, min(size) / _BOARD_UNITS)
    geometry = Geometry(canvas.box.inset(8), simulation.scenario.map, view.camera, canvas.scale)
    draw_board(canvas, geometry, simulation, view, Motion())
    return surface


def frame_picture(
    simulation: Simulation, size: tuple[int, int], theme: Theme = DEFAULT_THEME
) -> pygame.Surface:
    """Return a picture of the board with all its panels."""
    surface = pygame.Surface(size, depth=32)
    draw_frame(surface, Session(Timeline(simulation), View(theme)))
    return surface
