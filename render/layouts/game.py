"""While a person plays an agent, Watch and Compare give way to the board and the game's panels."""

from render.board.geometry import Geometry
from render.drawing import widgets
from render.drawing.box import Box
from render.drawing.canvas import Canvas
from render.drawing.widgets import NARROW_GAP
from render.layouts.frame import Frame
from render.layouts.shared import shown_board
from render.panels.common.board import draw_board_key, draw_boards
from render.panels.common.game import draw_game_controls, draw_results
from render.panels.common.transport import describe_step
from render.state.game import SteeredGame

_LEAST_COLUMN = 440
_LEAST_RESULTS, _MOST_RESULTS = 190, 230


def draw_game(canvas: Canvas, box: Box, frame: Frame, game: SteeredGame) -> None:
    session = frame.session
    board = shown_board(frame, session.run.current)
    shown = board.simulation
    column, left = box.cut_right(max(box.width * 0.46, _LEAST_COLUMN), NARROW_GAP)
    key, room = widgets.panel(canvas, left).inset(-10, -4).cut_bottom(32, 4)
    geometry = Geometry(room, shown.world.plan.layout, session.view.camera, canvas.scale)
    (heat,) = draw_boards(canvas, [board], [geometry])
    draw_board_key(canvas, key, shown, board.focus, heat)
    height = min(max(column.height * 0.5, _LEAST_RESULTS), _MOST_RESULTS)
    results, controls = column.cut_top(height, NARROW_GAP)
    draw_results(canvas, results, game, shown, session.steering.play_as)
    draw_game_controls(canvas, controls, game, shown, session.steering, describe_step(shown))
