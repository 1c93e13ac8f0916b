"""A board in any layout is drawn here, with its overlay, hint and key, and its mouse region."""

import math
from collections.abc import Callable, Sequence
from functools import partial
from itertools import compress
from typing import NamedTuple

import numpy as np

from render.board import ledger, overlays
from render.board.annotations import Annotations
from render.board.board import draw_board, draw_map
from render.board.figures import draw_you
from render.board.geometry import Geometry
from render.board.overlays import HeatMap
from render.board.spotlight import draw_spotlight
from render.commands.crowd import BRUSH_RADIUS
from render.commands.touch import agents_in
from render.drawing import shapes
from render.drawing.box import Box, Point
from render.drawing.canvas import CENTER, RIGHT, Canvas, Region
from render.drawing.text import SMALL
from render.drawing.theme import Theme
from render.panels.common.inset import draw_inset
from render.state.time_lapse import LapsePicture
from render.state.trail import Motion
from render.state.view import ROUTES, SENSES, VALUES, Focus
from render.worlds.built_in import look_of
from render.worlds.colors import agent_colors, group_color
from render.worlds.look import Sprite, Standing
from sim.charts.axis import compact
from sim.engine.grid import cell_at
from sim.engine.layout import MAX_PARTIES, NONE, Agent, agent_label
from sim.inspection.replays.budget import affordable_episodes
from sim.inspection.replays.stretches import RECENT_EPISODES
from sim.inspection.wording import episode_range
from sim.plugins.failures import result_or_error
from sim.running.simulation import Simulation
from sim.support.errors import counted
from sim.worlds.contract.base import World
from sim.worlds.contract.building import AnyWorld
from sim.worlds.contract.mapless import has_map
from sim.worlds.contract.maps import Position

_ICON, _WIDEST_HEAT_KEY = 22, 560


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
    agent_hint: str  # what the mouse can do to an agent, with {} for its letter
    mouse: Callable[[Geometry], Callable[[Point, bool], None]]
    steered: int | None = None  # the agent that the person plays
    painting: str = ""  # the strategy on the brush
    inspect: Callable[[], None] | None = None  # If it is given, an inset shows what an agent sees.

    def standing(self, theme: Theme) -> Standing:
        """Return how the episode stands, in the world's own words."""
        world, colors = self.simulation.world, agent_colors(theme, self.simulation)
        shown = self.motion.agents(world)
        ask = partial(look_of(type(world)).standing, theme, world, shown, colors)
        found = result_or_error(world.name, ask)
        return Standing(found) if isinstance(found, str) else found


def draw_boards(
    canvas: Canvas, boards: Sequence[ShownBoard], geometries: Sequence[Geometry]
) -> Sequence[HeatMap | None]:
    """Draw the boards, and return their heat maps, which are on one scale."""
    placed = list(zip(boards, geometries, strict=True))
    heats: Sequence[HeatMap | None] = [None] * len(boards)
    if not has_map(type(boards[0].simulation.world)):
        for board, geometry in placed:
            _draw_ledger(canvas, board, geometry)
        return heats
    if boards[0].focus.overlay == VALUES:
        share = (overlays.IN_PLAY if boards[0].moving else overlays.AT_REST) // len(boards)
        found = [overlays.heat_map(each.simulation, each.focus, at, share) for each, at in placed]
        heats = overlays.on_one_scale(found)
    for (board, geometry), heat in zip(placed, heats, strict=True):
        _draw(canvas, board, geometry, None if board.notes else heat)
    return heats


def _draw_ledger(canvas: Canvas, board: ShownBoard, geometry: Geometry) -> None:
    """Draw a world with no map. A click on an agent's column counts as one on its unseen cell."""
    world, mouse = board.simulation.world, board.mouse(geometry)
    ledger.draw_ledger(canvas, geometry.room, world, board.motion)

    def press(agent: int, _: Point, continuing: bool) -> None:
        if not continuing:
            mouse(geometry.center_of(world.agents[agent].cell), False)

    columns = [] if world.is_crowd else ledger.column_boxes(geometry.room, world)
    for agent, box in enumerate(columns):
        hint = f"Click to ask why {agent_label(agent)} chose so"
        canvas.regions.append(Region(box, hint, drag=partial(press, agent)))


def shows_routes(simulation: Simulation) -> bool:
    """Say whether a time-lapse draws routes in place of the agents."""
    # Routes from many maps would mean nothing on one of them, and a crowd's would fill the map.
    has_one_map = has_map(type(simulation.world)) and not simulation.world.setting("new_maps")
    return has_one_map and not simulation.scenario.is_crowd


def _draw(canvas: Canvas, board: ShownBoard, geometry: Geometry, heat: HeatMap | None) -> None:
    simulation, window = board.simulation, geometry.window
    if board.lapse and not heat and shows_routes(simulation):
        look, key = look_of(type(simulation.world)), (board.lapse, geometry.whole)
        draw = partial(draw_map, canvas, geometry, look, routes=board.lapse.moves)
        canvas.layer(("routes", board.number), key, window, draw)
    else:
        layer, notes = ("board", board.number), board.notes
        draw_board(canvas, geometry, simulation, board.focus, board.motion, heat, layer, notes)
        if board.steered is not None:
            draw_you(canvas, geometry, simulation.world, board.motion, board.steered)
    draw_spotlight(canvas, geometry)
    cell = geometry.cell_under(canvas.pointer) if canvas.pointer else None
    if cell and board.touching and canvas.hovering(window):
        canvas.shape(shapes.outline, geometry.center(*cell), geometry.size, canvas.theme.mark)
    hint = _hint(board, geometry, heat, cell) if cell and not board.painting else ""
    if board.painting and canvas.pointer and canvas.hovering(window):
        color = group_color(canvas.theme, board.painting)
        with canvas.clipped(window):
            canvas.shape(shapes.ring, canvas.pointer, 2 * BRUSH_RADIUS, color, 0.05)
    canvas.regions.append(Region(window, hint, drag=board.mouse(geometry), wheel=geometry.zoom))
    if board.inspect:
        draw_inset(canvas, window, simulation, board.focus.agent, board.inspect)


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
    if there := agents_in(board.simulation, cell):
        sentences.append(board.agent_hint.format(agent_label(there[0])))
    return ". ".join(filter(None, sentences))


def _describe_cell(world: AnyWorld, cell: Position) -> str:
    look, parts = look_of(type(world)), []
    if found := look.things.get(int(world.contents[cell])):
        thing, label = found[0], agent_label(found[1]) if found[0].owned else look.label(*found)
        parts.append(f"{label}'s {thing.name}" if thing.owned else f"{thing.name} {label}".strip())
    for index in np.flatnonzero(world.agents["cell"] == cell_at(*cell))[:MAX_PARTIES].tolist():
        agent = world.agents[int(index)]
        if facts := result_or_error(world.name, partial(_describe_status, world, agent)):
            parts.append(f"{agent_label(agent.index)} ({facts})")
    place = f"row {cell[0]}, column {cell[1]}"
    return f"{place}: {'; '.join(parts)}" if parts else place


def _describe_status(world: AnyWorld, agent: Agent) -> str:
    return ", ".join(f"{name} {value}" for name, value in world.status(agent).items())


def draw_board_key(
    canvas: Canvas, box: Box, simulation: Simulation, focus: Focus, heat: HeatMap | None
) -> None:
    """Explain the things on the map, or the overlay that is on."""
    if not has_map(type(simulation.world)):
        words = "Each step's actions and pay, newest first"
        canvas.text_or_hint(words, box, SMALL, canvas.theme.muted, CENTER)
    elif heat:
        _draw_heat_key(canvas, box, heat, simulation.world)
    elif focus.overlay == ROUTES:
        span = focus.episodes
        if simulation.world.setting("new_maps"):
            when = "this episode, as each has its own map"
        elif isinstance(span, tuple):
            when = episode_range(*span)
        else:
            span = affordable_episodes(simulation, span) if span == RECENT_EPISODES else span
            when = f"the last {counted(min(span, simulation.episode), 'episode')}"
        words = f"Where {agent_label(focus.agent)} went in {when}"
        canvas.text_or_hint(words, box, SMALL, canvas.theme.muted, CENTER)
    elif focus.overlay == SENSES:
        words = overlays.describe_senses(canvas.theme, simulation, focus.agent)
        lines = min(len(canvas.wrap(words, box.width, SMALL)), 2)
        room = Box.around(box.center, box.width, lines * SMALL.line_height)
        canvas.paragraph(words, room, SMALL, canvas.theme.muted, CENTER)
        canvas.regions.append(Region(box, words if lines > 1 else ""))
    else:
        _draw_key(canvas, box, simulation)


def _draw_key(canvas: Canvas, box: Box, simulation: Simulation) -> None:
    """Draw each thing and its name, on up to two lines. Names that do not fit become hints."""
    theme, code = canvas.theme, type(simulation.world)
    items = look_of(code).key(theme)
    few = range(0 if simulation.scenario.is_crowd else len(simulation.agents))
    aiming = any(simulation.learner_state(agent).aim != NONE for agent in few)
    if aiming and code.goal_cell is not World.goal_cell:
        items.append(("aim", Sprite(shapes.ring, (theme.agents[0], 0.16))))
    widths = [canvas.width_of(words, SMALL) + _ICON for words, _ in items]
    half = len(items) if sum(widths) + 8 * len(items) <= box.width else math.ceil(len(items) / 2)
    worded = max(sum(widths[:half]), sum(widths[half:])) <= box.width
    placed = list(zip(items, widths if worded else [_ICON] * len(items), strict=True))
    lines = [line for line in (placed[:half], placed[half:]) if line]
    for line, row in zip(lines, box.inset(0, -4).rows(len(lines) or 1), strict=False):
        used = sum(width for _, width in line)
        gap = min(18, (box.width - used) / len(line))
        row = Box.around(row.center, used + gap * (len(line) - 1), row.height)
        for (words, sprite), width in line:
            item, row = row.cut_left(width, gap)
            icon, label = item.cut_left(18, 4)
            canvas.shape(sprite.shape, icon.center, sprite.key_size, *sprite.style)
            if worded:
                canvas.text(words, label, SMALL, theme.muted)
            else:
                canvas.regions.append(Region(icon, words))


def _draw_heat_key(canvas: Canvas, box: Box, heat: HeatMap, world: AnyWorld) -> None:
    theme = canvas.theme
    box = Box.around(box.center, min(box.width, _WIDEST_HEAT_KEY), box.height)
    words, scale = box.inset(0, -3).rows(2)
    canvas.text(heat.meaning, words, SMALL, theme.muted, CENTER)
    if not np.isfinite(heat.heat).any():
        return
    ramp = Box.around(scale.center, 96, 7)
    if heat.best.any():
        room = scale.inset(8, 0).cut_right(120)[1]
        note = canvas.text(overlays.explain_marks(world), room, SMALL, theme.muted)
        rest = scale.right - note.right
        ramp = Box.around((note.right + rest / 2, scale.center[1]), min(72, rest - 96), 7)
    for level, piece in enumerate(ramp.columns(overlays.SHADES)):
        canvas.rect(piece, overlays.shade(theme, level))
    low, high = compact(heat.low), compact(heat.high)
    canvas.text(low, Box(ramp.x - 66, scale.y, 60, scale.height), SMALL, theme.muted, RIGHT)
    canvas.text(high, Box(ramp.right + 6, scale.y, 60, scale.height), SMALL, theme.muted)
