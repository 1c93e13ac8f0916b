"""The senses overlay shows the same moment as the inspector: that of the last choice."""

from functools import partial

from render.board.geometry import Geometry
from render.board.user_code import result_or_error
from render.drawing import shapes, sprites, widgets
from render.drawing.canvas import Canvas
from render.drawing.text import BOLD, Style
from render.drawing.theme import Theme, mix
from render.worlds.built_in import look_of
from render.worlds.look import ROOMY, Sensed
from sim.engine.layout import NONE, agent_label
from sim.inspection.present.explanation import explain
from sim.running.simulation import Simulation


def sensed_by(theme: Theme, simulation: Simulation, index: int) -> Sensed | None:
    """Return what to draw, or None if the agent has made no choice yet."""
    world, turn = simulation.world, simulation.turns[index]
    if turn.chooser == NONE:
        return None
    return look_of(type(world)).sensed(theme, world, world.agents[index], turn)


def describe_senses(theme: Theme, simulation: Simulation, index: int) -> str:
    sensed, who = sensed_by(theme, simulation, index), agent_label(index)
    if sensed is None:
        return f"Press → to take a step, and see what {who} senses."
    words = sensed.summary
    if not words:
        found = result_or_error(simulation.world.name, partial(explain, simulation, index))
        words = found if isinstance(found, str) else " · ".join(found.saw if found else ())
    return f"What {who} sensed as it chose: {words or 'nothing'}"


def draw_senses(canvas: Canvas, geometry: Geometry, simulation: Simulation, index: int) -> None:
    theme, agent = canvas.theme, simulation.agents[index]
    sensed, color = sensed_by(theme, simulation, index), theme.agents[index]
    if sensed is None:
        return
    origin = geometry.center_of(agent.cell_before)
    for cell in sensed.ringed:
        canvas.shape(shapes.ring, geometry.center_of(cell), geometry.figure, color, 0.1)
    for cell in sensed.framed:
        canvas.shape(sprites.outline, geometry.center_of(cell), geometry.size, color)
    bearings = [each for each in sensed.bearings if each.cell != agent.cell_before]
    for each in bearings:
        canvas.dashes(origin, geometry.center_of(each.cell), each.color, 1.5)
    # A ghost stands as the agent stood then.
    ghost, angle = mix(theme.floor, color, 0.35), 90 * agent.heading_before
    look_of(type(simulation.world)).draw_body(canvas, origin, geometry.figure, ghost, angle)
    for cell, tint, name, reading in bearings:
        (x, y), style = geometry.center_of(cell), Style(10, BOLD)
        if geometry.window.holds((x, y)):
            words = f"{name}: {reading}" if name and geometry.size >= ROOMY else reading
            box = widgets.pill_box(canvas, words, (x, y - geometry.figure * 0.42), style)
            widgets.pill(canvas, box.kept_in(geometry.window), words, tint, style)
