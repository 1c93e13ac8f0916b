"""If a world has actions with no key, a person who steers gets a button for every action."""

import math
from collections.abc import Callable, Sequence
from functools import partial

from render.commands.table import key_label
from render.drawing import widgets
from render.drawing.box import Box
from render.drawing.canvas import Canvas
from render.drawing.widgets import Button
from render.state.view import View
from sim.running.simulation import Simulation
from sim.worlds.contract.declarations import Action

_MOST_ROWS = 6


def needs_action_buttons(simulation: Simulation, view: View) -> bool:
    return view.steering and not all(each.keys for each in simulation.world.actions)


def draw_action_buttons(
    canvas: Canvas, box: Box, actions: Sequence[Action], steer: Callable[[int], None]
) -> None:
    box = widgets.panel(canvas, box)
    across = max(math.ceil(len(actions) / _MOST_ROWS), 4)
    down = math.ceil(len(actions) / across)
    grid = Box.around(box.center, box.width, min(box.height, down * 34))
    slots = (slot for row in grid.rows(down, 3) for slot in row.columns(across, 4))
    for number, (action, slot) in enumerate(zip(actions, slots, strict=False)):
        key = key_label(action.keys[0]) if action.keys else ""
        button = Button(action.name, key, action.name, action=partial(steer, number))
        widgets.button(canvas, slot, button)
