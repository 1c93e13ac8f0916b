"""The stage is for lessons and films. It has large boards, and little else."""

from render.board.geometry import Geometry
from render.charts.measure import curve_title
from render.charts.shares import draw_crowd_chart
from render.drawing import widgets
from render.drawing.box import Box
from render.drawing.canvas import CENTER, LEFT, RIGHT, Canvas
from render.drawing.text import BOLD, Style
from render.layouts.frame import Frame
from render.layouts.shared import draw_run_chart, draw_titled_seeds_chart, shown_board
from render.panels.common.board import ShownBoard, draw_board_key, draw_boards
from render.seeds.progress import learner_episode
from render.state.view import OFF

_GAP, _BOARD_GAP, _LARGEST_CELL = 16, 28, 170
_CURVE_SHARE, _CURVE_SHARE_OF_SEVERAL = 0.48, 0.38  # of the width
_CURVE_SHARE_BELOW = 0.4  # of the height
_LINE, _NARROW = 22, 400  # A board's heading takes two lines in less than this width.
_NAME, _STANDING = Style(15), Style(17, BOLD)


def draw_stage(canvas: Canvas, box: Box, frame: Frame) -> None:
    run, view = frame.session.run, frame.session.view
    box = box.inset(8, 4)
    if share := view.camera_of(run.current).curve_share:
        # The chart slides in at its full size, so that its axes stay as they are.
        if frame.session.slide.card and len(run.boards) <= 2:  # A question has taken the side.
            height = box.height * _CURVE_SHARE_BELOW
            seen, box = box.cut_bottom((height + _GAP) * share - _GAP, _GAP)
            whole = seen._replace(height=height)
        else:
            width = box.width * (_CURVE_SHARE_OF_SEVERAL if run.forked else _CURVE_SHARE)
            seen, box = box.cut_right((width + _GAP) * share - _GAP, _GAP)
            whole = seen._replace(width=width)
        with canvas.clipped(seen._replace(width=max(seen.width, 0), height=max(seen.height, 0))):
            _draw_curve(canvas, whole, frame)
    boards = [shown_board(frame, number) for number in range(len(run.boards))]
    key, box = (None, box) if view.overlay == OFF else box.cut_bottom(34, 6)
    rows = box.rows(2, _GAP) if len(boards) > 2 else [box]
    places = [place for row in rows for place in row.columns(min(len(boards), 2), _BOARD_GAP)]
    geometries = []
    for board, place in zip(boards, places, strict=False):
        line, room = place.cut_top(_LINE * (2 if place.width < _NARROW else 1), 6)
        layout, camera = board.simulation.world.plan.layout, view.camera_of(board.number)
        geometries.append(Geometry(room, layout, camera, canvas.scale, _LARGEST_CELL))
        window = geometries[-1].window
        width = min(max(window.width, 440), line.width)
        middle = window.center[0], window.y - 6 - line.height / 2
        line = Box.around(middle, width, line.height).kept_in(place)
        _draw_heading(canvas, line, frame, board)
    heats = draw_boards(canvas, boards, geometries)
    if key:
        current = boards[run.current]
        draw_board_key(canvas, key, current.simulation, current.focus, heats[run.current])


def _draw_heading(canvas: Canvas, line: Box, frame: Frame, board: ShownBoard) -> None:
    """Name the board's set-up, and say how its episode stands."""
    session = frame.session
    name = session.verdicts.board_names()[board.number]
    standing = board.standing(canvas.theme).words
    if session.player.training:
        standing = f"Episode {learner_episode(board.simulation):,}"
    if line.height > _LINE:
        (rest, below), align = line.rows(2), CENTER
        canvas.text(standing, below, _STANDING, align=CENTER)
    else:
        room = line.width - min(canvas.width_of(name.title, _NAME) + 12, line.width / 2)
        used = canvas.text(standing, line.cut_right(room)[0], _STANDING, align=RIGHT)
        rest, align = line.cut_right(used.width, 12)[1], LEFT
    words = canvas.first_that_fits([" · ".join(filter(None, name)), name.title], rest, _NAME)
    canvas.text(words, rest, _NAME, canvas.theme.muted, align)


def _draw_curve(canvas: Canvas, box: Box, frame: Frame) -> None:
    run, seeds, body = frame.session.run, frame.session.seeds, widgets.panel(canvas, box)
    if run.forked:
        # The seeds' curves would not be those of boards that were changed on the way.
        are_typical = seeds.compares_boards and all(map(seeds.plays_median, range(len(run.boards))))
        (draw_titled_seeds_chart if are_typical else draw_run_chart)(canvas, body, frame)
    elif run.simulation.scenario.is_crowd:
        body = widgets.heading(canvas, body, curve_title(run.simulation.world))[1]
        draw_crowd_chart(canvas, body.inset(-8, 0), run.timeline, frame.baselines)
    else:
        draw_titled_seeds_chart(canvas, body, frame)
