"""This panel has the strategy's buttons, above the agents' aims or the arrows between them."""

from functools import partial

from render.commands.table import command_button
from render.drawing import widgets
from render.drawing.box import Box
from render.drawing.canvas import RIGHT, Canvas
from render.drawing.text import STRONG, TITLE
from render.panels.watch.aims import draw_aims, weighed_aims
from render.panels.watch.relations import draw_relations, earnings
from render.state.view import View
from sim.history.set_ups import strategy_word
from sim.history.timeline import Timeline
from sim.running.simulation import Simulation

_TITLE_WIDTH = 165


def draw_relations_panel(
    canvas: Canvas, box: Box, shown: Simulation, timeline: Timeline, view: View
) -> None:
    row, body = widgets.panel(canvas, box).inset(0, -3).cut_top(26, 3)
    names = {strategy_word(shown.strategy_name(agent)) for agent in view.targets(shown)}
    name = names.pop() if len(names) == 1 else "mixed"
    name = "own weights" if name.startswith("(") else name
    if canvas.has_controls:
        buttons = [
            command_button("mutualism", canvas.shortened(name.capitalize(), 120, STRONG), True),
            command_button("strategy", "Another"),
            command_button("weights"),
        ]
        free = widgets.button_row(canvas, row.cut_left(_TITLE_WIDTH)[1], buttons, from_right=True)
        row = row._replace(width=free.right - row.x)
    else:
        words = f"{shown.learner(view.agent).title}, {name}"
        used = canvas.text(words, row.cut_right(row.width / 2)[0], STRONG, align=RIGHT)
        row = row.cut_right(used.width, 8)[1]

    aims, paying = weighed_aims(shown), view.saw_pay_for_others
    if aims and canvas.has_controls:
        choose = partial(setattr, view, "shows_aims")
        tabs = widgets.choices({"Aims": True, "For whom": False}, view.shows_aims, choose)
        widgets.button_row(canvas, row, tabs, gap=3)
    elif aims and view.shows_aims:
        canvas.text_or_hint("What each aims for", row, TITLE)
    else:
        canvas.text_or_hint(f"Who {'works' if paying else 'cares'} for whom", row, TITLE)
    if aims and view.shows_aims:
        draw_aims(canvas, body, aims, view.agent, shown.world.cost_name)
    else:
        draw_relations(canvas, body, timeline.simulation, earnings(timeline), paying)
