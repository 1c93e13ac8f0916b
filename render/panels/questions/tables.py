"""This page browses an agent's tables, and shows each one's share of its decisions."""

import math
from functools import partial

from render.board.overlays import brief
from render.drawing import widgets
from render.drawing.box import Box
from render.drawing.canvas import RIGHT, Canvas, Region
from render.drawing.text import FIGURES, SMALL, STRONG, Style
from render.drawing.theme import mix
from render.drawing.widgets import Button
from render.panels.questions import parts
from render.panels.values import aligned
from render.session import inquiry, questions
from render.session.session import Session
from render.session.study import Study
from sim.inspection.browser import ORDERS, Entry, Page, table_names
from sim.inspection.wording import counted, episode_range
from sim.learners.explanations import number

_CHIP = 30
_ROW = 36
_VALUE = 52  # the width of one
_LEAST_WORDS = 230
_STATE = Style(11.5)


def draw_tables(canvas: Canvas, box: Box, session: Session) -> None:
    theme, view, body = canvas.theme, session.view, widgets.panel(canvas, box)
    names = list(table_names(session.simulation, view.agent))
    name = view.browsed if view.browsed in names else names[0]
    row, body = body.cut_top(parts.BUTTONS, 6)
    row = parts.draw_range(canvas, row, session)
    parts.draw_title(
        canvas, row, view.agent, "Its tables, and their share of decisions", "Its tables"
    )
    body = _draw_chips(canvas, body, session, names, name)

    def sort(order: str) -> None:
        setattr(view, "order", order)  # noqa: B010
        view.first_row = 0

    row, body = body.cut_top(24, 2)
    orders = [
        Button(f"By {each}", action=partial(sort, each), active=each == view.order)
        for each in ORDERS
    ]
    row = widgets.tabs(canvas, row, orders)
    page = parts.awaited(canvas, body, session, questions.states(session, name))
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
    for entry, row in parts.scrolled(canvas, body, session, page.entries, _ROW):
        _draw_entry(canvas, row, session, page, entry, every)


def _draw_chips(canvas: Canvas, box: Box, session: Session, names: list[str], shown: str) -> Box:
    theme, view, found = canvas.theme, session.view, questions.decisions(session).result
    across = min(len(names), max(int(box.width // 150), math.ceil(len(names) / 3)))
    lines = math.ceil(len(names) / across)
    grid, box = box.cut_top(lines * (_CHIP + 4) - 4, 6)
    seats = (seat for line in grid.rows(lines, 4) for seat in line.columns(across, 4))
    shares = found.shares if found else {}
    # A learner that combines its tables lets none of them decide alone.
    together = sum(share for name, share in shares.items() if name not in names)

    def browse(name: str) -> None:
        view.browsed, view.first_row = name, 0

    for name, seat in zip(names, seats, strict=False):
        hint, figure, share = f"Browse “{name}”", "", shares.get(name, 0.0)
        if found and together:
            hint, figure = (
                f"{hint}. Its tables made {together:.0%} of its decisions together.",
                "joint",
            )
        elif found:
            hint += (
                f", which made {share:.1%} of its decisions in {episode_range(*found.episodes)}."
            )
            figure = f"{share:.0%}"
        widgets.button(
            canvas, seat, Button("", hint=hint, action=partial(browse, name), active=name == shown)
        )
        inside = seat.inset(8, 4)
        bar, inside = inside.cut_bottom(3, 1)
        widgets.meter(canvas, bar, share, theme.agents[view.agent], theme.line)
        used = canvas.text(figure, inside, SMALL, theme.muted, RIGHT)
        canvas.text(name, inside.cut_right(used.width, 4)[1], STRONG if name == shown else SMALL)
    return box


def _draw_entry(
    canvas: Canvas, row: Box, session: Session, page: Page, entry: Entry, every: bool
) -> None:
    theme, write = canvas.theme, aligned(entry.values)
    # A value that was never written may be that of a move which cannot be made there.
    tried = [action for action, step in enumerate(entry.written) if step]
    best = max(tried, key=entry.values.__getitem__, default=0)
    alone = [entry.values[each] for each in tried].count(entry.values[best]) == 1

    def study(action: int) -> None:
        chosen = Study(
            session.view.agent, session.timeline.step, action, (entry.state,), tuple(entry.values)
        )
        inquiry.show_life(session, chosen)

    words = " · ".join(entry.saw) or "nothing"
    hint = f"{words}. Click to see where it meets this."
    widgets.list_row(canvas, row.inset(-4, 0), Button("", hint=hint, action=partial(study, best)))
    for action in reversed(range(len(entry.values))) if every else [best]:
        cell, row = row.cut_right(_VALUE)
        cell, leads = cell.inset(1.5, 6), action == best and alone
        ink = theme.text if action in tried else theme.muted
        fill = mix(theme.raised, theme.heat, 0.7 * leads)
        canvas.rect(cell, fill, 5, theme.accent if canvas.hovering(cell) else None)
        canvas.text(write(entry.values[action]), cell.inset(1, 0), FIGURES, ink, RIGHT)
        never = ", and never updated" * (action not in tried)
        hint = f"{number(entry.values[action], 10)}{never}. Click to see its life."
        canvas.regions.append(Region(cell, hint, click=lambda _, action=action: study(action)))  # type: ignore[misc]
    if not every:
        cell, row = row.cut_right(_VALUE)
        canvas.text(page.actions[best] if alone else "a tie", cell.inset(3, 0), SMALL, align=RIGHT)
    cell, row = row.cut_right(_VALUE)
    canvas.text(brief(entry.visits), cell.inset(3, 0), FIGURES, theme.muted, RIGHT)
    lines = min(len(canvas.wrap(words, row.width, _STATE)), 2)
    canvas.paragraph(words, Box.around(row.center, row.width, lines * _STATE.line_height), _STATE)
