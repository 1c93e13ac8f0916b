"""This page shows one learned number: its life, where else it is met, and what paid for it."""

from functools import partial

from render.board.annotations import Annotations
from render.drawing import widgets
from render.drawing.box import Box
from render.drawing.canvas import LEFT, RIGHT, Canvas
from render.drawing.text import BODY, FIGURES, SMALL, TITLE
from render.drawing.widgets import Button
from render.panels.pages import parts
from render.panels.pages.value_page import LEAST_PLOT, ValuePage
from render.panels.pages.value_tabs import draw_value_tabs
from render.state.questions import Questions
from render.state.tracked_value import WEIGHTS, TrackedValue
from sim.charts.axis import compact
from sim.engine.layout import agent_label
from sim.inspection.present.choices import without_tables
from sim.inspection.present.explanation import relationships
from sim.inspection.questions.provenance import ChainLink
from sim.inspection.questions.remarks import Remark, finding_endings, on_costs, on_endings
from sim.inspection.questions.sways import has_inputs
from sim.inspection.questions.value_history import LEAST
from sim.inspection.wording import figure

_LEAST_SOURCE = 160
_ROW = 20


class LifePage(ValuePage):
    _has_value = False

    def ask(self, questions: Questions) -> None:
        tracked = self.view.tracked
        if not tracked and self.player.at_rest:
            tracked = TrackedValue.usual(self.simulation, self.view.agent)
        if not (tracked and (subject := tracked.subject(self.simulation))):
            return
        self._has_value, self.tracked, self.subject = True, tracked, subject
        if tracked.field and subject.best_is == LEAST:
            self._endings = questions.about_episodes("endings", finding_endings)
            self._routes = questions.routes(self.player.run.current)
        elif not (tracked.field or tracked.in_side_table):
            self.ask_where_else(questions)
            question = partial(tracked.following_back, self.timeline)
            self._source = questions.about_the_run("source", question, tracked)
        self.ask_history(questions)

    def draw(self, canvas: Canvas, box: Box) -> Annotations | None:
        if not self._has_value:
            words = "Pause on a step, or click any learned number, to see its life."
            if problem := without_tables(self.simulation.learner(self.view.agent)):
                sways = has_inputs(self.simulation, self.view.agent)
                words = f"{problem} “This step” shows what swayed a choice." if sways else problem
            row, body = widgets.panel(canvas, box).cut_top(parts.BUTTONS)
            draw_value_tabs(canvas, row, self, None)
            parts.draw_note(canvas, body, words)
            return None
        lower = max(box.height * (0.34 if self.tracked.field else 0.42), _LEAST_SOURCE)
        top, bottom = box.cut_top(box.height - lower, parts.GAP)
        row, body = widgets.panel(canvas, top).cut_top(parts.BUTTONS, 4)
        self.draw_title(canvas, draw_value_tabs(canvas, row, self, self.tracked))
        below = widgets.panel(canvas, bottom)
        if self.tracked.field:
            notes = self._draw_field_origin(canvas, below)
        else:
            meetings = self.meetings and self.meetings.result
            if meetings and meetings.contrast and body.height > LEAST_PLOT + 50:
                headline = self.describe_meetings(meetings)[0]
                height = parts.finding_height(canvas, body.width, headline, "")
                line, body = body.cut_bottom(height, 2)
                parts.draw_finding(canvas, line, headline, "")
            notes = self.meetings_on_the_board()
            self._draw_source(canvas, below)
        self.draw_plot(canvas, body)
        return notes

    def _type_over(self) -> Button:
        action = partial(self.touch.type_value, self.tracked, self.name, self.value)
        return Button("Type over", hint="Give it another value from this step on", action=action)

    def _draw_field_origin(self, canvas: Canvas, box: Box) -> Annotations | None:
        simulation, agent = self.simulation, self.tracked.agent
        row, box = box.cut_top(parts.BUTTONS, 6)
        row = widgets.button_row(canvas, row, [self._type_over()], from_right=True)
        canvas.text("What lies behind it", row, TITLE)
        if self.subject.best_is == LEAST:
            if (endings := self.result(canvas, box, self._endings)) is not None:
                remark = on_endings(agent_label(agent), endings) or Remark("")
                detail = f"{remark.detail} {on_costs(simulation, agent)}".strip()
                parts.draw_finding(canvas, box, remark.headline, detail)
            return parts.routes_on_the_board(self.view.agent, self._routes)
        words = "Its learner keeps this number in its memory."
        if self.tracked.field == WEIGHTS:
            fixed = "Its strategy is fixed, so its weights change only when you change them."
            words = " ".join(map(str, relationships(simulation, agent))) or fixed
        canvas.paragraph(words, box)
        return None

    def _draw_source(self, canvas: Canvas, box: Box) -> None:
        """Draw the chain of updates that leads back from the value to a reward."""
        row, box = box.cut_top(parts.BUTTONS, 4)
        if self.tracked.in_side_table:
            parts.draw_note(canvas, box, "A side table is written by the learner's own rules.")
            return
        buttons = [self._type_over()]
        if self.tracked.is_one_entry:
            go = partial(self.debugger.go_to_last_update, self.tracked)
            buttons.append(Button("Last update", hint="Go to the update that wrote it", action=go))
        row = widgets.button_row(canvas, row, buttons, from_right=True)
        canvas.text("Where it came from", row, TITLE)
        if not (chain := self.result(canvas, box, self._source)):
            return
        ending, box = box.cut_top(20, 2)
        words = chain.origin.value
        if chain.links:
            link = chain.links[-1]
            did = link.events[-1] if link.events else f"chose “{link.action}”"
            paid = figure(link.update.reward)
            words = f"From {link.cell}, {link.agent} {did}, for {paid}. {words}"
            head, box = box.cut_top(18)
            titles = "step", "cell", "action", "value", "reward", "table"
            _draw_columns(canvas, head, titles, head=True)
        canvas.text_or_hint(words, ending, BODY, canvas.theme.mark)
        for link, row in widgets.scrolled(canvas, box, self.view.scroll, chain.links, _ROW):
            self._draw_link(canvas, row, link)

    def _draw_link(self, canvas: Canvas, row: Box, link: ChainLink) -> None:
        def go() -> None:
            self.view.tracked = self.tracked
            self.navigator.seek(link.step)

        if link.step == self.timeline.step:
            canvas.rect(row.inset(-6, 0), canvas.theme.raised, 6, canvas.theme.accent)
        did = " and ".join(link.events) or "chose this"
        hint = (
            f"In episode {link.episode:,}, {link.agent} {did}. "
            f"This update makes up {link.share:.0%} of the value. Click to go there."
        )
        widgets.list_row(canvas, row.inset(-4, 0), hint, go)
        numbers = compact(link.value), compact(link.update.reward)
        cells = f"{link.step:,}", str(link.cell), link.action, *numbers, link.table
        _draw_columns(canvas, row, cells)


def _draw_columns(canvas: Canvas, row: Box, cells: tuple[str, ...], *, head: bool = False) -> None:
    color = canvas.theme.muted if head else None
    shares = (0.15, RIGHT), (0.14, LEFT), (0.15, LEFT), (0.13, RIGHT), (0.11, RIGHT), (0.22, LEFT)
    width = row.width
    for words, (share, align) in zip(cells, shares, strict=True):
        cell, row = row.cut_left(width * share, width * 0.02)
        canvas.text(words, cell, FIGURES if align == RIGHT and not head else SMALL, color, align)
