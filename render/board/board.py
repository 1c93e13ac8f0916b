"""One simulation's board is drawn layer by layer."""

from collections.abc import Hashable
from functools import partial

from render.board import annotations, figures, overlays, senses, terrain
from render.board.annotations import Annotations
from render.board.geometry import Geometry
from render.drawing import sprites
from render.drawing.canvas import Canvas
from render.state.time_lapse import RecentMoves
from render.state.trail import Motion
from render.state.view import SENSES, Focus
from render.worlds.built_in import look_of
from render.worlds.look import ARRIVED, Look, Sprite
from sim.engine.layout import AGENT_NAMES
from sim.running.simulation import Simulation
from sim.worlds.contract.declarations import Thing


def draw_board(
    canvas: Canvas,
    geometry: Geometry,
    simulation: Simulation,
    focus: Focus,
    motion: Motion,
    heat: overlays.HeatMap | None = None,
    layer: Hashable = "board",
    found: Annotations | None = None,
) -> None:
    theme, world, look = canvas.theme, simulation.world, look_of(type(simulation.world))
    agents = motion.agents(world)
    placed = figures.place_figures(geometry, world, look, motion.phase, agents)
    codes = _codes(geometry, simulation, motion)
    draw_things = partial(terrain.draw_things, canvas, geometry, look, codes)

    def on_the_ground(thing: Thing, which: int) -> Sprite | None:
        on_it = thing.name in look.ground and not found
        return look.sprite(theme, thing, which) if on_it else None

    def in_play(thing: Thing, which: int) -> Sprite | None:
        if thing.name in look.ground and not (heat or found):
            return None
        changed = look.sprite_in_play(theme, world, agents, thing, which)
        return changed or look.sprite(theme, thing, which, faint=bool(heat))

    def veil(thing: Thing, which: int) -> Sprite | None:
        filled = look.sprite(theme, thing, which).fills_cell
        return Sprite(sprites.veil, (theme.floor,)) if filled else None

    def ground() -> None:
        terrain.draw_floor(canvas, geometry, codes)
        draw_things(on_the_ground)
        if found:
            annotations.draw_ground(canvas, geometry, found, focus.agent)

    key = geometry.layout, geometry.whole, found and (found, focus.agent)
    canvas.layer(layer, key, geometry.window, ground)
    with canvas.clipped(geometry.window):
        if heat:
            overlays.draw_heat(canvas, geometry, heat)
        elif not found:
            figures.draw_trails(canvas, geometry, placed, motion.trail, motion.phase)
        draw_things(in_play)
        if heat:
            draw_things(veil)  # so that marks show on them
            overlays.draw_marks(canvas, geometry, simulation, heat, focus.agent)
        if not found:
            figures.draw_aims(canvas, geometry, simulation, placed)
        if focus.overlay == SENSES and not found:
            senses.draw_senses(canvas, geometry, simulation, focus.agent)
    # Agents on the edge may lean out of the map, unless that is where a zoomed map is cut.
    lean = geometry.figure - geometry.size + 3 if geometry.camera.zoom == 1 else 0
    with canvas.clipped(geometry.room.inset(-lean)):
        picked = focus.agent if focus.outlined else None
        figures.draw_figures(canvas, world, look, placed, motion.phase, picked)
        if found:
            annotations.draw_labels(canvas, geometry, world, found, focus.agent)
        else:
            figures.draw_pay(
                canvas, geometry, world, placed, motion.trail, motion.phase, motion.reward_life
            )


def draw_map(
    canvas: Canvas,
    geometry: Geometry,
    look: Look,
    contents: terrain.Codes | None = None,
    routes: RecentMoves | None = None,
) -> None:
    """Draw a map with no simulation, as in the editor or a time-lapse. It need not be playable."""
    codes = (
        terrain.starting_codes(geometry, look) if contents is None else contents[geometry.visible]
    )
    with canvas.clipped(geometry.window):
        terrain.draw_floor(canvas, geometry, codes)
        if routes:
            figures.draw_routes(canvas, geometry, routes, len(geometry.layout.starts))
        terrain.draw_things(canvas, geometry, look, codes, partial(look.sprite, canvas.theme))
        for index, start in enumerate(AGENT_NAMES):
            for cell in geometry.layout.find(start):
                figures.draw_figure(canvas, geometry.center(*cell), geometry.figure, look, index)


def _codes(geometry: Geometry, simulation: Simulation, motion: Motion) -> terrain.Codes:
    """Return what the cells on show hold. The last step changes them once its glide arrives."""
    contents = simulation.world.contents
    if motion.phase < ARRIVED and motion.trail and motion.trail[-1].replaced:
        contents = contents.copy()
        for cell, code in motion.trail[-1].replaced.items():
            contents[cell] = code
    return contents[geometry.visible]
