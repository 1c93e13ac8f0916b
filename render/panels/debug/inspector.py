"""The inspector says why the chosen agent did what it did, and what it learned from it."""

from collections.abc import Callable
from functools import partial

from render.commands.debugger import Debugger
from render.drawing import widgets
from render.drawing.box import Box
from render.drawing.canvas import CENTER, Canvas
from render.drawing.text import BODY, TITLE
from render.panels.debug.updates import draw_updates
from render.panels.debug.why import draw_why
from render.state import view as views
from render.state.view import View
from sim.inspection.present.explanation import explain
from sim.plugins.failures import result_or_error
from sim.running.simulation import Simulation


def draw_tabs(
    canvas: Canvas, box: Box, agent: int, tabs: list[str], shown: str, choose: Callable[[str], None]
) -> tuple[Box, Box]:
    """Draw the inspector's panel and tabs. Return the room for a title, and the room below."""
    row, body = widgets.panel(canvas, box).cut_top(26, 6)
    buttons = widgets.choices({name: name for name in tabs}, shown, choose)
    mark, row = widgets.tabs(canvas, row, buttons).cut_left(20, 8)
    widgets.badge(canvas, mark.center, 20, agent)
    return row, body


def draw_explanation(
    canvas: Canvas,
    title: Box,
    body: Box,
    tab: str,
    shown: Simulation | None,
    view: View,
    debugger: Debugger,
) -> None:
    """Draw the Why tab or the Update tab. Nothing is `shown` while play is too fast to follow."""
    found = None
    if shown:
        found = result_or_error(shown.world.name, partial(explain, shown, view.agent))
    if shown is None or found is None:
        words = "Press → to take a step, and see why it was taken."
        if shown is None:
            words = "Pause or slow down to see why it acts."
        canvas.text("Inspector", title, TITLE)
        canvas.text(words, body, BODY, canvas.theme.muted, CENTER)
    elif isinstance(found, str):
        canvas.text("Inspector", title, TITLE)
        canvas.paragraph(found, body, BODY, canvas.theme.bad)
    elif tab == views.WHY:
        titles = f"Why it {found.did}", f"Why it {'tried' if found.failure else 'did'} that", "Why"
        canvas.text(canvas.first_that_fits(titles, title, TITLE), title, TITLE)
        draw_why(canvas, body, shown, found, view, debugger)
    else:
        canvas.text("What it learned", title, TITLE)
        built_in = shown.learners[found.learner].built_in
        draw_updates(canvas, body, found, built_in, view.table, partial(setattr, view, "table"))
