"""These functions make clips, pictures and figures. None of them needs a display."""

import io
from collections.abc import Callable, Sequence
from pathlib import Path

import pygame

from render.board.board import draw_board
from render.board.geometry import Geometry
from render.board.ledger import draw_ledger
from render.charts.export import FIGURE_THEME, dilemma_figure, runs_figure, seeds_figure
from render.drawing.canvas import Canvas
from render.drawing.theme import DEFAULT_THEME
from render.layouts.drawing import draw_frame
from render.layouts.frame import prepare_frame
from render.session import Session
from render.state.trail import Motion
from render.state.view import Camera, Focus
from render.video.captions import words_of
from render.video.encoding.sizes import Size
from render.video.playback import READY, playing_scenes
from render.video.scenes import Scene
from sim.charts.drawer import FIGURE_FORMATS
from sim.history.timeline import Timeline
from sim.running.simulation import Simulation
from sim.support.errors import UserError
from sim.support.files import replacing
from sim.support.slicing import SLICE_SECONDS, Job
from sim.worlds.contract.mapless import has_map

FRAME_RATES = {".mp4": 30, ".gif": 25}  # A GIF's delays are whole hundredths of a second.
STILLS = ".png", *FIGURE_FORMATS
_BOARD_UNITS = 480


def writing_clip(
    session: Session, scenes: Sequence[Scene], path: Path, size: Size, rate: int | None = None
) -> Job[None]:
    """Write a clip, or a still of its end. A clip that is stopped early can still be played."""
    from render.video.encoding.writer import VideoWriter  # PyAV is slow to load.

    ending = path.suffix.lower()
    rate = rate or FRAME_RATES.get(ending, 1)
    surface = pygame.Surface(size, depth=32)
    total, number = sum(scene.frame_count(rate) for scene in scenes), 0
    writer = None if ending in STILLS else VideoWriter(path, size, rate, session.view.theme)
    try:
        for progress in playing_scenes(session, scenes, rate):
            if progress == READY:
                if writer:
                    draw_frame(surface, prepare_frame(session, wait=True))
                    while not writer.offer(surface, number, words_of(session), SLICE_SECONDS):
                        yield number / total
                number += 1
            yield number / total
    finally:
        if writer:
            writer.close(complete=number == total)
    if writer:
        while not writer.wait(SLICE_SECONDS):
            yield 1.0
    elif ending in FIGURE_FORMATS:
        figure_of(session)(path)
    else:
        draw_frame(surface, prepare_frame(session, wait=True))
        save_picture(surface, path)


def figure_of(session: Session) -> Callable[[Path], None]:
    """Return a function that writes the chart on show as a figure. Any thread may call it."""
    view, seeds = session.view, session.seeds
    if shown := session.dilemma.shown:
        return dilemma_figure(shown.dilemma, shown.answer)
    if view.is_presentation and all(sample.done for sample in seeds.on_show):
        run = None if seeds.compares_boards else session.timeline
        return seeds_figure(session.verdicts.shown_samples(FIGURE_THEME), run)
    if view.is_presentation and seeds.wanted and seeds.sampler.busy:
        raise UserError("The seeds are still being trained. Try again in a moment.")
    names = [name.title for name in session.verdicts.board_names()] if session.run.forked else []
    return runs_figure(session.run, names)


def png_of(surface: pygame.Surface) -> bytes:
    file = io.BytesIO()
    pygame.image.save(surface, file, "png")
    return file.getvalue()


def save_picture(surface: pygame.Surface, path: Path) -> None:
    with replacing(path) as draft:
        draft.write_bytes(png_of(surface))


def board_picture(simulation: Simulation, size: Size) -> pygame.Surface:
    """Return a picture of the board alone."""
    surface = pygame.Surface(size, depth=32)
    surface.fill(DEFAULT_THEME.panel)
    canvas = Canvas(surface, DEFAULT_THEME, min(size) / _BOARD_UNITS)
    geometry = Geometry(canvas.box.inset(8), simulation.world.plan.layout, Camera(), canvas.scale)
    if has_map(type(simulation.world)):
        draw_board(canvas, geometry, simulation, Focus(), Motion())
    else:
        draw_ledger(canvas, geometry.room, simulation.world, Motion())
    return surface


def frame_picture(simulation: Simulation, size: Size) -> pygame.Surface:
    """Return a picture of the board with all its panels."""
    surface = pygame.Surface(size, depth=32)
    draw_frame(surface, prepare_frame(Session(Timeline(simulation)), wait=True))
    return surface
