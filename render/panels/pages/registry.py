"""This is the list of Debug's pages. Each is named after its command in commands/table.py."""

from render.commands.table import command_button
from render.drawing import widgets
from render.drawing.box import Box
from render.drawing.canvas import Canvas
from render.panels.pages.habits import HabitsPage
from render.panels.pages.life import LifePage
from render.panels.pages.page import Page
from render.panels.pages.parts import draw_note
from render.panels.pages.right import RightPage
from render.panels.pages.tables import TablesPage
from render.panels.pages.value_tabs import TABLES
from render.state.player import Player
from render.state.questions import Questions
from render.state.view import LIFE, RIGHT, STEP

PAGES: dict[str, type[Page]] = {
    RIGHT: RightPage,
    LIFE: LifePage,
    TABLES: TablesPage,
    "habits": HabitsPage,
}


class _NothingToAsk(Page):
    def ask(self, questions: Questions) -> None:
        pass

    def draw(self, canvas: Canvas, box: Box) -> None:
        words = "There is nothing to ask about yet. Press → to take a step, or T to train."
        if self.player.outcomes:
            words = "This episode is played on a copy. Press Esc to ask about the run itself."
        draw_note(canvas, widgets.panel(canvas, box), words)


def page_to_show(name: str, player: Player) -> type[Page]:
    """Return the page with this name, or a stand-in if there is no run to ask about."""
    timeline = player.run.timeline
    return _NothingToAsk if player.outcomes or timeline.end <= timeline.start else PAGES[name]


def draw_page_buttons(canvas: Canvas, box: Box, shown: str) -> None:
    """Draw a button for each page. The tables are a tab of the page about values."""
    shown = LIFE if shown == TABLES else shown
    names = [name for name in (STEP, *PAGES) if name != TABLES]
    # A hint would cover the page's own buttons.
    buttons = [command_button(name, active=name == shown)._replace(hint="") for name in names]
    spare = (box.width - widgets.row_width(canvas, buttons, 4)) / len(buttons)
    for button in buttons:
        slot, box = box.cut_left(button.width(canvas) + spare, 4)
        widgets.button(canvas, slot, button)
