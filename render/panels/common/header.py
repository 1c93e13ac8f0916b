"""The header has the buttons for the layouts, the worlds and the learners."""

from render.commands.table import LEARNER_NUMBERS, command_button
from render.drawing import widgets
from render.drawing.box import Box
from render.drawing.canvas import Canvas
from render.state.player import Player
from render.state.view import WINDOW_LAYOUTS, View
from sim.engine.layout import agent_label

_TABS_WIDTH = 265


def draw_header(canvas: Canvas, box: Box, player: Player, view: View) -> Box:
    """Draw the header at the top of the box, and return the room below it."""
    simulation = player.run.simulation
    height, gap = (28, widgets.NARROW_GAP) if view.is_presentation else (30, 5)
    row, box = box.cut_top(height, gap)
    # The tabs are as wide in pixels in every layout, so the pointer stays on the clicked one.
    tabs, row = row.cut_left(_TABS_WIDTH * (0.8 if view.is_presentation else 1), 10)
    for name, slot in zip(WINDOW_LAYOUTS, tabs.columns(len(WINDOW_LAYOUTS), 2), strict=True):
        tab = command_button(name, active=name == view.layout)
        widgets.button(canvas, slot, tab._replace(key=""))

    left = [command_button("world", simulation.scenario.world_plugin.title)]
    in_use = {simulation.learner(agent).name for agent in view.targets(simulation)}
    for number, learner in zip(LEARNER_NUMBERS, simulation.learners.values(), strict=False):
        button = command_button(f"learner-{number}", learner.title, learner.name in in_use)
        left.append(button._replace(hint=learner.idea))
    right = [command_button("find")]
    # These go in if there is room at the usual text size. Find lists them all anyway.
    target = f"Agent {agent_label(view.agent)}" if view.edits_one_agent else "All agents"
    usual, room = canvas.usual(), row.width + canvas.lost_width
    for side, button in (
        (right, command_button("help")),
        (left, command_button("target", target, view.edits_one_agent)),
        (right, command_button("outcome", active=bool(player.outcomes))),
        (right, command_button("new")),
    ):
        if button.active or widgets.row_width(usual, [*left, *right, button]) <= room:
            side.insert(len(left) if side is left else 0, button)

    if widgets.row_width(canvas, left + right) <= row.width:
        widgets.button_row(canvas, widgets.button_row(canvas, row, right, from_right=True), left)
    elif widgets.least_row_width(canvas, left + right, 3) <= row.width:
        widgets.button_row(canvas, row, left + right, gap=3)
    else:
        widgets.button_row(canvas, row, right, from_right=True)
        row, box = box.cut_top(height - 4, gap)
        widgets.button_row(canvas, row, left)
    return box
