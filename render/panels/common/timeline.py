"""The timeline shows the run with its branches below it. It can be scrubbed, and zoomed."""

from functools import partial
from typing import NamedTuple

from render.charts.drawer import LABEL, Mark, draw_labels
from render.charts.runs import describe_branch, edit_labels
from render.commands.navigator import Navigator
from render.commands.table import command_button
from render.drawing import shapes, widgets
from render.drawing.box import Box, Point
from render.drawing.canvas import LEFT, RIGHT, Canvas, Region
from render.drawing.theme import Color, mix
from render.state.view import View, short_names
from sim.history.branches import Bookmarks, Branch
from sim.history.comparison import Comparison
from sim.history.timeline import Timeline
from sim.running.edits import Steer

_LANE = 9  # the height of a branch
_MOST_LANES = 3  # for the newest branches. The dialog lists them all.
_SHORTEST_BRANCH = 10
_MARKS_APART = 4


class StepAxis(NamedTuple):
    """An axis lays the steps from `first` to `last` along a bar."""

    bar: Box
    first: int
    last: int

    def x_of(self, step: int) -> float:
        return self.bar.x + (step - self.first) / max(self.last - self.first, 1) * self.bar.width

    def step_at(self, point: Point) -> int:
        return self.first + round(self.bar.fractions(point)[0] * (self.last - self.first))

    def stretch(self, start: int, end: int, height: float) -> Box:
        left, right = max(self.x_of(start), self.bar.x), min(self.x_of(end), self.bar.right)
        return Box(left, self.bar.center[1] - height / 2, right - left, height)


def branches_height(run: Comparison) -> float:
    return _LANE * min(len(run.branches), _MOST_LANES)


def draw_timeline(
    canvas: Canvas, box: Box, run: Comparison, view: View, navigator: Navigator
) -> None:
    """Draw the timeline. In Watch and Compare it has no branches, and its labels are hints."""
    theme, timeline, slim = canvas.theme, run.timeline, view.is_presentation
    branches = () if slim else run.branches
    if branches:
        button = command_button("branches", f"Branches ({len(branches):,})")
        slot, box = box.cut_right(button.width(canvas), 6)
        widgets.button(canvas, Box.around(slot.center, slot.width, 26), button)
    lane, below = box.cut_top(22)
    lanes, labels = below.cut_top(branches_height(run))
    bar = Box.around(lane.center, lane.width - 12, 8)
    axis = StepAxis(bar, *view.timeline.visible_steps(timeline, view.timeline_end(run)))

    def step_at(point: Point) -> int:
        return min(axis.step_at(point), timeline.end)

    def zoom(point: Point, notches: float) -> None:
        navigator.zoom_timeline(notches, axis.step_at(point))

    hint = f"step {step_at(canvas.pointer):,}. The wheel zooms." if canvas.pointer else ""
    canvas.regions.append(
        Region(box, hint, drag=lambda point, _: navigator.seek(step_at(point)), wheel=zoom)
    )
    for place, branch in enumerate(branches[-_MOST_LANES:]):
        row = Box(bar.x, lanes.y + place * _LANE - 2, bar.width, _LANE)
        _draw_branch(canvas, axis, row, timeline, branch, navigator)
    if marked := view.timeline.marked_range(timeline):
        canvas.rect(axis.stretch(*marked, 20), mix(theme.panel, theme.good, 0.45), 4)
    canvas.rect(axis.stretch(axis.first, timeline.end, 8) if branches else bar, theme.raised, 4)
    canvas.rect(axis.stretch(axis.first, timeline.step, 8), mix(theme.panel, theme.accent, 0.4), 4)
    _draw_marks(canvas, axis, labels, run, view, navigator)
    if axis.first <= timeline.step <= axis.last:
        present = axis.x_of(timeline.step), bar.center[1]
        canvas.rect(Box.around(present, 2, 22), theme.text)
        canvas.shape(shapes.disc, present, 12, theme.text)


def _draw_branch(
    canvas: Canvas, axis: StepAxis, row: Box, run: Timeline, branch: Branch, navigator: Navigator
) -> None:
    fork = branch.last_shared_step(run.branch)
    if branch.end < axis.first or fork > axis.last:
        return
    span = axis.stretch(fork, branch.end, 0)
    area = row._replace(x=span.x, width=max(span.width, _SHORTEST_BRANCH))
    theme, y = canvas.theme, row.center[1]
    color = theme.accent if canvas.hovering(area) else mix(theme.panel, theme.muted, 0.7)
    stem = [(area.x, axis.bar.center[1])] if fork >= axis.first else []
    canvas.line([*stem, (area.x, y), (area.right, y)], color, 2)
    if branch.end <= axis.last:
        canvas.shape(shapes.disc, (area.right, y), 7, color)

    def switch(point: Point) -> None:
        at_end = point[0] > area.right - _SHORTEST_BRANCH and branch.end <= axis.last
        navigator.switch_branch(branch, branch.end if at_end else axis.step_at(point))

    hint = ""
    if canvas.hovering(area.inset(-4, 0)):
        steps, edits = describe_branch(run, branch)
        hint = f"A branch of {steps}: {edits}. Click to switch to it."
    canvas.regions.append(Region(area.inset(-4, 0), hint, click=switch))


def _marked_steps(axis: StepAxis, bookmarks: Bookmarks) -> list[int]:
    """Return the bookmarks to draw. Where several overlap, one with a caption is preferred."""
    steps = sorted(bookmarks, key=lambda step: bool(bookmarks[step]))
    pitch = max((axis.last - axis.first) * _MARKS_APART // int(axis.bar.width), 1)
    shown = {step // pitch: step for step in steps if axis.first <= step <= axis.last}
    return sorted(shown.values())


def _draw_marks(
    canvas: Canvas, axis: StepAxis, labels: Box, run: Comparison, view: View, navigator: Navigator
) -> None:
    """Draw the range, the edits, the bookmarks and the step at which the boards part."""
    theme, bar, zoom, seek = canvas.theme, axis.bar, view.timeline, navigator.seek

    def mark_at(step: int, label: str) -> Mark:
        return Mark(axis.x_of(step), step, label)

    def pin(mark: Mark, shape: shapes.Shape, color: Color) -> bool:
        shown = bar.x - 1 <= mark.x <= bar.right + 1
        if shown:
            center, hint = (mark.x, bar.center[1]), f"{mark.label}, at step {mark.step:,}"
            canvas.shape(shape, center, 14, color)
            widgets.hotspot(canvas, Box.around(center, 12, 16), hint, partial(seek, mark.step))
        return shown

    for step in zoom.marked_range(run.timeline) or ():
        pin(mark_at(step, "An end of the range"), shapes.post, theme.good)
    named = edit_labels(run, short_names(run), lambda each: axis.x_of(each.step), bar.x, bar.right)
    # A stretch of steering is marked only at its start. A comma shows that other edits are near.
    steered = {each.step for each in run.timeline.log if isinstance(each.edit, Steer)}
    named = [
        (entry, label)
        for entry, label in named
        if "," in label or not (isinstance(entry.edit, Steer) and entry.step - 1 in steered)
    ]
    edits, captions, taken = [mark_at(entry.step, label) for entry, label in named], [], []
    for mark in edits:
        pin(mark, shapes.diamond, theme.mark)
    bookmarks = run.timeline.bookmarks
    for step in _marked_steps(axis, bookmarks):
        caption = bookmarks[step]
        mark = mark_at(step, " ".join(caption.split()) or "Bookmark")
        if pin(mark, shapes.ribbon, theme.accent) and caption:
            captions.append(mark)
    if view.is_presentation:
        return
    if zoom.zoomed:
        for step, align in (axis.first, LEFT), (axis.last, RIGHT):
            taken.append(canvas.text(f"step {step:,}", labels, LABEL, theme.text, align))
    if run.divergence:
        mark = mark_at(run.divergence.step, "The first different move")
        if pin(mark, shapes.diamond, theme.bad):
            mark = mark._replace(label=f"first different move: step {mark.step:,}")
            draw_labels(canvas, labels, [mark], theme.bad, taken)
    draw_labels(canvas, labels, captions, theme.accent, taken)
    draw_labels(canvas, labels, edits, theme.muted, taken)
    if not zoom.zoomed:
        words = "← this episode's events · the whole run ↑"
        draw_labels(canvas, labels, [Mark(labels.x, 0, words)], theme.muted, taken)
