"""While a lesson asks a question or sets a task, the boards stand beside it and nothing else."""

from render.board.geometry import Geometry
from render.drawing import widgets
from render.drawing.box import Box
from render.drawing.canvas import CENTER, Canvas
from render.drawing.text import BODY, TITLE
from render.drawing.widgets import GAP, NARROW_GAP
from render.layouts.frame import Frame
from render.layouts.shared import shown_board
from render.panels.common.board import draw_boards
from render.panels.common.transport import describe_moment
from render.panels.question import draw_question
from render.state.slide import QuestionCard

_PANEL_WIDTH = 330


def draw_boards_and_question(canvas: Canvas, box: Box, frame: Frame, card: QuestionCard) -> None:
    session = frame.session
    column, left = box.cut_right(_PANEL_WIDTH, GAP)
    draw_question(canvas, column, session.slide, card)
    count, names = len(session.run.boards), session.verdicts.board_names()
    line, left = widgets.panel(canvas, left).inset(-8, -2).cut_bottom(BODY.line_height, 4)
    canvas.text(describe_moment(session.player, True), line, BODY, canvas.theme.muted, CENTER)
    rows = left.rows(2 if count > 2 else 1, NARROW_GAP)
    places = [place for row in rows for place in row.columns(min(count, 2), GAP)]
    boards, geometries = [shown_board(frame, number) for number in range(count)], []
    for board, name, place in zip(boards, names, places, strict=False):
        layout = board.simulation.world.plan.layout
        if count > 1:
            height = min(place.width * layout.height / layout.width + 28, place.height)
            title, place = Box.around(place.center, place.width, height).cut_top(24, 4)
            canvas.text(name.title, title, TITLE, align=CENTER)
        geometries.append(Geometry(place, layout, session.view.camera, canvas.scale))
    draw_boards(canvas, boards, geometries)
