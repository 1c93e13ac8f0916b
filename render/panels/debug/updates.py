"""The Update tab shows the sums by which a step changed the agent's values."""

from collections.abc import Callable

from render.drawing import widgets
from render.drawing.box import Box
from render.drawing.canvas import RIGHT, Canvas, Region
from render.drawing.text import BODY, FIGURES, SMALL
from render.panels.debug.values import DIGITS
from sim.inspection.present.explanation import TEXT_DIGITS, ConsultedTable, Explanation
from sim.learners.contract.explanations import Equation, LateUpdate


def draw_updates(
    canvas: Canvas,
    box: Box,
    found: Explanation,
    built_in: bool,
    picked: int | None,
    pick: Callable[[int], None],
) -> None:
    theme = canvas.theme
    updated = [index for index, table in enumerate(found.tables) if table.update]
    shown = shown_table(found, picked)
    table = found.tables[shown]
    if len(updated) > 1:
        row, box = box.cut_top(24, 6)
        buttons = widgets.choices({str(index + 1): index for index in updated}, shown, pick)
        canvas.text("Tables updated", widgets.tabs(canvas, row, buttons), SMALL, theme.muted)
    lines = []
    if table.update:
        where = f"The value of {found.actions[found.action]} in the table “{table.name}”:"
        box = canvas.paragraph(where, box, BODY).cut_top(4)[1]
        lines = equation_lines(canvas, table.update.equations(DIGITS), box.width)
    canvas.regions.append(
        Region(box._replace(height=len(lines) * FIGURES.line_height), in_full(table))
    )
    box = draw_equations(canvas, box, lines).cut_top(8)[1]
    if table.late_update:
        box = _draw_late_update(canvas, box, found.step, table.late_update)
    if found.aim and found.aim.update:
        box = canvas.paragraph(found.aim.update, box, SMALL, theme.mark).cut_top(4)[1]
    estimate = found.means_name if found.means else "value"
    meanings = (
        "reward: the strategy's weight × each agent's pay",
        f"target: reward + γ × the best {estimate} in the new state",
        f"value: the old one + α × the {estimate}'s gap to the target",
    )
    if found.memory and (room := int(box.height // SMALL.line_height)) > 0:
        draw_briefly(canvas, box, describe_memory(found), room)
    elif built_in and table.update and box.height >= len(meanings) * SMALL.line_height:
        # Only for a built-in learner, as a user's may mean something else by these words.
        canvas.paragraph("\n".join(meanings), box, SMALL, theme.muted)


def _draw_late_update(canvas: Canvas, box: Box, step: int, late: LateUpdate) -> Box:
    where = f"Late, for {late.action} {step - late.step:,} steps ago, from the errors since:"
    box = canvas.paragraph(where, box, SMALL).cut_top(2)[1]
    equations = late.equations(DIGITS)
    lines = equation_lines(canvas, equations, box.width)
    if len(lines) * FIGURES.line_height > box.height:
        canvas.regions.append(Region(box, f"errors = {' + '.join(equations[0][1])}"))
        lines = equation_lines(canvas, equations[1:], box.width)
    return draw_equations(canvas, box, lines).cut_top(8)[1]


def equation_lines(
    canvas: Canvas, equations: list[Equation], width: float
) -> list[tuple[str, str, str]]:
    """Return each line's name, terms and result. A long sum goes on over more lines."""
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


def draw_equations(canvas: Canvas, box: Box, lines: list[tuple[str, str, str]]) -> Box:
    theme = canvas.theme
    if not lines:
        return canvas.paragraph(
            "It did not update this choice's value in this step.", box, SMALL, theme.muted
        )
    for place, (name, terms, result) in enumerate(lines, 1):
        row, box = box.cut_top(FIGURES.line_height)
        label, row = row.cut_left(48)
        canvas.text(name, label, SMALL, theme.muted)
        color = theme.good if name == "value" or place == len(lines) else theme.text
        row = row.cut_right(canvas.text(result, row, FIGURES, color, RIGHT).width, 4)[1]
        canvas.text(terms, row, FIGURES)
    return box


def shown_table(found: Explanation, picked: int | None) -> int:
    """Return the picked table if it was updated, or else the table that the agent acted on."""
    if picked is not None and picked < len(found.tables) and found.tables[picked].update:
        return picked
    return found.winner or 0


def in_full(table: ConsultedTable) -> str:
    """Return an update's sums with the digits that the panel leaves out."""
    equations = table.update.equations(TEXT_DIGITS) if table.update else []
    return "\n".join(f"{name}: {' + '.join(terms)} = {result}" for name, terms, result in equations)


def describe_memory(found: Explanation) -> str:
    kept = " · ".join(f"{name} = {value}" for name, value in found.memory.items())
    return f"Memory, after the step: {kept}"


def draw_briefly(canvas: Canvas, box: Box, words: str, most: int) -> Box:
    """Draw a paragraph of at most `most` lines. If it is longer, a hint shows all of it."""
    lines = len(canvas.wrap(words, box.width, SMALL))
    room, rest = box.cut_top(min(lines, most) * SMALL.line_height)
    canvas.paragraph(words, room, SMALL, canvas.theme.muted)
    if lines > most:
        canvas.regions.append(Region(room, words))
    return rest
