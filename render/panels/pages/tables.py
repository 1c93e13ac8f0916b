"""This tab browses an agent's tables, and shows each one's share of its decisions."""

import math
from collections.abc import Sequence
from functools import partial

from render.board.overlays import brief
from render.drawing import widgets
from render.drawing.box import Box
from render.drawing.canvas import RIGHT, Canvas
from render.drawing.text import FIGURES, SMALL, STRONG, Style
from render.drawing.theme import mix
from render.drawing.widgets import Button
from render.panels.debug.values import aligned
from render.panels.pages import parts
from render.panels.pages.page import Page
from render.panels.pages.value_tabs import draw_value_tabs
from render.state.questions import Questions
from render.state.tracked_value import TrackedValue
from sim.inspection.present.choices import table_names, without_tables
from sim.inspection.questions.habits import counting_decisions
from sim.inspection.questions.tables import ORDERS, TableRow, browsing
from sim.inspection.wording import episode_range
from sim.learners.contract.explanations import number
from sim.support.errors import counted

_MOST_STATES = 200
_CHIP = 30
_ROW = 36
_VALUE = 52  # the width of one value
_LEAST_WORDS = 230
_STATE = Style(11.5)


class TablesPage(Page):
    def ask(self, questions: Questions) -> None:
        self._problem = without_tables(self.simulation.learner(self.view.agent))
        if self._problem:
            return
        view, names = self.view, list(table_names(self.simulation, self.view.agent))
        self._names = names
        self._name = view.browsed_table if view.browsed_table in names else names[0]
        self._decisions = questions.about_episodes("decisions", counting_decisions)
        topic = view.agent, self._name, view.order
        question = partial(browsing, self.simulation, *topic, _MOST_STATES)
        self._states = questions.about_this_step("states", question, topic)

    def draw(self, canvas: Canvas, box: Box) -> None:
        theme, view, body = canvas.theme, self.view, widgets.panel(canvas, box)
        row, body = body.cut_top(parts.BUTTONS, 6)
        row = draw_value_tabs(canvas, row, self, None)
        if self._problem:
            parts.draw_note(canvas, body, self._problem)
            return
        titles = "Its tables, and their share of decisions", "Its tables"
        self.draw_heading(canvas, row, view.agent, *titles)
        body = self._draw_chips(canvas, body)

        row, body = body.cut_top(24, 2)
        sort = partial(view.show_list, "order")
        orders = widgets.choices({f"By {each}": each for each in ORDERS}, view.order, sort)
        row = widgets.tabs(canvas, row, orders)
        page = self.result(canvas, body, self._states)
        if not page:
            return
        words = f"{counted(page.states, 'state')} met, {page.written_states:,} updated"
        if page.states > len(page.entries) and row.width > 400:
            words += f"; the first {len(page.entries)} are listed"
        canvas.text(words, row, SMALL, theme.muted)
        head, body = body.cut_top(20)
        every = body.width - _VALUE * (len(page.actions) + 1) >= _LEAST_WORDS
        for title in reversed(["visits", *(page.actions if every else ("best", "value"))]):
            cell, head = head.cut_right(_VALUE)
            canvas.text_or_hint(title, cell.inset(3, 0), SMALL, theme.muted, RIGHT)
        canvas.text("what it sees", head, SMALL, theme.muted)
        for entry, row in widgets.scrolled(canvas, body, view.scroll, page.entries, _ROW):
            self._draw_entry(canvas, row, page.actions, entry, every)

    def _draw_chips(self, canvas: Canvas, box: Box) -> Box:
        """Draw a button for each table, with its share of the decisions. Return the room below."""
        names, shown = self._names, self._name
        theme, view, found = canvas.theme, self.view, self._decisions.result
        across = min(len(names), max(int(box.width // 150), math.ceil(len(names) / 3)))
        lines = math.ceil(len(names) / across)
        grid, box = box.cut_top(lines * (_CHIP + 4) - 4, 6)
        slots = (slot for line in grid.rows(lines, 4) for slot in line.columns(across, 4))
        shares = found.shares if found else {}
        # A learner that combines its tables lets none of them decide alone.
        together = sum(share for name, share in shares.items() if name not in names)

        browse, color = partial(view.show_list, "browsed_table"), self.color(canvas, view.agent)
        for name, slot in zip(names, slots, strict=False):
            hint, figure, share = f"Browse “{name}”", "", shares.get(name, 0.0)
            if found and together:
                hint += f". Its tables made {together:.0%} of its decisions together."
                figure = "joint"
            elif found:
                when = episode_range(*found.episodes)
                hint += f", which made {share:.1%} of its decisions in {when}."
                figure = f"{share:.0%}"
            button = Button("", hint=hint, action=partial(browse, name), active=name == shown)
            widgets.button(canvas, slot, button)
            bar, inside = slot.inset(8, 4).cut_bottom(3, 1)
            widgets.meter(canvas, bar, share, color)
            used = canvas.text(figure, inside, SMALL, theme.muted, RIGHT)
            label = inside.cut_right(used.width, 4)[1]
            canvas.text(name, label, STRONG if name == shown else SMALL)
        return box

    def _draw_entry(
        self, canvas: Canvas, row: Box, actions: Sequence[str], entry: TableRow, every: bool
    ) -> None:
        theme, write = canvas.theme, aligned(entry.values)
        # Values that were never written are left out, as they may belong to impossible moves.
        tried = [action for action, step in enumerate(entry.written) if step]
        best = max(tried, key=entry.values.__getitem__, default=0)
        alone = [entry.values[each] for each in tried].count(entry.values[best]) == 1

        def show_life(action: int) -> None:
            agent, step, values = self.view.agent, self.timeline.step, tuple(entry.values)
            self.debugger.show_life(TrackedValue(agent, step, action, (entry.state,), values))

        words = " · ".join(entry.saw) or "nothing"
        hint = f"{words}. Click to see where it meets this."
        widgets.list_row(canvas, row.inset(-4, 0), hint, partial(show_life, best))
        for action in reversed(range(len(entry.values))) if every else [best]:
            cell, row = row.cut_right(_VALUE)
            cell, leads = cell.inset(1.5, 6), action == best and alone
            ink = theme.text if action in tried else theme.muted
            fill = mix(theme.raised, theme.heat, 0.7 if leads else 0)
            canvas.rect(cell, fill, 5, theme.accent if canvas.hovering(cell) else None)
            canvas.text(write(entry.values[action]), cell.inset(1, 0), FIGURES, ink, RIGHT)
            never = "" if action in tried else ", and never updated"
            hint = f"{number(entry.values[action], 10)}{never}. Click to see its life."
            widgets.hotspot(canvas, cell, hint, partial(show_life, action))
        if not every:
            cell, row = row.cut_right(_VALUE)
            canvas.text(actions[best] if alone else "a tie", cell.inset(3, 0), SMALL, align=RIGHT)
        cell, row = row.cut_right(_VALUE)
        canvas.text(brief(entry.visits), cell.inset(3, 0), FIGURES, theme.muted, RIGHT)
        lines = min(len(canvas.wrap(words, row.width, _STATE)), 2)
        middle = Box.around(row.center, row.width, lines * _STATE.line_height)
        canvas.paragraph(words, middle, _STATE)
