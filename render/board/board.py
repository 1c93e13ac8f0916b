"""One simulation's board is drawn layer by layer."""

from collections.abc import Hashable
from functools import partial

from render.board import annotations, crowd, figures, overlays, terrain
from render.board.annotations import Annotations
from render.board.geometry import Geometry
from render.drawing import shapes
from render.drawing.canvas import Canvas
from render.state.time_lapse import RecentMoves
from render.state.trail import Motion
from render.state.view import SENSES, Focus
from render.worlds.built_in import look_of
from render.worlds.colors import agent_colors
from render.worlds.look import ARRIVED, Look, Sprite
from sim.engine.layout import AGENT_LETTERS, MAX_PARTIES
from sim.running.simulation import Simulation
from sim.worlds.contract.declarations import Thing
from sim.worlds.contract.maps import map_part, terrain_of


def draw_board(
    canvas: Canvas,
    geometry: Geometry,
    simulation: Simulation,
    focus: Focus,
    motion: Motion,
    heat: overlays.HeatMap | None = None,
    layer: Hashable = "board",
    notes: Annotations | None = None,
) -> None:
    theme, world, look = canvas.theme, simulation.world, look_of(type(simulation.world))
    agents, colors = motion.agents(world), agent_colors(theme, simulation)
    distant = world.is_crowd and geometry.size < crowd.CLOSE
    placed = [] if distant else figures.place_figures(geometry, world, look, motion.phase, agents)
    codes = look.alike(_codes(geometry, simulation, motion))
    draw_things = partial(terrain.draw_things, canvas, geometry, look, codes)

    def on_the_ground(thing: Thing, which: int) -> Sprite | None:
        on_it = thing.name in look.fixed_things and not notes
        return look.sprite(theme, thing, which) if on_it else None

    def in_play(thing: Thing, which: int) -> Sprite | None:
        if thing.name in look.fixed_things and not (heat or notes):
            return None
        changed = look.sprite_in_play(theme, agents, thing, which)
        return changed or look.sprite(theme, thing, which, faint=bool(heat))

    def veil(thing: Thing, which: int) -> Sprite | None:
        filled = look.sprite(theme, thing, which).fills_cell
        return Sprite(shapes.veil, (theme.floor,)) if filled else None

    def ground() -> None:
        terrain.draw_floor(canvas, geometry, codes)
        draw_things(on_the_ground)
        if notes:
            annotations.draw_ground(canvas, geometry, notes, focus.agent)

    key = world.layout, geometry.whole, notes and (notes, focus.agent)
    canvas.layer(layer, key, geometry.window, ground)
    with canvas.clipped(geometry.window):
        if heat:
            overlays.draw_heat(canvas, geometry, heat, codes)
        elif world.is_crowd and not notes:
            crowd.draw_tails(canvas, geometry, world, motion, colors)
        elif not notes:
            figures.draw_trails(canvas, geometry, placed, motion)
        draw_things(in_play)
        if heat:
            draw_things(veil)  # This dims the things, so that the marks show on top of them.
            overlays.draw_marks(canvas, geometry, simulation, heat, focus.agent)
        if not notes:
            figures.draw_aims(canvas, geometry, simulation, placed, colors)
            if focus.overlay == SENSES:
                overlays.draw_senses(canvas, geometry, simulation, focus.agent)
    # An agent on the edge may stick out of the map, unless the map is zoomed and so cut off.
    overhang = geometry.figure - geometry.size + 3 if geometry.camera.zoom == 1 else 0
    with canvas.clipped(geometry.room.inset(-overhang)):
        if distant:
            crowd.draw_distant(canvas, geometry, world, look, motion, colors)
        in_view = geometry.room.inset(-geometry.figure / 2)
        for figure in (each for each in placed if in_view.holds(each.center)):
            agent, center, size, angle, dim = figure
            if focus.outlined and agent.index == focus.agent and 1 < len(agents) <= MAX_PARTIES:
                canvas.shape(shapes.outline, center, size * 1.04, theme.text)
            color = colors[agent.index] if world.is_crowd else None
            figures.draw_figure(canvas, center, size, look, agent.index, angle, dim, color)
            look.decorate(canvas, world, figure, motion.phase)
        if focus.outlined and world.is_crowd:
            crowd.draw_picked(canvas, geometry, world, motion, focus.agent)
        if notes:
            annotations.draw_labels(canvas, geometry, world, notes, focus.agent)
        else:
            figures.draw_rewards(canvas, geometry, world, placed, motion, colors)


def draw_map(
    canvas: Canvas,
    geometry: Geometry,
    look: Look,
    contents: terrain.Codes | None = None,
    routes: RecentMoves | None = None,
) -> None:
    """Draw a map with no simulation, as in the editor or a time-lapse. It need not be playable."""
    if contents is None:
        cells = terrain_of(geometry.layout, tuple(look.world_class.legend)).cells
        contents = map_part(cells, geometry.layout)
    codes = look.alike(contents[geometry.visible])
    with canvas.clipped(geometry.window):
        terrain.draw_floor(canvas, geometry, codes)
        if routes:
            figures.draw_routes(canvas, geometry, routes, len(geometry.layout.starts))
        terrain.draw_things(canvas, geometry, look, codes, partial(look.sprite, canvas.theme))
        for index, start in enumerate(AGENT_LETTERS):
            for cell in geometry.layout.find(start):
                figures.draw_figure(canvas, geometry.center(*cell), geometry.figure, look, index)


def _codes(geometry: Geometry, simulation: Simulation, motion: Motion) -> terrain.Codes:
    """Return what the visible cells hold. A step changes them only when the agents arrive."""
    contents = simulation.world.contents
    if motion.phase < ARRIVED and motion.trail and motion.trail[-1].replaced:
        contents = contents.copy()
        for cell, code in motion.trail[-1].replaced.items():
            contents[cell] = code
    return contents[geometry.visible]
