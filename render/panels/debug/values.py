"""The inspector's grid has a row of values for each table that an agent consulted."""

import math
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial

from render.commands.debugger import Debugger
from render.drawing import widgets
from render.drawing.box import Box
from render.drawing.canvas import CENTER, RIGHT, Canvas, Region
from render.drawing.text import FIGURES, SMALL
from render.drawing.theme import mix
from render.drawing.widgets import Button
from render.state.tracked_value import TrackedValue
from render.state.view import View
from sim.charts.axis import compact
from sim.engine.layout import FIRST_SIDE_VIEW, GREEDY, TIE
from sim.inspection.present.explanation import MANNERS, Explanation, ValueRow
from sim.learners.contract.explanations import number
from sim.running.simulation import Simulation
from sim.support.errors import UserError

DIGITS = 4
_NAME_WIDTH, _WIDEST_NAME = 104, 132
_MOST_COLUMNS = 6
_PAGE = 4  # columns on each page, if there are more actions than that
_HEAD, _ROW, _LEAST_ROW = 22, 31, 19


def grid_height(found: Explanation) -> float:
    return _HEAD + (len(found.rows()) + len(found.side_tables)) * _ROW


def least_grid_height(found: Explanation) -> float:
    return _HEAD + (len(found.rows()) + len(found.side_tables)) * _LEAST_ROW


def draw_values(
    canvas: Canvas, box: Box, found: Explanation, view: View, debugger: Debugger
) -> None:
    theme, w = canvas.theme, list(found.aim.w.values()) if found.aim else []
    w = w if len(w) == len(found.tables) else []
    in_tables = bool(found.tables[0].written)
    widest = max(canvas.width_of(each.name, SMALL) for each in found.tables)
    name_width = min(max(widest + 6, _NAME_WIDTH), _WIDEST_NAME)
    head, box = box.cut_top(_HEAD)
    corner, head = head.cut_left(name_width)
    actions = _actions_on_show(canvas, corner, found, view)
    columns = len(actions) if len(actions) == len(found.actions) else _PAGE
    if w:
        cell, head = head.cut_left(40, 3)
        canvas.text("w", cell, SMALL, theme.muted, CENTER)
        canvas.regions.append(Region(cell, "Below is each w as it stood when it took aim."))
    for action, cell in zip(actions, head.columns(columns, 3), strict=False):
        color = theme.text if action == found.action else theme.muted
        canvas.text(found.actions[action], cell, SMALL, color, CENTER)
        if not canvas.fits(found.actions[action], cell, SMALL):
            canvas.regions.append(Region(cell, found.actions[action]))

    values = [value for table in found.tables for value in table.values if value is not None]
    values = values or [value for value in found.means if value is not None]
    low, high = min([0.0, *values]), max(values, default=0.0)
    room, write = max(int((box.height + 1) // _LEAST_ROW), 1), aligned(values)
    rows = _rows_on_show(found, room)
    side_tables = list(found.side_tables.items())[: room - len(rows)]
    if len(rows) < len(found.rows()) and len(actions) == len(found.actions):
        words = f"{len(rows)} of {len(found.rows())} rows"
        canvas.text(words, corner, SMALL, theme.muted)
        canvas.regions.append(
            Region(corner, "There is room only for those with the highest values.")
        )
    slots = box.rows(len(rows) + len(side_tables), 3)
    for (index, words, shown), row in zip(rows, slots, strict=False):
        name, row = row.cut_left(name_width)
        hint = f"It acts on the {words} values, which it makes from its tables."
        if index is not None:
            hint = f"“{words}” saw: {'; '.join(found.tables[index].saw)}."
        hint += " Click to draw it on the board, and to see what it learned."
        if not in_tables:
            hint = "Its learner worked these out for this choice."
            hint += "" if index is None else " Click for those of every cell."
        widgets.list_row(canvas, name, hint, partial(view.show_values, index))
        won = index == found.winner
        canvas.text(words, name, SMALL, theme.text if won else theme.muted)
        if w:
            cell, row = row.cut_left(40, 3)
            if index is not None:
                edge = theme.accent if canvas.hovering(cell) else theme.line
                canvas.rect(cell, theme.panel, 5, edge)
                canvas.text(aligned(w)(w[index]), cell, FIGURES, theme.mark, CENTER)
                click = debugger.life_of(partial(_cost, index))
                _offer_life(canvas, cell, number(w[index], 10), click)
        for action, cell in zip(actions, row.columns(columns, 3), strict=False):
            if (value := shown[action]) is None:
                canvas.text("·", cell, FIGURES, theme.muted, CENTER)
                canvas.regions.append(Region(cell, "Not allowed here"))
                continue
            share = (value - low) / (high - low or 1)
            fill = mix(theme.raised, theme.heat, round(min(1, max(0, share)) * 0.85, 1))
            rank = _rank(found, shown, action) if won else ""
            border = theme.text if rank else theme.accent if canvas.hovering(cell) else None
            canvas.rect(cell, fill, 5, border)
            canvas.text(write(value), cell.inset(3, 0), FIGURES, align=RIGHT)
            if not in_tables:
                canvas.regions.append(Region(cell, f"{number(value, 10)}{rank}"))
                continue
            click = debugger.life_of(partial(TrackedValue.of_choice, table=index, action=action))
            _offer_life(canvas, cell, f"{number(value, 10)}{rank}", click)
    sides = zip(side_tables, slots[len(rows) :], strict=True)
    for side, ((words, kept), row) in enumerate(sides, FIRST_SIDE_VIEW):
        name, row = row.cut_left(name_width + (43 if w else 0))
        canvas.text(words, name, SMALL, theme.muted)
        canvas.regions.append(Region(name, f"The side table “{words}”, as it is after the step"))
        for action, cell in zip(actions, row.columns(columns, 3), strict=False):
            canvas.rect(cell, theme.panel, 5, theme.line)
            canvas.text(aligned(kept)(kept[action]), cell.inset(4, 0), FIGURES, align=RIGHT)
            click = debugger.life_of(partial(TrackedValue.of_side_table, view=side, action=action))
            _offer_life(canvas, cell, f"{number(kept[action], 10)}, after the step", click)


def _rows_on_show(found: Explanation, room: int) -> list[ValueRow]:
    """Return the rows that fit: the one that decided, and then those with the highest values."""
    rows = found.rows()

    def place(row: ValueRow) -> tuple[bool, float]:
        return row[0] != found.winner, -max(
            (each for each in row[2] if each is not None), default=0
        )

    return [row for row in rows if row in sorted(rows, key=place)[:room]] if rows[room:] else rows


def _actions_on_show(canvas: Canvas, corner: Box, found: Explanation, view: View) -> Sequence[int]:
    """Return all the actions if they fit, or else one page, with a button that turns it."""
    count = len(found.actions)
    if count <= _MOST_COLUMNS:
        return range(count)
    values = found.deciding

    def place(action: int) -> tuple[bool, float]:
        value = values[action]
        return action != found.action, math.inf if value is None else -value

    pages = math.ceil(count / _PAGE)
    page = view.action_page % pages
    hint = f"Its choice comes first, then the rest of its {count} actions by value. Click for more."
    turn = partial(setattr, view, "action_page", page + 1)
    button = Button(f"{page + 1} of {pages} →", hint=hint, action=turn)
    widgets.button(canvas, corner.cut_right(10)[1].inset(0, 1), button)
    return sorted(range(count), key=place)[page * _PAGE :][:_PAGE]


def _rank(found: Explanation, values: Sequence[float | None], action: int) -> str:
    """Return why a value gets a frame, if it does. An unbroken tie frames all its values."""
    if len(found.best_actions) > 1 and found.manner not in (MANNERS[TIE], MANNERS[GREEDY]):
        return ", in a tie" if values[action] == values[found.best_action] else ""
    words = ", the highest" if found.epsilon is None else ", the winner"
    return words if action == found.best_action else ""


def _offer_life(canvas: Canvas, cell: Box, words: str, click: Callable[[], None]) -> None:
    widgets.hotspot(canvas, cell, f"{words}. Click to see its life.", click)


def _cost(goal: int, simulation: Simulation, agent: int) -> TrackedValue:
    name = simulation.learner(agent).code.goal_costs
    if not name:
        raise UserError("The learner that keeps this number is not in use. Swap back to it first.")
    return replace(TrackedValue.of_field(simulation, agent, name), place=goal)


def aligned(values: Sequence[float]) -> Callable[[float], str]:
    """Return a function that writes these values with the same number of decimals."""
    largest = max((abs(each) for each in values if math.isfinite(each)), default=0) or 1
    if not 1e-3 <= largest < 1e5:
        return lambda value: compact(value) if largest > 1 else number(value, 2)
    decimals = max(2 - math.floor(math.log10(largest)), 0)
    return lambda value: f"{value:z.{decimals}f}".replace("-", "−")
