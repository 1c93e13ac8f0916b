"""The foot of the inspector shows the sums by which a step changed an agent's values."""

from typing import NamedTuple

from render.drawing.box import Box
from render.drawing.canvas import RIGHT, Canvas, Region
from render.drawing.text import FIGURES, SMALL, STRONG
from render.panels.debug.values import DIGITS
from sim.inspection.present.explanation import TEXT_DIGITS, ConsultedTable, Explanation
from sim.learners.contract.explanations import Equation, number

LEARNED_HEADING = 28
_NAME_WIDTH = 48
_MEANING_WIDTH = 236
_LEFT_OUT_FIRST = "mean", "reward", "target", "late", "value"
_MEANINGS = {
    "reward": "each weight × that agent's reward",
    "target": "reward + γ × the best value next",
    "value": "the old one + α × the gap to the target",
}


class _SumLine(NamedTuple):
    name: str
    terms: str
    result: str


class Learned:
    """This is one table's update, laid out for a width. A hint has every sum with all digits."""

    def __init__(
        self, canvas: Canvas, width: float, found: Explanation, table: ConsultedTable
    ) -> None:
        self._canvas, self._found, self._table = canvas, found, table
        equations = table.update.equations(DIGITS) if table.update else []
        self._notes = [found.aim.update] if found.aim and found.aim.update else []
        if late := table.late_update:
            equations.append(("late", *late.equations(DIGITS)[-1][1:]))
        self._sums = {each[0]: self._wrapped(each, width) for each in equations}
        if not equations:
            self._notes.insert(0, "It did not update this choice's value in this step.")

    @property
    def height(self) -> float:
        lines = sum(map(len, self._sums.values())) + len(self._notes)
        return LEARNED_HEADING + lines * FIGURES.line_height

    def draw(self, box: Box, *, with_meanings: bool) -> None:
        """Draw the sums that fit. If none does, the heading gives their result.

        `with_meanings` is for built-in learners, as a user's may mean something else by the words.
        """
        canvas, theme, update = self._canvas, self._canvas.theme, self._table.update
        room = int((box.height - LEARNED_HEADING + 1) // FIGURES.line_height)
        notes = self._notes[:room]
        lines = self._lines_that_fit(room - len(notes))
        canvas.regions.append(Region(box, self._in_full()))
        canvas.line([(box.x, box.y + 5), (box.right, box.y + 5)], theme.line)
        row, box = box.cut_top(LEARNED_HEADING)
        row = row.cut_top(8)[1]
        row = row.cut_left(canvas.text("What it learned", row, STRONG).width, 12)[1]
        where = f"in “{self._table.name}”"
        fuller = (
            f"{where}; it {', '.join(self._found.events[-2:])}" if self._found.events else where
        )
        if update and not lines:
            change = f"{number(update.old_value, DIGITS)} → {number(update.new_value, DIGITS)}"
            fuller, where = f"{where}: {change}", change
        words = fuller if canvas.width_of(fuller, SMALL) <= row.width else where
        if update or not notes:
            canvas.text(words if update else "nothing", row, SMALL, theme.muted, RIGHT)
        box = self._draw_sums(box, lines, with_meanings)
        for note in notes:
            row, box = box.cut_top(FIGURES.line_height)
            canvas.text(note, row, SMALL, theme.muted)

    def _lines_that_fit(self, room: int) -> list[_SumLine]:
        sums = dict(self._sums)
        for name in _LEFT_OUT_FIRST:
            if sum(map(len, sums.values())) > room:
                sums.pop(name, None)
        return [line for lines in sums.values() for line in lines]

    def _draw_sums(self, box: Box, lines: list[_SumLine], with_meanings: bool) -> Box:
        canvas, theme = self._canvas, self._canvas.theme
        widths = (canvas.width_of(f"{each.terms} {each.result}", FIGURES) for each in lines)
        with_meanings &= max(widths, default=0) + _NAME_WIDTH + _MEANING_WIDTH + 14 <= box.width
        for name, terms, result in lines:
            row, box = box.cut_top(FIGURES.line_height)
            label, row = row.cut_left(_NAME_WIDTH)
            canvas.text(name, label, SMALL, theme.muted)
            if with_meanings:
                meaning, row = row.cut_right(_MEANING_WIDTH, 14)
                canvas.text(self._meaning(name), meaning, SMALL, theme.muted)
            color = theme.good if name in ("value", "late") else theme.text
            row = row.cut_right(canvas.text(result, row, FIGURES, color, RIGHT).width, 4)[1]
            canvas.text(terms, row, FIGURES)
        return box

    def _meaning(self, name: str) -> str:
        if name == "late" and (late := self._table.late_update):
            return f"for “{late.action}”, {self._found.step - late.step:,} steps ago"
        return _MEANINGS.get(name, "of the tables' old values" if name else "")

    def _wrapped(self, equation: Equation, width: float) -> list[_SumLine]:
        """Return the lines of a sum. A long one goes on over several."""
        name, (line, *rest), result = equation
        lines, canvas = [], self._canvas
        room = width - _NAME_WIDTH - canvas.width_of(f" = {result}", FIGURES)
        for term in rest:
            if canvas.width_of(f"{line} + {term}", FIGURES) > room:
                lines.append(_SumLine(name, line, ""))
                name, line = "", ""
            line = f"{line} + {term}".lstrip()
        return [*lines, _SumLine(name, line, f"= {result}")]

    def _in_full(self) -> str:
        update, late = self._table.update, self._table.late_update
        lines = _written(update.equations(TEXT_DIGITS)) if update else []
        if late:
            lines.append(f"Late, {self._meaning('late')}, from the errors since:")
            lines += _written(late.equations(DIGITS))
        return "\n".join([*lines, *self._notes])


def _written(equations: list[Equation]) -> list[str]:
    return [f"{name}: {' + '.join(terms)} = {result}" for name, terms, result in equations]
