"""Why the chosen agent did what it did, and what it learned from it."""

from functools import partial

from render.drawing import widgets
from render.drawing.box import Box
from render.drawing.canvas import CENTER, RIGHT, Canvas, Region
from render.drawing.text import BODY, FIGURES, SMALL, STRONG, TITLE
from render.drawing.theme import mix
from render.drawing.widgets import Button
from render.panels.settings import draw_settings
from render.panels.strategy import draw_strategy_pad
from render.session import navigation
from render.session import view as views
from render.session.session import Session
from sim.engine.layout import agent_label
from sim.inspection.explanation import Explanation, Table, explain
from sim.learners.explanations import Equation, LateUpdate, number

_DIGITS = 5
_VERBS = {"forward": "went forward", "wait": "waited", "stay": "stayed"}
_NAME_WIDTH = 104


def draw_inspector(canvas: Canvas, box: Box, session: Session) -> None:
    view, theme = session.view, canvas.theme
    names = session.tabs
    tab = view.tab if view.tab in names else views.WHY
    row, body = widgets.panel(canvas, box).cut_top(26, 6)
    buttons = [
        Button(name, action=partial(setattr, view, "tab", name), active=name == tab)
        for name in names
    ]
    mark, row = widgets.tabs(canvas, row, buttons).cut_left(20, 8)
    widgets.badge(canvas, mark.center, 20, agent_label(view.agent), theme.agents[view.agent])

    if tab in (views.SETTINGS, views.STRATEGY):
        whom = "its own" if view.only_that_agent else "for all"
        canvas.text(f"{tab}, {whom}", row, TITLE)
        (draw_settings if tab == views.SETTINGS else draw_strategy_pad)(canvas, body, session)
        return
    found = None if session.player.blurred else explain(session.player.shown(), view.agent)
    if found is None:
        canvas.text("Inspector", row, TITLE)
        words = "Pause or slow down" if session.player.blurred else "Press → to take a step, and"
        ending = " to see why it acts." if session.player.blurred else " see why it was taken."
        canvas.text(words + ending, body, BODY, theme.muted, CENTER)
    elif tab == views.WHY:
        canvas.text(f"Why it {_verb(session, found)}", row, TITLE)
        _draw_why(canvas, body, session, found)
    else:
        canvas.text("What it learned", row, TITLE)
        _draw_updates(canvas, body, session, found)


def _verb(session: Session, found: Explanation) -> str:
    action = found.actions[found.action]
    turning = session.simulation.scenario.world_name == "garbage"
    return _VERBS.get(action, f"{'turned' if turning else 'went'} {action}")


def _draw_why(canvas: Canvas, box: Box, session: Session, found: Explanation) -> None:
    theme = canvas.theme
    manner = f"{found.manner.capitalize()}, with ε = {number(found.epsilon, 2)}."
    if found.action != found.best_action:
        manner += f" Its best was {found.actions[found.best_action]}."
    body = session.player.shown().agents[session.view.agent]
    if session.simulation.scenario.world_name == "garbage":
        manner += f" Energy {body.energy_before} → {body.energy}."
    if found.aim:
        manner += f" It aims for {found.aim.goal}, {found.aim.reason}."
    box = canvas.paragraph(manner, box, SMALL)
    # With many tables there is room only for what one of them saw.
    shown = found.tables[_shown_table(session, found)]
    saw = found.saw if len(session.simulation.agents) <= 2 or len(found.tables) <= 3 else shown.saw
    who = f"“{shown.name}” saw " if found.means and saw != found.saw else "Saw "
    # The neighbouring cells are a list of their own, which the rest must not seem to go on with.
    beside, *rest = sorted(saw, key=lambda phrase: ":" not in phrase)
    words = f"{beside}. Also: {' · '.join(rest)}" if ":" in beside and rest else " · ".join(saw)
    box = canvas.paragraph(who + words, box, SMALL, theme.muted)

    lines = _equation_lines(canvas, _in_brief(shown), box.width)
    below = 34 + max(len(lines), 1) * FIGURES.line_height
    rows = len(found.rows())
    if box.height - 22 - below < rows * 19:
        below = 0
    grid, box = box.cut_top(min(box.height - below, 22 + rows * 31))
    _draw_values(canvas, grid, session, found, alone=not below)
    if below:
        canvas.line([(box.x, box.y + 6), (box.right, box.y + 6)], theme.line)
        row, box = box.cut_top(10)[1].cut_top(22, 1)
        row = row.cut_left(canvas.text("What it learned", row, STRONG).width, 12)[1]
        if found.winner is None or shown is not found.tables[found.winner]:
            canvas.text(f"in “{shown.name}”", row, SMALL, theme.muted, RIGHT)
        elif found.events:
            canvas.text(f"it {', '.join(found.events[-2:])}", row, SMALL, theme.muted, RIGHT)
        _draw_equations(canvas, box, lines)


def _shown_table(session: Session, found: Explanation) -> int:
    """The one that was last picked, if it learned; else the one that decided."""
    picked = session.view.table
    if picked is not None and picked < len(found.tables) and found.tables[picked].update:
        return picked
    return found.winner or 0


def _in_brief(table: Table) -> list[Equation]:
    """The tab on learning has the sums behind a mean and a late update."""
    own = table.update.equations(_DIGITS) if table.update else []
    late = table.late_update.equations(_DIGITS)[-1:] if table.late_update else []
    return [each for each in own if each[0] != "mean"] + [("late", *each[1:]) for each in late]


def _draw_values(
    canvas: Canvas, box: Box, session: Session, found: Explanation, *, alone: bool
) -> None:
    theme, w = canvas.theme, list(found.aim.w.values()) if found.aim else []
    head, box = box.cut_top(22)
    head = head.cut_left(_NAME_WIDTH)[1]
    if w:
        cell, head = head.cut_left(40, 3)
        canvas.text("w", cell, SMALL, theme.muted, CENTER)
        canvas.regions.append(Region(cell, "What episodes cost the group when it chose this goal"))
    for words, cell in zip(found.actions, head.columns(len(found.actions), 3), strict=True):
        taken = words == found.actions[found.action]
        canvas.text(words, cell, SMALL, theme.text if taken else theme.muted, CENTER)

    values = [value for table in found.tables for value in table.values if value is not None]
    low, high = min(0.0, *values), max(values)
    rows = found.rows()
    for (index, words, shown), row in zip(rows, box.rows(len(rows), 3), strict=True):
        name, row = row.cut_left(_NAME_WIDTH)
        hint = "It acts on the mean of its tables."
        if index is not None:
            hint = f"This table saw: {'; '.join(found.tables[index].saw)}."
        hint += " Click to draw it on the board."
        widgets.list_row(
            canvas, name, Button("", hint=hint, action=partial(_overlay, session, index))
        )
        won = index == found.winner
        canvas.text(words, name, SMALL, theme.text if won else theme.muted)
        if w and index is not None:
            cell, row = row.cut_left(40, 3)
            canvas.text(number(w[index], 3), cell, FIGURES, theme.mark, CENTER)
        for action, (value, cell) in enumerate(zip(shown, row.columns(len(shown), 3), strict=True)):
            if value is None:
                canvas.text("·", cell, FIGURES, theme.muted, CENTER)
                canvas.regions.append(Region(cell, "Not allowed here"))
                continue
            fill = mix(theme.raised, theme.heat, round((value - low) / (high - low or 1) * 0.85, 1))
            best = won and action == found.best_action
            border = theme.text if best else theme.accent if canvas.hovering(cell) else None
            canvas.rect(cell, fill, 5, border)
            canvas.text(_short(value, cell.width), cell.inset(4, 0), FIGURES, align=RIGHT)
            hint = f"{number(value, 10)}{', the winner' * best}."
            if index is None:
                canvas.regions.append(Region(cell, hint))
                continue
            hint += " Click to see what wrote it."
            jump = partial(_jump, session, index, action, to_tab=alone)
            canvas.regions.append(Button("", hint=hint, action=jump).region(cell))


def _jump(session: Session, table: int, action: int, *, to_tab: bool) -> None:
    """With no room under the values for the update that it leads to, open that update's tab."""
    navigation.jump_to_write(session, table, action)
    if to_tab:
        session.view.tab = views.UPDATE


def _short(value: float, width: float) -> str:
    """As many digits as fit a cell. The exact value is in its hint."""
    room = int((width - 8) / 7)
    forms = (number(value, digits) for digits in range(_DIGITS, 0, -1))
    fitting = [form for form in forms if len(form) <= room and "e+" not in form]
    if fitting:
        return fitting[0]
    return f"{value:.0e}".replace("e-0", "e-").replace("e+0", "e").replace("-", "−")


def _overlay(session: Session, table: int | None) -> None:
    session.view.overlay, session.view.table = views.VALUES, table


def _draw_updates(canvas: Canvas, box: Box, session: Session, found: Explanation) -> None:
    theme, view = canvas.theme, session.view
    updated = [index for index, table in enumerate(found.tables) if table.update]
    shown = _shown_table(session, found)
    table = found.tables[shown]
    if len(updated) > 1:
        row, box = box.cut_top(24, 6)
        buttons = [
            Button(
                str(index + 1), action=partial(setattr, view, "table", index), active=index == shown
            )
            for index in updated
        ]
        canvas.text("Tables updated", widgets.tabs(canvas, row, buttons), SMALL, theme.muted)
    lines = []
    if table.update:
        where = f"The value of {found.actions[found.action]} in the table “{table.name}”:"
        box = canvas.paragraph(where, box, BODY).cut_top(4)[1]
        lines = _equation_lines(canvas, table.update.equations(_DIGITS), box.width)
    box = _draw_equations(canvas, box, lines).cut_top(8)[1]
    if table.late_update:
        box = _draw_late_update(canvas, box, found.step, table.late_update)
    if found.aim and found.aim.update:
        box = canvas.paragraph(found.aim.update, box, SMALL, theme.mark).cut_top(4)[1]
    estimate = "mean" if found.means else "value"
    meanings = (
        "reward: the strategy's weight × each agent's pay",
        f"target: reward + γ × the best {estimate} in the new state",
        f"value: the old one + α × the {estimate}'s gap to the target",
    )
    if table.update and box.height >= len(meanings) * SMALL.line_height:
        canvas.paragraph("\n".join(meanings), box, SMALL, theme.muted)


def _draw_late_update(canvas: Canvas, box: Box, step: int, late: LateUpdate) -> Box:
    where = f"Late, for {late.action} {step - late.step:,} steps ago, from the errors since:"
    box = canvas.paragraph(where, box, SMALL).cut_top(2)[1]
    equations = late.equations(_DIGITS)
    lines = _equation_lines(canvas, equations, box.width)
    if len(lines) * FIGURES.line_height > box.height:
        canvas.regions.append(Region(box, f"errors = {' + '.join(equations[0][1])}"))
        lines = _equation_lines(canvas, equations[1:], box.width)
    return _draw_equations(canvas, box, lines).cut_top(8)[1]


def _equation_lines(
    canvas: Canvas, equations: list[Equation], width: float
) -> list[tuple[str, str, str]]:
    """Each line's name, terms and result. A long sum goes on over more lines."""
    lines = []
    for name, terms, result in equations:
        line, *rest = terms
        room = width - 48 - canvas.width_of(f" = {result}", FIGURES)
        for term in rest:
            if canvas.width_of(f"{line} + {term}", FIGURES) > room:
                lines.append((name, line, ""))
                name, line = "", ""
            line = f"{line} + {term}".lstrip()
        lines.append((name, line, f"= {result}"))
    return lines


def _draw_equations(canvas: Canvas, box: Box, lines: list[tuple[str, str, str]]) -> Box:
    theme = canvas.theme
    if not lines:
        return canvas.paragraph(
            "Nothing: no table was updated in this step.", box, SMALL, theme.muted
        )
    for place, (name, terms, result) in enumerate(lines, 1):
        row, box = box.cut_top(FIGURES.line_height)
        label, row = row.cut_left(48)
        canvas.text(name, label, SMALL, theme.muted)
        color = theme.good if name == "value" or place == len(lines) else theme.text
        row = row.cut_right(canvas.text(result, row, FIGURES, color, RIGHT).width, 4)[1]
        canvas.text(terms, row, FIGURES)
    return box
