"""The foot of a lesson names its keys, and has a dot for each scene. It stays out of clips."""

from collections.abc import Sequence
from functools import partial

from render.drawing import shapes, widgets
from render.drawing.box import Box
from render.drawing.canvas import LEFT, RIGHT, Canvas, Region
from render.drawing.text import BODY, STRONG, Style
from render.layouts.drawing import FOOT_LINE, presentation_unit
from render.state.slide import ASKING
from render.window.lessons.lesson import Lesson

_PITCH, _LEAST_PITCH = 19, 7
_PREDICT = "Predict with a number, or Space to skip"
Link = tuple[str, str]  # some words, and the command that a click on them performs


def foot_lines(lesson: Lesson | None) -> int:
    return 0 if not lesson else 2 if lesson.explored and lesson.scene.quiz.task else 1


def draw_foot(canvas: Canvas, lesson: Lesson, *, pointer_moved: bool) -> None:
    unit, theme = presentation_unit(canvas), canvas.theme
    foot = canvas.box.cut_bottom(foot_lines(lesson) * FOOT_LINE * unit)[0].inset(20 * unit, 0)
    row, above = foot._replace(y=foot.y - 4 * unit).cut_bottom(FOOT_LINE * unit)
    style = BODY._replace(size=BODY.size * unit)
    lefts, rights = _links(lesson, pointer_moved)
    if foot_lines(lesson) > 1:
        strong, attempt = STRONG._replace(size=style.size), lesson.sheet.attempts.get(lesson.number)
        canvas.text_or_hint(" ".join(lesson.scene.quiz.task.split()), above, strong, theme.mark)
        row = _draw_links(canvas, row, rights, style, RIGHT)
        look = (strong, theme.good) if attempt and attempt.met else (style, theme.text)
        canvas.text_or_hint(lesson.sheet.describe_attempt(lesson.number), row, *look)
        return
    dots = Box.around(row.center, row.width * 0.3, row.height)
    side = (row.width - dots.width) / 2 - 8
    _draw_links(canvas, row.cut_left(side)[0], lefts, style, LEFT)
    # The way on lights up once there is no more to see.
    is_due = lesson.is_led and not (lesson.moving or lesson.explored or lesson.is_behind)
    _draw_links(canvas, row.cut_right(side)[0], rights, style, RIGHT, lit=is_due)
    _draw_dots(canvas, dots, lesson, unit)


def _links(lesson: Lesson, pointer_moved: bool) -> tuple[list[Link], list[Link]]:
    """Return what stands on each side, the most needed first."""
    scenes = [("Scenes", "scenes")] if pointer_moved and not lesson.explored else []
    if lesson.is_led:
        lefts = [("Esc explore this run yourself", "escape")]
        asks = lesson.scene.stage == ASKING
        rights = [(_PREDICT if asks else "Space or Page Down go on", "next-scene")]
        if lesson.explored:
            lefts = [("Shift+Esc leave the lesson", "leave-lesson")]
            rights = [("Esc or Page Down back to the lesson", "next-scene")]
        elif pointer_moved:
            lefts = [("Esc explore", "escape"), ("Shift+Esc leave", "leave-lesson"), *scenes]
            rights = [("Space go on", "next-scene"), ("Page Up go back", "previous-scene")]
    else:
        held = lesson.paused or lesson.explored
        lefts = [("Esc leave", "leave-lesson"), *scenes]
        rights = [("Space go on" if held else "Space pause and explore", "play")]
    return lefts, [("One moment…", "")] if lesson.is_late else rights


def _draw_links(
    canvas: Canvas,
    box: Box,
    links: Sequence[Link],
    style: Style,
    align: float,
    *,
    lit: bool = False,
) -> Box:
    """Draw as many links as fit, and return the room that is left."""
    for number, (words, command) in enumerate(links):
        width = canvas.width_of(words, style)
        if number and width > box.width:
            break
        cut = box.cut_left if align == LEFT else box.cut_right
        place, box = cut(min(width, box.width), style.size * 1.5)
        ink = canvas.theme.text if command and canvas.hovering(place) else canvas.theme.muted
        canvas.text(words, place, style, canvas.theme.accent if lit and not number else ink, align)
        canvas.regions.append(Region(place, command=command))
    return box


def _draw_dots(canvas: Canvas, box: Box, lesson: Lesson, unit: float) -> None:
    theme, count = canvas.theme, len(lesson.storyboard.scenes)
    pitch = min(_PITCH * unit, box.width / count)
    if pitch < _LEAST_PITCH * unit:
        bar = Box.around(box.center, box.width, 5 * unit)
        widgets.meter(canvas, bar, (lesson.number + 1) / count)
        return
    for number, cell in enumerate(Box.around(box.center, pitch * count, box.height).columns(count)):
        color = theme.accent if number <= lesson.number else theme.line
        canvas.shape(shapes.disc, cell.center, min(10 * unit, pitch * 0.7), color)
        if not (lesson.explored or lesson.previewing):
            canvas.regions.append(Region(cell, click=partial(_go_to, lesson, number)))


def _go_to(lesson: Lesson, number: int, _: object) -> None:
    lesson.go_to(number)
