"""These are the pieces that pages are made of: titles, notes, findings and progress bars."""

from functools import partial

from render.board.annotations import Annotations
from render.commands.table import command_button
from render.drawing import widgets
from render.drawing.box import Box
from render.drawing.canvas import CENTER, Canvas, Region
from render.drawing.text import BODY, BOLD, SMALL, Style
from render.drawing.theme import Color
from render.state.questions import Answer
from render.state.view import View
from sim.engine.layout import agent_label
from sim.inspection.questions.habits import AgentRoutes
from sim.inspection.replays.budget import affordable_episodes
from sim.inspection.replays.stretches import RECENT_EPISODES
from sim.inspection.wording import episode_range
from sim.running.simulation import Simulation

GAP = widgets.GAP - 2
BUTTONS = 26  # the height of a row of buttons
ROOMY = 600  # A page that is this wide has room for all its words.
_HEADLINE = Style(14, BOLD)
_ALL = 10**15  # episodes


def draw_progress(canvas: Canvas, box: Box, words: str, share: float) -> None:
    theme, row = canvas.theme, Box.around(box.center, min(box.width, 340), BUTTONS)
    cancel = [command_button("escape", "Cancel")]
    label, bar = widgets.button_row(canvas, row, cancel, from_right=True, gap=12).cut_left(70)
    canvas.text(words, label, SMALL, theme.muted)
    widgets.meter(canvas, bar.inset(0, 10), share)


def draw_note(canvas: Canvas, box: Box, words: str) -> None:
    height = min(len(canvas.wrap(words, box.width)) * BODY.line_height, box.height)
    middle = Box.around(box.center, box.width, height)
    canvas.paragraph(words, middle, BODY, canvas.theme.muted, CENTER)


def _paragraphs(canvas: Canvas, headline: str, detail: str) -> list[tuple[str, Style, Color]]:
    return [(headline, _HEADLINE, canvas.theme.mark), (detail, BODY, canvas.theme.text)]


def finding_height(canvas: Canvas, width: float, headline: str, detail: str) -> float:
    return sum(
        len(canvas.wrap(words, width, style)) * style.line_height
        for words, style, _ in _paragraphs(canvas, headline, detail)
    )


def draw_finding(canvas: Canvas, box: Box, headline: str, detail: str) -> Box:
    """Draw what was found and the numbers behind it, and return the room below."""
    if finding_height(canvas, box.width, headline, detail) > box.height + 1:
        canvas.regions.append(Region(box, f"{headline} {detail}"))
    for words, style, color in _paragraphs(canvas, headline, detail):
        box = canvas.paragraph(words, box, style, color)
    return box


def draw_episode_choice(canvas: Canvas, row: Box, view: View, simulation: Simulation) -> Box:
    """Draw the choice of episodes at the right of a row, and return the room that is left."""

    def hint(label: str) -> str:
        return "Every episode up to this one" if label == "All" else f"The last {label} episodes"

    usual = str(affordable_episodes(simulation, RECENT_EPISODES))
    ranges = {"1": 1, usual: RECENT_EPISODES, "All": _ALL}
    buttons = widgets.choices(ranges, view.episodes, partial(setattr, view, "episodes"), hint)
    typed = command_button("episodes", active=isinstance(view.episodes, tuple))
    return widgets.tabs(canvas, row, [*buttons, typed])


def routes_on_the_board(agent: int, routes: Answer[list[AgentRoutes]]) -> Annotations:
    key = routes.problem
    if routes.result:
        key = f"Wider is more often, in {episode_range(*routes.result[0].episodes)}"
    return Annotations(f"Where {agent_label(agent)} really went", key, routes.result or ())
