"""Edits are shown as marks along the timeline."""

from collections.abc import Callable

from render.charts import drawer, edits
from render.charts.drawer import Mark as Mark  # SHIM
from render.charts.drawer import draw_labels as draw_labels  # SHIM
from render.drawing.box import Box
from render.session.session import Session
from render.session.view import board_name
from sim.history.branches import Branch
from sim.history.comparison import Comparison
from sim.history.playhead import Entry


def short_names(run: Comparison) -> list[str]:
    return [board_name(number, len(run.boards)) for number in range(len(run.boards))]


def edit_marks(session: Session, box: Box, place: Callable[[Entry], float]) -> list[drawer.Mark]:
    labels = edits.edit_labels(session.run, short_names(session.run), place, box.x, box.right)
    return [drawer.Mark(place(entry), entry.step, label) for entry, label in labels]


def describe_branch(session: Session, branch: Branch) -> tuple[str, str]:
    return edits.describe_branch(session.timeline, branch)
