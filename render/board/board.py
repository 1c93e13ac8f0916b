"""One simulation's board, layer by layer."""

from collections.abc import Hashable, Sequence
from typing import NamedTuple

from render.board import figures, overlays, sprites, terrain
from render.board.geometry import Geometry
from render.drawing.box import Box
from render.drawing.canvas import Canvas
from render.session.trail import Footprint
from render.session.view import EVERYTHING, OFF, SENSES, View
from sim.engine import events, grid
from sim.engine.layout import AGENT_NAMES, NONE
from sim.running.simulation import Simulation
from sim.worlds import maps


class Motion(NamedTuple):
    """How the last steps are shown."""

    phase: float = 1.0
    trail: Sequence[Footprint] = ()
    reward_life: float = 4.0  # steps


def draw_board(
    canvas: Canvas,
    geometry: Geometry,
    simulation: Simulation,
    view: View,
    motion: Motion,
    heat: overlays.HeatMap | None = None,
    layer: Hashable = "board",
) -> None:
    layout, world = geometry.layout, simulation.scenario.world_name
    placed = figures.place_figures(geometry, simulation, motion.phase)

    def ground() -> None:
        terrain.draw_floor(canvas, geometry)
        terrain.draw_chargers(canvas, geometry)

    canvas.layer(layer, (layout, geometry.whole), geometry.window, ground)
    with canvas.clipped(geometry.window):
        if heat:
            overlays.draw_heat(canvas, geometry, heat, view)
            terrain.draw_chargers(canvas, geometry)
        else:
            figures.draw_trails(canvas, geometry, placed, motion.trail)
        holders = {
            agent.goal: agent.index
            for agent in simulation.agents
            if agent.goal != NONE and figures.has_arrived(agent, events.CLAIMED, motion.phase)
        }
        for goal, cell in enumerate(layout.goals):
            terrain.draw_goal(canvas, geometry, world, goal, cell, holders.get(goal))
        bag = sprites.faint_trash if heat else sprites.trash
        terrain.stamp(canvas, geometry, _trash(simulation, motion.phase), bag, canvas.theme)
        if heat:
            for cell in *layout.goals, *layout.find(maps.CHARGER):
                if geometry.shows(*cell):
                    seat = Box.around(
                        geometry.center(*cell), geometry.size * 0.84, geometry.size * 0.84
                    )
                    canvas.veil(seat, canvas.theme.floor, 0.62)  # so that marks show on it
            overlays.draw_marks(canvas, geometry, simulation, heat, view)
        figures.draw_aims(canvas, geometry, simulation, placed, motion.phase)
        if view.overlay == SENSES:
            overlays.draw_senses(canvas, geometry, simulation, view.agent)
    # Agents on the edge may lean out of the map, unless that is where a zoomed map is cut.
    lean = geometry.figure - geometry.size + 3 if view.camera.zoom == 1 else 0
    with canvas.clipped(geometry.room.inset(-lean)):
        picked = view.agent if view.layout == EVERYTHING or view.overlay != OFF else None
        figures.draw_figures(canvas, simulation, placed, motion.phase, picked)
        figures.draw_tags(canvas, geometry, placed, motion.trail, motion.phase, motion.reward_life)


def draw_map(canvas: Canvas, geometry: Geometry, world: str) -> None:
    """A map with no simulation, as in the editor and the gallery. It need not be playable."""
    layout = geometry.layout
    with canvas.clipped(geometry.window):
        terrain.draw_floor(canvas, geometry)
        terrain.draw_chargers(canvas, geometry)
        terrain.stamp(canvas, geometry, layout.find(maps.TRASH), sprites.trash, canvas.theme)
        for index, (start, goal) in enumerate(zip(AGENT_NAMES, maps.GOAL_NAMES, strict=True)):
            for cell in layout.find(goal):
                terrain.draw_goal(canvas, geometry, world, index, cell)
            for cell in layout.find(start):
                figures.draw_figure(canvas, geometry.center(*cell), geometry.figure, world, index)


def _trash(simulation: Simulation, phase: float) -> list[maps.Position]:
    """What lies on the floor, with any piece that a gliding robot has yet to reach."""
    cells, starts = simulation.state.terrain.cells, simulation.state.terrain.trash
    lying = starts[cells[starts] & grid.CONTENT == grid.TRASH].tolist()
    agents = simulation.agents
    lying += [
        each.cell for each in agents if not figures.has_arrived(each, events.PICKED_UP, phase)
    ]
    return list(map(grid.position, lying))
