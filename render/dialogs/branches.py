"""This dialog lists the run's other branches, to switch to or to delete."""

from functools import partial

from render.charts.runs import describe_branch
from render.commands.navigator import Navigator
from render.dialogs.base import ListDialog
from render.drawing import widgets
from render.drawing.box import Box
from render.drawing.canvas import CENTER, Canvas
from render.drawing.text import BODY, SMALL, STRONG
from render.drawing.widgets import Button
from sim.history.branches import Branch
from sim.history.comparison import Comparison

_ROW = 50


class BranchesDialog(ListDialog):
    title = "Branches"
    command = "branches"
    size = 760, 520

    def __init__(self, run: Comparison, navigator: Navigator) -> None:
        self._run, self._navigator = run, navigator

    @property
    def items(self) -> tuple[Branch, ...]:
        return self._run.branches[::-1]

    def draw_body(self, canvas: Canvas, box: Box) -> None:
        theme, branches = canvas.theme, self.items
        footer, box = box.cut_bottom(20, 4)
        if not branches:
            words = "There are none. An edit in the past, or an undo, leaves the old future here."
            canvas.text(words, box, BODY, theme.muted, CENTER)
            return
        keys = "↑ and ↓ choose, Enter switches, and the wheel scrolls."
        canvas.text(f"{len(branches):,} kept, newest first. {keys}", footer, SMALL, theme.muted)
        for number, row in self.rows(canvas, box, _ROW):
            self._draw_branch(canvas, row.inset(10, 6), branches[number])

    def takes(self, key: str, typed: str) -> bool:
        return self.takes_list_key(key) or super().takes(key, typed)

    def enter(self, number: int) -> None:
        self._switch(self.items[number])

    def _draw_branch(self, canvas: Canvas, row: Box, branch: Branch) -> None:
        hint = "Go to the end of this branch"
        switch = Button("Switch", hint=hint, action=partial(self._switch, branch))
        delete = Button("Delete", action=partial(self._navigator.delete_branch, branch))
        rest = widgets.button_row(canvas, row.inset(0, 4), [switch, delete], from_right=True)
        above, below = row._replace(width=rest.width).rows(2)
        span, edits = describe_branch(self._run.timeline, branch)
        canvas.text(span.capitalize(), above, STRONG)
        canvas.text(edits, below, SMALL, canvas.theme.muted)

    def _switch(self, branch: Branch) -> None:
        self.closed = True
        self._navigator.switch_branch(branch, branch.end)
