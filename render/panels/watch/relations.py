"""This panel shows how the agents stand to each other, in the way that suits their set-up.

That is their aims, their trust over time, arrows between two agents, or a table for more.
A crowd has its groups instead.
"""

from collections.abc import Callable, Set

from render.commands.table import command_button
from render.drawing import widgets
from render.drawing.box import Box
from render.drawing.canvas import CENTER, RIGHT, Canvas
from render.drawing.text import BODY, STRONG, TITLE
from render.panels.watch.aims import draw_aims, weighed_aims
from render.panels.watch.earnings import draw_arrows, draw_earnings_table, earnings
from render.panels.watch.groups import GroupStandings, draw_groups
from render.panels.watch.trust import draw_trust
from render.seeds.reasons import for_the_others
from render.state.view import View
from sim.history.set_ups import strategy_word, strategy_word_of
from sim.history.timeline import Timeline
from sim.inspection.questions.value_history import ValueHistory
from sim.running.simulation import Simulation

_THIS_RUN = "in this run"  # The sentences under the curve give means over seeds.


def draw_relations_panel(
    canvas: Canvas,
    box: Box,
    shown: Simulation,
    timeline: Timeline,
    view: View,
    trust: ValueHistory | None,
    inspect: Callable[[int], None],
) -> None:
    """Draw the panel. `trust` is the history of the weights, if any agent adapts them."""
    row, body = widgets.panel(canvas, box).inset(0, -3).cut_top(26, 3)
    row = _draw_strategy(canvas, row, shown, view)
    found, paying = earnings(timeline), view.saw_pay_for_others
    title = f"Who {'works' if paying else 'cares'} for whom"
    if paying and for_the_others(found.amounts).sum() < 0:
        title = "Who harms whom"
    if aims := weighed_aims(shown):
        title = "What each aims for"
        draw_aims(canvas, body, aims, view.agent, shown.world)
    elif len(shown.agents) == 1:
        canvas.text("It works alone.", body, BODY, canvas.theme.muted, CENTER)
    elif trust:
        title = "How they get on"
        draw_trust(canvas, body, timeline, trust)
    elif len(shown.agents) == 2:
        draw_arrows(canvas, body, timeline.simulation, found, paying, inspect)
    else:
        draw_earnings_table(canvas, body, timeline.simulation, found, paying)
    used = canvas.text_or_hint(title, row, TITLE)
    if canvas.fits(_THIS_RUN, row := row.cut_left(used.width, 8)[1]):
        canvas.text(_THIS_RUN, row, BODY, canvas.theme.muted)


def draw_groups_panel(
    canvas: Canvas, box: Box, simulation: Simulation, view: View, found: GroupStandings
) -> None:
    row, body = widgets.panel(canvas, box).inset(0, -3).cut_top(26, 3)
    paint = command_button("paint", active=view.is_painting(simulation))._replace(key="")
    row = widgets.button_row(canvas, row, [paint], from_right=True)
    names = {strategy_word(each.name) for each in found.groups}
    row = _draw_strategy(canvas, row, simulation, view, set() if view.edits_one_agent else names)
    titles = ["Who earns more?" if found.groups[1:] else "Reward", "Reward"]
    used = canvas.text(canvas.first_that_fits(titles, row, TITLE), row, TITLE)
    if canvas.fits(found.period, row := row.cut_left(used.width, 8)[1]):
        canvas.text(found.period, row, BODY, canvas.theme.muted)
    draw_groups(canvas, body, simulation, found)


def _draw_strategy(
    canvas: Canvas, row: Box, shown: Simulation, view: View, known: Set[str] = frozenset()
) -> Box:
    """Name the strategy at the right of the row, and return the room that is left."""
    names = set(known) or {strategy_word_of(shown, agent) for agent in view.targets(shown)}
    name = names.pop() if len(names) == 1 else "mixed"
    name = "own weights" if name.startswith("(") else name
    if canvas.has_controls:
        label = canvas.shortened(name.capitalize(), 120, STRONG)
        button = command_button("strategies", label)._replace(key=command_button("mutualism").key)
        return widgets.button_row(canvas, row, [button], from_right=True)
    words = f"{shown.learner(view.agent).title}, {name}"
    used = canvas.text(words, row.cut_right(row.width / 2)[0], STRONG, align=RIGHT)
    return row.cut_right(used.width, 8)[1]
