"""A board in any layout is drawn here, with its overlay, its hint and its region for the mouse."""

from collections.abc import Callable, Sequence
from functools import partial
from itertools import compress
from typing import NamedTuple

from render.board import overlays
from render.board.annotations import Annotations
from render.board.board import draw_board, draw_map
from render.board.geometry import Geometry
from render.board.overlays import HeatMap
from render.commands.board_mouse import agents_in
from render.drawing import shapes
from render.drawing.box import Point
from render.drawing.canvas import Canvas, Region
from render.drawing.theme import Theme
from render.state.time_lapse import LapsePicture
from render.state.trail import Motion
from render.state.view import VALUES, Focus
from render.worlds.built_in import look_of
from render.worlds.look import Standing
from sim.engine.grid import position
from sim.engine.layout import Agent, agent_label
from sim.plugins.failures import result_or_error
from sim.running.simulation import Simulation
from sim.worlds.contract.building import AnyWorld
from sim.worlds.contract.maps import Position


class ShownBoard(NamedTuple):
    """This is everything that is needed to draw one board."""

    number: int
    simulation: Simulation
    focus: Focus
    motion: Motion
    moving: bool
    lapse: LapsePicture | None  # drawn in place of the agents, during a time-lapse
    notes: Annotations | None
    touching: bool
    agent_hint: str  # what the mouse can do to an agent
    mouse: Callable[[Geometry], Callable[[Point, bool], None]]

    def standing(self, theme: Theme) -> Standing:
        """Return how the episode stands, in the world's own words."""
        world = self.simulation.world
        ask = partial(look_of(type(world)).standing, theme, world, self.motion.agents(world))
        found = result_or_error(world.name, ask)
        return Standing(found) if isinstance(found, str) else found


def draw_boards(
    canvas: Canvas, boards: Sequence[ShownBoard], geometries: Sequence[Geometry]
) -> Sequence[HeatMap | None]:
    """Draw the boards, and return their heat maps, which are on one scale."""
    placed = list(zip(boards, geometries, strict=True))
    heats: Sequence[HeatMap | None] = [None] * len(boards)
    if boards[0].focus.overlay == VALUES:
        share = (overlays.IN_PLAY if boards[0].moving else overlays.AT_REST) // len(boards)
        found = [overlays.heat_map(each.simulation, each.focus, at, share) for each, at in placed]
        heats = overlays.on_one_scale(found)
    for (board, geometry), heat in zip(placed, heats, strict=True):
        _draw(canvas, board, geometry, None if board.notes else heat)
    return heats


def _draw(canvas: Canvas, board: ShownBoard, geometry: Geometry, heat: HeatMap | None) -> None:
    simulation, window = board.simulation, geometry.window
    if board.lapse and not heat:
        look, key = look_of(type(simulation.world)), (board.lapse, geometry.whole)
        draw = partial(draw_map, canvas, geometry, look, routes=board.lapse.moves)
        canvas.layer(("routes", board.number), key, window, draw)
    else:
        layer = "board", board.number
        draw_board(
            canvas, geometry, simulation, board.focus, board.motion, heat, layer, board.notes
        )
    cell = geometry.cell_under(canvas.pointer) if canvas.pointer else None
    if cell and board.touching and canvas.hovering(window):
        canvas.shape(shapes.outline, geometry.center(*cell), geometry.size, canvas.theme.mark)
    hint = _hint(board, geometry, heat, cell) if cell else ""
    canvas.regions.append(Region(window, hint, drag=board.mouse(geometry), wheel=geometry.zoom))


def _hint(board: ShownBoard, geometry: Geometry, heat: HeatMap | None, cell: Position) -> str:
    world = board.simulation.world
    sentences = [_describe_cell(world, cell)]
    if heat and heat.best.any():
        row, column = cell[0] - geometry.rows.start, cell[1] - geometry.columns.start
        best = list(compress(world.action_names, heat.on_show(geometry, heat.best)[row, column]))
        if best:
            sentences.append(f"{'Tied' if best[1:] else 'Best'} here: {', '.join(best)}")
    if board.notes:
        sentences.append(board.notes.describe(cell, board.focus.agent))
    if agents_in(board.simulation, cell):
        sentences.append(board.agent_hint)
    return ". ".join(filter(None, sentences))


def _describe_cell(world: AnyWorld, cell: Position) -> str:
    look, parts = look_of(type(world)), []
    if found := look.things.get(int(world.contents[cell])):
        thing, label = found[0], look.label(*found)
        parts.append(f"{label}'s {thing.name}" if thing.owned else f"{thing.name} {label}".strip())
    for agent in (each for each in world.agents if position(each.cell) == cell):
        if facts := result_or_error(world.name, partial(_describe_status, world, agent)):
            parts.append(f"{agent_label(agent.index)} ({facts})")
    place = f"row {cell[0]}, column {cell[1]}"
    return f"{place}: {'; '.join(parts)}" if parts else place


def _describe_status(world: AnyWorld, agent: Agent) -> str:
    return ", ".join(f"{name} {value}" for name, value in world.status(agent).items())
