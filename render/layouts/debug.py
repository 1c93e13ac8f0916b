"""Debug has the boards on the left, and on the right the inspector or the page of a question."""

from functools import partial

from render.board.annotations import Annotations
from render.drawing.box import Box
from render.drawing.canvas import Canvas
from render.drawing.text import TITLE
from render.drawing.widgets import GAP, panel
from render.layouts.frame import Frame
from render.layouts.shared import draw_run_chart, shown_board
from render.panels.common.board import draw_boards
from render.panels.common.caption import draw_caption, draw_run_and_moment
from render.panels.common.header import draw_header
from render.panels.common.timeline import branches_height, draw_timeline
from render.panels.common.transport import (
    describe_moment,
    draw_action_buttons,
    draw_transport,
    needs_action_buttons,
)
from render.panels.debug.board_panel import BoardPanel, draw_touch_tools
from render.panels.debug.inspector import draw_explanation, draw_tabs
from render.panels.debug.lanes import draw_lanes, lanes_height
from render.panels.debug.settings import SettingsTab
from render.panels.debug.strategy import StrategyPad
from render.panels.pages.registry import draw_page_buttons
from render.session import Session
from render.state import view as views
from render.worlds.colors import agent_colors

_INSPECTOR_WIDTH = 434
_STRATEGY_WIDTH = 226
_TAB_WIDTH = 16
_LEAST_INSPECTOR, _LEAST_SETTINGS, _LEAST_CHART = 358, 322, 130


def draw_debug(canvas: Canvas, box: Box, frame: Frame) -> None:
    run, view, player = frame.session.run, frame.session.view, frame.session.player
    interactive = canvas.has_controls and view.caption is None
    if canvas.has_controls:
        box = draw_header(canvas, box, player, view)
    canvas.guide, box = box.cut_top(24, 5)
    if interactive:
        box = _draw_foot(canvas, box, frame)
    else:
        box = draw_caption(canvas, box, view.caption)
        draw_run_and_moment(canvas, canvas.guide, run.simulation, describe_moment(player))

    if view.has_strategy_panel(run):
        width = max(_INSPECTOR_WIDTH + GAP + _STRATEGY_WIDTH, (box.width - box.height) * 0.85)
    else:
        width = _INSPECTOR_WIDTH + (0 if view.has_curve_panel else _TAB_WIDTH)
    column, boards = box.cut_right(width, GAP)
    if interactive:
        strip, column = column.cut_top(26, 6)
        draw_page_buttons(canvas, strip, view.page if frame.page else views.STEP)
    if frame.page:
        draw_board_panels(canvas, boards, frame, frame.page.draw(canvas, column))
    else:
        draw_board_panels(canvas, boards, frame, _sways_on_the_board(frame))
        _draw_this_step(canvas, column, frame)


def _sways_on_the_board(frame: Frame) -> Annotations | None:
    sways = frame.sways and frame.sways.result
    if not sways or frame.session.view.overlay not in (views.OFF, views.SENSES):
        return None
    key = f"Lit: what {sways.agent} saw. Green spoke for “{sways.action}”, and red against"
    return Annotations(key=key, origin=sways.origin, sways=sways)


def _draw_foot(canvas: Canvas, box: Box, frame: Frame) -> Box:
    """Draw the transport, the lanes and the timeline, and return the room above them."""
    session = frame.session
    run, view, player = session.run, session.view, session.player
    height = lanes_height(run.simulation)
    foot, box = box.cut_bottom(54 + max(height, 40 + branches_height(run)), GAP - 2)
    has_range = view.timeline.marked_range(run.timeline) is not None
    below = draw_transport(canvas, foot, player, has_range)
    # The episode lies under the board, and the whole run under its curve.
    lanes, timeline = below.cut_left(below.width * 0.45, 24)
    lanes = lanes._replace(height=height)
    timeline = timeline._replace(height=min(timeline.height, 48 + branches_height(run)))
    draw_lanes(canvas, lanes, player, frame.lanes, view.agent, session.navigator)
    draw_timeline(canvas, timeline, run, view, session.navigator)
    return box


def _draw_this_step(canvas: Canvas, column: Box, frame: Frame) -> None:
    """Draw the inspector and the curve, as far as there is room. The pad goes with the settings."""
    session = frame.session
    view, simulation = session.view, session.simulation
    least = _LEAST_SETTINGS if view.tab == views.SETTINGS else _LEAST_INSPECTOR
    height = min(max(least, column.height * 0.55), 440, column.height - _LEAST_CHART - GAP)
    inspector, chart = column.cut_top(height, GAP - 2)
    if view.has_strategy_panel(session.run) and view.tab == views.SETTINGS:
        strategy, inspector = inspector.cut_right(max(_STRATEGY_WIDTH, column.width * 0.33), GAP)
        if canvas.lost_width:  # With large text, the pad needs more height than the inspector.
            strategy = column.cut_right(strategy.width)[0]
            chart = chart._replace(width=inspector.width)
        _strategy_pad(session).draw_panel(canvas, strategy)
    if needs_action_buttons(simulation, view):
        draw_action_buttons(canvas, chart, simulation.world.actions, session.edits.steer)
    elif view.has_curve_panel:
        draw_run_chart(canvas, panel(canvas, chart), frame)
    else:
        inspector = column
    _draw_inspector(canvas, inspector, frame)


def _draw_inspector(canvas: Canvas, box: Box, frame: Frame) -> None:
    session = frame.session
    view, player, tabs = session.view, session.player, session.view.tabs(session.run)
    tab = view.tab if view.tab in tabs else views.WHY
    color, choose = agent_colors(canvas.theme, session.simulation), partial(setattr, view, "tab")
    title, body = draw_tabs(canvas, box, view.agent, color[view.agent], tabs, tab, choose)
    if tab == views.LEARNING:
        canvas.text(tab, title, TITLE)
        draw_run_chart(canvas, body, frame)
    elif tab == views.SETTINGS:
        own = view.edits_one_agent and not view.shows_world_settings
        canvas.text(f"{tab}, {'its own' if own else 'for all'}", title, TITLE)
        tab_of_settings = SettingsTab(session.simulation, view, session.edits, session.touch)
        tab_of_settings.draw(canvas, body, frame.digest)
    elif tab == views.STRATEGY:
        canvas.text(f"{tab}, {'its own' if view.edits_one_agent else 'for all'}", title, TITLE)
        _strategy_pad(session).draw(canvas, body)
    else:
        draw_explanation(canvas, title, body, player, view, session.debugger, frame.sways)


def _strategy_pad(session: Session) -> StrategyPad:
    choose = session.swaps.choose_strategy
    return StrategyPad(session.simulation, session.view.agent, choose, session.edits.set_stance)


def draw_board_panels(
    canvas: Canvas, box: Box, frame: Frame, notes: Annotations | None = None
) -> None:
    """Draw each board on show in a panel of its own. A page's `notes` go on the current one."""
    session = frame.session
    run, view, player = session.run, session.view, session.player
    numbers = [run.current] if view.layout == views.BOARD else range(len(run.boards))
    rows = box.rows(2, GAP) if len(numbers) > 2 else [box]
    places = [place for row in rows for place in row.columns(min(len(numbers), 2), GAP)]
    boards = [shown_board(frame, each, notes if each == run.current else None) for each in numbers]
    commands = session.navigator, session.boards, session.debugger
    panels = [BoardPanel(each, player, view, *commands) for each in boards]
    parts = [each.draw_frame(canvas, place) for each, place in zip(panels, places, strict=False)]
    heats = draw_boards(canvas, boards, [geometry for geometry, _ in parts])
    for each, (_, footer), heat in zip(panels, parts, heats, strict=True):
        if each.board.touching and canvas.has_controls and each.board.number == run.current:
            draw_touch_tools(canvas, footer, run.simulation.world, view.agent, session.touch)
        else:
            each.draw_footer(canvas, footer, heat)
