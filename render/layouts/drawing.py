"""A frame is drawn on any surface of any size, in the layout that its view names."""

import pygame

from render.drawing.box import Box, Point
from render.drawing.canvas import Canvas, Layers
from render.drawing.widgets import GAP, PADDING, panel
from render.layouts.compare import draw_compare
from render.layouts.debug import draw_board_panels, draw_debug
from render.layouts.frame import Frame
from render.layouts.game import draw_game
from render.layouts.shared import draw_run_chart, draw_titled_seeds_chart
from render.layouts.stage import draw_stage
from render.layouts.watch import draw_watch
from render.panels.common.caption import draw_caption, draw_run_and_moment, draw_title_card
from render.panels.common.header import draw_header
from render.panels.common.timeline import draw_timeline
from render.panels.common.transport import describe_moment, draw_slim_transport
from render.panels.question import draw_answer_line, draw_question
from render.state import view as views

# The least room that each layout needs, in layout units. A surface is scaled to give that much.
_PRESENTATION_ROOM = 1024, 576
_ROOM = {
    views.WATCH: _PRESENTATION_ROOM,
    views.COMPARE: _PRESENTATION_ROOM,
    views.STAGE: _PRESENTATION_ROOM,
    views.DEBUG: (1280, 720),
    views.BOARD: (520, 520),
    views.SIDE_BY_SIDE: (1060, 596),
}
FOOT_LINE = 24  # the height of a line in a lesson's foot, in the units of Watch
_QUESTION_WIDTH = 330
_CURVE_ROOM = 680, 382
_LEAST_PRESENTATION_TEXT = 16 * _PRESENTATION_ROOM[1] / 720  # 16 pixels at 720p


def new_canvas(
    surface: pygame.Surface,
    view: views.View,
    layers: Layers,
    pointer: Point | None = None,
    room: Point = _ROOM[views.DEBUG],
) -> Canvas:
    """Return a canvas with at least this much room. Dialogs and the editor need Debug's."""
    usual = min(surface.width / room[0], surface.height / room[1])
    canvas = Canvas(surface, view.theme, usual * view.text_scale, layers, pointer)
    canvas.enlarged = max(view.text_scale, 1)
    return canvas


def presentation_unit(canvas: Canvas) -> float:
    """Return how many of the canvas's units are as long as one of Watch's."""
    width, height = _PRESENTATION_ROOM
    usual = min(canvas.surface.width / width, canvas.surface.height / height)
    return usual * canvas.enlarged / canvas.scale


def draw_frame(
    surface: pygame.Surface, frame: Frame, pointer: Point | None = None, foot_lines: int = 0
) -> Canvas:
    """Draw a frame, and return the canvas, which knows where the controls went.

    So many `foot_lines` are left free for a lesson.
    """
    view, slide = frame.session.view, frame.session.slide
    card, captioned = slide.card, view.caption is not None
    canvas = new_canvas(surface, view, frame.layers, pointer, _room(frame, foot_lines))
    bare = captioned and bool(view.is_presentation or foot_lines or card)
    canvas.has_controls = frame.framing == views.WINDOW and not bare
    surface.fill(canvas.theme.background)
    whole, unit = canvas.box, presentation_unit(canvas)
    canvas.box = whole.cut_bottom(foot_lines * FOOT_LINE * unit)[1]
    if card and card.compact:
        line, canvas.box = canvas.box.cut_top(36 * unit)
        draw_answer_line(canvas, line.cut_top(8 * unit)[1].inset(13 * unit, 0), slide, card)
    _draw_layout(canvas, frame)
    canvas.box = whole
    return canvas


def _room(frame: Frame, foot_lines: int) -> Point:
    """Return the layout units that a frame needs, before any larger text is allowed for."""
    view, slide, forked = frame.session.view, frame.session.slide, frame.session.run.forked
    for_boards = _ROOM[views.SIDE_BY_SIDE if forked else views.BOARD]
    rooms = {views.BOARDS: for_boards, views.CURVE: _CURVE_ROOM}
    (width, height), more = rooms.get(frame.framing, _ROOM[view.layout]), 1.0
    if slide.card and not slide.card.compact:  # Several boards beside it allow no larger text.
        (width, height), more = _PRESENTATION_ROOM, max(view.text_scale, 1) if forked else 1
    elif slide.covered and view.layout == views.DEBUG:  # With no controls, it can be drawn larger.
        more = view.text_scale / views.TEXT_SCALES[-1]
    # The controls need all their room, so beside a lesson's foot everything shrinks a little.
    foot = foot_lines * FOOT_LINE / _PRESENTATION_ROOM[1] if view.caption is None else 0
    return width * more, height * more * (1 + foot)


def _draw_layout(canvas: Canvas, frame: Frame) -> None:
    view, card = frame.session.view, frame.session.slide.card
    box = canvas.box.inset(PADDING, 10)
    if view.title_card:
        draw_title_card(canvas, view.title_card, view.caption or "")
    elif card and not card.compact:
        canvas.least_text = _LEAST_PRESENTATION_TEXT
        # A question keeps room for a caption, as its answer may bring one.
        caption = view.caption if view.caption or card.options else None
        column, left = draw_caption(canvas, box, caption).cut_right(_QUESTION_WIDTH, GAP)
        draw_question(canvas, column, frame.session.slide, card)
        draw_stage(canvas, left, frame)
    elif frame.framing == views.CURVE:
        _draw_curve_alone(canvas, panel(canvas, draw_caption(canvas, box, view.caption)), frame)
    elif frame.framing == views.BOARDS or view.layout in (views.BOARD, views.SIDE_BY_SIDE):
        _draw_for_slides(canvas, box, frame)
    elif view.is_presentation:
        _draw_presentation(canvas, frame)
    else:
        draw_debug(canvas, box, frame)


def _draw_presentation(canvas: Canvas, frame: Frame) -> None:
    session = frame.session
    view, player = session.view, session.player
    canvas.least_text = _LEAST_PRESENTATION_TEXT
    box = canvas.box.inset(PADDING * 0.8, 8)
    if canvas.has_controls:
        box = draw_header(canvas, box, player, view)
        timeline, box = draw_slim_transport(canvas, box, player, view)
        draw_timeline(canvas, timeline, session.run, view, session.navigator)
        if game := session.steering.game:
            draw_game(canvas, box, frame, game)
            return
    box = draw_caption(canvas, box, view.caption)
    layouts = {views.WATCH: draw_watch, views.STAGE: draw_stage}
    layouts.get(view.layout, draw_compare)(canvas, box, frame)


def _draw_for_slides(canvas: Canvas, box: Box, frame: Frame) -> None:
    run, view, player = frame.session.run, frame.session.view, frame.session.player
    line, box = draw_caption(canvas, box, view.caption).cut_top(18, 6)
    draw_run_and_moment(canvas, line, run.simulation, describe_moment(player, view.is_presentation))
    if view.layout == views.SIDE_BY_SIDE and frame.framing != views.BOARDS:
        chart, box = box.cut_right(box.width * (0.3 if run.forked else 0.46), GAP)
        draw_run_chart(canvas, panel(canvas, chart), frame)
    draw_board_panels(canvas, box, frame)


def _draw_curve_alone(canvas: Canvas, box: Box, frame: Frame) -> None:
    draw = draw_titled_seeds_chart if frame.session.view.is_presentation else draw_run_chart
    draw(canvas, box, frame)
