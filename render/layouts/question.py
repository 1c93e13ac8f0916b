"""While a lesson asks a question or sets a task, the boards stand beside it and nothing else."""

from render.drawing.box import Box
from render.drawing.canvas import Canvas
from render.drawing.widgets import GAP
from render.layouts.frame import Frame
from render.layouts.stage import draw_stage
from render.panels.question import draw_question
from render.state.slide import QuestionCard

_PANEL_WIDTH = 330


def draw_boards_and_question(canvas: Canvas, box: Box, frame: Frame, card: QuestionCard) -> None:
    column, left = box.cut_right(_PANEL_WIDTH, GAP)
    draw_question(canvas, column, frame.session.slide, card)
    draw_stage(canvas, left, frame)
