"""Edits are shown as marks along the learning curve and the timeline."""

from collections.abc import Callable
from typing import NamedTuple

from render.drawing.box import Box
from render.drawing.canvas import Canvas
from render.drawing.theme import Color
from render.panels.plot import LABEL
from render.session.session import Session
from render.session.view import board_name
from sim.history.branches import Branch
from sim.history.playhead import Entry, Log
from sim.running.edits import Steer, describe_edit

_NAMED_EDITS = 4
_APART = 5  # nearer edits share a mark


class Mark(NamedTuple):
    x: float
    step: int
    label: str


def edit_marks(session: Session, box: Box, place: Callable[[Entry], float]) -> list[Mark]:
    """Return marks from left to right. Of edits that share one, the last of each kind is named."""
    logs = [board.log for board in session.run.boards]
    common = set(logs[0]).intersection(*logs[1:]) if session.run.forked else None
    placed = [
        (
            place(entry),
            entry,
            "" if common is None or entry in common else f"{board_name(board, len(logs))}: ",
        )
        for board, log in enumerate(logs)
        for entry in log
    ]
    groups: list[tuple[float, int, dict[object, tuple[Entry, str]]]] = []
    for x, entry, board in sorted(placed, key=lambda each: each[1].step):
        if box.x - 1 <= x <= box.right + 1:
            if not groups or abs(x - groups[-1][0]) > _APART:
                groups.append((x, entry.step, {}))
            groups[-1][2][entry.edit.kind, board] = entry, board
    marks = []
    for x, step, kinds in groups:
        words = (board + _describe(session, entry) for entry, board in list(kinds.values())[-3:])
        marks.append(Mark(x, step, ", ".join(words)))
    return sorted(marks)


def describe_branch(session: Session, branch: Branch) -> tuple[str, str]:
    """Return the steps that a branch does not share with the present one, and how it differs."""
    present = session.timeline.branch
    span = f"steps {branch.last_shared_step(present):,} to {branch.end:,}"
    shared = branch.shared_edits(present)
    if own := _list_edits(session, branch.log[shared:]):
        return span, own
    return span, f"without {_list_edits(session, present.log[shared:])}"


def _list_edits(session: Session, entries: Log) -> str:
    words = list(dict.fromkeys(_describe(session, entry) for entry in entries))
    if len(words) > _NAMED_EDITS:
        words[_NAMED_EDITS:] = [f"and {len(words) - _NAMED_EDITS:,} more"]
    return ", ".join(words)


def _describe(session: Session, entry: Entry) -> str:
    steered = isinstance(entry.edit, Steer)
    return "steered" if steered else describe_edit(session.simulation, entry.edit)


def draw_labels(
    canvas: Canvas, row: Box, marks: list[Mark], color: Color, taken: list[Box] | None = None
) -> None:
    """Draw each label centred on its mark. Where two would collide, the later is shown."""
    taken = [] if taken is None else taken
    for mark in reversed(marks):
        width = min(canvas.width_of(mark.label, LABEL), row.width)
        box = Box.around((mark.x, row.center[1]), width, row.height).kept_in(row)
        if not any(map(box.inset(-5, 1).overlaps, taken)):
            taken.append(box)
            canvas.text(mark.label, box, LABEL, color)
