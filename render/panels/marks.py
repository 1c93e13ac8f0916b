"""Edits as marks along the learning curve and the timeline."""

from collections.abc import Callable
from typing import NamedTuple

from render.drawing.box import Box
from render.drawing.canvas import Canvas
from render.drawing.text import Style
from render.drawing.theme import Color
from render.session.session import Session
from render.session.view import SIDE_NAMES
from sim.history.playhead import Entry
from sim.running.edits import Steer, describe_edit

LABEL = Style(11)
_APART = 5  # nearer edits share a mark


class Mark(NamedTuple):
    x: float
    step: int
    label: str


def edit_marks(session: Session, box: Box, place: Callable[[Entry], float]) -> list[Mark]:
    """From left to right. Of the edits that share a mark, the last of each kind is named."""
    logs = [side.log for side in session.run.boards]
    common = set(logs[0]).intersection(*logs[1:]) if session.run.forked else None
    placed = [
        (
            place(entry),
            entry,
            "" if common is None or entry in common else f"{SIDE_NAMES[side].lower()}: ",
        )
        for side, log in enumerate(logs)
        for entry in log
    ]
    groups: list[tuple[float, int, dict[object, tuple[Entry, str]]]] = []
    for x, entry, side in sorted(placed, key=lambda each: each[1].step):
        if box.x - 1 <= x <= box.right + 1:
            if not groups or abs(x - groups[-1][0]) > _APART:
                groups.append((x, entry.step, {}))
            groups[-1][2][entry.edit.kind, side] = entry, side
    marks = []
    for x, step, kinds in groups:
        words = (
            side
            + (
                "steered"
                if isinstance(entry.edit, Steer)
                else describe_edit(session.simulation, entry.edit)
            )
            for entry, side in list(kinds.values())[-3:]
        )
        marks.append(Mark(x, step, ", ".join(words)))
    return sorted(marks)


def draw_labels(
    canvas: Canvas, row: Box, marks: list[Mark], color: Color, taken: list[Box] | None = None
) -> None:
    """Each centred on its mark. Where two would collide, the later is shown."""
    taken = [] if taken is None else taken
    for mark in reversed(marks):
        width = min(canvas.width_of(mark.label, LABEL), row.width)
        box = Box.around((mark.x, row.center[1]), width, row.height).kept_in(row)
        if not any(map(box.inset(-5, 1).overlaps, taken)):
            taken.append(box)
            canvas.text(mark.label, box, LABEL, color)
