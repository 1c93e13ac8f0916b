"""A frame is drawn on any surface of any size. The window and videos share it."""

import pygame

from render.drawing.box import Box, Point
from render.drawing.canvas import CENTER, RIGHT, Canvas
from render.drawing.text import BOLD, SMALL, Style
from render.drawing.widgets import GAP, HALL_GAP, PADDING, panel
from render.panels.board_panel import draw_boards
from render.panels.chart import draw_chart
from render.panels.compare import draw_compare
from render.panels.header import draw_caption, draw_header
from render.panels.inspector import draw_inspector
from render.panels.questions.pages import draw_page, draw_strip, page_on_show
from render.panels.seeds_chart import draw_curve_alone
from render.panels.steering import draw_actions, needs_buttons
from render.panels.strategy import draw_strategy_panel
from render.panels.transport import (
    describe_moment,
    draw_slim_transport,
    draw_transport,
    height_of_transport,
)
from render.panels.watch import draw_watch
from render.session.session import Session
from render.session.view import (
    BOARD,
    BOARDS,
    COMPARE,
    CURVE,
    DEBUG,
    SIDE_BY_SIDE,
    STEP,
    WATCH,
    WINDOW,
)

# The least room that each layout needs, in layout units. A surface is scaled to give that much.
_HALL = 1024, 576
_ROOM = {
    WATCH: _HALL,
    COMPARE: _HALL,
    DEBUG: (1280, 720),
    BOARD: (520, 520),
    SIDE_BY_SIDE: (1060, 596),
}
_LEAST_TEXT_IN_A_HALL = 16 * _HALL[1] / 720  # 16 pixels at 720p
_CURVE_ROOM = 680, 382
_INSPECTOR_WIDTH = 434
_STRATEGY_WIDTH = 226
_TAB_WIDTH = 16
_HEADER_HEIGHT = 30
_STRIP_HEIGHT = 26
_LEAST_CHART = 130


def plain_canvas(surface: pygame.Surface, session: Session, pointer: Point | None = None) -> Canvas:
    """Return a canvas with Debug's room, which dialogs and the editor need."""
    return _canvas(surface, session, pointer, _ROOM[DEBUG])


def _canvas(
    surface: pygame.Surface, session: Session, pointer: Point | None, room: Point
) -> Canvas:
    view, usual = session.view, min(surface.width / room[0], surface.height / room[1])
    canvas = Canvas(surface, view.theme, usual * view.text_scale, session.layers, pointer)
    canvas.enlarged = max(view.text_scale, 1)
    return canvas


def draw_frame(surface: pygame.Surface, session: Session, pointer: Point | None = None) -> Canvas:
    """Draw a session, and return the canvas, which knows where the controls went."""
    session.fit_view()
    view = session.view
    rooms = {BOARDS: _ROOM[SIDE_BY_SIDE if session.run.forked else BOARD], CURVE: _CURVE_ROOM}
    canvas = _canvas(surface, session, pointer, rooms.get(view.only, _ROOM[view.layout]))
    canvas.has_controls = view.only == WINDOW and not (view.for_a_hall and view.caption is not None)
    surface.fill(canvas.theme.background)
    box = canvas.box.inset(PADDING, 10)
    if view.title_card:
        _draw_title_card(canvas, view.title_card, view.caption or "")
    elif view.only == CURVE:
        draw = draw_curve_alone if view.for_a_hall else draw_chart
        draw(canvas, panel(canvas, _above_the_caption(canvas, box, session)), session)
    elif view.only == BOARDS or view.layout in (BOARD, SIDE_BY_SIDE):
        _draw_for_slides(canvas, box, session)
    elif view.for_a_hall:
        _draw_for_a_hall(canvas, session)
    else:
        _draw_debug(canvas, box, session)
    return canvas


def _above_the_caption(canvas: Canvas, box: Box, session: Session) -> Box:
    if session.view.caption is None:
        return box
    caption, box = box.cut_bottom(56, 6)
    draw_caption(canvas, caption, session.view.caption)
    return box


def _draw_for_a_hall(canvas: Canvas, session: Session) -> None:
    canvas.least_text = _LEAST_TEXT_IN_A_HALL
    box = canvas.box.inset(PADDING * 0.8, 8)
    if canvas.has_controls:
        box = draw_header(canvas, box, session, 28, HALL_GAP)
        box = draw_slim_transport(canvas, box, session)
    box = _above_the_caption(canvas, box, session)
    (draw_watch if session.view.layout == WATCH else draw_compare)(canvas, box, session)


def _draw_debug(canvas: Canvas, box: Box, session: Session) -> None:
    if canvas.has_controls:
        box = draw_header(canvas, box, session, _HEADER_HEIGHT, 5)
    canvas.guide, box = box.cut_top(24, 5)
    if canvas.has_controls and session.view.caption is None:
        transport, box = box.cut_bottom(height_of_transport(session), GAP - 2)
        draw_transport(canvas, transport, session)
    else:
        box = _above_the_caption(canvas, box, session)
        _draw_moment(canvas, canvas.guide, session)

    if session.has_strategy_panel:
        least = _INSPECTOR_WIDTH + GAP + _STRATEGY_WIDTH
        column, boards = box.cut_right(max(least, (box.width - box.height) * 0.85), GAP)
    else:
        tab = 0 if session.has_curve_panel else _TAB_WIDTH
        column, boards = box.cut_right(_INSPECTOR_WIDTH + tab, GAP)
    if canvas.has_controls and session.view.caption is None:
        strip, column = column.cut_top(_STRIP_HEIGHT, 6)
        draw_strip(canvas, strip, session)
    if page_on_show(session) != STEP:
        draw_boards(canvas, boards, session, draw_page(canvas, column, session))
        return
    draw_boards(canvas, boards, session)
    height = min(max(322, column.height * 0.55), 420, column.height - _LEAST_CHART - GAP)
    inspector, chart = column.cut_top(height, GAP - 2)
    if session.has_strategy_panel:
        strategy, inspector = inspector.cut_right(max(_STRATEGY_WIDTH, column.width * 0.33), GAP)
        if canvas.lost_width:  # the pad needs more height than the inspector is left with
            strategy, chart = (
                column.cut_right(strategy.width)[0],
                chart._replace(width=inspector.width),
            )
        draw_strategy_panel(canvas, strategy, session)
    if needs_buttons(session):
        draw_actions(canvas, chart, session)
    elif session.has_curve_panel:
        draw_chart(canvas, panel(canvas, chart), session)
    else:
        inspector = column
    draw_inspector(canvas, inspector, session)


def _draw_for_slides(canvas: Canvas, box: Box, session: Session) -> None:
    moment, box = _above_the_caption(canvas, box, session).cut_top(18, 6)
    _draw_moment(canvas, moment, session)
    if session.view.layout == SIDE_BY_SIDE and session.view.only != BOARDS:
        chart, box = box.cut_right(box.width * (0.3 if session.run.forked else 0.46), GAP)
        draw_chart(canvas, panel(canvas, chart), session)
    draw_boards(canvas, box, session)


def _draw_moment(canvas: Canvas, box: Box, session: Session) -> None:
    simulation, muted = session.simulation, canvas.theme.muted
    used = canvas.text(describe_moment(session), box.inset(4, 0), SMALL, muted, RIGHT)
    name = f"{simulation.scenario.name} · seed {simulation.seed}"
    canvas.text(name, box.inset(4, 0).cut_right(used.width, GAP)[1], SMALL, muted)


def _draw_title_card(canvas: Canvas, title: str, caption: str) -> None:
    box = canvas.box.inset(canvas.box.width * 0.1, 20)
    style = Style(min(44, box.width / 16), BOLD)
    height = min(len(canvas.wrap(title, box.width, style)) * style.line_height, box.height - 110)
    area, below = Box.around(box.center, box.width, height + 110).cut_top(height, 14)
    canvas.paragraph(title, area, style, align=CENTER)
    canvas.rect(Box.around((box.center[0], below.y), 64, 4), canvas.theme.accent, 2)
    canvas.paragraph(
        caption, below.cut_top(16)[1], Style(style.size * 0.45), canvas.theme.muted, CENTER
    )
