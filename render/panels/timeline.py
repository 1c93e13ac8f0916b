"""The run from its start to the furthest step reached: scrub it, or zoom in with the wheel."""

from functools import partial

from render.drawing import shapes
from render.drawing.box import Box, Point
from render.drawing.canvas import LEFT, RIGHT, Canvas, Region
from render.drawing.theme import Color, mix
from render.drawing.widgets import Button
from render.panels.marks import LABEL, Mark, draw_labels, edit_marks
from render.session import navigation, view_commands
from render.session.session import Session


def draw_timeline(canvas: Canvas, box: Box, session: Session) -> None:
    theme, timeline = canvas.theme, session.timeline
    first, last = view_commands.visible_steps(session)
    lane, labels = box.cut_top(22)
    bar = Box.around(lane.center, lane.width - 12, 8)
    middle = bar.center[1]

    def x_of(step: int) -> float:
        return bar.x + (step - first) / max(last - first, 1) * bar.width

    def step_at(point: Point) -> int:
        return first + round(bar.fractions(point)[0] * (last - first))

    def stretch(start: int, end: int, color: Color, height: float) -> None:
        left, right = max(x_of(start), bar.x), min(x_of(end), bar.right)
        canvas.rect(Box(left, middle - height / 2, right - left, height), color, 4)

    def pin(mark: Mark, shape: shapes.Shape, color: Color) -> None:
        if bar.x - 1 <= mark.x <= bar.right + 1:
            canvas.shape(shape, (mark.x, middle), 14, color)
            jump = Button(
                "",
                hint=f"{mark.label}, at step {mark.step:,}",
                action=partial(navigation.seek, session, mark.step),
            )
            canvas.regions.append(jump.region(Box.around((mark.x, middle), 12, 16)))

    hint = f"step {step_at(canvas.pointer):,}. The wheel zooms." if canvas.pointer else ""
    canvas.regions.append(
        Region(
            box,
            hint,
            drag=lambda point, continuing: navigation.seek(session, step_at(point)),
            wheel=lambda point, notches: view_commands.zoom_timeline(
                session, step_at(point), notches
            ),
        )
    )
    if marked := session.marked_range:
        stretch(*marked, mix(theme.panel, theme.good, 0.45), 20)
        for step in marked:
            pin(Mark(x_of(step), step, "An end of the range"), shapes.post, theme.good)
    canvas.rect(bar, theme.raised, 4)
    stretch(first, timeline.step, mix(theme.panel, theme.accent, 0.4), bar.height)

    marks = edit_marks(session, bar, lambda entry: x_of(entry.step))
    for mark in marks:
        pin(mark, shapes.diamond, theme.mark)
    for step in timeline.bookmarks:
        pin(Mark(x_of(step), step, "Bookmark"), shapes.ribbon, theme.accent)
    taken = []
    if session.view.zoomed_steps:
        for step, align in (first, LEFT), (last, RIGHT):
            taken.append(canvas.text(f"step {step:,}", labels, LABEL, theme.text, align))
    if (parted := session.run.parted_at) is not None and first <= parted <= last:
        mark = Mark(x_of(parted), parted, f"first different move: step {parted:,}")
        pin(mark._replace(label="The first different move"), shapes.diamond, theme.bad)
        draw_labels(canvas, labels, [mark], theme.bad, taken)
    draw_labels(canvas, labels, marks, theme.muted, taken)
    if first <= timeline.step <= last:
        canvas.rect(Box.around((x_of(timeline.step), middle), 2, 22), theme.text)
        canvas.shape(shapes.disc, (x_of(timeline.step), middle), 12, theme.text)
