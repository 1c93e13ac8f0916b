"""A crowd has too many agents to list. This row shows the chosen one, and leads to any other."""

from functools import partial

from render.board.geometry import Geometry
from render.board.overlays import brief
from render.commands.debugger import Debugger
from render.drawing import widgets
from render.drawing.box import Box
from render.drawing.canvas import Canvas
from render.drawing.text import BODY
from render.drawing.widgets import Button
from render.worlds.colors import agent_colors
from sim.engine.layout import agent_label
from sim.history.set_ups import strategy_word
from sim.running.groups import present_groups
from sim.running.simulation import Simulation

HEIGHT = 26


def draw_picker(
    canvas: Canvas,
    row: Box,
    simulation: Simulation,
    agent: int,
    geometry: Geometry,
    debugger: Debugger,
) -> None:
    who, count, follows = agent_label(agent), len(simulation.agents), geometry.camera.follows
    hint = "Show the whole map" if follows else f"Zoom in on {who}, and keep it in the middle"
    follow = Button("Follow", hint=hint, action=partial(debugger.look_closely, geometry))
    row = widgets.button_row(canvas, row, [follow._replace(active=follows)], from_right=True)
    hint = f"Type an agent's number, from 0 to {count - 1}. Or click one on the board."
    buttons = [
        Button("←", hint="The agent before", action=partial(debugger.next_agent, -1)),
        Button("Number", hint=hint, action=debugger.type_agent),
        Button("→", hint="The next agent", action=partial(debugger.next_agent, 1)),
    ]
    row = widgets.button_row(canvas, row, buttons, from_right=True, gap=4)
    mark, row = row.cut_left(22, 6)
    widgets.badge(canvas, mark.center, 22, agent, agent_colors(canvas.theme, simulation)[agent])
    group = strategy_word(simulation.scenario.groups[present_groups(simulation.state)[agent]])
    reward = f"reward {brief(simulation.agents[agent].score)}"
    lines = f"{who} of {count} · {group} · {reward}", f"{group} · {reward}", reward
    canvas.text_or_hint(canvas.first_that_fits(lines, row, BODY), row, BODY)
