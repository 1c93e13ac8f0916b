"""The timeline shows the run with its branches below it. It can be scrubbed, and zoomed."""

from functools import partial
from typing import NamedTuple

from render.commands import command_button
from render.drawing import shapes, widgets
from render.drawing.box import Box, Point
from render.drawing.canvas import LEFT, RIGHT, Canvas, Region
from render.drawing.theme import Color, mix
from render.drawing.widgets import Button
from render.panels.marks import Mark, describe_branch, draw_labels, edit_marks
from render.panels.plot import LABEL
from render.session import navigation, view_commands
from render.session.session import Session
from sim.history.branches import Bookmarks, Branch

_LANE = 9  # the height of a branch
_MOST_LANES = 3  # for the newest branches; the list has them all
_SHORTEST_BRANCH = 10
_MARKS_APART = 4


class Scale(NamedTuple):
    """A scale lays the steps from `first` to `last` along a bar."""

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


def height_of_branches(session: Session) -> float:
    return _LANE * min(len(session.run.branches), _MOST_LANES)


def draw_timeline(canvas: Canvas, box: Box, session: Session, *, slim: bool = False) -> None:
    """Draw the timeline. A slim one has no branches, and leaves its labels to the hints."""
    theme, timeline, branches = canvas.theme, session.timeline, () if slim else session.run.branches
    if branches:
        button = command_button("branches", f"Branches ({len(branches):,})")
        seat, box = box.cut_right(button.width(canvas), 6)
        widgets.button(canvas, Box.around(seat.center, seat.width, 26), button)
    lane, below = box.cut_top(22)
    lanes, labels = below.cut_top(height_of_branches(session))
    bar = Box.around(lane.center, lane.width - 12, 8)
    scale = Scale(bar, *view_commands.visible_steps(session))

    def step_at(point: Point) -> int:
        return min(scale.step_at(point), timeline.end)

    def zoom(point: Point, notches: float) -> None:
        view_commands.zoom_timeline(session, notches, scale.step_at(point))

    hint = f"step {step_at(canvas.pointer):,}. The wheel zooms." if canvas.pointer else ""
    canvas.regions.append(
        Region(
            box, hint, drag=lambda point, _: navigation.seek(session, step_at(point)), wheel=zoom
        )
    )
    for place, branch in enumerate(branches[-_MOST_LANES:]):
        row = Box(bar.x, lanes.y + place * _LANE - 2, bar.width, _LANE)
        _draw_branch(canvas, scale, row, session, branch)
    if marked := session.marked_range:
        canvas.rect(scale.stretch(*marked, 20), mix(theme.panel, theme.good, 0.45), 4)
    canvas.rect(scale.stretch(scale.first, timeline.end, 8) if branches else bar, theme.raised, 4)
    canvas.rect(
        scale.stretch(scale.first, timeline.step, 8), mix(theme.panel, theme.accent, 0.4), 4
    )
    _draw_marks(canvas, scale, None if slim else labels, session)
    if scale.first <= timeline.step <= scale.last:
        present = scale.x_of(timeline.step), bar.center[1]
        canvas.rect(Box.around(present, 2, 22), theme.text)
        canvas.shape(shapes.disc, present, 12, theme.text)


def _draw_branch(canvas: Canvas, scale: Scale, row: Box, session: Session, branch: Branch) -> None:
    parts = branch.last_shared_step(session.timeline.branch)
    if branch.end < scale.first or parts > scale.last:
        return
    span = scale.stretch(parts, branch.end, 0)
    area = row._replace(x=span.x, width=max(span.width, _SHORTEST_BRANCH))
    theme, y = canvas.theme, row.center[1]
    color = theme.accent if canvas.hovering(area) else mix(theme.panel, theme.muted, 0.7)
    stem = [(area.x, scale.bar.center[1])] if parts >= scale.first else []
    canvas.line([*stem, (area.x, y), (area.right, y)], color, 2)
    if branch.end <= scale.last:
        canvas.shape(shapes.disc, (area.right, y), 7, color)

    def switch(point: Point) -> None:
        at_end = point[0] > area.right - _SHORTEST_BRANCH and branch.end <= scale.last
        navigation.switch_branch(session, branch, branch.end if at_end else scale.step_at(point))

    hint = ""
    if canvas.hovering(area.inset(-4, 0)):
        hint = "A branch of {}: {}. Click to switch to it.".format(
            *describe_branch(session, branch)
        )
    canvas.regions.append(Region(area.inset(-4, 0), hint, click=switch))


def _marked_steps(scale: Scale, bookmarks: Bookmarks) -> list[int]:
    """Return the bookmarks to draw. Of those that lie on each other, one with a caption is."""
    steps = sorted(bookmarks, key=lambda step: bool(bookmarks[step]))
    pitch = max((scale.last - scale.first) * _MARKS_APART // int(scale.bar.width), 1)
    shown = {step // pitch: step for step in steps if scale.first <= step <= scale.last}
    return sorted(shown.values())


def _draw_marks(canvas: Canvas, scale: Scale, labels: Box | None, session: Session) -> None:
    theme, bar = canvas.theme, scale.bar

    def mark_at(step: int, label: str) -> Mark:
        return Mark(scale.x_of(step), step, label)

    def pin(mark: Mark, shape: shapes.Shape, color: Color) -> bool:
        shown = bar.x - 1 <= mark.x <= bar.right + 1
        if shown:
            center, hint = (mark.x, bar.center[1]), f"{mark.label}, at step {mark.step:,}"
            canvas.shape(shape, center, 14, color)
            jump = Button("", hint=hint, action=partial(navigation.seek, session, mark.step))
            canvas.regions.append(jump.region(Box.around(center, 12, 16)))
        return shown

    for step in session.marked_range or ():
        pin(mark_at(step, "An end of the range"), shapes.post, theme.good)
    edits, captions, taken = edit_marks(session, bar, lambda each: scale.x_of(each.step)), [], []
    for mark in edits:
        pin(mark, shapes.diamond, theme.mark)
    bookmarks = session.timeline.bookmarks
    for step in _marked_steps(scale, bookmarks):
        caption = bookmarks[step]
        mark = mark_at(step, " ".join(caption.split()) or "Bookmark")
        if pin(mark, shapes.ribbon, theme.accent) and caption:
            captions.append(mark)
    if labels is None:
        return
    if session.view.zoomed_steps:
        for step, align in (scale.first, LEFT), (scale.last, RIGHT):
            taken.append(canvas.text(f"step {step:,}", labels, LABEL, theme.text, align))
    parting = session.run.parting
    if parting and pin(
        mark_at(parting.step, "The first different move"), shapes.diamond, theme.bad
    ):
        mark = mark_at(parting.step, f"first different move: step {parting.step:,}")
        draw_labels(canvas, labels, [mark], theme.bad, taken)
    draw_labels(canvas, labels, captions, theme.accent, taken)
    draw_labels(canvas, labels, edits, theme.muted, taken)
    if not session.view.zoomed_steps:
        words = "← this episode's events · the whole run ↑"
        draw_labels(canvas, labels, [Mark(labels.x, 0, words)], theme.muted, taken)
