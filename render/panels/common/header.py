"""The header has the layouts, the world and the learners, and shows each mode that is on."""

from functools import partial

from render.commands.table import LEARNER_NUMBERS, command_button
from render.drawing import widgets
from render.drawing.box import Box
from render.drawing.canvas import Canvas
from render.drawing.widgets import Button
from render.state.player import Player
from render.state.view import WINDOW_LAYOUTS, View
from sim.engine.layout import agent_label
from sim.running.simulation import Simulation
from sim.scenarios.scenario import Scenario

_TABS_WIDTH = 265
_LONGEST_NAME = 14  # letters. A scenario with a longer name goes by its world's.
_GAP = 4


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
    helping = widgets.without_keys([command_button("lessons"), command_button("help", "?")])
    row = widgets.button_row(canvas, row, helping, from_right=True, gap=_GAP)

    world, modes = _world_button(simulation.scenario), _modes(player, view)
    learners = _learner_buttons(simulation, view)
    needed = widgets.least_row_width(canvas, [world, *learners, *modes], _GAP)
    if needed > row.width or not view.is_presentation:
        in_use = {simulation.learners[name].title for name in view.learners_in_use(simulation)}
        learners = [command_button("learners", "Mixed" if len(in_use) > 1 else in_use.pop())]
    if widgets.row_width(canvas, [world, *learners, *modes], _GAP) <= row.width:
        row, modes = widgets.button_row(canvas, row, modes, from_right=True, gap=_GAP), []
    widgets.button_row(canvas, row, [world, *learners, *modes], gap=_GAP)
    return box


def _world_button(scenario: Scenario) -> Button:
    named = scenario.name != scenario.world_name and len(scenario.name) <= _LONGEST_NAME
    button = command_button("worlds", scenario.name if named else scenario.world_plugin.title)
    key = command_button("world").key
    return button._replace(key=key, hint=f"{button.hint}. {key} goes to the next world.")


def _learner_buttons(simulation: Simulation, view: View) -> list[Button]:
    in_use = view.learners_in_use(simulation)
    buttons = []
    for number, learner in zip(LEARNER_NUMBERS, simulation.learners.values(), strict=False):
        button = command_button(f"learner-{number}", learner.title, learner.name in in_use)
        buttons.append(button._replace(hint=learner.idea))
    return buttons


def _modes(player: Player, view: View) -> list[Button]:
    """Return a button for each mode that is on. A click leaves the mode."""
    letter, modes = agent_label(view.agent), []
    if view.edits_one_agent:
        hint = f"Changes apply only to {letter}. Click for all agents, or press Tab for the next."
        leave = partial(setattr, view, "edits_one_agent", False)
        modes.append(Button(f"Only {letter} ×", hint=hint, action=leave))
    if player.outcomes:
        hint = "This is the outcome episode, on a copy. Click to go back to the run."
        modes.append(Button("Outcome ×", hint=hint, action=player.settle))
    if view.timeline.marked_range(player.run.timeline):
        hint = "A range is marked, for the Film menu to export. Click to clear it."
        modes.append(Button("Range ×", hint=hint, action=view.timeline.clear_range))
    if view.touching and not view.is_presentation:
        modes.append(command_button("touch", "Touch ×"))
    if view.is_presentation and not view.auto_train:
        hint = "A swap does not train its learner now. Click to have it trained again."
        modes.append(command_button("auto-train", "No training ×")._replace(hint=hint))
    if stops := len(player.breakpoints):
        modes.append(command_button("breakpoints", f"Stops ({stops})")._replace(key=""))
    return [each._replace(active=True) for each in modes]
