"""This dialog lists the futures that are kept, to switch to or to delete."""

from functools import partial

from render.charts.edits import describe_branch
from render.commands.navigator import Navigator
from render.dialogs.base import Dialog
from render.drawing import widgets
from render.drawing.box import Box, Point
from render.drawing.canvas import CENTER, Canvas, Region
from render.drawing.text import BODY, SMALL, STRONG
from render.drawing.widgets import Button
from sim.history.branches import Branch
from sim.history.comparison import Comparison

_ROW = 50


class BranchesDialog(Dialog):
    title = "Branches"
    command = "branches"
    size = 760, 520

    def __init__(self, run: Comparison, navigator: Navigator) -> None:
        self._run, self._navigator = run, navigator
        self._row = 0

    @property
    def _branches(self) -> tuple[Branch, ...]:
        return self._run.branches[::-1]

    @property
    def _chosen(self) -> int:
        return min(self._row, len(self._branches) - 1)  # The last branch may have been deleted.

    def draw_body(self, canvas: Canvas, box: Box) -> None:
        theme, branches = canvas.theme, self._branches
        footer, box = box.cut_bottom(20, 4)
        if not branches:
            words = "There are none. An edit in the past, or an undo, leaves the old future here."
            canvas.text(words, box, BODY, theme.muted, CENTER)
            return
        keys = "↑ and ↓ choose, Enter switches, and the wheel scrolls."
        canvas.text(f"{len(branches):,} kept, newest first. {keys}", footer, SMALL, theme.muted)
        canvas.regions.append(Region(box, wheel=self._scroll))
        for place, row in widgets.scrolled_rows(canvas, box, _ROW, len(branches), self._chosen):
            if place == self._chosen:
                canvas.rect(row, theme.raised, 6)
            self._draw_branch(canvas, row.inset(10, 6), branches[place])

    def takes(self, key: str, typed: str) -> bool:
        if key in ("Up", "Down"):
            self._scroll((0, 0), 1 if key == "Up" else -1)
        elif key == "Enter" and self._branches:
            self._switch(self._branches[self._chosen])
        return key in ("Up", "Down", "Enter") or super().takes(key, typed)

    def _draw_branch(self, canvas: Canvas, row: Box, branch: Branch) -> None:
        buttons = [
            Button(
                "Switch", hint="Go to the end of this branch", action=partial(self._switch, branch)
            ),
            Button("Delete", action=partial(self._navigator.delete_branch, branch)),
        ]
        rest = widgets.button_row(canvas, row.inset(0, 4), buttons, from_right=True)
        above, below = row._replace(width=rest.width).rows(2)
        span, edits = describe_branch(self._run.timeline, branch)
        canvas.text(span.capitalize(), above, STRONG)
        canvas.text(edits, below, SMALL, canvas.theme.muted)

    def _switch(self, branch: Branch) -> None:
        self.closed = True
        self._navigator.switch_branch(branch, branch.end)

    def _scroll(self, point: Point, notches: float) -> None:
        self._row = max(self._chosen - round(notches), 0)
