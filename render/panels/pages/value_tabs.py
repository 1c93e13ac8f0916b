"""The page about values has a tab for each kind of learned number, and one for whole tables."""

from functools import partial

from render.commands.table import command_button
from render.drawing import widgets
from render.drawing.box import Box
from render.drawing.canvas import Canvas
from render.drawing.text import SMALL
from render.drawing.widgets import Button
from render.panels.pages import parts
from render.panels.pages.page import Page
from render.state.tracked_value import TrackedValue
from sim.inspection.present.choices import chose_by_tables
from sim.inspection.questions.value_history import kept_numbers

TABLES = "tables"  # the command that shows them
_MOST_FIELDS = 4


def draw_value_tabs(canvas: Canvas, row: Box, page: Page, tracked: TrackedValue | None) -> Box:
    """Draw the tabs at the right of a row, and return the room that is left."""
    simulation, agent = page.simulation, tracked.agent if tracked else page.view.agent
    chosen, fields = tracked and tracked.field, list(kept_numbers(simulation, agent))
    room = _MOST_FIELDS if row.width >= parts.ROOMY else 2
    shown = sorted(fields, key=lambda name: name != chosen)[:room]
    offered = {
        name: TrackedValue.of_field(simulation, agent, name) for name in fields if name in shown
    }
    if chose_by_tables(simulation, agent):
        offered = {"value": TrackedValue.of_choice(simulation, agent), **offered}
    buttons = [
        Button(
            canvas.shortened(name, 70, SMALL),
            hint=f"Plot its {name}",
            action=partial(page.debugger.show_life, each),
            active=each.field == chosen,
        )
        for name, each in offered.items()
    ]
    tables = command_button(TABLES, "tables", active=page.view.page == TABLES)
    return widgets.tabs(canvas, row, [*buttons, tables])
